"""Splitting a stream of documents into blocks that can be annotated independently.

Short documents are packed into one block. A long one is read through overlapping windows, whose
margins give each sentence the context that it has in the whole text.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from wsd.arrays import IntArray
from wsd.text.acronyms import (
    Definition,
    find_acronym_tokens,
    find_definition_before,
    find_definitions,
    resolve_acronyms,
)
from wsd.text.doc import ANCHOR_INTERVAL, CONTEXT_SENTENCES, IS_CONTINUATION, Doc, make_doc

BLOCK_SIZE = 131_072  # characters
_USUAL_MARGIN = 2_048  # characters, which nearly always hold the context sentences


class Block(NamedTuple):
    """A `Doc`, and the name of each of its documents."""

    doc: Doc
    names: list[str]


def iter_blocks(
    documents: Iterable[tuple[str, Iterable[str]]], reach: int = CONTEXT_SENTENCES
) -> Iterator[Block]:
    """Yield blocks that hold each sentence of some (name, pieces) documents once, in order.

    The pieces may be cut anywhere. `reach` is the number of context sentences on each side.
    """
    names, texts, size = list[str](), list[str](), 0
    for name, pieces in documents:
        remaining = iter(pieces)
        text, is_whole = _read_at_least(remaining, "", BLOCK_SIZE + 1)
        if names and (not is_whole or size + len(text) > BLOCK_SIZE):
            yield Block(make_packed_doc(texts), names)
            names, texts, size = [], [], 0
        if is_whole:
            names.append(name)
            texts.append(text)
            size += len(text) + 1
        else:
            yield from (
                Block(doc, [name]) for doc in _iter_windows(chain([text], remaining), reach)
            )
    if names:
        yield Block(make_packed_doc(texts), names)


def make_packed_doc(texts: list[str]) -> Doc:
    """Return a `Doc` of whole documents, with their acronyms resolved."""
    doc = make_doc(texts)
    return _add_long_forms(doc, list(find_definitions(doc.text)), None)


def make_doc_at(text: str, offset: int, reach: int = CONTEXT_SENTENCES) -> Doc:
    """Return the sentence that holds a character, as number 0, with its context sentences.

    Only an acronym at that character gets its long form.
    """
    doc, origin = _make_window(text, 0, offset, offset + 1, reach)
    spans = doc.sentence_spans
    is_own = (spans[:, 0] <= offset - origin) & (offset - origin < spans[:, 1])
    doc = replace(doc, numbers=is_own - 1)
    # A long form affects only its own token, and the search for one may cover the whole text.
    tokens = find_acronym_tokens(doc)
    tokens = tokens[(doc.starts[tokens] <= offset - origin) & (offset - origin < doc.ends[tokens])]
    if not len(tokens):
        return doc
    find_earlier = partial(find_definition_before, text, origin + doc.starts.item(tokens[0]) + 1)
    return _add_long_forms(doc, [], find_earlier, tokens)


def count_sentences(text: str, end: int) -> int:
    """Return how many of a text's sentences start before an offset."""
    count = 0
    for doc, _ in iter_blocks([("", [text[: end + _get_max_margin(0)]])], reach=0):
        is_earlier = (doc.numbers >= 0) & (doc.sentence_spans[:, 0] + doc.shifts < end)
        count += int(is_earlier.sum())
    return count


def _read_at_least(pieces: Iterator[str], text: str, length: int) -> tuple[str, bool]:
    """Return `text` extended to `length` characters or more, and whether the pieces ran out."""
    parts, size = [text] if text else [], len(text)
    while size < length:
        if (piece := next(pieces, None)) is None:
            return "".join(parts), True
        parts.append(piece)
        size += len(piece)
    return "".join(parts), False


def _get_max_margin(reach: int) -> int:
    """Return a margin that holds the context in any text: no sentence is two intervals long."""
    return (2 * (reach + 1) + 1) * ANCHOR_INTERVAL


def _iter_windows(pieces: Iterator[str], reach: int) -> Iterator[Doc]:
    buffer, buffer_origin, start, sentence_count = "", 0, 0, 0
    long_forms: dict[str, str] = {}
    max_margin = _get_max_margin(reach)
    while True:
        length = start + BLOCK_SIZE + max_margin - buffer_origin
        if len(buffer) < length:
            discarded = max(0, start - max_margin - buffer_origin)
            buffer, _ = _read_at_least(pieces, buffer[discarded:], length - discarded)
            buffer_origin += discarded
        end = min(start + BLOCK_SIZE, buffer_origin + len(buffer))
        if end <= start:
            return
        doc, origin = _make_window(buffer, buffer_origin, start, end, reach)
        # The block ends with its last sentence, unless a gap or a token outlasts the margin.
        spans = doc.sentence_spans + origin
        later_starts = spans[spans[:, 0] >= end, 0]
        if len(later_starts):
            end = int(later_starts[0])
        elif origin + len(doc.text) < end + max_margin:
            end = origin + len(doc.text)
        is_own = (spans[:, 1] > start) & (spans[:, 0] < end)
        spans[is_own] = spans[is_own].clip(start, end)
        numbers = np.where(is_own, sentence_count + is_own.cumsum() - 1, -1)
        doc = replace(doc, sentence_spans=spans - origin, numbers=numbers)
        definitions = list(find_definitions(doc.text, start - origin, end - origin))
        yield _add_long_forms(doc, definitions, long_forms.get if long_forms else None)
        long_forms.update((acronym, long_form) for _, acronym, long_form in definitions)
        start, sentence_count = end, sentence_count + int(is_own.sum())


def _make_window(text: str, text_origin: int, start: int, end: int, reach: int) -> tuple[Doc, int]:
    """Return a `Doc` around a range of a document, and its offset there.

    text, text_origin: a part of the document that includes the margins, and its offset.
    """
    for margin in (_USUAL_MARGIN, _get_max_margin(reach)):
        origin = max(text_origin, start - margin)
        doc = make_doc([text[origin - text_origin : end + margin - text_origin]], origin)
        is_natural = doc.shapes.take(doc.sentence_starts[:-1]) & IS_CONTINUATION == 0
        offsets = doc.sentence_spans[is_natural, 0] + origin
        # The outermost sentence on each side may be truncated, so it must not be context.
        has_left = origin == 0 or np.count_nonzero(offsets <= start) > reach + 2
        has_right = np.count_nonzero(offsets >= end) > reach + 1
        if has_left and (has_right or end + margin >= text_origin + len(text)):
            break
    return doc, origin


def _add_long_forms(
    doc: Doc,
    definitions: list[Definition],
    find_earlier: Callable[[str], str | None] | None,
    tokens: IntArray | None = None,
) -> Doc:
    if not (definitions or find_earlier):
        return doc
    tokens = find_acronym_tokens(doc) if tokens is None else tokens
    tokens = tokens[doc.numbers.take(doc.find_sentences(tokens)) >= 0]
    text_starts = -doc.shifts.take(doc.find_sentences(tokens))
    long_forms = np.full(len(doc.starts), "", object)
    long_forms[tokens] = resolve_acronyms(doc, tokens, text_starts, definitions, find_earlier)
    return replace(doc, long_forms=long_forms)
