"""The scorer that uses what the lexicon knows of each WordNet sense, with or without examples."""

from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import FloatArray, IntArray
from wsd.classifiers.base import Batch, FeatureContributions, Terms, TrainingSet, make_empty_array
from wsd.lexicon.dictionary import Dictionary
from wsd.text.tokenizer import split_forms

_MIN_LEMMA_LENGTH = 3  # of a word that says something in a label or a definition


@dataclass(frozen=True, eq=False)
class EmbeddingScorer:
    """The context vector times a sense's vector, plus its bias: log P(context | s) / P(context).

    Two more terms are the sense's log odds in modern usage, and whether the target's capital suits
    a sense that WordNet capitalises: 1 for the island in "on Java", and -1 for it in "some java".

    A user's one label among WordNet's senses has no vector in the lexicon, so it gets one that is
    made from its examples and its name.

    custom_senses: those labels' senses, in order.
    sums: (custom senses, size) the sums of their examples' context vectors, less the mean one.
    vectors, biases: (custom senses, …) as in the lexicon.
    """

    name: ClassVar[str] = "embeddings"
    # These were chosen on CoarseWSD's `train` files, relabelled with WordNet's keys.
    terms: ClassVar[dict[str, float]] = {
        "embedding topic": 0.06,
        "embedding local": 0.12,
        "embedding bias": 0.9,
        "modern usage": 0.0,
        "capitals": 1.0,
    }

    custom_senses: IntArray = field(default_factory=make_empty_array)
    sums: FloatArray = field(default_factory=make_empty_array)
    vectors: NDArray[np.int8] = field(default_factory=make_empty_array)
    biases: FloatArray = field(default_factory=make_empty_array)

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return dictionary.has_wordnet

    def fit(self, data: TrainingSet) -> Self:
        dictionary, mean = data.dictionary, data.dictionary.lexicon.word_vectors.mean_context
        labels = np.flatnonzero(dictionary.wordnet_senses < 0)
        senses = labels[~dictionary.is_lexical_sample[dictionary.get_words(labels)]]
        if not len(senses):
            return type(self)()
        base_sums = dict(zip(self.custom_senses.tolist(), self.sums, strict=True))
        sums = np.array([base_sums.get(data.base_senses[sense], 0 * mean) for sense in senses])
        sums = sums + data.sum_context_vectors(senses) - data.examples[senses, None] * mean
        pairs = [
            _infer_vector(dictionary, *pair) for pair in zip(senses.tolist(), sums, strict=True)
        ]
        vectors, biases = map(np.array, zip(*pairs, strict=True))
        return type(self)(senses, sums.astype(np.float32), vectors, biases)

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        contexts = batch.contexts
        candidates = batch.candidates
        table = batch.dictionary.lexicon.sense_vectors
        senses = batch.dictionary.wordnet_senses.take(candidates.senses)
        values, is_in_wordnet = np.empty((len(self.terms), len(candidates))), senses >= 0
        rows = table.rows.take(senses) * is_in_wordnet
        values[:2] = contexts.compute_dot_products(candidates.rows, table.vectors, rows)
        values[2], values[3] = table.biases.take(rows), table.usage.take(senses) * is_in_wordnet
        values[4] = self._score_capitals(batch)
        if len(self.custom_senses):
            indices = np.isin(candidates.senses, self.custom_senses).nonzero()[0]
            rows = self.custom_senses.searchsorted(candidates.senses[indices])
            values[:2, indices] = contexts.compute_dot_products(
                candidates.rows[indices], self.vectors, rows
            )
            values[2, indices] = self.biases[rows]
        return Terms(values, contexts.has_known_words)

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        candidates = batch.candidates
        output.add_directions(
            candidates, self.get_vectors(batch.dictionary, candidates.senses), coefficients[:2]
        )
        weights = candidates.sum_rows(coefficients[4] * self._score_capitals(batch))
        output.add_tokens(np.arange(len(batch)), "form", batch.contexts.targets.starts, weights)

    def get_vectors(self, dictionary: Dictionary, senses: IntArray) -> FloatArray:
        """Return (senses, size): what the context vector is multiplied by."""
        vectors, _ = _get_lexicon_vectors(dictionary, senses)
        if len(self.custom_senses):
            is_custom = np.isin(senses, self.custom_senses)
            vectors[is_custom] = self.vectors[self.custom_senses.searchsorted(senses[is_custom])]
        return vectors

    @staticmethod
    def _score_capitals(batch: Batch) -> IntArray:
        senses = batch.dictionary.wordnet_senses.take(batch.candidates.senses)
        is_capitalized = batch.dictionary.lexicon.sense_vectors.is_capitalized.take(senses) & (
            senses >= 0
        )
        if not is_capitalized.any():
            return is_capitalized
        return batch.contexts.get_capital_signs().take(batch.candidates.rows) * is_capitalized


