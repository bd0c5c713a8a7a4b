"""The spaCy component "wsd", which sets `token._.sense` and `token._.sense_probability`.

spaCy imports this module whenever it makes a pipeline. The attributes are registered then, so that
a process can read saved documents without adding the component.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import batched, pairwise, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token

from wsd.arrays import IntArray, ObjectArray, compute_offsets, expand_ranges, to_object_array
from wsd.display.columns import Column, encode_senses, list_pieces
from wsd.errors import ModelFileError
from wsd.files import StrPath
from wsd.lexicon.sense import Sense
from wsd.model.inference import annotate_doc, validate_min_probability
from wsd.model.model import Model, load
from wsd.model.results import Results
from wsd.text.blocks import iter_blocks

_MODEL_FILE = "model.wsd"
_ATTRIBUTES = ("sense_fields", "sense_probability")
_EXTENSION_MARKER = "._."  # the first item of the keys in `Doc.user_data` that hold extensions


class _Tokens(NamedTuple):
    """The spaCy tokens of a batch of documents, apart from white space.

    texts, text_offsets: each document's text, and where it starts in their concatenation.
    starts, ends: (tokens,) offsets in that concatenation.
    documents, indices: (tokens,) each one's document, and its `Token.idx` there.
    tags: (tokens,) its part of speech or "". None if no token has one.
    """

    texts: list[str]
    text_offsets: IntArray
    starts: IntArray
    ends: IntArray
    documents: IntArray
    indices: IntArray
    tags: ObjectArray | None


class Component:
    """Gives each token the sense that `annotate` finds there, following spaCy's tags if it has any.

    A model of the user's is saved with the pipeline. The default one is not, since wsd ships it.
    """

    def __init__(self, path: str | None, min_probability: float) -> None:
        validate_min_probability(min_probability)
        self.min_probability, self._path = min_probability, path
        self._custom_model: Model | None = None
        # A saved pipeline is made from its config, whose path may be gone, before its data is read.
        with suppress(ModelFileError):
            self._custom_model = load(path) if path else None

    @property
    def _model(self) -> Model:
        """The model that answers. spaCy reads anything named `model` before it loads the data."""
        if self._custom_model is None and self._path:
            self._custom_model = load(self._path)
        return self._custom_model or load()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        """Annotate documents a batch at a time. Every token of a multiword gets its sense."""
        model = self._model
        for batch in batched(docs, batch_size):
            for doc in batch:
                _clear_senses(doc)
            tokens = _read_tokens(batch, model)
            texts = ((str(index), [text]) for index, text in enumerate(tokens.texts))
            for block, names in iter_blocks(texts, model.reach):
                origins = tokens.text_offsets.take(list(map(int, names)))
                if tokens.tags is not None:
                    shifts = block.expand_to_tokens(block.shifts + origins.take(block.documents))
                    owners = tokens.starts.searchsorted(block.starts + shifts, "right") - 1
                    block = replace(block, tags=tokens.tags.take(owners))
                results = annotate_doc(model, block, self.min_probability)
                _store_senses(batch, tokens, results, origins)
            yield from batch

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """Save the user's model in a directory."""
        Path(path).mkdir(exist_ok=True)
        if self._custom_model or self._path:
            self._model.save(Path(path, _MODEL_FILE))
        else:
            Path(path, _MODEL_FILE).unlink(missing_ok=True)

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model that `to_disk` saved, if it saved one."""
        if (file := Path(path, _MODEL_FILE)).exists():
            self._custom_model = load(file)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the file of the user's model, or nothing for the default one."""
        with TemporaryDirectory() as directory:
            self.to_disk(directory)
            file = Path(directory, _MODEL_FILE)
            return file.read_bytes() if file.exists() else b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model that `to_bytes` returned, if it returned one."""
        with TemporaryDirectory() as directory:
            if data:
                Path(directory, _MODEL_FILE).write_bytes(data)
            return self.from_disk(directory)


@Language.factory(
    "wsd",
    default_config={"model": None, "min_probability": 0.0},
    assigns=["token._.sense", "token._.sense_probability"],
)
def make_component(
    nlp: Language, name: str, model: str | None, min_probability: float
) -> Component:
    """Return the component, with the model at that path or the default one."""
    _register_attributes(force=True)
    return Component(model, min_probability)


def _read_tokens(docs: tuple[Doc, ...], model: Model) -> _Tokens:
    tables = [doc.to_array(["IDX", "LENGTH", "IS_SPACE", "POS", "TAG"]) for doc in docs]
    table = np.concatenate([part.reshape(-1, 5) for part in tables])
    documents = np.arange(len(docs)).repeat(list(map(len, docs)))
    indices, lengths = table[:, :2].T.astype(np.int64)
    texts, starts = [doc.text for doc in docs], indices.copy()
    for document, doc in enumerate(() if model.lexicon.english else docs):
        if doc.has_annotation("LEMMA"):
            words, rows = [_choose_form(token, model) for token in doc], documents == document
            pieces = [word + token.whitespace_ for word, token in zip(words, doc, strict=True)]
            texts[document], lengths[rows] = "".join(pieces), list(map(len, words))
            starts[rows] = compute_offsets(list(map(len, pieces)))[:-1]
    text_offsets = compute_offsets(list(map(len, texts)))
    starts += text_offsets.take(documents)
    is_kept, tags = table[:, 2] == 0, None
    if (symbols := np.where(table[:, 3], table[:, 3], table[:, 4])[is_kept]).any():
        names = Column.from_integers(symbols).map_values(docs[0].vocab.strings.__getitem__)
        tags = to_object_array(names.to_list())
    starts, lengths, documents, indices = np.array([starts, lengths, documents, indices])[
        :, is_kept
    ]
    return _Tokens(texts, text_offsets, starts, starts + lengths, documents, indices, tags)


def _choose_form(token: Token, model: Model) -> str:
    """Return a token of another language, or its lemma if only that is one of the model's words."""
    is_custom = model.resolver.is_custom
    is_inflected = token.lemma_ and is_custom(token.lemma_) and not is_custom(token.text)
    return token.lemma_ if is_inflected else token.text


