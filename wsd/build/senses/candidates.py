"""Each target's candidate senses as flat tensors, and the operations on their segments."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from wsd.build.senses.dataset import HELD_OUT, Dataset, SenseInventory


def to_tensor(array: np.ndarray) -> Tensor:
    """Return `array` as a tensor. Signed integers become int64, which indexing needs."""
    tensor = torch.tensor(array)
    return tensor.long() if array.dtype.kind == "i" else tensor


def compute_offsets(sizes: Tensor) -> Tensor:
    """Return (len(sizes) + 1,): the boundaries of consecutive segments."""
    return pad(sizes.cumsum(0), (1, 0))


def expand_ranges(starts: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """Return the members of some ranges end to end, and the index of each member's range."""
    segments = torch.repeat_interleave(sizes)
    shifts = starts - (sizes.cumsum(0) - sizes)
    return shifts[segments] + torch.arange(len(segments)), segments


def sum_segments(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """Return (count,): the sum of the values in each segment."""
    return values.new_zeros(count).index_add(0, segments, values)


def compute_segment_maxima(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """Return (count,): the maximum of the values in each segment."""
    return values.new_zeros(count).scatter_reduce(0, segments, values, "amax", include_self=False)


def find_segment_maxima(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """Return (count,): the index into `values` of each segment's first maximum."""
    is_maximum = values == compute_segment_maxima(values, segments, count)[segments]
    indices = torch.arange(len(values)).where(is_maximum, len(values))
    return -compute_segment_maxima(-indices, segments, count)


def compute_segment_logsumexp(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """Return (count,): the log-sum-exp of the values in each segment."""
    maxima = compute_segment_maxima(values.detach(), segments, count)
    return maxima + sum_segments((values - maxima[segments]).exp(), segments, count).log()


def compute_segment_log_softmax(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """Return `values`, normalised within each segment."""
    return values - compute_segment_logsumexp(values, segments, count)[segments]


class Candidates(NamedTuple):
    """The candidates of `targets`. Every other field has shape (candidates,)."""

    targets: Tensor
    rows: Tensor  # into `targets`
    senses: Tensor
    log_shares: Tensor  # log P(word | form, part of speech)
    indices: Tensor  # into the candidates of the whole dataset

    def normalize_logits(self, logits: Tensor) -> Tensor:
        """Return log posteriors."""
        return compute_segment_log_softmax(logits, self.rows, len(self.targets))

    def sum_rows(self, values: Tensor) -> Tensor:
        """Return (targets,): the sum of `values` over each target's candidates."""
        return sum_segments(values, self.rows, len(self.targets))

    def find_row_maxima(self, values: Tensor) -> Tensor:
        """Return (targets,): the index of each target's best candidate."""
        return find_segment_maxima(values, self.rows, len(self.targets))


class CandidateTable:
    """A dataset's candidates and gold labels, and WordNet's prior.

    sizes: (targets,) the number of candidates.
    is_gold: (candidates,) over the whole dataset.
    log_priors: (senses,) log P(sense | word), without the counts of the held-out part of SemCor.
    pseudocounts: (senses,) smooth another corpus's counts towards that prior.
    """

    def __init__(self, dataset: Dataset, inventory: SenseInventory) -> None:
        self.dataset, self.inventory = dataset, inventory
        self.sense_words = to_tensor(inventory.get_sense_words())
        self.synsets = to_tensor(inventory.synsets)
        word_offsets, words = to_tensor(inventory.word_offsets), to_tensor(dataset.group_words)
        word_sizes = word_offsets.diff()[words] * (words >= 0)
        self._senses, members = expand_ranges(word_offsets[words].ravel(), word_sizes.ravel())
        self._log_shares = to_tensor(dataset.group_shares).ravel()[members].log()
        groups, group_sizes = to_tensor(dataset.target_groups), word_sizes.sum(1)
        self._starts, self.sizes = compute_offsets(group_sizes)[groups], group_sizes[groups]
        self._offsets = compute_offsets(self.sizes)

        gold, gold_senses = to_tensor(dataset.gold_targets), to_tensor(dataset.gold_senses)
        labelled = self.list_candidates(gold)
        self.is_gold = torch.zeros(int(self._offsets[-1]), dtype=torch.bool)
        self.is_gold[labelled.indices[labelled.senses == gold_senses[labelled.rows]]] = True

        # WordNet's tag counts come from SemCor, so they would leak its held-out labels.
        is_held_out = np.isin(dataset.gold_targets, dataset.select_targets(HELD_OUT + "semcor"))
        leaked = np.bincount(dataset.gold_senses[is_held_out], minlength=len(inventory.synsets))
        counts = (inventory.tag_counts - leaked).clip(0)
        first_senses = inventory.word_offsets[inventory.get_sense_words()]
        smoothed = counts + 1 / (np.arange(len(counts)) - first_senses + 1)  # as at run time
        self.log_priors = self._normalize_words(to_tensor(smoothed).float())
        self.pseudocounts = 1 + 2 * self.log_priors.exp()

    def list_candidates(self, targets: Tensor) -> Candidates:
        """Return the candidates of `targets`."""
        members, rows = expand_ranges(self._starts[targets], self.sizes[targets])
        indices = members + (self._offsets[targets] - self._starts[targets])[rows]
        return Candidates(targets, rows, self._senses[members], self._log_shares[members], indices)

    def select_ambiguous(self, sources: Iterable[str]) -> Tensor:
        """Return the targets from `sources` that have several candidates."""
        targets = to_tensor(self.dataset.select_targets(*sources))
        return targets[self.sizes[targets] > 1]

    def count_gold_senses(self, *sources: str) -> Tensor:
        """Return (senses,): the labels in `sources`. A target's gold senses share it equally."""
        targets, senses = self.dataset.gold_targets, self.dataset.gold_senses
        shares = (
            np.isin(targets, self.dataset.select_targets(*sources)) / np.bincount(targets)[targets]
        )
        return to_tensor(np.bincount(senses, shares, len(self.synsets))).float()

    def estimate_log_priors(self, counts: Tensor) -> Tensor:
        """Return (senses,): log P(sense | word), from `counts` and `pseudocounts`."""
        return self._normalize_words(counts + self.pseudocounts)

    def _normalize_words(self, counts: Tensor) -> Tensor:
        return compute_segment_log_softmax(
            counts.log(), self.sense_words, len(self.inventory.shares_form)
        )
