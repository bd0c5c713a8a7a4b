"""The `Corpus`: a re-iterable stream of examples, its validation, and its handling of bad rows."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress, count, filterfalse, starmap
from operator import getitem, ne
from typing import Any, cast

from wsd.corpus.cells import Problems, format_value
from wsd.corpus.example import BATCH_SIZE, Example, ExampleBatch, ReaderItem, group_runs
from wsd.corpus.labels import LabelCaseResolver, canonicalize_labels
from wsd.errors import CorpusError, MissingDataError, WSDError
from wsd.lexicon.lexicon import Lexicon, load_lexicon
from wsd.pipeline.layout import Queries
from wsd.pipeline.locator import Located, TargetLocator
from wsd.text.doc import CONTEXT_SENTENCES

_FORMULA_START = re.compile(r"(')?\s*[=+\-@]")
_Items = Iterator[ExampleBatch | CorpusError]
_LabelKey = tuple[str, tuple[str, ...], str | None]  # see `ExampleBatch.get_label_keys`


class Corpus:
    """A stream of examples that restarts on each iteration. `read_corpus` makes one.

    name: a short name for reports, such as "bass.csv".
    skipped: under errors="skip", the error of each row that the latest pass left out.
    passed_over: a line for each file, directory or sheet that is not read, with the reason.
    """

    def __init__(
        self,
        read_items: Callable[[], Iterable[ReaderItem]],
        name: str,
        *,
        label_case: str | None = None,
        errors: str = "raise",
        passed_over: list[str] | None = None,
    ) -> None:
        self.name, self.label_case = name, label_case
        self.skipped: list[CorpusError] = []
        self.passed_over = [] if passed_over is None else passed_over
        self._read_items, self._errors = read_items, errors

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    def __iter__(self) -> Iterator[Example]:
        """Yield the examples, each checked against its sentence and against WordNet."""
        return self.iter_checked(english=True)

    def iter_batches(
        self, *, english: bool = True, allow_empty: bool = False
    ) -> Iterator[ExampleBatch]:
        """Yield the valid rows as columns. A bad row ends a batch, so errors keep their order.

        This does every check but one: the caller finds each word in its sentence, and calls
        `reject_row` if it is not there.

        english: also check parts of speech and WordNet labels, which become canonical keys.
        allow_empty: do not raise if there is no valid row.
        """
        for item in self._iter_items(english=english):
            if isinstance(item, CorpusError):
                self._handle_error(item)
            else:
                allow_empty = True
                yield item
        if not allow_empty:
            raise self.make_empty_error()

    def iter_unchecked(self) -> Iterator[Example]:
        """Yield the examples without checking them against their sentences or WordNet."""
        for batch in self.iter_batches(english=False):
            yield from batch

    def iter_checked(self, *, english: bool) -> Iterator[Example]:
        """Yield the valid examples. Only English ones have inflections and WordNet labels."""
        for batch, located in self.iter_located(load_lexicon("en" if english else None)):
            yield from map(batch.get_example, located.rows.tolist())

    def iter_located(
        self, lexicon: Lexicon, reach: int = CONTEXT_SENTENCES
    ) -> Iterator[tuple[ExampleBatch, Located]]:
        """Yield where the valid rows' words are, with the batch that their `rows` index."""
        locator, is_empty = TargetLocator(lexicon.lexemes, lexicon.morphology, reach), True
        for batch, errors in _merge_batches(self._iter_items(english=bool(lexicon.english))):
            columns = (
                batch.spans,
                batch.occurrences,
                batch.lemmas,
                batch.pos,
                batch.before,
                batch.after,
            )
            for located in locator.locate(Queries(batch.sentences, batch.words, *columns)):
                for row in sorted(located.errors):
                    while errors and errors[0][0] <= row:
                        self._handle_error(errors.popleft()[1])
                    self.reject_row(batch.get_source(row), located.errors[row])
                if len(located.rows):
                    is_empty = False
                    yield batch, located
            for _, error in errors:
                self._handle_error(error)
        if is_empty:
            raise self.make_empty_error()

    def reject_row(self, source: str | None, problem: object) -> None:
        """Raise a `CorpusError` for the row at `source`, or under errors="skip" record it."""
        self._handle_error(CorpusError(f"{source or self.name}: {problem}"))

    def make_empty_error(self) -> CorpusError:
        """Return the error for a pass that found no valid row."""
        if self.skipped:
            return CorpusError(f"every row of {self.name} is bad, starting with {self.skipped[0]}")
        return CorpusError(f"no examples in {self.name}; it needs at least one labelled sentence")

    def _iter_items(self, *, english: bool) -> _Items:
        """Start a pass, with every check but that of finding the words."""
        self.skipped = []
        items = _check_spans(_collect_batches(self._read_items()))
        if self.label_case != "keep":
            items = _resolve_label_case(items, LabelCaseResolver(self.label_case))
        return _normalize_sense_labels(items) if english else items

    def _handle_error(self, error: CorpusError) -> None:
        if self._errors == "raise":
            raise error from None
        self.skipped.append(error)


