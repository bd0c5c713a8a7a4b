"""Results as named columns of plain values: as a data frame, JSON Lines and CSV."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, repeat
from json.encoder import encode_basestring_ascii
from operator import attrgetter
from typing import Any

import numpy as np

from wsd.arrays import Cache, IntArray, mark_run_starts
from wsd.display.columns import Column, Results, encode_senses, format_rows, join_rows
from wsd.display.escaping import escape_csv_formula, escape_line, replace_control_characters
from wsd.errors import MissingDataError
from wsd.text.doc import MAX_SENTENCE_TOKENS
from wsd.text.tokenizer import Span, Text, slice_text

type Records = dict[str, Column]

# The attribute of `Sense` that each column holds.
_SENSE_FIELDS = {
    "lemma": "lemma",
    "pos": "pos",
    "sense": "id",
    "name": "name",
    "summary": "summary",
}
COLUMNS = ("text", "start", "end", *_SENSE_FIELDS, "probability", "context", "context_start")
MAX_CONTEXT_LENGTH = 1_500  # characters of the "context" column
_NUMERIC_COLUMNS = frozenset(["sentence", "start", "end", "probability", "context_start"])
_SPACE = re.compile(r"\s")
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')  # a spreadsheet may also split at a semicolon or a tab


def make_records(results: Results) -> Records:
    """Return the `COLUMNS` of some results."""
    fields = encode_senses(results).map_values(attrgetter("fields"))
    columns = (
        Column(results.written),
        *(Column(offsets.tolist()) for offsets in results.spans),
        *(fields.map_values(attrgetter(field)) for field in _SENSE_FIELDS.values()),
        Column(results.probabilities.tolist()),
        *_make_context_columns(results),
    )
    return dict(zip(COLUMNS, columns, strict=True))


def concatenate_records(parts: Sequence[Records], names: Iterable[str]) -> Records:
    """Return the columns with these names, for the rows of all the parts."""
    return {name: Column.concatenate([part[name] for part in parts]) for name in names}


def encode_sentences(results: Results) -> tuple[Column, IntArray]:
    """Return each row's string or tokens, and the first row of each of the column's values."""
    if results.texts is not None:
        return Column(results.texts), np.arange(len(results.texts))
    doc, sentences = results.targets.doc, results.targets.sentences
    is_first = mark_run_starts(sentences)
    texts = slice_text(doc.text, *doc.sentence_spans[sentences[is_first]].T)
    return Column(texts, is_first.cumsum() - 1), is_first.nonzero()[0]


def _make_context_columns(results: Results) -> tuple[Column, Column]:
    """Return `quote_context` of each row. Only an excerpt depends on the word's position."""
    sentences, first_rows = encode_sentences(results)
    texts, codes = sentences.values, sentences.get_codes()
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    is_whole = np.fromiter(map(isinstance, texts, repeat(str)), bool, len(texts))
    is_whole &= lengths <= MAX_CONTEXT_LENGTH
    contexts = list(map(str.lstrip, sentences._replace(codes=is_whole.nonzero()[0]).to_list()))
    starts = (results.sentence_starts.take(first_rows) + lengths)[is_whole]
    starts = (starts - np.fromiter(map(len, contexts), np.int64, len(contexts))).tolist()
    contexts, context_codes = list(map(str.rstrip, contexts)), (is_whole.cumsum() - 1).take(codes)
    for row in (~is_whole.take(codes)).nonzero()[0].tolist():
        offset = results.sentence_starts.item(row)
        span = results.spans[0].item(row) - offset, results.spans[1].item(row) - offset
        context, start = quote_context(texts[codes[row]], span)
        context_codes[row] = len(contexts)
        contexts.append(context)
        starts.append(offset + start)
    return Column(contexts, context_codes), Column(starts, context_codes)


