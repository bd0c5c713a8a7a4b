"""The words whose senses come from a user's corpus, and how they replace WordNet's for a form."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.sense import POS_LETTERS
from wsd.lexicon.tagger import CLASSES, NO_SENSE
from wsd.text.tokenizer import has_inner_capitals, normalize_phrase, tokenize

# The case-matching modes. Where two words match, the one with the stricter mode is meant.
ANY_CASE, FIRST_CAPITAL, EXACT_CASE = range(3)

# Divides the share of a custom lemma in a class that its rows did not show. So the tagger must be
# confident before the form is taken for another word. It was set by hand.
_UNOBSERVED_CLASS_DISCOUNT = 16


@dataclass(frozen=True, eq=False)
class CustomLexeme:
    """The identity of a word, as training inferred it from the rows, and its labels.

    spelling: its lemma, with one space between tokens. It has capitals only if the text must:
        "bass" matches in any case, "Schloss" needs its capital, and "US" must be written so.
    labels: each label, with the parts of speech that its rows gave, or "" if any row gave none.
    classes: the tagger's classes that its rows showed. In the others, the lemma is another word.
    forms: forms that are this word whatever else they may be, such as irregular ones.
    extends_wordnet: whether WordNet's senses of the word are candidates beside the labels.
    is_english: whether its sentences are, so that English words may compete for its forms.
    definitions: for each label that a glossary listed, its definition there, which may be "".
    """

    spelling: str
    labels: dict[str, str]
    classes: str = CLASSES
    forms: list[str] = field(default_factory=list)
    extends_wordnet: bool = False
    is_english: bool = True
    definitions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def phrase(self) -> str:
        """Its spelling, normalised."""
        return normalize_phrase(self.spelling) if self.case_mode else self.spelling

    @cached_property
    def case_mode(self) -> int:
        """`ANY_CASE`, `FIRST_CAPITAL` or `EXACT_CASE`."""
        return get_case_mode(self.spelling)

    @property
    def is_lexical_sample(self) -> bool:
        """Whether the corpus is what tells its senses apart. One label beside WordNet's cannot."""
        return not self.extends_wordnet or len(self.labels) > 1

    @property
    def has_inferred_classes(self) -> bool:
        """Whether the tagger, and not the corpus, said which parts of speech it has."""
        return self.is_lexical_sample and not all(self.labels.values())

    def matches_accents(self, form: str) -> bool:
        """English may put accents on a word or not. In other languages they make another word."""
        return self.is_english or form in self.forms or self.spelling.isascii() == form.isascii()

    def matches_case(self, written: str, is_case_forced: bool) -> bool:
        """Return whether a form of the word has the right capitals.

        An English name is also found in text that has no capitals at all, but "US" never is.
        """
        if is_case_forced and self.is_english and self.case_mode == FIRST_CAPITAL:
            return True
        return has_required_case(self.spelling, written) or normalize_phrase(written) in self.forms


def normalize_spelling(written: str) -> str:
    """Return a word as it is written, in the format of `CustomLexeme.spelling`.

    >>> normalize_spelling("MRI-scan"), normalize_spelling("U.S.")
    ('MRI scan', 'U.S')
    """
    tokens = (unicodedata.normalize("NFKC", token) for token in tokenize(written))
    return " ".join(token.rstrip(".") or token for token in tokens)


def get_case_mode(spelling: str) -> int:
    """Return the case-matching mode for `spelling`."""
    if has_inner_capitals(spelling):
        return EXACT_CASE
    return ANY_CASE if spelling == spelling.lower() else FIRST_CAPITAL


def has_required_case(spelling: str, written: str) -> bool:
    """Return whether some form of a word has the capitals that the word's spelling requires.

    >>> [has_required_case("MS", written) for written in ("MS", "MSs", "Ms.", "ms")]
    [True, True, False, False]
    """
    if spelling.islower():
        return True
    pairs = zip(spelling.split(" "), normalize_spelling(written).split(" "), strict=False)
    for required, actual in pairs:
        if has_inner_capitals(required) and actual not in (required, f"{required}s"):
            return False
        if required[0].isupper() and not actual[:1].isupper():
            return False
    return True


class Analysis(NamedTuple):
    """One thing that a written form may be.

    word: its index in the dictionary, or None if the model has no senses for it.
    class_index: into the tagger's `CLASSES`.
    share: P(analysis | form).
    custom: the user's word, if it is one.
    """

    word: int | None
    lemma: str
    class_index: int
    share: float
    custom: CustomLexeme | None = None

    def allows_pos(self, pos: str) -> bool:
        """Return whether its word can have a part of speech."""
        return pos in self.custom.classes if self.custom else CLASSES[self.class_index] == pos


