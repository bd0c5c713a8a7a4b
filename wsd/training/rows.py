"""One pass over a corpus, which turns its rows into targets and groups the rows that are alike."""

from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import IntArray, compute_offsets, encode_categories
from wsd.classifiers.counts import Labels
from wsd.corpus import Corpus, ExampleBatch
from wsd.corpus.labels import is_sense_key
from wsd.errors import CorpusError
from wsd.lexicon.lexemes import IS_ACCENTED, IS_KNOWN, IS_NUMBER, IS_WORD
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.sense import parse_pos
from wsd.pipeline.locator import Located
from wsd.pipeline.targets import Targets
from wsd.progress import track_progress

MAX_LABELS = 500_000  # distinct pairs of word and label. With WordNet's, they must fit in 20 bits
# Letters of a word that shows whether a sentence is English. Shorter ones say little, since "la",
# "de" and "en" are all in WordNet.
_MIN_INFORMATIVE_LENGTH = 4
_NO_ROWS = np.zeros(0, np.int64)


class Labelling(NamedTuple):
    """What a row says of its word."""

    word: str  # the lemma, if one is given
    is_lemma: bool
    pos: str  # or ""
    labels: tuple[str, ...]
    wordnet_senses: tuple[int | None, ...]  # for each label that is a sense key

    @property
    def has_custom_label(self) -> bool:
        return None in self.wordnet_senses


@dataclass(eq=False)
class RowGroup:
    """Rows that say the same of their word and, if it has a custom label, also write it alike.

    written, is_case_forced: the word's tokens, and whether any word there would have that case.
    is_explicit: whether the rows gave a span or a lemma, and so vouch for those tokens.
    rows: their indices among the corpus's valid rows.
    """

    labelling: Labelling
    written: str = ""
    is_case_forced: bool = False
    is_explicit: bool = False
    rows: IntArray = field(default_factory=lambda: _NO_ROWS)


