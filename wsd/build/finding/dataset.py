"""Training examples for the tagger and the linker, encoded by the run time's own pipeline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from wsd.arrays import BoolArray, Cache, FloatArray, IntArray, compute_offsets
from wsd.lexicon.custom import Analysis
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.readings import make_reading_table, make_readings
from wsd.lexicon.tagger import CLASSES, LINK_CLASSES, NO_SENSE
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.multiwords import LINK_SLOTS, Links, find_links, get_link_conjuncts
from wsd.pipeline.tagging import WORD_SLOTS
from wsd.progress import track_progress
from wsd.text.doc import CASE_MASK, Doc, make_doc
from wsd.text.tokenizer import Span, normalize_token

# The sources of labels. The teacher learns a separate bias for each one's conventions.
FAST_PARSER, ACCURATE_PARSER, SEMCOR, WORDNET = SOURCES = range(4)

BATCH_SIZE = 2_000  # sentences in one `Doc`


class Link(NamedTuple):
    """One row of `Links`, with token indices that count from the start of its sentence."""

    row: int
    start: int
    second: int
    end: int
    words: list[int]

    @property
    def is_split(self) -> bool:
        """Whether an object lies between the first token and the second."""
        return self.second > self.start + 1


class Sentence(NamedTuple):
    """A tokenised sentence: each token's index in its `Doc`, its forms, and its links in order."""

    tokens: list[int]
    forms: list[str]
    links: list[Link]


class TrainingExample(NamedTuple):
    """One sentence's labels. Where a label has several classes, any of them is correct.

    words: token spans, with letters of the tagger's `CLASSES`.
    links: links, with `LINK_CLASSES`.
    """

    source: int
    words: list[tuple[Span, str]]
    links: list[tuple[Link, tuple[int, ...]]]


class LabelledText(NamedTuple):
    """A sentence's text, and the function that labels it once it is tokenised."""

    text: str
    make_example: Callable[[Sentence], TrainingExample]


class Samples(NamedTuple):
    """The inputs and labels of one classifier.

    slots: (samples, slots) the token type in each slot.
    conjuncts: (samples, 2) for links, as in `get_link_conjuncts`, and (samples, 0) for words.
    log_odds: (samples, classes) the prior that the classifier's scores are added to.
    is_correct: (samples, classes).
    sources: (samples,) one of `SOURCES`.
    """

    slots: IntArray
    conjuncts: IntArray
    log_odds: FloatArray
    is_correct: BoolArray
    sources: IntArray


@dataclass(frozen=True, eq=False)
class Dataset:
    """The samples of both classifiers. A *token type* is a form in one case. Type 0 is the blank.

    type_tokens: (types,) one occurrence of each, as an index into all the tokens of `docs`.
    """

    docs: list[Doc]
    type_tokens: IntArray
    words: Samples
    links: Samples

    def compute_columns(self, lexicon: Lexicon) -> IntArray:
        """Return (types, COLUMNS): `DocFeatures.columns`, with the clusters of `lexicon`."""
        columns = [DocFeatures(lexicon, lexicon.lexemes.look_up(doc)).columns for doc in self.docs]
        return np.concatenate(columns).take(self.type_tokens, axis=0)


def tokenize_sentences(texts: Sequence[str], lexicon: Lexicon) -> tuple[Doc, Links, list[Sentence]]:
    """Return the texts as one `Doc`, all its links, and a `Sentence` for each text."""
    doc, trie = lexicon.lexemes.look_up(make_doc(texts)), lexicon.lexemes.multiwords
    assert trie
    tokens, documents = doc.lexemes.nonzero()[0], doc.expand_to_tokens(doc.documents)
    sentences, indices = [Sentence([], [], []) for _ in texts], {}
    for token, text in zip(tokens.tolist(), doc.get_texts(tokens), strict=True):
        sentence = sentences[documents[token]]
        indices[token] = len(sentence.tokens)
        sentence.tokens.append(token)
        sentence.forms.append(normalize_token(text))

    links = find_links(trie, doc, np.ones(len(doc.starts), bool))
    links = links.take(np.lexsort((links.ends, links.seconds, links.starts)))
    readings = trie.readings.take(links.nodes)
    for row, (start, second, end, _) in enumerate(np.transpose(links).tolist()):
        words = readings.words[readings.offsets[row] : readings.offsets[row + 1]].tolist()
        if second > start + 1:
            words = [word for word in words if lexicon.inventory.get_pos(word) == "v"]
        link = Link(row, indices[start], indices[second], indices[end - 1] + 1, words)
        sentences[documents[start]].links.append(link)
    return doc, links, sentences


