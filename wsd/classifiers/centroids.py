"""The scorer of each sense's typical context, learned from its examples.

Context vectors are taken to be Gaussian around a centroid for each sense, which is Gaussian Naive
Bayes. With the centroid m measured from an origin, the log likelihood ratio of a context x is:

    (x − origin) · m − |m|² / 2

The origin of a lexical-sample word is its own mean context. Other words' senses are measured from
ordinary text, because most have rivals with no examples.
"""

from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import FloatArray, IntArray, downcast_counts, find_run_starts
from wsd.classifiers.base import Batch, FeatureContributions, Terms, TrainingSet, make_empty_array
from wsd.classifiers.candidates import Candidates, sum_runs
from wsd.classifiers.embeddings import embed_label
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.vectors import WordVectors


@dataclass(frozen=True)
class CentroidRegularizer:
    """Regularises a lexical sample's centroids with what the lexicon knows.

    A word's senses probably differ as its WordNet senses do, so a centroid is amplified along the
    differences of their embeddings. A label that is a word, such as "fish", adds that word's
    direction. The values were chosen on CoarseWSD's `train` files.

    wordnet_weight, label_weight: the strength of each with no examples.
    wordnet_half_life, label_half_life: the number of a sense's examples at which it has halved.
    """

    wordnet_weight: float = 4.0
    wordnet_half_life: float = 20.0
    label_weight: float = 0.1
    label_half_life: float = 10.0

    def regularize_means(
        self, dictionary: Dictionary, senses: IntArray, means: FloatArray, examples: FloatArray
    ) -> FloatArray:
        """Return a direction for each of these senses' centroids. A sense may come many times.

        Each run of one word's senses is a step of the loop, so callers group their rows by word.
        """
        space, directions = dictionary.lexicon.word_vectors, means.copy()
        examples = examples.astype(means.dtype)[:, None]
        wordnet_weights = self.wordnet_weight / (1 + examples / self.wordnet_half_life)
        label_weights = self.label_weight / (1 + examples / self.label_half_life)
        words = dictionary.get_words(senses)
        starts = find_run_starts(words)
        runs = np.array([starts, np.append(starts, len(words))[1:]]).T
        for rows in starmap(slice, runs[dictionary.is_lexical_sample[words[starts]]].tolist()):
            word = int(words[rows.start])
            embeddings = _get_wordnet_vectors(dictionary, word).astype(means.dtype)
            for part in space.parts if len(embeddings) > 1 else ():
                deviations = embeddings[:, part] - embeddings[:, part].mean(axis=0)
                scale = len(deviations) ** 0.5 / ((deviations**2).sum() + 1)
                projections = (means[rows, part] @ deviations.T) * (wordnet_weights[rows] * scale)
                directions[rows, part] += projections @ deviations
            indices = dictionary.get_sense_indices(word)
            labels = np.array([embed_label(dictionary, s, word) for s in indices], means.dtype)
            directions[rows, space.parts[0]] += (
                label_weights[rows] * labels[senses[rows] - indices.start]
            )
        return directions


class _Estimate(NamedTuple):
    """Centroids, one for each candidate. A direction is the mean itself, unless regularised."""

    origins: FloatArray
    means: FloatArray
    directions: FloatArray


