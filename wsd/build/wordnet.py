"""WordNet, read into the inventory, the morphology, and plain records for the rest of the build."""

import gzip
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wsd.arrays import StringArray, compute_offsets
from wsd.build.english_grammar import GRAMMAR
from wsd.build.finding.semcor import count_forms, read_semcor_sentences
from wsd.corpus.file import CorpusFile
from wsd.lexicon import nltk_data
from wsd.lexicon.inventory import RELATIONS, Inventory, get_key_pos
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.sense import POS_LETTERS
from wsd.text.tokenizer import normalize_phrase

_SYNSET_RELATIONS = {
    "broader": ("hypernyms", "instance_hypernyms"),
    "narrower": ("hyponyms", "instance_hyponyms"),
    "similar": ("similar_tos", "also_sees", "verb_groups", "attributes", "entailments", "causes"),
    "wholes": ("member_holonyms", "part_holonyms", "substance_holonyms"),
    "parts": ("member_meronyms", "part_meronyms", "substance_meronyms"),
    "domains": ("topic_domains",),
}
_LEMMA_RELATIONS = {
    "derived": ("derivationally_related_forms", "pertainyms"),
    "opposite": ("antonyms",),
}
_MIN_STEM_LENGTH, _MIN_ENDING_LENGTH = 2, 3  # of a compound that ends in an irregular form

type SynsetId = tuple[str, int]  # a part of speech, with "a" for satellites, and an offset


@dataclass(frozen=True)
class Synset:
    """A synset's texts, and the indices of its related synsets by group of relations."""

    names: list[str]
    definition: str
    examples: list[str]
    supersense: int
    frames: list[int]
    related: dict[str, list[int]]


def read_wordnet(ili_map_path: Path) -> tuple[Inventory, list[Synset]]:
    """Return the inventory, and the synsets in the order of its indices.

    ili_map_path: the gzipped table of the interlingual index, with lines such as "i1 00001740-a".
    """
    supersenses = [name for _, name, _ in _read_fields("lexnames")]
    nltk_synsets = list(nltk_data.get_wordnet_reader().all_synsets())
    indices = {_get_synset_id(synset): index for index, synset in enumerate(nltk_synsets)}
    synsets = [_convert_synset(synset, indices, supersenses) for synset in nltk_synsets]

    # Keys, numbers and counts come from index.sense, because NLTK gets a few of them wrong.
    rows = []
    for key, offset, number, count in _read_fields("index.sense"):
        lemma, pos = key.partition("%")[0], get_key_pos(key)
        word = (normalize_phrase(lemma), POS_LETTERS.index(pos), lemma)
        rows.append((word, int(number), key, indices[pos, int(offset)], int(count)))
    words, _, keys, sense_synsets, counts = zip(*sorted(rows), strict=True)
    sense_counts = Counter(words)

    lemmas = (lemma for _, _, lemma in words)
    senses = {pair: index for index, pair in enumerate(zip(lemmas, sense_synsets, strict=True))}
    members = [[senses[n.lower(), index] for n in s.names] for index, s in enumerate(synsets)]
    spellings = dict[int, str]()
    for synset, own_senses in zip(synsets, members, strict=True):
        for name, sense in zip(synset.names, own_senses, strict=True):
            spellings.setdefault(sense, name.replace("_", " "))

    relations = np.array(list(map(_select_summary_relation, nltk_synsets, synsets, strict=True)))
    ili_numbers = _read_ili_numbers(ili_map_path)
    inventory = Inventory(
        phrases=[phrase for phrase, _, _ in sense_counts],
        pos_indices=np.array([pos_index for _, pos_index, _ in sense_counts], np.uint8),
        sense_offsets=compute_offsets(list(sense_counts.values())).astype(np.int32),
        keys=StringArray.from_strings(keys),
        spellings=StringArray.from_strings(spellings[sense] for sense in range(len(keys))),
        synsets=np.array(sense_synsets, np.int32),
        tag_counts=np.array(counts, np.uint16),
        head_senses=np.array([own_senses[0] for own_senses in members], np.int32),
        second_senses=np.array([own_senses[:2][-1] for own_senses in members], np.int32),
        name_numbers=np.array([int(synset.name()[-2:]) for synset in nltk_synsets], np.uint8),
        relations=relations[:, 0].astype(np.uint8),
        related_synsets=relations[:, 1].astype(np.int32),
        synset_ids=np.array([(id[1], ili_numbers[id]) for id in indices], np.int32),
        supersenses=supersenses,
    )
    return inventory, synsets


