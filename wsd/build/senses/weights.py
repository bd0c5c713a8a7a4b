"""Conditional-logit weights for the terms of a score, fitted on held-out labels."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from wsd.build.senses.candidates import Candidates, CandidateTable, compute_segment_logsumexp
from wsd.build.senses.dataset import HELD_OUT

type Mixture = Mapping[str, float]  # each held-out source's share of a fit


class HeldOutTerms(NamedTuple):
    """The terms of one held-out source's candidates."""

    candidates: Candidates
    terms: Tensor  # (candidates, terms)
    is_gold: Tensor  # (candidates,)
    readings: Tensor  # (candidates,) a consecutive index for each pair of a target and a word

    def compute_loss(self, logits: Tensor) -> Tensor:
        """Return the mean negative log probability of the targets' sets of gold senses."""
        posteriors = self.candidates.normalize_logits(logits).exp()
        return -(self.candidates.sum_rows(posteriors * self.is_gold) + 1e-9).log().mean()

    def compute_accuracy(self, logits: Tensor) -> float:
        """Return the share of the targets whose best candidate is gold."""
        return self.is_gold[self.candidates.find_row_maxima(logits)].float().mean().item()

    def sum_readings(self, logits: Tensor) -> Tensor:
        """Return (candidates,): the log-sum-exp of `logits` over each candidate's word."""
        return compute_segment_logsumexp(logits, self.readings, int(self.readings[-1]) + 1)[
            self.readings
        ]


def collect_terms(
    table: CandidateTable, source: str, compute_terms: Callable[[Candidates], Tensor]
) -> HeldOutTerms:
    """Return the terms of the ambiguous targets in the held-out part of `source`."""
    candidates = table.list_candidates(table.select_ambiguous([HELD_OUT + source]))
    keys = candidates.rows * len(table.sense_words) + table.sense_words[candidates.senses]
    readings = keys.unique_consecutive(return_inverse=True)[1]
    terms = compute_terms(candidates)
    return HeldOutTerms(candidates, terms, table.is_gold[candidates.indices], readings)


def fit_weights(
    sources: Mapping[str, HeldOutTerms],
    mixture: Mixture,
    compute_logits: Callable[[HeldOutTerms, Tensor], Tensor],
    initial: list[float],
) -> Tensor:
    """Return the weights that minimise the loss on `mixture`.

    The search is over log multiples of `initial`, so the weights stay positive, and terms of
    different scales converge together.
    """
    log_factors = torch.zeros(len(initial), requires_grad=True)
    scales = torch.tensor(initial)
    optimizer = torch.optim.LBFGS([log_factors], max_iter=40, line_search_fn="strong_wolfe")

    def compute_loss() -> Tensor:
        optimizer.zero_grad()
        weights, loss = scales * log_factors.exp(), 1e-4 * log_factors.square().sum()
        for name, share in mixture.items():
            loss = loss + share * sources[name].compute_loss(compute_logits(sources[name], weights))
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    return scales * log_factors.detach().exp()
