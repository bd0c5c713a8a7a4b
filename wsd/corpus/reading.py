"""`read_corpus`, the entry point for every corpus, and the readers of Python objects."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from operator import attrgetter, is_
from typing import Any

from wsd.corpus.cells import (
    Problems,
    find_null_indices,
    format_value,
    is_null,
    parse_column,
    parse_senses,
    parse_sentence,
    parse_sentence_column,
    parse_word,
)
from wsd.corpus.corpus import Corpus
from wsd.corpus.example import BATCH_SIZE, Example, ExampleBatch, ReaderItem
from wsd.corpus.schema import CorpusSchema, Record, RecordBatch, Schema, TableItem, TupleColumns
from wsd.errors import CorpusError, UsageError

Source = str | os.PathLike[str] | Iterable[Any]
_Reader = Callable[[], Iterable[ReaderItem]]

_FLAGS = {
    "format": "--input-format",
    "word": "--word",
    "encoding": "--encoding",
    "keys": "--keys",
    "label_case": "--label-case",
    "errors": "--skip-bad-rows",
}
READING_OPTIONS = frozenset(_FLAGS)


def read_corpus(
    source: Source,
    *,
    format: str | None = None,
    word: str | None = None,
    encoding: str | None = None,
    keys: str | os.PathLike[str] | None = None,
    label_case: str | None = None,
    errors: str = "raise",
    labelled: bool = True,
) -> Corpus:
    """Return the examples of a corpus, as a stream that can be iterated again and again.

    source: a file, directory, gzip or zip file; "semcor", for NLTK's copy; a data frame;
        or Examples, predictions, (sentence, word, sense) tuples, dicts or Senseval instances.
    format: csv, tsv, jsonl, excel, parquet, inline, conllu, semcor, raganato, senseval, ufsac
        or coarsewsd. It is recognised from each file by default.
    word: the target of every row, for a source that does not name it.
    encoding: overrides the detected encoding.
    keys: the answers to Raganato or Senseval XML, if they are not beside it.
    label_case: "merge" or "keep" a word's labels that differ only in case. By default they are
        an error. Merging keeps the first spelling.
    errors: "skip" leaves bad rows out and lists them in the corpus's `skipped`.
    labelled: False also accepts examples that have no sense.

    >>> [example.senses for example in read_corpus([("He caught a bass.", "bass", "fish")])]
    [('fish',)]
    """
    if errors not in ("raise", "skip"):
        raise UsageError(f"errors must be 'raise' or 'skip', not {errors!r}")
    check_label_case(label_case)
    if word is not None and not (isinstance(word, str) and (word := word.strip())):
        raise UsageError(f"word= (--word) must be a word, not {word!r}")
    options = {
        "format": format,
        "word": word,
        "encoding": encoding,
        "keys": keys,
        "label_case": label_case,
    }
    if isinstance(source, Corpus):
        others = {"errors": errors == "skip" or None, "labelled": not labelled or None}
        _reject_unused_options(
            options | others, (), "a Corpus; give it to the call that made the Corpus"
        )
        return source
    passed_over: list[str] = []
    if isinstance(source, str | os.PathLike):
        name, reader = _open_path(source, options, labelled, passed_over)
    else:
        _reject_unused_options(options, ("word", "label_case"), "examples in memory; leave it out")
        name, reader = _open_object(source, word, labelled)
    return Corpus(reader, name, label_case=label_case, errors=errors, passed_over=passed_over)


def check_label_case(label_case: object) -> None:
    if label_case not in (None, "merge", "keep"):
        raise UsageError(f"label_case (--label-case) must be 'merge' or 'keep', not {label_case!r}")


def _reject_unused_options(options: Mapping[str, object], used: Iterable[str], target: str) -> None:
    for option, value in options.items():
        if value is not None and option not in used:
            flag = f" ({_FLAGS[option]})" if option in _FLAGS else ""
            raise UsageError(f"{option}={flag} has no effect on {target}")


def _open_path(
    source: str | os.PathLike[str], options: dict[str, Any], labelled: bool, passed_over: list[str]
) -> tuple[str, _Reader]:
    from wsd.corpus import detection
    from wsd.corpus.file import CorpusFile

    name = os.path.basename(os.path.abspath(source))
    if source == "semcor":
        _reject_unused_options(options, (), "NLTK's SemCor; leave it out")
        return name, partial(detection.read_plan, detection.plan_semcor())
    keys = options["keys"] and detection.resolve_path(os.fspath(options["keys"]))
    path = detection.resolve_path(os.fspath(source))
    file = CorpusFile(path, name, options["encoding"], options["word"], keys, labelled, passed_over)
    plan = detection.plan_path(file, options["format"])
    if names := sorted({step[1] for step in plan if isinstance(step, tuple)}):
        used = ["format", "encoding", *(o for n in names for o in detection.FORMATS[n].options)]
        _reject_unused_options(options, used, f"the {' or '.join(names)} format; leave it out")
    return name, partial(detection.read_plan, plan)


def _open_object(source: Iterable[Any], word: str | None, labelled: bool) -> tuple[str, _Reader]:
    if is_frame(source):
        return "data frame", partial(_read_object, read_frame, source, word, labelled)
    is_iterable = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    if not is_iterable or isinstance(source, Mapping | bytes) or hasattr(source, "readline"):
        raise UsageError(
            f"cannot read a corpus from {type(source).__name__}: give a path, a data frame, "
            "or a list of (sentence, word, sense) tuples"
        )
    items = list(source) if hasattr(source, "__next__") else source
    return "examples in memory", partial(_read_object, _read_items, items, word, labelled)


def _read_object(
    read: Callable[..., Iterable[TableItem | ReaderItem]],
    source: Any,
    word: str | None,
    labelled: bool,
) -> Iterator[ReaderItem]:
    schema = CorpusSchema(word, labelled)
    return schema.parse_records(read(source, schema))


def is_frame(source: object) -> bool:
    """Return whether `source` is a pandas data frame, or a compatible one such as Dask's."""
    return hasattr(source, "columns") and hasattr(source, "itertuples")


