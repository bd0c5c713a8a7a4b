"""Explanations add up, for every method."""

from math import log

import pytest

import wsd
from wsd.model.explanation import iter_evidence_tables
from wsd.model.prediction import group_predictions

KEYED = [
    ("She plays bass in a band.", "bass", "bass.n.07"),
    ("We ate fried bass.", "bass", "sea_bass.n.01"),
    ("He has a bass voice.", "bass", "bass%5:00:00:low:03"),
]


def compute_log_odds(prediction, rival=None):
    return log(
        prediction.probability
        / (prediction.posteriors[rival] if rival else prediction.ranking[1][1])
    )


@pytest.mark.parametrize("is_extended", [False, True])
def test_the_rows_for_wordnet_words_sum_to_the_log_odds(root, is_extended):
    examples = list(wsd.read_corpus(root / "benchmarks" / "everyday.csv"))
    model = wsd.train(examples[::2], base=wsd.load()) if is_extended else wsd.load()
    kinds = set()
    for prediction in model.disambiguate_many((e.sentence, e.word) for e in examples):
        explanation = prediction.explain()
        assert sum(weight for _, _, weight in explanation) == pytest.approx(
            compute_log_odds(prediction), abs=1e-9
        )
        kinds.update(row.kind for row in explanation)
    # The default model gives no weight to counted patterns until it has further examples.
    assert kinds == {"prior", "word", "form", "part of speech", *["pattern"] * is_extended}


def test_the_prior_row_holds_nothing_of_the_context():
    senses = ["bank.n.01", "bank.n.02"]
    sentences = [
        "The bank of the river was muddy.",
        "We fished from the steep Bank, by the stream.",
    ]
    first, second = (wsd.disambiguate(s, "bank", among=senses).explain() for s in sentences)
    assert first.winner == second.winner
    assert first[0].weight == pytest.approx(second[0].weight, abs=1e-4)
    assert {first[1][:2], first[2][:2]} == {("word", "river"), ("word", "muddy")}


@pytest.mark.parametrize("method", ["informed", "add-one", "bernoulli"])
@pytest.mark.parametrize("has_keys", [False, True])
def test_every_method_explains_against_every_rival(method, has_keys, six_lines):
    options = {} if method == "informed" else {"prior_delta": 0.5}
    model = wsd.train(KEYED if has_keys else six_lines, method=method, **options)
    prediction = model.disambiguate("He plays and plays his bass voice by the lake.", "bass")
    for rival, _ in prediction.ranking[1:]:
        explanation = prediction.explain(against=rival)
        assert (explanation.winner, explanation.runner_up) == (prediction.sense, rival)
        assert explanation.log_odds == pytest.approx(
            compute_log_odds(prediction, rival.id), abs=1e-9
        )


def test_the_lectures_weights(lecture):
    explanation = lecture().disambiguate("bass play play play play zebra fry", "bass").explain()
    assert [row[:2] for row in explanation] == [
        ("prior", "before any context"),
        ("word", "play"),
        ("word", "fry"),
    ]
    expected = [log(3), 4 * log((2 / 11) / (3 / 9)), log((4 / 11) / (1 / 9))]
    assert [-row.weight for row in explanation] == pytest.approx(expected)


def test_a_word_with_one_sense_says_so():
    explanation = wsd.disambiguate("She plays the clarinet.", "clarinet").explain()
    assert list(explanation) == [("only sense", "clarinet has only one sense here", 0.0)]


@pytest.mark.parametrize("method", [None, "informed", "add-one", "bernoulli"])
def test_a_batch_is_explained_as_its_predictions_are(method, bass_csv):
    model = wsd.train(bass_csv, method=method) if method else wsd.load()
    text = " ".join(example.sentence for example in wsd.read_corpus(bass_csv))[:6_000]
    predictions = model.annotate(text)
    predictions += model.disambiguate_many([("No word.", "bass")], errors="none")
    *batched, missing = predictions.explain()
    assert missing is None
    for explanation, prediction in zip(batched, predictions, strict=False):
        single = prediction.explain()
        assert (explanation.winner, explanation.runner_up) == (single.winner, single.runner_up)
        # A row is omitted if its weight rounds to exactly 0.
        zeros = {row[:2]: 0 for row in (*explanation, *single)}
        assert zeros | {r[:2]: r.weight for r in explanation} == pytest.approx(
            zeros | {r[:2]: r.weight for r in single}, abs=1e-5
        )


def test_max_rows_keeps_the_prior_and_the_strongest_evidence():
    annotation = wsd.annotate("We rowed out on the lake at dawn. He caught a huge bass there.")
    [results] = group_predictions(annotation)
    [table] = iter_evidence_tables(results, max_rows=4)
    explanations = annotation.explain()
    assert max(map(len, explanations)) > 4
    for row, explanation in enumerate(explanations):
        weights = table.weights[table.offsets[row] : table.offsets[row + 1]]
        expected = explanation[:4] if explanation.runner_up else []
        assert weights.tolist() == [evidence.weight for evidence in expected]
        assert table.log_odds[row] == pytest.approx(explanation.log_odds)