@dataclass(frozen=True, eq=False)
class CentroidScorer:
    """Centroids, quantised to eight bits. Row 0 is zero, and serves the senses that have none.

    rows, examples: (senses,) each sense's row, and how many examples it had.
    vectors, scales: (rows, size) the directions, and (rows,) the value of one unit of each.
    constants: (rows, terms) the parts of the terms that do not depend on the context.
    summed_senses, sums: the lexical samples' senses, and the sums of their context vectors.
    shrinkage: pseudo-examples at the origin that every sense starts with. It was chosen on
        held-out SemCor.
    """

    name: ClassVar[str] = "centroids"
    terms: ClassVar[dict[str, float]] = {
        "centroid topic": 40.0,
        "centroid local": 15.0,
        "centroid topic norm": 40.0,
        "centroid local norm": 15.0,
    }

    rows: IntArray = field(default_factory=make_empty_array)
    examples: np.ndarray = field(default_factory=make_empty_array)
    vectors: NDArray[np.int8] = field(default_factory=make_empty_array)
    scales: FloatArray = field(default_factory=make_empty_array)
    constants: FloatArray = field(default_factory=make_empty_array)
    summed_senses: IntArray = field(default_factory=make_empty_array)
    sums: FloatArray = field(default_factory=make_empty_array)
    shrinkage: float = 10.0
    regularizer: CentroidRegularizer = field(default_factory=CentroidRegularizer)

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return bool(dictionary.lexicon.embeddings.word_vectors)

    def fit(self, data: TrainingSet) -> Self:
        """Refit the words that have new examples. The others keep their exact values."""
        dictionary = data.dictionary
        space = data.dictionary.lexicon.word_vectors
        base = self._reindex_senses(data)
        trained = Candidates.from_words(data.words, dictionary.sense_offsets)
        examples, senses = base.examples + data.examples, trained.senses
        sums = base._get_sums(senses, space) + data.sum_context_vectors(senses)
        estimate = self._estimate_centroids(dictionary, trained, sums, examples[senses])
        has_centroid = (examples[senses] > 0) & (trained.sizes > 1)[trained.rows]
        estimate = _Estimate(*(array[has_centroid] for array in estimate))
        fitted = base._replace_centroids(senses[has_centroid], estimate, space)

        is_sample = dictionary.is_lexical_sample[trained.words][trained.rows]
        summed_senses, indices = np.unique(
            np.append(senses[is_sample], base.summed_senses), return_index=True
        )
        sums = np.concatenate([sums[is_sample], base.sums], dtype=np.float32)[indices]
        return replace(
            fitted, examples=downcast_counts(examples), summed_senses=summed_senses, sums=sums
        )

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        space = batch.dictionary.lexicon.word_vectors
        contexts = batch.contexts
        candidates = batch.candidates
        if left_out is None:
            rows = self.rows.take(candidates.senses)
            values = self.constants.take(rows, axis=0).T.astype(np.float64)
            values[:2] += contexts.compute_dot_products(
                candidates.rows, self.vectors, rows
            ) * self.scales.take(rows)
            return Terms(values, contexts.has_known_words)
        vectors, indices = contexts.vectors
        own = vectors.take(indices.take(candidates.rows), axis=0)
        senses, inverse = np.unique(candidates.senses, return_inverse=True)
        sums = self._get_sums(senses, space).astype(np.float32).take(inverse, axis=0)
        sums -= left_out.astype(np.float32)[:, None] * own
        examples = self.examples[candidates.senses] - left_out
        estimate = self._estimate_centroids(batch.dictionary, candidates, sums, examples)
        values = _compute_constants(space, estimate).astype(np.float64)
        values[:2] += compute_part_products(space, estimate.directions, own)
        return Terms(values, contexts.has_known_words)

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        vectors = self.get_vectors(batch.dictionary, batch.candidates.senses)
        output.add_directions(batch.candidates, vectors, coefficients[:2])

    def get_vectors(self, dictionary: Dictionary, senses: IntArray) -> FloatArray:
        """Return (senses, size): what the context vector is multiplied by."""
        rows = self.rows[senses]
        return self.vectors[rows] * self.scales[rows, None].astype(np.float64)

    def _estimate_centroids(
        self, dictionary: Dictionary, candidates: Candidates, sums: FloatArray, examples: FloatArray
    ) -> _Estimate:
        """Return the centroids of some words' senses, given the sums of their examples."""
        examples = examples.astype(sums.dtype)
        word_means = sum_runs(sums, candidates.rows)
        word_means /= np.maximum(candidates.sum_rows(examples), 1).astype(sums.dtype)[:, None]
        is_sample = dictionary.is_lexical_sample[candidates.words]
        word_means[~is_sample] = dictionary.lexicon.word_vectors.mean_context
        origins = word_means.take(candidates.rows, axis=0)
        means = sums - examples[:, None] * origins
        means /= examples[:, None] + self.shrinkage
        directions = self.regularizer.regularize_means(
            dictionary, candidates.senses, means, examples
        )
        return _Estimate(origins, means, directions)

    def _get_sums(self, senses: IntArray, space: WordVectors) -> FloatArray:
        """Return the sums of some senses' examples, as stored or as their centroids imply."""
        examples, rows = self.examples[senses, None].astype(np.float64), self.rows[senses]
        sums = self.vectors[rows] * self.scales[rows, None] * (examples + self.shrinkage)
        sums += examples * space.mean_context
        is_stored = np.isin(senses, self.summed_senses)
        sums[is_stored] = self.sums[self.summed_senses.searchsorted(senses[is_stored])]
        return sums

    def _reindex_senses(self, data: TrainingSet) -> Self:
        """Return the same values under a training set's sense indices."""
        size, is_new = len(data.dictionary.lexicon.word_vectors.mean_context), not len(self.scales)
        summed_senses = np.isin(data.base_senses, self.summed_senses).nonzero()[0]
        return replace(
            self,
            rows=data.reindex_values(self.rows),
            examples=data.reindex_values(self.examples),
            vectors=np.zeros((1, size), np.int8) if is_new else self.vectors,
            scales=np.zeros(1, np.float32) if is_new else self.scales,
            constants=np.zeros((1, len(self.terms)), np.float32) if is_new else self.constants,
            summed_senses=summed_senses,
            sums=self.sums[
                self.summed_senses.searchsorted(data.base_senses[summed_senses])
            ].reshape(-1, size),
        )

    def _replace_centroids(self, senses: IntArray, estimate: _Estimate, space: WordVectors) -> Self:
        """Quantise some senses' new centroids, and store them in place of their old ones."""
        scales = (np.abs(estimate.directions).max(axis=1) / 127 + 1e-12).astype(np.float32)
        vectors = np.rint(estimate.directions / scales[:, None]).astype(np.int8)
        constants = _compute_constants(
            space, estimate._replace(directions=vectors * scales[:, None].astype(np.float64))
        ).T
        rows = self.rows.astype(np.int64)
        rows[senses] = len(self.scales) + np.arange(len(senses))
        used, rows = np.unique(np.append(rows, 0), return_inverse=True)
        return replace(
            self,
            rows=downcast_counts(rows[:-1]),
            vectors=np.concatenate([self.vectors, vectors])[used],
            scales=np.concatenate([self.scales, scales])[used],
            constants=np.concatenate([self.constants, constants], dtype=np.float32)[used],
        )


def compute_part_products(space: WordVectors, first: FloatArray, second: FloatArray) -> FloatArray:
    """Return (2, …): the dot products of two arrays' topic parts, and of their local parts."""
    return np.array([np.vecdot(first[..., part], second[..., part]) for part in space.parts])


def _compute_constants(space: WordVectors, estimate: _Estimate) -> FloatArray:
    """Return (terms, candidates): −origin · m for each part, and then −|m|² / 2."""
    offsets = compute_part_products(space, estimate.directions, estimate.origins)
    return -np.concatenate(
        [offsets, compute_part_products(space, estimate.directions, estimate.means) / 2]
    )


def _get_wordnet_vectors(dictionary: Dictionary, word: int) -> FloatArray:
    """Return the vectors of the WordNet senses of every word that is spelled as this one is."""
    english, table = dictionary.lexicon.english, dictionary.lexicon.embeddings.sense_vectors
    if not (english and table):
        return np.zeros((0, 0))
    rows = table.rows[english.find_senses(dictionary.get_phrase(word))]
    return table.vectors[rows[rows > 0]].astype(np.float64)
