"""Which of a model's words a form may be: in running text, or where a caller names the word.

The lexeme table holds the answer for WordNet's forms in running text. This module is consulted,
once for each distinct form, where a user's word, a tag, a long form or a query may change it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import Cache, HashIndex, compute_offsets, to_object_array
from wsd.errors import TargetNotFoundError, UnknownWordError, UsageError
from wsd.lexicon.custom import Analysis, Analyzer, has_required_case, normalize_spelling
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexemes import NO_WORD, ReadingTable
from wsd.lexicon.morphology import AnyMorphology, ListedMorphology
from wsd.lexicon.sense import POS_LETTERS, POS_NAMES, find_pos, parse_pos
from wsd.lexicon.tagger import CLASSES, NO_SENSE
from wsd.text.tokenizer import hash_text, normalize_phrase, strip_accents


class Form(NamedTuple):
    """Tokens of running text, with one space between them.

    is_case_forced: whether any word in their position would have their capitals.
    tag: another tagger's part of speech for them, or "".
    long_form: what the text says that they are an acronym for, or "".
    """

    written: str
    is_case_forced: bool = False
    tag: str = ""
    long_form: str = ""


class Query(NamedTuple):
    """A word that a caller asks about, and the tokens where it was found, as in `Form`."""

    word: str
    written: str
    is_case_forced: bool = False
    lemma: str | None = None
    pos: str | None = None
    long_form: str = ""


class Readings(NamedTuple):
    """One entry of a `ReadingTable`, whose `readings` are (word, class, odds) triples."""

    words: tuple[int, ...]
    readings: tuple[tuple[int, int, float], ...]
    no_sense_odds: float = 0.0
    excluded_senses: tuple[int, ...] = ()

    @property
    def likeliest_word(self) -> int:
        """The word that the form most often is."""
        return max((r for r in self.readings if r[0] != NO_WORD), key=lambda r: r[2])[0]


def make_readings(analyses: Sequence[Analysis], tempering: float) -> Readings:
    """Group analyses by word.

    The shares of the classes are raised to the power `tempering`, as the tagger expects. The
    analyses of one class divide its share between them.
    """
    words = tuple(dict.fromkeys(a.word for a in analyses if a.word is not None))
    class_shares = [0.0] * len(CLASSES)
    shares: dict[int, dict[int, float]] = {word: {} for word in (*words, NO_WORD)}
    for word, _, class_index, share, _ in analyses:
        if share:
            class_shares[class_index] += share
            by_class = shares[NO_WORD if word is None else word]
            by_class[class_index] = by_class.get(class_index, 0.0) + share
    odds = {
        (word, index): share * class_shares[index] ** (tempering - 1)
        for word, by_class in shares.items()
        for index, share in by_class.items()
    }
    no_sense_odds = odds.pop((NO_WORD, NO_SENSE), 0.0)
    return Readings(words, tuple((*key, value) for key, value in odds.items()), no_sense_odds)


def make_reading_table(entries: Sequence[Readings]) -> ReadingTable:
    """Return a table of these entries."""
    _, readings, no_sense_odds, excluded = zip(*entries, strict=True) if entries else [()] * 4
    words, classes, odds = list(zip(*chain.from_iterable(readings), strict=True)) or [()] * 3
    return ReadingTable(
        compute_offsets(list(map(len, readings))),
        np.array(words, np.int32),
        np.array(classes, np.uint8),
        np.array(odds, np.float32),
        np.array(no_sense_odds, np.float32),
        to_object_array(excluded) if any(excluded) else None,
    )


def hash_inflected_forms(form: str, morphology: AnyMorphology) -> set[int]:
    """Return the hashes of a superset of the forms that share a base with this one."""
    forms = set(chain.from_iterable(map(morphology.generate_forms, morphology.get_bases(form))))
    forms.add(f"{form}s")  # an acronym's plural
    if not form.isascii():
        forms.update(list(map(strip_accents, forms)))
    return set(map(hash_text, forms))


class FormResolver:
    """Resolves forms and queries to the words of one dictionary.

    in_text: the `Readings` of a `Form`, or None if it is none of the words.
    queried: the `Readings` of a `Query`. It raises a `WSDError` if there are none.
    is_spelling_sensitive: whether any word requires its capitals or its accents.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary, self.lexicon = dictionary, dictionary.lexicon
        words = {custom: word for word, custom in dictionary.custom_words.items()}
        self._analyzer = Analyzer(self.lexicon, dictionary.has_wordnet, words)
        self.in_text = Cache[Any, Readings | None](self._resolve_form, max_size=100_000)
        self.queried = Cache[Any, Readings](self._resolve_query, max_size=100_000)
        self.is_spelling_sensitive = any(c.case_mode or not c.is_english for c in words)

    @cached_property
    def morphology(self) -> AnyMorphology:
        """What says which forms are forms of one word: English's rules, or else the rows."""
        listed = self._analyzer.by_phrase.items()
        return self.lexicon.english or ListedMorphology(
            {form: [custom.phrase for custom in customs] for form, customs in listed}
        )

    @cached_property
    def custom_forms(self) -> HashIndex:
        """The hashes of a superset of the forms that start a custom word."""
        firsts = {phrase.partition(" ")[0] for phrase in self._analyzer.by_phrase}
        hashes = set[int]().union(*(hash_inflected_forms(form, self.morphology) for form in firsts))
        return HashIndex(np.array(sorted(hashes), np.int64))

    @cached_property
    def custom_multiword_sizes(self) -> dict[str, set[int]]:
        """The numbers of tokens in the custom multiwords that start with each form."""
        sizes: dict[str, set[int]] = {}
        for phrase in self._analyzer.by_phrase:
            if " " in phrase:
                sizes.setdefault(phrase.partition(" ")[0], set()).add(phrase.count(" ") + 1)
        return sizes

    def look_up(self, word: str, pos: str | None = None, lemma: str | None = None) -> Readings:
        """Return the readings of a word out of context."""
        if not isinstance(word, str):
            raise UsageError(f"the word must be a string, not {word!r:.60}")
        phrase, written, customs = normalize_phrase(word), word, self._analyzer.by_phrase
        is_wordnets = self.dictionary.has_wordnet and self.morphology.is_known(phrase)
        # With no text to go by, "us" finds a model's "US" if it has nothing closer.
        if not (is_wordnets or self.is_custom(word)) and phrase in customs:
            written = customs[phrase][0].spelling
        return self.queried[Query(word, written, lemma=lemma, pos=pos)]

    def is_custom(self, written: str, is_case_forced: bool = False) -> bool:
        """Return whether some tokens may be one of the user's words."""
        return bool(self._analyzer.find_custom(written, is_case_forced))

    def _resolve_form(self, form: Form) -> Readings | None:
        written, is_case_forced, tag, long_form = form
        phrase, customs = normalize_phrase(written), self._analyzer.find_custom(*form[:2])
        if is_case_forced and phrase in self.lexicon.stop_words:  # "May I?", or "TEA OR COFFEE"
            customs = [custom for custom in customs if not custom.case_mode]
        if not (customs or self._may_have_wordnet_sense(phrase)):
            return None
        analyses = self._analyzer.analyze_phrase(phrase, customs)
        if long_form and not customs:
            return self._restrict_to_long_form(analyses, long_form)
        if not tag:
            return self._make_readings(analyses, None)
        if not (pos := find_pos(tag)):  # only a user's word may be a function word
            return self._make_readings([analysis for analysis in analyses if analysis.custom], None)
        analyses = [analysis for analysis in analyses if analysis.allows_pos(pos)] or analyses
        total = sum(a.share for a in analyses if a.class_index != NO_SENSE)
        analyses = [
            a if a.class_index == NO_SENSE else a._replace(share=a.share / total) for a in analyses
        ]
        return self._make_readings(analyses, pos)

    def _may_have_wordnet_sense(self, phrase: str) -> bool:
        """Return whether running text can mean a WordNet word: not "a", nor a lone letter."""
        if not (self.dictionary.has_wordnet and (english := self.lexicon.english)):
            return False
        is_letter = len(phrase) < 2 and not phrase.isdigit()
        return not is_letter and phrase not in english.grammar.senseless_words

    def _restrict_to_long_form(self, analyses: list[Analysis], long_form: str) -> Readings | None:
        """Return an acronym's readings with only the senses that its long form has too."""
        assert self.lexicon.english
        synsets = self.lexicon.inventory.synsets
        meant = set(synsets[self.lexicon.english.find_senses(normalize_phrase(long_form))].tolist())
        for analysis in analyses:
            senses = (
                () if analysis.word is None else self.dictionary.get_sense_indices(analysis.word)
            )
            excluded = tuple(sense for sense in senses if synsets[sense] not in meant)
            if len(excluded) < len(senses) and (readings := self._make_readings([analysis], None)):
                return readings._replace(excluded_senses=excluded)
        return None

    def _resolve_query(self, fields: Query) -> Readings:
        query = Query(*fields)
        if not (isinstance(query.lemma or "", str) and isinstance(query.pos or "", str)):
            raise UsageError(
                f"lemma and pos must be strings, not {query.lemma!r} and {query.pos!r}"
            )
        name = query.lemma or query.word
        named, pos = self._analyze_name(name), None if query.pos is None else parse_pos(query.pos)
        if pos:
            named = _filter_by_pos(named, name, pos)
        customs = self._analyzer.find_custom(query.written, query.is_case_forced)
        in_text = self._analyzer.analyze_phrase(normalize_phrase(query.written), customs)
        chosen = self._prefer_exact_spelling(_choose_analyses(query, named, in_text), name)
        is_open = not (pos or query.lemma or any(analysis.custom for analysis in chosen))
        long_form = query.long_form if is_open else ""
        if long_form and (readings := self._restrict_to_long_form(chosen, long_form)):
            return readings
        readings = self._make_readings(chosen + _find_rivals(query, chosen, in_text, pos), pos)
        assert readings
        return readings

    def _analyze_name(self, name: str) -> list[Analysis]:
        """Return the words that a caller's name for one may mean, whatever its capitals."""
        phrase, customs = normalize_phrase(name), self._analyzer.find_custom_ignoring_case(name)
        groups = [[custom for custom in customs if not custom.case_mode]]
        groups += ([custom] for custom in customs if custom.case_mode)
        analyses = (a for group in groups for a in self._analyzer.analyze_phrase(phrase, group))
        if named := list(dict.fromkeys(a for a in analyses if a.word is not None)):
            return named
        phrases = self.lexicon.inventory.phrases if self.dictionary.has_wordnet else []
        raise UnknownWordError(_UnknownWordMessage(name, self.dictionary, phrases))

    def _prefer_exact_spelling(self, analyses: list[Analysis], name: str) -> list[Analysis]:
        """Of words that differ only in capitals or hyphens, keep the one that was asked for."""

        def is_exact(analysis: Analysis) -> bool:
            if analysis.custom:
                return analysis.custom.spelling == normalize_spelling(name)
            key = name.lower().replace(" ", "_")
            return (
                analysis.word is not None and self.lexicon.inventory.get_lemma(analysis.word) == key
            )

        def get_group(analysis: Analysis) -> tuple[str, int | None]:
            return analysis.lemma, None if analysis.custom else analysis.class_index

        if len(set(map(get_group, analyses))) == len(analyses):
            return analyses
        decided = {get_group(analysis) for analysis in analyses if is_exact(analysis)}
        return [a for a in analyses if get_group(a) not in decided or is_exact(a)]

    def _make_readings(self, analyses: list[Analysis], pos: str | None) -> Readings | None:
        """Return the readings, or None if the model has senses for none of the analyses."""
        tagger = self.lexicon.tagger
        readings = make_readings(analyses, tagger.tempering if tagger else 1)
        if pos and self.dictionary.customs:
            excluded = (self.dictionary.find_excluded_senses(word, pos) for word in readings.words)
            readings = readings._replace(excluded_senses=tuple(chain.from_iterable(excluded)))
        return readings if readings.words else None


