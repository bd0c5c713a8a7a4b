"""Validating callers' queries, and laying their sentences and neighbours out in one `Doc`."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import IntArray, compute_offsets, encode_categories, split_by_cost
from wsd.errors import TargetNotFoundError, UsageError, WSDError
from wsd.lexicon.lexemes import LexemeTable
from wsd.text.doc import PADDING, Doc, make_doc
from wsd.text.tokenizer import Text, quote_excerpt

# Characters in a slice of queries. On Wikipedia's sentences, a quarter of this is 10% slower.
BLOCK_SIZE = 524_288
_CHARACTERS_PER_TOKEN = 5  # to estimate the size of a token list
_NO_SPAN = (-1, -1)


class Queries(NamedTuple):
    """Parallel columns of what `Example` describes. A column is None if no row has a value."""

    sentences: Sequence[Any]
    words: Sequence[Any]
    spans: Sequence[Any] | None = None
    occurrences: Sequence[Any] | None = None
    lemmas: Sequence[Any] | None = None
    pos: Sequence[Any] | None = None
    before: Sequence[Any] | None = None
    after: Sequence[Any] | None = None

    @classmethod
    def from_columns(cls, sentences: Sequence[Any], words: Sequence[Any], *others: Any) -> Queries:
        """Return these columns, with None for any that has only None or empty tuples."""
        return cls(sentences, words, *(c if c and _has_values(c) else None for c in others))


def _has_values(column: Sequence[Any]) -> bool:
    return not set(map(id, column)) <= {id(None), id(())}


@dataclass(frozen=True, eq=False)
class Layout:
    """The valid rows of a slice of some queries, whose texts are the documents of `doc`.

    rows: the index of each among the queries.
    texts: each string, or tuple of tokens.
    own_texts: (rows,) the index of each one's sentence among the texts.
    sentence_limits: (2, rows) the range of the sentences of that text and its neighbours.
    words, word_codes: the distinct words, and each row's index among them.
    occurrences: (rows,) which match is meant, or -1 if the row does not say.
    spans: (rows, 2) offsets in `doc.text`, or -1 if the row has no span. None if no row has one.
    errors: by query, why it is invalid.
    """

    queries: Queries
    doc: Doc
    rows: IntArray
    texts: list[Text]
    own_texts: IntArray
    sentence_limits: IntArray
    words: list[str]
    word_codes: IntArray
    occurrences: IntArray
    spans: IntArray | None
    errors: dict[int, WSDError]

    @cached_property
    def token_offsets(self) -> IntArray:
        """(texts + 1,) the bounds of each text's tokens."""
        sentences = self.doc.documents.searchsorted(np.arange(len(self.texts) + 1))
        return self.doc.sentence_starts.take(sentences) - PADDING

    def make_empty_span_error(self, row: int) -> TargetNotFoundError:
        """Return the error for a row whose span covers no token."""
        assert self.queries.spans is not None
        text, span = self.texts[self.own_texts.item(row)], self.queries.spans[self.rows.item(row)]
        return TargetNotFoundError(
            f"the span {span} covers no word of {quote_excerpt(text)}: give (start, end) in "
            f"{'characters' if isinstance(text, str) else 'tokens'}, between 0 and {len(text)}"
        )


def freeze_text(text: Any) -> Text:
    """Return a text as a plain string or a tuple of strings, or raise `UsageError`."""
    if isinstance(text, str):
        return str.__str__(text)
    try:
        len(text)
        "".join(text)
    except TypeError:
        raise UsageError(
            f"a sentence must be a string or a list of strings, not {text!r:.60}"
        ) from None
    return tuple(text)


def split_neighbours(neighbours: Any) -> tuple[Text, ...]:
    """Return neighbouring text as sentences. Strings with no space in them are one's tokens."""
    if isinstance(neighbours, str):
        return (freeze_text(neighbours),) if neighbours else ()
    if neighbours is None:
        return ()
    items = tuple(neighbours) if hasattr(neighbours, "__iter__") else (freeze_text(neighbours),)
    if items and isinstance(items[0], str) and " " not in "".join(map(str, items)):
        return (freeze_text(items),)
    return tuple(map(freeze_text, items))


