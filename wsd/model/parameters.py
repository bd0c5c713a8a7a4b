"""One word's counts and probabilities, for reading."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wsd.arrays import IntArray
from wsd.classifiers.base import WordCounts
from wsd.classifiers.informed import InformedClassifier
from wsd.lexicon.sense import Sense
from wsd.model.scoring import FittedModel
from wsd.text.tokenizer import hash_text


@dataclass(frozen=True)
class Parameters:
    """What a model knows of one word. Each table is keyed by sense id, and then by feature.

    examples: how many were seen of each sense. A row with two senses is half an example of each.
    denominators: what each sense's smoothed counts are divided by to give its likelihoods.
    """

    senses: list[Sense]
    features: list[str] = field(repr=False)
    examples: dict[str, float]
    priors: dict[str, float]
    counts: dict[str, dict[str, float]] = field(repr=False)
    likelihoods: dict[str, dict[str, float]] = field(repr=False)
    denominators: dict[str, float] = field(repr=False)

    def _repr_html_(self) -> str:
        from wsd.display.tables import make_parameters_table

        return make_parameters_table(self).format_html()


def get_parameters(model: FittedModel, word: int) -> Parameters:
    """Return a word's parameters as tables with named rows and columns."""
    dictionary, classifier = model.dictionary, model.classifier
    counted, senses = classifier.get_word_counts(dictionary, word), dictionary.get_senses(word)
    (features, rows), indices = _name_features(counted), dictionary.get_sense_indices(word)
    counts = np.zeros((len(features), len(senses)))
    counts[rows, counted.entries.senses - indices.start] = counted.entries.values
    likelihoods, denominators = classifier.smooth_counts(counts, np.array(indices))

    def key_by_sense(values: np.ndarray) -> dict[str, Any]:
        columns = values.T.tolist()
        if values.ndim == 2:
            columns = [dict(zip(features, column, strict=True)) for column in columns]
        return dict(zip((sense.id for sense in senses), columns, strict=True))

    return Parameters(
        senses,
        features,
        examples=key_by_sense(_cast_counts(counted.examples)),
        priors=key_by_sense(counted.priors),
        counts=key_by_sense(_cast_counts(counts)),
        likelihoods=key_by_sense(likelihoods),
        denominators=key_by_sense(denominators),
    )


def rank_features(model: FittedModel, word: int, count: int) -> dict[str, list[tuple[str, float]]]:
    """Return the features that most set each sense apart from the others, with their z-scores.

    The score is the log odds ratio over its standard error, so one lucky count does not lead. Only
    the features that a sense was seen with are scored for it.
    """
    dictionary, classifier = model.dictionary, model.classifier
    counted, senses = classifier.get_word_counts(dictionary, word), dictionary.get_senses(word)
    features, rows = _name_features(counted)
    ranks, counts = counted.entries.senses - dictionary.sense_offsets[word], counted.entries.values
    names = [features[row] for row in rows.tolist()]
    totals, other_counts = np.bincount(ranks, counts), np.bincount(rows, counts)[rows] - counts
    # The pseudo-counts are distributed as the real ones are, so they favour no sense.
    shares = (totals[ranks] + 0.5) / (totals.sum() + 1)
    own, others = counts + 2 * shares, other_counts + 2 * (1 - shares)
    log_odds = np.log(own / others * (1 - shares) / shares)
    if isinstance(classifier, InformedClassifier):
        log_odds += classifier.score_context_words(dictionary, word, ranks, names)
    scores = log_odds / np.sqrt(1 / own + 1 / others)

    ranked = {sense.id: list[tuple[str, float]]() for sense in senses}
    order = np.lexsort((rows, -scores))
    for index in order[(scores[order] > 1e-9) & (counts[order] > 0)].tolist():
        if len(best := ranked[senses[ranks[index]].id]) < count:
            best.append((names[index], float(scores[index])))
    return ranked


def _name_features(counted: WordCounts) -> tuple[list[str], IntArray]:
    """Return a word's features in alphabetical order, and each entry's index among them."""
    hashes = np.fromiter(map(hash_text, counted.names), np.int64, len(counted.names))
    present = np.isin(hashes, counted.entries.features).nonzero()[0].tolist()
    present.sort(key=counted.names.__getitem__)
    sorter = hashes[present].argsort()
    indices = sorter[hashes[present].searchsorted(counted.entries.features, sorter=sorter)]
    return [counted.names[index] for index in present], indices


def _cast_counts(counts: np.ndarray) -> np.ndarray:
    """Return counts as integers, unless some are fractions."""
    return counts.astype(float if (counts % 1).any() else int)