def _filter_by_pos(named: list[Analysis], name: str, pos: str) -> list[Analysis]:
    """Return the words that can have a part of speech. A custom one yields only to another word."""
    if allowed := [a for a in named if a.allows_pos(pos)] or [a for a in named if a.custom]:
        return allowed
    available = " and ".join(dict.fromkeys(POS_NAMES[POS_LETTERS[a.class_index]] for a in named))
    raise UnknownWordError(f"{name!r} has no {POS_NAMES[pos]} senses, only {available}: change pos")


def _choose_analyses(
    query: Query, named: list[Analysis], in_text: list[Analysis]
) -> list[Analysis]:
    """Return what the tokens may be, of all that the caller's name for the word may mean."""
    phrase, form = normalize_phrase(query.lemma or query.word), normalize_phrase(query.written)
    words = {analysis.word for analysis in named}
    shared, as_lemma = (
        [a for a in in_text if a.word in words],
        [a for a in named if a.lemma == phrase],
    )
    if query.lemma and as_lemma:  # the caller vouches for the form
        return as_lemma
    if form == phrase and not query.lemma:
        chosen = shared
    else:
        # The name is a lemma here, so "saw" does not mean "see" where it was found as "saws".
        irregular = [a for a in as_lemma or named if _may_be_written_as(a, query.written)]
        chosen = [a for a in shared if a.lemma == phrase] or shared or irregular
    if not chosen:
        raise _make_mismatch_error(query, sorted({a.custom.spelling for a in named if a.custom}))
    return chosen