def iter_layouts(queries: Queries, lexemes: LexemeTable, reach: int) -> Iterator[Layout]:
    """Yield the queries in order, in slices of about `BLOCK_SIZE` characters."""
    sentences, errors = queries.sentences, _validate_columns(queries)
    has_neighbours = queries.before is not None or queries.after is not None
    if not has_neighbours and set(map(type, sentences)) == {str}:
        groups, codes = encode_categories(sentences)
        contexts: Any = None
        sizes = np.fromiter(map(len, groups), np.int64, len(groups))
    else:
        groups, contexts, codes = _group_contexts(queries, reach, errors)
        sizes = np.array(
            [len(t) * (1 if isinstance(t, str) else _CHARACTERS_PER_TOKEN) for t in groups],
            np.int64,
        )
    if len(groups) < len(codes):  # a text costs nothing where the row before has it too
        sizes = sizes.take(codes) * (codes != np.append(-1, codes[:-1]))
    for batch in split_by_cost(sizes, BLOCK_SIZE):
        rows = np.arange(batch.start, batch.stop)
        own_errors = {row: errors[row] for row in errors if batch.start <= row < batch.stop}
        rows = rows[~np.isin(rows, list(own_errors))] if own_errors else rows
        distinct, own_texts = codes.take(rows), np.arange(len(rows))
        if len(groups) < len(codes):
            distinct, own_texts = np.unique(distinct, return_inverse=True)
        if contexts is None:
            texts = list(map(groups.__getitem__, distinct.tolist()))
            limits = np.array([own_texts, own_texts + 1])
        else:
            texts, table = _share_neighbours([contexts[code] for code in distinct.tolist()])
            limits, own_texts = table[:2].take(own_texts, axis=1), table[2].take(own_texts)
        yield _make_layout(queries, lexemes, rows, texts, own_texts, limits, own_errors)


def _validate_columns(queries: Queries) -> dict[int, WSDError]:
    """Return an error for each row whose word, occurrence, lemma, tag or span has a wrong type."""
    errors: dict[int, WSDError] = {}
    for name, column in (
        ("lemma", queries.lemmas),
        ("pos", queries.pos),
        ("the word", queries.words),
    ):
        allowed = (str,) if column is queries.words else (str, type(None))
        if column is not None and not set(map(type, column)).issubset(allowed):
            for row, value in enumerate(column):
                if not isinstance(value, allowed):
                    errors[row] = UsageError(f"{name} must be a string, not {value!r:.60}")
    for row, value in enumerate(queries.occurrences or ()):
        if value and not (hasattr(value, "__index__") and value > 0):
            errors[row] = UsageError(f"occurrence counts from 0, so it cannot be {value!r}")
    if queries.spans is not None and not _are_integer_pairs(queries.spans):
        for row, value in enumerate(queries.spans):
            if value is not None and not _is_span(value):
                errors[row] = UsageError(f"span must be a pair of whole numbers, not {value!r}")
    return errors


def _are_integer_pairs(spans: Sequence[Any]) -> bool:
    """Return whether a whole column is valid as it is, with no Python call for each row."""
    are_pairs = set(map(type, spans)) == {tuple} and set(map(len, spans)) == {2}
    return are_pairs and set(map(type, chain.from_iterable(spans))) == {int}


def _is_span(value: Any) -> bool:
    """Return whether `value` is two whole numbers. pandas makes them floats beside a null."""
    try:
        start, end = value
        return bool(int(start) == start and int(end) == end)
    except TypeError, ValueError, OverflowError:
        return False


