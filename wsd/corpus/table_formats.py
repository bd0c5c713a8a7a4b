"""Readers of files with named fields: CSV, TSV, JSON, Excel and Parquet."""

import csv
import json
import posixpath
import re
import threading
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice, starmap
from operator import itemgetter, not_
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse

from wsd.corpus.cells import find_null_indices, format_value
from wsd.corpus.decoding import open_bytes, open_zip
from wsd.corpus.example import BATCH_SIZE
from wsd.corpus.file import MAX_RECORD_LENGTH, CorpusFile, Line
from wsd.corpus.schema import Columns, Record, RecordBatch, Schema, TableItem, iter_records
from wsd.errors import CorpusError, MissingDataError, WSDError

HEADER_SEARCH_LINES = 50
_MAX_HEADER_LENGTH = 100_000  # characters
_MAX_SHEET_AREA = 100_000_000  # cells in a sheet's bounding box, which calamine allocates whole

# CSV and TSV

_FIELD_SIZE_LOCK = threading.RLock()
# The end of a sentence, which the full stop of "etc." or "U.S." is not.
_SENTENCE_END = re.compile(r"""(?<!etc)(?<!\.\w)[.!?…。]['"”’)\]]*\Z""")


@dataclass(frozen=True)
class Header:
    """A table's header row, its line number and its delimiter."""

    line_number: int
    delimiter: str
    names: tuple[str, ...]


def find_header(lines: Iterable[Line], schema: Schema, delimiters: str = ",\t;|") -> Header | None:
    """Return the first of the lines that name the most fields."""
    best, best_count = None, 0
    for line_number, line in lines:
        for delimiter in delimiters if len(line) < _MAX_HEADER_LENGTH else "":
            names = _trim_cells(_parse_csv_row([line], delimiter, strict=False) or ())
            if (field_count := schema.count_fields(names)) > best_count:
                best, best_count = Header(line_number, delimiter, names), field_count
    return best


def read_csv(file: CorpusFile, schema: Schema, delimiters: str) -> Iterator[Record | CorpusError]:
    """Yield the rows one at a time, each with all of its cells."""
    return iter_records(read_csv_batches(file, schema, delimiters, batches=False))


def read_tsv_batches(file: CorpusFile, schema: Schema) -> Iterator[TableItem]:
    return read_csv_batches(file, schema, "\t,;|")


def read_csv_batches(
    file: CorpusFile, schema: Schema, delimiters: str = ",\t;|", *, batches: bool = True
) -> Iterator[TableItem]:
    """Yield the rows under the header, which shows which of `delimiters` is in use.

    batches: yield regular chunks of rows as a `RecordBatch`, and not as single records.
    """
    first_lines = list(islice(file.iter_lines(), HEADER_SEARCH_LINES))
    header = find_header(first_lines, schema, delimiters)
    if header is None:
        for line_number, line in file.iter_lines():
            if line.strip():
                raise file.make_error(line_number, _describe_missing_header(schema, line.strip()))
        return
    columns = schema.resolve_columns(header.names, file.format_source(header.line_number))
    for line_number, line in first_lines[: header.line_number - 1]:
        cells = _trim_cells(_parse_csv_row([line], header.delimiter, strict=False) or ())
        is_full = len(cells) == len(header.names) > 1 and not line.startswith("#")
        if is_full and schema.is_data_row(cells, columns):  # as after sorting the file
            problem = f"an example above the header on line {header.line_number}"
            raise file.make_error(line_number, f"{problem}; move the header up")
    yield from _CsvParser(file, header, columns, schema.get_text_column(columns)).parse_rows(
        batches
    )


def _parse_csv_row(lines: Iterable[str], delimiter: str, strict: bool = True) -> list[str] | None:
    """Return the first row of `lines`, or None if it is malformed."""
    with _FIELD_SIZE_LOCK:  # the csv module has one limit for the whole process
        previous_limit = csv.field_size_limit(MAX_RECORD_LENGTH)
        try:
            return next(
                csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
            )
        except csv.Error:
            return None
        finally:
            csv.field_size_limit(previous_limit)