def extract_lemmas(dictionary: Dictionary, text: str, word: int) -> list[str]:
    """Return the content lemmas of a label or a definition, without the word that it is for."""
    lexicon, own_forms = dictionary.lexicon, dictionary.get_phrase(word).split()
    lemmas = map(lexicon.morphology.lemmatize, filter(str.isalpha, split_forms(text)))
    excluded = lexicon.stop_words.union(own_forms)
    return [lemma for lemma in lemmas if len(lemma) >= _MIN_LEMMA_LENGTH and lemma not in excluded]


def embed_label(dictionary: Dictionary, sense: int, word: int) -> FloatArray:
    """Return the unit topic vector of a label and its definition, or of WordNet's summary."""
    space = dictionary.lexicon.word_vectors
    lemmas = extract_lemmas(dictionary, " ".join(dictionary.describe_sense(sense)), word)
    return normalize_vector(
        space.topics[space.find_lemma_rows(lemmas)].sum(axis=0, dtype=np.float64)
    )


def normalize_vector(vector: FloatArray) -> FloatArray:
    """Return a vector at unit length, unless it is zero."""
    return vector / (np.linalg.norm(vector) + 1e-9)


def _get_lexicon_vectors(
    dictionary: Dictionary, senses: IntArray
) -> tuple[NDArray[np.int8], FloatArray]:
    """Return the lexicon's vectors and biases for some senses, with zeros where it has none."""
    table, wordnet_senses = dictionary.lexicon.sense_vectors, dictionary.wordnet_senses[senses]
    rows = np.where(wordnet_senses >= 0, table.rows[wordnet_senses], 0)
    return table.vectors.take(rows, axis=0), table.biases[rows].astype(np.float64)


def _infer_vector(
    dictionary: Dictionary, sense: int, total: FloatArray
) -> tuple[NDArray[np.int8], float]:
    """Return a vector and a bias for a user's one label.

    Its topic is halfway between its examples' and its name's, at the length of WordNet's vectors.
    The rest is the mean of its rivals', so that it is level with them on ordinary text.
    """
    space, table = dictionary.lexicon.word_vectors, dictionary.lexicon.sense_vectors
    word, (topic, _) = int(dictionary.get_words(np.array(sense))), space.parts
    rivals = np.array([other for other in dictionary.get_sense_indices(word) if other != sense])
    vectors, biases = _get_lexicon_vectors(dictionary, rivals)
    mean, vector = vectors.mean(axis=0), vectors.mean(axis=0)
    direction = normalize_vector(total[topic]) + embed_label(dictionary, sense, word)
    vector[topic] = (
        normalize_vector(direction) * np.linalg.norm(table.vectors[1:100, topic], axis=1).mean()
    )
    ratio = table.weights["embedding topic"][0] / table.weights["embedding bias"][0]
    bias = biases.mean() - ratio * (vector - mean) @ space.mean_context
    return np.rint(vector).clip(-127, 127).astype(np.int8), float(bias)
