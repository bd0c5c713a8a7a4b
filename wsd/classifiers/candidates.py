"""The senses that a batch of rows is scored against, and the softmax over each row's scores."""

from dataclasses import dataclass

import numpy as np

from wsd.arrays import FloatArray, IntArray, expand_ranges, find_run_starts


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each row is one word, and has a candidate for each of that word's senses.

    >>> candidates = Candidates.from_words(np.array([1, 0]), sense_offsets=np.array([0, 2, 5]))
    >>> candidates.senses.tolist(), candidates.rows.tolist(), candidates.starts.tolist()
    ([2, 3, 4, 0, 1], [0, 0, 0, 1, 1], [0, 3])
    """

    words: IntArray  # (rows,)
    starts: IntArray  # (rows,) the index of each row's first candidate
    sizes: IntArray  # (rows,)
    senses: IntArray  # (candidates,)
    rows: IntArray  # (candidates,)

    @classmethod
    def from_words(cls, words: IntArray, sense_offsets: IntArray) -> Candidates:
        """Return the candidates of these words. `sense_offsets` bounds each word's senses."""
        first_senses = sense_offsets.take(words).astype(np.int64)
        sizes = sense_offsets.take(words + 1) - first_senses
        return cls(words, sizes.cumsum() - sizes, sizes, *expand_ranges(first_senses, sizes))

    def __len__(self) -> int:
        return len(self.senses)

    @property
    def ranks(self) -> IntArray:
        """(candidates,) which of its word's senses each is, from 0."""
        return np.arange(len(self)) - self.starts.take(self.rows)

    def sum_rows(self, values: FloatArray | IntArray) -> FloatArray:
        """Return (rows, …): the sums of (candidates, …) values over each row."""
        return np.add.reduceat(values, self.starts, dtype=np.float64)


def sum_runs(vectors: FloatArray, labels: IntArray) -> FloatArray:
    """Return (runs, size): the sums of (rows, size) vectors over each run of equal labels.

    Runs of one length are summed together, which is several times faster than `add.reduceat`.

    >>> sum_runs(np.array([[1, 2], [3, 4], [5, 6]]), np.array([7, 7, 9])).tolist()
    [[4, 6], [5, 6]]
    """
    starts = find_run_starts(labels)
    sizes = np.diff(starts, append=len(labels))
    sums = np.empty((len(starts), vectors.shape[1]), vectors.dtype)
    for size in set(sizes.tolist()):
        runs = (sizes == size).nonzero()[0]
        sums[runs] = vectors.take(starts[runs, None] + np.arange(size), axis=0).sum(axis=1)
    return sums


def compute_log_normalizers(scores: FloatArray, starts: IntArray, rows: IntArray) -> FloatArray:
    """Return the log-sum-exp of each row's scores, or a finite number if all of them are -inf.

    starts, rows: the index of each row's first score, and the row of each score.
    """
    maxima = np.maximum(np.maximum.reduceat(scores, starts), -1e300)
    totals = np.bincount(rows, np.exp(scores - maxima.take(rows)), len(starts))
    return maxima + np.log(np.maximum(totals, 1.0))


def compute_log_softmax(scores: FloatArray, starts: IntArray, rows: IntArray) -> FloatArray:
    """Return log posteriors, so that tiny joints do not underflow. An impossible row stays -inf.

    >>> joints = np.log(10) * np.array([-2000, -2001, -2002])
    >>> (111 * np.exp(compute_log_softmax(joints, np.array([0]), np.array([0, 0, 0])))).round(6)
    array([100.,  10.,   1.])
    """
    return scores - compute_log_normalizers(scores, starts, rows).take(rows)


def normalize_log_scores(scores: FloatArray) -> FloatArray:
    """Do what `compute_log_softmax` does, for one row."""
    return compute_log_softmax(scores, np.zeros(1, np.int64), np.zeros(len(scores), np.int64))


def find_row_maxima(scores: FloatArray, starts: IntArray, rows: IntArray) -> IntArray:
    """Return the index of each row's highest score. A tie goes to the earlier one.

    >>> find_row_maxima(np.array([1, 3, 3, 2]), np.array([0, 3]), np.array([0, 0, 0, 1])).tolist()
    [1, 3]
    """
    maxima = (scores == np.maximum.reduceat(scores, starts).take(rows)).nonzero()[0]
    return maxima if len(maxima) == len(starts) else maxima.take(maxima.searchsorted(starts))
