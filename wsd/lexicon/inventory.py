"""WordNet 3.0's words and senses, as flat arrays.

A *word* is a lemma with one part of speech. Words are sorted by phrase, and senses by word and
then sense number, so that each is identified by its index.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from wsd.arrays import Cache, IntArray, StringArray
from wsd.lexicon.sense import POS_LETTERS, Sense, SenseFields
from wsd.text.tokenizer import normalize_phrase

SENSE_KEY = re.compile(r"([^%\s]+)%[1-5]:\d\d:\d\d:[^:\s]*:\d*")
SYNSET_NAME = re.compile(r"(\S+)\.([nvasr])\.(\d\d)")
RELATIONS = ("", "a kind of", "an instance of", "a way to", "like", "related to", "the opposite of")


def get_key_pos(key: str) -> str:
    """Return a sense key's part of speech. Satellites, of type 5, are adjectives."""
    return "nvara"[int(key[key.index("%") + 1]) - 1]


@dataclass(frozen=True, eq=False)
class Inventory:
    """The senses of every WordNet word."""

    phrases: list[str]  # (words,) sorted
    pos_indices: IntArray  # (words,) into POS_LETTERS
    sense_offsets: IntArray  # (words + 1,)
    keys: StringArray  # (senses,)
    spellings: StringArray  # (senses,) the lemma as it is written in text: "Java", "km/h"
    synsets: IntArray  # (senses,)
    tag_counts: IntArray  # (senses,) WordNet's own, which come mostly from SemCor
    head_senses: IntArray  # (synsets,) the sense that the synset is named after
    second_senses: IntArray  # (synsets,) another of its senses, or the head again
    name_numbers: IntArray  # (synsets,) the number in NLTK's name
    relations: IntArray  # (synsets,) into RELATIONS
    related_synsets: IntArray  # (synsets,) the synset that best describes this one
    synset_ids: IntArray  # (synsets, 2) the offset in WordNet 3.0, and the interlingual index
    supersenses: list[str]  # by lexicographer file number

    def __len__(self) -> int:
        return len(self.phrases)

    def find_words(self, phrase: str) -> range:
        """Return the words that have exactly this phrase."""
        phrases = self.phrases
        start = end = bisect_left(phrases, phrase)
        while end < len(phrases) and phrases[end] == phrase:
            end += 1
        return range(start, end)

    def get_senses(self, word: int) -> range:
        """Return a word's senses, in WordNet's order."""
        return range(self.sense_offsets.item(word), self.sense_offsets.item(word + 1))

    def get_word(self, sense: int) -> int:
        """Return the word that a sense belongs to."""
        return bisect_right(self.sense_offsets.data, sense) - 1

    def get_pos(self, word: int) -> str:
        """Return "n", "v", "a" or "r"."""
        return POS_LETTERS[self.pos_indices.item(word)]

    def get_lemma(self, word: int) -> str:
        """Return the lemma as it is spelled in keys: "hot_dog", "air-drop"."""
        return self.keys[self.sense_offsets.item(word)].partition("%")[0]

    @cached_property
    def senses_by_key(self) -> Cache[str, int | None]:
        """The sense for each key, or None. Satellites may be typed 3, or have marked heads."""
        return Cache(self._find_key)

    @cached_property
    def senses(self) -> Cache[int, Sense]:
        """The public view of each sense."""
        keys, describe = self.keys, self._describe_sense
        return Cache(lambda sense: Sense(keys[sense], describe, sense), len(keys))

    def cache_senses(self, senses: IntArray) -> None:
        """Make the views of many senses at once, which is faster than one access at a time."""
        missing = list(set(senses.tolist()).difference(self.senses))
        keys = self.keys.take(np.array(missing, np.int64))
        views = map(Sense, keys, repeat(self._describe_sense), missing)
        self.senses.update(zip(missing, views, strict=True))

    def find_synsets(self, name: str) -> list[int]:
        """Return the synsets that a name such as "bass.n.07" may mean, the likelier first.

        There can be two, because NLTK's releases number satellite adjectives differently.
        """
        if not (match := SYNSET_NAME.fullmatch(name.lower())):
            return []
        senses = self._find_senses(match[1], match[2].replace("s", "a"))
        by_name = [sense for sense in senses if self.senses[sense].name == match[0]]
        by_number = [sense for sense in senses if self.senses[sense].number == int(match[3])]
        return [self.synsets.item(sense) for sense in by_name + by_number]

    def _find_senses(self, lemma: str, pos: str) -> range:
        for word in self.find_words(normalize_phrase(lemma)):
            if self.get_pos(word) == pos and self.get_lemma(word) == lemma:
                return self.get_senses(word)
        return range(0)

    def _find_key(self, key: str) -> int | None:
        key = re.sub(r"\((?:a|p|ip)\)", "", key.lower()) if "(" in key else key.lower()
        if not (match := SENSE_KEY.fullmatch(key)):
            return None
        after_type = len(match[1]) + 2
        senses = self._find_senses(match[1], get_key_pos(key))
        return next((s for s in senses if self.keys[s][after_type:] == key[after_type:]), None)

    def _describe_sense(self, sense: int) -> SenseFields:
        key, synset = self.keys[sense], self.synsets.item(sense)
        (lemma, _, suffix), pos = key.partition("%"), get_key_pos(key)
        head = self.keys[self.head_senses.item(synset)].partition("%")[0]
        return SenseFields(
            key,
            lemma,
            pos,
            f"{head}.{'s' if suffix[0] == '5' else pos}.{self.name_numbers.item(synset):02d}",
            sense - self.sense_offsets.item(self.get_word(sense)) + 1,
            self.supersenses[int(suffix[2:4])],
            self._summarize_synset(synset, self.spellings[sense]),
            self.synset_ids.item(synset, 0),
            f"i{self.synset_ids.item(synset, 1)}",
        )

    def _summarize_synset(self, synset: int, spelling: str) -> str:
        summary = self._get_synonym(synset, spelling)
        if relation := RELATIONS[self.relations.item(synset)]:
            related = self._get_synonym(self.related_synsets.item(synset), spelling)
            return f"{summary}, {relation} {related}"
        return summary

    def _get_synonym(self, synset: int, spelling: str) -> str:
        """Return the word that a synset is named after, or its second if that is `spelling`."""
        head = self.spellings[self.head_senses.item(synset)]
        return self.spellings[self.second_senses.item(synset)] if head == spelling else head