def _find_rivals(
    query: Query, chosen: list[Analysis], in_text: list[Analysis], pos: str | None
) -> list[Analysis]:
    """Return the other lemmas that a custom word's tokens may be: "wound", for "wind"."""
    if query.lemma or not all(analysis.custom for analysis in chosen):
        return []
    lemmas = {analysis.lemma for analysis in chosen}
    rivals = [a for a in in_text if a.lemma not in lemmas and a.class_index != NO_SENSE]
    if not pos:
        return [analysis._replace(word=None) for analysis in rivals]
    has_rival = any(CLASSES[analysis.class_index] == pos for analysis in rivals)
    if has_rival and not any(analysis.allows_pos(pos) for analysis in chosen):
        raise _make_mismatch_error(query, [])
    return []


def _may_be_written_as(analysis: Analysis, written: str) -> bool:
    """Return whether an inflection that no rule knows has the right capitals and accents."""
    if not (custom := analysis.custom):
        return True
    is_accented_alike = custom.matches_accents(normalize_phrase(written))
    return is_accented_alike and has_required_case(custom.spelling, written)


def _make_mismatch_error(query: Query, spellings: list[str]) -> TargetNotFoundError:
    written = f", which is written {' or '.join(map(repr, spellings))}" * bool(spellings)
    return TargetNotFoundError(
        f"{query.written!r} is not the model's word {query.word!r}{written}: "
        "give a sentence that has that word, or give its lemma if this is a form of it"
    )


