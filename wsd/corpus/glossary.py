"""A glossary: words and their senses, with definitions if any, and no sentences."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wsd.corpus.cells import format_value, is_list, is_null, parse_label, parse_name, parse_word
from wsd.corpus.labels import LabelCaseResolver
from wsd.corpus.reading import check_label_case, is_frame, read_frame
from wsd.corpus.schema import (
    Columns,
    Record,
    Schema,
    TableItem,
    iter_records,
    make_missing_field_error,
)
from wsd.errors import CorpusError, UsageError

_HEADERS = {
    "word": ("word term abbreviation acronym shortform", "target abbrev abbr keyword lemma"),
    "sense": ("sense label", "expansion longform fullform standsfor", "meaning class"),
    "definition": ("definition", "description gloss"),
}


@dataclass(frozen=True)
class Entry:
    """One sense of a word.

    definition: "" if there is none.
    source: the location to name in an error, such as "terms.csv, line 12".
    """

    word: str
    sense: str
    definition: str
    source: str


class _GlossarySchema(Schema):
    headers = _HEADERS
    key_field = "word"
    example_header = ("word", "sense", "definition")

    def get_text_column(self, columns: Columns) -> int:
        return columns["definition" if "definition" in columns else "sense"]

    def is_data_row(self, cells: Sequence[str], columns: Columns) -> bool:
        # A title such as "Author,Ann" could be an entry too, and a refusal loses nothing.
        return all(cells[index] for index in columns.values())

    def _find_columns(self, headers: tuple[object, ...]) -> Columns:
        columns = super()._find_columns(headers)
        if "word" not in columns:
            raise make_missing_field_error("word", headers)
        if len(columns) == 1:
            raise make_missing_field_error("sense", headers)
        if "definition" not in columns:
            # Beside a label, an expansion or a meaning says what the label stands for.
            others = tuple(
                None if index == columns["sense"] else h for index, h in enumerate(headers)
            )
            if (second := super()._find_columns(others).get("sense")) is not None:
                columns["definition"] = second
        return columns


def read_glossary(
    source: Any, *, encoding: str | None = None, label_case: str | None = None
) -> list[Entry]:
    """Return a glossary's entries in order, with each sense of a word once.

    source: a CSV, TSV, JSON Lines, Excel or Parquet file, a data frame or a list of dicts, with
        the fields word, sense and, optionally, definition. Without a sense, the definition is the
        label. Or a dict from each word to its senses, as a list or as a dict of definitions,
        in memory or as a JSON file.
    encoding, label_case: as for `read_corpus`.

    A warning lists the sheets of a workbook that are not read.

    >>> entries = read_glossary({"RA": ["right atrium"], "seal": {"animal": "a marine mammal"}})
    >>> [(entry.word, entry.sense, entry.definition) for entry in entries]
    [('RA', 'right atrium', ''), ('seal', 'animal', 'a marine mammal')]
    """
    check_label_case(label_case)
    if isinstance(source, str | os.PathLike):
        name = os.path.basename(os.path.abspath(source))
        records = _read_file(os.fspath(source), name, encoding)
    elif encoding is not None:
        raise UsageError("encoding= has no effect on a glossary in memory; leave it out")
    else:
        name, records = "the glossary", _read_object(source)
    entries: dict[tuple[str, str], Entry] = {}
    resolver = LabelCaseResolver(label_case)
    for entry in map(_parse_entry, iter_records(records)):
        entry = replace(entry, sense=resolver.resolve_label(entry.word, entry.sense, entry.source))
        first = entries.setdefault((entry.word, entry.sense), entry)
        if entry.definition not in first.definition:
            definition = "; ".join(filter(None, [first.definition, entry.definition]))
            entries[entry.word, entry.sense] = replace(first, definition=definition)
    if not entries:
        raise CorpusError(f"no entries in {name}; it needs at least one word with a sense")
    return list(entries.values())


def _parse_entry(record: Record | CorpusError) -> Entry:
    if isinstance(record, CorpusError):
        raise record
    values = record.to_dict()
    try:
        word, given = parse_word(values["word"]), values.get("definition")
        definition = "" if is_null(given) else parse_name(given, "definition")
        if not (sense := parse_label(values["sense"]) if "sense" in values else definition):
            raise CorpusError(f"{format_value(word)} has no sense; fill it in, or remove the row")
    except CorpusError as error:
        raise CorpusError(f"{record.source}: {error}") from None
    return Entry(word, sense, definition, record.source)


def _read_file(path: str, name: str, encoding: str | None) -> Iterator[TableItem]:
    from wsd.corpus.detection import TABLE_READERS, detect_format, resolve_path
    from wsd.corpus.file import CorpusFile
    from wsd.corpus.table_formats import iter_json_values

    file, schema = CorpusFile(resolve_path(path), name, encoding), _GlossarySchema()
    if file.path.is_dir():
        raise CorpusError(f"{file.name} is a folder or a zip file; name the glossary's own file")
    format = detect_format(file, schema)
    if format == "jsonl":
        match list(iter_json_values(file, is_document=True)):
            case [(_, dict(mapping))] if not _is_record(mapping, schema):
                yield from _read_dict(mapping, f"{name}, key")
                return
    yield from TABLE_READERS.get(format or "csv", TABLE_READERS["csv"])(file, schema)
    if file.passed_over:
        warnings.warn("passed over in the glossary: " + "; ".join(file.passed_over), stacklevel=4)


def _is_record(mapping: Mapping[str, object], schema: Schema) -> bool:
    """Return whether a JSON object is one row of a table, and not a map from words to senses."""
    return any(
        schema.get_field(key) == "word" and not isinstance(value, list | dict)
        for key, value in mapping.items()
    )


def _read_object(source: Any) -> Iterator[TableItem]:
    schema = _GlossarySchema()
    if is_frame(source):
        return read_frame(source, schema)
    if isinstance(source, Mapping):
        return _read_dict(source, "the glossary's")
    rows = list(source) if isinstance(source, Iterable) else [source]
    if all(isinstance(row, Mapping) for row in rows):
        return (schema.make_record(row, f"item {index}") for index, row in enumerate(rows))
    raise UsageError(
        f"cannot read a glossary from {type(source).__name__}: give a path, a data frame, "
        "or a dict such as {'RA': ['rheumatoid arthritis', 'right atrium']}"
    )


def _read_dict(glossary: Mapping[Any, Any], source_prefix: str) -> Iterator[Record]:
    columns = {"word": 0, "sense": 1, "definition": 2}
    for word, senses in glossary.items():
        if isinstance(senses, Mapping):
            pairs = list(senses.items())
        else:
            labels = sorted(senses) if isinstance(senses, set | frozenset) else senses
            pairs = [(label, None) for label in (labels if is_list(labels) else [labels])]
        source = f"{source_prefix} {format_value(word)}"
        for sense, definition in pairs or [(None, None)]:
            yield Record(columns, (word, sense, definition), source)
