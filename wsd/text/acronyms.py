"""The acronyms that a text defines, as in "heart rate (HR)" and "HR [heart rate]"."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wsd.arrays import IntArray
from wsd.text.doc import HAS_CAPITAL, Doc

_ACRONYM = r"[a-z]?[A-Z][a-z\d]?[A-Z][A-Z\d]{0,6}"
_USE = re.compile(rf"({_ACRONYM})s?")
_SHORT_FORM_INSIDE = rf"\s*[\"“]?({_ACRONYM})s?[\"”]?\s*[;,)\]]"
# An opening bracket that an acronym follows, or that one may precede.
_BRACKET = re.compile(
    rf"[(\[](?:{_SHORT_FORM_INSIDE}|(?:(?<=[A-Z\d].)|(?<=[A-Z\d][s\s].)|(?<=[A-Z\d][s\s]\s.))"
    r"(?=([^()\[\]\f]{2,120})[)\]]))"
)
_SHORT_FORM_BEFORE = re.compile(rf"\b({_ACRONYM})s?[^\S\f]*$")
_CLAUSE_END = re.compile(r"[.!?;:()\f]|\n\s*\n")
_WORD = re.compile(r"[^\W_]+(?:['’]s)?")
_MAX_LONG_FORM_LENGTH = 200  # characters
_MAX_ACRONYM_LENGTH = 20  # characters, with the white space before a bracket


class Definition(NamedTuple):
    """An acronym's long form, and the offset of the acronym that it stands beside."""

    offset: int
    acronym: str
    long_form: str


def find_definitions(text: str, start: int = 0, end: int | None = None) -> Iterator[Definition]:
    """Yield, in order, the definitions whose acronyms start in a range of the text.

    >>> list(find_definitions("Her heart rate (HR) rose."))
    [Definition(offset=16, acronym='HR', long_form='heart rate')]
    """
    end = len(text) if end is None else end
    first, last = max(0, start - _MAX_ACRONYM_LENGTH), end + _MAX_LONG_FORM_LENGTH
    if text.find("(", first, last) < 0 and text.find("[", first, last) < 0:
        return
    for bracket in _BRACKET.finditer(text, first, last):
        opening, short = bracket.start(), bracket
        if bracket[1]:
            before = text[max(0, opening - _MAX_LONG_FORM_LENGTH) : opening]
            long_form = find_long_form(bracket[1], _CLAUSE_END.split(before)[-1])
        elif found := _SHORT_FORM_BEFORE.search(text, opening - _MAX_ACRONYM_LENGTH, opening):
            short, long_form = found, find_long_form(found[1], bracket[2])
        else:
            continue
        if long_form and start <= short.start(1) < end:
            yield Definition(short.start(1), short[1], long_form)


def find_long_form(acronym: str, text: str) -> str:
    """Return the fewest words at the end of a text that an acronym can stand for, or "".

    Its letters must come in order, from the first word's first. They may be inside words, as in
    "electrocardiogram (ECG)", unless there are more words than letters.
    """
    letters, words = acronym.lower(), _WORD.findall(text)
    for size in range(1, min(len(words), 2 * len(letters)) + 1):
        lowered = [word.lower() for word in words[-size:]]
        source = "".join(lowered if size <= len(letters) else [word[0] for word in lowered])
        remaining = iter(source[1:])
        if source[0] == letters[0] and all(letter in remaining for letter in letters[1:]):
            return " ".join(words[-size:])
    return ""


def mark_acronyms(doc: Doc, tokens: IntArray) -> IntArray:
    """Return whether each of some tokens has a capital among its second and third characters."""
    characters, starts = np.frombuffer(doc.skeleton, np.uint8), doc.starts.take(tokens)
    is_acronym = np.zeros(len(tokens), bool)
    for step in (1, 2):
        is_capital = characters.take(starts + step) - np.uint8(ord("A")) < 26
        is_acronym |= is_capital & (starts + step < doc.ends.take(tokens))
    return is_acronym


def find_acronym_tokens(doc: Doc) -> IntArray:
    """Return the tokens that may be acronyms."""
    tokens = (doc.shapes & HAS_CAPITAL).nonzero()[0]
    return tokens[mark_acronyms(doc, tokens)]


def resolve_acronyms(
    doc: Doc,
    tokens: IntArray,
    min_offsets: IntArray,
    definitions: Iterable[Definition],
    find_earlier: Callable[[str], str | None] | None = None,
) -> list[str]:
    """Return the long form in the latest definition before each token, or "".

    min_offsets: for each token, the offset before which `definitions` are another document's.
    find_earlier: returns an acronym's long form from the text before the `Doc`.
    """
    by_acronym: dict[str, list[Definition]] = {}
    for definition in definitions:
        by_acronym.setdefault(definition.acronym, []).append(definition)
    if not (by_acronym or find_earlier):
        return [""] * len(tokens)

    def resolve_token(written: str, offset: int, min_offset: int) -> str:
        if not (use := _USE.fullmatch(written)):
            return ""
        candidates = by_acronym.get(use[1], [])
        index = bisect_right(candidates, offset, key=itemgetter(0))
        if index and candidates[index - 1].offset >= min_offset:
            return candidates[index - 1].long_form
        return (find_earlier and find_earlier(use[1])) or ""

    offsets = doc.starts.take(tokens).tolist()
    return list(
        map(resolve_token, doc.get_texts(tokens), offsets, min_offsets.tolist(), strict=True)
    )


def find_definition_before(text: str, offset: int, acronym: str) -> str:
    """Return the long form in an acronym's last definition before an offset, or "".

    The text is searched once for each acronym, so later calls do not depend on its length.
    """
    index = _get_bracket_index(text)
    if acronym not in index:
        index[acronym] = _find_bracketed_uses(text, acronym)
    offsets = index[acronym]
    for position in reversed(range(bisect_left(offsets, offset))):
        for definition in find_definitions(text, offsets[position], offsets[position] + 1):
            if definition.acronym == acronym:
                return definition.long_form
    return ""


def _find_bracketed_uses(text: str, acronym: str) -> list[int]:
    opening = rf"(?<=[(\[]{acronym})|(?<=[(\[].{acronym})|(?<=[(\[]..{acronym})"
    pattern = re.compile(rf"{acronym}(?:{opening}|s?\s*[(\[])", re.DOTALL)
    return list(map(re.Match.start, pattern.finditer(text)))


@lru_cache(maxsize=1)
def _get_bracket_index(text: str) -> dict[str, list[int]]:
    """Return the cache, for the latest text, of each acronym's offsets beside a bracket."""
    return {}
