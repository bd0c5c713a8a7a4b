"""A CSV or TSV corpus that is edited row by row, leaving the text of every other row unchanged."""

import csv
import errno
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wsd.corpus import Example
from wsd.corpus.annotated import is_annotation_header
from wsd.corpus.decoding import decode_bytes, detect_encoding
from wsd.corpus.detection import OTHER_SPREADSHEETS, SUFFIXES, detect_format
from wsd.corpus.file import CorpusFile
from wsd.corpus.schema import CorpusSchema, Record, get_skip_reason, normalize_header
from wsd.corpus.table_formats import HEADER_SEARCH_LINES, Header, find_header, read_csv
from wsd.errors import CorpusError, UsageError
from wsd.files import replace_atomically

_BOM = "\ufeff"
_DELIMITERS = {"csv": ",", "tsv": "\t"}


@dataclass(eq=False)
class Row:
    """A row's source text, with its line endings. A header or a blank line has no `record`."""

    text: str
    record: Record | None = None

    @property
    def cells(self) -> list[str]:
        return list(self.record.cells) if self.record else []

    @property
    def location(self) -> str:
        """The file and line number, for messages."""
        return self.record.source if self.record else ""

    @property
    def skip_reason(self) -> str:
        """Why the row was skipped in labelling, or "" if it was not or if it has a sense."""
        return get_skip_reason(self.record) if self.record else ""


class CorpusTable:
    """The file as it was last read or saved. A missing or blank one gets `default_header`.

    word: the word of every row, if the file has no column for it.
    encoding: applies only to a file that is not in a Unicode encoding.
    """

    def __init__(
        self, path: Path, word: str, default_header: Sequence[str], encoding: str | None = None
    ) -> None:
        self.path, self._data, self._requested_encoding = path, _read_bytes(path), encoding
        _check_file_type(path, self._data)
        self.encoding = resolve_encoding(self._data, encoding, path.name)
        text = decode_bytes(self._data, self.encoding, path.name)
        self._has_bom = self._data.startswith(_BOM.encode())
        file = CorpusFile(path, path.name, self.encoding)
        if is_new := not text.strip():
            text = _DELIMITERS[SUFFIXES.get(file.suffix, "csv")].join(default_header)
        elif detect_format(file, CorpusSchema()) not in _DELIMITERS:
            raise _make_format_error(path)
        lines = io.StringIO(text, newline="").readlines()
        self._line_ending = _get_line_ending(lines[0]) or "\n"
        lines[-1] += "" if _get_line_ending(lines[-1]) else self._line_ending

        header = find_header(enumerate(lines[:HEADER_SEARCH_LINES], 1), CorpusSchema())
        if not header:
            raise CorpusError(f"{file.name} is not a corpus: it has no header with 'sentence'")
        self._header, self._schema = header, _make_schema(header, word)
        self._fields = self._schema.resolve_columns(
            header.names, file.format_source(header.line_number)
        )
        # The index of each corpus field, and of every other column by its normalized header.
        self._columns = {normalize_header(n): i for i, n in enumerate(header.names)} | self._fields
        self.rows = [Row(lines[0])] if is_new else self._read_rows(file, lines)

    @property
    def has_word_column(self) -> bool:
        return not self._schema.word

    def is_stale(self) -> bool:
        """Return whether another program has changed the file."""
        return _read_bytes(self.path) != self._data

    def get_column_index(self, column: str) -> int | None:
        return self._columns.get(normalize_header(column))

    def get_cell(self, row: Row, column: str) -> str:
        """Return the cell of `row` in `column`, or "" if the file has no such column."""
        index = self.get_column_index(column)
        return "" if index is None else row.cells[index]

    def parse_example(self, row: Row) -> Example:
        """Return the example that training reads from `row`. Raise CorpusError for a bad row."""
        assert row.record
        if isinstance(example := self._schema.parse_record(row.record), CorpusError):
            raise example
        return example

    def make_row(self, values: Mapping[str, str], base: Row | None = None) -> Row:
        """Return a row with the `values` that have a column, and the other cells of `base`."""
        cells = base.cells if base else []
        cells += [""] * (len(self._header.names) - len(cells))
        for column, value in values.items():
            if (index := self.get_column_index(column)) is not None:
                cells[index] = value
        buffer = io.StringIO()
        # Quoting every cell keeps it whole, whichever delimiters a spreadsheet splits on.
        csv.writer(
            buffer, delimiter=self._header.delimiter, quoting=csv.QUOTE_ALL, lineterminator="\r\n"
        ).writerow(cells)
        record = Record(self._fields, cells, self.path.name)
        return Row(buffer.getvalue().removesuffix("\r\n") + self._line_ending, record)

    def save_rows(self, rows: list[Row]) -> None:
        """Replace the file's rows. They are on disk when this returns."""
        data, encoding = self._encode_rows(rows)
        _write_durably(self.path, data)
        self.rows, self._data, self.encoding = rows, data, encoding
        self._has_bom = data.startswith(_BOM.encode())

    def add_columns(self, names: Sequence[str]) -> None:
        """Append empty columns to the file, which leaves this table stale."""
        delimiter, rows = self._header.delimiter, []
        header_text = self.rows[self._header.line_number - 1].text.strip()
        for row in self.rows:
            # Concatenated files repeat their header.
            is_header = row.text.strip().lstrip(_BOM) == header_text
            cells = names if is_header else [""] * len(names) if row.record else []
            ending = _get_line_ending(row.text)
            rows.append(Row(delimiter.join([row.text.removesuffix(ending), *cells]) + ending))
        _write_durably(self.path, self._encode_rows(rows)[0])

    def _read_rows(self, file: CorpusFile, lines: list[str]) -> list[Row]:
        """Group `lines` into rows, each with the record that training reads from it."""
        rows, end = list[Row](), 0
        for record in read_csv(file, self._schema, self._header.delimiter):
            if isinstance(record, CorpusError):
                raise record
            start = int(record.source.rpartition(" ")[2]) - 1
            rows += map(Row, lines[end:start])
            end = start + 1 + sum(cell.count("\n") for cell in record.cells)
            rows.append(Row("".join(lines[start:end]), record))
        return rows + list(map(Row, lines[end:]))

    def _encode_rows(self, rows: list[Row]) -> tuple[bytes, str]:
        """Return the file's new bytes and their encoding, which changes only if it must."""
        text, name = "".join([row.text for row in rows]), self.path.name
        if self.encoding.startswith("utf"):
            # Excel needs a BOM to read UTF-8, so the first non-ASCII character adds one.
            has_bom = self._has_bom or (self._data.isascii() and not text.isascii())
            return (_BOM * has_bom + text).encode(self.encoding), self.encoding
        data = text.encode(self.encoding, "replace")
        # The new rows must neither be unencodable nor change the encoding that is detected.
        if data.decode(resolve_encoding(data, self._requested_encoding, name), "replace") == text:
            return data, self.encoding
        # Converting from a wrongly detected encoding would make the mojibake permanent.
        readings = {self._data.decode(e, "replace") for e in (self.encoding, "cp1252", "cp1250")}
        if self._requested_encoding != self.encoding and len(readings) > 1:
            raise CorpusError(
                f"this line requires converting {name} to UTF-8, and its encoding is uncertain; "
                f"save it as UTF-8, or restart with --encoding {self.encoding} if that is right"
            )
        return text.encode("utf-8-sig"), "utf-8"


