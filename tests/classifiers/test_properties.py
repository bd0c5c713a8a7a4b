"""Invariants of every kind of model, on generated sentences."""

from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsd

WORDS = (
    *("the", "a", "in", "and", "we", "caught", "plays", "Lake", "guitar", "fried", "loud"),
    *("trout", "choir", "café", "zqx", "1,000", "MRI", ",", ".", "?", "(", "n't", "湖"),
)
TOKENS = st.lists(st.sampled_from(WORDS), max_size=12)
TARGETS = st.sampled_from(["bass", "Bass", "BASS"])
SENTENCES = st.builds(lambda left, word, right: [*left, word, *right], TOKENS, TARGETS, TOKENS)
TEXTS = st.one_of(SENTENCES, SENTENCES.map(" ".join))
OPTIONS = {
    "informed": {},
    "add-one": {"method": "add-one"},
    "bernoulli": {"method": "bernoulli", "window": 3},
    "no language": {"language": None},
    "glossary and text": {
        "glossary": {"bass": {"fish": "caught in a lake", "beer": "a pale ale"}},
        "text": ["We caught a bass.", "A loud bass guitar.", "A pint of bass."],
    },
}


@pytest.fixture(scope="module", params=["default", *OPTIONS])
def model(request, bass_csv):
    return wsd.train(bass_csv, **OPTIONS[request.param]) if request.param in OPTIONS else wsd.load()


@settings(max_examples=15)
@given(st.lists(TEXTS, min_size=1, max_size=6))
def test_posteriors_normalise_and_explanations_add_up(model, texts):
    predictions = model.disambiguate_many([(text, "bass") for text in texts])
    for prediction, explanation in zip(predictions, predictions.explain(), strict=True):
        (winner, best), (runner_up, second), *_ = prediction.ranking
        assert sum(prediction.posteriors.values()) == pytest.approx(1, abs=1e-9)
        assert (explanation.winner, explanation.runner_up) == (winner, runner_up)
        assert explanation.log_odds == pytest.approx(log(best / second), abs=1e-6)


@settings(max_examples=10)
@given(st.lists(TEXTS, min_size=2, max_size=6), st.sampled_from([1, 120]))
def test_an_answer_does_not_depend_on_its_batch(model, texts, copy_count):
    # The numbered texts are distinct, so a large batch takes the paths for many rows.
    others = [(f"Trout {index} and bass swam.", "bass") for index in range(5 * copy_count)]
    predictions = model.disambiguate_many([*others, *((text, "bass") for text in texts)])
    for text, prediction in zip(texts, predictions[len(others) :], strict=True):
        expected = model.disambiguate(text, "bass").posteriors
        assert prediction.posteriors == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_order_of_the_corpus_does_not_matter(options, bass_csv):
    examples = list(wsd.read_corpus(bass_csv))
    first, second = (wsd.train(rows, **options) for rows in (examples[::2], examples[-2::-2]))
    for a, b in zip(*(m.disambiguate_many(examples[1::8]) for m in (first, second)), strict=True):
        assert a.posteriors == pytest.approx(b.posteriors, abs=1e-3)