def _describe_missing_header(schema: Schema, found: str) -> str:
    expected = ",".join(schema.example_header)
    return f"expected a header such as {expected}, found {format_value(found)}"


def _trim_cells(cells: Sequence[object]) -> tuple[str, ...]:
    """Strip each cell, and drop the empty ones that a spreadsheet leaves at the end of a row."""
    strings = [str(cell).strip() for cell in cells]
    while strings and not strings[-1]:
        strings.pop()
    return tuple(strings)


class _CsvParser:
    """Splits the lines under a header into cells. A stray quote invalidates only its own row."""

    def __init__(self, file: CorpusFile, header: Header, columns: Columns, text_index: int) -> None:
        self._file, self._header, self._columns = file, header, columns
        self._delimiter, self._width = header.delimiter, len(header.names)
        self._text_index = text_index
        self._chunks = file.iter_line_chunks()
        self._pending: deque[Line] = deque()  # the rest of the chunk that is parsed row by row
        self._shift_detector = _ShiftDetector(header.delimiter, columns, text_index)
        delimiter = re.escape(header.delimiter)
        self._padding = re.compile(rf'(?<=")[ \u00a0]++(?={delimiter}|$)')
        # Punctuation has a space or a quote after it, or digits on both sides.
        self._cell_boundary = re.compile(rf'{delimiter}(?![ \n"]|(?<=\d.)\d)')
        # An unquoted row keeps the leading spaces of its cells, which offsets count.
        self._leading_space = re.compile(rf'^(?:[^"\n]*{delimiter})? [^"\n]*+$', re.MULTILINE)

    def parse_rows(self, batches: bool) -> Iterator[TableItem]:
        for first_number, lines in self._chunks:
            header_length = max(0, self._header.line_number + 1 - first_number)
            first_number, lines = first_number + header_length, lines[header_length:]
            if batches and (batch := self._parse_regular_chunk(first_number, lines)):
                yield batch
                continue
            self._pending.extend(enumerate(lines, first_number))
            for line, cells in self._split_pending_lines():
                if isinstance(cells, str):
                    yield self._file.make_error(line[0], cells)
                elif item := self._make_record(*line, cells):
                    yield item

    def _parse_regular_chunk(self, first_number: int, lines: list[str]) -> RecordBatch | None:
        """Return `lines` as one batch, or None unless each is a complete and regular row."""
        has_offsets = "span" in self._columns or "start" in self._columns
        if has_offsets and self._leading_space.search("".join(lines)):
            return None
        try:
            rows = list(
                csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error:
            return None
        if len(rows) != len(lines) or set(map(len, rows)) != {self._width}:
            return None
        if self._shift_detector.has_shifted_row(lines, rows):
            return None
        line_numbers = range(first_number, first_number + len(rows))
        batch = RecordBatch.from_rows(
            self._columns, rows, f"{self._file.name}, line ", line_numbers
        )
        texts = list(map(str.strip, batch.cells[self._text_index]))
        return batch if all(texts) and self._header.names[self._text_index] not in texts else None

    def _make_record(self, line_number: int, line: str, cells: list[str]) -> TableItem | None:
        """Return the record or the error of a row, or None for a blank row or a repeated header."""
        names, text_index = self._header.names, self._text_index
        if len(cells) > self._width and (cell_count := len(_trim_cells(cells))) > self._width:
            problem = f"{cell_count} cells under {self._width} headers"
        elif self._shift_detector.is_shifted(line, cells):
            rest = format_value(cells[text_index + 1].strip())
            problem = f"{rest} seems to belong to the cell before it"
        else:
            cells += [""] * (self._width - len(cells))
            is_header = (
                cells[text_index].strip() == names[text_index] and _trim_cells(cells) == names
            )
            if is_header or not any(map(str.strip, cells)):
                return None
            return Record(self._columns, cells, self._file.format_source(line_number))
        hint = f'put "double quotes" around a cell that contains {self._delimiter!r}'
        return self._file.make_error(line_number, f"{problem}; {hint}")

    def _split_pending_lines(self) -> Iterator[tuple[Line, list[str] | str]]:
        """Yield each row's first line with its cells, or with a description of its error."""
        replayed: deque[Line] = deque()
        while replayed or self._pending:
            first = (replayed or self._pending).popleft()
            if '"' not in (line := first[1]):
                yield first, line.removesuffix("\n").split(self._delimiter)
                continue
            # A replayed line may not continue on later ones, or time would be quadratic.
            consumed = [first]
            lines = [line] if replayed else self._iter_row_lines(consumed)
            cells = _parse_csv_row(lines, self._delimiter)
            if cells is None or (len(consumed) > 1 and self._is_several_rows(cells)):
                replayed.extend(consumed[1:])
                cells = _parse_csv_row([self._padding.sub("", line)], self._delimiter)
                yield first, cells or self._split_with_literal_quotes(line)
            else:
                yield first, cells

    def _iter_row_lines(self, consumed: list[Line]) -> Iterator[str]:
        """Yield a row's first line, and then later ones on demand, adding them to `consumed`."""
        line_number, line = consumed[0]
        length = len(line)
        yield line
        while self._pending or self._load_next_chunk():
            consumed.append(self._pending.popleft())
            if (length := length + len(consumed[-1][1])) > MAX_RECORD_LENGTH:
                raise self._file.make_length_error(line_number, "quoted cell that starts here")
            yield consumed[-1][1]

    def _load_next_chunk(self) -> bool:
        first_number, lines = next(self._chunks, (0, []))
        self._pending.extend(enumerate(lines, first_number))
        return bool(lines)

    def _is_several_rows(self, cells: list[str]) -> bool:
        """Return whether a multi-line row is really several rows between two stray quotes.

        It is if it is too wide, or if a cell holds a row's worth of delimiters for each line break.
        """
        for cell in (cell for cell in cells if "\n" in cell):
            break_count = max(1, sum(1 for line in cell.split("\n")[1:] if line.strip()))
            if 0 < break_count * (self._width - 1) <= len(self._cell_boundary.findall(cell)):
                return True
        return len(_trim_cells(cells)) > self._width

    def _split_with_literal_quotes(self, line: str) -> list[str] | str:
        """Read quotes as part of the sentence, as in: "Nice bass" he said,bass,fish."""
        cells = line.removesuffix("\n").split(self._delimiter)
        quoted_indices = [index for index, cell in enumerate(cells) if '"' in cell]
        is_balanced = line.count('"') % 2 == 0
        fits = len(_trim_cells(cells)) <= self._width <= len(cells) and '\\"' not in line
        if (
            fits
            and quoted_indices == [self._text_index]
            and (is_balanced or self._delimiter == "\t")
        ):
            return cells
        if not is_balanced:
            return 'a quote is not closed; end the cell with ", and write "" for a quote inside it'
        return 'stray quotes; put " around the whole cell, and write "" for a quote inside it'


class _ShiftDetector:
    """Detects an unquoted delimiter that has shifted a row's cells into a spare column.

    Under word,sentence,sense,notes the row `bass,We saw the bass, then grilled it,fish` has the
    expected number of cells, so only its wording shows that the sentence was split.
    """

    def __init__(self, delimiter: str, columns: Columns, text_index: int) -> None:
        self._delimiter, self._text_index = delimiter, text_index
        self._sense_index = columns.get("sense", text_index)
        word_index = columns.get("word", text_index)
        self._required_width = max(text_index, self._sense_index, word_index) + 1
        # Text that is shifted into the word or an offset fails a later check.
        checked_later = (word_index, columns.get("context_start"))
        self._is_enabled = delimiter in ",;" and text_index + 1 not in checked_later
        self._unspaced_delimiter = re.compile(rf"{re.escape(delimiter)}\S")
        self._labels: set[str] = set()
        self._has_second_label_column = False  # directly after the sense

    def has_shifted_row(self, lines: list[str], rows: list[list[str]]) -> bool:
        """Apply `is_shifted` to rows of equal width, except those with a label seen before."""
        if not self._is_enabled or len(rows[0]) <= self._required_width:
            return False
        labels = map(str.strip, map(itemgetter(self._sense_index), rows))
        is_new = map(not_, map(self._labels.__contains__, labels))  # lazy, as the set grows
        if any(starmap(self.is_shifted, compress(zip(lines, rows, strict=True), is_new))):
            return True
        if self._labels:
            following = map(str.strip, map(itemgetter(self._sense_index + 1), rows))
            self._has_second_label_column |= not self._labels.isdisjoint(following)
        return False

    def is_shifted(self, line: str, cells: list[str]) -> bool:
        """Return whether the cell after the free text is really the rest of it."""
        if not self._is_enabled or len(cells) < self._required_width:
            return False
        has_spare = len(cells) > self._required_width
        if has_spare and self._is_split(line, cells):
            return True
        if self._sense_index > self._text_index:
            self._labels.add(cells[self._sense_index].strip())
            self._has_second_label_column |= has_spare and self._has_label_after_sense(cells)
        return False

    def _has_label_after_sense(self, cells: list[str]) -> bool:
        return cells[self._sense_index + 1].strip() in self._labels

    def _is_split(self, line: str, cells: list[str]) -> bool:
        text, rest = cells[self._text_index], cells[self._text_index + 1].strip()
        unquoted = text + self._delimiter
        if not (text and rest and unquoted in line) or _has_sentence_end(text):
            return False
        if cells[self._sense_index].strip() in self._labels:
            return False
        # In prose a space follows a comma. That is evidence unless one follows every delimiter.
        if f"{unquoted} " in line and (
            self._unspaced_delimiter.search(line) or (rest[0].islower() and _has_sentence_end(rest))
        ):
            return True
        if text[-1].isdigit() and re.match(r"\d{3}(?:\.?\s|\.\Z)", rest):  # as in "1,000 bass"
            return True
        return (
            " " in rest and not self._has_second_label_column and self._has_label_after_sense(cells)
        )


def _has_sentence_end(text: str) -> bool:
    return _SENTENCE_END.search(text.rstrip()[-20:]) is not None


# JSON

_JSON_SEPARATORS = re.compile(r"[\s,]*")


def _build_json_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Reject a duplicate key, of whose values `json` would silently keep the last."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise CorpusError(f"the key {format_value(key)} is there twice; remove one")
    return mapping


_JSON_DECODER = json.JSONDecoder(object_pairs_hook=_build_json_object, strict=False)


def read_json(file: CorpusFile, schema: Schema) -> Iterator[TableItem]:
    """Yield the records of JSON Lines, or of a JSON array of objects."""
    for item in iter_json_values(file):
        if isinstance(item, CorpusError):
            yield item
        elif isinstance(item[1], dict):
            yield schema.make_record(item[1], file.format_source(item[0]))
        else:
            *names, last_name = schema.example_header
            expected = f"an object with {', '.join(names)} and {last_name}"
            yield file.make_error(item[0], f"expected {expected}, found {format_value(item[1])}")


def iter_json_values(
    file: CorpusFile, *, is_document: bool = False
) -> Iterator[tuple[int, object] | CorpusError]:
    """Yield each top-level value, or each element of a top-level array, with its line number.

    is_document: a value may span lines, whatever the first line suggests.
    """
    lines = file.iter_lines()
    line_number, line = next((entry for entry in lines if entry[1].strip()), (1, ""))
    # An array or an indented object cannot be streamed by line.
    if is_document or re.fullmatch(r"\s*(\[\s*([{\]].*)?|\{\s*)", line, re.DOTALL):
        text = file.read_text("JSON document", "write one object a line").strip()
        if text.startswith("["):
            if not text.endswith("]"):
                problem = "the array that starts here has no ]; is the file cut short?"
                raise file.make_error(line_number, problem)
            text = text[1:-1]
        yield from _decode_json_values(file, line_number, text)
        return
    for entry in chain([(line_number, line)], lines):
        try:
            yield from _decode_json_values(file, *entry)
        except CorpusError as error:
            yield error.with_traceback(None)


def _decode_json_values(
    file: CorpusFile, line_number: int, text: str
) -> Iterator[tuple[int, object]]:
    """Yield the values in `text`, which starts at `line_number`."""
    start = end = 0
    while (gap := _JSON_SEPARATORS.match(text, end)) and gap.end() < len(text):
        line_number += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _JSON_DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line_number += text.rstrip().count("\n", start, error.pos)
            problem = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
            raise file.make_error(line_number, f"not valid JSON: {problem}") from None
        except RecursionError:
            problem = "the JSON is nested too deeply; use flat objects"
            raise file.make_error(line_number, problem) from None
        except ValueError as error:
            raise file.make_error(line_number, error) from None
        yield line_number, value


# Excel

_SheetRows = list[tuple[int, list[Any]]]  # each row with its number, as Excel shows it
_UNCALCULATED = "=…"  # replaces a formula without a saved value, and is compared by identity


def read_excel(file: CorpusFile, schema: Schema) -> Iterator[TableItem]:
    """Yield the rows of every visible sheet that has a header. A formula gives its saved value."""
    sheets = _load_sheets(file)
    field_counts = {
        title: [schema.count_fields(cells) for _, cells in rows[:HEADER_SEARCH_LINES]]
        for title, rows in sheets.items()
    }
    best_count = max(map(max, field_counts.values()), default=0)
    for title, rows in sheets.items():
        prefix, counts = f"{file.name}, sheet {title!r}, row ", field_counts[title]
        if not best_count:
            problem = _describe_missing_header(schema, ",".join(_trim_cells(rows[0][1])))
            raise CorpusError(f"{prefix}{rows[0][0]}: {problem}")
        # One heading such as "Example" does not make a sheet of instructions a table.
        if max(counts) >= min(best_count, 2):
            yield from _read_sheet(rows, counts.index(max(counts)), prefix, schema)
        else:
            expected = ",".join(schema.example_header)
            file.report_ignored(f"the sheet {title!r} has no header such as {expected}")


def _read_sheet(
    rows: _SheetRows, header_index: int, prefix: str, schema: Schema
) -> Iterator[TableItem]:
    names = _trim_cells(rows[header_index][1])
    columns = schema.resolve_columns(names, f"{prefix}{rows[header_index][0]}")
    for index, (row_number, cells) in enumerate(rows):
        source, strings = f"{prefix}{row_number}", _trim_cells(cells)
        if index < header_index:
            if len(strings) == len(names) > 1 and schema.is_data_row(strings, columns):
                raise CorpusError(f"{source}: an example above the header; move the header up")
        elif field := next((f for f, i in columns.items() if cells[i] is _UNCALCULATED), None):
            yield CorpusError(
                f"{source}: the {field} is a formula with no saved value; "
                "open the workbook in a spreadsheet program, recalculate it and save it"
            )
        elif strings != names:
            yield Record(columns, cells, source)


def _load_sheets(file: CorpusFile) -> dict[str, _SheetRows]:
    """Return the non-empty rows of each visible sheet that has any."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    with open_bytes(file.path) as stream, open_zip(stream, file.name) as archive:
        try:
            formulas = _find_uncalculated_cells(archive, file.name)
            stream.seek(0)
            workbook = CalamineWorkbook.from_filelike(stream)
            for metadata in workbook.sheets_metadata:
                if metadata.visible != SheetVisibleEnum.Visible:
                    file.report_ignored(f"the sheet {metadata.name!r} is hidden")
                elif metadata.name in formulas:
                    sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                    sheets[metadata.name] = _get_sheet_rows(sheet, formulas[metadata.name])
        except CorpusError, KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # a damaged workbook raises many types, even a Rust panic
            raise CorpusError(f"cannot read {file.name} ({error!r:.80}); save it again") from None
    return {title: rows for title, rows in sheets.items() if rows}


def _get_sheet_rows(sheet: Any, uncalculated_cells: list[tuple[int, int]]) -> _SheetRows:
    rows = dict(enumerate(sheet.to_python(skip_empty_area=False)))
    width = max([len(rows.get(0, ())), *(column + 1 for _, column in uncalculated_cells)])
    for row, _ in uncalculated_cells:
        rows.setdefault(row, [])
    for cells in rows.values():
        cells += [""] * (width - len(cells))
    for row, column in uncalculated_cells:
        rows[row][column] = _UNCALCULATED
    rows = {row: cells for row, cells in sorted(rows.items()) if _trim_cells(cells)}
    # A merged cell applies to each of its rows. It is not copied across columns, as in a title.
    for (first_row, column), (last_row, _) in sheet.merged_cell_ranges or ():
        for row in range(first_row + 1, min(last_row, next(reversed(rows), 0)) + 1):
            if row in rows and first_row in rows and column < width:
                rows[row][column] = rows[first_row][column]
    return [(row + 1, cells) for row, cells in rows.items()]


def _find_uncalculated_cells(
    archive: zipfile.ZipFile, name: str
) -> dict[str, list[tuple[int, int]]]:
    """Return, by worksheet, the (row, column) of each formula that has no saved value.

    calamine reports these as empty cells. Programs that do not calculate omit the value, or
    write 0 and request a recalculation on loading.
    """
    workbook = fromstring(archive.read("xl/workbook.xml"))
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {
        r.get("Id"): r.get("Target", "") for r in relations if "worksheet" in r.get("Type", "")
    }
    is_stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in workbook.iterfind("{*}calcPr"))
    cells_by_title = {}
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        relation_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        if relation_id not in targets:  # a chart
            continue
        title, cells, row, height, width = sheet.attrib["name"], [], -1, 0, 0
        with archive.open(posixpath.join("xl", targets[relation_id]).lstrip("/")) as part:
            for element in (e for _, e in iterparse(part) if e.tag.endswith("}row")):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _parse_column_letters(cell.get("r")) or column + 1
                    if len(cell):
                        height, width = row + 1, max(width, column + 1)
                    if len(cell) and cell[0].tag.endswith("}f"):
                        value = cell.findtext("{*}v")
                        if (value == "0" and is_stale) or not (value or cell.get("t") == "str"):
                            cells.append((row, column))
                element.clear()
        if height * width > _MAX_SHEET_AREA:
            raise CorpusError(
                f"{name}, sheet {title!r}: its values span {height:,} rows and {width:,} columns; "
                "clear the distant cells, or save it as CSV"
            )
        cells_by_title[title] = cells
    return cells_by_title


def _parse_column_letters(reference: str | None) -> int:
    """Return the column index of a reference such as "C7", or 0 if there is none."""
    number = 0
    for letter in (reference or "A").rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


# Parquet


def read_parquet(file: CorpusFile, schema: Schema) -> Iterator[TableItem]:
    """Yield the rows, numbered from 0 as in a data frame. Other columns are never loaded."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise MissingDataError(f"{file.name} needs pyarrow: run `pip install pyarrow`") from None
    with open_bytes(file.path) as stream:
        try:
            table = ParquetFile(stream, page_checksum_verification=True)
            names, start = table.schema_arrow.names, 0
            columns = schema.resolve_columns(tuple(names), file.name)
            indices = set(columns.values())
            for chunk in table.iter_batches(BATCH_SIZE, columns=[names[i] for i in indices]):
                chunk.validate(full=True)
                cells = {index: chunk[names[index]].to_pylist() for index in indices}
                row_ids = range(start, start := start + len(chunk))
                nulls = find_null_indices(cells[columns[schema.key_field]])
                blanks = [i for i in nulls if all(column[i] is None for column in cells.values())]
                yield RecordBatch(columns, cells, f"{file.name}, row ", row_ids).drop_rows(blanks)
        except WSDError:
            raise
        except pyarrow.ArrowException, OSError, ValueError, LookupError, ArithmeticError:
            raise CorpusError(f"{file.name} is damaged or is not Parquet; write it again") from None
