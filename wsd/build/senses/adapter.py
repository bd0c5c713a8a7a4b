"""Conversion of text and labelled corpora to arrays, by the run time's tokeniser and tagger."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import batched

import numpy as np

from wsd.arrays import IntArray, encode_categories
from wsd.build.senses.corpora import Document, compute_fingerprints
from wsd.build.senses.dataset import (
    MAX_GROUP_SIZE,
    UNLABELLED,
    Dataset,
    SenseInventory,
    concatenate_datasets,
)
from wsd.build.wordnet import Synset
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexemes import IS_CONTENT, IS_NUMBER, IS_STOP
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.readings import FormResolver
from wsd.lexicon.vectors import NUMBER_LEMMA
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.finder import find_targets
from wsd.text.doc import CASE_MASK, LOWER_CASE, TITLE_CASE, Doc, make_doc
from wsd.text.tokenizer import normalize_phrase, slice_text

_MIN_CONFIDENCE = 0.7  # P(a target is a word, and has the chosen part of speech)
_DOCUMENTS_PER_DOC = 2_000
_SENTENCE_SEPARATOR = "\n\n"
_WHITE_SPACE = re.compile(r"\s+")


def encode_inventory(morphology: Morphology, synsets: list[Synset]) -> SenseInventory:
    """Return WordNet as arrays."""
    inventory = morphology.inventory
    shares_form = np.zeros(len(inventory), bool)
    for form in {*inventory.phrases, *morphology.irregular_forms}:
        words = morphology.find_words(form)
        parts = list(map(inventory.get_pos, words))
        for word, pos in zip(words, parts, strict=True):
            shares_form[word] |= parts.count(pos) > 1

    def list_edges(*kinds: str) -> np.ndarray:
        edges = [(i, j) for i, s in enumerate(synsets) for kind in kinds for j in s.related[kind]]
        return np.array(edges, np.int32)

    return SenseInventory(
        word_offsets=inventory.sense_offsets.astype(np.int32),
        synsets=inventory.synsets.astype(np.int32),
        tag_counts=inventory.tag_counts.astype(np.int32),
        shares_form=shares_form,
        synset_count=len(synsets),
        hypernyms=list_edges("broader"),
        relatives=list_edges("similar", "derived", "domains"),
    )


def encode_labelled(source: str, documents: Iterable[Document], lexicon: Lexicon) -> Dataset:
    """Return `documents` with a target for each label."""
    batches = batched(documents, _DOCUMENTS_PER_DOC)
    return concatenate_datasets([_encode_labels(source, batch, lexicon) for batch in batches])


def _encode_labels(source: str, documents: Sequence[Document], lexicon: Lexicon) -> Dataset:
    texts = [_SENTENCE_SEPARATOR.join(sentence.text for sentence in d) for d in documents]
    doc = lexicon.lexemes.look_up(make_doc(texts))
    spans, gold, document_start = [], [], 0
    for document, text in zip(documents, texts, strict=True):
        offset = document_start
        for sentence in document:
            for (start, end), senses in sorted(sentence.labels):
                spans.append((offset + start, offset + end))
                gold.append(senses)
            offset += len(sentence.text) + len(_SENTENCE_SEPARATOR)
        document_start += len(text) + 1
    tokens, (firsts, lasts) = doc.lexemes.nonzero()[0], np.reshape(spans, (-1, 2)).T
    starts = doc.ends[tokens].searchsorted(firsts, "right")
    ends = doc.starts[tokens].searchsorted(lasts)
    rows = np.flatnonzero((starts < ends) | (firsts == lasts))  # a span of "-" has no token
    gold = [gold[row] for row in rows]
    words = [lexicon.inventory.get_word(senses[0]) for senses in gold]
    return _encode_doc(source, doc, lexicon, np.array([starts[rows], ends[rows]]), words, gold)


def encode_unlabelled(texts: Iterable[str], lexicon: Lexicon, excluded: Set[str]) -> Dataset:
    """Return `texts` with a target for each word whose part of speech the tagger is sure of.

    excluded: the fingerprints of the sentences to leave out.
    """
    resolver, shards = FormResolver(Dictionary(lexicon, has_wordnet=True, customs=[])), []
    for batch in _batch_texts(texts):
        doc = lexicon.lexemes.look_up(make_doc(batch))
        sentences = slice_text(doc.text, *doc.sentence_spans.T)
        is_kept = [excluded.isdisjoint(compute_fingerprints(text)) for text in sentences]
        if not any(is_kept):
            continue
        doc, _ = doc.select_sentences(np.flatnonzero(is_kept))
        targets, words = find_targets(resolver, DocFeatures(lexicon, doc), 0)
        owners = words.targets
        keys = owners * 4 + lexicon.inventory.pos_indices[words.words]
        confidences = np.bincount(keys, words.probabilities)[keys] * words.confidences[owners]
        pairs = np.flatnonzero(confidences >= _MIN_CONFIDENCE)
        rows, firsts = np.unique(owners[pairs], return_index=True)
        spans = doc.lexemes.nonzero()[0].searchsorted([targets.starts[rows], targets.ends[rows]])
        chosen = words.words[pairs[firsts]].tolist()
        shards.append(_encode_doc(UNLABELLED, doc, lexicon, spans, chosen, []))
    return concatenate_datasets(shards)


def _batch_texts(texts: Iterable[str], length: int = 1_000_000) -> Iterator[list[str]]:
    """Yield lists of `texts` that have about `length` characters."""
    batch, total = list[str](), 0
    for text in texts:
        batch.append(text)
        if (total := total + len(text)) >= length:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _encode_doc(
    source: str,
    doc: Doc,
    lexicon: Lexicon,
    spans: IntArray,
    words: list[int],
    gold: list[list[int]],
) -> Dataset:
    """Return one `Doc` without its blanks.

    spans: (2, targets) ranges of the tokens that are not blanks.
    words: (targets,) a word of each target's group.
    gold: each target's correct senses, if they are known.
    """
    assert lexicon.english
    tokens = doc.lexemes.nonzero()[0]
    starts, ends = doc.starts[tokens], doc.ends[tokens]
    pieces = slice_text(f" {doc.text}", np.append(0, ends[:-1] + 1), ends + 1)
    texts, codes = encode_categories(pieces)
    types = tokens[np.unique(codes, return_index=True)[1]]
    flags, cases = doc.flags[types], doc.shapes[types] & CASE_MASK
    lemmas = np.array(lexicon.lexemes.get_names(doc, types, lexicon.english), object)
    lemmas[flags & IS_NUMBER > 0], lemmas[flags & IS_STOP > 0] = NUMBER_LEMMA, ""

    written = slice_text(doc.text, starts[spans[0]], np.append(0, ends)[spans[1]])
    keys, groups = encode_categories(zip(written, words, strict=True))
    group_words = np.full((len(keys), MAX_GROUP_SIZE), -1, np.int32)
    group_shares = np.zeros(group_words.shape, np.float32)
    for group, (text, word) in enumerate(keys):
        shares = _find_group(lexicon.english, normalize_phrase(text), word)
        group_words[group, : len(shares)] = list(shares)
        group_shares[group, : len(shares)] = list(shares.values())

    sentence_starts = tokens.searchsorted(doc.sentence_starts[:-1]).astype(np.int32)
    return Dataset(
        type_texts=[_WHITE_SPACE.sub(" ", text) for text in texts],
        type_lemmas=lemmas.tolist(),
        type_inflections=lexicon.lexemes.inflections[doc.lexemes[types]],
        type_is_content=flags & IS_CONTENT > 0,
        type_capitals=(cases == TITLE_CASE).astype(np.int8) - (cases == LOWER_CASE),
        tokens=codes.astype(np.int32),
        sentence_starts=sentence_starts,
        document_starts=sentence_starts[np.unique(doc.documents, return_index=True)[1]],
        group_words=group_words,
        group_shares=group_shares / group_shares.sum(axis=1, keepdims=True),
        source_names=[source],
        target_starts=spans[0].astype(np.int32),
        target_ends=spans[1].astype(np.int32),
        target_groups=groups.astype(np.int32),
        target_sources=np.zeros(len(words), np.uint8),
        gold_targets=np.array([row for row, senses in enumerate(gold) for _ in senses], np.int32),
        gold_senses=np.array([sense for senses in gold for sense in senses], np.int32),
    )


def _find_group(morphology: Morphology, phrase: str, word: int) -> dict[int, float]:
    """Return the share of each word that `phrase` may be, in the part of speech of `word`."""
    if not phrase:
        return {word: 1.0}
    get_pos = morphology.inventory.get_pos
    pairs = zip(morphology.find_words(phrase), morphology.compute_shares(phrase), strict=True)
    rivals = [(other, share) for other, share in pairs if get_pos(other) == get_pos(word)]
    shares = dict(sorted(rivals, key=lambda pair: -pair[1])[:MAX_GROUP_SIZE])
    return shares if word in shares else {word: 1.0}
