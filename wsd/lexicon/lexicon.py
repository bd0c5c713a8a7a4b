"""The lexicon as a whole, and the files that ship with the package."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from wsd.arrays import Cache
from wsd.errors import UsageError
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.lexemes import LexemeTable
from wsd.lexicon.morphology import AnyMorphology, ListedMorphology, Morphology
from wsd.lexicon.tagger import Tagger
from wsd.lexicon.vectors import Embeddings, SenseVectors, WordVectors
from wsd.storage import deserialize_dataclass, map_file

DATA_DIRECTORY = Path(__file__).parent.parent / "data"
MORPHOLOGY_FILE = "morphology.wsd"
TAGGER_FILE = "tagger.wsd"
LEXEMES_FILE = "lexemes.wsd"
EMBEDDINGS_FILE = "embeddings.wsd"
GENERIC_LEXEMES_FILE = "generic.wsd"  # for any language: only stops, and shapes


@dataclass(frozen=True, eq=False)
class Lexicon:
    """What is known before training. For a language other than English, that is next to nothing.

    A saved model brings its own `embeddings`. The rest finds words, and is the installed release's.
    """

    lexemes: LexemeTable
    english: Morphology | None = None
    tagger: Tagger | None = None
    embeddings: Embeddings = field(default_factory=Embeddings)
    installed_embeddings: Embeddings = field(default_factory=Embeddings)

    @cached_property
    def morphology(self) -> AnyMorphology:
        """What says which forms are forms of one word."""
        return self.english or ListedMorphology()

    @property
    def inventory(self) -> Inventory:
        """WordNet's words and senses, of an English lexicon."""
        assert self.english
        return self.english.inventory

    @property
    def word_vectors(self) -> WordVectors:
        """The word vectors, of a lexicon that has them."""
        assert self.embeddings.word_vectors
        return self.embeddings.word_vectors

    @property
    def sense_vectors(self) -> SenseVectors:
        """The sense vectors, of a lexicon that has them."""
        assert self.embeddings.sense_vectors
        return self.embeddings.sense_vectors

    @property
    def stop_words(self) -> frozenset[str]:
        """The language's function words."""
        return self.english.grammar.stop_words if self.english else frozenset()


def load_lexicon(language: str | None = "en") -> Lexicon:
    """Return the shipped lexicon for "en", or the generic one for None. It is read on first use."""
    if language not in ("en", None):
        raise UsageError(f"language must be 'en', or None for any other, not {language!r}")
    return _LEXICONS[language]


def read_lexicon(directory: Path) -> Lexicon:
    """Return the English lexicon whose files are in a directory."""
    embeddings = _map_dataclass(Embeddings, directory / EMBEDDINGS_FILE)
    return Lexicon(
        _map_dataclass(LexemeTable, directory / LEXEMES_FILE),
        _map_dataclass(Morphology, directory / MORPHOLOGY_FILE),
        _map_dataclass(Tagger, directory / TAGGER_FILE),
        embeddings,
        embeddings,
    )


def _map_dataclass[Record](cls: type[Record], path: Path) -> Record:
    return deserialize_dataclass(cls, map_file(path))


def _read_shipped_lexicon(language: str | None) -> Lexicon:
    if language:
        return read_lexicon(DATA_DIRECTORY)
    return Lexicon(_map_dataclass(LexemeTable, DATA_DIRECTORY / GENERIC_LEXEMES_FILE))


_LEXICONS = Cache(_read_shipped_lexicon)
