"""Parsing cells of any type into sentences, names, labels and indices, singly or by column."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from wsd.corpus.example import Span, Text
from wsd.corpus.labels import is_sense_key
from wsd.errors import CorpusError

Problems = dict[int, object]  # the first error of each bad row of a batch, by index

_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
_NULL_STRINGS = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N"])
_INTEGER_WITH_DECIMALS = re.compile(r"(-?(?:0|[1-9]\d*))[.,]0{1,2}")


def format_value(value: object, width: int = 60) -> str:
    """Return the `repr` of `value`, truncated for a one-line message."""
    text = repr(value[:width] if isinstance(value, str) else value).replace("\n", " ")
    return text if len(text) <= width else text[: width - 3] + "..."


def is_list(value: object) -> bool:
    return not isinstance(value, str | bytes | dict) and isinstance(value, Collection)


def is_null(value: object) -> bool:
    """Return whether the cell of an optional field is empty, or is a marker such as "NA"."""
    if isinstance(value, str):
        return value.strip() in _NULL_STRINGS
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # from pandas


def parse_sentence(value: Any) -> Text:
    """Return a sentence as a string or a tuple of tokens."""
    if isinstance(value, str):
        if value and not value.isspace():
            return value
    elif is_list(value) and all(isinstance(token, str) for token in value):
        if tokens := tuple(value):
            return tokens
    elif not is_null(value):
        raise CorpusError(
            f"the sentence is {format_value(value)}; give a string or a list of strings"
        )
    raise CorpusError("the sentence is empty; fill it in, or remove the row")


def parse_context(value: Any) -> Text | tuple[Text, ...]:
    """Return the text before or after a sentence, as a string or a tuple of sentences."""
    if is_null(value):
        return ()
    return tuple(map(parse_sentence, value)) if is_list(value) else parse_sentence(value)


def parse_word(value: object) -> str:
    if word := parse_name(value, "word"):
        return word
    raise CorpusError("the word is empty; give the word whose sense is meant")


def parse_senses(value: Any, labelled: bool) -> tuple[str, ...]:
    """Return the labels in a cell. Only WordNet keys are split at ";", since a label may hold one.

    >>> parse_senses("bass%1:13:01::; bass%1:13:02::", True), parse_senses("fish; food", True)
    (('bass%1:13:01::', 'bass%1:13:02::'), ('fish; food',))
    """
    if is_list(value):
        labels = list(map(parse_label, value))
        labels = sorted(labels) if isinstance(value, set | frozenset) else labels
    else:
        labels = [parse_label(value)]
        parts = [part for part in map(str.strip, labels[0].split(";")) if part]
        if ";" in labels[0] and parts and all(map(is_sense_key, parts)):
            labels = parts
    senses = tuple(dict.fromkeys(filter(None, labels)))
    if labelled and not senses:
        raise CorpusError(
            "no sense is given; label it, or skip such rows with errors='skip' (--skip-bad-rows)"
        )
    return senses


def parse_label(value: object) -> str:
    """Return one label. In a column with a null, pandas stores and writes integers as "1.0".

    >>> [parse_label(label) for label in ("1.0", 2.0, "1.10")]
    ['1', '2', '1.10']
    """
    label = parse_name(value, "sense")
    match = label.endswith("0") and _INTEGER_WITH_DECIMALS.fullmatch(label)
    return match[1] if match else label


def parse_name(value: Any, field: str) -> str:
    """Return a label or a word as a normalized string, which is empty for a null."""
    if isinstance(value, str):
        if value.isascii():
            return value.strip()
        normalized = unicodedata.normalize("NFC", value.translate(_INVISIBLE_CHARACTERS))
        return normalized.replace("\u00a0", " ").strip()
    if is_null(value):
        return ""
    if isinstance(value, float | np.floating):
        if float(value).is_integer():
            return str(int(value))
        # A Float32 column converts its 1.1 to 1.100000023841858.
        return str(np.float32(value) if float(np.float32(value)) == value else value)
    if hasattr(value, "__float__") and not is_list(value):
        return str(value)
    if isinstance(getattr(value, "id", None), str):  # a Sense
        return str(value.id)
    raise CorpusError(f"the {field} is {format_value(value)}; give a string or a number")


def parse_identifier(value: Any, field: str) -> str:
    """Return a `document` or an `id`, which may be any scalar, such as a date, path or UUID."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Collection) or hasattr(value, "__float__"):
        return parse_name(value, field)
    return str(value)


