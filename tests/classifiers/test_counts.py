"""Sparse counts, against dense tables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd.classifiers.candidates import Candidates
from wsd.classifiers.counts import Bags, Counts, Labels


def make_bags(table):
    return Bags(*table.nonzero(), table[table.nonzero()])


@given(st.integers(0, 10**6), st.sampled_from([5, 10**6]), st.booleans())
def test_sparse_counts_equal_a_dense_table(seed, max_pending, has_unit_amounts):
    generator, sense_offsets = np.random.default_rng(seed), np.array([0, 2, 5, 6])
    bags, senses = generator.poisson(0.4, (30, 7)), generator.integers(6, size=30)
    weights = generator.random(30)
    if has_unit_amounts:
        bags, weights = bags.clip(max=1), np.ones(30)
    table = (np.eye(6)[senses] * weights[:, None]).T @ bags  # (senses, features)

    batches = [
        (make_bags(bags[rows]), Labels(senses[rows], weights[rows]))
        for rows in np.split(np.arange(30), 3)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wsd.classifiers.counts._MAX_PENDING_ENTRIES", max_pending)
        counts = Counts.from_bags(batches, sense_offsets)
    assert counts.examples == pytest.approx(np.bincount(senses, weights, 6))

    candidates = Candidates.from_words(np.array([2, 0, 1]), sense_offsets)
    cells, actual = counts.look_up(make_bags(np.ones((3, 9))), candidates), np.zeros((6, 9))
    actual[candidates.senses[cells.candidates], cells.found.features[cells.features]] = cells.counts
    assert actual == pytest.approx(np.pad(table, [(0, 0), (0, 2)]))
    assert len(cells.found.rows) == (np.add.reduceat(table, sense_offsets[:-1]) > 0).sum()
