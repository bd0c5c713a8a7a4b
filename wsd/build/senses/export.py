"""The sense vectors that ship: interpolated, quantised to eight bits, and given their weights."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from wsd.build.senses.candidates import Candidates, CandidateTable, to_tensor
from wsd.build.senses.contexts import Augmentation, ContextIndex
from wsd.build.senses.dataset import DEFINITIONS
from wsd.build.senses.finetuning import (
    VECTOR_TERMS,
    FineTunedVectors,
    compute_sharing,
    get_vector_scales,
)
from wsd.build.senses.weights import HeldOutTerms, collect_terms, fit_weights
from wsd.lexicon.vectors import SenseVectors

# The terms that `compute_terms` returns, and then the exponent of the evidence between words.
INITIAL_WEIGHTS = {
    "prior": 0.6,
    "modern usage": 0.3,
    "capitals": 1.0,
    **dict(zip(VECTOR_TERMS, (0.05, 0.1, 0.5), strict=True)),
    "word evidence": 1.0,
}
# Each held-out source's share of the fit. SemCor is skewed to its own most frequent senses, so by
# itself it overweights the prior. WordNet's examples use all senses alike, as single queries do.
_LONE_MIXTURE = {"semcor": 0.25, "masc": 0.15, "glosses": 0.1, "examples": 0.5}
_RUNNING_MIXTURE = {"semcor": 0.5, "masc": 0.3, "glosses": 0.05, "examples": 0.15}

# The rest were chosen on the held-out labels, SemEval-2007 and the development sets.
_UPDATE_SHARE = 0.55  # interpolates between the initial vectors and the fine-tuned ones
_GLOSS_PRIOR_WEIGHT = 0.7  # of the Gloss Corpus's log prior, which is added to the usage term
# For some sources: the pseudo-examples that a centroid is shrunk by, the weight of a synset's own
# centroid, and that of its relatives'.
_CENTROIDS = {("glosses", "examples"): (2, 5.8, 5.1), (DEFINITIONS,): (1, 2.2, 1.7)}
_CENTROID_BIAS_SCALE = 0.65  # the ratio of the topic's fitted weight to the bias's
_BATCH_SIZE = 2_048


def compute_centroid_updates(table: CandidateTable, index: ContextIndex) -> Tensor:
    """Return (synsets, size + 1): Gaussian log likelihood ratios of the topic, as linear terms.

    Unlike fine-tuning, these learn from a synset's monosemous words too.
    """
    dataset, count, topic = table.dataset, table.inventory.synset_count, index.words.parts[0]
    origin = to_tensor(index.words.mean_context).float()
    relatives = compute_sharing(table.inventory) - sparse.eye_array(count, dtype=np.float32)
    inverse = sparse.diags_array(1 / relatives.sum(axis=0).clip(1)) @ relatives.T
    updates = torch.zeros(count, len(origin) + 1)
    for sources, (shrinkage, *weights) in _CENTROIDS.items():
        is_selected = np.isin(dataset.gold_targets, dataset.select_targets(*sources))
        batches = to_tensor(dataset.gold_targets[is_selected]).split(_BATCH_SIZE)
        contexts = torch.cat(
            [index.embed_contexts(b, Augmentation())[0][:, topic] for b in batches]
        )
        synsets = table.synsets[to_tensor(dataset.gold_senses[is_selected])]
        own = torch.zeros(count, topic.stop).index_add(0, synsets, contexts - contexts.mean(0))
        own /= synsets.bincount(minlength=count)[:, None] + shrinkage
        related = to_tensor((relatives + inverse) @ own.numpy()).float() / 2
        for centroids, weight in zip((own, related), weights, strict=True):
            constants = ((origin[topic] + centroids / 2) * centroids).sum(1)
            updates[:, topic] += weight * centroids
            updates[:, -1] -= weight * _CENTROID_BIAS_SCALE * constants
    return updates


def export_vectors(
    table: CandidateTable, index: ContextIndex, initial: SenseVectors, tuned: FineTunedVectors
) -> SenseVectors:
    """Return the vectors of the senses that can have a rival, in the units of `initial`."""
    has_rival = (np.diff(table.inventory.word_offsets) > 1) | table.inventory.shares_form
    shared = table.dataset.group_words[table.dataset.group_words[:, 1] >= 0]
    has_rival[shared[shared >= 0]] = True
    sense_rows = np.where(has_rival[table.inventory.get_sense_words()], tuned.rows, -1)
    used, first_senses, rows = np.unique(sense_rows, return_index=True, return_inverse=True)
    vectors = compute_centroid_updates(table, index)[table.synsets[first_senses]]
    vectors += (
        to_tensor(tuned.initial[used]) + _UPDATE_SHARE * to_tensor(tuned.updates[used]).float()
    )
    vectors /= get_vector_scales(initial, index.topics.shape[1])
    vectors[0] = 0
    gloss_priors = table.estimate_log_priors(table.count_gold_senses("glosses")).numpy()
    senses = replace(
        initial,
        rows=rows.astype(np.min_scalar_type(len(used))),
        vectors=vectors[:, :-1].round().clamp(-127, 127).to(torch.int8).numpy(),
        biases=vectors[:, -1].half().numpy(),
        usage=(initial.usage + _GLOSS_PRIOR_WEIGHT * gloss_priors).astype(np.float16),
    )
    weights = {}
    for is_lone, mixture in ((True, _LONE_MIXTURE), (False, _RUNNING_MIXTURE)):
        compute = partial(compute_terms, table, index, senses, is_lone=is_lone)
        sources = {name: collect_terms(table, name, compute) for name in mixture}
        weights[is_lone] = fit_weights(
            sources, mixture, compute_logits, [*INITIAL_WEIGHTS.values()]
        )
    columns = torch.stack([weights[True], weights[False]], 1).tolist()
    return replace(
        senses, weights=initial.weights | dict(zip(INITIAL_WEIGHTS, columns, strict=True))
    )


def compute_terms(
    table: CandidateTable,
    index: ContextIndex,
    vectors: SenseVectors,
    candidates: Candidates,
    *,
    is_lone: bool,
) -> Tensor:
    """Return (candidates, terms): the run time's terms, in the order of `INITIAL_WEIGHTS`."""
    contexts, capitals = index.embed_contexts(candidates.targets, Augmentation(lone=float(is_lone)))
    senses = candidates.senses.numpy()
    products = contexts[candidates.rows] * to_tensor(vectors.vectors[vectors.rows[senses]])
    terms = (
        table.log_priors[candidates.senses],
        to_tensor(vectors.usage[senses]).float(),
        capitals[candidates.rows] * to_tensor(vectors.is_capitalized[senses]),
        *(products[:, part].sum(1) for part in index.words.parts),
        to_tensor(vectors.biases[vectors.rows[senses]]).float(),
    )
    return torch.stack(terms, 1)


def compute_logits(source: HeldOutTerms, weights: Tensor) -> Tensor:
    """Return log P(sense | word) + log P(word), with P(word) reweighted by the context."""
    scores = source.terms @ weights[:-1]
    totals = source.sum_readings(scores)
    evidence = totals - source.sum_readings(source.terms[:, :2] @ weights[:2])
    return scores - totals + source.candidates.log_shares + weights[-1] * evidence
