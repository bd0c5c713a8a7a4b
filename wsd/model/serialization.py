"""The tree that a model file holds, and the errors of reading one."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from wsd import storage
from wsd.classifiers.base import Classifier
from wsd.classifiers.informed import SCORERS, InformedClassifier
from wsd.classifiers.textbook import TextbookClassifier
from wsd.errors import ModelFileError, UsageError
from wsd.lexicon.custom import CustomLexeme
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexicon import Lexicon, load_lexicon
from wsd.lexicon.vectors import Embeddings
from wsd.storage import FORMAT, Tree, deserialize_dataclass, serialize_dataclass

if TYPE_CHECKING:
    from wsd.files import StrPath

# A file omits these fields where they have their default values, so those are part of the format.
_OPTIONAL_SCORER_FIELDS = ("nearest", "patterns", "form")
_OPTIONAL_LEXEME_FIELDS = ("forms", "extends_wordnet", "definitions")


def select_embeddings(dictionary: Dictionary, classifier: Classifier) -> Embeddings:
    """Return the embeddings that a model's scores depend on."""
    if not isinstance(classifier, InformedClassifier):
        return Embeddings()
    embeddings = replace(dictionary.lexicon.embeddings, idioms=None)
    return embeddings if dictionary.has_wordnet else replace(embeddings, sense_vectors=None)


def serialize_lexicon(
    dictionary: Dictionary, classifier: Classifier, *, by_reference: bool = False
) -> Tree:
    """Return a model's language and embeddings.

    by_reference: give only the edition of the installed embeddings, which every process has.
    """
    lexicon, embeddings = dictionary.lexicon, select_embeddings(dictionary, classifier)
    is_installed = lexicon.english and embeddings.edition == lexicon.installed_embeddings.edition
    tree: Tree | int | None = None
    if embeddings.word_vectors:
        is_reference = by_reference and is_installed
        tree = embeddings.edition if is_reference else serialize_dataclass(embeddings)
    return {"language": "en" if lexicon.english else None, "embeddings": tree}


def deserialize_lexicon(tree: Tree) -> Lexicon:
    """Undo `serialize_lexicon`."""
    lexicon, embeddings = load_lexicon(tree["language"]), tree["embeddings"]
    if embeddings is None:
        return replace(lexicon, embeddings=Embeddings())
    if not isinstance(embeddings, int):
        return replace(lexicon, embeddings=deserialize_dataclass(Embeddings, embeddings))
    if embeddings != lexicon.embeddings.edition:
        raise UsageError(
            "this model was pickled by another release of wsd: "
            "install the same one here, or pass the model with save() and load()"
        )
    return lexicon


def serialize_model(dictionary: Dictionary, classifier: Classifier, training: Any) -> Tree:
    """Return what a file holds of a model, apart from its lexicon."""
    tree = {"name": classifier.name} | serialize_dataclass(classifier)
    if isinstance(classifier, InformedClassifier):
        tree["scorers"] = {
            name: _omit_defaults(serialize_dataclass(scorer), _get_scorer_defaults(name))
            for name, scorer in classifier.scorers.items()
        }
    defaults = _get_lexeme_defaults()
    customs = [_omit_defaults(serialize_dataclass(c), defaults) for c in dictionary.customs]
    return {
        "dictionary": {"has_wordnet": dictionary.has_wordnet, "customs": customs},
        "classifier": tree,
        "training": serialize_dataclass(training),
    }


def deserialize_dictionary(tree: Tree, lexicon: Lexicon) -> Dictionary:
    """Undo the "dictionary" of `serialize_model`."""
    defaults = _get_lexeme_defaults()
    customs = [deserialize_dataclass(CustomLexeme, defaults | custom) for custom in tree["customs"]]
    return Dictionary(lexicon, tree["has_wordnet"], customs)


def deserialize_classifier(tree: Tree) -> Classifier:
    """Undo the "classifier" of `serialize_model`."""
    if tree["name"] != InformedClassifier.name:
        return deserialize_dataclass(TextbookClassifier, tree)
    scorers = {
        name: deserialize_dataclass(SCORERS[name], _get_scorer_defaults(name) | scorer)
        for name, scorer in tree["scorers"].items()
    }
    return InformedClassifier(scorers, tree["weights"], tree["weight_sets"], tree["word_evidence"])


@cache
def _get_scorer_defaults(name: str) -> Tree:
    tree = serialize_dataclass(SCORERS[name]())
    return {field: tree[field] for field in _OPTIONAL_SCORER_FIELDS if field in tree}


def _get_lexeme_defaults() -> Tree:
    tree = serialize_dataclass(CustomLexeme("", {}))
    return {field: tree[field] for field in _OPTIONAL_LEXEME_FIELDS}


def _omit_defaults(tree: Tree, defaults: Tree) -> Tree:
    return {
        field: value
        for field, value in tree.items()
        if field not in defaults or value != defaults[field]
    }


def write_model(tree: Tree, path: StrPath, *, overwrite: bool = False) -> None:
    """Write a model's tree atomically."""
    from wsd.files import OutputKind, write_output

    content = storage.encode_tree(tree)
    with write_output(path, OutputKind.MODEL, overwrite=overwrite) as temporary_path:
        temporary_path.write_bytes(content)


def read_model[Model](path: StrPath, deserialize: Callable[[Tree], Model]) -> Model:
    """Return what a function makes of a file's tree, or raise `ModelFileError`."""
    from safetensors import SafetensorError

    name = os.fspath(path)
    _check_readable(name)
    try:
        manifest, tensors = storage.read_file(name)
        if type(version := manifest["format"]) is not int or version < 1:
            raise ValueError("the format is not a version number")
        if version < FORMAT:
            from wsd.model.migrations import migrate_file

            return deserialize(migrate_file(manifest, tensors))
        if version == FORMAT:
            return deserialize(storage.verify_tree(manifest, tensors))
    except OSError as error:
        raise ModelFileError(f"{name} cannot be read: {error}") from error
    except (
        SafetensorError,
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelFileError(
            f"{name} is not a whole wsd model: it is cut short, damaged or another kind of file. "
            "Copy it or train it again"
        ) from error
    raise ModelFileError(
        f"{name} is in model format {version}, and this release reads up to {FORMAT}: upgrade wsd"
    )


def _check_readable(name: str) -> None:
    """Say why a file cannot be opened, since safetensors calls every such file missing."""
    try:
        with open(name, "rb"):
            pass
    except FileNotFoundError:
        raise ModelFileError(
            f"{name}: no such file. Make a model with `wsd train CORPUS -o FILE`"
        ) from None
    except OSError as error:
        raise ModelFileError(
            f"{name} cannot be read ({error.strerror}): name a model file that you may read"
        ) from None
