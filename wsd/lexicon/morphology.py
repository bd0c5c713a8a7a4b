"""Inflection: from a written form to the WordNet words that it may be.

These rules answer questions about one word at a time. The build applies them to every form in
advance, and running text reads the result from the lexeme table.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from wsd.arrays import Cache
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.sense import POS_LETTERS
from wsd.text.tokenizer import strip_accents

Base = tuple[str, str]  # a phrase, and the parts of speech in which it has the inflection


@dataclass(frozen=True)
class InflectionRule:
    """A regular suffix, what replaces it in the base, and the parts of speech that take it.

    base_pattern: a regular expression that the whole base must match.
    blocking_pos: the rule is skipped for a form that is a word in any of these parts of speech.
    """

    suffix: str
    replacement: str
    pos: str
    base_pattern: str
    blocking_pos: str = ""


@dataclass(frozen=True, eq=False)
class Grammar:
    """A language's function words and inflection rules, all as forms.

    word_classes: the class of each function word, such as "article".
    senseless: the function words that never have a sense, unlike "can" and "mine".
    foreign_words: common function words of other languages, which are not ordinary English.
    particles: the words that may follow the object of a phrasal verb: "turn it off".
    prefixes: those that have no sense of their own before a hyphen: "ex-soldier".
    placeholders: for each pronoun, what may stand for it in WordNet's idioms: "one 's" for "his".
    clitics: the verb that each clitic stands for.
    auxiliaries: verbs whose irregular forms are no other word's: "was" is not a plural of "wa".
    participle_suffixes, participle_bias: a context word with such a suffix counts as its verb
        unless another word is this many times commoner.
    inflected_share: the approximate share of a word's occurrences that one inflected form takes.
    max_multiword_tokens: the most tokens that an inflected multiword may have.
    rarity_step, rarity_levels: each of a form's parts of speech is put on one of a few levels of
        rarity, which are this many bits apart.
    """

    word_classes: dict[str, str]
    senseless: list[str]
    foreign_words: list[str]
    rules: list[InflectionRule]
    particles: list[str]
    prefixes: list[str]
    placeholders: dict[str, list[str]]
    clitics: dict[str, str]
    auxiliaries: list[str]
    participle_suffixes: list[str]
    participle_bias: float
    inflected_share: float
    max_multiword_tokens: int
    rarity_step: float
    rarity_levels: int

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """All the function words, which are left out of bags of content words."""
        return frozenset(self.word_classes)

    @cached_property
    def senseless_words(self) -> frozenset[str]:
        """`senseless`, as a set."""
        return frozenset(self.senseless)


@dataclass(frozen=True, eq=False)
class Morphology:
    """English lemmatisation of forms and phrases.

    irregular_forms: for each irregular form, its bases, each as a phrase and a part of speech.
    form_counts: for forms that may be several words, how often SemCor has each of those words.
    """

    inventory: Inventory
    grammar: Grammar
    irregular_forms: dict[str, list[list[str]]]
    form_counts: dict[str, list[int]]

    def find_words(self, phrase: str) -> tuple[int, ...]:
        """Return the words that a phrase may be: itself, and then what it is an inflection of."""
        return self._words[phrase]

    def find_senses(self, phrase: str) -> list[int]:
        """Return the senses of all the words that a phrase may be."""
        return [sense for word in self._words[phrase] for sense in self.inventory.get_senses(word)]

    def get_bases(self, phrase: str) -> frozenset[str]:
        """Return a phrase and all that it may be an inflection of, in WordNet or not."""
        return self._bases[phrase]

    def generate_forms(self, base: str) -> set[str]:
        """Return a superset of the unaccented forms that have this one among their bases."""
        forms = {base, *self._irregular_forms_by_base.get(base, ())}
        for replacement, suffixes in self._suffixes_by_replacement.items():
            if base.endswith(replacement):
                stem = base.removesuffix(replacement)
                forms.update([stem + suffix for suffix in suffixes])
        return forms

    def compute_shares(self, phrase: str) -> list[float]:
        """Return P(word | phrase), before any context, for each of `find_words(phrase)`.

        It is how often SemCor has the phrase as each word, plus one pseudo-count that is divided
        in proportion to the words' frequencies.
        """
        words, phrases = self._words[phrase], self.inventory.phrases
        if len(words) < 2:
            return [1.0] * len(words)
        inflected = self.grammar.inflected_share
        priors = [self.get_frequency(w) * (1 if phrases[w] == phrase else inflected) for w in words]
        counts = self.form_counts.get(strip_accents(phrase)) or [0] * len(words)
        prior_sum, total = sum(priors), sum(counts) + 1
        return [(n + prior / prior_sum) / total for n, prior in zip(counts, priors, strict=True)]

    def compute_lemma_share(self, phrase: str, lemmas: Set[str]) -> float:
        """Return how often a phrase is a form of one of these lemmas, rather than of another."""
        pairs = zip(self._words[phrase], self.compute_shares(phrase), strict=True)
        return 1 - sum(share for word, share in pairs if self.inventory.phrases[word] not in lemmas)

    def get_frequency(self, word: int) -> float:
        """Return a word's tag count, smoothed by its number of senses."""
        senses = self.inventory.get_senses(word)
        return sum(self.inventory.tag_counts.data[senses.start : senses.stop]) + len(senses) / 2

    def is_separable(self, phrase: str) -> bool:
        """Return whether a phrase is a verb whose object may follow its first token.

        That is a verb and a particle, or an idiom that continues with a preposition and has another
        content word, such as "take into account".
        """
        grammar, rest = self.grammar, phrase.split(" ")[1:]
        if len(rest) < 2:
            has_shape = bool(rest) and rest[0] in grammar.particles
        else:
            is_preposition = grammar.word_classes.get(rest[0]) in ("preposition", "particle", "to")
            has_shape = is_preposition and not grammar.stop_words.issuperset(rest)
        return has_shape and "v" in map(self.inventory.get_pos, self._words[phrase])

    def is_prefix(self, form: str) -> bool:
        """Return whether a form has no sense of its own before a hyphen."""
        return form in self.grammar.prefixes

    def is_known(self, phrase: str) -> bool:
        """Return whether a phrase is a function word or a form of a WordNet word."""
        return bool(self._words[phrase]) or phrase in self.grammar.stop_words

    def lemmatize(self, form: str) -> str:
        """Return the one lemma that a context word counts as.

        Participles are biased towards their verbs, so that "fishing" and "fishes" are one feature.
        """
        words, grammar, inventory = self._words[form], self.grammar, self.inventory
        if not words or form in grammar.senseless_words:
            return form
        bias = grammar.participle_bias if form.endswith(tuple(grammar.participle_suffixes)) else 1

        def score_word(word: int) -> float:
            return self.get_frequency(word) * (bias if inventory.get_pos(word) == "v" else 1)

        return inventory.phrases[max(words, key=score_word)]

    def find_regular_bases(self, form: str) -> list[Base]:
        """Return each base that the regular suffixes allow, whether or not it is a real word."""
        if form in self.grammar.senseless_words:
            return []
        bases: list[Base] = []
        for rule in self._rules_by_last_letter.get(form[-1:], ()):
            if form.endswith(rule.suffix):
                base = form.removesuffix(rule.suffix) + rule.replacement
                if re.fullmatch(rule.base_pattern, base) and not self._is_blocked(
                    rule, form, bases
                ):
                    bases.append((base, rule.pos))
        return bases

    @cached_property
    def _words(self) -> Cache[str, tuple[int, ...]]:
        return Cache(self._compute_words)

    @cached_property
    def _bases(self) -> Cache[str, frozenset[str]]:
        return Cache(self._compute_bases, max_size=100_000)

    @cached_property
    def _rules_by_last_letter(self) -> dict[str, list[InflectionRule]]:
        rules = defaultdict(list)
        for rule in self.grammar.rules:
            rules[rule.suffix[-1]].append(rule)
        return dict(rules)

    @cached_property
    def _suffixes_by_replacement(self) -> dict[str, set[str]]:
        suffixes = defaultdict(set)
        for rule in self.grammar.rules:
            suffixes[rule.replacement].add(rule.suffix)
        return dict(suffixes)

    @cached_property
    def _irregular_forms_by_base(self) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for form, bases in self.irregular_forms.items():
            for base, _ in bases:
                forms[base].append(form)
        for clitic, base in self.grammar.clitics.items():
            forms[base].append(clitic)
        return dict(forms)

    def _is_blocked(self, rule: InflectionRule, form: str, bases: list[Base]) -> bool:
        """Return whether a rare suffix gives way to the form itself, or to another of its bases."""
        if not rule.blocking_pos:
            return False
        words = self._look_up([(form, POS_LETTERS), *bases, *self.irregular_forms.get(form, ())])
        return not set(rule.blocking_pos).isdisjoint(map(self.inventory.get_pos, words))

    def _look_up(self, bases: Iterable[Sequence[str]]) -> list[int]:
        """Return the distinct words of WordNet among some bases."""
        inventory, words = self.inventory, []
        for base, pos in bases:
            for word in inventory.find_words(base):
                if inventory.get_pos(word) in pos and word not in words:
                    words.append(word)
        return words

    def _compute_bases(self, phrase: str) -> frozenset[str]:
        bases = [self.inventory.phrases[word] for word in self._words[phrase]]
        if not bases:
            bases = [base for base, pos in self.find_regular_bases(phrase) if pos != "a"]
        return frozenset([phrase, *bases])

    def _find_all_bases(self, form: str) -> list[Base]:
        """Return all that a form may be an inflection of, regularly or not."""
        if form in self.irregular_forms:
            listed = [(base, pos) for base, pos in self.irregular_forms[form]]
        elif form in self.grammar.clitics:
            listed = [(self.grammar.clitics[form], "v")]
        else:
            return self.find_regular_bases(form)
        if any(base in self.grammar.auxiliaries for base, _ in listed):
            return listed
        # WordNet lists a form as its own base to say that the rules do not apply: "bed", "gas".
        exempt = [pos for base, pos in listed if base == form]
        regular = self.find_regular_bases(form)
        return listed + [(b, pos) for b, letters in regular for pos in letters if pos not in exempt]

    def _compute_words(self, phrase: str) -> tuple[int, ...]:
        bases = [(phrase, POS_LETTERS), *self._find_all_bases(phrase)]
        is_multiword = " " in phrase and phrase.count(" ") < self.grammar.max_multiword_tokens
        if is_multiword:
            bases += self._find_multiword_bases(phrase.split(" "))
        words = self._look_up(bases)
        if is_multiword:
            # Another spelling adds only the parts of speech that this one lacks.
            found_pos = set(map(self.inventory.get_pos, words))
            others = (w for other in self._find_spellings(phrase) for w in self._words[other])
            words += [word for word in others if self.inventory.get_pos(word) not in found_pos]
        if not words and not phrase.isascii():  # WordNet spells "café" without its accent
            unaccented = strip_accents(phrase)
            return self._compute_words(unaccented) if unaccented.isascii() else ()
        return tuple(words)

    def _find_multiword_bases(self, forms: list[str]) -> list[Base]:
        """Any token of a noun may inflect ("attorneys general"), but only the ends of others."""
        return [
            (" ".join([*forms[:index], base, *forms[index + 1 :]]), pos)
            for index, form in enumerate(forms)
            for base, letters in self._find_all_bases(form)
            for pos in letters
            if pos == "n" or index in (0, len(forms) - 1)
        ]

    def _find_spellings(self, phrase: str) -> list[str]:
        """Return how else WordNet may spell a multiword: "coauthor", or "lose one's temper"."""
        first, *rest = phrase.split(" ")
        # Before a consonant, "re-" has its hyphen so as not to be another word: "re-sign".
        if self.is_prefix(first) and len(rest) == 1:
            return [first + rest[0]] if first != "re" or rest[0][:1] in "aeiou" else []
        return [
            " ".join([first, *rest[:index], placeholder, *rest[index + 1 :]])
            for index, form in enumerate(rest)
            for placeholder in self.grammar.placeholders.get(form, ())
        ]


class ListedMorphology:
    """The morphology of any other language: only the lemmas that a corpus gave for some forms."""

    def __init__(self, lemmas_by_form: Mapping[str, Iterable[str]] | None = None) -> None:
        self._lemmas_by_form = lemmas_by_form or {}
        self._forms_by_lemma = defaultdict[str, list[str]](list)
        for form, lemmas in self._lemmas_by_form.items():
            for lemma in lemmas:
                self._forms_by_lemma[lemma].append(form)

    def get_bases(self, phrase: str) -> frozenset[str]:
        return frozenset([phrase, *self._lemmas_by_form.get(phrase, ())])

    def generate_forms(self, base: str) -> set[str]:
        return {base, *self._forms_by_lemma.get(base, ())}

    def compute_lemma_share(self, phrase: str, lemmas: Set[str]) -> float:
        return 1.0

    def is_separable(self, phrase: str) -> bool:
        return False

    def is_prefix(self, form: str) -> bool:
        return False

    def is_known(self, phrase: str) -> bool:
        return False

    def lemmatize(self, form: str) -> str:
        return form


AnyMorphology = Morphology | ListedMorphology