def build_morphology(
    inventory: Inventory, semcor_files: Iterable[CorpusFile], spellings: Iterable[str]
) -> Morphology:
    """Return the morphology, with SemCor's counts of each ambiguous form's words.

    spellings: a large vocabulary, in which irregular compounds such as "overdrew" are found.
    """
    morphology = Morphology(inventory, GRAMMAR, read_irregular_forms(), form_counts={})
    compounds = _find_irregular_compounds(morphology, spellings)
    morphology = replace(morphology, irregular_forms=morphology.irregular_forms | compounds)
    sentences = read_semcor_sentences(semcor_files, inventory)
    return replace(morphology, form_counts=count_forms(sentences, morphology))


def read_irregular_forms() -> dict[str, list[list[str]]]:
    """Return each irregular form's bases, each as a phrase and a part of speech."""
    irregular_forms: dict[str, list[list[str]]] = {}
    for pos, name in zip(POS_LETTERS, ("noun", "verb", "adj", "adv"), strict=True):
        for fields in _read_fields(f"{name}.exc"):
            form, *bases = map(normalize_phrase, fields)
            irregular_forms.setdefault(form, []).extend([base, pos] for base in bases)
    return irregular_forms


def _find_irregular_compounds(
    morphology: Morphology, spellings: Iterable[str]
) -> dict[str, list[list[str]]]:
    inventory, compounds = morphology.inventory, {}
    for form in spellings:
        if not (form.isalpha() and form.islower()) or morphology.is_known(form):
            continue
        for length in range(_MIN_STEM_LENGTH, len(form) - _MIN_ENDING_LENGTH + 1):
            stem, ending = form[:length], form[length:]
            for base, pos in morphology.irregular_forms.get(ending, ()):
                is_word = pos in map(inventory.get_pos, inventory.find_words(stem + base))
                if is_word and (morphology.is_prefix(stem) or morphology.is_known(stem)):
                    compounds[form] = [[stem + base, pos]]
    return compounds


def _read_fields(file_name: str) -> list[list[str]]:
    text = (nltk_data.locate_corpus("wordnet") / file_name).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines()]


def _read_ili_numbers(path: Path) -> dict[SynsetId, int]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = [line.split() for line in file]
    return {(name[-1].replace("s", "a"), int(name[:-2])): int(ili[1:]) for ili, name in lines}


def _get_synset_id(nltk_synset: Any) -> SynsetId:
    return nltk_synset.pos().replace("s", "a"), nltk_synset.offset()


def _convert_synset(
    nltk_synset: Any, indices: dict[SynsetId, int], supersenses: list[str]
) -> Synset:
    lemmas = nltk_synset.lemmas()
    related = {
        group: [other for relation in relations for other in getattr(nltk_synset, relation)()]
        for group, relations in _SYNSET_RELATIONS.items()
    } | {
        group: [o.synset() for lemma in lemmas for r in relations for o in getattr(lemma, r)()]
        for group, relations in _LEMMA_RELATIONS.items()
    }
    return Synset(
        names=nltk_synset.lemma_names(),
        definition=nltk_synset.definition(),
        examples=nltk_synset.examples(),
        supersense=supersenses.index(nltk_synset.lexname()),
        frames=sorted(nltk_synset.frame_ids()),
        related={
            group: sorted({indices[_get_synset_id(other)] for other in others})
            for group, others in related.items()
        },
    )


def _select_summary_relation(nltk_synset: Any, synset: Synset) -> tuple[int, int]:
    """Return the index in `RELATIONS`, and the related synset, that a sense's summary names."""
    hypernym = "a way to" if nltk_synset.pos() == "v" else "a kind of"
    for group, relation in (
        ("broader", "an instance of" if nltk_synset.instance_hypernyms() else hypernym),
        ("similar", "like") if nltk_synset.pos() == "s" else ("opposite", "the opposite of"),
        ("derived", "related to"),
        ("similar", "related to"),
    ):
        if synset.related[group]:
            return RELATIONS.index(relation), synset.related[group][0]
    return 0, 0