class TrainingRows:
    """A corpus in memory.

    batches: where each row's word is.
    ambiguous_count: how many rows had their word more than once, with nothing to say which.
    """

    def __init__(self, corpus: Corpus | None, lexicon: Lexicon, reach: int) -> None:
        self.corpus, self.lexicon, self.ambiguous_count = corpus, lexicon, 0
        self.batches: list[Targets] = []
        self._groups: list[RowGroup] = []
        self._group_indices: dict[Any, int] = {}
        self._labels: set[tuple[str, str]] = set()
        self._sources: list[tuple[ExampleBatch, IntArray]] = []
        self._positions: list[IntArray] = []
        codes = [_NO_ROWS]
        for batch, located in (
            track_progress(corpus.iter_located(lexicon, reach), "Reading examples")
            if corpus
            else ()
        ):
            codes.append(self._assign_groups(batch, located))
            self.batches.append(located.targets)
            self._sources.append((batch, located.rows))
            self.ambiguous_count += int(located.is_ambiguous.sum())
        self._offsets = compute_offsets(list(map(len, self.batches)))
        order = (all_codes := np.concatenate(codes)).argsort(stable=True)
        bounds = compute_offsets(np.bincount(all_codes)).tolist()
        for group, first, last in zip(self._groups, bounds, bounds[1:], strict=False):
            group.rows = order[first:last]

    @property
    def groups(self) -> list[RowGroup]:
        """The groups that have rows, in the order in which they first came."""
        return [group for group in self._groups if len(group.rows)]

    def reject_rows(self, group: RowGroup, rows: IntArray, problem: str) -> None:
        """Treat some rows of a group as bad: raise, or leave them out if the corpus allows that."""
        assert self.corpus
        for row, index in zip(
            rows.tolist(), self._offsets.searchsorted(rows, "right") - 1, strict=True
        ):
            batch, batch_rows = self._sources[index]
            self.corpus.reject_row(
                batch.get_source(batch_rows.item(row - self._offsets[index])), problem
            )
        group.rows = np.setdiff1d(group.rows, rows) if len(rows) else group.rows

    def count_known_words(self) -> IntArray:
        """Return (2, rows): each context's number of informative words, and of English ones."""
        counts = [np.zeros((2, 0), np.int64)]
        for targets in self.batches:
            doc, flags = targets.doc, targets.doc.flags
            is_long = (flags & (IS_WORD | IS_NUMBER) == IS_WORD) & (
                doc.ends - doc.starts >= _MIN_INFORMATIVE_LENGTH
            )
            bounds = doc.sentence_starts.take([targets.context_starts, targets.context_ends])
            masks = is_long, is_long & (flags & (IS_KNOWN | IS_ACCENTED) == IS_KNOWN)
            counts.append(
                np.array([np.diff(compute_offsets(mask).take(bounds), axis=0)[0] for mask in masks])
            )
        return np.concatenate(counts, axis=1)

    def count_targets_per_text(self) -> float:
        """Return the mean number of distinct targets in each distinct sentence."""
        hashes, positions = np.concatenate(self._positions, axis=1)
        return len(np.unique(hashes + positions)) / len(np.unique(hashes))

    def attach_labels(self, senses: dict[RowGroup, list[int]]) -> list[tuple[Targets, Labels]]:
        """Return the batches with a row for each sense of each row, given each group's senses."""
        groups = [group for group, own in senses.items() for _ in own]
        sizes = [len(group.rows) for group in groups]
        rows = np.concatenate([_NO_ROWS, *(group.rows for group in groups)])
        order = rows.argsort(stable=True)
        indices = np.repeat([sense for own in senses.values() for sense in own], sizes)[order]
        weights = np.repeat([1 / len(own) for own in senses.values() for _ in own], sizes)[order]
        rows = rows[order]
        bounds = rows.searchsorted(self._offsets)
        return [
            (
                targets.take(rows[first:last] - offset),
                Labels(indices[first:last], weights[first:last]),
            )
            for targets, offset, first, last in zip(
                self.batches, self._offsets, bounds, bounds[1:], strict=False
            )
            if first < last
        ]

    def _assign_groups(self, batch: ExampleBatch, located: Located) -> IntArray:
        indices, targets = located.rows.tolist(), located.targets
        words, lemmas, senses, tags, spans = (
            repeat(None) if column is None else map(column.__getitem__, indices)
            for column in (batch.words, batch.lemmas, batch.senses, batch.pos, batch.spans)
        )
        is_lower = all(map(str.islower, set(located.written)))
        forced = repeat(False) if is_lower else targets.has_forced_case().tolist()
        columns = (words, lemmas, senses, tags, located.written, forced, map(bool, spans))
        keys, codes = encode_categories(zip(*columns, strict=False))
        groups = []
        for code, key in enumerate(keys):
            try:
                groups.append(self._find_group(*key))
            except CorpusError as error:
                raise CorpusError(
                    f"{batch.get_source(indices[(codes == code).argmax()])}: {error}"
                ) from None
        starts, _ = targets.get_source_spans(targets.starts, targets.ends)
        self._positions.append(np.array([np.fromiter(map(hash, located.texts), np.int64), starts]))
        return np.array(groups).take(codes)

    def _find_group(
        self,
        word: str,
        lemma: str | None,
        labels: tuple[str, ...],
        pos: str | None,
        written: str,
        is_case_forced: bool,
        has_span: bool,
    ) -> int:
        if not labels:
            raise CorpusError("no sense is given: label the row")
        name, english = lemma or word, self.lexicon.english
        senses = tuple(
            english.inventory.senses_by_key[label] if english and is_sense_key(label) else None
            for label in labels
        )
        key: Any = (Labelling(name, bool(lemma), parse_pos(pos) if pos else "", labels, senses),)
        if None in senses:
            key += written, is_case_forced and not written.islower(), has_span or bool(lemma)
        if key not in self._group_indices:
            self._group_indices[key] = len(self._groups)
            self._groups.append(RowGroup(*key))
            self._labels.update(zip(repeat(name), labels, strict=False))
            if len(self._labels) > MAX_LABELS:
                raise CorpusError(f"there are over {MAX_LABELS:,} labels: check the sense column")
        return self._group_indices[key]