def _group_contexts(
    queries: Queries, reach: int, errors: dict[int, WSDError]
) -> tuple[list[Text], list[tuple[list[Text], int]], IntArray]:
    """Group the rows that have the same sentence and neighbours, and record any invalid ones.

    Return each group's sentence, its texts with that sentence's index, and each row's group.
    """
    columns = [list(queries.sentences)]
    columns += [
        [None] * len(columns[0]) if c is None else list(c) for c in (queries.before, queries.after)
    ]
    _, codes = encode_categories(zip(*(map(id, column) for column in columns), strict=True))
    sentences, contexts, failures = list[Text](), [], {}
    for group, row in enumerate(np.unique(codes, return_index=True)[1].tolist()):
        try:
            sentence = freeze_text(columns[0][row])
            before = split_neighbours(columns[1][row])[-reach:]
            after = split_neighbours(columns[2][row])[:reach]
        except UsageError as error:
            sentence, before, after, failures[group] = "", (), (), error
        sentences.append(sentence)
        contexts.append(([*before, sentence, *after], len(before)))
    for row in np.isin(codes, list(failures)).nonzero()[0].tolist() if failures else ():
        errors[row] = failures[codes.item(row)]
    return sentences, contexts, codes


def _share_neighbours(contexts: list[tuple[list[Text], int]]) -> tuple[list[Text], IntArray]:
    """Return texts in which a context overlaps the one before, and (first, last, own) indices."""
    texts, table = list[Text](), []
    for context, own_index in contexts:
        first = max(0, len(texts) - len(context))
        while texts[first:] != context[: len(texts) - first]:
            first += 1
        texts += context[len(texts) - first :]
        table.append((first, first + len(context), first + own_index))
    return texts, np.array(table, np.int64).reshape(-1, 3).T


def _make_layout(
    queries: Queries,
    lexemes: LexemeTable,
    rows: IntArray,
    texts: list[Text],
    own_texts: IntArray,
    text_limits: IntArray,
    errors: dict[int, WSDError],
) -> Layout:
    indices, has_lists = rows.tolist(), not set(map(type, texts)).issubset([str])
    strings: Any = [t if isinstance(t, str) else " ".join(t) for t in texts] if has_lists else texts
    doc = lexemes.look_up(make_doc(strings))
    if has_lists:
        # A string is one item here, so that all the texts' items have one array of offsets.
        items = [(text,) if isinstance(text, str) else text or ("",) for text in texts]
        item_offsets = compute_offsets(
            np.fromiter(map(len, chain.from_iterable(items)), np.int64) + 1
        )
        first_items = compute_offsets(list(map(len, items)))
        is_list = np.array([not isinstance(text, str) for text in texts])
        documents = doc.expand_to_tokens(doc.documents)
        token_items = (
            item_offsets.searchsorted(doc.starts, "right") - 1 - first_items.take(documents)
        )
        doc = replace(doc, items=np.where(is_list.take(documents), token_items, -1))
    spans = None
    if queries.spans is not None:
        given = list(map(queries.spans.__getitem__, indices))
        has_span = np.fromiter(map(operator.is_not, given, repeat(None)), bool, len(given))
        values = np.array([_NO_SPAN if span is None else tuple(span) for span in given], object)
        values = values.reshape(-1, 2).clip(-1, 2**62).astype(np.int64)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts)).take(own_texts)
        is_valid = (values[:, 0] >= 0) & (values[:, 0] < values[:, 1]) & (values[:, 1] <= lengths)
        values *= is_valid[:, None]
        text_offsets = compute_offsets(np.fromiter(map(len, strings), np.int64, len(texts)) + 1)
        spans = values + text_offsets.take(own_texts)[:, None]
        if has_lists:
            listed = (is_list.take(own_texts) & is_valid).nonzero()[0]
            bounds = values.take(listed, axis=0) + first_items.take(own_texts.take(listed))[:, None]
            spans[listed] = item_offsets.take(bounds) - [0, 1]
        spans[~has_span] = _NO_SPAN
    occurrences = np.full(len(rows), -1)
    if queries.occurrences is not None:
        given = list(map(queries.occurrences.__getitem__, indices))
        occurrences[:] = [-1 if value is None else min(value or 0, 2**62) for value in given]
    words, word_codes = encode_categories(map(queries.words.__getitem__, indices))
    limits = doc.documents.searchsorted(text_limits)
    return Layout(
        queries, doc, rows, texts, own_texts, limits, words, word_codes, occurrences, spans, errors
    )
