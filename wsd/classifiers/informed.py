"""The informed method: a sense's score is a weighted sum of the terms of named scorers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wsd.arrays import BoolArray, FloatArray, IntArray, downcast_counts
from wsd.classifiers.base import (
    Batch,
    FeatureContributions,
    Scorer,
    Scores,
    TrainingSet,
    WordCounts,
    make_empty_array,
)
from wsd.classifiers.calibration import calibrate_weights
from wsd.classifiers.candidates import Candidates
from wsd.classifiers.centroids import CentroidScorer
from wsd.classifiers.embeddings import EmbeddingScorer
from wsd.classifiers.feature_counts import FeatureCountScorer
from wsd.classifiers.glossary import AcronymScorer, DefinitionScorer
from wsd.classifiers.priors import PartOfSpeechScorer, PriorScorer
from wsd.lexicon.dictionary import Dictionary
from wsd.pipeline.context import Window
from wsd.pipeline.targets import Targets

# Three scorers have a second copy, which learns from the model's own posteriors on unlabelled text.
# So pseudo-labels never dilute labels, and can be trusted less as labels come in. The weights that
# they start from were chosen on CoarseWSD's `train` files.


@dataclass(frozen=True, eq=False)
class PseudoLabelPrior(PriorScorer):
    name: ClassVar[str] = "pseudo-label prior"
    terms: ClassVar[dict[str, float]] = {"pseudo-label prior": 0.9}

    def fit(self, data: TrainingSet) -> Self:
        """A sense that is new since the text was read starts level with its word's others."""
        fitted, offsets = super().fit(data.pseudo_labels), data.dictionary.sense_offsets
        if data.pseudo_labelled or not len(self.examples):
            return fitted
        means = np.add.reduceat(fitted.examples, offsets[:-1], dtype=float) / np.diff(offsets)
        examples = np.where(data.base_senses < 0, means.repeat(np.diff(offsets)), fitted.examples)
        return replace(fitted, examples=downcast_counts(examples))


@dataclass(frozen=True, eq=False)
class PseudoLabelCounts(FeatureCountScorer):
    name: ClassVar[str] = "pseudo-label feature counts"
    terms: ClassVar[dict[str, float]] = {
        f"pseudo-label {term}": weight
        for term, weight in zip(FeatureCountScorer.terms, (0.2, 0.1, 0.05, 0.1), strict=True)
    }

    def fit(self, data: TrainingSet) -> Self:
        return super().fit(data.pseudo_labels)


@dataclass(frozen=True, eq=False)
class PseudoLabelCentroids(CentroidScorer):
    name: ClassVar[str] = "pseudo-label centroids"
    terms: ClassVar[dict[str, float]] = {
        f"pseudo-label {term}": weight
        for term, weight in zip(CentroidScorer.terms, (18.0, 7.0, 18.0, 7.0), strict=True)
    }

    def fit(self, data: TrainingSet) -> Self:
        return super().fit(data.pseudo_labels)


# Every scorer, under its name in a model file. A model has those that apply to its dictionary, and
# has the pseudo-label ones only if it was given unlabelled text.
_LABEL_SCORERS: list[type[Scorer]] = [
    *(PriorScorer, EmbeddingScorer, FeatureCountScorer, CentroidScorer, PartOfSpeechScorer),
    *(DefinitionScorer, AcronymScorer),
]
_TEXT_SCORERS: list[type[Scorer]] = [PseudoLabelPrior, PseudoLabelCounts, PseudoLabelCentroids]
SCORERS = {scorer.name: scorer for scorer in _LABEL_SCORERS + _TEXT_SCORERS}
PSEUDO_LABEL_SCORERS = [scorer.name for scorer in _TEXT_SCORERS]

# WordNet's words have one set of weights for a lone sentence and one for running text. After those,
# each corpus that the model was trained on has a set for its lexical sample, and one for any other
# words of WordNet that it gave more examples of.
LONE_SENTENCE, RUNNING_TEXT, FIRST_CORPUS_SET = range(3)
WORD_EVIDENCE = "word evidence"