def read_frame(frame: Any, schema: Schema) -> Iterator[TableItem]:
    """Yield the rows of a data frame that are not all null, numbered by position."""
    columns = schema.resolve_columns(tuple(frame.columns), "data frame")
    is_lazy = hasattr(type(frame), "partitions")
    offset = 0
    for partition in (part.compute() for part in frame.partitions) if is_lazy else [frame]:
        cells = {index: partition.iloc[:, index].tolist() for index in set(columns.values())}
        for start in range(0, len(partition), BATCH_SIZE):
            rows = slice(start, start + BATCH_SIZE)
            row_ids = range(offset, offset + len(partition))[rows]
            chunk = {index: column[rows] for index, column in cells.items()}
            nulls = find_null_indices(chunk[columns[schema.key_field]])
            blanks = (i for i in nulls if all(map(is_null, partition.iloc[start + i])))
            yield RecordBatch(columns, chunk, "data frame, row ", row_ids).drop_rows(blanks)
        offset += len(partition)


def _read_items(items: Iterable[Any], schema: CorpusSchema) -> Iterator[TableItem | ReaderItem]:
    """Yield the rows of tuples, dicts, examples, predictions and NLTK's Senseval instances."""
    fields = ("sentence", "sense") if schema.word else ("sentence", "word", "sense")
    tuple_columns = {
        length: TupleColumns(zip(fields[:length], range(length), strict=True))
        for length in range(len(fields) - (not schema.labelled), len(fields) + 1)
    }
    is_results = hasattr(items, "to_frame")  # in which None is a row without a prediction
    for chunk_index, chunk in enumerate(batched(items, BATCH_SIZE, strict=False)):
        indices = range(start := chunk_index * BATCH_SIZE, start + len(chunk))
        records = _transpose_items(chunk, indices, tuple_columns, schema)
        if batch := records or _transpose_examples(chunk, indices, schema):
            yield batch
            continue
        for index, item in zip(indices, chunk, strict=True):
            try:
                if item is not None or not is_results:
                    yield _convert_item(item, f"item {index}", tuple_columns, schema)
            except CorpusError as error:
                yield CorpusError(f"{getattr(item, 'source', None) or f'item {index}'}: {error}")


