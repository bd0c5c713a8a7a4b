"""Locating a queried word where it is split, respelled or has a pronoun in it."""

import pytest

import wsd


@pytest.mark.parametrize(
    ("text", "word", "lemma", "pieces"),
    [
        ("I looked it up.", "look up", "look_up", ["looked", "up"]),
        ("We put the meeting off until Friday.", "put off", "put_off", ["put", "off"]),
        (
            "Take it into account.",
            "take into account",
            "take_into_account",
            ["Take", "into account"],
        ),
        ("She lost her temper.", "lose one's temper", "lose_one's_temper", ["lost her temper"]),
        ("She lost her temper.", "lost her temper", "lose_one's_temper", ["lost her temper"]),
        (
            "They prided themselves on it.",
            "pride oneself",
            "pride_oneself",
            ["prided themselves"],
        ),
        ("The cap-\ntain gave the order.", "captain", "captain", ["cap-\ntain"]),
        ("The cap-\ntain gave the order.", "cap-\ntain", "captain", ["cap-\ntain"]),
        ("We were fishin' there.", "fish", "fish", ["fishin"]),
        ("We were fishin' there.", "fishin", "fish", ["fishin"]),
        ("My co-author wrote it.", "coauthor", "coauthor", ["co-author"]),
        ("We meet at 9 am.", "am", "a.m.", ["am"]),
    ],
)
def test_a_word_is_found_in_any_variant(text, word, lemma, pieces):
    prediction = wsd.disambiguate(text, word)
    assert prediction.lemma == lemma
    assert [text[start:end] for start, end in prediction.spans] == pieces
    assert wsd.disambiguate(text, word, span=prediction.spans[0]) == prediction


def test_a_token_list_gives_its_spans_in_items():
    prediction = wsd.disambiguate(["Turn", "the", "lights", "off", "."], "turn off")
    assert (prediction.lemma, prediction.spans) == ("turn_off", [(0, 1), (3, 4)])


def test_split_matches_are_counted_after_whole_ones():
    text = "Look it up, or look up the other."
    assert wsd.disambiguate(text, "look up").spans == [(15, 22)]
    assert wsd.disambiguate(text, "look up", occurrence=1).spans == [(0, 4), (8, 10)]
    with pytest.raises(wsd.TargetNotFoundError, match="the last is 1"):
        wsd.disambiguate(text, "look up", occurrence=2)


@pytest.mark.parametrize(
    ("text", "word"),
    [("Look at it. Up we go.", "look up"), ("The hot brown dog ran.", "hot dog")],
)
def test_only_a_verb_is_split_and_only_within_its_clause(text, word):
    with pytest.raises(wsd.TargetNotFoundError):
        wsd.disambiguate(text, word)


def test_custom_labels_learn_from_a_split_verb_without_taking_the_bare_one():
    rows = [
        ("We put it off again.", "put off", "delay"),
        ("The smell put me off.", "put off", "repel"),
    ]
    model = wsd.train(rows)
    assert [p.spans for p in model.annotate("They put the meeting off.")] == [[(5, 8), (21, 24)]]
    assert model.annotate("They put it there.") == []
