"""One word's uses in a user's texts, by sense."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import IOBase
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import encode_categories
from wsd.corpus.reading import is_frame
from wsd.display.columns import Column, encode_senses
from wsd.display.concordance import format_fragment, format_page, format_text
from wsd.display.records import (
    COLUMNS,
    Records,
    concatenate_records,
    format_csv,
    format_csv_header,
    format_jsonl,
    make_frame,
    make_records,
)
from wsd.documents import Document, read_documents
from wsd.documents.document import STANDARD_INPUT
from wsd.errors import UsageError
from wsd.files import OutputKind, StrPath, write_output
from wsd.lexicon.sense import Sense
from wsd.model.inference import annotate_doc
from wsd.model.prediction import Prediction, Predictions, make_predictions
from wsd.model.results import Results
from wsd.model.scoring import FittedModel
from wsd.pipeline.finder import WordFilter
from wsd.text.blocks import iter_blocks
from wsd.text.tokenizer import normalize_phrase

OneText = str | os.PathLike[str] | Document
Texts = OneText | Iterable[OneText] | Mapping[Any, str]

_FORMATS_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".html": "html", ".txt": "table"}


class Use(NamedTuple):
    """An occurrence of the word, and the name of its file or text."""

    file: str
    prediction: Prediction


class Concordance(Sequence[Prediction]):
    """The predictions for one `word`: the commonest sense's first, each sense's in order of text.

    senses: all that the word may have, outside multiwords.
    by_sense: the uses of each sense that occurs.
    """

    columns = ("file", "sentence", *COLUMNS, "keyword")

    def __init__(
        self, word: str, senses: Sequence[Sense], blocks: Sequence[tuple[Results, Column]]
    ) -> None:
        """`blocks` are consecutive results, each with a column of their file names."""
        self.word, self.senses, self._blocks = word, senses, blocks
        column = Column.concatenate([encode_senses(results) for results, _ in blocks])
        distinct, codes = encode_categories(column.values)
        codes = codes.take(column.get_codes())
        _, first_rows, counts = np.unique(codes, return_index=True, return_counts=True)
        ranking = np.lexsort((first_rows, -counts))
        self._order = ranking.argsort().take(codes).argsort(stable=True)
        predictions = chain.from_iterable(make_predictions(results) for results, _ in blocks)
        self._predictions = Predictions(Column(list(predictions), self._order).to_list())
        files = Column.concatenate([names for _, names in blocks]).take(self._order)
        uses = map(Use, files.to_list(), self._predictions, strict=True)
        self.by_sense = {distinct[code]: list(islice(uses, counts.item(code))) for code in ranking}

    def __len__(self) -> int:
        return len(self._predictions)

    def __getitem__(self, index: Any) -> Any:
        return self._predictions[index]

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self._predictions)

    @property
    def counts(self) -> dict[Sense, int]:
        """How many uses each sense has, commonest first."""
        return {sense: len(uses) for sense, uses in self.by_sense.items()}

    def to_frame(self) -> Any:
        """Return a pandas data frame with a row for each use."""
        return make_frame(self._make_records())

    def format_output(
        self, format: str, line_count: int | None = None, width: int | None = None
    ) -> str:
        """Return what `wsd concordance` prints as "table", "html", "csv" or "jsonl".

        line_count, width: how many lines of each sense the first two show, and a table's columns.
        """
        if format == "table":
            return format_text(self, line_count, width) + "\n"
        if format == "html":
            return format_page(self, line_count)
        if format == "jsonl":
            return format_jsonl(self._make_records())
        table = format_csv_header(self.columns) + format_csv(self._make_records())
        # Without a byte-order mark, Excel decodes UTF-8 as the system's code page.
        return table if table.isascii() else f"\ufeff{table}"

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write what `wsd concordance` would print to a .csv, .jsonl, .html or .txt file.

        overwrite: replace an existing file even if it may hold corrections.
        """
        format = _FORMATS_BY_SUFFIX.get(os.path.splitext(path)[1].lower())
        if not format:
            suffixes = ", ".join(_FORMATS_BY_SUFFIX)
            raise UsageError(f"cannot tell a format from {path}: end it in {suffixes}")
        kind = OutputKind.CONCORDANCE_PAGE if format == "html" else OutputKind.EDITABLE
        with write_output(path, kind, overwrite=overwrite) as temporary_path:
            temporary_path.write_bytes(self.format_output(format).encode(errors="backslashreplace"))

    def __repr__(self) -> str:
        return format_text(self)

    def _repr_html_(self) -> str:
        return format_fragment(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Concordance, (self.word, self.senses, self._blocks)

    def _make_records(self) -> Records:
        keywords = {sense: self._find_keyword(sense) for sense in self.by_sense}
        parts = [
            make_records(results)
            | {
                "file": files,
                "sentence": Column(results.sentence_numbers.tolist()),
                "keyword": encode_senses(results).map_values(keywords.__getitem__),
            }
            for results, files in self._blocks
        ]
        records = concatenate_records(parts, self.columns)
        return {name: column.take(self._order) for name, column in records.items()}

    def _find_keyword(self, sense: Sense) -> str:
        """Return the lemma that a custom label is for, if it replaces this sense in a row."""
        lemmas = {normalize_phrase(other.lemma): other.lemma for other in self.senses}
        phrase = normalize_phrase(sense.lemma)
        contained = (lemma for own, lemma in lemmas.items() if f" {own} " in f" {phrase} ")
        return lemmas.get(normalize_phrase(self.word)) or next(contained, self.senses[0].lemma)


def make_concordance(
    model: FittedModel, senses: list[Sense], texts: Texts, word: str
) -> Concordance:
    """Return a word's uses in some texts. One inside a multiword has that multiword's sense."""
    word_filter, blocks = WordFilter(model.resolver, [word], in_multiwords=True), []
    for doc, names in iter_blocks(_iter_documents(texts), model.classifier.window.reach):
        if len(results := annotate_doc(model, doc, word_filter=word_filter)):
            documents = results.targets.doc.documents.take(results.targets.sentences)
            blocks.append((results, Column(names, documents)))
    if not blocks and isinstance(texts, str) and os.path.exists(texts):
        raise UsageError(f"a string is the text itself: to read that file, give Path({texts!r})")
    return Concordance(word, senses, blocks)


def _iter_documents(texts: Texts) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield the name and the pieces of each text. A string among several is named by its index."""
    items: Iterable[tuple[object, object]]
    if isinstance(texts, str | os.PathLike | Document):
        items = [(STANDARD_INPUT, texts)]
    elif isinstance(texts, Mapping):
        items = texts.items()
    # Bytes, an open file and a data frame are iterable too, but not over texts.
    elif (
        isinstance(texts, Iterable)
        and not isinstance(texts, bytes | IOBase)
        and not is_frame(texts)
    ):
        items = ((f"text {index}", text) for index, text in enumerate(texts))
    else:
        raise UsageError(f"give a string, a Path or a list of them, not {type(texts).__name__}")
    for name, text in items:
        if isinstance(text, str):
            yield str(name), [text]
        elif isinstance(text, Document):
            yield text.name, text.pieces()
        elif isinstance(text, os.PathLike):
            yield from ((document.name, document.pieces()) for document in read_documents(text))
        else:
            raise UsageError(f"{name} is {text!r:.60}: give a string or a Path for each text")
