"""Format detection, and the plan that pairs each file under a path with its reader."""

import os
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from wsd.corpus import table_formats, text_formats, xml_formats
from wsd.corpus.cells import format_value
from wsd.corpus.decoding import open_bytes, open_zip, read_text_blocks
from wsd.corpus.example import Example, ExampleBatch, ReaderItem
from wsd.corpus.file import CorpusFile
from wsd.corpus.labels import locate_semcor
from wsd.corpus.schema import CorpusSchema, Schema, TableItem
from wsd.errors import CorpusError, UsageError
from wsd.files import Location, SkippedPath, walk_directory

_HEAD_BLOCK_COUNT = 16  # blocks of text, 1 MB in all, that a format is detected from


@dataclass(frozen=True)
class Format:
    """A reader, and which of `word`, `keys` and `label_case` it uses."""

    read: Callable[[CorpusFile], Iterator[ReaderItem]]
    options: tuple[str, ...]


# The formats that hold named fields, and so may be a corpus or a glossary.
TABLE_READERS: dict[str, Callable[[CorpusFile, Schema], Iterator[TableItem]]] = {
    "csv": table_formats.read_csv_batches,
    "tsv": table_formats.read_tsv_batches,
    "jsonl": table_formats.read_json,
    "excel": table_formats.read_excel,
    "parquet": table_formats.read_parquet,
}


def _read_table(format: str, file: CorpusFile) -> Iterator[ReaderItem]:
    schema = CorpusSchema(file.word, file.labelled)
    return schema.parse_records(TABLE_READERS[format](file, schema))


FORMATS = {
    **{name: Format(partial(_read_table, name), ("word", "label_case")) for name in TABLE_READERS},
    "inline": Format(text_formats.read_inline, ("label_case",)),
    "conllu": Format(text_formats.read_conllu, ("label_case",)),
    "semcor": Format(xml_formats.read_semcor, ()),
    "raganato": Format(xml_formats.read_raganato, ("keys", "label_case")),
    "senseval": Format(xml_formats.read_senseval, ("keys", "label_case")),
    "ufsac": Format(xml_formats.read_ufsac, ()),
    "coarsewsd": Format(text_formats.read_coarsewsd, ("word", "label_case")),
}
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conllu": "conllu",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".parquet": "parquet",
    ".pq": "parquet",
}
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_FORMATS_BY_TAG = {
    "contextfile": "semcor",
    "lexelt": "senseval",
    "context": "senseval",
    "answer": "senseval",
    "text": "raganato",
    "wf": "raganato",
    "document": "ufsac",
    "word": "ufsac",
}

# Each file with its format, or else the reason why it cannot be read.
Plan = list[tuple[CorpusFile, str] | CorpusError]