def quote_context(text: Text, span: Span) -> tuple[str, int]:
    """Return a word's sentence without the white space around it, and where that starts in it.

    Tokens are joined by spaces, and a space inside one becomes U+00A0. Of a text too long to be a
    sentence, only the part near the span is returned.

    >>> quote_context("  A bass.  ", (4, 8)), quote_context(["A", "bass", "."], (1, 2))
    (('A bass.', 2), ('A bass .', 0))
    """
    if not isinstance(text, str):
        start, end = _find_excerpt(span, len(text), MAX_SENTENCE_TOKENS)
        return " ".join(map(str.replace, text[start:end], repeat(" "), repeat("\u00a0"))), start
    start = 0
    if len(text) > MAX_CONTEXT_LENGTH:
        start, end = _find_excerpt(span, len(text), MAX_CONTEXT_LENGTH)
        first = _SPACE.search(text, start, span[0]) if start else None
        last = text.rfind(" ", span[1], end) if end < len(text) else -1
        start, end = first.end() if first else start, last if last >= 0 else end
        text = text[start:end]
    stripped = text.lstrip()
    return stripped.rstrip(), start + len(text) - len(stripped)


def _find_excerpt(span: Span, length: int, max_length: int) -> Span:
    """Return the third that holds a span and one more on each side, so that neighbours share it."""
    if length <= max_length:
        return 0, length
    third = max_length // 3
    start = span[0] - span[0] % third
    return max(0, start - third), max(start + 2 * third, span[1])


def make_frame(records: Records) -> Any:
    """Return the records as a pandas data frame."""
    try:
        import pandas
    except ImportError:
        raise MissingDataError("to_frame needs pandas: run `pip install pandas`") from None
    return pandas.DataFrame({name: column.to_list() for name, column in records.items()})


def format_jsonl(records: Records, suffixes: list[str] | None = None) -> str:
    """Return a JSON object for each row, on a line of its own.

    suffixes: for each row, further members in JSON, each with its leading comma.

    >>> print(format_jsonl({"text": Column(["é"]), "start": Column([3])}), end="")
    {"text": "\\u00e9", "start": 3}
    """
    templates = [f'{", " if index else "{"}"{name}": %s' for index, name in enumerate(records)]
    if suffixes is None:
        templates[-1] += "}\n"
    columns = list(_iter_formatted_columns(records, templates, _encode_json_strings))
    if suffixes is not None:
        columns += suffixes, ["}\n"] * len(suffixes)
    return join_rows(*columns)


def format_csv_header(names: Iterable[str]) -> str:
    """Return the first line of a CSV file."""
    return ",".join(names) + "\n"


def format_csv(records: Records) -> str:
    """Return a line of CSV for each row, which is safe to open in a spreadsheet."""
    templates = ["%s,"] * (len(records) - 1) + ["%s\n"]
    return join_rows(*_iter_formatted_columns(records, templates, _encode_csv_strings))


def _iter_formatted_columns(
    records: Records, templates: list[str], encode: Callable[[str, list[Any]], Iterable[str]]
) -> Iterator[list[str]]:
    """Yield each row's text for each run of columns that share their codes."""
    cells = zip(templates, records, records.values(), strict=True)
    for _, run in groupby(cells, key=lambda cell: id(cell[2].codes)):
        run_templates, names, columns = zip(*run, strict=True)
        values = (
            column.values if name in _NUMERIC_COLUMNS else encode(name, column.values)
            for name, column in zip(names, columns, strict=True)
        )
        yield Column(format_rows("".join(run_templates), *values), columns[0].codes).to_list()


def _encode_json_strings(name: str, values: list[Any]) -> Iterable[str]:
    is_nullable = name == "pos" and None in values
    return map(json.dumps if is_nullable else encode_basestring_ascii, values)


def _encode_csv_strings(name: str, values: list[Any]) -> Iterable[str]:
    if name == "context":  # offsets count its characters, so its length must not change
        return map(_quote_cell, map(replace_control_characters, values))
    return map(_CSV_CELLS.__getitem__, values)


def _quote_cell(text: str) -> str:
    text = escape_csv_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


_CSV_CELLS = Cache[str | None, str](lambda value: _quote_cell(escape_line(value or "")))
