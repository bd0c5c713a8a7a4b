"""Each token's feature columns, and the hashed templates that combine them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsd.arrays import BoolArray, IntArray, compute_offsets
from wsd.lexicon.lexemes import (
    IS_ACCENTED,
    IS_CONTENT,
    IS_NUMBER,
    IS_UNLISTED,
    IS_WORD,
    PROFILE_COLUMNS,
)
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.tagger import Template
from wsd.lexicon.vectors import NUMBER_LEMMA
from wsd.text.doc import CASE_MASK, Doc
from wsd.text.tokenizer import HASH_BITS, hash_text

COLUMNS = ("form", "lemma", *PROFILE_COLUMNS)
HASH_MASK = (1 << HASH_BITS) - 1

_CELL_FACTORS = (1_000_003, 7_368_787)  # of a template's second and third cells, so order matters
_CLUSTER, _SORT = PROFILE_COLUMNS.index("cluster"), PROFILE_COLUMNS.index("sort")
_NUMBER_HASH = hash_text(NUMBER_LEMMA)
_MAX_ACCUMULATED_WORDS = 200


@dataclass(frozen=True, eq=False)
class DocFeatures:
    """Arrays derived from a whole `Doc` on demand. They are large, and are not retained."""

    lexicon: Lexicon
    doc: Doc

    @cached_property
    def columns(self) -> IntArray:
        """(tokens, COLUMNS) the hashes that templates read. They are 0 for a blank."""
        return self._compute_columns(slice(None))

    def select_columns(self, tokens: IntArray) -> tuple[IntArray, IntArray]:
        """Return rows as in `columns`, and each token's index there. Few tokens need few rows."""
        if "columns" in vars(self) or tokens.size > len(self.doc.starts):
            return self.columns, tokens
        return self._compute_columns(tokens.ravel()), np.arange(tokens.size).reshape(tokens.shape)

    def _compute_columns(self, tokens: IntArray | slice) -> IntArray:
        doc, table, tagger = self.doc, self.lexicon.lexemes, self.lexicon.tagger
        forms, lemmas, flags = doc.forms[tokens], doc.lemmas[tokens], doc.flags[tokens]
        symbols = table.profile_symbols.take(table.profiles.take(doc.lexemes[tokens]), axis=0)
        unlisted, is_word = (flags & (IS_UNLISTED | IS_ACCENTED)).nonzero()[0], flags & IS_WORD
        if tagger and len(unlisted):
            rows, is_found = tagger.clusters.find_rows(forms.take(unlisted))
            is_found &= is_word.take(unlisted) > 0
            rows, clustered = rows[is_found], unlisted[is_found]
            symbols[clustered, _CLUSTER] = tagger.clusters.fine.take(rows)
            symbols[clustered, _SORT] = tagger.clusters.coarse.take(rows)
            symbols[clustered, _SORT] += table.first_coarse_symbol
        columns = np.empty((len(symbols), len(COLUMNS)), np.int64)
        columns[:, 0], columns[:, 1] = forms * (lemmas != 0), lemmas * is_word
        cases = doc.shapes[tokens] & CASE_MASK
        columns[:, 2:] = table.symbol_hashes.take(symbols << 2 | cases[:, None])
        if len(unlisted) and len(punctuation := unlisted[is_word.take(unlisted) == 0]):
            columns[punctuation, 2:] += forms.take(punctuation)[:, None] * table.form_columns
        return columns

    @cached_property
    def is_content(self) -> BoolArray:
        """(tokens,) which are content words."""
        return (self.doc.flags & IS_CONTENT).astype(bool)

    @cached_property
    def content_index(self) -> tuple[IntArray, IntArray]:
        """The content words and the blanks, and how many of those precede each token."""
        is_included = self.is_content | (self.doc.lexemes == 0)
        return is_included.nonzero()[0], compute_offsets(is_included)

    @cached_property
    def vector_rows(self) -> IntArray:
        """(tokens,) the row of each lemma's word vector."""
        hashes = np.where(self.doc.flags & IS_NUMBER, _NUMBER_HASH, self.doc.lemmas)
        return self.lexicon.word_vectors.find_rows(hashes)

    @cached_property
    def topic_rows(self) -> IntArray:
        """(tokens,) `vector_rows` for content words, and 0 for other tokens."""
        return self.vector_rows * self.is_content

    @cached_property
    def inflections(self) -> IntArray:
        """(tokens,) the row of each inflection's vector."""
        return self.lexicon.lexemes.inflections.take(self.doc.lexemes)

    @cached_property
    def local_vectors(self) -> IntArray:
        """(tokens + inflections, word size) each token's vector, and then each inflection's."""
        vectors = self.lexicon.word_vectors
        words = vectors.locals.take(self.vector_rows, axis=0)
        words += vectors.inflections.take(self.inflections, axis=0)  # the build leaves room in int8
        return np.concatenate([words, vectors.inflections])

    @cached_property
    def cumulative_topics(self) -> IntArray:
        """(sentences + 1, topic size) the sum of the topic vectors before each sentence."""
        topics, tokens = self.lexicon.word_vectors.topics, self.topic_rows.nonzero()[0]
        rows, offsets = self.topic_rows.take(tokens), tokens.searchsorted(self.doc.sentence_starts)
        if len(rows) <= _MAX_ACCUMULATED_WORDS:
            return _accumulate_rows(topics.take(rows, axis=0)).take(offsets, axis=0)
        # Adding the nth word of every sentence at once is several times as fast as that.
        negated_sizes = offsets[:-1] - offsets[1:]
        order = negated_sizes.argsort()
        starts = offsets.take(order)
        counts = negated_sizes.take(order).searchsorted(-np.arange(-negated_sizes.min()))
        sums = np.zeros((len(order), topics.shape[1]), np.int16)  # enough for the longest sentence
        for position, count in enumerate(counts.tolist()):
            sums[:count] += topics.take(rows.take(starts[:count] + position), axis=0)
        return _accumulate_rows(sums.take(order.argsort(), axis=0))


