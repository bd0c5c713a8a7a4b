"""What SemCor's annotation shows about parts of speech, lemmas and multiwords."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, batched, chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wsd.build.finding.dataset import (
    BATCH_SIZE,
    SEMCOR,
    LabelledText,
    Link,
    Sentence,
    TrainingExample,
    tokenize_sentences,
)
from wsd.corpus.file import CorpusFile
from wsd.corpus.labels import find_sense_key
from wsd.corpus.xml_formats import get_semcor_keys, iter_semcor_sentences
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.sense import find_pos
from wsd.lexicon.tagger import PARTICLE, PHRASE
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.multiwords import classify_links, mark_hyphenated
from wsd.text.tokenizer import Span, normalize_phrase

_JOIN_PSEUDOCOUNT = 1.5  # matches of each multiword, at the rate of the others of its type
# SemCor seldom joins an idiom across a pronoun, so the rate of one with "one's" was set by hand.
_POSSESSIVE_JOIN_RATE = 0.9


class SemcorToken(NamedTuple):
    """A word or multiword of SemCor."""

    text: str
    keys: tuple[str, ...]
    tag: str  # Penn Treebank
    entity: str  # "person", "group" or "location", if it is a name


type SemcorSentence = list[SemcorToken]


def read_semcor_sentences(
    files: Iterable[CorpusFile], inventory: Inventory
) -> list[SemcorSentence]:
    """Return all the tokens of some files, whether or not they have a sense."""
    find_key = partial(find_sense_key, inventory=inventory)
    return [
        [
            SemcorToken(text, get_semcor_keys(e, find_key), e.get("pos", ""), e.get("pn", ""))
            for text, e in zip(texts, elements, strict=True)
        ]
        for texts, elements in chain.from_iterable(map(iter_semcor_sentences, files))
    ]


def count_forms(sentences: list[SemcorSentence], morphology: Morphology) -> dict[str, list[int]]:
    """Return `Morphology.form_counts`: how often each ambiguous form is each of its words."""
    form_counts: dict[str, list[int]] = {}
    for token, count in Counter(chain.from_iterable(sentences)).items():
        words = morphology.find_words(phrase := normalize_phrase(token.text))
        word = _find_word(token, morphology) if len(words) > 1 else None
        if word is not None and not _has_no_sense(token, word, morphology):
            form_counts.setdefault(phrase, [0] * len(words))[words.index(word)] += count
    return dict(sorted(form_counts.items()))


def iter_semcor_texts(
    sentences: list[SemcorSentence], morphology: Morphology
) -> Iterator[LabelledText]:
    """Yield each sentence, to be labelled by its senses and tags."""
    for tokens in sentences:
        yield LabelledText(_join_tokens(tokens), partial(_make_example, tokens, morphology))


def estimate_join_rates(sentences: list[SemcorSentence], lexicon: Lexicon) -> NDArray[np.float16]:
    """Return (words,): how often SemCor joins each multiword where the linker sees one phrase."""
    inventory, stop_words = lexicon.inventory, lexicon.stop_words
    matches, joins = np.zeros(len(inventory)), np.zeros(len(inventory))
    for batch in batched(sentences, BATCH_SIZE):
        doc, links, tokenized = tokenize_sentences(list(map(_join_tokens, batch)), lexicon)
        weights = classify_links(DocFeatures(lexicon, doc), links)[:, PHRASE]
        weights *= ~mark_hyphenated(doc, links)
        for link, is_joined in chain.from_iterable(map(_iter_links, batch, tokenized, strict=True)):
            matches[link.words] += weights[link.row]
            joins[link.words] += weights[link.row] * is_joined

    words_by_type = defaultdict(list)
    for word, phrase in enumerate(inventory.phrases):
        if len(forms := phrase.split(" ")) > 1:
            shape = forms[0] in stop_words, forms[-1] in stop_words, len(forms) > 2
            words_by_type[inventory.get_pos(word), shape].append(word)
    priors = np.zeros(len(inventory))
    for words in words_by_type.values():
        weights = 1 / (matches[words] + 1)  # so that no frequent multiword outweighs the rare ones
        priors[words] = (joins[words] @ weights + 0.5) / (matches[words] @ weights + 1)
    rates = (joins + _JOIN_PSEUDOCOUNT * priors) / (matches + _JOIN_PSEUDOCOUNT)
    rates[["one 's " in phrase for phrase in inventory.phrases]] = _POSSESSIVE_JOIN_RATE
    return rates.astype(np.float16)


def _make_example(
    tokens: SemcorSentence, morphology: Morphology, sentence: Sentence
) -> TrainingExample:
    """Label only the links that SemCor joined, since the others may still be one phrase."""
    words = list[tuple[Span, str]]()
    for token, (start, end) in _align_tokens(tokens, sentence):
        word = _find_word(token, morphology)
        if not _has_no_sense(token, word, morphology):
            if word is not None:
                words.append(((start, end), morphology.inventory.get_pos(word)))
        elif token.entity or end == start + 1:
            words += [((index, index + 1), "x") for index in range(start, end)]
    joined = (link for link, is_joined in _iter_links(tokens, sentence) if is_joined)
    return TrainingExample(SEMCOR, words, [(link, (PHRASE, PARTICLE)) for link in joined])


def _iter_links(tokens: SemcorSentence, sentence: Sentence) -> Iterator[tuple[Link, bool]]:
    """Yield each link that is not inside one of SemCor's tokens, and whether SemCor joined it."""
    by_start = {start: (end, token) for token, (start, end) in _align_tokens(tokens, sentence)}
    for link in sentence.links:
        if link.start in by_start and not link.is_split:
            end, token = by_start[link.start]
            if link.end >= end:
                yield link, link.end == end and (bool(token.keys) or token.tag == "NNP")


