"""Lower bounds on the published figures, and the counts that pin the data."""

import csv
from dataclasses import replace
from itertools import islice

import pytest

import wsd


@pytest.fixture(scope="module")
def all_words(data):
    return list(wsd.read_corpus(data / "all-words" / "ALL.data.xml"))


def test_the_default_model_on_all(all_words):
    report = wsd.evaluate(wsd.load(), all_words)
    assert (len(report.outcomes), round(100 * report.first_sense, 1)) == (7_253, 65.2)
    assert report.f1 >= 0.765
    assert report.calibration_error <= 0.03


def test_plain_text_beats_the_first_sense_on_all(all_words):
    report = wsd.evaluate(wsd.load(), all_words, plain_text=True)
    assert report.f1 > 0.695 > report.first_sense


def test_everyday_sentences(root):
    assert wsd.evaluate(wsd.load(), root / "benchmarks" / "everyday.csv").f1 >= 0.92


@pytest.mark.parametrize(
    ("sentence", "word", "key_prefix"),
    [
        ("He patched the tears in the sail.", "tears", "tear%1:17"),
        ("Tears ran down her cheeks.", "tears", "tear%1:08"),
        ("She poured wine into two glasses.", "glasses", "glass%1:06:00"),
        ("He cannot read without his glasses.", "glasses", "glasses%1:06"),
        ("I grabbed my bag and folded my laptop.", "bag", "bag%1:06"),
        ("Put the icing on the cake.", "cake", "cake%1:13"),
        ("seal pup rescue", "seal", "seal%1:05"),
    ],
)
def test_context_chooses_plurals_and_everyday_senses(sentence, word, key_prefix):
    assert wsd.disambiguate(sentence, word).sense.id.startswith(key_prefix)


def test_idioms_are_joined_unless_they_are_literal(root):
    counts = {"0": 0, "1": 0}
    with (root / "benchmarks" / "idioms.csv").open() as file:
        for row in csv.DictReader(file):
            lemmas = [prediction.lemma for prediction in wsd.annotate(row["sentence"])]
            counts[row["is_literal"]] += row["idiom"] in lemmas
    assert counts["0"] >= 32  # of 36
    assert counts["1"] <= 8  # of 22
    annotation = wsd.annotate("The old farmer kicked the bucket last winter.")
    assert "kick_the_bucket" in [prediction.lemma for prediction in annotation]


def test_own_labels_on_a_small_coarsewsd_word(data):
    model = wsd.train(data / "coarsewsd" / "spring")
    report = wsd.evaluate(model, data / "coarsewsd" / "spring" / "test.data.txt")
    assert report.f1 > 0.95 and report.calibration_error < 0.04


def test_the_default_model_is_training_on_semcor_with_some_weights_zeroed(nltk_data):
    model = wsd.train("semcor")
    assert model.training.examples == 217_295
    assert sum(model.parameters("bass").examples.values()) == 2
    default_weights = wsd.load().classifier.weights
    weights = {
        term: [
            weight * bool(default)
            for weight, default in zip(values, default_weights[term], strict=True)
        ]
        for term, values in model.classifier.weights.items()
    }
    model = replace(model, classifier=replace(model.classifier, weights=weights))
    examples = list(islice(wsd.read_corpus("semcor"), 500))
    for trained, shipped in zip(
        model.disambiguate_many(examples), wsd.disambiguate_many(examples), strict=True
    ):
        assert trained.posteriors == pytest.approx(shipped.posteriors, abs=0.01)


def test_add_one_on_semcor_gives_unseen_senses_no_probability(nltk_data):
    model = wsd.train("semcor", method="add-one")
    grouped = model.disambiguate("He caught a huge bass.", "bass").grouped("supersense")
    assert grouped["noun.food"] == grouped["noun.animal"] == 0


def test_homographs_are_distinguished(data):
    examples = list(wsd.read_corpus(data / "homographs" / "train.csv", errors="skip"))
    training = [example for index, example in enumerate(examples) if index % 5]
    assert wsd.evaluate(wsd.train(training), examples[::5]).accuracy > 0.965
