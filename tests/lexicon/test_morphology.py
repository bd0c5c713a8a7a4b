"""Lemmas of inflected forms."""

import pytest

from wsd.lexicon.lexicon import load_lexicon


@pytest.mark.parametrize(
    ("form", "lemmas"),
    [
        ("gutted", {"gut"}),
        ("slimming", {"slim"}),
        ("bused", {"bus"}),
        ("hymenia", {"hymenium"}),
        ("substrata", {"substratum"}),
        ("overwrote", {"overwrite"}),
        ("putted", {"putt"}),
        ("matter", {"matter"}),
        ("hoped", {"hope"}),
        ("nestin", set()),
    ],
)
def test_a_rare_suffix_yields_to_any_better_reading(form, lemmas):
    morphology = load_lexicon().english
    assert {morphology.inventory.get_lemma(word) for word in morphology.find_words(form)} == lemmas


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("was", "be"),
        ("has", "have"),
        ("boss", "boss"),
        ("hoped", "hope"),
        ("putting", "put"),
        ("bed", "bed"),
    ],
)
def test_a_form_that_morphy_gets_wrong_has_its_usual_lemma(form, lemma):
    assert load_lexicon().english.lemmatize(form) == lemma
