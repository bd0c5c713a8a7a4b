"""Fitting the weights of the informed method's terms, since real features are not independent."""

from collections.abc import Callable, Iterator

import numpy as np

from wsd.arrays import (
    FloatArray,
    IntArray,
    compute_offsets,
    expand_ranges,
    find_run_starts,
    mark_run_starts,
    split_by_cost,
)
from wsd.classifiers.base import Batch, TrainingSet
from wsd.classifiers.candidates import compute_log_softmax
from wsd.pipeline.context import Contexts
from wsd.pipeline.targets import Targets, gather_targets

_MAX_ROWS = 1_000  # distinct rows that the fit uses
_MAX_CANDIDATES = 40_000  # and their senses in all
_CANDIDATES_PER_BATCH = 4_000
# The precision of a Gaussian prior on each weight's relative change, which holds it near its usual
# value while rows are few. It was chosen on CoarseWSD's `train` files.
_PRIOR_PRECISION = 4.0
_MAX_NEWTON_STEPS = 30


def fit_conditional_logit(
    terms: FloatArray,
    rows: IntArray,
    gold: FloatArray,
    prior_mean: FloatArray,
    prior_precision: FloatArray,
) -> FloatArray:
    """Return the MAP weights of a conditional logit, by Newton's method.

    terms: (candidates, terms), with each row's candidates adjacent.
    gold: (candidates,) each row's weight, on its right sense or divided among several.
    prior_mean, prior_precision: (terms,) and (terms, terms), of a Gaussian prior.
    """
    terms, is_start = terms.astype(np.float64), mark_run_starts(rows)
    starts, rows = is_start.nonzero()[0], is_start.cumsum() - 1
    row_weights = np.add.reduceat(gold, starts)

    def evaluate_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        log_p, change = compute_log_softmax(terms @ weights, starts, rows), weights - prior_mean
        return float(change @ prior_precision @ change / 2 - gold @ log_p), np.exp(log_p)

    weights = prior_mean.astype(np.float64)
    loss, p = evaluate_loss(weights)
    for _ in range(_MAX_NEWTON_STEPS):
        expected = terms * p[:, None]
        means = np.add.reduceat(expected, starts)
        gradient = terms.T @ (p * row_weights[rows] - gold) + prior_precision @ (
            weights - prior_mean
        )
        hessian = (expected.T * row_weights[rows]) @ terms - (means.T * row_weights) @ means
        step = np.linalg.solve(hessian + prior_precision, gradient)
        if gradient @ step < 1e-3:
            break
        while (trial := evaluate_loss(weights - step))[0] > loss and gradient @ step > 1e-6:
            step /= 2
        weights, (loss, p) = weights - step, trial
    return weights


def calibrate_weights(
    compute_terms: Callable[[Batch, FloatArray], FloatArray],
    examples: FloatArray,
    data: TrainingSet,
    initial_weights: FloatArray,
    scales: FloatArray,
) -> FloatArray:
    """Return the weights under which a lexical sample is likeliest, by leave-one-out.

    compute_terms: returns a batch's terms, given how much of each candidate to leave out.
    examples: (senses,) how many each has, with those of `data`.
    scales: (terms,) how far each weight may move from its initial value.
    """
    terms, rows, gold, row_count = [], [], [], 0
    for batch, left_out in _sample_batches(data):
        candidates = batch.candidates
        terms.append(compute_terms(batch, left_out).T)
        # A sense's only example says nothing of the weights: without it, the sense is unknown.
        has_others = examples[candidates.senses] > left_out + 1e-6
        gold.append(has_others * left_out / candidates.sum_rows(left_out)[candidates.rows])
        rows.append(row_count + candidates.rows)
        row_count += len(batch)
    precision = np.diag(_PRIOR_PRECISION / np.maximum(scales, 1e-6) ** 2)
    return fit_conditional_logit(
        np.concatenate(terms),
        np.concatenate(rows),
        np.concatenate(gold),
        initial_weights,
        precision,
    )


def hash_contexts(targets: Targets, sentence_starts: IntArray, sentence_ends: IntArray) -> IntArray:
    """Return a hash of the forms in a range of sentences, and of each target's position there."""
    sums, bounds = compute_offsets(targets.doc.forms), targets.doc.sentence_starts
    firsts = bounds.take(sentence_starts)
    hashes = sums.take(bounds.take(sentence_ends)) - sums.take(firsts)
    for edge in (targets.starts, targets.ends):
        hashes = (hashes + edge - firsts) * 0x1E3779B97F4A7C15  # which overflows, and so mixes
    return hashes & (2**62 - 1)


def _sample_batches(data: TrainingSet) -> Iterator[tuple[Batch, FloatArray]]:
    """Yield some distinct rows, with the weight of each candidate as their label.

    A row's duplicates add to its labels, so that they are all left out together. Rows are chosen by
    a hash of their words, so the order of the corpus does not matter.
    """
    dictionary = data.dictionary
    hashes = np.concatenate(
        [hash_contexts(t, t.context_starts, t.context_ends) for t, _ in data.batches]
    )
    senses, weights = map(np.concatenate, zip(*(labels for _, labels in data.batches), strict=True))
    words = dictionary.get_words(senses)
    rows = np.flatnonzero(dictionary.is_lexical_sample[words])
    rows = rows[np.lexsort((words[rows], hashes[rows]))]
    starts = find_run_starts(hashes[rows] ^ words[rows])

    sizes = dictionary.count_senses(words[rows[starts[:_MAX_ROWS]]])
    offsets = compute_offsets(sizes := sizes[compute_offsets(sizes)[:-1] < _MAX_CANDIDATES])
    copies = np.diff(starts, append=len(rows))[: len(sizes)]
    chosen, rows = rows[starts[: len(sizes)]], rows[: copies.sum()]
    ranks = senses[rows] - dictionary.sense_offsets[words[rows]]
    labels = np.bincount(offsets[:-1].repeat(copies) + ranks, weights[rows], offsets[-1])

    order = chosen.argsort()
    targets = gather_targets([targets for targets, _ in data.batches], chosen[order])
    contexts = Contexts.from_targets(dictionary.lexicon, targets)
    by_word = words[chosen[order]].argsort(stable=True)
    for part in split_by_cost(sizes[order[by_word]], _CANDIDATES_PER_BATCH):
        samples = order[by_word[part]]
        indices, _ = expand_ranges(offsets[samples], sizes[samples])
        batch = Batch.from_words(dictionary, contexts.take(by_word[part]), words[chosen[samples]])
        yield batch, labels[indices]