_DATA_SUFFIXES = {*SUFFIXES, *OTHER_SPREADSHEETS, ".txt", ".xml", ".pos"}
_BACKUP_NAME = re.compile(r"(.+)(\.bak|\.orig|~)", re.IGNORECASE)
_KEY_FILE_NAME = re.compile(r".*\.(key|key\.txt|gold\.txt)", re.IGNORECASE)
# Names that usually mean notes or code, which may quote an example without being a corpus.
_DOCUMENTATION_NAME = re.compile(
    r"""(readme|licen[cs]e|notice|install|copying|changelog|citation)([-_.]\w+)?(\.txt)?
    | .*\.(md|rst|html?|py|ipynb|dtd)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NO_EXAMPLES_MESSAGE = "it holds no examples in a known format"


def detect_format(file: CorpusFile, schema: Schema) -> str | None:
    """Return the format shown by the file's head, or else its suffix. An empty file has none."""
    by_suffix = SUFFIXES.get(file.suffix)
    if by_suffix in ("excel", "parquet"):
        return by_suffix
    if file.suffix in OTHER_SPREADSHEETS:
        raise CorpusError(f"{file.name} is a spreadsheet; save it as .xlsx or CSV")
    if file.base_name.endswith(text_formats.COARSEWSD_DATA_SUFFIX) and file.find_sibling(
        text_formats.COARSEWSD_CLASSES
    ):
        return "coarsewsd"
    if name := _detect_binary_format(file):
        return name
    blocks = read_text_blocks(file.path, xml_formats.get_declared_encoding(file))
    head = "".join(islice(blocks, _HEAD_BLOCK_COUNT))
    if not head.strip() and not any(map(str.strip, blocks)):
        return None
    if name := _detect_text_format(head, by_suffix, schema):
        return name
    raise CorpusError(
        f"{file.name} is in no known format; give it a header such as "
        f"{','.join(schema.example_header)}{schema.format_hint}"
    )


def _detect_binary_format(file: CorpusFile) -> str | None:
    with open_bytes(file.path) as stream:
        magic = stream.read(5)
        if magic == b"PAR1\x15":  # followed by a Thrift field header
            return "parquet"
        if magic.startswith(b"PK\x03\x04"):
            with open_zip(stream, file.name) as archive:
                return "excel" if "xl/workbook.xml" in archive.namelist() else None
    return None


def _detect_text_format(head: str, by_suffix: str | None, schema: Schema) -> str | None:
    if re.match(r"\s*<(\?xml|!|corpus|contextfile|lexelt|instance)", head):
        tags = (tag[1] for tag in xml_formats.iter_start_tags(head))
        return next((_FORMATS_BY_TAG[tag] for tag in tags if tag in _FORMATS_BY_TAG), None)
    if re.match(r'\s*+(\[\s*+)?\{\s*+"', head):
        return "jsonl"
    if text_formats.CONLLU_START.match(head):
        return "conllu"
    lines = head.split("\n", table_formats.HEADER_SEARCH_LINES)[:-1] or [head]
    header = table_formats.find_header(enumerate(lines), schema)
    if header and len(header.names) > 1:
        return "tsv" if header.delimiter == "\t" else "csv"
    if not by_suffix and text_formats.INLINE_TAG.search(head):
        return "inline"
    return by_suffix or ("csv" if header else None)


def resolve_path(path: str) -> Location:
    """Return the file or directory at `path`. A zip file counts as a directory."""
    expanded = os.path.expanduser(path)
    if not os.path.exists(expanded):
        raise CorpusError(
            f"there is no file or folder {format_value(path, 200)}; "
            "check the path and the working folder"
        )
    if os.path.isdir(expanded):
        return Path(expanded)
    if not os.path.isfile(expanded):
        raise CorpusError(f"{path} can be read only once, as a pipe is; save it to a file first")
    if expanded.lower().endswith(".zip"):
        return zipfile.Path(open_zip(Path(expanded), os.path.basename(expanded)))
    return Path(expanded)


def plan_path(source: CorpusFile, format: str | None) -> Plan:
    """Pair each of the source's files with its format."""
    if format is not None and format not in FORMATS:
        raise UsageError(f"unknown corpus format {format!r}: choose from {', '.join(FORMATS)}")
    if not source.path.is_dir():
        name = format or detect_format(source, CorpusSchema())
        return [(source, name)] if name else []
    steps = _plan_directory(source, format)
    if source.keys and len(steps) > 1:
        raise UsageError(f"keys= (--keys) answers one file, and {source.name} holds several")
    return steps


def plan_semcor() -> Plan:
    """List the documents of NLTK's SemCor."""
    paths = xml_formats.list_semcor_files(locate_semcor())
    return [(CorpusFile(path, path.name, "utf-8"), "semcor") for path in paths]


def read_plan(steps: Plan) -> Iterator[ReaderItem]:
    """Yield the rows of each file in turn."""
    for step in steps:
        if isinstance(step, CorpusError):
            yield step.with_traceback(None)
        else:
            file, format = step
            yield from FORMATS[format].read(file)


def _plan_directory(directory: CorpusFile, format: str | None) -> Plan:
    """Pair each file that holds examples with its format, and report the others."""
    steps: Plan = []
    answers, schema = [], CorpusSchema()
    for entry in walk_directory(directory.path):
        if isinstance(entry, SkippedPath):
            if entry.unreadable:
                steps.append(CorpusError(f"{entry}; mend that, or move it out of the folder"))
            else:
                directory.passed_over.append(str(entry))
            continue
        file = replace(directory, path=entry.path, name=entry.name)
        if _is_key_file(file, schema):
            answers.append(file)
        elif step := _plan_file(file, format, schema):
            steps.append(step)
    directories_with_keys = {
        posixpath.dirname(step[0].name)
        for step in steps
        if isinstance(step, tuple) and step[1] in ("raganato", "senseval", "coarsewsd")
    }
    for file in answers:
        if posixpath.dirname(file.name) not in directories_with_keys:
            file.report_ignored("it holds answers, and no corpus beside it takes them")
    return steps


def _is_key_file(file: CorpusFile, schema: CorpusSchema) -> bool:
    """Return whether a file holds only the labels of another."""
    if not _KEY_FILE_NAME.fullmatch(file.base_name):
        return file.base_name == text_formats.COARSEWSD_CLASSES
    try:
        return detect_format(file, schema) is None
    except CorpusError:
        return True


def _plan_file(
    file: CorpusFile, format: str | None, schema: CorpusSchema
) -> tuple[CorpusFile, str] | CorpusError | None:
    """Return a file with its format, or its error, or None if it is passed over."""
    if reason := _get_skip_reason(file):
        file.report_ignored(reason)
        return None
    may_be_documentation = file.base_name == text_formats.COARSEWSD_MAPPINGS or (
        file.suffix not in SUFFIXES and _DOCUMENTATION_NAME.fullmatch(file.base_name)
    )
    is_data_file = file.suffix in _DATA_SUFFIXES and not may_be_documentation
    try:
        name = format if format and is_data_file else detect_format(file, schema)
        if name and not (may_be_documentation and _is_documentation(file, name)):
            return file, name
    except CorpusError as error:
        if is_data_file:
            return error
    file.report_ignored(_NO_EXAMPLES_MESSAGE)
    return None


def _get_skip_reason(file: CorpusFile) -> str | None:
    if (backup := _BACKUP_NAME.fullmatch(file.path.name)) and file.find_sibling(backup[1]):
        return f"it is a backup of {backup[1]}"
    name = file.base_name
    is_other_split = (
        name.endswith(text_formats.COARSEWSD_DATA_SUFFIX) and name != text_formats.COARSEWSD_TRAIN
    )
    if is_other_split and file.find_sibling(text_formats.COARSEWSD_CLASSES):
        return "a CoarseWSD folder gives its training split; name this file to read it"
    return None


def _is_documentation(file: CorpusFile, format: str) -> bool:
    """Return whether a file that is named like documentation only quotes examples.

    It is a corpus if most of its first lines are examples, or if it is named after their word.
    """
    try:
        items = FORMATS[format].read(file)
        flattened = (
            row for item in items for row in (item if isinstance(item, ExampleBatch) else [item])
        )
        rows = [row for row in islice(flattened, 100) if isinstance(row, Example)]
    except UsageError:
        return True
    examples = [row for row in rows if (row.word, row.senses) != ("word", ("sense",))]
    if not examples or format not in ("inline", "csv", "tsv"):
        return not examples
    name = re.split(r"[-_.]", file.base_name.casefold())[0]
    if any(example.word.casefold() == name for example in examples):
        return False
    return 2 * len(examples) < sum(1 for _, line in islice(file.iter_lines(), 100) if line.strip())
