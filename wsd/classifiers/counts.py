"""Feature bags, and sparse counts of how often each sense was seen with each feature."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wsd.arrays import (
    BoolArray,
    FloatArray,
    HashIndex,
    IntArray,
    compute_offsets,
    downcast_counts,
    expand_offsets,
    expand_ranges,
    find_run_starts,
    to_object_array,
)
from wsd.classifiers.candidates import Candidates
from wsd.classifiers.multinomial import count_features
from wsd.lexicon.lexemes import IS_ACCENTED, IS_UNLISTED
from wsd.lexicon.lexicon import Lexicon
from wsd.pipeline.context import Contexts, Window
from wsd.pipeline.features import HASH_MASK
from wsd.pipeline.targets import Targets
from wsd.text.doc import Doc

# A key is one 64-bit integer that sorts as the pair of a word or a row and a feature does.
FEATURE_BITS = 43
FEATURE_MASK = (1 << FEATURE_BITS) - 1
_MAX_PENDING_ENTRIES = 2_000_000  # that counting holds before it sums their duplicates


class Bags(NamedTuple):
    """Feature bags as coordinates: each feature with its row, and how often it occurs there."""

    rows: IntArray
    features: IntArray
    amounts: FloatArray

    @classmethod
    def from_pairs(cls, rows: IntArray, features: IntArray) -> Bags:
        """Return bags in which a feature is listed once for each time that it occurs."""
        return cls(rows, features, np.ones(len(rows)))

    @classmethod
    def from_window(cls, window: Window, contexts: Contexts) -> Bags:
        """Return the words in each context's window."""
        rows, tokens = window.find_tokens(contexts)
        return cls.from_pairs(rows, window.get_features(contexts, tokens))

    def select_entries(self, selector: np.ndarray | slice) -> Bags:
        """Return the features that a mask, some indices or a slice select."""
        return Bags(self.rows[selector], self.features[selector], self.amounts[selector])

    def drop_duplicates(self) -> Bags:
        """Return the bags as sets."""
        keys = np.sort(self.rows << FEATURE_BITS | self.features)
        keys = keys.take(find_run_starts(keys))
        return Bags.from_pairs(keys >> FEATURE_BITS, keys & FEATURE_MASK)

    def find_first_tokens(self, window: Window, contexts: Contexts) -> IntArray:
        """Return the token at which each feature first occurs in its row's window."""
        rows, tokens = window.find_tokens(contexts)
        keys = rows << FEATURE_BITS | window.get_features(contexts, tokens)
        keys, firsts = np.unique(keys, return_index=True)
        return tokens.take(
            firsts.take(keys.searchsorted(self.rows << FEATURE_BITS | self.features))
        )


class Labels(NamedTuple):
    """A sense for each row, and how much of an example the row is: half, if it has two senses."""

    senses: IntArray
    weights: FloatArray


class Entries(NamedTuple):
    """Counts as coordinates, in any order and perhaps with duplicates."""

    senses: IntArray
    features: IntArray
    values: np.ndarray

    def select_entries(self, selector: np.ndarray) -> Entries:
        """Return the entries that a mask or some indices select."""
        return Entries(*(column[selector] for column in self))

    @classmethod
    def concatenate(cls, parts: Iterable[Entries]) -> Entries:
        """Return the entries of any number of parts, in order."""
        return cls(*map(np.concatenate, zip(np.zeros((3, 0), np.int64), *parts, strict=True)))

    def sort_by_key(self) -> Entries:
        """Return the same counts sorted by sense and feature, which `count_features` merges faster.

        If every value is 1, the keys need no permutation, and that sort is several times faster.
        """
        keys = self.senses << FEATURE_BITS | self.features
        if not (self.values == 1).all():
            return self.select_entries(keys.argsort())
        keys, counts = np.unique(keys, return_counts=True)
        return Entries(keys >> FEATURE_BITS, keys & FEATURE_MASK, counts)


