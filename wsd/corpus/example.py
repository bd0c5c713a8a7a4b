"""Occurrences of words with their gold senses: one as an object, or many as columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, repeat
from operator import attrgetter, is_
from typing import Any

from wsd.errors import CorpusError

Text = str | Sequence[str]  # a sentence, or its tokens
Span = tuple[int, int]

BATCH_SIZE = 4096  # rows

# The column of an `ExampleBatch` for each optional field of an `Example`, and the field's default.
_OPTIONAL_COLUMNS: dict[str, tuple[str, tuple[()] | None]] = {
    "span": ("spans", None),
    "occurrence": ("occurrences", None),
    "lemma": ("lemmas", None),
    "pos": ("pos", None),
    "before": ("before", ()),
    "after": ("after", ()),
    "document": ("documents", None),
    "id": ("ids", None),
}
_COLUMNS = ("sentences", "words", "senses", *(name for name, _ in _OPTIONAL_COLUMNS.values()))


# Not frozen, which would make it five times slower to build. Treat it as immutable.
@dataclass(slots=True, unsafe_hash=True)
class Example:
    """An occurrence of `word` in `sentence`, which is a string or a sequence of tokens.

    senses: the gold labels, usually one. A single label may be given bare.
    span: where the word is, in characters for a string and indices for tokens.
    occurrence: which match is meant, counted from 0, when there is no span.
    lemma, pos: the dictionary form and part of speech, if they are known.
    before, after: neighbouring text, as a string or a sequence of sentences.
    document: examples that share it stay in one fold of cross-validation.
    source: the location to name in an error, such as "bass.csv, line 12".
    """

    sentence: Text
    word: str
    senses: Sequence[str] = ()
    _: KW_ONLY
    span: Span | None = None
    occurrence: int | None = None
    lemma: str | None = None
    pos: str | None = None
    before: str | Sequence[Text] = ()
    after: str | Sequence[Text] = ()
    document: str | None = None
    id: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        if type(self.senses) is not tuple:
            given: Any = sorted(self.senses) if isinstance(self.senses, set) else self.senses
            self.senses = tuple(given) if isinstance(given, list | tuple) else (given,)


@dataclass(eq=False)
class ExampleBatch:
    """Consecutive examples as parallel columns, which follow the fields of `Example`.

    An optional column is None if no row has a value. Otherwise a row without one has the field's
    default: () in `before` and `after`, and None elsewhere.

    get_source: returns the location of the row at an index, for error messages.
    """

    sentences: Sequence[Text]
    words: Sequence[str]
    senses: Sequence[tuple[str, ...]]
    _: KW_ONLY
    get_source: Callable[[int], str | None]
    spans: Sequence[Span | None] | None = None
    occurrences: Sequence[int | None] | None = None
    lemmas: Sequence[str | None] | None = None
    pos: Sequence[str | None] | None = None
    before: Sequence[str | Sequence[Text]] | None = None
    after: Sequence[str | Sequence[Text]] | None = None
    documents: Sequence[str | None] | None = None
    ids: Sequence[str | None] | None = None
    # The objects that the columns were made from, if any. `dataclasses.replace` resets this.
    _examples: Sequence[Example] = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        for name, default in _OPTIONAL_COLUMNS.values():
            column = getattr(self, name)
            if column is not None and all(map(is_, column, repeat(default))):
                setattr(self, name, None)

    @classmethod
    def from_examples(cls, examples: Iterable[Example]) -> ExampleBatch:
        """Return `examples` as columns."""
        rows = list(examples)
        names = ("sentence", "word", "senses", *_OPTIONAL_COLUMNS)
        columns: dict[str, Any] = {
            column: list(map(attrgetter(name), rows))
            for column, name in zip(_COLUMNS, names, strict=True)
        }
        batch = cls(**columns, get_source=lambda index: rows[index].source)
        batch._examples = rows
        return batch

    @classmethod
    def concatenate(cls, batches: Sequence[ExampleBatch]) -> ExampleBatch:
        """Return the rows of several batches, in order."""
        return batches[0] if len(batches) == 1 else cls.from_examples(chain.from_iterable(batches))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Example]:
        return iter(self._examples) if self._examples else map(self.get_example, range(len(self)))

    def get_example(self, index: int) -> Example:
        """Return the row at `index`."""
        if self._examples:
            return self._examples[index]
        index = range(len(self))[index]
        example = Example(self.sentences[index], self.words[index], self.senses[index])
        example.source = self.get_source(index)
        for name, (column_name, _) in _OPTIONAL_COLUMNS.items():
            if (column := getattr(self, column_name)) is not None:
                setattr(example, name, column[index])
        return example

    def get_label_keys(self) -> list[tuple[str, tuple[str, ...], str | None]]:
        """Return each row's lemma (or else its word), senses and part of speech."""
        words = self.words
        if self.lemmas is not None:
            words = [lemma or word for lemma, word in zip(self.lemmas, words, strict=True)]
        return list(zip(words, self.senses, self.pos or repeat(None), strict=False))

    def get_slice(self, start: int, stop: int) -> ExampleBatch:
        """Return the rows from `start` up to `stop`."""
        get_source = self.get_source
        columns: dict[str, Any] = {
            name: column[start:stop] for name in _COLUMNS if (column := getattr(self, name))
        }
        batch = replace(self, **columns, get_source=lambda index: get_source(start + index))
        batch._examples = self._examples[start:stop]
        return batch

    def split_at_errors(self, problems: dict[int, object]) -> Iterator[ExampleBatch | CorpusError]:
        """Yield, in order, the runs of valid rows and an error for each index in `problems`."""
        start = 0
        for index in sorted(problems):
            if start < index:
                yield self.get_slice(start, index)
            yield CorpusError(f"{self.get_source(index) or 'an example'}: {problems[index]}")
            start = index + 1
        if start < len(self):
            yield self.get_slice(start, len(self)) if start else self


# A reader yields the error of a bad row and continues, so that the row can be skipped.
# It raises only when the rest of the file cannot be trusted.
ReaderItem = Example | ExampleBatch | CorpusError


def group_runs[Item](
    items: Iterable[Item], get_key: Callable[[Item], object]
) -> Iterator[list[Item]]:
    """Yield runs of up to `BATCH_SIZE` items whose keys are identical. A key of None stands alone.

    If `items` raises, the pending run is yielded first, so that errors stay in file order.
    """
    run: list[Item] = []
    run_key = None
    try:
        for item in items:
            key = get_key(item)
            if run and (key is not run_key or len(run) == BATCH_SIZE):
                yield run
                run = []
            if key is None:
                yield [item]
            else:
                run.append(item)
                run_key = key
    except Exception:
        if run:
            yield run
        raise
    if run:
        yield run
