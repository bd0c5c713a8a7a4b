"""A sense as callers see it, and the names of its parts of speech."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wsd.errors import UsageError

POS_LETTERS = "nvar"
POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}

_POS_BY_TAG = {
    tag: pos
    for pos, tags in {
        "n": "n noun propn nn nns nnp nnps",
        "v": "v verb aux vb vbd vbg vbn vbp vbz",
        "a": "a s j adj adjective jj jjr jjs",
        "r": "r adv adverb rb rbr rbs",
    }.items()
    for tag in tags.split()
}


def find_pos(tag: str) -> str | None:
    """Return "n", "v", "a" or "r" for a WordNet, Universal or Penn tag, and None for any other."""
    return _POS_BY_TAG.get(tag.strip().lower())


def parse_pos(tag: str) -> str:
    """Return the part of speech that a tag names, or raise `UsageError`.

    >>> [parse_pos(tag) for tag in ("s", "ADJ", "JJ", "verb")]
    ['a', 'a', 'a', 'v']
    """
    pos = find_pos(tag) if isinstance(tag, str) else None
    if pos is None:
        raise UsageError(
            f"{tag!r} is not a part of speech that has senses: "
            "use n, v, a or r, or a tag such as NOUN or VBD"
        )
    return pos


class SenseFields(NamedTuple):
    """All of a `Sense`, as plain values."""

    id: str
    lemma: str
    pos: str | None
    name: str
    number: int
    supersense: str | None
    summary: str
    offset: int | None = None
    ili: str | None = None


class Sense:
    """One meaning of a word, from WordNet 3.0 or from the labels of a user's corpus.

    It is a lazy view: all but `id` is read from the inventory on first access.
    """

    __slots__ = ("_describe", "_fields", "_id", "_index")

    def __init__(self, id: str, describe: Callable[[int], SenseFields], index: int) -> None:
        self._id, self._describe, self._index = id, describe, index
        self._fields: SenseFields | None = None

    @classmethod
    def from_fields(cls, *values: Any) -> Sense:
        """Return the sense that has these values of `SenseFields`."""
        return cls(values[0], [SenseFields(*values)].__getitem__, 0)

    @property
    def fields(self) -> SenseFields:
        """All of its attributes, as a named tuple."""
        if self._fields is None:
            self._fields = self._describe(self._index)
        return self._fields

    @property
    def id(self) -> str:
        """The sense key, or the user's label."""
        return self._id

    @property
    def lemma(self) -> str:
        """The dictionary form, with "_" for a space."""
        return self.fields.lemma

    @property
    def pos(self) -> str | None:
        """The part of speech: "n", "v", "a", "r", or None for a label that has none."""
        return self.fields.pos

    @property
    def name(self) -> str:
        """The synset's name in NLTK, or the label again."""
        return self.fields.name

    @property
    def number(self) -> int:
        """Its rank among the senses of its lemma and part of speech, from 1."""
        return self.fields.number

    @property
    def supersense(self) -> str | None:
        """WordNet's broad class, such as "noun.food". None for a user's label."""
        return self.fields.supersense

    @property
    def summary(self) -> str:
        """A few words made from synonyms and relations, which need no download."""
        return self.fields.summary

    @property
    def offset(self) -> int | None:
        """The synset's offset in WordNet 3.0."""
        return self.fields.offset

    @property
    def ili(self) -> str | None:
        """The synset's interlingual index, such as "i1"."""
        return self.fields.ili

    @property
    def definition(self) -> str:
        """WordNet's definition, without its examples, from the user's NLTK data."""
        from wsd.lexicon.definitions import get_definition  # zipfile is slow to import

        return get_definition(self._get_key())

    def synset(self) -> Any:
        """Return NLTK's Synset, from the user's NLTK data."""
        from wsd.lexicon.nltk_data import get_synset

        return get_synset(self._get_key())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sense):
            return NotImplemented
        return self is other or (self._id == other._id and self.lemma == other.lemma)

    def __hash__(self) -> int:
        return hash(self._id)

    def __str__(self) -> str:
        return self._id

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("id", "lemma", "name", "summary"))
        return f"Sense({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Sense.from_fields, tuple(self.fields)

    def _get_key(self) -> str:
        if self.supersense is None:
            raise UsageError(
                f"{self._id!r} is a label from your corpus and has no synset or definition: "
                "label with WordNet keys or synset names to have them"
            )
        return self._id
