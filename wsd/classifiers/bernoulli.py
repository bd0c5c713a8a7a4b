"""Bernoulli Naive Bayes, in which a feature is either present or absent.

    P(f | s)       = (examples of s with f + δ) / (examples of s + 2 · δ)
    P(s, features) = P(s) · Π P(f | s) for each present f · Π (1 − P(f | s)) for each absent f

The steps are those of `multinomial`, on bags without duplicates, apart from the ones here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def compute_denominators(examples: Array, delta: float) -> Array:
    """Return each sense's number of examples, after δ is added to presence and to absence."""
    return examples + 2 * delta


def sum_log_absences(likelihoods: Array, senses: Array, sense_count: int) -> Array:
    """Return (2, senses): Σ log(1 − P(f | s)) over the nonzero factors, and how many are zero.

    Zeros arise only without smoothing. They are counted apart because -inf cannot be subtracted.
    """
    is_zero = likelihoods >= 1
    logs = np.log1p(-np.where(is_zero, 0, likelihoods))
    return np.array([np.bincount(senses, weights, sense_count) for weights in (logs, is_zero)])


def compute_log_absences(all_features: Array, present_features: Array) -> Array:
    """Return Σ log(1 − P(f | s)) over the absent features, given two `sum_log_absences`.

    Most features are absent, so it is faster to start from all and subtract those present.
    """
    logs, zero_counts = all_features - present_features
    return np.where(zero_counts > 0, -np.inf, logs)
