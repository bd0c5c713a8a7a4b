"""The lecture's methods: a bag of the words in a window, scored by plain Naive Bayes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

from wsd.arrays import BoolArray, FloatArray, IntArray
from wsd.classifiers import bernoulli, multinomial
from wsd.classifiers.base import (
    PRIOR_TEXT,
    Batch,
    FeatureContributions,
    Scores,
    TrainingSet,
    WordCounts,
)
from wsd.classifiers.candidates import Candidates
from wsd.classifiers.counts import Bags, Cells, Counts, Entries, FeatureNames, Labels
from wsd.errors import UsageError
from wsd.lexicon.dictionary import Dictionary
from wsd.pipeline.context import Contexts, Window
from wsd.text.tokenizer import hash_text

METHODS = ("add-one", "bernoulli")


def validate_smoothing(delta: float | None, prior_delta: float | None) -> tuple[float, float]:
    """Return the two δs. By default likelihoods are add-one, and priors are unsmoothed."""
    for name, value in {"delta": delta, "prior_delta": prior_delta}.items():
        if value is not None and not (isinstance(value, Real) and 0 <= float(value) < 1e100):
            raise UsageError(f"{name} must be a finite number >= 0, got {name}={value!r}")
    return 1.0 if delta is None else float(delta), float(prior_delta or 0)


class LogJoints(NamedTuple):
    """log P(sense, features) for some candidates, and the logs that it is the sum of."""

    values: FloatArray  # (candidates,)
    cells: Cells
    present: FloatArray  # (cells,) what each feature of a row adds to each of its candidates
    absent: FloatArray | None  # (candidates,) what the features that a row lacks add


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """`multinomial` or `bernoulli` for many words at once, each with its own feature set."""

    counts: Counts
    delta: float
    prior_delta: float
    is_bernoulli: bool

    @cached_property
    def is_trained(self) -> BoolArray:
        """(words,) which have any example."""
        return np.add.reduceat(self.counts.examples > 0, self.counts.sense_offsets[:-1]) > 0

    @cached_property
    def priors(self) -> FloatArray:
        """(senses,) P(s). A word with no examples has 1 / rank in place of its senses' counts."""
        offsets, sizes = self.counts.sense_offsets, np.diff(self.counts.sense_offsets)
        is_trained = self.is_trained.repeat(sizes)
        ranks = np.arange(1, offsets[-1] + 1) - offsets[:-1].repeat(sizes)
        examples = np.where(is_trained, self.counts.examples.astype(np.float64), 1 / ranks)
        totals = np.add.reduceat(examples, offsets[:-1]).repeat(sizes)
        smoothed = multinomial.estimate_priors(
            examples, totals, sizes.repeat(sizes), self.prior_delta
        )
        return np.where(is_trained, smoothed, examples / totals)

    @cached_property
    def denominators(self) -> FloatArray:
        """(senses,) what each sense's smoothed counts are divided by, or 1 in place of 0."""
        examples = self.counts.examples.astype(np.float64)
        if self.is_bernoulli:
            denominators = bernoulli.compute_denominators(examples, self.delta)
        else:
            entries = self.counts.get_entries()
            tokens = np.bincount(entries.senses, entries.values, len(examples))
            denominators = multinomial.compute_denominators(
                tokens, self._vocabulary_sizes, self.delta
            )
        return np.where(denominators > 0, denominators, 1.0)

    def estimate_likelihoods(self, counts: FloatArray, senses: IntArray) -> FloatArray:
        """Return P(feature | sense), given how often each feature was seen with its sense."""
        return multinomial.estimate_likelihoods(counts, self.denominators.take(senses), self.delta)

    def compute_log_joints(self, bags: Bags, candidates: Candidates) -> LogJoints:
        """Features outside a word's feature set are skipped. Bernoulli's bags must be sets."""
        cells, senses = self.counts.look_up(bags, candidates), candidates.senses
        likelihoods = self.estimate_likelihoods(cells.counts, senses.take(cells.candidates))
        present = multinomial.compute_log_likelihoods(
            likelihoods, cells.found.amounts.take(cells.features)
        )
        values = multinomial.compute_log_joints(self.priors.take(senses), present, cells.candidates)
        if not self.is_bernoulli:
            return LogJoints(values, cells, present, None)
        sums = bernoulli.sum_log_absences(likelihoods, cells.candidates, len(candidates))
        absent = bernoulli.compute_log_absences(self._log_absences[:, senses], sums)
        return LogJoints(values + absent, cells, present, absent)

    @cached_property
    def _vocabulary_sizes(self) -> IntArray:
        """(senses,) |V|, the size of the feature set of each sense's word."""
        offsets = self.counts.sense_offsets
        return np.bincount(self.counts.words, minlength=len(offsets) - 1).repeat(np.diff(offsets))

    @cached_property
    def _log_absences(self) -> FloatArray:
        """`sum_log_absences` over the whole feature set of each sense's word."""
        entries, senses = self.counts.get_entries(), np.arange(len(self.counts.examples))
        seen = self.estimate_likelihoods(entries.values.astype(np.float64), entries.senses)
        unseen = self.estimate_likelihoods(np.zeros(len(senses)), senses)
        unseen_counts = self._vocabulary_sizes - np.bincount(entries.senses, minlength=len(senses))
        sums = bernoulli.sum_log_absences(seen, entries.senses, len(senses))
        return sums + unseen_counts * bernoulli.sum_log_absences(unseen, senses, len(senses))


