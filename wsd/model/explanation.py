"""Why one sense beat another."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from wsd.arrays import FloatArray, IntArray, compute_offsets, find_run_starts, split_by_cost
from wsd.classifiers.base import KINDS, PRIOR_TEXT, Batch, FeatureContributions
from wsd.classifiers.candidates import compute_log_softmax, find_row_maxima
from wsd.lexicon.sense import POS_NAMES, Sense
from wsd.model.results import Results
from wsd.model.scoring import mark_excluded
from wsd.pipeline.context import Contexts

NO_RIVAL = -1
_CANDIDATES_PER_BATCH = 8_000  # which bounds the memory


class Evidence(NamedTuple):
    """One reason, with its weight in natural-log odds: positive if it favours the winner.

    kind: "prior", "word", "pattern", "form", "definition", "spelled out", "absent",
        "part of speech" or "only sense".
    """

    kind: str
    text: str
    weight: float


class Explanation(list[Evidence]):
    """Rows that sum to the log odds of `winner` over `runner_up`: the prior, then the strongest."""

    def __init__(self, rows: Iterable[Evidence], winner: Sense, runner_up: Sense | None) -> None:
        super().__init__(rows)
        self.winner, self.runner_up = winner, runner_up

    @property
    def log_odds(self) -> float:
        """The sum of the weights."""
        return sum(row.weight for row in self)

    def _repr_html_(self) -> str:
        from wsd.display.tables import make_explanation_table

        return make_explanation_table(self, self.winner, self.runner_up).format_html()

    def __str__(self) -> str:
        if self.runner_up is None:
            return self[0].text
        rows = (f"{row.weight:+7.2f}  {row.kind}: {row.text}" for row in self)
        return "\n".join([f"{self.winner.name} over {self.runner_up.name}", *rows])


class EvidenceTable(NamedTuple):
    """The explanations of consecutive results, in CSR form. A row with no rival has no evidence.

    rivals, log_odds: (results,) the sense that is explained against or `NO_RIVAL`, and the total.
    offsets: (results + 1,).
    kinds, text_indices, weights: (evidence,) into `KINDS`, into `texts`, and natural-log odds.
    """

    rivals: IntArray
    log_odds: FloatArray
    offsets: IntArray
    kinds: IntArray
    text_indices: IntArray
    weights: FloatArray
    texts: list[str]


def find_runners_up(results: Results) -> IntArray:
    """Return each row's second most probable sense, or `NO_RIVAL`."""
    posteriors = results.posteriors
    owners = posteriors.targets
    is_winner = posteriors.senses == results.senses.take(owners)
    scores = np.where(is_winner, -np.inf, posteriors.log_posteriors.clip(-1e300))
    best = find_row_maxima(scores, posteriors.offsets[:-1], owners)
    return np.where(is_winner.take(best), NO_RIVAL, posteriors.senses.take(best))


def iter_explanations(results: Results, rivals: IntArray | None = None) -> Iterator[Explanation]:
    """Yield each row's explanation, against its runner-up unless `rivals` names other senses."""
    senses, winners = results.model.dictionary.senses, iter(results.sense_views)
    for table in iter_evidence_tables(results, rivals):
        kinds = map(KINDS.__getitem__, table.kinds.tolist())
        texts = map(table.texts.__getitem__, table.text_indices.tolist())
        rows = list(map(Evidence._make, zip(kinds, texts, table.weights.tolist(), strict=True)))
        bounds = starmap(slice, pairwise(table.offsets.tolist()))
        for rival, own, winner in zip(table.rivals.tolist(), bounds, winners, strict=False):
            if rival == NO_RIVAL:
                text = f"{winner.lemma.replace('_', ' ')} has only one sense here"
                yield Explanation([Evidence("only sense", text, 0.0)], winner, None)
            else:
                yield Explanation(rows[own], winner, senses[rival])


