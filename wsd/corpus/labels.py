"""Labels: their validation against WordNet, and spellings that differ only in case.

This is the only module of the package that uses the lexicon.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from wsd.corpus.example import Example
from wsd.errors import CorpusError
from wsd.files import Location
from wsd.lexicon.inventory import SENSE_KEY, SYNSET_NAME, Inventory, get_key_pos
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.sense import find_pos, parse_pos
from wsd.text.tokenizer import normalize_phrase

_CACHE_SIZE = 1 << 16
# The numbers of a sense key, whatever else is mistyped: "bass%1:05:00", "bass 1:05:00::".
_MISTYPED_KEY = re.compile(r"%\s*\d[:;.]\s*\d|%\d:|\d:\d\d:\d\d::")
# A word, a part of speech and a number: "bass.n.8", "bass.noun.08", "Synset('bass.n.08')".
_MISTYPED_NAME = re.compile(
    r"(?:\w+\(['\"])?([^.]{2,80})\. ?(?:[nvasr]|noun|verb|adj|adv)\.? ?\d+\b", re.IGNORECASE
)


def _get_base_forms(word: str) -> frozenset[str]:
    return load_lexicon().morphology.get_bases(normalize_phrase(word))


def is_sense_key(label: str) -> bool:
    return SENSE_KEY.fullmatch(label) is not None


def is_wordnet_label(label: str) -> bool:
    """Return whether `label` has the form of a sense key or a synset name."""
    return is_sense_key(label) or SYNSET_NAME.fullmatch(label.lower()) is not None


def is_content_tag(tag: str) -> bool:
    """Return whether `tag` is a WordNet, Universal or Penn tag of a class that has senses."""
    return find_pos(tag) is not None


@lru_cache(_CACHE_SIZE)
def parse_sense_key(key: str) -> tuple[str, str]:
    """Return the lemma and the part of speech of a sense key."""
    return key.partition("%")[0], get_key_pos(key)


def find_sense_key(key: str, inventory: Inventory | None = None) -> str | None:
    """Return the canonical spelling of `key`, or None if it is not in WordNet 3.0."""
    inventory = load_lexicon().inventory if inventory is None else inventory
    sense = inventory.senses_by_key[key]
    return None if sense is None else inventory.keys[sense]


def locate_semcor() -> Location:
    """Return the directory of NLTK's copy of SemCor."""
    from wsd.lexicon import nltk_data

    return nltk_data.locate_corpus("semcor")


def is_form_of(word: str, lemma: str) -> bool:
    """Return whether `word` is `lemma` or may be an inflection of it."""
    return normalize_phrase(lemma) in _get_base_forms(word)


def is_first_word_of(word: str, lemma: str) -> bool:
    """Return whether `word` is the first word of a multiword `lemma`: "turned" of "turn_off"."""
    first, _, rest = normalize_phrase(lemma).partition(" ")
    return bool(rest) and first in _get_base_forms(word)


def find_wordnet_sense(label: str, word: str, morphology: Morphology) -> int | None:
    """Return the sense of `word` that a key or synset name denotes, or None for a custom label."""
    inventory = morphology.inventory
    if SENSE_KEY.fullmatch(label):
        sense = inventory.senses_by_key[label]
        exists = sense is not None
        lemma = None if sense is None else inventory.phrases[inventory.get_word(sense)]
        if lemma in morphology.get_bases(normalize_phrase(word)):
            return sense
    elif SYNSET_NAME.fullmatch(label.lower()):
        synsets = inventory.find_synsets(label)
        exists = bool(synsets)
        senses = morphology.find_senses(normalize_phrase(word))
        for synset in synsets:
            for sense in senses:
                if inventory.synsets[sense] == synset:
                    return sense
    elif _MISTYPED_KEY.search(label) or (
        (name := _MISTYPED_NAME.match(label)) and morphology.find_senses(normalize_phrase(name[1]))
    ):
        exists = False
    else:
        return None
    problem = f"a sense of another word, not of {word!r}" if exists else "not in WordNet 3.0"
    raise CorpusError(f"the label {label!r} is {problem}: `wsd senses {word}` lists the choices")