def _join_tokens(tokens: SemcorSentence) -> str:
    return " ".join(token.text for token in tokens)


def _align_tokens(tokens: SemcorSentence, sentence: Sentence) -> list[tuple[SemcorToken, Span]]:
    """Return each of SemCor's tokens with the range of ours that it covers, or [] on a mismatch."""
    sizes = (len(normalize_phrase(token.text).split()) for token in tokens)
    offsets = list(accumulate(sizes, initial=0))
    is_aligned = offsets[-1] == len(sentence.forms)
    return list(zip(tokens, pairwise(offsets), strict=True)) if is_aligned else []


def _find_word(token: SemcorToken, morphology: Morphology) -> int | None:
    """Return the word that a token is by its key, or else its likeliest with the token's tag."""
    inventory, phrase = morphology.inventory, normalize_phrase(token.text)
    words = morphology.find_words(phrase)
    if token.keys:
        word = inventory.get_word(inventory.senses_by_key[token.keys[0]] or 0)
        return word if word in words else None
    shares = zip(morphology.compute_shares(phrase), words, strict=True)
    matching = [pair for pair in shares if inventory.get_pos(pair[1]) == find_pos(token.tag)]
    return max(matching)[1] if matching else None


def _has_no_sense(token: SemcorToken, word: int | None, morphology: Morphology) -> bool:
    """Return whether a token is a function word, an auxiliary, or a name that WordNet lacks."""
    if token.keys:
        return False
    if token.entity:
        senses = () if word is None else morphology.inventory.get_senses(word)
        is_listed = any(morphology.inventory.spellings[sense][0].isupper() for sense in senses)
        # The words of "Foreign Relations Committee" keep their senses, unlike "Mr. Bush".
        return token.entity == "person" or not (is_listed or " " in token.text)
    if token.tag.startswith("VB"):
        bases = morphology.get_bases(normalize_phrase(token.text))
        return not bases.isdisjoint(morphology.grammar.auxiliaries)
    return find_pos(token.tag) is None and token.tag != "CD"
