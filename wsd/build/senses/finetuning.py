"""Fine-tuning of the sense vectors on gold labels, with the word vectors frozen.

A vector is its initial value plus residuals, of which a synset shares its own with its hyponyms
and relatives. Unlabelled text is replayed with the initial model's posteriors as pseudo-labels, so
that what that model knows is not forgotten.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, pad

from wsd.build.senses.candidates import (
    CandidateTable,
    compute_offsets,
    expand_ranges,
    sum_segments,
    to_tensor,
)
from wsd.build.senses.contexts import Augmentation, ContextIndex
from wsd.build.senses.dataset import DEFINITIONS, UNLABELLED, SenseInventory
from wsd.lexicon.vectors import SenseVectors
from wsd.progress import track_progress


class SourceSettings(NamedTuple):
    """How often a source is sampled, and the weights of the priors that its labels follow."""

    rate: float = 0
    prior_weight: float = 0
    gloss_prior_weight: float = 0


# These were set by hand, and checked on the held-out labels. The glosses have a sense distribution
# of their own, which the vectors would otherwise absorb. WordNet's examples use all senses alike.
_SOURCES = {
    UNLABELLED: SourceSettings(1, 0.6),
    "semcor": SourceSettings(1, 0.7),
    "masc": SourceSettings(0.7, 0.6),
    "glosses": SourceSettings(2.5, 0.1, 0.8),
    "examples": SourceSettings(1.5, 0.15),
    DEFINITIONS: SourceSettings(0.3),
}
_AUGMENTATION = Augmentation(lone=0.3, query=0.03, dropout=0.03)
_USAGE_WEIGHT, _CAPITAL_WEIGHT = 0.3, 1.1
_VECTOR_SCALE, _BIAS_SCALE = 12.0, 3.0  # of the residuals, so that one learning rate suits both
VECTOR_TERMS = ("embedding topic", "embedding local", "embedding bias")


@dataclass(frozen=True)
class FineTuningConfig:
    """The hyperparameters of fine-tuning."""

    steps: int = 900
    batch_size: int = 3_072
    learning_rate: float = 1.2e-3
    own_row_count: int = 14_000  # senses that get a vector apart from their synset's


@dataclass(frozen=True, eq=False)
class FineTunedVectors:
    """Sense vectors, each followed by its bias, in units of log likelihood."""

    rows: NDArray[np.int32]  # (senses,) a sense's synset, or a row of its own after those
    initial: NDArray[np.float16]  # (rows, size + 1)
    updates: NDArray[np.float16]  # (rows, size + 1)


def get_vector_scales(senses: SenseVectors, topic_size: int) -> Tensor:
    """Return (size + 1,): the log likelihood of one unit of each column, in running text."""
    weights = torch.tensor([senses.weights[term][1] for term in VECTOR_TERMS])
    sizes = [topic_size, senses.vectors.shape[1] - topic_size, 1]
    return weights.repeat_interleave(torch.tensor(sizes))


def compute_sharing(inventory: SenseInventory) -> sparse.csr_array:
    """Return (synsets, synsets): 1 for a synset itself, and shares for its relatives."""
    count = inventory.synset_count

    def average_edges(edges: NDArray[np.int32]) -> sparse.csr_array:
        weights = 1 / np.bincount(edges[:, 0])[edges[:, 0]]
        return sparse.csr_array((weights, tuple(edges.T)), shape=(count, count))

    parents = average_edges(inventory.hypernyms)
    others = parents @ parents + average_edges(inventory.relatives)
    return (sparse.eye_array(count) + parents + 0.7 * others).astype(np.float32).tocsr()


class SenseModel(nn.Module):
    """The sense vectors under training."""

    def __init__(
        self,
        table: CandidateTable,
        index: ContextIndex,
        senses: SenseVectors,
        config: FineTuningConfig,
    ) -> None:
        super().__init__()
        self.table, self.index, self.config = table, index, config
        self.log_priors = table.log_priors + _USAGE_WEIGHT * to_tensor(senses.usage).float()
        self.is_capitalized = to_tensor(senses.is_capitalized)
        self.gloss_counts = table.count_gold_senses("glosses")

        synset_count, own = table.inventory.synset_count, self._select_own_rows()
        self.rows = table.synsets.clone()
        self.rows[own] = synset_count + torch.arange(len(own))
        row_synsets = np.append(np.arange(synset_count), table.synsets[own].numpy())
        sharing = compute_sharing(table.inventory)
        own_residuals = sparse.eye_array(len(row_synsets), len(own), k=-synset_count)
        shared = sparse.hstack(
            [sharing[row_synsets], own_residuals], format="csr", dtype=np.float32
        )
        self.sharing = tuple(map(to_tensor, (shared.indptr, shared.indices, shared.data)))

        # A synset that has no vector yet starts from the mean of its relatives'.
        known = np.flatnonzero(senses.rows)
        stored = np.column_stack([senses.vectors, senses.biases]).astype(np.float32)
        vectors = np.zeros((synset_count, stored.shape[1]), np.float32)
        vectors[table.inventory.synsets[known]] = stored[senses.rows[known]]
        is_known = vectors.any(axis=1, keepdims=True)
        vectors = np.where(is_known, vectors, sharing @ vectors / (sharing @ is_known).clip(1))
        scales = get_vector_scales(senses, index.words.topics.shape[1])
        self.initial = to_tensor(vectors[row_synsets]).float() * scales
        self.residuals = nn.Parameter(torch.zeros_like(self.initial))
        self.scales = pad(torch.full((len(scales) - 1,), _VECTOR_SCALE), (0, 1), value=_BIAS_SCALE)

    def _select_own_rows(self) -> Tensor:
        """Return the most labelled senses whose synsets have several ambiguous words."""
        table = self.table
        is_ambiguous = (to_tensor(table.inventory.word_offsets).diff() > 1)[table.sense_words]
        counts = table.count_gold_senses("semcor", "masc", "glosses", "examples") * is_ambiguous
        members = sum_segments(is_ambiguous.float(), table.synsets, table.inventory.synset_count)
        return (counts * (members[table.synsets] > 1)).topk(self.config.own_row_count).indices

    def compute_updates(self, rows: Tensor) -> Tensor:
        """Return (rows, size + 1): what fine-tuning has added to some vectors."""
        offsets, columns, weights = self.sharing
        sizes = offsets[rows + 1] - offsets[rows]
        members, bags = expand_ranges(offsets[rows], sizes)[0], compute_offsets(sizes)[:-1]
        distinct, inverse = columns[members].unique(return_inverse=True)
        residuals = embedding(distinct, self.residuals, sparse=True)
        sums = embedding_bag(
            inverse, residuals, bags, mode="sum", per_sample_weights=weights[members]
        )
        return sums * self.scales

    def fit(self) -> FineTunedVectors:
        """Train, with a linear warm-up over 5% of the steps and then a linear decay."""
        torch.manual_seed(0)
        config, dataset = self.config, self.table.dataset
        settings = torch.tensor(
            [_SOURCES.get(n, SourceSettings()) for n in dataset.source_names]
        ).float()
        sources, groups = to_tensor(dataset.target_sources).long(), to_tensor(dataset.target_groups)
        is_text = sources == dataset.source_names.index(UNLABELLED)
        # Frequent words are subsampled, the more so in the unlabelled text.
        rates = torch.where(
            is_text,
            (groups.bincount()[groups] / 30).clamp(min=1) ** -0.6,
            (groups.bincount(~is_text).float()[groups] / 100).clamp(min=1) ** -0.5,
        )
        cumulative = (rates * settings[sources, 0] * (self.table.sizes > 1)).double().cumsum(0)
        optimizer = torch.optim.SparseAdam([self.residuals], betas=(0.9, 0.99))
        for step in track_progress(range(config.steps), "Fine-tuning the sense vectors"):
            draws = torch.rand(config.batch_size, dtype=torch.float64) * cumulative[-1]
            targets = torch.searchsorted(cumulative, draws)
            self._compute_loss(targets, settings[sources[targets]]).backward()
            factor = min((step + 1) / (0.05 * config.steps + 1), 1 - step / config.steps)
            optimizer.param_groups[0]["lr"] = config.learning_rate * factor
            optimizer.step()
            optimizer.zero_grad()
        updates = self.compute_updates(torch.arange(len(self.initial))).detach()
        arrays = self.rows.int(), self.initial.half(), updates.half()
        return FineTunedVectors(*(array.numpy() for array in arrays))

    def _compute_loss(self, targets: Tensor, settings: Tensor) -> Tensor:
        """Return the cross-entropy, given each target's `SourceSettings` as a row."""
        table, candidates = self.table, self.table.list_candidates(targets)
        senses, owners, is_gold = (
            candidates.senses,
            candidates.rows,
            table.is_gold[candidates.indices],
        )
        vectors, capitals = self.index.embed_contexts(targets, _AUGMENTATION)
        contexts, rows = pad(vectors, (0, 1), value=1)[owners], self.rows[senses]
        # A gloss's own label is left out of the prior that it is scored with.
        own_counts = is_gold / candidates.sum_rows(is_gold.float()).clamp(min=1)[owners]
        gloss_counts = (self.gloss_counts[senses] - own_counts).clamp(min=0) + table.pseudocounts[
            senses
        ]
        logits = (
            (contexts * self.initial[rows]).sum(1)
            + settings[owners, 1] * (self.log_priors[senses] + candidates.log_shares)
            + settings[owners, 2] * gloss_counts.log()
            + _CAPITAL_WEIGHT * capitals[owners] * self.is_capitalized[senses]
        )
        # Several gold senses share a target as the initial model's posteriors would.
        labels = candidates.normalize_logits(logits + 100 * is_gold).exp()
        distinct, inverse = rows.unique(return_inverse=True)
        logits = logits + (contexts * embedding(inverse, self.compute_updates(distinct))).sum(1)
        return -(candidates.normalize_logits(logits) @ labels) / len(targets)