class Cells(NamedTuple):
    """The counts of some bags' features: a cell for each feature and each sense of its row."""

    found: Bags  # the features that are in their word's feature set
    features: IntArray  # (cells,) into `found`
    candidates: IntArray  # (cells,)
    counts: FloatArray  # (cells,)

    def sum_features(self, values: FloatArray, coefficients: FloatArray) -> FloatArray:
        """Return each found feature's sum of (cells,) values times (cells,) coefficients."""
        used = coefficients.nonzero()[0]  # which leaves out 0 · inf
        products = values.take(used) * coefficients.take(used)
        return np.bincount(self.features.take(used), products, len(self.found.rows))


@dataclass(frozen=True, eq=False)
class Counts:
    """For each word and feature, the senses that were seen with it, and how often.

    A word's *feature set* is the features that it has keys for.
    """

    sense_offsets: IntArray  # (words + 1,)
    examples: np.ndarray  # (senses,) how many examples each had
    keys: IntArray  # (keys,) sorted: word << FEATURE_BITS | feature
    offsets: IntArray  # (keys + 1,) the bounds of each key's entries
    ranks: IntArray  # (entries,) which of the word's senses, from 0
    values: np.ndarray  # (entries,) the counts

    @classmethod
    def from_entries(cls, sense_offsets: IntArray, examples: np.ndarray, *parts: Entries) -> Counts:
        """Sort entries by word and feature, and sum their duplicates."""
        senses, features, values = Entries.concatenate(parts)
        words = expand_offsets(sense_offsets).take(senses)
        ranks = senses - sense_offsets.take(words)
        keys, ranks, values = count_features(words << FEATURE_BITS | features, ranks, values)
        starts = find_run_starts(keys)
        offsets = np.append(starts, len(keys)).astype(np.int32)
        examples, ranks, values = map(downcast_counts, (examples, ranks, values))
        return cls(sense_offsets, examples, keys.take(starts), offsets, ranks, values)

    @classmethod
    def make_empty(cls) -> Counts:
        """Return the counts of no words at all."""
        return cls.from_entries(np.zeros(1, np.int32), np.zeros(0))

    @classmethod
    def from_bags(cls, batches: Iterable[tuple[Bags, Labels]], sense_offsets: IntArray) -> Counts:
        """Count labelled bags, in memory that is proportional to the number of distinct counts."""
        examples, merged = np.zeros(sense_offsets[-1]), Entries.concatenate([])
        pending, pending_count = list[Entries](), 0

        def merge_pending() -> Counts:
            entries = Entries.concatenate(pending).sort_by_key()
            return cls.from_entries(sense_offsets, examples, merged, entries)

        for bags, labels in batches:
            np.add.at(examples, labels.senses, labels.weights)
            amounts = bags.amounts * labels.weights.take(bags.rows)
            pending.append(Entries(labels.senses.take(bags.rows), bags.features, amounts))
            pending_count += len(amounts)
            if pending_count > max(_MAX_PENDING_ENTRIES, len(merged.values)):
                merged, pending, pending_count = merge_pending().get_entries(), [], 0
        return merge_pending()

    def add_base(self, base: Counts, base_senses: IntArray) -> Counts:
        """Add an earlier model's counts, given each sense's index there or -1 if it is new."""
        if not len(base.examples):
            return self
        entries = base.get_entries()
        entries = entries.select_entries(entries.senses.argsort(stable=True))
        sizes = np.bincount(entries.senses, minlength=len(base.examples))
        kept = np.flatnonzero(base_senses >= 0)
        indices, owners = expand_ranges(
            compute_offsets(sizes)[base_senses[kept]], sizes[base_senses[kept]]
        )
        inherited = entries.select_entries(indices)._replace(senses=kept[owners])
        examples = self.examples.astype(np.float64)
        examples[kept] += base.examples[base_senses[kept]]
        return Counts.from_entries(self.sense_offsets, examples, inherited, self.get_entries())

    @property
    def words(self) -> IntArray:
        """(keys,) the word of each key."""
        return self.keys >> FEATURE_BITS

    @property
    def features(self) -> IntArray:
        """(keys,) the feature of each key."""
        return self.keys & FEATURE_MASK

    def sum_senses(self) -> FloatArray:
        """Return (keys,): each key's count over all its word's senses."""
        return np.add.reduceat(self.values, self.offsets[:-1], dtype=np.float64)

    def get_entries(self, word: int | None = None) -> Entries:
        """Return the entries of one word, or of all, in order of their keys."""
        first, last = 0, len(self.keys)
        if word is not None:
            first, last = self.keys.searchsorted(
                np.array([word, word + 1]) << FEATURE_BITS
            ).tolist()
        keys = self.keys[first:last].repeat(np.diff(self.offsets[first : last + 1]))
        entries = slice(self.offsets[first], self.offsets[last])
        senses = self.sense_offsets.take(keys >> FEATURE_BITS) + self.ranks[entries].astype(
            np.int64
        )
        return Entries(senses, keys & FEATURE_MASK, self.values[entries])

    def select_keys(self, mask: BoolArray) -> Counts:
        """Return the counts of the keys that a mask selects."""
        sizes = np.diff(self.offsets)
        entries, offsets = mask.repeat(sizes), compute_offsets(sizes[mask]).astype(np.int32)
        ranks, values = self.ranks[entries], self.values[entries]
        return replace(self, keys=self.keys[mask], offsets=offsets, ranks=ranks, values=values)

    def look_up(self, bags: Bags, candidates: Candidates) -> Cells:
        """Return how often each row's candidates were seen with each of the row's features."""
        queries = (candidates.words << FEATURE_BITS).take(bags.rows) | bags.features
        keys = self.keys[:-1].searchsorted(queries)
        indices = (self.keys.take(keys) == queries).nonzero()[0] if len(self.keys) else keys[:0]
        keys, found = keys.take(indices), bags.select_entries(indices)
        sizes = candidates.sizes.take(found.rows)
        cell_candidates, cell_features = expand_ranges(candidates.starts.take(found.rows), sizes)
        starts = self.offsets.take(keys)
        entries, owners = expand_ranges(starts, self.offsets.take(keys + 1) - starts)
        counts = np.zeros(len(cell_features))
        counts[(sizes.cumsum() - sizes).take(owners) + self.ranks.take(entries)] = self.values.take(
            entries
        )
        return Cells(found, cell_features, cell_candidates, counts)