@dataclass(frozen=True, eq=False)
class TextbookClassifier:
    """One of the `METHODS`, with a feature set for each target word.

    vocabulary, max_features: that feature set is these words, or so many of the word's most
        frequent context words. With neither, it is all of them.
    names: the words that were counted, which the counts know only by their hashes.
    """

    name: str
    window: Window
    vocabulary: list[str] | None
    max_features: int | None
    delta: float
    prior_delta: float
    counts: Counts
    names: list[str]

    @cached_property
    def bayes(self) -> NaiveBayes:
        """The model itself."""
        return NaiveBayes(self.counts, self.delta, self.prior_delta, self.name == "bernoulli")

    @property
    def examples(self) -> np.ndarray:
        return self.counts.examples

    def fit(self, data: TrainingSet) -> Self:
        collector = FeatureNames(self.window, data.dictionary.lexicon)

        def iter_bags() -> Iterator[tuple[Bags, Labels]]:
            for contexts, labels in data:
                rows, tokens = self.window.find_tokens(contexts)
                collector.add_tokens(contexts, tokens)
                bags = Bags.from_pairs(rows, self.window.get_features(contexts, tokens))
                yield bags.drop_duplicates() if self.bayes.is_bernoulli else bags, labels

        counts = Counts.from_bags(iter_bags(), data.dictionary.sense_offsets)
        if self.vocabulary:
            counts = _restrict_features(counts, data.words, self.vocabulary)
        counts = counts.add_base(self.counts, data.base_senses)
        names = collector.list_names(counts, [*self.names, *(self.vocabulary or ())])
        if self.max_features:
            counts = counts.select_keys(_rank_features(counts, names) < self.max_features)
        return replace(self, counts=counts, names=names)

    def score_batch(self, batch: Batch) -> Scores:
        values = self._compute_log_joints(batch).values
        return Scores(values, values)

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        joints = self._compute_log_joints(batch)
        candidates = batch.candidates
        used = coefficients.nonzero()[0]
        with np.errstate(divide="ignore"):
            log_priors = np.log(self.bayes.priors.take(candidates.senses))
        for kind, text, values in (
            ("prior", PRIOR_TEXT, log_priors),
            ("absent", "the words that do not occur", joints.absent),
        ):
            if values is not None:
                output.add_texts(
                    candidates.rows[used], kind, text, values[used] * coefficients[used]
                )
        found, cell_coefficients = joints.cells.found, coefficients.take(joints.cells.candidates)
        tokens = found.find_first_tokens(self.window, batch.contexts)
        output.add_tokens(
            found.rows, "word", tokens, joints.cells.sum_features(joints.present, cell_coefficients)
        )

    def filter_tokens(self, contexts: Contexts, tokens: IntArray, word: int) -> IntArray:
        """Return the tokens of a window that are in a word's feature set, if that is restricted."""
        if not (self.vocabulary or self.max_features):
            return tokens
        features = self.window.get_features(contexts, tokens)
        return tokens[np.isin(features, self.counts.get_entries(word).features)]

    def get_word_counts(self, dictionary: Dictionary, word: int) -> WordCounts:
        senses, entries = dictionary.get_sense_indices(word), self.counts.get_entries(word)
        return WordCounts(self.examples[senses], self.bayes.priors[senses], entries, self.names)

    def smooth_counts(self, counts: FloatArray, senses: IntArray) -> tuple[FloatArray, FloatArray]:
        return self.bayes.estimate_likelihoods(counts, senses), self.bayes.denominators[senses]

    def _compute_log_joints(self, batch: Batch) -> LogJoints:
        bags = Bags.from_window(self.window, batch.contexts)
        bags = bags.drop_duplicates() if self.bayes.is_bernoulli else bags
        return self.bayes.compute_log_joints(bags, batch.candidates)


def _restrict_features(counts: Counts, words: IntArray, vocabulary: list[str]) -> Counts:
    """Make a vocabulary the feature set of some words, with the features that never occurred."""
    hashes, entries = np.array(list(map(hash_text, vocabulary))), counts.get_entries()
    senses = counts.sense_offsets[words].astype(np.int64).repeat(len(hashes))
    zeros = Entries(senses, np.tile(hashes, len(words)), np.zeros(len(senses)))
    seen = entries.select_entries(np.isin(entries.features, hashes))
    return Counts.from_entries(counts.sense_offsets, counts.examples, seen, zeros)


def _rank_features(counts: Counts, names: list[str]) -> IntArray:
    """Return each key's rank among its word's, most frequent first and then alphabetically."""
    hashes = np.array(list(map(hash_text, sorted(names))), np.int64)
    sorter = hashes.argsort()
    alphabetical = sorter.take(hashes.searchsorted(counts.features, sorter=sorter))
    order = np.lexsort((alphabetical, -counts.sum_senses(), counts.words))
    return order.argsort() - counts.words.searchsorted(counts.words)