def _accumulate_rows(rows: IntArray) -> IntArray:
    """Return the sum of the rows before each one, and then of all of them."""
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.int32)
    sums[1:] = rows
    return np.add.accumulate(sums, out=sums)


class SlotLayout:
    """Named token positions, each at some distance from the start of a span or from its end."""

    def __init__(self, from_start: dict[str, int], from_end: dict[str, int]) -> None:
        self.names = [*from_start, *from_end]
        self._sides = np.repeat([0, 1], [len(from_start), len(from_end)])
        self._distances = np.array([*from_start.values(), *from_end.values()])[:, None]

    def find_tokens(self, starts: IntArray, ends: IntArray) -> IntArray:
        """Return (slots, spans): the token in each slot."""
        return np.array([starts, ends]).take(self._sides, axis=0) + self._distances


class TemplateSet:
    """Computes the features of some templates, whose slots have these names.

    order: the templates' indices, longest first, which is the order of their features.
    salts: (templates, 1) in that order. A salt is also the feature of slots that are all blank.
    """

    def __init__(self, templates: Sequence[Template], slot_names: Sequence[str]) -> None:
        self.order = sorted(range(len(templates)), key=lambda index: -len(templates[index].cells))
        self.templates = [templates[index] for index in self.order]
        self.salts = np.array([template.salt for template in self.templates])[:, None]
        cells = list(dict.fromkeys(cell for template in templates for cell in template.cells))
        slots, columns = zip(*(cell.split(".") for cell in cells), strict=True)
        self._slots = np.array(list(map(slot_names.index, slots)))
        self._columns = np.array(list(map(COLUMNS.index, columns)))[:, None]
        self._cells = [
            np.array([cells.index(t.cells[depth]) for t in self.templates if len(t.cells) > depth])
            for depth in range(len(self.templates[0].cells))
        ]

    def compute_features(self, columns: IntArray, slots: IntArray) -> IntArray:
        """Return (templates, spans), given `DocFeatures.columns` and (slots, spans) tokens."""
        indices = (slots * len(COLUMNS)).take(self._slots, axis=0)
        indices += self._columns
        cells = columns.take(indices)
        features = cells.take(self._cells[0], axis=0)
        features += self.salts
        for rows, factor in zip(self._cells[1:], _CELL_FACTORS, strict=False):
            terms = cells.take(rows, axis=0)
            terms *= factor
            features[: len(rows)] += terms
        features &= HASH_MASK
        return features
