"""Builds the lexeme table, by applying the morphology to every form that it can produce."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from math import log2

import numpy as np

from wsd.arrays import encode_categories
from wsd.lexicon import lexemes as flags
from wsd.lexicon.custom import Analysis
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.lexemes import (
    PROFILE_COLUMNS,
    SUFFIXES,
    LexemeTable,
    MultiwordTrie,
    ReadingTable,
    encode_form,
    get_shape_index,
    hash_edges,
    hash_keys,
    is_word,
)
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.readings import Readings, make_reading_table, make_readings
from wsd.lexicon.tagger import Tagger
from wsd.pipeline.multiwords import MAX_OBJECT_TOKENS
from wsd.text.tokenizer import STOPS, hash_text, normalize_token, strip_accents

# A symbol is a column's hash in each case: caseless, lower case, title case and upper case.
type Symbol = tuple[int, ...]
_CAPITALS = (0, -1, 1, 0)  # the value that the templates' feature names use for each case
_STARTS_UPPER = (False, False, True, True)
_ZERO: Symbol = (0, 0, 0, 0)
_STOP_ROLE, _WORD_ROLE, _PUNCTUATION_ROLE = b".w,"
# Forms that no token can have, since they contain a space. Their lexemes stand for unlisted ones.
_SHAPE_FORMS = sorted(
    ["* *", *(f"{first}q q{suffix}" for first in "q0" for suffix in ("", *SUFFIXES))],
    key=get_shape_index,
)
_FORM_COLUMNS = ("kind", "options", "cluster", "sort")  # where punctuation is its own class
_MERIDIEMS = ("am", "pm")
_AUXILIARY_CLASSES = ("modal", "be", "'s", "have", "do")


def build_lexeme_table(
    morphology: Morphology | None,
    tagger: Tagger | None,
    extra_forms: Iterable[str] = (),
    *,
    vocabulary: Set[str] | None = None,
) -> LexemeTable:
    """Return the table for English or, with no morphology and tagger, for any language.

    extra_forms: frequent forms outside WordNet, which are looked up faster if they are listed.
    vocabulary: list only the WordNet words that a text of these forms can contain, which is faster.
    """
    forms = {"", *_SHAPE_FORMS, *STOPS, *extra_forms, *_list_punctuation()}
    multiwords = {}
    if morphology:
        phrases = _select_phrases(morphology, vocabulary)
        multiwords = {
            p: tuple(p.split(" ")) for p in _list_multiwords(morphology, phrases, vocabulary)
        }
        forms.update(_list_words(morphology, phrases), *multiwords.values())
        added = forms
        while added := {morphology.lemmatize(f) for f in added if f and is_word(f)} - forms:
            forms |= added  # a lemma may itself be an inflection: "vasa", "vas", "va"
    listed = sorted(forms)
    keys = np.frombuffer(b"".join(map(encode_form, listed)), np.uint64).reshape(-1, 2)
    key_hashes = hash_keys(keys)
    order = key_hashes.argsort()
    if len(np.unique(key_hashes)) < len(order):
        raise ValueError("two forms have the same key hash: change the multipliers")
    listed = [listed[index] for index in order.tolist()]
    rows = {form: row for row, form in enumerate(listed)}

    describer = _FormDescriber(morphology, tagger, listed, multiwords.values())
    cluster_symbols = describer.list_cluster_symbols()
    profiles, profile_indices = encode_categories(map(describer.get_profile, listed))
    symbols, symbol_indices = encode_categories(
        [*cluster_symbols[0], *cluster_symbols[1], *(s for profile in profiles for s in profile)]
    )
    profile_symbols = symbol_indices[sum(map(len, cluster_symbols)) :].reshape(len(profiles), -1)
    return LexemeTable(
        key_hashes=key_hashes[order],
        keys=keys[order],
        form_hashes=np.array([hash_text(form) if form else 0 for form in listed]),
        lemma_lexemes=np.array([rows[describer.get_lemma(form)] for form in listed], np.uint32),
        flags=np.array(list(map(describer.get_flags, listed)), np.uint16),
        inflections=np.array(list(map(describer.get_inflection, listed)), np.uint8),
        pos_masks=np.array(list(map(describer.get_pos_mask, listed)), np.uint8),
        profiles=profile_indices.astype(np.min_scalar_type(len(profiles))),
        profile_symbols=profile_symbols.astype(np.uint16),
        symbol_hashes=np.array(symbols, np.int64),
        form_columns=np.isin(PROFILE_COLUMNS, _FORM_COLUMNS if morphology else ()).astype(np.int64),
        first_coarse_symbol=len(cluster_symbols[0]),
        shape_lexemes=[rows[form] for form in _SHAPE_FORMS],
        readings=_build_readings(morphology, tagger, listed, no_sense_odds=1),
        multiwords=_build_trie(morphology, tagger, multiwords, rows)
        if morphology and tagger
        else None,
    )


def is_proper_name(words: Sequence[int], inventory: Inventory) -> bool:
    """Return whether WordNet ends every sense of some multiwords with a capitalised word."""
    spellings = (inventory.spellings[s] for word in words for s in inventory.get_senses(word))
    return all(spelling.rpartition(" ")[2].istitle() for spelling in spellings)


def _list_punctuation() -> Iterator[str]:
    yield from ("--", "..", "...")
    for code_point in (*range(0x21, 0x100), *range(0x2010, 0x2060)):
        if unicodedata.category(chr(code_point))[0] in "PS":
            yield normalize_token(chr(code_point))


def _select_phrases(morphology: Morphology, vocabulary: Set[str] | None) -> set[str]:
    if vocabulary is None:
        return set(morphology.inventory.phrases)
    placeholders = " ".join(map(" ".join, morphology.grammar.placeholders.values())).split()
    bases = set(placeholders).union(*map(morphology.get_bases, vocabulary))
    return {p for p in morphology.inventory.phrases if bases.issuperset(p.split(" "))}


def _list_words(morphology: Morphology, phrases: Set[str]) -> Iterator[str]:
    grammar = morphology.grammar
    yield from (*grammar.stop_words, *grammar.foreign_words, *grammar.prefixes, *_MERIDIEMS)
    bases = {phrase for phrase in phrases if " " not in phrase}
    for form in {f for base in bases for f in morphology.generate_forms(base)}.union(
        morphology.irregular_forms
    ):
        if " " not in form and morphology.find_words(form):
            yield form


def _list_multiwords(
    morphology: Morphology, base_phrases: Set[str], vocabulary: Set[str] | None
) -> set[str]:
    """Return each multiword with any one token inflected, and with pronouns for placeholders."""
    phrases = set[str]()
    for phrase in base_phrases:
        if " " not in phrase:
            continue
        spellings = [phrase] + [
            f"{phrase} ".replace(f" {placeholder} ", f" {pronoun} ", 1).rstrip()
            for pronoun, placeholders in morphology.grammar.placeholders.items()
            for placeholder in placeholders
            if f" {placeholder} " in f"{phrase} "
        ]
        for spelling in spellings:
            forms = spelling.split(" ")
            for index, base in enumerate(forms):
                for form in morphology.generate_forms(base):
                    if " " not in form and base in morphology.get_bases(form):
                        phrases.add(" ".join([*forms[:index], form, *forms[index + 1 :]]))
    if vocabulary is not None:
        spelled = {*vocabulary, *map(strip_accents, vocabulary)}
        phrases = {phrase for phrase in phrases if spelled.issuperset(phrase.split(" "))}
    # The stop after "MS" ends the sentence, although WordNet also has a word "ms.".
    return {
        phrase
        for phrase in phrases
        if morphology.find_words(phrase)
        and not (phrase[-1] in STOPS and morphology.is_known(phrase[:-2]))
    }


def _build_readings(
    morphology: Morphology | None, tagger: Tagger | None, phrases: list[str], no_sense_odds: int
) -> ReadingTable:
    entries = [Readings((), ())] * len(phrases)
    if morphology and tagger:
        pos_indices = morphology.inventory.pos_indices
        for row, phrase in enumerate(phrases):
            if phrase and (words := morphology.find_words(phrase)):
                pairs = zip(words, morphology.compute_shares(phrase), strict=True)
                analyses = [Analysis(word, "", pos_indices.item(word), p) for word, p in pairs]
                entries[row] = make_readings(analyses, tagger.tempering)
    table = make_reading_table(entries)
    name_odds = np.full(len(entries), no_sense_odds, np.uint8)
    return ReadingTable(
        table.offsets.astype(np.uint32), table.words, table.classes, table.odds, name_odds
    )


def _build_trie(
    morphology: Morphology,
    tagger: Tagger,
    multiwords: dict[str, tuple[str, ...]],
    lexemes: dict[str, int],
) -> MultiwordTrie:
    paths = sorted(
        {path[:size] for path in multiwords.values() for size in range(2, len(path) + 1)}
    )
    nodes = {path: node for node, path in enumerate(paths)}
    parents = [nodes.get(path[:-1], len(paths) + lexemes[path[0]]) for path in paths]
    edge_hashes = hash_edges(np.array(parents), np.array([lexemes[path[-1]] for path in paths]))
    order = edge_hashes.argsort()
    phrases = [phrase if (phrase := " ".join(path)) in multiwords else "" for path in paths]

    inventory, kinds, split_kinds, join_rates = morphology.inventory, [], [], []
    for phrase in phrases:
        words = morphology.find_words(phrase) if phrase else ()
        verbs = [word for word in words if inventory.get_pos(word) == "v"]
        kinds.append(_get_link_kind(words, inventory))
        split_kinds.append(
            _get_link_kind(verbs, inventory) if morphology.is_separable(phrase) else None
        )
        join_rates.append(max(map(tagger.join_rates.item, words), default=0))
    distinct_kinds, kind_indices = encode_categories([None, *kinds, *split_kinds])
    kind_hashes = np.zeros((len(distinct_kinds), MAX_OBJECT_TOKENS + 1, 2), np.int64)
    for row, (pos, size, capitals) in enumerate(filter(None, distinct_kinds), 1):
        for gap in range(MAX_OBJECT_TOKENS + 1):
            names = f"<link {pos[-1]} {gap > 0}>", f"<link {pos} {size} {gap} {capitals}>"
            kind_hashes[row, gap] = list(map(hash_text, names))
    return MultiwordTrie(
        edge_hashes=edge_hashes[order],
        edge_nodes=order.astype(np.uint32),
        has_children=np.isin(np.arange(len(paths)), parents),
        kinds=kind_indices[1 : 1 + len(paths)].astype(np.uint8),
        split_kinds=kind_indices[1 + len(paths) :].astype(np.uint8),
        kind_hashes=kind_hashes,
        join_rates=np.array(join_rates, np.float16),
        # The linker has already judged that a multiword is no name and no function words.
        readings=_build_readings(morphology, tagger, phrases, no_sense_odds=0),
    )


def _get_link_kind(words: Sequence[int], inventory: Inventory) -> tuple[str, int, int] | None:
    """Return some multiwords' parts of speech, their size, and how much they look like a name."""
    if not words:
        return None
    pos = "".join(sorted(set(map(inventory.get_pos, words))))
    size = min(4, inventory.phrases[words[0]].count(" ") + 1)
    senses = (sense for word in words for sense in inventory.get_senses(word))
    has_capital = any(not inventory.spellings[sense].islower() for sense in senses)
    return pos, size, has_capital + is_proper_name(words, inventory)


