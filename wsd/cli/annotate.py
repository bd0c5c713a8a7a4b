"""`wsd annotate` and `wsd concordance`, which read documents."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from wsd.cli.output import get_terminal_width, print_output, print_warning
from wsd.corpus import Example, read_corpus
from wsd.display.escaping import escape_control_characters
from wsd.display.html import MAX_TOOLTIP_ROWS
from wsd.display.writers import OUTPUT_FORMATS, AnnotatedBlock, FormatOptions
from wsd.documents import Document, read_documents
from wsd.errors import CorpusError, UsageError
from wsd.lexicon import nltk_data
from wsd.model.explanation import iter_evidence_tables
from wsd.model.inference import annotate_doc, validate_min_probability
from wsd.model.model import Model, load
from wsd.model.prediction import group_predictions
from wsd.pipeline.finder import WordFilter
from wsd.progress import track_progress
from wsd.text.blocks import Block, iter_blocks

_SENTENCES_PER_BLOCK = 200  # of marked instances


class _InstanceBlock(NamedTuple):
    """The marked instances of some sentences of an XML file, with each one's sentence number."""

    name: str
    examples: list[Example]
    sentence_numbers: list[int]


@dataclass(frozen=True)
class _Annotator:
    """Turns blocks into output, in this process or in a worker."""

    model_path: str | None
    format_name: str
    options: FormatOptions
    min_probability: float
    words: list[str] | None

    @cached_property
    def model(self) -> Model:
        return load(self.model_path)

    @cached_property
    def word_filter(self) -> WordFilter | None:
        return WordFilter(self.model.resolver, self.words) if self.words else None

    def __reduce__(self) -> tuple[type[_Annotator], tuple[object, ...]]:
        return _Annotator, tuple(getattr(self, name) for name in self.__match_args__)

    def format_block(self, task: tuple[int, Block | _InstanceBlock]) -> str:
        """Return the output for a block, given its index."""
        index, block = task
        parts = (
            [self._annotate_text(index, block)]
            if isinstance(block, Block)
            else self._annotate_instances(index, block)
        )
        format_block = OUTPUT_FORMATS[self.format_name].format_block
        return "".join([format_block(part, self.options) for part in parts])

    def _annotate_text(self, index: int, block: Block) -> AnnotatedBlock:
        shows_evidence = OUTPUT_FORMATS[self.format_name].shows_evidence
        results = annotate_doc(
            self.model,
            block.doc,
            self.min_probability,
            self.word_filter,
            best_only=not shows_evidence,
        )
        return AnnotatedBlock(
            index,
            results,
            block.names,
            results.targets.doc.documents.take(results.targets.sentences),
            results.sentence_numbers,
            block.doc,
            evidence=iter_evidence_tables(results, max_rows=MAX_TOOLTIP_ROWS),
        )

    def _annotate_instances(self, index: int, block: _InstanceBlock) -> Iterator[AnnotatedBlock]:
        predictions = self.model.disambiguate_many(block.examples, errors="none")
        senses = [sense for word in self.words or () for sense in self.model.senses(word)]
        rows = [
            row
            for row, p in enumerate(predictions)
            if p and p.probability >= self.min_probability and (not senses or p.sense in senses)
        ]
        for results in group_predictions(map(predictions.__getitem__, rows)):
            own_rows, rows = rows[: len(results)], rows[len(results) :]
            numbers = np.take(block.sentence_numbers, own_rows)
            ids = [str(block.examples[row].id) for row in own_rows]
            yield AnnotatedBlock(
                index, results, [block.name], np.zeros_like(numbers), numbers, ids=ids
            )


