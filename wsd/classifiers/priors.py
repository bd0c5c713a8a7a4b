"""The scorers of how common each sense is: overall, and in each part of speech."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from wsd.arrays import FloatArray, IntArray, downcast_counts
from wsd.classifiers.base import Batch, FeatureContributions, Terms, TrainingSet, make_empty_array
from wsd.classifiers.candidates import Candidates
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.sense import POS_LETTERS, POS_NAMES
from wsd.pipeline.context import Contexts
from wsd.pipeline.tagging import tag_targets


@dataclass(frozen=True, eq=False)
class PriorScorer:
    """The log of a smoothed count of each sense.

    unused_pseudocount: in a lexical sample with WordNet's senses, what those that it never uses
        share. It was chosen on CoarseWSD's `train` files, relabelled with keys.
    custom_share: a user's one label among WordNet's senses starts with this share of their counts.
        It was set by hand, so that the label is a serious rival but the context decides.
    """

    name: ClassVar[str] = "prior"
    terms: ClassVar[dict[str, float]] = {"prior": 0.7}

    examples: np.ndarray = field(default_factory=make_empty_array)  # (senses,)
    unused_pseudocount: float = 0.1
    custom_share: float = 0.25

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return True

    def fit(self, data: TrainingSet) -> Self:
        return replace(
            self, examples=downcast_counts(data.reindex_values(self.examples) + data.examples)
        )

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        # Nothing is left out: in a small, balanced corpus a row's absence would reveal its label.
        return Terms(np.log(self.estimate_frequencies(batch.dictionary, batch.candidates))[None])

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        """Nothing depends on the context."""

    def estimate_frequencies(self, dictionary: Dictionary, candidates: Candidates) -> FloatArray:
        """Return (candidates,): what the prior is proportional to."""
        examples = self.examples.take(candidates.senses).astype(np.float64)
        if not dictionary.has_wordnet:
            return examples + 1
        wordnet_senses = dictionary.wordnet_senses.take(candidates.senses)
        # WordNet's counts are mostly SemCor's, so adding them would count SemCor twice.
        counts = np.maximum(dictionary.lexicon.inventory.tag_counts.take(wordnet_senses), examples)
        general = counts + 1 / (candidates.ranks + 1)
        if not dictionary.customs:
            return general
        is_custom = wordnet_senses < 0
        totals = candidates.sum_rows(np.where(is_custom, 0, general))[candidates.rows] + 1e-9
        unused = self.unused_pseudocount * general / totals
        in_sample = np.where(is_custom | (examples > 0), examples + 1, unused)
        in_general = np.where(is_custom, examples + self.custom_share * totals, general)
        is_sample = dictionary.is_lexical_sample[candidates.words][candidates.rows]
        return np.where(is_sample, in_sample, in_general)


@dataclass(frozen=True, eq=False)
class PartOfSpeechScorer:
    """The part of speech that each sense of a lexical sample tends to have, by the tagger.

    If the tagger gives a row the class c with probability q(c), then

        P(context | sense) / P(context) = Σ q(c) P(c | sense) / P(c)

    where both P are means of q: over the sense's examples, and over all of the word's.

    senses, counts: those senses in order, and (senses, POS_LETTERS) the sums of q.
    pseudocount: examples that every sense starts with, distributed as the whole word's are.
    """

    name: ClassVar[str] = "part of speech"
    terms: ClassVar[dict[str, float]] = {"part of speech": 0.7}

    senses: IntArray = field(default_factory=make_empty_array)
    counts: FloatArray = field(default_factory=lambda: np.zeros((0, len(POS_LETTERS))))
    pseudocount: float = 1.0

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return bool(dictionary.lexicon.tagger and dictionary.customs)

    def fit(self, data: TrainingSet) -> Self:
        dictionary = data.dictionary
        senses = np.flatnonzero(
            dictionary.is_lexical_sample.repeat(np.diff(dictionary.sense_offsets))
        )
        counts = self._get_counts(data.base_senses[senses])
        for contexts, indices, weights in data.iter_senses(senses):
            np.add.at(counts, indices, _predict_pos(contexts) * weights[:, None])
        return replace(self, senses=senses, counts=counts)

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        candidates, counts = batch.candidates, self._get_counts(batch.candidates.senses)
        if not counts.any():
            return Terms(np.zeros((1, len(candidates))))
        probabilities = _predict_pos(batch.contexts).take(candidates.rows, axis=0)
        if left_out is not None:
            counts = np.maximum(counts - left_out[:, None] * probabilities, 0)
        word_shares = candidates.sum_rows(counts) + 1e-3
        word_shares /= word_shares.sum(axis=1, keepdims=True)
        ratios = counts / word_shares.take(candidates.rows, axis=0) + self.pseudocount
        totals = counts.sum(axis=1) + self.pseudocount
        return Terms(np.log(np.vecdot(probabilities, ratios) / totals)[None])

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        names = np.array([f"probably {POS_NAMES[pos]}" for pos in POS_LETTERS], object)
        texts = names.take(_predict_pos(batch.contexts).argmax(axis=1)).tolist()
        weights = batch.candidates.sum_rows((coefficients * self.score_batch(batch).values)[0])
        output.add_texts(np.arange(len(batch)), "part of speech", texts, weights)

    def _get_counts(self, senses: IntArray) -> FloatArray:
        if not len(self.senses):
            return np.zeros((len(senses), len(POS_LETTERS)))
        rows = self.senses[:-1].searchsorted(senses)
        return self.counts.take(rows, axis=0) * (self.senses.take(rows) == senses)[:, None]


def _predict_pos(contexts: Contexts) -> FloatArray:
    """Return (rows, POS_LETTERS): q, among the parts of speech that WordNet gives the form."""
    targets, table = contexts.targets, contexts.features.lexicon.lexemes
    masks = table.pos_masks.take(targets.doc.lexemes.take(targets.starts))[:, None]
    is_allowed = (masks >> np.arange(len(POS_LETTERS)) & 1 > 0) | (masks == 0)
    odds = tag_targets(contexts.features, targets)[:, : len(POS_LETTERS)] * is_allowed
    return odds / odds.sum(axis=1, keepdims=True)
