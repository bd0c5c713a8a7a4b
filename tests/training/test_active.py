"""Active learning: margin sampling, and incremental training."""

from dataclasses import replace

import pytest

import wsd
from wsd.training.active import ActiveLearner

SENSES = {"A": "a freshwater fish caught by anglers", "B": "a low musical instrument"}


@pytest.fixture(scope="module")
def lines(bass_csv):
    return list(wsd.read_corpus(bass_csv))


def test_the_least_certain_line_is_selected_and_a_changed_answer_is_learned(lines):
    learner = ActiveLearner("bass", [replace(line, senses=()) for line in lines], SENSES)
    indices = range(20)
    uncertainties = learner.predict_posteriors(indices).min(axis=1)
    selected = learner.select_line(indices)
    assert uncertainties[selected] == uncertainties.max()
    [before] = learner.predict_posteriors([selected])
    for column, label in enumerate(learner.labels):
        learner.fit({selected: label})
        assert learner.predict_posteriors([selected])[0, column] > before[column]
    learner.fit({})
    assert learner.predict_posteriors([selected])[0].tolist() == before.tolist()
    learner.fit({selected: "new"})
    assert learner.labels == ["A", "B", "new"]
    posteriors = learner.predict_posteriors(indices)[:, 2]
    assert posteriors[selected] > posteriors.mean()


def test_a_learner_may_start_with_no_senses(lines):
    learner = ActiveLearner("bass", lines, {})
    assert learner.predict_posteriors([learner.select_line([3, 4])]).shape == (1, 0)
    learner.fit({0: "fish"})
    music = [line.senses for line in lines].index(("music",))
    learner.fit({0: "fish", music: "music"})
    assert learner.predict_posteriors([0, music]).argmax(axis=1).tolist() == [0, 1]