def _make_symbol(name: str) -> Symbol:
    """Return the hashes of a feature name, in which `{capital}` and `{is_upper}` vary by case."""
    cases = zip(_CAPITALS, _STARTS_UPPER, strict=True)
    return tuple(
        hash_text(name.format(capital=capital, is_upper=is_upper, is_title=capital > 0))
        for capital, is_upper in cases
    )


class _FormDescriber:
    """Computes each column of the table for one form."""

    def __init__(
        self,
        morphology: Morphology | None,
        tagger: Tagger | None,
        forms: list[str],
        multiwords: Iterable[tuple[str, ...]],
    ) -> None:
        self._morphology, self._clusters = morphology, tagger and tagger.clusters
        self._stop_words = morphology.grammar.stop_words if morphology else frozenset()
        self._flags = dict.fromkeys(forms, 0)
        self._cluster_rows = {}
        if self._clusters:
            rows, is_found = self._clusters.find_rows(np.array(list(map(hash_text, forms))))
            self._cluster_rows = {
                f: row for f, row, ok in zip(forms, rows, is_found, strict=True) if ok
            }
        if not morphology:
            return
        for path in multiwords:
            self._flags[path[0]] |= flags.STARTS_MULTIWORD
            if morphology.is_separable(" ".join(path)):
                self._flags[path[0]] |= flags.IS_SEPARABLE
                self._flags[path[1]] |= flags.FOLLOWS_OBJECT
        grammar = morphology.grammar
        for flag, listed in {
            flags.IS_PREFIX: grammar.prefixes,
            flags.IS_MERIDIEM: _MERIDIEMS,
            flags.IS_FOREIGN: grammar.foreign_words,
            flags.IS_AUXILIARY: [
                w for w, c in grammar.word_classes.items() if c in _AUXILIARY_CLASSES
            ],
        }.items():
            for form in listed:
                self._flags[form] |= flag

    def get_flags(self, form: str) -> int:
        if not form or form in STOPS:
            return self._flags[form] | flags.ENDS_OBJECT | flags.IS_STOP * bool(form)
        is_known = bool(self._morphology and self._morphology.is_known(form))
        is_senseless = self._morphology and form in self._morphology.grammar.senseless_words
        is_letter = len(form) < 2 and not form.isdigit()
        conditions = {
            flags.IS_WORD: is_word(form),
            flags.IS_CONTENT: self._is_content(form),
            flags.IS_NUMBER: form[0].isdigit(),
            flags.IS_KNOWN: is_known,
            flags.IS_UNLISTED: form in _SHAPE_FORMS,
            flags.HAS_READINGS: self.get_pos_mask(form) and not (is_senseless or is_letter),
            flags.ENDS_OBJECT: form == ",",
        }
        return self._flags[form] | sum(flag for flag, holds in conditions.items() if holds)

    def get_lemma(self, form: str) -> str:
        if not form or form in STOPS:
            return ""
        return self._morphology.lemmatize(form) if self._morphology and is_word(form) else form

    def get_inflection(self, form: str) -> int:
        if not (form and is_word(form)):
            return 0
        return 2 * ((get_shape_index(form) - 1) // 2) + (self.get_lemma(form) != form)

    def get_pos_mask(self, form: str) -> int:
        if not (form and (morphology := self._morphology)):
            return 0
        pos_indices = morphology.inventory.pos_indices
        return sum({1 << pos_indices.item(word) for word in morphology.find_words(form)})

    def list_cluster_symbols(self) -> tuple[list[Symbol], list[Symbol]]:
        """Return the symbol of each fine cluster, and of each coarse one."""
        if not self._clusters:
            return [], []
        fine_count, coarse_count = (
            int(c.max()) + 1 for c in (self._clusters.fine, self._clusters.coarse)
        )
        return (
            [_make_symbol(f"<fine {index}>") for index in range(fine_count)],
            [_make_symbol(f"<coarse {index} {{is_upper}}>") for index in range(coarse_count)],
        )

    def get_profile(self, form: str) -> tuple[Symbol, ...]:
        """Return the form's symbol in each of `PROFILE_COLUMNS`.

        role: whether it is a word, a stop or other punctuation. A stop is 0 in the other columns.
        case: its capital, and whether it is a content word, which shows a heading.
        shape: its capital and its suffix.
        kind: a function word itself, or a rough class such as "verb ending in d".
        options: a function word's class, or its parts of speech and how rare each is.
        cluster: its fine cluster, or else its options.
        sort: a content word's coarse cluster and its capital, or else its kind and its case.
        """
        if not form or form in STOPS:
            return ((_STOP_ROLE if form else 0,) * 4, *[_ZERO] * (len(PROFILE_COLUMNS) - 1))
        role = _WORD_ROLE if re.search(r"\w", form) else _PUNCTUATION_ROLE
        case = _make_symbol(f"<case {{capital}} {self._is_content(form)}>")
        shape = _make_symbol(f"{{capital}} {next(filter(form.endswith, SUFFIXES), '')}")
        kind, options = self._get_kind_and_options(form)
        cluster, sort = options, tuple(map(sum, zip(kind, case, strict=True)))
        if self._clusters and (row := self._cluster_rows.get(form)) is not None:
            cluster = _make_symbol(f"<fine {self._clusters.fine[row]}>")
            if self._is_content(form):
                sort = _make_symbol(f"<coarse {self._clusters.coarse[row]} {{is_upper}}>")
        return (role,) * 4, case, shape, kind, options, cluster, sort

    def _is_content(self, form: str) -> bool:
        return is_word(form) and form not in self._stop_words

    def _get_kind_and_options(self, form: str) -> tuple[Symbol, Symbol]:
        if not (morphology := self._morphology) or form == _SHAPE_FORMS[0]:
            return _ZERO, _ZERO
        grammar, inventory = morphology.grammar, morphology.inventory
        if not self._is_content(form):
            return (hash_text(form),) * 4, (hash_text(grammar.word_classes.get(form, form)),) * 4
        if form[0].isdigit():
            return _make_symbol("<number>"), _make_symbol("<number>")
        shares: dict[str, float] = {}  # by part of speech and, if inflected, last letter: "vd"
        for word, share in zip(
            morphology.find_words(form), morphology.compute_shares(form), strict=True
        ):
            name = inventory.get_pos(word) + ("" if inventory.phrases[word] == form else form[-1])
            shares[name] = shares.get(name, 0) + share
        if not shares:
            return _ZERO, _make_symbol("<unknown {capital}>")
        likeliest = max(shares, key=shares.__getitem__)
        levels = (
            name
            + str(min(int(-log2(shares[name]) / grammar.rarity_step), grammar.rarity_levels - 1))
            for name in sorted(shares)
        )
        kind = f"<{likeliest} {'{is_title}' if likeliest == 'n' else False}>"
        return _make_symbol(kind), _make_symbol("".join(levels))
