"""The scikit-learn estimator."""

import pickle

import numpy as np
import pandas
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import wsd
from wsd.integrations.sklearn import SenseClassifier

NEW = ["We grilled the bass from the lake.", "He plays bass in the band."]


@pytest.fixture(scope="module")
def frame(bass_csv):
    return pandas.read_csv(bass_csv)


def test_posteriors_are_those_worked_out_by_hand():
    classifier = SenseClassifier("bass", method="add-one")
    classifier.fit(["bass trout trout", "bass guitar"], [7, 3])
    # P(trout | 7) = 3/4 and P(trout | 3) = 1/3, under equal priors.
    assert classifier.predict_proba(["bass trout"])[0] == pytest.approx([4 / 13, 9 / 13])
    assert classifier.predict(["bass trout", "guitar bass"]).tolist() == [7, 3]


@pytest.mark.parametrize(
    "labels",
    [
        ("fish", "music"),
        ("a", "A"),
        (True, False),
        (2.0, 1.0),
        ("bass%1:13:02::", "bass%1:06:02::"),
        ("bass.n.04", "bass.n.07"),
        ("1.0", "1"),
        ("0", "1.0"),
        (" fish", "fish"),
        ("", "music"),
        ("bass%1:13:02::", "bass.n.04"),
        ("bass%1:13:02::; bass%1:13:01::", "music"),
    ],
)
def test_labels_come_back_as_they_were_given(frame, labels):
    y = np.where(frame.sense == "fish", *labels)
    classifier = pickle.loads(pickle.dumps(SenseClassifier("bass").fit(frame.sentence, y)))
    assert tuple(classifier.predict(NEW)) == labels
    assert classifier.predict_proba(NEW).sum(axis=1) == pytest.approx([1, 1])


def test_every_shape_of_x_gives_the_same_model(frame):
    expected = wsd.train(frame).signature
    for word, rows in [
        ("bass", frame),
        ("bass", frame.sentence.to_numpy(str)),
        ("bass", frame[["sentence"]].to_numpy()),
        (None, frame),
        (None, list(zip(frame.sentence, frame.word, strict=True))),
    ]:
        assert SenseClassifier(word).fit(rows, frame.sense).model_.signature == expected


def test_x_may_be_an_iterator_or_empty(frame):
    classifier = SenseClassifier().fit(zip(frame.sentence, frame.word, strict=True), frame.sense)
    assert classifier.predict(zip(NEW, ["bass"] * 2, strict=True)).tolist() == ["fish", "music"]
    assert classifier.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize("word", ["bass", None])
@pytest.mark.parametrize("columns", [{"occurrence": [0, 1]}, {"start": [6, 21], "end": [10, 25]}])
def test_a_frame_says_which_occurrence_is_meant(word, columns):
    rows = pandas.DataFrame({"sentence": "fried bass or guitar bass", "word": "bass", **columns})
    classifier = SenseClassifier(word, method="add-one", window=1).fit(rows, ["fish", "music"])
    assert classifier.predict(rows).tolist() == ["fish", "music"]


@pytest.mark.parametrize(
    "y",
    [[1.0, np.nan], ["fish", np.nan], ["fish", None], pandas.Series(["fish", None]), [0.5, 1.7]],
)
def test_a_missing_or_continuous_target_is_refused(y):
    with pytest.raises(ValueError, match=r"NaN|continuous"):
        SenseClassifier("bass").fit(NEW, y)


def test_two_words_may_share_labels():
    rows = [("fried bass", "bass"), ("guitar bass", "bass"), ("fried sole", "sole")]
    rows.append(("leather sole", "sole"))
    y = ["food", "other", "food", "other"]
    assert SenseClassifier(method="add-one").fit(rows, y).predict(rows).tolist() == y


def test_model_selection(frame):
    classifier = SenseClassifier(word="bass", method="add-one")
    assert clone(classifier).get_params() == classifier.get_params()
    scores = cross_val_score(
        SenseClassifier("bass"), frame.sentence, frame.sense, scoring="roc_auc"
    )
    assert scores.mean() > 0.9
    grid = {"window": np.array([1, 20]), "delta": np.array([0.5, 1])}
    search = GridSearchCV(classifier, grid, cv=3, error_score="raise")
    assert search.fit(frame.sentence, frame.sense).best_params_["window"] == 20
    assert search.predict(NEW).tolist() == ["fish", "music"]


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        SenseClassifier("bass").predict(NEW)
    with pytest.raises(wsd.UsageError, match="give word="):
        SenseClassifier().fit(NEW, ["fish", "music"])
    with pytest.raises(wsd.UsageError, match="not one string"):
        SenseClassifier("bass").fit(NEW[0], ["fish"])