@lru_cache(_CACHE_SIZE)
def _normalize_label(label: str, word: str) -> str:
    if not (is_wordnet_label(label) or _MISTYPED_KEY.search(label) or _MISTYPED_NAME.match(label)):
        return label  # without loading the lexicon
    morphology = load_lexicon().english
    assert morphology
    sense = find_wordnet_sense(label, word, morphology)
    return label if sense is None else morphology.inventory.keys[sense]


def canonicalize_labels(
    word: str, senses: Sequence[str], pos: str | None = None
) -> tuple[str, ...]:
    """Return `senses` with WordNet labels as canonical keys.

    Raise a `WSDError` if one is not a sense of `word`, or if `pos` is not a content tag.
    """
    if pos is not None:
        parse_pos(pos)
    return tuple([_normalize_label(label, word) for label in senses])


def canonicalize_example(example: Example) -> Example:
    """Apply `canonicalize_labels` to one example."""
    senses = canonicalize_labels(example.lemma or example.word, example.senses, example.pos)
    return replace(example, senses=senses)


def reconcile_lemma_and_pos(
    senses: Sequence[str], lemma: str | None, pos: str | None
) -> tuple[str | None, str | None]:
    """Return `lemma` and `pos`, overridden where they conflict with a corrected WordNet label.

    Without a lemma, the label is later checked against the word as it is written.

    >>> reconcile_lemma_and_pos(["saw%1:06:00::"], "see", "v")
    (None, 'n')
    """
    pairs = set[tuple[str, str]]()
    for label in map(str.lower, senses):
        if is_sense_key(label):
            pairs.add(parse_sense_key(label))
        elif name := SYNSET_NAME.fullmatch(label):
            pairs.add((name[1], name[2].replace("s", "a")))
    if not pairs:
        return lemma, pos
    lemmas, tags = {normalize_phrase(word) for word, _ in pairs}, {tag for _, tag in pairs}
    return (
        lemma if lemma and lemmas == {normalize_phrase(lemma)} else None,
        tags.pop() if len(tags) == 1 else None,
    )


class LabelCaseResolver:
    """Applies `label_case` to labels of one word that differ only in case, such as Apple and apple.

    label_case: "merge" maps them to the first spelling, "keep" keeps both, and None raises.
    """

    def __init__(self, label_case: str | None = None) -> None:
        self._label_case = label_case
        # Each case-folded label's (word, label, source) uses, for as long as it has one spelling.
        # Words are compared only after a second appears, since that loads the lexicon.
        self._deferred_uses: dict[str, list[tuple[str, str, str | None]]] = {}
        self._first_uses: dict[tuple[str, str], tuple[str, str | None]] = {}

    def resolve_label(self, word: str, label: str, source: str | None) -> str:
        """Return the spelling to use for `label`. Call this in corpus order."""
        if self._label_case == "keep" or is_sense_key(label):
            return label
        use = word, label, source
        deferred_uses = self._deferred_uses.setdefault(label.casefold(), [use])
        if deferred_uses and deferred_uses[0][1] == label:
            deferred_uses.append(use)
            return label
        for earlier_use in deferred_uses:
            self._record_use(*earlier_use)
        deferred_uses.clear()
        first_label, first_source = self._record_use(*use)
        if label != first_label and self._label_case != "merge":
            raise CorpusError(
                f"{source}: the label {label!r:.60} of {word!r:.60} differs only in case from "
                f"{first_label!r:.60} ({first_source}); "
                "choose label_case='merge' or 'keep' (--label-case)"
            )
        return first_label

    def _record_use(self, word: str, label: str, source: str | None) -> tuple[str, str | None]:
        """Return the first spelling and its source. "apples" is "apple", but "IT" is not "it"."""
        has_inner_capitals = any(token[1:] != token[1:].lower() for token in word.split())
        capitals = word.removesuffix("s") if has_inner_capitals else ""
        keys = [(base + capitals, label.casefold()) for base in sorted(_get_base_forms(word))]
        first_use = next(filter(None, map(self._first_uses.get, keys)), (label, source))
        for key in keys:
            self._first_uses.setdefault(key, first_use)
        return first_use
