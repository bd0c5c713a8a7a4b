"""From targets to posteriors: the one path behind single calls, batches and annotation."""

from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from wsd.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_offsets,
    expand_offsets,
    expand_ranges,
    split_by_cost,
)
from wsd.classifiers.base import Batch, Classifier
from wsd.classifiers.candidates import Candidates, compute_log_normalizers
from wsd.classifiers.informed import InformedClassifier
from wsd.classifiers.textbook import TextbookClassifier
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.readings import FormResolver
from wsd.lexicon.tagger import CLASSES
from wsd.pipeline.context import Contexts
from wsd.pipeline.targets import TargetWords

_CANDIDATES_PER_BATCH = 12_000  # which bounds the memory


class FittedModel(Protocol):
    """What results need of their model."""

    @property
    def dictionary(self) -> Dictionary: ...
    @property
    def classifier(self) -> Classifier: ...
    @property
    def resolver(self) -> FormResolver: ...


class Posteriors(NamedTuple):
    """The candidates of some targets, in CSR form.

    offsets: (targets + 1,).
    senses, log_posteriors: (candidates,).
    word_log_posteriors: (candidates,) log P(word | context) of the word that each is a sense of.
    """

    offsets: IntArray
    senses: IntArray
    log_posteriors: FloatArray
    word_log_posteriors: FloatArray

    @property
    def targets(self) -> IntArray:
        """(candidates,) the target that each belongs to."""
        return expand_offsets(self.offsets)

    def take(self, rows: IntArray) -> Posteriors:
        """Return the candidates of some targets."""
        starts = self.offsets.take(rows)
        sizes = self.offsets.take(rows + 1) - starts
        indices, _ = expand_ranges(starts, sizes)
        return Posteriors(compute_offsets(sizes), *(column.take(indices) for column in self[1:]))


def compute_posteriors(
    model: FittedModel, contexts: Contexts, words: TargetWords, *, best_only: bool = False
) -> Posteriors:
    """Return P(sense | word, context) · P(word | context) for each target's senses.

    Each word's senses are normalised among themselves, because comparing joints would favour the
    word that knows the fewest features.

    best_only: leave out the words that cannot have the most probable sense.
    """
    dictionary, classifier, owners = model.dictionary, model.classifier, words.targets
    indices, probabilities = words.words, words.probabilities
    sizes, groups = dictionary.count_senses(indices), owners * len(CLASSES) + words.classes
    evidence_weights = None
    if len(owners) > len(contexts):
        if isinstance(classifier, TextbookClassifier) and not classifier.prior_delta:
            probabilities = _exclude_impossible(
                probabilities, classifier.bayes.is_trained[indices], owners
            )
        elif isinstance(classifier, InformedClassifier) and best_only:
            # The best of a part of speech's n senses has at least 1 / n of its probability.
            totals = np.bincount(groups, probabilities).take(groups)
            bounds = np.maximum.reduceat(
                totals / np.bincount(groups, sizes).take(groups), words.offsets[:-1]
            )
            kept = (totals >= bounds.take(owners) * (1 - 1e-9)).nonzero()[0]
            owners, indices, probabilities, sizes, groups = (
                column.take(kept) for column in (owners, indices, probabilities, sizes, groups)
            )
        if isinstance(classifier, InformedClassifier) and any(classifier.word_evidence):
            is_general = ~dictionary.is_lexical_sample.take(indices)
            is_contested = np.bincount(groups).take(groups) > 1
            is_contested &= np.bincount(groups, ~is_general).take(groups) == 0
            if is_contested.any():
                evidence_weights = (
                    classifier.get_word_evidence_weights(contexts.targets).take(owners)
                    * is_contested
                )

    candidates = Candidates.from_words(indices, dictionary.sense_offsets)
    needs_score = sizes > 1 if evidence_weights is None else (sizes > 1) | (evidence_weights > 0)
    scores, prior_scores = score_words(model, contexts, owners, candidates, needs_score)
    if words.excluded_senses is not None:
        scores[mark_excluded(words, owners, candidates)] = -np.inf
    normalizers = compute_log_normalizers(scores, candidates.starts, candidates.rows)
    if evidence_weights is not None:
        evidence = normalizers - compute_log_normalizers(
            prior_scores, candidates.starts, candidates.rows
        )
        odds = probabilities * np.exp((evidence * evidence_weights).clip(-50, 50))
        probabilities = odds * (
            np.bincount(groups, probabilities) / np.bincount(groups, odds).clip(1e-300)
        ).take(groups)
    is_possible = normalizers > -1e299
    if not is_possible.all():
        probabilities = _exclude_impossible(probabilities, is_possible, owners)
    with np.errstate(divide="ignore"):
        word_log_posteriors = np.log(probabilities).take(candidates.rows)
    offsets = compute_offsets(sizes).take(owners.searchsorted(np.arange(len(contexts) + 1)))
    log_posteriors = scores - normalizers.take(candidates.rows) + word_log_posteriors
    return Posteriors(
        offsets, candidates.senses.astype(np.int32), log_posteriors, word_log_posteriors
    )


def score_words(
    model: FittedModel,
    contexts: Contexts,
    owners: IntArray,
    candidates: Candidates,
    needs_score: BoolArray,
) -> FloatArray:
    """Return (2, candidates): the two arrays of `Scores`, with zeros for a word that needs none.

    owners, needs_score: for each word, its row in `contexts` and whether to score it.
    """
    rows = needs_score.nonzero()[0]
    if 0 < len(rows) == len(owners) and len(candidates) <= _CANDIDATES_PER_BATCH:
        batch = Batch(model.dictionary, contexts.take(owners), candidates)
        return np.array(model.classifier.score_batch(batch), np.float64)
    scores = np.zeros((2, len(candidates)))
    indices, first = needs_score.take(candidates.rows).nonzero()[0], 0
    for part in split_by_cost(candidates.sizes.take(rows), _CANDIDATES_PER_BATCH):
        batch = Batch.from_words(
            model.dictionary,
            contexts.take(owners.take(rows[part])),
            candidates.words.take(rows[part]),
        )
        own = indices[first : (first := first + len(batch.candidates))]
        scores[0][own], scores[1][own] = model.classifier.score_batch(batch)
    return scores


def mark_excluded(words: TargetWords, owners: IntArray, candidates: Candidates) -> BoolArray:
    """Return which candidates are ruled out, given the target of each of their words."""
    if words.excluded_senses is None:
        return np.zeros(len(candidates), bool)
    targets = np.arange(len(words.excluded_senses)).repeat(list(map(len, words.excluded_senses)))
    excluded = targets << 32 | np.fromiter(chain.from_iterable(words.excluded_senses), np.int64)
    return np.isin(owners.take(candidates.rows) << 32 | candidates.senses, excluded)


def _exclude_impossible(
    probabilities: FloatArray, is_possible: BoolArray, owners: IntArray
) -> FloatArray:
    """Renormalise each target's words over the possible ones, if it has any."""
    totals = np.bincount(owners, probabilities * is_possible).take(owners)
    is_changed = (totals > 0) & (np.bincount(owners, ~is_possible).take(owners) > 0)
    return np.where(is_changed, probabilities * is_possible / totals.clip(1e-300), probabilities)