def run_annotate(options: Namespace) -> None:
    """Print the senses of the documents' words, in order."""
    if options.jobs < 1:
        raise UsageError(f"--jobs must be 1 or more, not {options.jobs}")
    validate_min_probability(options.min_probability)
    format_name = options.format or ("table" if sys.stdout.isatty() else "jsonl")
    if options.definitions:
        if format_name in ("keys", "text"):
            raise UsageError(f"--format {format_name} has no field for --definitions: drop one")
        nltk_data.locate_corpus("wordnet")
    documents = _find_documents(options)
    if format_name == "text":
        _print_prose(documents)
        return
    format_options = FormatOptions(options.definitions, get_terminal_width())
    annotator = _Annotator(
        options.model, format_name, format_options, options.min_probability, options.words
    )
    for word in options.words or ():
        annotator.model.senses(word)  # raises for a word that the model lacks
    tasks = enumerate(_iter_input_blocks(documents, format_name, annotator.model.reach))
    outputs: Iterator[str] = map(annotator.format_block, tasks)
    if options.jobs > 1:
        from wsd.cli.workers import map_in_workers

        outputs = map_in_workers(annotator.format_block, tasks, options.jobs)
    # Nothing is printed until the first block has been read, which is where most errors arise.
    output_format = OUTPUT_FORMATS[format_name]
    print_output(output_format.format_header(format_options) + next(outputs, ""), end="")
    for output in outputs if sys.stdout.isatty() else track_progress(outputs, "Annotating blocks"):
        print_output(output, end="")
    print_output(output_format.footer, end="")


def run_concordance(options: Namespace) -> None:
    """Print how a word's senses are distributed in the documents, and its lines."""
    if options.lines is not None:
        if options.format in ("csv", "jsonl"):
            raise UsageError(f"--format {options.format} holds every use: leave out --lines")
        if options.lines < 0:
            raise UsageError(f"--lines must be 0 or more, not {options.lines}")
    documents = track_progress(_find_documents(options), "Reading files")
    concordance = load(options.model).concordance(documents, options.word)
    output = concordance.format_output(options.format, options.lines, get_terminal_width())
    print_output(output, end="")


def _find_documents(options: Namespace) -> Iterator[Document]:
    """Return the documents in a command's files and directories, or else standard input."""
    documents = read_documents(
        options.files or ["-"],
        format=options.input_format,
        encoding=options.encoding,
        report=print_warning,
    )
    return filter(_is_distinct_from_output, documents)


def _is_distinct_from_output(document: Document) -> bool:
    """Return False for the output file inside an input directory. Raise if the user named it."""
    with suppress(OSError):
        output = os.fstat(sys.stdout.fileno())
        source = os.fstat(0) if document.name == "-" else os.stat(document.name)
        if stat.S_ISREG(output.st_mode) and os.path.samestat(source, output):
            if document.in_directory:
                return False
            raise UsageError(
                f"{document.display_name} is also the output: send that to another file"
            )
    return True


def _print_prose(documents: Iterable[Document]) -> None:
    """Print the text that offsets count. It is escaped only for a terminal."""
    for document in documents:
        for piece in document.pieces():
            text = escape_control_characters(piece, keep="\n\t") if sys.stdout.isatty() else piece
            print_output(text, end="")


def _iter_input_blocks(
    documents: Iterable[Document], format_name: str, reach: int
) -> Iterator[Block | _InstanceBlock]:
    for is_xml, group in groupby(documents, key=lambda document: document.format == "raganato"):
        if is_xml:
            for document in group:
                yield from _iter_instance_blocks(document, format_name)
        else:
            yield from iter_blocks(
                ((document.name, document.pieces()) for document in group), reach
            )


def _iter_instance_blocks(document: Document, format_name: str) -> Iterator[_InstanceBlock]:
    with document.handle_read_errors():
        if format_name in ("conllu", "html"):
            raise CorpusError(
                f"--format {format_name} needs raw text: for XML use keys, jsonl, csv or table"
            )
        corpus = read_corpus(
            document.name, format="raganato", encoding=document.encoding, labelled=False
        )
        groups = groupby(corpus.iter_unchecked(), key=attrgetter("sentence"))
        for sentences in batched(enumerate(list(g) for _, g in groups), _SENTENCES_PER_BLOCK):
            examples = [example for _, group in sentences for example in group]
            numbers = [number for number, group in sentences for _ in group]
            yield _InstanceBlock(document.name, examples, numbers)