def build_dataset(texts: Iterable[LabelledText], lexicon: Lexicon) -> Dataset:
    """Tokenise and label some sentences. The lexicon's classifiers and clusters are not used."""
    labels = Cache(partial(_encode_word_label, lexicon))
    docs, word_batches, link_batches = [], [], []
    for batch in track_progress(batched(texts, BATCH_SIZE), "Encoding sentences"):
        doc, links, sentences = tokenize_sentences([text for text, _ in batch], lexicon)
        examples = [t.make_example(sentence) for t, sentence in zip(batch, sentences, strict=True)]
        docs.append(doc)
        word_batches.append(_encode_words(examples, sentences, labels))
        link_batches.append(_encode_links(examples, links, lexicon))

    keys = np.concatenate([doc.forms << 2 | doc.shapes & CASE_MASK for doc in docs])
    _, type_tokens, types = np.unique(keys, return_index=True, return_inverse=True)
    offsets = compute_offsets([len(doc.starts) for doc in docs])[:-1]

    def concatenate_batches(batches: list[Samples]) -> Samples:
        pairs = zip(batches, offsets, strict=True)
        typed = (batch._replace(slots=types[batch.slots + offset]) for batch, offset in pairs)
        return Samples(*map(np.concatenate, zip(*typed, strict=True)))

    return Dataset(docs, type_tokens, *map(concatenate_batches, (word_batches, link_batches)))


def _encode_word_label(lexicon: Lexicon, label: tuple[str, str]) -> FloatArray | None:
    """Return (2, CLASSES): the log odds and the correct classes, or None if there is no sample."""
    (phrase, classes), morphology = label, lexicon.english
    assert morphology and lexicon.tagger
    words = morphology.find_words(phrase)
    if not (classes and words) or phrase in morphology.grammar.senseless_words:
        return None
    shares = zip(words, morphology.compute_shares(phrase), strict=True)
    analyses = [Analysis(w, "", lexicon.inventory.pos_indices.item(w), p) for w, p in shares]
    readings = make_reading_table([make_readings(analyses, lexicon.tagger.tempering)])
    odds = np.bincount(readings.classes, readings.odds, len(CLASSES))
    odds[NO_SENSE] = 1
    is_possible = odds > 0
    is_correct = is_possible & [letter in classes for letter in CLASSES]
    if not is_correct.any():  # WordNet lacks that part of speech, but this is still a content word
        is_correct = is_possible & (np.arange(len(CLASSES)) != NO_SENSE)
    with np.errstate(divide="ignore"):
        return np.array([np.log(odds), is_correct], np.float32)


def _encode_words(
    examples: list[TrainingExample],
    sentences: list[Sentence],
    labels: Cache[tuple[str, str], FloatArray | None],
) -> Samples:
    """Return samples whose slots are token indices in the sentences' `Doc`."""
    rows, encoded = [], []
    for example, (tokens, forms, _) in zip(examples, sentences, strict=True):
        for (start, end), classes in example.words:
            if (label := labels[" ".join(forms[start:end]), classes]) is not None:
                rows.append((tokens[start], tokens[end - 1] + 1, example.source))
                encoded.append(label)
    starts, ends, sources = np.array(rows, np.int64).reshape(-1, 3).T
    log_odds, is_correct = np.array(encoded, np.float32).reshape(-1, 2, len(CLASSES)).swapaxes(0, 1)
    conjuncts = np.zeros((len(rows), 0), np.int64)
    slots = WORD_SLOTS.find_tokens(starts, ends).T
    return Samples(slots, conjuncts, log_odds, is_correct > 0, sources)


def _encode_links(examples: list[TrainingExample], links: Links, lexicon: Lexicon) -> Samples:
    """Return samples whose slots are token indices in the `Doc` of `links`."""
    assert lexicon.lexemes.multiwords
    rows = [
        (link.row, example.source, *(index in classes for index in LINK_CLASSES))
        for example in examples
        for link, classes in example.links
    ]
    table = np.array(rows, np.int64).reshape(-1, 2 + len(LINK_CLASSES))
    links, sources, is_correct = links.take(table[:, 0]), table[:, 1], table[:, 2:] > 0
    slots = LINK_SLOTS.find_tokens(links.starts, links.linker_ends).T
    conjuncts = get_link_conjuncts(lexicon.lexemes.multiwords, links).T
    return Samples(slots, conjuncts, np.zeros(is_correct.shape, np.float32), is_correct, sources)