def _transpose_items(
    items: Sequence[Any], indices: range, tuple_columns: Mapping[int, TupleColumns], schema: Schema
) -> RecordBatch | None:
    """Return `items` as one batch if they are tuples of one length or dicts with equal keys."""
    types = set(map(type, items))
    if types <= {tuple, list} and len(set(map(len, items))) == 1:
        columns = tuple_columns.get(len(items[0]))
        return RecordBatch.from_rows(columns, items, "item ", indices) if columns else None
    if types == {dict} and len(set(map(tuple, items))) == 1:
        first = schema.make_record(items[0], f"item {indices[0]}")
        if isinstance(first, Record):
            rows = list(map(tuple, map(dict.values, items)))
            return RecordBatch.from_rows(first.columns, rows, "item ", indices)
    return None


def _transpose_examples(
    items: Sequence[Any], indices: range, schema: CorpusSchema
) -> ExampleBatch | None:
    """Return `items` as one batch if they are all valid Examples."""
    if schema.word or set(map(type, items)) != {Example}:
        return None
    batch, problems = ExampleBatch.from_examples(items), Problems()
    sentences = parse_sentence_column(batch.sentences, problems)
    words = parse_column(batch.words, parse_word, problems)
    senses = parse_column(batch.senses, partial(parse_senses, labelled=schema.labelled), problems)
    if problems:
        return None
    is_unchanged = all(map(is_, sentences, batch.sentences, strict=True))
    is_unchanged &= (words, senses) == (batch.words, batch.senses)
    if is_unchanged and all(map(attrgetter("source"), items)):
        return batch
    return replace(
        batch,
        sentences=sentences,
        words=words,
        senses=senses,
        get_source=lambda index: items[index].source or f"item {indices[index]}",
    )


def _convert_item(
    item: Any, source: str, tuple_columns: Mapping[int, TupleColumns], schema: CorpusSchema
) -> TableItem | Example:
    if not isinstance(item, Example):
        if hasattr(item, "posteriors"):
            item = item.to_dict()
        elif schema.count_fields(getattr(item, "_fields", ())):
            item = item._asdict()
        if isinstance(item, Mapping):
            return schema.make_record(item, source)
        if isinstance(item, tuple | list) or getattr(item, "ndim", None) == 1:
            if len(item := tuple(item)) in tuple_columns:
                return Record(tuple_columns[len(item)], item, source)
            if len(item) != 3:
                raise CorpusError(
                    "expected (sentence, word, sense), or (sentence, sense) with word=, "
                    f"not {format_value(item)}"
                )
        elif all(hasattr(item, name) for name in ("position", "context", "word", "senses")):
            from wsd.corpus.xml_formats import convert_senseval_instance

            item = convert_senseval_instance(item, source)
        else:
            raise CorpusError(
                "expected a (sentence, word, sense) tuple, a dict or an Example, "
                f"not {format_value(item)}"
            )
    if schema.word:
        raise UsageError(f"{source} already gives the word; leave out word=")
    sentence, word = parse_sentence(item.sentence), parse_word(item.word)
    senses = parse_senses(item.senses, schema.labelled)
    if item.source and sentence is item.sentence and (word, senses) == (item.word, item.senses):
        return item
    return replace(item, sentence=sentence, word=word, senses=senses, source=item.source or source)
