"""Headers, the fields that they name, and the conversion of records to examples.

Tables, workbooks, Parquet files, JSON objects, dicts, tuples and data frames all use these rules.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple, cast

from wsd.corpus import annotated
from wsd.corpus.cells import (
    Problems,
    format_value,
    is_null,
    parse_column,
    parse_optional_column,
    parse_senses,
    parse_sentence_column,
    parse_word,
)
from wsd.corpus.example import Example, ExampleBatch, ReaderItem, Span, group_runs
from wsd.errors import CorpusError, UsageError

Columns = dict[str, int]  # the column index of each field

_CORPUS_HEADERS = {
    "sentence": ("sentence sentences text", "context example tokens"),
    "word": ("word target targetword", "keyword term"),
    "sense": ("sense senses label labels", "sensekey senseid synset meaning gold class"),
    "occurrence": ("occurrence",),
    "span": ("span",),
    "start": ("start",),
    "end": ("end",),
    "lemma": ("lemma",),
    "pos": ("pos partofspeech",),
    "before": ("before",),
    "after": ("after",),
    "document": ("document doc documentid docid",),
    "id": ("id",),
    "skipped": ("skipped",),
}
# Why `wsd label` left a row without a sense. Such a row is neither an example nor an error.
SKIP_REASONS = ("unsure", "not this word")
_WORD = re.compile(r"[^\W_]+")
_SAMPLE_ROW_COUNT = 51  # rows that show whether `text` holds sentences or only words


class Record(NamedTuple):
    """One row of a table, with the location to name in an error."""

    columns: Columns
    cells: Sequence[Any]
    source: str

    def to_dict(self) -> dict[str, Any]:
        """Return the cell of each field."""
        return {field: self.cells[index] for field, index in self.columns.items()}


@dataclass(frozen=True)
class RecordBatch:
    """Consecutive rows of a table, by column.

    cells: the cells of each field's column, keyed by the column's index.
    row_ids: each row's number or location, which follows `source_prefix` in an error.
    """

    columns: Columns
    cells: Mapping[int, Sequence[Any]]
    source_prefix: str
    row_ids: Sequence[int | str]

    @classmethod
    def from_rows(
        cls,
        columns: Columns,
        rows: Sequence[Sequence[Any]],
        source_prefix: str,
        row_ids: Sequence[int | str],
    ) -> RecordBatch:
        cells = {index: list(map(itemgetter(index), rows)) for index in columns.values()}
        return cls(columns, cells, source_prefix, row_ids)

    def get_source(self, index: int) -> str:
        return f"{self.source_prefix}{self.row_ids[index]}"

    def drop_rows(self, indices: Iterable[int]) -> RecordBatch:
        """Return the batch without the rows at `indices`."""
        if not (dropped := set(indices)):
            return self
        mask = [index not in dropped for index in range(len(self.row_ids))]
        cells = {index: list(compress(column, mask)) for index, column in self.cells.items()}
        return replace(self, cells=cells, row_ids=list(compress(self.row_ids, mask)))

    def __iter__(self) -> Iterator[Record]:
        columns = [self.cells.get(index, repeat(None)) for index in range(max(self.cells) + 1)]
        for index, cells in enumerate(zip(*columns, strict=False)):
            yield Record(self.columns, cells, self.get_source(index))


TableItem = Record | RecordBatch | CorpusError


def iter_records(items: Iterable[TableItem]) -> Iterator[Record | CorpusError]:
    """Yield the items of a table reader one row at a time."""
    for item in items:
        yield from item if isinstance(item, RecordBatch) else [item]


def normalize_header(header: object) -> str:
    """Return a header without its case and punctuation.

    >>> normalize_header(" Target_Word ")
    'targetword'
    """
    return re.sub(r"[\W_]+", "", str(header).casefold())


class Schema(ABC):
    """One kind of table, such as a corpus or a glossary."""

    # Each field's headers by priority. A later group applies only if no earlier one is present.
    headers: Mapping[str, Sequence[str]]
    key_field: str  # the field that distinguishes a header from a title
    example_header: tuple[str, ...]  # suggested in error messages
    format_hint = ""  # appended to the error for an unknown format

    def __init__(self) -> None:
        self._fields_by_header = {
            header: (field, priority)
            for field, groups in self.headers.items()
            for priority, headers in enumerate(groups)
            for header in headers.split()
        }
        self._cached_columns: tuple[tuple[object, ...], Columns] | None = None

    def get_field(self, header: object) -> str | None:
        """Return the field that `header` names, if any."""
        return self._fields_by_header.get(normalize_header(header), (None, 0))[0]

    def count_fields(self, cells: Iterable[object]) -> int:
        """Return how many fields a row names, or 0 if it cannot be a header."""
        fields = set(map(self.get_field, cells)) - {None}
        return len(fields) if self.key_field in fields else 0

    def resolve_columns(self, headers: tuple[object, ...], source: str) -> Columns:
        """Return the index of each field, or raise if one is missing or ambiguous."""
        if self._cached_columns is None or self._cached_columns[0] != headers:
            try:
                self._cached_columns = headers, self._find_columns(headers)
            except (CorpusError, UsageError) as error:
                raise type(error)(f"{source}: {error}") from None
        return self._cached_columns[1]

    def make_record(self, mapping: Mapping[Any, object], source: str) -> Record | CorpusError:
        """Return the record of an object whose keys are its headers."""
        try:
            columns = self.resolve_columns(tuple(mapping), source)
        except CorpusError as error:
            return error.with_traceback(None)
        return Record(columns, list(mapping.values()), source)

    @abstractmethod
    def get_text_column(self, columns: Columns) -> int:
        """Return the index of the column of free text, which may contain commas and quotes."""

    @abstractmethod
    def is_data_row(self, cells: Sequence[str], columns: Columns) -> bool:
        """Return whether cells above the header are a row of the table, and not its title."""

    def _find_columns(self, headers: tuple[object, ...]) -> Columns:
        candidates: dict[str, list[tuple[int, int]]] = {}
        for index, header in enumerate(headers):
            if match := self._fields_by_header.get(normalize_header(header)):
                field, priority = match
                candidates.setdefault(field, []).append((priority, index))
        columns = {}
        for field, matches in candidates.items():
            (priority, index), *others = sorted(matches)
            if others and others[0][0] == priority:
                first, second = format_value(headers[index]), format_value(headers[others[0][1]])
                raise CorpusError(
                    f"both {first} and {second} could be the {field}; rename or remove one"
                )
            columns[field] = index
        return columns


def make_missing_field_error(field: str, headers: Sequence[object], hint: str = "") -> CorpusError:
    listed = ", ".join(map(format_value, headers[:8])) + ", ..." * (len(headers) > 8)
    return CorpusError(f"no {field!r} among the fields ({listed}); add or rename one{hint}")


class _AnnotationColumns(Columns):
    """The columns of a table that `annotate` wrote."""


class _TextColumns(Columns):
    """Columns with `text` for the sentence. Only the rows show whether it really is one."""


class TupleColumns(Columns):
    """The positions in a tuple, whose sentence keeps its surrounding whitespace."""


class CorpusSchema(Schema):
    """A table of examples. `word` is the target of every row, if the table does not name it."""

    headers = _CORPUS_HEADERS
    key_field = "sentence"
    example_header = ("sentence", "word", "sense")
    format_hint = " or tags such as [bass|fish], or name its format with format= (--input-format)"

    def __init__(self, word: str | None = None, labelled: bool = True) -> None:
        super().__init__()
        self.word, self.labelled = word, labelled

    def get_text_column(self, columns: Columns) -> int:
        return columns["sentence"]

    def is_data_row(self, cells: Sequence[str], columns: Columns) -> bool:
        word = self.word or cells[columns["word"]]
        return bool(word) and word.casefold() in cells[columns["sentence"]].casefold()

    def parse_records(self, items: Iterable[TableItem | ReaderItem]) -> Iterator[ReaderItem]:
        """Yield the examples of a table's rows, with an error in place of each bad row."""
        items = self._check_text_column(iter(items))
        for run in group_runs(items, lambda item: item.columns if type(item) is Record else None):
            item = run[0]
            if isinstance(item, Record):
                records = cast(list[Record], run)
                rows, sources = [r.cells for r in records], [r.source for r in records]
                item = RecordBatch.from_rows(item.columns, rows, "", sources)
            if not isinstance(item, RecordBatch):
                yield item
                continue
            if "skipped" in item.columns:
                item = item.drop_rows(i for i, record in enumerate(item) if get_skip_reason(record))
            if item.row_ids:
                yield from self._parse_batch(item)

    def parse_record(self, record: Record) -> Example | CorpusError:
        """Return the example of one record, or its error."""
        batch = RecordBatch.from_rows(record.columns, [record.cells], "", [record.source])
        [item] = self._parse_batch(batch)
        return item.get_example(0) if isinstance(item, ExampleBatch) else item

    def _parse_batch(self, batch: RecordBatch) -> Iterator[ReaderItem]:
        if isinstance(batch.columns, _AnnotationColumns):
            for record in batch:
                try:
                    yield annotated.parse_annotation(record.to_dict(), record.source, self.labelled)
                except CorpusError as error:
                    yield CorpusError(f"{record.source}: {error}")
            return
        cells = {field: batch.cells[index] for field, index in batch.columns.items()}
        row_count, problems = len(batch.row_ids), Problems()
        sentences: Sequence[Any] = parse_sentence_column(cells.pop("sentence"), problems)
        words = parse_column(cells.pop("word", [self.word] * row_count), parse_word, problems)
        sense_cells = cells.pop("sense", [None] * row_count)
        senses = parse_column(sense_cells, partial(parse_senses, labelled=self.labelled), problems)
        cells.pop("skipped", None)
        optional = {field: parse_optional_column(cells[field], field, problems) for field in cells}
        spans = _combine_spans(optional, row_count, problems)
        if not isinstance(batch.columns, TupleColumns):
            sentences = _strip_sentences(sentences, spans)
        yield from ExampleBatch(
            sentences,
            words,
            senses,
            get_source=batch.get_source,
            spans=spans,
            occurrences=optional.get("occurrence"),
            lemmas=optional.get("lemma"),
            pos=optional.get("pos"),
            before=optional.get("before"),
            after=optional.get("after"),
            documents=optional.get("document"),
            ids=optional.get("id"),
        ).split_at_errors(problems)

    def _check_text_column(self, items: Iterator[Any]) -> Iterator[Any]:
        """Return the same items, or raise if `text` is only the word in most of the first rows."""
        head = list(islice(items, 1))
        columns = getattr(head[0], "columns", None) if head else None
        if not isinstance(columns, _TextColumns):
            return chain(head, items)
        if isinstance(head[0], Record):  # a batch is a large enough sample alone
            head += islice(items, _SAMPLE_ROW_COUNT - 1)
        sample = islice(iter_records(head), _SAMPLE_ROW_COUNT)
        records = [row for row in sample if isinstance(row, Record) and not get_skip_reason(row)]

        def is_word_only(record: Record) -> bool:
            values = record.to_dict()
            text, word = str(values["sentence"]), str(self.word or values["word"])
            # Counting words is not enough in a script without spaces.
            is_short = len(text) <= 2 * len(word) + 3
            return is_short and len(_WORD.findall(text)) <= len(_WORD.findall(word))

        matches = list(filter(is_word_only, records))
        # `annotate` writes no `word` column, so with one a single short row is no evidence.
        has_word_column = columns.get("word") != columns.get("lemma")
        if len(matches) > max(len(records) / 2, 1 if has_word_column and not self.word else 0):
            raise CorpusError(f"{matches[0].source}: {annotated.MISSING_CONTEXT_MESSAGE}")
        return chain(head, items)

    def _find_columns(self, headers: tuple[object, ...]) -> Columns:
        names = list(map(normalize_header, headers))
        if annotated.is_annotation_header(names, self.word):
            others = tuple(None if self.get_field(h) == "sentence" else h for h in headers)
            columns: Columns = _AnnotationColumns(
                super()._find_columns(others) | annotated.find_annotation_columns(names)
            )
        else:
            columns = super()._find_columns(headers)
            if "text" in names:
                columns = _TextColumns(columns)
        if self.word and "word" in columns:
            raise UsageError(
                f"{format_value(headers[columns['word']])} already gives the word; "
                "rename that field, or leave out word= (--word)"
            )
        if not self.word and "word" not in columns and "lemma" in columns:
            columns["word"] = columns["lemma"]
        for field, is_required in [("sentence", True), ("sense", self.labelled)]:
            if is_required and field not in columns:
                raise make_missing_field_error(field, headers)
        if not self.word and "word" not in columns:
            hint = ", or give the word with word= (--word)"
            raise make_missing_field_error("word", headers, hint)
        return columns


