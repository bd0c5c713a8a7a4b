"""The lecture's model: multinomial Naive Bayes, with add-one smoothing when δ is 1.

    P(s)           = (examples of s + δ₀) / (examples + δ₀ · senses)
    P(f | s)       = (count of f with s + δ) / (tokens with s + δ · |V|)
    P(s, features) = P(s) · Π P(f | s), with a factor for every token of the bag

Features and senses are integers, and each function works on whole arrays. In this example there are
two senses, fish (0) and music (1), and three features: fry (0), play (1) and salmon (2). The
training examples are "fry fry" and "salmon fry" for fish, and "play play" for music.

>>> features, senses = np.array([0, 0, 2, 0, 1, 1]), np.array([0, 0, 0, 0, 1, 1])
>>> features, senses, counts = count_features(features, senses, amounts=np.ones(6))
>>> table = np.zeros((3, 2))  # (features, senses)
>>> table[features, senses] = counts
>>> priors = estimate_priors(np.array([2, 1]), total_examples=3, sense_count=2, prior_delta=0)
>>> denominators = compute_denominators(table.sum(axis=0), vocabulary_size=3, delta=1)
>>> likelihoods = estimate_likelihoods(table, denominators, delta=1)
>>> likelihoods[0] * [7, 5]  # P(fry | fish) = 4/7, and P(fry | music) = 1/5
array([4., 1.])

The bag "fry fry" has the joint probabilities 2/3 · (4/7)² and 1/3 · (1/5)².

>>> terms = compute_log_likelihoods(likelihoods[0], amounts=np.array([2, 2]))
>>> np.exp(compute_log_joints(priors, terms, senses=np.array([0, 1]))).round(4)
array([0.2177, 0.0133])
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def count_features(features: Array, senses: Array, amounts: Array) -> tuple[Array, Array, Array]:
    """Step 1: return each distinct (feature, sense) pair in order, with the sum of its amounts."""
    order = np.lexsort((senses, features))  # which makes equal pairs adjacent
    features, senses = features[order], senses[order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (features[1:] != features[:-1]) | (senses[1:] != senses[:-1])
    firsts = np.flatnonzero(is_first)
    return features[firsts], senses[firsts], np.add.reduceat(amounts[order], firsts, dtype=float)


def estimate_priors(
    examples: Array, total_examples: Array | int, sense_count: Array | int, prior_delta: float
) -> Array:
    """Step 2: return P(s), given how many examples each sense had."""
    return (examples + prior_delta) / (total_examples + prior_delta * sense_count)


def compute_denominators(token_counts: Array, vocabulary_size: Array | int, delta: float) -> Array:
    """Step 3: return the number of tokens with each sense, after δ is added to every feature."""
    return token_counts + delta * vocabulary_size


def estimate_likelihoods(counts: Array, denominators: Array, delta: float) -> Array:
    """Step 4: return P(f | s), given how often each feature was seen with its sense."""
    return (counts + delta) / denominators


def compute_log_likelihoods(likelihoods: Array, amounts: Array) -> Array:
    """Step 5: return log P(f | s) for a bag's features, once for each time that they occur."""
    with np.errstate(divide="ignore"):  # without smoothing, the log of 0 is -inf
        return amounts * np.log(likelihoods)


def compute_log_joints(priors: Array, log_likelihoods: Array, senses: Array) -> Array:
    """Step 6: return log P(s, features), given the sense that each log likelihood belongs to."""
    with np.errstate(divide="ignore"):
        return np.log(priors) + np.bincount(senses, log_likelihoods, minlength=len(priors))