class FeatureNames:
    """Collects the words behind features, which `Counts` knows only by their hashes."""

    def __init__(self, window: Window, lexicon: Lexicon) -> None:
        self._window, self._lexicon = window, lexicon
        self._is_seen = np.zeros(len(lexicon.lexemes.flags), bool)
        self._occurrences: list[tuple[Targets, IntArray]] = []
        self._hashes = [np.zeros(0, np.int64)]

    def add_tokens(self, contexts: Contexts, tokens: IntArray) -> None:
        """Record where some tokens' features occur, unless an earlier batch had their lexemes."""
        doc = contexts.targets.doc
        tokens = tokens[~self._is_seen.take(doc.lexemes.take(tokens)) | _mark_unlisted(doc, tokens)]
        self._is_seen[doc.lexemes.take(tokens[~_mark_unlisted(doc, tokens)])] = True
        self._occurrences.append((contexts.targets, tokens))
        self._hashes.append(self._window.get_features(contexts, tokens))

    def list_names(self, counts: Counts, known_names: Collection[str]) -> list[str]:
        """Return `known_names`, and then the other counted features' in order of their hashes."""
        hashes = np.concatenate(self._hashes)
        order = hashes.argsort()
        order = order.take(find_run_starts(hashes.take(order)))
        counted = np.sort(counts.features & HASH_MASK)
        order = order[
            HashIndex(counted.take(find_run_starts(counted))).find_keys(hashes.take(order))[1]
        ]
        is_selected = np.zeros(len(hashes), bool)
        is_selected[order] = True
        names, start = list[str](), 0
        for targets, tokens in self._occurrences:
            selected = tokens[is_selected[start : (start := start + len(tokens))]]
            names += self._window.get_names(Contexts.from_targets(self._lexicon, targets), selected)
        names = to_object_array(names).take((is_selected.cumsum() - 1).take(order)).tolist()
        return list(dict.fromkeys([*known_names, *names])) if known_names else names


def _mark_unlisted(doc: Doc, tokens: IntArray) -> BoolArray:
    """Return which tokens share their lexeme with other forms."""
    return doc.flags.take(tokens) & (IS_UNLISTED | IS_ACCENTED) > 0
