"""A replacement for `nltk.wsd.lesk`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import nltk.wsd
from nltk.corpus import wordnet

import wsd
from wsd.lexicon import nltk_data


def lesk(
    context_sentence: Iterable[str],
    ambiguous_word: str,
    pos: str | None = None,
    synsets: Iterable[Any] | None = None,
    lang: str = "eng",
) -> Any:
    """Return the default model's choice among NLTK's candidates, or None if there are none.

    As in NLTK, the candidates are `synsets`, or else the word's in `nltk.corpus.wordnet`, and
    `pos` keeps those whose `pos()` is exactly that. The context need not contain the word. If the
    model knows none of them as a sense of the word, NLTK's own `lesk` chooses.
    """
    if lang != "eng":
        raise wsd.UsageError(f"the default model is English, so lang must be 'eng', not {lang!r}")
    tokens = (
        context_sentence.split() if isinstance(context_sentence, str) else list(context_sentence)
    )
    given = _find_synsets(ambiguous_word) if synsets is None else synsets
    candidates = [synset for synset in given if not pos or synset.pos() == pos]
    if not candidates:
        return None
    # Sense keys, unlike offsets and names, mean the same in other versions of WordNet.
    by_key = {lemma.key(): synset for synset in candidates for lemma in synset.lemmas()}
    for key in _rank_sense_keys(tokens, ambiguous_word, pos or None):
        if key in by_key:
            return by_key[key]
    return nltk.wsd.lesk(tokens, ambiguous_word, synsets=candidates)


def _find_synsets(word: str) -> list[Any]:
    with nltk_data.get_reader_lock():
        try:
            return list(wordnet.synsets(word))
        except (LookupError, *nltk_data.READ_ERRORS):
            nltk_data.locate_corpus("wordnet")  # raises an error that names the cause and the fix
            raise


def _rank_sense_keys(tokens: list[str], word: str, pos: str | None) -> list[str]:
    for sentence in (tokens, [*tokens, word]):
        with suppress(wsd.UnknownWordError, wsd.TargetNotFoundError):
            return list(wsd.disambiguate(sentence, word, pos=pos).posteriors)
    return []
