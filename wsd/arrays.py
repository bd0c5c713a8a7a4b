"""Array primitives: ragged rows in CSR form, categorical encoding, and look-up tables."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's annotations lose the dtype of a sum or a comparison, so these names are for the reader.
IntArray = NDArray[Any]
FloatArray = NDArray[Any]
BoolArray = NDArray[Any]
ObjectArray = NDArray[Any]

_MIN_BUCKETED_QUERIES = 500  # below this, a binary search makes fewer NumPy calls than probing
_CHARACTERS_PER_CACHE_ENTRY = 10


def compute_offsets(sizes: Any) -> IntArray:
    """Return the start of each row, and then the end of the last one.

    >>> compute_offsets([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


def expand_offsets(offsets: IntArray) -> IntArray:
    """Return the row that each element belongs to, given the rows' bounds.

    >>> expand_offsets(np.array([0, 2, 2, 5])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def expand_ranges(starts: IntArray, sizes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the concatenated ranges, and the index of the range that each element belongs to.

    >>> [part.tolist() for part in expand_ranges(np.array([10, 0]), np.array([2, 3]))]
    [[10, 11, 0, 1, 2], [0, 0, 1, 1, 1]]
    """
    owners = np.arange(len(sizes)).repeat(sizes)
    indices = np.arange(len(owners))
    indices += (starts + sizes - sizes.cumsum(dtype=np.int64)).take(owners)
    return indices, owners


def mark_run_starts(values: NDArray[Any]) -> BoolArray:
    """Return whether each value differs from the one before it."""
    is_start = np.empty(len(values), bool)
    is_start[:1] = True
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def find_run_starts(values: NDArray[Any]) -> IntArray:
    """Return the index at which each run of equal values starts.

    >>> find_run_starts(np.array([4, 4, 7])).tolist()
    [0, 2]
    """
    return mark_run_starts(values).nonzero()[0]


def split_by_cost(costs: IntArray, max_cost: int) -> list[slice]:
    """Return consecutive slices of rows that each cost less than `max_cost` plus one row.

    >>> split_by_cost(np.array([3, 3, 3]), 5)
    [slice(0, 2, None), slice(2, 3, None)]
    """
    offsets = compute_offsets(costs)
    if offsets[-1] <= max_cost:
        return [slice(0, len(costs))] if len(costs) else []
    starts = find_run_starts(offsets[:-1] // max_cost).tolist()
    return list(map(slice, starts, [*starts[1:], len(costs)], strict=True))


def downcast_counts(values: NDArray[Any]) -> NDArray[Any]:
    """Return counts in the smallest unsigned dtype, or as float32 if any is a fraction."""
    integers = values.astype(np.min_scalar_type(int(values.max(initial=0))))
    return integers if np.array_equal(integers, values) else values.astype(np.float32)


def encode_categories[Value: Hashable](values: Iterable[Value]) -> tuple[list[Value], IntArray]:
    """Return the distinct values in order of first occurrence, and each value's index among them.

    >>> categories, codes = encode_categories("abac")
    >>> categories, codes.tolist()
    (['a', 'b', 'c'], [0, 1, 0, 2])
    """
    first_indices: dict[Value, int] = {}
    codes = np.fromiter(map(first_indices.setdefault, values, count()), np.int64)
    if len(first_indices) < len(codes):
        codes = ((codes == np.arange(len(codes))).cumsum() - 1).take(codes)
    return list(first_indices), codes


def to_object_array(values: Iterable[Any]) -> ObjectArray:
    """Return a one-dimensional array of Python objects, even if they are sequences."""
    return np.fromiter(values, object)


@dataclass(frozen=True, eq=False)
class HashIndex:
    """Sorted, distinct keys that are uniformly distributed, as hashes are."""

    keys: IntArray

    def search_keys(self, queries: IntArray) -> IntArray:
        """Return the index of each query, or some valid index if it is absent."""
        keys = self.keys
        if len(queries) < _MIN_BUCKETED_QUERIES:
            return keys[:-1].searchsorted(queries)
        shift, buckets = self._buckets
        queries = np.minimum(queries, keys[-1])
        indices = buckets.take((queries >> shift).view(np.int64)).astype(np.int64)
        pending = (keys.take(indices) < queries).nonzero()[0]
        while len(pending):
            indices[pending] += 1
            pending = pending[keys.take(indices.take(pending)) < queries.take(pending)]
        return indices

    def find_keys(self, queries: IntArray) -> tuple[IntArray, BoolArray]:
        """Return what `search_keys` does, and whether each query is a key."""
        if not len(self.keys):
            return np.zeros(len(queries), np.int64), np.zeros(len(queries), bool)
        indices = self.search_keys(queries)
        return indices, self.keys.take(indices) == queries

    @cached_property
    def _buckets(self) -> tuple[int, IntArray]:
        """A right shift, and the first index of the keys that have each shifted value."""
        shift = max(0, int(self.keys[-1]).bit_length() - len(self.keys).bit_length())
        sizes = np.bincount((self.keys >> shift).view(np.int64))
        buckets = np.zeros(len(sizes), np.int32)
        sizes[:-1].cumsum(dtype=np.int32, out=buckets[1:])
        return shift, buckets


@dataclass(frozen=True, eq=False)
class StringArray:
    """Strings that are decoded on access, so that a memory-mapped file needs no parsing."""

    utf8: NDArray[np.uint8]
    offsets: IntArray  # (strings + 1,)

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> StringArray:
        """Return the strings as one buffer."""
        encoded = [string.encode() for string in strings]
        offsets = compute_offsets(list(map(len, encoded))).astype(np.int32)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        utf8, offsets = self._views
        return str(utf8[offsets[index] : offsets[index + 1]], "utf-8")

    def take(self, indices: IntArray) -> list[str]:
        """Return some of the strings, none of which may contain a newline.

        >>> StringArray.from_strings(["a", "bé", "c"]).take(np.array([2, 1]))
        ['c', 'bé']
        """
        starts = self.offsets.take(indices)
        sizes = self.offsets.take(indices + 1) - starts + 1
        lines = self.utf8.take(expand_ranges(starts, sizes)[0], mode="clip")
        lines[sizes.cumsum() - 1] = ord("\n")
        return str(lines.data, "utf-8").split("\n")[:-1]

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.utf8.data, self.offsets.data


class Cache[Key, Value](dict[Key, Value]):
    """The results of a pure function, which `map(cache.__getitem__, keys)` reads at C speed.

    It is cleared when `max_size` is reached, and a long string counts as several entries. It takes
    no lock, so threads may share it and a forked process may use it.

    >>> Cache(str.upper)["bass"]
    'BASS'
    """

    def __init__(self, function: Callable[[Key], Value], max_size: int = 200_000) -> None:
        self._function = function
        self._free_size = self._max_size = max_size

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        length = len(key) if isinstance(key, str) else 0
        self._free_size -= 1 + length // _CHARACTERS_PER_CACHE_ENTRY
        if self._free_size >= 0:
            return self.setdefault(key, value)
        self.clear()
        self._free_size = self._max_size
        return value