def _collect_batches(items: Iterable[ReaderItem]) -> _Items:
    """Group the single examples that some readers yield into batches."""
    for run in group_runs(items, lambda item: isinstance(item, Example) or None):
        first = run[0]
        is_examples = isinstance(first, Example)
        yield ExampleBatch.from_examples(cast(Any, run)) if is_examples else cast(Any, first)


def _merge_batches(items: _Items) -> Iterator[tuple[ExampleBatch, deque[tuple[int, CorpusError]]]]:
    """Rejoin the batches that bad rows split. Each error comes with the index of the next row."""
    batches, errors, row_count = list[ExampleBatch](), deque[tuple[int, CorpusError]](), 0
    try:
        for item in items:
            if isinstance(item, CorpusError):
                errors.append((row_count, item))
            else:
                batches.append(item)
                row_count += len(item)
            if row_count + len(errors) >= BATCH_SIZE // 2:
                yield ExampleBatch.concatenate(batches), errors
                batches, errors, row_count = [], deque(), 0
    except CorpusError:  # an earlier row's error comes first
        yield ExampleBatch.concatenate(batches), errors
        raise
    yield ExampleBatch.concatenate(batches), errors


def _check_spans(items: _Items) -> _Items:
    """Reject the rows whose character span cuts a word, as "ass " does for "bass"."""
    for item in items:
        if isinstance(item, CorpusError) or not item.spans or str not in map(type, item.sentences):
            yield item
            continue
        indices: Iterable[int] = range(len(item))
        with suppress(TypeError):  # a missing or malformed span leaves every row to the loop
            covered = map(
                getitem, item.sentences, starmap(slice, cast(Any, item.spans)), strict=True
            )
            indices = list(compress(count(), map(ne, covered, item.words, strict=True)))
        problems, spans = Problems(), list(item.spans)
        for index in indices:
            match item.sentences[index], spans[index]:
                case str(text), (int(start), int(end)) if _is_misaligned(text, start, end):
                    if text[start:end].casefold() == item.words[index].casefold():
                        continue
                    # A spreadsheet may add or remove the apostrophe that guards a formula.
                    guard = _FORMULA_START.match(text)
                    shift = 0 if not guard else 1 if guard[1] else -1
                    if shift and not _is_misaligned(text, start + shift, end + shift):
                        spans[index] = start + shift, end + shift
                    else:
                        problems[index] = (
                            f"the span covers {format_value(text[start:end])}, not "
                            f"{format_value(item.words[index])}: count it in characters from 0"
                        )
        if spans != item.spans:
            item = replace(item, spans=spans)
        yield from item.split_at_errors(problems)


def _is_misaligned(text: str, start: int, end: int) -> bool:
    """Return whether an offset is between two cased letters. Other scripts may have no spaces."""
    edges = (text[offset - 1 : offset + 1] for offset in (start, end) if 0 < offset < len(text))
    return any(all(letter.lower() != letter.upper() for letter in edge) for edge in edges)


def _resolve_label_case(items: _Items, resolver: LabelCaseResolver) -> _Items:
    """Apply `label_case`, once for each distinct word and senses."""
    resolved: dict[_LabelKey, tuple[str, ...]] = {}
    has_changes = False
    for item in items:
        if isinstance(item, ExampleBatch):
            keys, index = item.get_label_keys(), 0
            for key in filterfalse(resolved.__contains__, keys):
                word, senses, _ = key
                source = item.get_source(index := keys.index(key, index))
                try:
                    labels = [resolver.resolve_label(word, label, source) for label in senses]
                except CorpusError:
                    if index:  # an earlier row's error comes first
                        yield item.get_slice(0, index)
                    raise
                resolved[key] = tuple(dict.fromkeys(labels))
                has_changes |= resolved[key] != senses
            if has_changes:
                item = replace(item, senses=list(map(resolved.__getitem__, keys)))
        yield item


def _normalize_sense_labels(items: _Items) -> _Items:
    """Check and canonicalize WordNet labels, once for each distinct word and senses of a batch."""
    for item in items:
        if isinstance(item, CorpusError):
            yield item
            continue
        keys = item.get_label_keys()
        canonical: dict[_LabelKey, tuple[str, ...]] = {}
        errors: dict[_LabelKey, WSDError] = {}
        for key in set(keys):
            try:
                canonical[key] = canonicalize_labels(*key)
            except MissingDataError:  # not an error in the row
                raise
            except WSDError as error:
                canonical[key], errors[key] = key[1], error
        if any(senses != key[1] for key, senses in canonical.items()):
            item = replace(item, senses=list(map(canonical.__getitem__, keys)))
        indices = compress(count(), map(errors.__contains__, keys)) if errors else ()
        yield from item.split_at_errors({index: errors[keys[index]] for index in indices})