def _store_senses(
    docs: tuple[Doc, ...], tokens: _Tokens, results: Results, origins: IntArray
) -> None:
    """Set the attributes of each token that overlaps a word. `origins` locate the block's texts."""
    rows, spans = list_pieces(results)
    documents = results.targets.doc.documents.take(results.targets.sentences.take(rows))
    starts, ends = spans + origins.take(documents)
    firsts = tokens.ends.searchsorted(starts, "right")
    covered, pieces = expand_ranges(firsts, tokens.starts.searchsorted(ends) - firsts)
    covered, unique = np.unique(covered, return_index=True)  # a token may hold two words
    rows, indices = rows.take(pieces.take(unique)), tokens.indices.take(covered).tolist()
    # Plain values, so that a Doc can still be serialised and sent to another process.
    fields = encode_senses(results).map_values(lambda sense: tuple(sense.fields))
    columns = fields.take(rows).to_list(), results.probabilities.take(rows).tolist()
    owners, bounds = np.unique(tokens.documents.take(covered), return_index=True)
    for owner, (first, last) in zip(owners, pairwise([*bounds, len(rows)]), strict=True):
        for name, values in zip(_ATTRIBUTES, columns, strict=True):
            keys = zip(repeat(_EXTENSION_MARKER), repeat(name), indices[first:last], repeat(None))
            docs[owner].user_data.update(zip(keys, values[first:last], strict=True))


def _clear_senses(doc: Doc) -> None:
    prefixes = [(_EXTENSION_MARKER, name) for name in _ATTRIBUTES]
    for key in [key for key in doc.user_data if isinstance(key, tuple) and key[:2] in prefixes]:
        del doc.user_data[key]


def _get_sense(token: Token) -> Sense | None:
    fields = token._.sense_fields
    return Sense.from_fields(*fields) if fields else None


def _register_attributes(*, force: bool) -> None:
    """Register the attributes. Without `force`, the program keeps any of its own by these names."""
    for name in _ATTRIBUTES:
        if force or not Token.has_extension(name):
            Token.set_extension(name, default=None, force=True)
    if force or not Token.has_extension("sense"):
        Token.set_extension("sense", getter=_get_sense, force=True)


_register_attributes(force=False)