@dataclass(frozen=True, repr=False)
class _UnknownWordMessage:
    """Searches for near spellings only when it is shown, since a batch may skip thousands."""

    word: str
    dictionary: Dictionary
    wordnet_phrases: list[str]  # sorted

    def __str__(self) -> str:
        from difflib import get_close_matches

        phrase, phrases = normalize_phrase(self.word[:60]), self.wordnet_phrases
        customs = [custom.spelling for custom in self.dictionary.customs]
        start, end = (bisect_left(phrases, phrase[:1] + last) for last in ("", "\U0010ffff"))
        similar = [other for other in phrases[start:end] if abs(len(other) - len(phrase)) < 3]
        if recased := [spelling for spelling in customs if spelling.lower() == phrase]:
            fix = f"its word {recased[0]!r} is written with those capitals"
        elif near := get_close_matches(phrase, {*customs, *similar}, cutoff=0.7):
            fix = f"did you mean {' or '.join(map(repr, near))}?"
        elif phrases:
            fix = "check its spelling, or train a model with examples of it"
        else:
            fix = (
                f"it was trained on {', '.join(map(repr, customs[:5]))}{', …' * (len(customs) > 5)}"
            )
        return f"the model has no senses for {self.word[:60]!r}: {fix}"

    def __repr__(self) -> str:
        return repr(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)