def get_skip_reason(record: Record | CorpusError) -> str:
    """Return why a row was skipped in labelling, or "" if it was not or now has a sense."""
    if isinstance(record, CorpusError) or "skipped" not in record.columns:
        return ""
    values = record.to_dict()
    reason = str(values["skipped"]).strip()
    return reason if reason in SKIP_REASONS and is_null(values.get("sense")) else ""


def _combine_spans(
    columns: Mapping[str, Sequence[Any]], row_count: int, problems: Problems
) -> Sequence[Span | None] | None:
    """Return each row's `span`, or else its `start` and `end`."""
    if "start" not in columns and "end" not in columns:
        return columns.get("span")
    spans, starts, ends = (
        columns.get(name, [None] * row_count) for name in ("span", "start", "end")
    )
    if not any(spans) and None not in starts and None not in ends:
        return list(zip(starts, ends, strict=True))
    spans = list(spans)
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if spans[index] or (start is None and end is None):
            continue
        if start is None or end is None:
            field = "start" if start is None else "end"
            problems.setdefault(index, f"the {field} is ''; give a whole number, counting from 0")
        else:
            spans[index] = start, end
    return spans


def _strip_sentences(
    sentences: Sequence[Any], spans: Sequence[Span | None] | None
) -> Sequence[Any]:
    """Strip whitespace from the string sentences, except where a span counts it."""
    types = set(map(type, sentences))
    if types == {tuple} or (spans and all(spans)):
        return sentences
    if types == {str} and not (spans and any(spans)):
        return list(map(str.strip, sentences))
    pairs = zip(sentences, spans or repeat(None), strict=False)
    return [text.strip() if isinstance(text, str) and not span else text for text, span in pairs]
