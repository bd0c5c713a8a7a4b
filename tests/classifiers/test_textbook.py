"""The add-one and Bernoulli methods, against the lecture and against scikit-learn."""

import ast
import inspect
from math import exp, inf, log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import wsd
from wsd.classifiers import multinomial
from wsd.classifiers.candidates import normalize_log_scores

DOCUMENT = "bass play play fry hook play play play play play"
SEEDS = st.integers(0, 10**6)


def test_the_lectures_parameters(lecture):
    parameters = lecture().parameters("bass")
    assert parameters.priors == pytest.approx({"fish": 3 / 4, "other": 1 / 4})
    fish = {"fry": 4, "salmon": 2, "play": 2, "hook": 1, "clarinet": 1, "guitar": 1}
    other = {"fry": 1, "salmon": 1, "play": 3, "hook": 1, "clarinet": 2, "guitar": 1}
    assert parameters.likelihoods["fish"] == pytest.approx({f: n / 11 for f, n in fish.items()})
    assert parameters.likelihoods["other"] == pytest.approx({f: n / 9 for f, n in other.items()})
    assert parameters.counts["fish"]["fry"] == 3


def test_the_lectures_joints_and_decision(lecture):
    joints = {sense: exp(score) for sense, score in lecture().log_joint(DOCUMENT, "bass").items()}
    assert joints == pytest.approx({"fish": 1.6285e-7, "other": 1.4113e-6}, rel=1e-4)
    prediction = lecture().disambiguate(DOCUMENT, "bass")
    assert (prediction.sense.id, round(prediction.probability, 4)) == ("other", 0.8965)


def test_a_delta_may_be_any_kind_of_number(lecture, recwarn):
    assert lecture(delta=np.float32(0.5)).parameters("bass") == lecture(delta=0.5).parameters(
        "bass"
    )
    assert not recwarn


def test_unseen_words_leave_the_prior_unchanged(lecture):
    prediction = lecture().disambiguate("zebra bass", "bass")
    assert prediction.posteriors == pytest.approx({"fish": 3 / 4, "other": 1 / 4})
    assert lecture(prior_delta=1).parameters("bass").priors["fish"] == pytest.approx(4 / 6)


def test_without_smoothing_zero_probabilities_never_become_nan(lecture):
    model = lecture(delta=0)
    assert model.log_joint(DOCUMENT, "bass") == {"fish": -inf, "other": -inf}
    with pytest.raises(wsd.ImpossibleContextError, match="delta"):
        model.disambiguate(DOCUMENT, "bass")
    with pytest.raises(wsd.ImpossibleContextError, match="item 1"):
        model.disambiguate_many([("bass fry", "bass"), (DOCUMENT, "bass")])
    possible, impossible = model.disambiguate_many(
        [("bass fry", "bass"), (DOCUMENT, "bass")], errors="none"
    )
    assert (possible.posteriors, impossible) == ({"fish": 1.0, "other": 0.0}, None)
    assert possible.explain().log_odds == inf


def test_unsmoothed_bernoulli_rules_out_a_sense_whose_certain_feature_is_absent(lecture):
    joints = lecture(method="bernoulli", delta=0).log_joint("bass play", "bass")
    assert joints == {"fish": pytest.approx(log(3 / 4 * 1 / 3 * 1 / 3 * 2 / 3)), "other": -inf}


@pytest.mark.parametrize("shift", [0, -1800])
def test_tiny_joints_normalise(shift):
    joints = (np.array([-200, -201, -202]) + shift) * log(10)
    posteriors = np.exp(normalize_log_scores(joints))
    assert posteriors == pytest.approx(np.array([100, 10, 1]) / 111, abs=1e-12)


@settings(max_examples=40)
@given(SEEDS, st.sampled_from(["add-one", "bernoulli"]), st.floats(0.01, 5))
def test_both_methods_agree_with_scikit_learn(seed, method, delta):
    generator = np.random.default_rng(seed)
    size, class_count = generator.integers(1, 12), generator.integers(2, 5)
    counts, labels = generator.poisson(0.8, (25, size)), generator.permutation(20) % class_count
    names = [f"w{index}" for index in range(size)]
    texts = [" ".join(["bass", *np.repeat(names, row)]) for row in counts]
    rows = [(text, "bass", f"c{label}") for text, label in zip(texts, labels, strict=False)]
    model = wsd.train(rows, method=method, vocabulary=names, delta=delta, language=None)
    reference = (MultinomialNB if method == "add-one" else BernoulliNB)(alpha=delta).fit(
        counts[:20], labels
    )

    predictions = model.disambiguate_many([(text, "bass") for text in texts])
    for text, row, prediction in zip(texts, counts[:, None], predictions, strict=True):
        joints = model.log_joint(text, "bass")
        actual = [
            [scores[f"c{c}"] for c in range(class_count)]
            for scores in (joints, prediction.posteriors)
        ]
        assert actual[0] == pytest.approx(reference.predict_joint_log_proba(row)[0], abs=1e-9)
        assert actual[1] == pytest.approx(reference.predict_proba(row)[0], abs=1e-9)


@pytest.mark.parametrize("method", ["informed", "add-one", "bernoulli"])
def test_a_row_with_two_senses_is_half_an_example_of_each(method):
    rows = [("a bass lake", "bass", ["fish", "food"]), ("a bass grill", "bass", "food")]
    parameters = wsd.train(rows, method=method).parameters("bass")
    assert parameters.examples == {"fish": 0.5, "food": 1.5}
    assert parameters.counts == {
        "fish": {"grill": 0, "lake": 0.5},
        "food": {"grill": 1, "lake": 0.5},
    }


def test_the_multinomial_module_imports_nothing_of_the_library():
    nodes = list(ast.walk(ast.parse(inspect.getsource(multinomial))))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    assert modules == {"typing", "numpy", "numpy.typing"}