# The pseudo-label weights are not fitted, since a labelled row influences the pseudo-labels that it
# would judge. They decay instead, and have halved at this many rows of a word. It was chosen on
# CoarseWSD's `train` files.
_PSEUDO_LABEL_HALF_LIFE = 40
# The lexicon has learned SemCor's labels already, so WordNet's weights give little to what is
# counted from them. A user's further examples are new to it, and get half their usual weights.
_MIN_WEIGHTS_FOR_NEW_EXAMPLES = {
    term: weight / 2 for term, weight in (FeatureCountScorer.terms | CentroidScorer.terms).items()
}
_CONTEXT_FREE_TERMS = (*PriorScorer.terms, *PseudoLabelPrior.terms, "modern usage")


@dataclass(frozen=True, eq=False)
class InformedClassifier:
    """Scorers and the weights of their terms, all by name.

    weights: each term's weight in each set.
    weight_sets: (senses,) the set of a corpus's senses, and 0 for WordNet's others.
    word_evidence: in a lone sentence and in running text, the weight of what the context says for
        one WordNet word against another in the same part of speech, such as "arms" and "arm".
    """

    name: ClassVar[str] = "informed"

    scorers: dict[str, Scorer] = field(default_factory=dict)
    weights: dict[str, list[float]] = field(default_factory=dict)
    weight_sets: IntArray = field(default_factory=make_empty_array)
    word_evidence: list[float] = field(default_factory=lambda: [0.0, 0.0])

    @property
    def window(self) -> Window:
        return self._get_scorer(FeatureCountScorer).window

    @property
    def examples(self) -> np.ndarray:
        return self._get_scorer(PriorScorer).examples

    def score_batch(self, batch: Batch, left_out: Mapping[str, FloatArray] | None = None) -> Scores:
        """Return the scores of a batch. `left_out` is as in `Scorer.score_batch`, by scorer."""
        return self._score_rows(batch, left_out or {})[0]

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        (scores, is_recognized), rows = self._score_rows(batch, {}), batch.candidates.rows
        sets, weighted = self._get_sets(batch).take(rows), coefficients * is_recognized.take(rows)
        for scorer, weights, _ in self._weighted_scorers:
            if (term_coefficients := weights.take(sets, axis=1) * weighted).any():
                scorer.explain(batch, term_coefficients, output)
        output.add_remainder(batch.candidates.sum_rows(coefficients * scores.values))

    def compute_terms(
        self, batch: Batch, left_out: Mapping[str, FloatArray] | None = None
    ) -> FloatArray:
        """Return (terms, candidates): every term before it is weighted, in order of `weights`."""
        scorers, left_out = self.scorers.items(), left_out or {}
        return np.concatenate(
            [scorer.score_batch(batch, left_out.get(name)).values for name, scorer in scorers]
        )

    def get_word_evidence_weights(self, targets: Targets) -> FloatArray:
        """Return (targets,): `word_evidence` for each one's kind of context."""
        return np.where(
            targets.context_ends - targets.context_starts > 1, *self.word_evidence[::-1]
        )

    def fit(self, data: TrainingSet) -> Self:
        return self.fit_scorers(data).fit_weights(data)

    def fit_scorers(self, data: TrainingSet, *, has_text: bool = False) -> Self:
        """Train each scorer, and give the lexical sample a last set of weights to be calibrated."""
        scorers = {
            name: (self.scorers.get(name) or cls()).fit(data)
            for name, cls in SCORERS.items()
            if name in self.scorers
            or (
                cls.is_applicable(data.dictionary)
                and (has_text or name not in PSEUDO_LABEL_SCORERS)
            )
        }
        fitted = self._extend_weights(scorers, data)
        if not len(sample := data.lexical_sample):
            return fitted
        defaults, is_pseudo_label = fitted._get_default_weights()
        example_count = sample.sum_rows(fitted.examples[sample.senses]).mean()
        decayed = defaults / (1 + example_count / _PSEUDO_LABEL_HALF_LIFE)
        return fitted._replace_last_set(np.where(is_pseudo_label, decayed, fitted._table[-1]))

    def fit_weights(self, data: TrainingSet) -> Self:
        """Return the classifier with its last set of weights fitted to the examples just added."""
        if not data.examples[data.lexical_sample.senses].any():
            return self
        defaults, is_pseudo_label = self._get_default_weights()
        label_scorers = self.scorers.keys() - PSEUDO_LABEL_SCORERS

        def compute_terms(batch: Batch, left_out: FloatArray) -> FloatArray:
            return self.compute_terms(batch, dict.fromkeys(label_scorers, left_out))

        scales = np.where(is_pseudo_label, 0, defaults)
        return self._replace_last_set(
            calibrate_weights(compute_terms, self.examples, data, self._table[-1], scales)
        )

    def get_word_counts(self, dictionary: Dictionary, word: int) -> WordCounts:
        candidates = Candidates.from_words(np.array([word]), dictionary.sense_offsets)
        counts = self._get_scorer(FeatureCountScorer)
        priors = self._get_scorer(PriorScorer).estimate_frequencies(dictionary, candidates)
        entries = counts.get_word_entries(dictionary, word)
        return WordCounts(
            self.examples[candidates.senses], priors / priors.sum(), entries, counts.names
        )

    def smooth_counts(self, counts: FloatArray, senses: IntArray) -> tuple[FloatArray, FloatArray]:
        return self._get_scorer(FeatureCountScorer).smooth_counts(counts, senses)

    def score_context_words(
        self, dictionary: Dictionary, word: int, ranks: IntArray, names: list[str]
    ) -> FloatArray:
        """Return what the vectors add for each (sense rank, lemma), as a sentence's main word."""
        if not ((space := dictionary.lexicon.embeddings.word_vectors) and names):
            return np.zeros(len(names))
        senses = np.array(dictionary.get_sense_indices(word))
        directions = sum(  # the first term of each of these is a topic
            self.weights[next(iter(scorer.terms))][self.weight_sets[senses[0]]]
            * scorer.get_vectors(dictionary, senses)
            for scorer in self.scorers.values()
            if isinstance(scorer, EmbeddingScorer | CentroidScorer | DefinitionScorer)
        )
        directions = (directions - np.mean(directions, axis=0))[:, space.parts[0]]
        rows = space.find_lemma_rows(names)
        typical_norm = np.linalg.norm(space.topics[np.unique(rows)], axis=1).max() + 1
        parts = np.array_split(np.arange(len(rows)), len(rows) // 10_000 + 1)  # to bound the memory
        products = [np.vecdot(space.topics[rows[part]], directions[ranks[part]]) for part in parts]
        return np.concatenate(products) / typical_norm

    def _score_rows(
        self, batch: Batch, left_out: Mapping[str, FloatArray]
    ) -> tuple[Scores, BoolArray]:
        """Return the scores, and which rows any scorer recognised.

        In the other rows, the prior decides. A scorer is skipped where it has no weight.
        """
        candidates, sets = batch.candidates, self._get_sets(batch)
        values, prior_values, priors = np.zeros((3, len(candidates)))
        is_recognized, candidate_sets = np.zeros(len(batch), bool), sets.take(candidates.rows)
        for scorer, weights, has_weight in self._weighted_scorers:
            rows: IntArray | slice = slice(None)
            indices, part, own_left_out = rows, batch, left_out.get(scorer.name)
            if not (is_active := has_weight.take(sets)).all():
                if not len(rows := is_active.nonzero()[0]):
                    continue
                indices, part = is_active.take(candidates.rows).nonzero()[0], batch.take(rows)
            terms = scorer.score_batch(
                part, None if own_left_out is None else own_left_out[indices]
            )
            weighted = terms.values * weights.take(candidate_sets[indices], axis=1)
            values[indices] += np.add.reduce(weighted)
            is_recognized[rows] |= terms.is_recognized
            for term, products in zip(scorer.terms, weighted, strict=True):
                if term in _CONTEXT_FREE_TERMS:
                    prior_values[indices] += products
            if isinstance(scorer, PriorScorer):
                priors[indices] += terms.values[0]
        if not is_recognized.all():
            is_unknown = ~is_recognized.take(candidates.rows)
            values[is_unknown] = prior_values[is_unknown] = priors[is_unknown]
        return Scores(values, prior_values), is_recognized

    def _get_sets(self, batch: Batch) -> IntArray:
        """Return (rows,): the set of weights that each row uses."""
        targets, candidates = batch.contexts.targets, batch.candidates
        sets = self.weight_sets.take(candidates.senses.take(candidates.starts))
        return np.maximum(sets, targets.context_ends - targets.context_starts > 1)

    @cached_property
    def _table(self) -> FloatArray:
        """(sets, terms) the weights."""
        return np.array([self.weights[term] for term in _list_terms(self.scorers)]).T

    @cached_property
    def _weighted_scorers(self) -> list[tuple[Scorer, FloatArray, BoolArray]]:
        """Each scorer with a nonzero weight, its (terms, sets) weights, and their nonzero sets."""
        tables = (
            (s, np.array([self.weights[term] for term in s.terms])) for s in self.scorers.values()
        )
        return [(scorer, table, table.any(axis=0)) for scorer, table in tables if table.any()]

    def _get_default_weights(self) -> tuple[FloatArray, list[bool]]:
        """Return the weight that each term starts from, and whether it is from pseudo-labels."""
        scorers = self.scorers.values()
        is_pseudo_label = [s.name in PSEUDO_LABEL_SCORERS for s in scorers for _ in s.terms]
        return np.array(list(_list_terms(self.scorers).values())), is_pseudo_label

    def _extend_weights(self, scorers: dict[str, Scorer], data: TrainingSet) -> Self:
        """Return these scorers with weights, whose last set is for the lexical sample in `data`.

        That set is the mean of the weights that its words had, or the defaults if they are new.
        """
        dictionary, defaults = data.dictionary, _list_terms(scorers)
        general, word_evidence = self.weights, self.word_evidence
        if dictionary.has_wordnet and EmbeddingScorer.name not in self.scorers:
            general = dictionary.lexicon.sense_vectors.weights
            word_evidence = general.get(WORD_EVIDENCE, word_evidence)
        set_count = max(map(len, self.weights.values()), default=FIRST_CORPUS_SET)
        columns = [
            general.get(term, [0.0, 0.0])[:FIRST_CORPUS_SET]
            + self.weights.get(term, [default] * set_count)[FIRST_CORPUS_SET:]
            for term, default in defaults.items()
        ]
        table, sets = np.array(columns).T, data.reindex_values(self.weight_sets).astype(np.int64)
        is_sample = dictionary.is_lexical_sample.repeat(np.diff(dictionary.sense_offsets))
        sets *= is_sample | (dictionary.wordnet_senses >= 0)
        if len(extended := data.extended_words):
            sets[extended.senses] = len(table)
            floors = [_MIN_WEIGHTS_FOR_NEW_EXAMPLES.get(term, -np.inf) for term in defaults]
            table = np.vstack([table, np.maximum(table[:FIRST_CORPUS_SET].mean(axis=0), floors)])
        if len(sample := data.lexical_sample):
            former = np.maximum.reduceat(sets[sample.senses], sample.starts)
            initial = np.where(
                former[:, None] >= FIRST_CORPUS_SET, table[former], list(defaults.values())
            )
            sets[sample.senses] = len(table)
            table = np.vstack([table, initial.mean(axis=0)])
        used, sets = np.unique(np.append(sets, [LONE_SENTENCE, RUNNING_TEXT]), return_inverse=True)
        weights = dict(zip(defaults, table[used].T.tolist(), strict=True))
        return type(self)(scorers, weights, downcast_counts(sets[:-2]), word_evidence)

    def _replace_last_set(self, weights: FloatArray) -> Self:
        columns = np.vstack([self._table[:-1], weights]).T.tolist()
        return replace(self, weights=dict(zip(_list_terms(self.scorers), columns, strict=True)))

    def _get_scorer[OneScorer: Scorer](self, cls: type[OneScorer]) -> OneScorer:
        scorer = self.scorers.get(cls.name) or cls()
        assert isinstance(scorer, cls)
        return scorer


def _list_terms(scorers: Mapping[str, Scorer]) -> dict[str, float]:
    return {term: weight for scorer in scorers.values() for term, weight in scorer.terms.items()}
