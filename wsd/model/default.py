"""The default model's methods, as functions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from wsd.lexicon.sense import Sense
from wsd.model.model import load
from wsd.model.prediction import Annotation, Prediction, Predictions, SenseNames
from wsd.text.tokenizer import Span, Text

if TYPE_CHECKING:
    from wsd.corpus.example import Example
    from wsd.model.concordance import Concordance, Texts


def disambiguate(
    sentence: Text,
    word: str,
    *,
    pos: str | None = None,
    occurrence: int = 0,
    span: Span | None = None,
    among: SenseNames | None = None,
) -> Prediction:
    """Return the posteriors of a word's senses in a sentence. See `Model.disambiguate`."""
    return load().disambiguate(
        sentence, word, pos=pos, occurrence=occurrence, span=span, among=among
    )


def disambiguate_many(
    items: Iterable[Example | tuple[Text, str]], *, errors: Literal["raise", "none"] = "raise"
) -> Predictions:
    """Return a prediction for each (sentence, word) pair or Example, or None where allowed."""
    return load().disambiguate_many(items, errors=errors)


def annotate(
    text: str, *, min_probability: float = 0.0, words: Iterable[str] | None = None
) -> Annotation:
    """Return a prediction for each content word or multiword of raw text, or for some, in order."""
    return load().annotate(text, min_probability=min_probability, words=words)


def sense_at(text: str, offset: int) -> Prediction | None:
    """Return what `annotate` has at a character, or None. Only the text nearby is read."""
    return load().sense_at(text, offset)


def concordance(text: Texts, word: str) -> Concordance:
    """Return a word's uses by sense, in strings, files or folders. See `Model.concordance`."""
    return load().concordance(text, word)


def senses(word: str, pos: str | None = None) -> list[Sense]:
    """Return the WordNet senses of every word that this form may be."""
    return load().senses(word, pos)


def sense(id: str) -> Sense:
    """Return the WordNet sense with this key, or the one that this synset is named after."""
    return load().sense(id)