def iter_evidence_tables(
    results: Results, rivals: IntArray | None = None, max_rows: int | None = None
) -> Iterator[EvidenceTable]:
    """Yield the evidence for consecutive slices of the results, which together cover them all.

    max_rows: how many of each one's rows to keep, for a display that has no room for all.
    """
    rivals = find_runners_up(results) if rivals is None else rivals
    contexts = Contexts.from_targets(results.model.dictionary.lexicon, results.targets)
    for part in split_by_cost(np.diff(results.posteriors.offsets), _CANDIDATES_PER_BATCH):
        contested = (rivals[part] != NO_RIVAL).nonzero()[0]
        owners, kinds, names, weights, texts = *np.zeros((4, 0), np.int64), list[str]()
        if len(contested):
            rows = contested + part.start
            owners, kinds, names, weights, texts = _attribute_log_odds(
                results, contexts, rows, rivals.take(rows)
            )
            owners = contested.take(owners)
        keys = (owners * len(KINDS) + kinds) * max(1, len(texts)) + names
        order = keys.argsort()
        starts = find_run_starts(keys.take(order))
        weights, order = np.add.reduceat(weights.take(order), starts), order.take(starts)
        owners, kinds, names = owners.take(order), kinds.take(order), names.take(order)
        count = part.stop - part.start
        log_odds = np.bincount(owners, weights, count)
        # Positive floats sort as their bits do. The prior, whose kind is 0, comes first.
        strengths = np.where(kinds, abs(weights).astype(np.float32).view(np.int32), 2**31 - 1)
        order = ((owners << 32) - strengths).argsort(stable=True)
        order = order[(weights.take(order) != 0) | (kinds.take(order) == 0)]
        offsets = owners.take(order).searchsorted(np.arange(count + 1))
        if max_rows is not None:
            order = order[np.arange(len(order)) - offsets.take(owners.take(order)) < max_rows]
            offsets = compute_offsets(np.diff(offsets).clip(max=max_rows))
        yield EvidenceTable(
            rivals[part], log_odds, offsets, kinds[order], names[order], weights[order], texts
        )


def _attribute_log_odds(
    results: Results, contexts: Contexts, rows: IntArray, rivals: IntArray
) -> tuple[IntArray, IntArray, IntArray, FloatArray, list[str]]:
    """Return `FeatureContributions.to_columns` for some rows' winners over their rivals.

    Within one word, the log odds are the difference of two scores. Two words' scores share no
    scale, so there log P(sense | word) is used: the sense's score less the expected score, less the
    entropy of the word's senses, which goes with the prior.
    """
    dictionary, classifier = results.model.dictionary, results.model.classifier
    pairs = np.array([results.senses.take(rows), rivals]).T
    words = dictionary.get_words(pairs)
    is_across = words[:, 0] != words[:, 1]
    owners, sides = np.array([np.ones(len(rows), bool), is_across]).T.nonzero()
    batch = Batch.from_words(dictionary, contexts.take(rows.take(owners)), words[owners, sides])
    candidates, output = batch.candidates, FeatureContributions(batch.contexts)
    winners, losers = pairs.take(owners.take(candidates.rows), axis=0).T
    coefficients = (candidates.senses == winners) - (candidates.senses == losers).astype(np.float64)
    is_excluded = mark_excluded(results.words, rows.take(owners), candidates)
    signs = (1 - 2 * sides) * is_across.take(owners)
    if is_across.any():
        scores = np.where(is_excluded, -np.inf, classifier.score_batch(batch).values)
        log_p = compute_log_softmax(scores, candidates.starts, candidates.rows)
        coefficients -= np.exp(log_p) * signs.take(candidates.rows)
    classifier.explain(batch, coefficients, output)

    if is_across.any():
        entropies = -candidates.sum_rows(np.exp(log_p) * log_p.clip(-1e300))
        output.add_texts(np.arange(len(batch)), "prior", PRIOR_TEXT, -entropies * signs)
        posteriors, across = results.posteriors.take(rows[is_across]), pairs[is_across]
        first, second = (
            posteriors.word_log_posteriors[posteriors.senses == senses.take(posteriors.targets)]
            for senses in across.T
        )
        names = (
            map(_describe_word, map(dictionary.senses.__getitem__, s)) for s in across.T.tolist()
        )
        texts = list(map("{} rather than {}".format, *names, strict=True))
        output.add_texts(sides.nonzero()[0], "part of speech", texts, first - second)
    ruled_out = candidates.rows[is_excluded & (candidates.senses == losers)]
    text = "the runner-up is not one of those given"
    output.add_texts(ruled_out, "part of speech", text, np.full(len(ruled_out), np.inf))
    batch_rows, *columns = output.to_columns()
    return owners.take(batch_rows), *columns  # type: ignore[return-value]


def _describe_word(sense: Sense) -> str:
    return f"the {POS_NAMES.get(sense.pos or '', 'word')} {sense.lemma.replace('_', ' ')}"
