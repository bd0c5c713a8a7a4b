"""The numbering of one model's words and senses: WordNet's, if it has them, then the user's."""

from functools import cached_property

import numpy as np

from wsd.arrays import BoolArray, Cache, IntArray, compute_offsets
from wsd.errors import UnknownWordError, UsageError
from wsd.lexicon.custom import EXACT_CASE, CustomLexeme, has_required_case
from wsd.lexicon.inventory import Inventory, get_key_pos
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.sense import Sense

_MAX_UNBATCHED_SENSES = 50


class Dictionary:
    """Which senses each of a model's words has.

    has_wordnet: whether WordNet's words are included.
    custom_words: each custom lexeme, by its word index.
    sense_offsets: (words + 1,) the bounds of each word's senses.
    senses: the `Sense` at each index.
    """

    def __init__(self, lexicon: Lexicon, has_wordnet: bool, customs: list[CustomLexeme]) -> None:
        self.lexicon, self.has_wordnet, self.customs = lexicon, has_wordnet, customs
        offsets = lexicon.inventory.sense_offsets if has_wordnet else np.zeros(1, np.int32)
        self.custom_words = dict(enumerate(customs, len(offsets) - 1))
        self._custom_ids = {word: self._list_ids(c) for word, c in self.custom_words.items()}
        custom_offsets = offsets[-1] + compute_offsets(list(map(len, self._custom_ids.values())))
        self.sense_offsets: IntArray = np.concatenate(
            [offsets[:-1], custom_offsets], dtype=np.int32
        )
        self.sense_count: int = self.sense_offsets.item(-1)
        is_plain_wordnet = has_wordnet and not customs
        self.senses = lexicon.inventory.senses if is_plain_wordnet else Cache(self._make_sense)

    def get_sense_indices(self, word: int) -> range:
        """Return the indices of a word's senses."""
        return range(self.sense_offsets.item(word), self.sense_offsets.item(word + 1))

    def get_senses(self, word: int) -> list[Sense]:
        """Return a word's senses in order."""
        return list(map(self.senses.__getitem__, self.get_sense_indices(word)))

    def take_senses(self, indices: IntArray) -> list[Sense]:
        """Return the sense at each index."""
        if self.has_wordnet and len(indices) > _MAX_UNBATCHED_SENSES:
            inventory = self.lexicon.inventory
            inventory.cache_senses(indices[indices < len(inventory.keys)])
        return list(map(self.senses.__getitem__, indices.tolist()))

    def count_senses(self, words: IntArray) -> IntArray:
        """Return how many senses each word has."""
        return self.sense_offsets.take(words + 1) - self.sense_offsets.take(words)

    def find_excluded_senses(self, word: int, pos: str) -> list[int]:
        """Return a custom word's senses that are of another part of speech, unless all are."""
        if word not in self.custom_words:
            return []
        pairs = zip(self.get_sense_indices(word), self._custom_ids[word].values(), strict=True)
        excluded = [sense for sense, letters in pairs if letters and pos not in letters]
        return excluded if len(excluded) < len(self._custom_ids[word]) else []

    def get_words(self, senses: IntArray) -> IntArray:
        """Return the word that each sense belongs to."""
        return self.sense_offsets.searchsorted(senses.astype(np.int32), "right") - 1

    def get_phrase(self, word: int) -> str:
        """Return the phrase of a word's lemma."""
        custom = self.custom_words.get(word)
        return custom.phrase if custom else self.lexicon.inventory.phrases[word]

    def get_spelling(self, word: int) -> str:
        """Return a word's lemma, with any capitals that it requires."""
        custom = self.custom_words.get(word)
        return custom.spelling if custom else self.get_phrase(word)

    def get_listed_forms(self, word: int) -> list[str]:
        """Return a word's lemma, and any forms of it that inflection does not account for."""
        custom = self.custom_words.get(word)
        return [self.get_phrase(word), *(custom.forms if custom else ())]

    def count_custom_labelled_words(self) -> int:
        """Return how many words have a label that is not one of WordNet's senses."""
        return sum(None in map(self._find_wordnet_sense, c.labels) for c in self.customs)

    def find_sense(self, name: str) -> Sense:
        """Return the sense with this key or label, or the sense that a synset is named after."""
        is_text = isinstance(name, str)
        custom_senses = [
            self.senses[self.custom_senses[self.custom_words[word].spelling, name]]
            for word, ids in self._custom_ids.items()
            if is_text and name in ids
        ]
        if len(set(custom_senses)) > 1:
            words = ", ".join(repr(sense.lemma) for sense in custom_senses[:5])
            raise UsageError(f"{name!r} is a label of several words ({words}): use senses(word)")
        if custom_senses:
            return custom_senses[0]
        if self.has_wordnet and is_text:
            inventory = self.lexicon.inventory
            heads = map(inventory.head_senses.item, inventory.find_synsets(name))
            for sense in (inventory.senses_by_key[name], *heads):
                if sense is not None:
                    return self.senses[sense]
        raise UnknownWordError(f"no sense has the id {name!r}: senses(word) lists a word's")

    @cached_property
    def is_lexical_sample(self) -> BoolArray:
        """(words,) which words' senses are told apart by a user's corpus, rather than by WordNet.

        Such a word has its own weights, and its senses are measured against each other.
        """
        mask = np.zeros(len(self.sense_offsets) - 1, bool)
        mask[[word for word, c in self.custom_words.items() if c.is_lexical_sample]] = True
        return mask

    @cached_property
    def wordnet_senses(self) -> IntArray:
        """(senses,) the WordNet sense whose frequency and vector each may use, or -1."""
        indices = np.arange(self.sense_count, dtype=np.int32)
        for word, custom in self.custom_words.items():
            ids = self._custom_ids[word]
            senses = (
                self._find_wordnet_sense(id) if custom.extends_wordnet else None for id in ids
            )
            indices[self.get_sense_indices(word)] = [-1 if s is None else s for s in senses]
        return indices

    @cached_property
    def abbreviations(self) -> set[int]:
        """The custom words that must be written with their inner capitals."""
        return {word for word, c in self.custom_words.items() if c.case_mode == EXACT_CASE}

    @cached_property
    def descriptions(self) -> dict[int, tuple[str, str]]:
        """A label and a definition for each sense of the words that a glossary listed.

        A WordNet key says nothing as a label, so its summary replaces it.
        """
        return {
            index: (sense.summary if sense.supersense else id, custom.definitions.get(id, ""))
            for word, custom in self.custom_words.items()
            if custom.definitions
            for index, id in zip(self.get_sense_indices(word), self._custom_ids[word], strict=True)
            for sense in [self.senses[index]]
        }

    def describe_sense(self, sense: int) -> tuple[str, ...]:
        """Return a sense's label and definition in a glossary, or else its summary."""
        return self.descriptions.get(sense) or (self.senses[sense].summary,)

    @cached_property
    def custom_senses(self) -> dict[tuple[str, str], int]:
        """The index of each sense of a custom word, by the word's spelling and the sense's id."""
        return {
            (custom.spelling, id): sense
            for word, custom in self.custom_words.items()
            for sense, id in zip(self.get_sense_indices(word), self._custom_ids[word], strict=True)
        }

    def map_to_base(self, base: Dictionary) -> IntArray:
        """Return (senses,): the index that each sense has in an earlier dictionary, or -1."""
        indices = np.full(self.sense_count, -1)
        if base.has_wordnet:
            indices[:] = self.wordnet_senses
        for word, custom in self.custom_words.items():
            # A lexical sample starts without the examples of the senses that its corpus never uses.
            if custom.is_lexical_sample:
                is_unused = [id not in custom.labels for id in self._custom_ids[word]]
                indices[np.array(self.get_sense_indices(word))[is_unused]] = -1
        for key, sense in self.custom_senses.items():
            indices[sense] = base.custom_senses.get(key, indices[sense])
        return indices

    def _list_ids(self, custom: CustomLexeme) -> dict[str, str]:
        """Return the id of each of a custom word's senses, with its parts of speech."""
        keys = find_wordnet_keys(custom, self.lexicon.inventory) if custom.extends_wordnet else []
        labels = {label: pos for label, pos in custom.labels.items() if label not in keys}
        return {key: get_key_pos(key) for key in keys} | labels

    def _find_wordnet_sense(self, id: str) -> int | None:
        is_key = self.lexicon.english and "%" in id
        return self.lexicon.inventory.senses_by_key[id] if is_key else None

    def _make_sense(self, sense: int) -> Sense:
        if not (key := self._custom_keys.get(sense)):
            return self.lexicon.inventory.senses[sense]
        custom, label, rank = key
        if (wordnet_sense := self._find_wordnet_sense(label)) is not None:
            return self.lexicon.inventory.senses[wordnet_sense]
        pos = letters if len(letters := custom.labels[label]) == 1 else None
        lemma, summary = custom.spelling.replace(" ", "_"), custom.definitions.get(label) or label
        return Sense.from_fields(label, lemma, pos, label, rank + 1, None, summary)

    @cached_property
    def _custom_keys(self) -> dict[int, tuple[CustomLexeme, str, int]]:
        """The lexeme, the id and the rank of each sense of a custom word."""
        return {
            self.sense_offsets.item(word) + rank: (custom, id, rank)
            for word, custom in self.custom_words.items()
            for rank, id in enumerate(self._custom_ids[word])
        }


def find_wordnet_keys(custom: CustomLexeme, inventory: Inventory) -> list[str]:
    """Return WordNet's senses of a custom lemma, in its parts of speech and its capitals."""
    return [
        inventory.keys[sense]
        for word in inventory.find_words(custom.phrase)
        if inventory.get_pos(word) in custom.classes
        for sense in inventory.get_senses(word)
        if has_required_case(custom.spelling, inventory.spellings[sense])
    ]
