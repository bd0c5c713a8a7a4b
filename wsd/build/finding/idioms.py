"""Selecting the multiwords whose definitions are on another topic than their own words."""

from collections.abc import Iterable

import numpy as np

from wsd.arrays import FloatArray
from wsd.build.wordnet import Synset
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.vectors import Idioms, WordVectors
from wsd.text.tokenizer import split_forms

_SCALE = 64  # the length of a quantised unit vector
_MIN_ESTABLISHED_COUNT = 2  # uses in SemCor, from which a multiword is never taken to be literal
# These depend on the word vectors. The threshold was chosen on the model-written sentences of
# benchmarks/idioms.csv. The others were set by hand, so that about 1,500 multiwords are idioms.
_MAX_COSINE = 0.2  # between an idiom's words and any of its definitions
_THRESHOLD, _SPREAD = 0.31, 0.035


def find_idioms(morphology: Morphology, word_vectors: WordVectors, synsets: list[Synset]) -> Idioms:
    """Return the idioms among WordNet's nouns and verbs."""
    inventory, stop_words = morphology.inventory, morphology.grammar.stop_words

    def compute_topic(forms: Iterable[str]) -> FloatArray:
        content = (form for form in forms if form.isalpha() and form not in stop_words)
        rows = word_vectors.find_lemma_rows(map(morphology.lemmatize, content))
        return _normalize_vector(word_vectors.topics[rows].sum(axis=0))

    def compute_definition_topic(synset: Synset) -> FloatArray:
        hypernyms = (synsets[index].names[0] for index in synset.related["broader"])
        return compute_topic(split_forms(" ".join([synset.definition, *hypernyms])))

    directions = dict[int, FloatArray]()
    for word, phrase in enumerate(inventory.phrases):
        content = [form for form in phrase.split(" ") if form not in stop_words]
        if len(content) < 2 or not phrase.endswith(content[-1]):
            continue
        senses = inventory.get_senses(word)
        if (
            inventory.get_pos(word) not in "nv"
            or inventory.tag_counts[senses].sum() >= _MIN_ESTABLISHED_COUNT
            or any(inventory.spellings[sense] != phrase for sense in senses)
            or not word_vectors.find_lemma_rows(map(morphology.lemmatize, content)).all()
        ):
            continue
        # The last word counts twice, since it usually names the thing that is literally there.
        topics = [compute_topic([form]) for form in [*content, content[-1]]]
        literal = _normalize_vector(np.sum(topics, axis=0))
        definitions = np.array(
            [compute_definition_topic(synsets[s]) for s in inventory.synsets[senses]]
        )
        if (definitions @ literal).max() < _MAX_COSINE:
            directions[word] = literal - _normalize_vector(definitions.sum(axis=0))
    table = np.reshape([*directions.values()], (-1, word_vectors.topics.shape[1]))
    words, quantized = np.array([*directions], np.uint32), np.rint(_SCALE * table).astype(np.int8)
    return Idioms(words, quantized, _SCALE * _THRESHOLD, _SCALE * _SPREAD)


def _normalize_vector(vector: FloatArray) -> FloatArray:
    return vector / (np.linalg.norm(vector) or 1)
