"""The columns that the writers read, and string operations on whole columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from wsd.arrays import FloatArray, IntArray, compute_offsets, to_object_array
from wsd.lexicon.dictionary import Dictionary
from wsd.pipeline.targets import Targets
from wsd.text.tokenizer import Span, Text


class _Model(Protocol):
    @property
    def dictionary(self) -> Dictionary: ...


class Results(Protocol):
    """The columns of `wsd.model.results.Results`, which documents them."""

    @property
    def model(self) -> _Model: ...
    @property
    def targets(self) -> Targets: ...
    @property
    def senses(self) -> IntArray: ...
    @property
    def probabilities(self) -> FloatArray: ...
    @property
    def posteriors(self) -> tuple[IntArray, IntArray, FloatArray, FloatArray]: ...
    @property
    def texts(self) -> list[Text] | None: ...
    @property
    def spans(self) -> tuple[IntArray, IntArray]: ...
    @property
    def rest_spans(self) -> Mapping[int, Span]: ...
    @property
    def sentences(self) -> list[Text]: ...
    @property
    def sentence_starts(self) -> IntArray: ...
    @property
    def written(self) -> list[str]: ...


class Column(NamedTuple):
    """A dictionary-encoded column, so that a repeated value is formatted once.

    codes: (rows,) indices into `values`, or None if `values` has one for each row.

    >>> Column(["a", "b"], np.array([1, 1, 0])).map_values(str.upper).to_list()
    ['B', 'B', 'A']
    """

    values: list[Any]
    codes: IntArray | None = None

    @classmethod
    def from_integers(cls, integers: IntArray) -> Column:
        """Return a column whose values are the distinct integers."""
        values, codes = np.unique(integers, return_inverse=True)
        return cls(values.tolist(), codes)

    @classmethod
    def concatenate(cls, columns: Sequence[Column]) -> Column:
        """Return the rows of several columns."""
        offsets = compute_offsets([len(column.values) for column in columns])
        codes = map(np.add, map(cls.get_codes, columns), offsets[:-1], strict=True)
        values = list(chain.from_iterable(column.values for column in columns))
        return cls(values, np.concatenate([offsets[:0], *codes]))

    def get_codes(self) -> IntArray:
        """Return each row's index in `values`."""
        return np.arange(len(self.values)) if self.codes is None else self.codes

    def take(self, rows: IntArray) -> Column:
        """Return these rows."""
        return Column(self.values, self.get_codes().take(rows))

    def map_values(self, function: Callable[[Any], Any]) -> Column:
        """Return the column of `function`'s results."""
        return Column(list(map(function, self.values)), self.codes)

    def to_list(self) -> list[Any]:
        """Return each row's value."""
        if self.codes is None:
            return self.values
        return to_object_array(self.values).take(self.codes).tolist()


def encode_senses(results: Results, indices: IntArray | None = None) -> Column:
    """Return the `Sense` at each index, which by default is that of each row's best sense."""
    column = Column.from_integers(results.senses if indices is None else indices)
    return column.map_values(results.model.dictionary.senses.__getitem__)


def list_pieces(results: Results) -> tuple[IntArray, IntArray]:
    """Return the row of each piece of each word, and (2, pieces): its start and its end."""
    rests = results.rest_spans
    rows = np.concatenate([np.arange(len(results.senses)), np.fromiter(rests, np.int64)])
    rest_spans = np.array(list(rests.values()), np.int64).reshape(-1, 2).T
    return rows, np.concatenate([results.spans, rest_spans], axis=1)


def format_rows(template: str, *columns: Iterable[Any]) -> list[str]:
    """Return `template % row` for each row of the columns.

    >>> format_rows("%s=%d", "ab", [1, 2])
    ['a=1', 'b=2']
    """
    return list(map(template.__mod__, zip(*columns, strict=True)))


def join_rows(*columns: list[str]) -> str:
    """Return the cells of the columns as one string, row by row."""
    cells = [""] * sum(map(len, columns))
    for index, column in enumerate(columns):
        cells[index :: len(columns)] = column
    return "".join(cells)


def join_ranges(strings: list[str], offsets: IntArray) -> list[str]:
    """Return the concatenation of each CSR row of `strings`.

    >>> join_ranges(["a", "b", "c"], np.array([0, 2, 2, 3]))
    ['ab', '', 'c']
    """
    bounds = offsets.tolist()
    return list(
        map("".join, map(strings.__getitem__, map(slice, bounds, bounds[1:], strict=False)))
    )


def scatter_strings(strings: Iterable[str], rows: Any, row_count: int) -> list[str]:
    """Return a column that has `strings` in these rows, and "" in the others."""
    column = np.full(row_count, "", object)
    column[rows] = to_object_array(strings)
    return column.tolist()
