"""Targets, which are the token ranges of a `Doc` that get a sense, and the words they may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wsd.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    ObjectArray,
    compute_offsets,
    expand_offsets,
    expand_ranges,
)
from wsd.lexicon.lexemes import IS_NUMBER, IS_STOP, IS_WORD
from wsd.text.acronyms import mark_acronyms
from wsd.text.doc import CASE_MASK, HAS_CAPITAL, PADDING, TITLE_CASE, UPPER_CASE, Doc

_BEFORE, _AFTER = np.arange(-1, -1 - PADDING, -1), np.arange(PADDING)


@dataclass(frozen=True, eq=False)
class Targets:
    """One row for each target.

    starts, ends: its tokens.
    sentences: the sentence that it starts in.
    context_starts, context_ends: the range of sentences that are its context.
    rests: (targets, 2) the tokens of the second piece of a split verb, or zeros. None if none is.
    long_forms: what the text says that it is an acronym for, or "". None if there is no acronym.
    """

    doc: Doc
    starts: IntArray
    ends: IntArray
    sentences: IntArray
    context_starts: IntArray
    context_ends: IntArray
    rests: IntArray | None = None
    long_forms: ObjectArray | None = None

    @classmethod
    def from_spans(
        cls, doc: Doc, starts: IntArray, ends: IntArray, reach: int, rests: IntArray | None = None
    ) -> Targets:
        """Return targets whose context is `reach` sentences on each side, in their own document."""
        sentences = doc.find_sentences(starts)
        documents = doc.documents.take(sentences)
        return cls(
            doc,
            starts,
            ends,
            sentences,
            np.maximum(sentences - reach, doc.documents.searchsorted(documents)),
            np.minimum(sentences + (reach + 1), doc.documents.searchsorted(documents, "right")),
            rests,
            None
            if doc.long_forms is None
            else np.where(ends - starts > 1, "", doc.long_forms[starts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: IntArray | slice) -> Targets:
        """Return these rows, which may repeat."""
        return Targets(
            self.doc,
            self.starts[rows],
            self.ends[rows],
            self.sentences[rows],
            self.context_starts[rows],
            self.context_ends[rows],
            None if self.rests is None else self.rests[rows],
            None if self.long_forms is None else self.long_forms[rows],
        )

    def compact(self) -> Targets:
        """Return the targets on a `Doc` of only their contexts, unless that is most of it."""
        last_sentences = self.doc.find_sentences(self.ends - 1)
        sizes = np.maximum(self.context_ends, last_sentences + 1) - self.context_starts
        if 2 * sizes.sum() > 5 * self.doc.sentence_count:
            return self
        sentences = np.unique(expand_ranges(self.context_starts, sizes)[0])
        if 2 * len(sentences) > self.doc.sentence_count:
            return self
        doc, tokens = self.doc.select_sentences(sentences)
        moves = tokens.searchsorted(self.starts) - self.starts
        sentence_moves = sentences.searchsorted(self.sentences) - self.sentences
        return Targets(
            doc,
            self.starts + moves,
            self.ends + moves,
            self.sentences + sentence_moves,
            self.context_starts + sentence_moves,
            self.context_ends + sentence_moves,
            None if self.rests is None else self.rests + moves[:, None] * (self.rests > 0),
            self.long_forms,
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Targets]) -> Targets:
        """Return the rows of several sets on one `Doc`, for training. Second pieces are dropped."""
        if len(parts) == 1:
            return parts[0]
        tokens = compute_offsets([len(part.doc.starts) - PADDING for part in parts])[:-1]
        sentences = compute_offsets([part.doc.sentence_count for part in parts])[:-1]
        sizes = list(map(len, parts))
        offsets = dict.fromkeys(["starts", "ends"], tokens.repeat(sizes))
        offsets |= dict.fromkeys(
            ["sentences", "context_starts", "context_ends"], sentences.repeat(sizes)
        )
        columns = {
            name: np.concatenate([getattr(p, name) for p in parts]) + offsets[name]
            for name in offsets
        }
        long_forms = [
            np.full(len(p), "", object) if p.long_forms is None else p.long_forms for p in parts
        ]
        return cls(
            Doc.concatenate([part.doc for part in parts]),
            **columns,
            long_forms=np.concatenate(long_forms),
        )

    def get_texts(self) -> list[str]:
        """Return each target's tokens as they are written, with one space between them."""
        texts = self.doc.get_texts(self.starts)
        for row in (self.ends - self.starts > 1).nonzero()[0].tolist():
            texts[row] = self.doc.join_tokens(self.starts.item(row), self.ends.item(row))
        return texts

    def get_source_spans(self, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
        """Return where a token range of each target lies in the caller's string or token list."""
        doc, shifts = self.doc, self.doc.shifts.take(self.sentences)
        spans = doc.starts.take(starts) + shifts, doc.ends.take(ends - 1) + shifts
        if doc.items is None:
            return spans
        firsts, lasts = doc.items.take(starts), doc.items.take(ends - 1)
        return np.where(firsts < 0, spans[0], firsts), np.where(firsts < 0, spans[1], lasts + 1)

    def has_cased_context(self) -> BoolArray:
        """Return whether each target's context has any capital letter."""
        capitals, bounds = (self.doc.shapes & HAS_CAPITAL).nonzero()[0], self.doc.sentence_starts
        counts = capitals.searchsorted(bounds)
        return counts.take(self.context_ends) > counts.take(self.context_starts)

    def has_forced_case(self) -> BoolArray:
        """Return whether any word in each target's position would have its capitals.

        That is so of the first letter of a sentence, and in text that is all in one case.
        """
        doc, is_forced = self.doc, ~self.has_cased_context()
        rows = (doc.shapes.take(self.starts) & CASE_MASK >= TITLE_CASE).nonzero()[0]
        if not len(rows):
            return is_forced
        starts, ends = self.starts.take(rows), self.ends.take(rows)
        near = np.concatenate([starts[:, None] + _BEFORE, ends[:, None] + _AFTER], axis=1)
        flags, cases = (
            doc.flags.take(near, mode="clip"),
            doc.shapes.take(near, mode="clip") & CASE_MASK,
        )
        is_alphabetic = flags & (IS_WORD | IS_NUMBER) == IS_WORD
        is_upper = doc.shapes.take(starts) & CASE_MASK == UPPER_CASE
        is_all_upper = (is_alphabetic.sum(axis=1) > 1) & (
            (cases == UPPER_CASE) >= is_alphabetic
        ).all(axis=1)
        previous = flags[:, :PADDING] & (IS_WORD | IS_STOP)
        is_initial = previous[np.arange(len(rows)), (previous > 0).argmax(axis=1)] != IS_WORD
        capital_counts = compute_offsets(doc.shapes & HAS_CAPITAL > 0)
        has_one_capital = capital_counts.take(ends) - capital_counts.take(starts) == 1
        is_initial &= has_one_capital & ~mark_acronyms(doc, starts)
        is_forced[rows] |= (is_upper & is_all_upper) | is_initial
        return is_forced


def gather_targets(batches: Sequence[Targets], rows: IntArray) -> Targets:
    """Return some sorted rows of consecutive batches, on one `Doc` of only their contexts."""
    offsets = compute_offsets(list(map(len, batches)))
    bounds = rows.searchsorted(offsets)
    return Targets.concatenate(
        [
            targets.take(rows[first:last] - offset).compact()
            for targets, offset, first, last in zip(
                batches, offsets, bounds, bounds[1:], strict=False
            )
            if first < last
        ]
    )


class TargetWords(NamedTuple):
    """The words that some targets may be, in CSR form.

    offsets: (targets + 1,).
    words, classes, probabilities: (pairs,) a word, the first of the tagger's classes that it may
        have there, and P(word | context), which sums to 1 for each target.
    confidences: (targets,) P(the tokens are one whole word, and one of these).
    excluded_senses: as in `ReadingTable`.
    """

    offsets: IntArray
    words: IntArray
    classes: IntArray
    probabilities: FloatArray
    confidences: FloatArray
    excluded_senses: ObjectArray | None

    @property
    def targets(self) -> IntArray:
        """(pairs,) the target that each word belongs to."""
        return expand_offsets(self.offsets)

    def take(self, rows: IntArray) -> TargetWords:
        """Return the words of some targets."""
        starts = self.offsets.take(rows)
        sizes = self.offsets.take(rows + 1) - starts
        pairs, _ = expand_ranges(starts, sizes)
        return TargetWords(
            compute_offsets(sizes),
            self.words.take(pairs),
            self.classes.take(pairs),
            self.probabilities.take(pairs),
            self.confidences.take(rows),
            None if self.excluded_senses is None else self.excluded_senses.take(rows),
        )
