"""Scores, folds and plots."""

from collections import Counter

import pytest
from sklearn.metrics import precision_recall_fscore_support

import wsd
from wsd.lexicon.lexicon import load_lexicon
from wsd.training.validation import assign_folds, hash_texts

TEST_ROWS = [
    ("bass fry", "bass", "fish"),  # correct
    ("bass salmon", "bass", "other"),  # incorrect
    ("bass clarinet clarinet", "bass", "other"),  # correct
    ("bass fry fry", "bass", ["other", "fish"]),  # correct: either label counts
    ("a trout", "trout", "fish"),  # unanswered
]


def make_folds(examples, fold_count, seed):
    [(_, located)] = wsd.read_corpus(examples).iter_located(load_lexicon())
    return assign_folds(examples, hash_texts(located.targets), fold_count, seed)


def test_scores_follow_the_official_scorer(lecture):
    report = wsd.evaluate(lecture(), TEST_ROWS)
    assert (report.precision, report.recall, report.accuracy) == (3 / 4, 3 / 5, 3 / 5)
    assert report.f1 == pytest.approx(2 / 3)
    assert (report.baseline, report.first_sense) == (2 / 5, None)
    assert report.confusion("bass") == {
        "fish": {"fish": 2, "other": 0},
        "other": {"fish": 1, "other": 1},
    }
    assert report.by_word["trout"] == (0, 0, 0, 1)
    assert [(error.example.source, error.predicted) for error in report.errors] == [
        ("item 1", "fish")
    ]


def test_calibration_error_is_the_gap_between_confidence_and_accuracy(lecture):
    rows = [("bass", "bass", "fish"), ("bass", "bass", "other")]
    assert wsd.evaluate(lecture(), rows).calibration_error == pytest.approx(0.75 - 0.5)


def test_the_signature_follows_the_model_and_the_data(lecture):
    pairs = [
        (lecture(), TEST_ROWS),
        (lecture(), TEST_ROWS),
        (lecture(delta=2), TEST_ROWS),
        (lecture(), TEST_ROWS[1:]),
    ]
    same, repeated, *others = (wsd.evaluate(*pair).signature for pair in pairs)
    assert same == repeated and len({same, *others}) == 3


def test_labels_that_the_model_lacks_are_an_error_not_a_zero(bass_csv):
    with pytest.raises(wsd.CorpusError, match="none of the labels"):
        wsd.evaluate(wsd.load(), bass_csv)


def test_cross_validation_is_seeded_and_agrees_with_scikit_learns_scores(bass_csv):
    report = wsd.cross_validate(bass_csv)
    assert report.to_dict() == wsd.cross_validate(bass_csv, 5, 0).to_dict()
    assert report.signature != wsd.cross_validate(bass_csv, seed=1).signature
    assert report.interval[0] < report.f1 < report.interval[1]
    assert report.f1 > wsd.cross_validate(bass_csv, method="add-one").f1 > report.baseline == 0.5
    gold, predicted = zip(*((o.gold, o.predicted) for o in report.outcomes), strict=True)
    expected = zip(*precision_recall_fscore_support(gold, predicted, average=None), strict=True)
    assert list(report.by_sense["bass"].values()) == [pytest.approx(score) for score in expected]


def test_folds_are_stratified_though_the_corpus_is_sorted():
    examples = [wsd.Example(f"bass {n}", "bass", "a" if n < 40 else "b") for n in range(50)]
    folds = make_folds(examples, 5, 0)
    assert set(Counter(folds[:40]).values()) == {8} and set(Counter(folds[40:]).values()) == {2}
    assert folds != make_folds(examples, 5, 1)


def test_folds_keep_documents_and_duplicates_together():
    examples = [wsd.Example(f"bass {n}", "bass", "a", document=f"d{n // 3}") for n in range(30)]
    examples += [
        wsd.Example("BASS 0!", "bass", "b", document="d9"),
        wsd.Example("bass  4", "bass", "a"),
    ]
    for seed in range(5):
        folds = make_folds(examples, 4, seed)
        assert all(len(set(folds[start : start + 3])) == 1 for start in range(0, 30, 3))
        assert folds[30] == folds[0] == folds[27] and folds[31] == folds[4]
    with pytest.raises(wsd.UsageError, match="the corpus has 1"):
        make_folds(examples[:3], 2, 0)


def test_plain_text_needs_the_span_as_well_as_the_sense():
    rows = [
        ("We ate hot dogs.", "dogs", "frank.n.02"),
        ("She plays the clarinet.", "clarinet", "clarinet.n.01"),
    ]
    report = wsd.evaluate(wsd.load(), rows, plain_text=True)
    assert [outcome.gold == outcome.predicted for outcome in report.outcomes] == [False, True]


def test_plots_draw_the_reports_figures(six_lines):
    from matplotlib.figure import Figure

    rows = [(text, word, f"${label}^$") for text, word, label in six_lines]
    curve = wsd.learning_curve(rows, 3, shares=[0.5, 1])
    report, figure = curve[-1].report, Figure()
    first, second, third = figure.subplots(1, 3)
    counts = [list(row.values()) for row in report.confusion().values()]
    assert wsd.plot_confusion(report, ax=first).images[0].get_array().tolist() == counts
    assert len(wsd.plot_reliability(report, ax=second).collections[0].get_offsets()) == len(
        report.reliability
    )
    assert list(wsd.plot_learning_curve(curve, ax=third).lines[0].get_xdata()) == [2, 4]
    figure.draw_without_rendering()  # which fails if a label is parsed as mathtext


def test_labels_that_the_model_lacks_are_counted_and_label_case_applies(lecture):
    rows = [("bass fry", "bass", "Fish"), ("bass", "bass", "beer"), ("bass", "bass", "other")]
    with pytest.raises(wsd.CorpusError, match="item 0: the label 'Fish' differs only in case"):
        wsd.evaluate(lecture(), rows)
    merged, kept = (wsd.evaluate(lecture(), rows, label_case=case) for case in ("merge", "keep"))
    assert (merged.unknown_labels, merged.accuracy) == ({"beer": 1}, 1 / 3)
    assert (kept.unknown_labels, kept.accuracy) == ({"Fish": 1, "beer": 1}, 0)