def resolve_encoding(data: bytes, requested_encoding: str | None, name: str) -> str:
    """Return the encoding of a corpus or a glossary.

    --encoding also applies to the documents, so it does not override a Unicode encoding, such as
    that of a corpus which an earlier run created.
    """
    detected_encoding = detect_encoding(data, name)
    if not requested_encoding or any(
        encoding.lower().startswith("utf") for encoding in (detected_encoding, requested_encoding)
    ):
        return detected_encoding
    return requested_encoding


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def _write_durably(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":  # a rename is durable only once its directory is synced
        descriptor = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _check_file_type(path: Path, data: bytes) -> None:
    """Raise if the suffix or the first bytes are those of a format other than CSV or TSV."""
    suffix = path.suffix.lower()
    if (
        SUFFIXES.get(suffix, "csv") not in _DELIMITERS
        or suffix in (".gz", ".zip", ".xml", *OTHER_SPREADSHEETS)
        or data.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PAR1"))
    ):
        raise _make_format_error(path)


def _make_format_error(path: Path) -> UsageError:
    return UsageError(f"answers can be saved only as CSV or TSV, not in {path.name}: use .csv")


def _make_schema(header: Header, word: str) -> CorpusSchema:
    schema = CorpusSchema(labelled=False)
    fields = set(map(schema.get_field, header.names))
    if fields & {"word", "lemma"} or is_annotation_header(
        list(map(normalize_header, header.names)), None
    ):
        return schema
    return CorpusSchema(word, labelled=False)


def _get_line_ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