def parse_index(value: object, field: str) -> int:
    text = parse_name(value, field)
    if match := re.fullmatch(r"\+?(\d{1,12})([.,]0{1,2})?", text):
        return int(match[1])
    raise CorpusError(f"the {field} is {format_value(text)}; give a whole number, counting from 0")


def parse_span(value: Any) -> Span:
    """Return a pair of indices, or a string such as "(4, 8)" or "4-8", as a span."""
    offsets = re.split(r"[-,:]", value.strip("()[] ")) if isinstance(value, str) else value
    if not is_list(offsets) or len(offsets := list(offsets)) != 2:
        raise CorpusError(f"the span is {format_value(value)}; give its start and its end")
    return parse_index(offsets[0], "start"), parse_index(offsets[1], "end")


def parse_column(
    cells: Sequence[Any], parse: Callable[[Any], Any], problems: Problems
) -> list[Any]:
    """Return `parse` of each cell, calling it once per distinct value where that is safe.

    A cell that fails gives None, and its error is added to `problems`.
    """
    has_errors = False

    def try_parse(cell: object) -> Any:
        nonlocal has_errors
        try:
            return parse(cell)
        except CorpusError as error:
            has_errors = True
            return error.with_traceback(None)

    if _can_deduplicate(cells):
        results = {cell: try_parse(cell) for cell in set(cells)}
        values = list(map(results.__getitem__, cells))
    else:
        values = list(map(try_parse, cells))
    for index, value in enumerate(values) if has_errors else ():
        if isinstance(value, CorpusError):
            problems.setdefault(index, value)
            values[index] = None
    return values


def _can_deduplicate(cells: Sequence[Any]) -> bool:
    """Return whether the cells are hashable, and equal ones parse alike. 1 and True do not."""
    types = set(map(type, cells))
    if types == {tuple}:
        types = set(map(type, chain.from_iterable(cells)))
    return types <= {str, np.str_, int, np.int64, float, NoneType}


def parse_sentence_column(cells: Sequence[Any], problems: Problems) -> Sequence[Text]:
    """Do as `parse_column` with `parse_sentence`, with no Python call per valid row."""
    types = set(map(type, cells))
    if types == {str} and all(map(str.strip, cells)):
        return cells
    if types <= {list, tuple} and all(cells) and set(map(type, chain(*cells))) == {str}:
        return list(map(tuple, cells))
    return parse_column(cells, parse_sentence, problems)


def parse_optional_column(cells: Sequence[Any], field: str, problems: Problems) -> Sequence[Any]:
    """Parse the column of an optional field. A null gives the field's default in `Example`."""
    if field in ("before", "after"):
        return parse_column(cells, parse_context, problems)
    if field in ("document", "id"):  # these are often distinct in every row
        strings = list(map(str.strip, map(str, cells)))
        is_plain = set(map(type, cells)) <= {str, int} and "".join(strings).isascii()
        if is_plain and _NULL_STRINGS.isdisjoint(strings):
            return strings
    parse = _OPTIONAL_PARSERS[field]
    return parse_column(cells, lambda cell: None if is_null(cell) else parse(cell, field), problems)


_OPTIONAL_PARSERS: dict[str, Callable[[Any, str], object]] = {
    **dict.fromkeys(["lemma", "pos"], parse_name),
    **dict.fromkeys(["document", "id"], parse_identifier),
    **dict.fromkeys(["occurrence", "start", "end"], parse_index),
    "span": lambda value, _: parse_span(value),
}


def find_null_indices(cells: Sequence[Any]) -> list[int]:
    """Return the indices of the cells for which `is_null` holds."""
    if set(map(type, cells)) == {str} and _NULL_STRINGS.isdisjoint(map(str.strip, cells)):
        return []
    return [index for index, cell in enumerate(cells) if is_null(cell)]