class Analyzer:
    """Analyses forms for one dictionary, whose custom lexemes have these word indices."""

    def __init__(self, lexicon: Lexicon, has_wordnet: bool, words: dict[CustomLexeme, int]) -> None:
        self._lexicon, self._english = lexicon, lexicon.english
        self._has_wordnet, self._words = has_wordnet, words
        self.by_phrase = defaultdict[str, list[CustomLexeme]](list)  # by lemma and by listed form
        for custom in words:
            for phrase in dict.fromkeys([custom.phrase, *custom.forms]):
                self.by_phrase[phrase].append(custom)

    def find_custom_ignoring_case(self, written: str) -> list[CustomLexeme]:
        """Return the custom lexemes that some tokens are a form of, in any case."""
        if not self._words:
            return []
        phrase = normalize_phrase(written)
        bases = set(self._lexicon.morphology.get_bases(phrase))
        if self._english and not phrase.isascii():  # WordNet's base of "cafés" has lost its accent
            bases.update(base for base, _ in self._english.find_regular_bases(phrase))
        if self._english and written.endswith("s") and written[:-1].isupper():  # "USs"
            bases.add(phrase[:-1])
        matches = {
            custom
            for base in bases
            for custom in self.by_phrase.get(base, ())
            if base in (phrase, custom.phrase) and custom.matches_accents(phrase)
        }
        return sorted(matches, key=self._words.__getitem__)

    def find_custom(self, written: str, is_case_forced: bool) -> list[CustomLexeme]:
        """Return the custom lexemes that some tokens may be. "IT" is not "it", unless forced."""
        matches = self.find_custom_ignoring_case(written)
        matches = [custom for custom in matches if custom.matches_case(written, is_case_forced)]
        strictest = max((custom.case_mode for custom in matches), default=ANY_CASE)
        return matches if is_case_forced else [c for c in matches if c.case_mode == strictest]

    def analyze_phrase(self, phrase: str, customs: list[CustomLexeme]) -> list[Analysis]:
        """Return all that a phrase may be, given the custom lexemes that it is a form of."""
        exact = [custom for custom in customs if phrase == custom.phrase or phrase in custom.forms]
        if sole := [custom for custom in exact or customs if self._has_no_rival(custom, phrase)]:
            return [self._make_analysis(custom, 0, 1 / len(sole)) for custom in sole]
        if not (customs or self._has_wordnet):
            return []
        analyses = self._analyze_in_wordnet(phrase)
        if customs and analyses:
            analyses = [new for old in analyses for new in self._override(old, customs, exact)]
            for custom in customs:
                analyses += self._add_missing_pos(custom, analyses)
        return analyses

    def _analyze_in_wordnet(self, phrase: str) -> list[Analysis]:
        """Return WordNet's words for a phrase, and that it may be a function word or a name."""
        if not (self._english and (words := self._english.find_words(phrase))):
            return []
        inventory = self._english.inventory
        analyses = [
            Analysis(word, inventory.phrases[word], inventory.pos_indices.item(word), share)
            for word, share in zip(words, self._english.compute_shares(phrase), strict=True)
        ]
        return [*analyses, Analysis(None, phrase, NO_SENSE, 1.0)]

    def _override(
        self, analysis: Analysis, customs: list[CustomLexeme], exact: list[CustomLexeme]
    ) -> list[Analysis]:
        """Return an analysis as that of the custom lexemes that replace its word, if any do.

        A lexeme takes its own lemma, in the classes that its rows showed. A noun also takes its
        exact form from other nouns, since no tagger could tell "glasses" from the plural of
        "glass". A glossary's word takes its exact form from every other lemma.
        """
        name, is_no_word = CLASSES[analysis.class_index], analysis.class_index == NO_SENSE
        by_form = [custom for custom in exact if name == "n" or custom.definitions]
        by_lemma = [custom for custom in customs if is_no_word or custom.phrase == analysis.lemma]
        for candidates in ([] if is_no_word else by_form, by_lemma):
            if owners := [custom for custom in candidates if name in custom.classes]:
                share = analysis.share / len(owners)
                return [self._make_analysis(c, analysis.class_index, share) for c in owners]
        if any(custom.has_inferred_classes for custom in by_lemma):
            analysis = analysis._replace(share=analysis.share / _UNOBSERVED_CLASS_DISCOUNT)
        return [analysis if self._has_wordnet else analysis._replace(word=None)]

    def _add_missing_pos(self, custom: CustomLexeme, analyses: list[Analysis]) -> list[Analysis]:
        """Return a lexeme in a part of speech that WordNet lacks, such as the verb "text"."""
        inventory = self._lexicon.inventory
        known = set(map(inventory.get_pos, inventory.find_words(custom.phrase)))
        missing = [pos for pos in POS_LETTERS if pos in custom.classes and pos not in known]
        is_unconstrained = custom.classes.startswith(POS_LETTERS)
        if not missing or (is_unconstrained and any(a.custom is custom for a in analyses)):
            return []
        return [self._make_analysis(custom, POS_LETTERS.index(missing[0]), 1.0)]

    def _has_no_rival(self, custom: CustomLexeme, phrase: str) -> bool:
        """Return whether a form of a custom lexeme can be no English word instead."""
        return (
            not (self._english and custom.is_english and custom.spelling.isascii())
            or custom.case_mode == EXACT_CASE
            or phrase in custom.forms
            or phrase in self._english.grammar.senseless_words
            or not self._english.find_words(phrase)
        )

    def _make_analysis(self, custom: CustomLexeme, class_index: int, share: float) -> Analysis:
        return Analysis(self._words[custom], custom.phrase, class_index, share, custom)
