"""Annotating whole documents."""

import gc
import pickle
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd

TEXT = (
    "The meeting took place in this hall, and Mr. Zorblat has eaten hot dogs.\n\nIt might thunder."
)


def test_content_words_and_multiwords_get_senses():
    predictions = wsd.annotate(TEXT)
    actual = [(p.text, p.lemma, p.sentence_number) for p in predictions if p.text != "Mr."]
    assert actual == [
        ("meeting", "meeting", 0),
        ("took place", "take_place", 0),
        ("hall", "hall", 0),
        ("eaten", "eat", 0),
        ("hot dogs", "hot_dog", 0),
        ("thunder", "thunder", 1),
    ]
    assert all(TEXT[p.start : p.end] == p.text for p in predictions)
    assert wsd.annotate(TEXT, min_probability=0.9) == [
        p for p in predictions if p.probability * p.confidence >= 0.9
    ]


def test_a_function_words_homograph_keeps_its_sense():
    assert [p.text for p in wsd.annotate("You can open the can.")] == ["open", "can"]


def test_annotation_and_a_single_call_agree():
    text = "We rowed out. The lake was calm. I liked that bass. It took a worm. We left. I sang."
    (annotated,) = (p for p in wsd.annotate(text) if p.text == "bass")
    assert annotated == wsd.disambiguate(text, "bass")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "   ",
        "\r\n\f",
        "\u200b\u00ad",
        "🎸🐟",
        "他钓到了一条大鲈鱼。",
        "\0\ud800 - _",
        "." * 5000,
    ],
)
def test_text_without_english_words_gives_nothing(text):
    assert wsd.annotate(text) == []


PIECES = st.sampled_from(
    ["hot", "dogs", "took", "place", "bass", ". ", " ", "-", "\n\n", "'s", "A.", "\u200d"]
)


@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_any_text_is_annotated_in_order(text):
    predictions = wsd.annotate(text)
    edges = [edge for p in predictions for edge in (p.start, p.end)]
    assert edges == sorted(edges)
    assert all(text[p.start : p.end] == p.text and p.explain() for p in predictions)


@pytest.mark.parametrize("language", ["en", None])
def test_a_custom_model_annotates_its_own_words(six_lines, language):
    rows = [
        *six_lines,
        ("a flux gate failed", "flux gate", "part"),
        ("since noon", "since", "time"),
    ]
    predictions = wsd.train(rows, language=language).annotate(
        "The flux gate hums since she plays bass."
    )
    assert [p.sense.id for p in predictions] == ["part", "time", "music"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Stocks Fall As Oil Prices Rise", ["Stocks", "Fall", "Oil", "Prices", "Rise"]),
        ("- ice\n- cream", ["ice", "cream"]),
        ("We ate ice-cream - lots", ["ate", "ice-cream", "lots"]),
        (
            "[Rivers](https://www.example.com/bank) &amp; lakes, by john.smith@bank.org",
            ["Rivers", "lakes"],
        ),
        ("a naïve café", ["naïve", "café"]),
    ],
)
def test_text_as_people_write_it(text, words):
    assert [p.text for p in wsd.annotate(text)] == words


def describe_words(text):
    return [(p.sense.id, pytest.approx(p.probability, abs=1e-5)) for p in wsd.annotate(text)]


@pytest.mark.parametrize(
    "convert",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("'", "’").replace("fi", "ﬁ"),
        lambda text: "\ufeff" + text.replace("bass", "\u202aba\u00adss\u202c"),
    ],
    ids=["NFD", "CRLF", "CR", "NBSP", "typography", "invisible"],
)
def test_equivalent_encodings_of_a_text_have_the_same_senses(convert):
    text = "The naïve café was hot\n\nDogs can't fish for bass in the gar-\nden."
    assert describe_words(convert(text)) == describe_words(text)


@pytest.mark.parametrize(
    "unit",
    ["x", " ", "\n", "\0", "\ud800", "\u0301", "\u200d", "-", "!", "'", "a.", "1,", "(", "@a"],
)
def test_the_words_around_a_run_longer_than_a_block_are_annotated(unit):
    text = f"We caught a bass. {unit * (150_000 // len(unit))}\n\nThe lake froze."
    predictions = wsd.annotate(text)
    assert [p.text for p in predictions] == ["caught", "bass", "lake", "froze"]
    assert all(wsd.sense_at(text, p.start).spans == p.spans for p in predictions)


def test_predictions_survive_pickling_without_the_rest_of_their_block():
    annotation = wsd.annotate("He caught a bass. She turned the lights off. " * 2_000)
    for prediction in annotation[4_000:4_004]:
        data = pickle.dumps(prediction)
        assert len(data) < 10_000
        copy = pickle.loads(data)
        assert (copy, copy.spans, copy.sentence_number, copy.sentence) == (
            prediction,
            prediction.spans,
            prediction.sentence_number,
            prediction.sentence,
        )
        assert str(copy.explain()) == str(prediction.explain())
    copy = pickle.loads(pickle.dumps(annotation))
    assert (type(copy), copy.text, copy[::500]) == (
        type(annotation),
        annotation.text,
        annotation[::500],
    )


@pytest.mark.parametrize(
    ("predict", "max_bytes"),
    [
        (lambda text: wsd.annotate(text)[0], 8_000_000),  # one block
        (lambda text: wsd.annotate(text, words=["bass"])[0], 100_000),
        (lambda text: wsd.disambiguate(text, "bass"), 100_000),
        (lambda text: wsd.sense_at(text, 12), 200_000),
    ],
    ids=["annotate", "words", "disambiguate", "sense_at"],
)
def test_one_prediction_retains_bounded_memory(predict, max_bytes):
    text = "He caught a bass. " + "The band played all through the night. " * 8_000
    expected = predict(text)
    tracemalloc.start()
    try:
        prediction = predict(text)
        gc.collect()
        retained_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert prediction == expected and retained_bytes < max_bytes
