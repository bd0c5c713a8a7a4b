"""Sentence boundaries, and several texts in one `Doc`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsd.text.doc import BEFORE_DASH, MAX_SENTENCE_TOKENS, PADDING, make_doc
from wsd.text.tokenizer import slice_text

PIECES = ["bass", "Mr.", "U", "n't", "3", *" .-!?_'\"\n\f\r\u00ad\u2029。", ". ", "\n\n"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


def split_sentences(text):
    doc = make_doc([text])
    return slice_text(doc.text, *doc.sentence_spans.T)


def list_tokens(doc, document):
    """Return (sentence number, start, end, shape) for each token of one document."""
    tokens = (doc.starts < doc.ends).nonzero()[0]
    tokens = tokens[doc.documents[doc.find_sentences(tokens)] == document]
    sentences = doc.find_sentences(tokens)
    offsets = [column[tokens] + doc.shifts[sentences] for column in (doc.starts, doc.ends)]
    shapes = doc.shapes[tokens].astype(int)
    shapes[-1:] &= ~BEFORE_DASH  # which nothing reads at the end of a sentence
    return np.array([doc.numbers[sentences], *offsets, shapes]).T.tolist()


def test_sentences_end_at_stops_and_blank_lines_but_not_at_abbreviations():
    text = 'A title\r\n\r\nMr. J. Smith paid $3.50 in the U.S. today. "Why?" No\nreason.'
    assert list(map(str.strip, split_sentences(text))) == [
        "A title",
        "Mr. J. Smith paid $3.50 in the U.S. today.",
        '"Why?"',
        "No\nreason.",
    ]


@pytest.mark.parametrize(
    "separator",
    [
        "\n\n",
        "\r\n\r\n",
        "\r\r",
        "\n \t\n",
        "\n\u00a0\n",
        "\f",
        "\u2029",
        "\u2028\u2028",
        "\x85\x85",
    ],
)
def test_a_blank_line_ends_a_sentence_in_any_convention(separator):
    assert split_sentences(f"It was hot{separator}Dogs bark") == [
        f"It was hot{separator}",
        "Dogs bark",
    ]


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\r\r\n", "\r", "\u2028", "\x85"])
def test_one_line_break_ends_no_sentence(separator):
    assert len(split_sentences(f"We ate hot{separator}dogs")) == 1


@settings(max_examples=300)
@given(TEXTS, st.sampled_from([1, 1, 300]))
def test_sentences_add_up_to_the_text_and_have_bounded_length(text, copy_count):
    text = (text + "a") * copy_count
    assert "".join(split_sentences(text)) == text
    sizes = np.diff(make_doc([text]).sentence_starts) - PADDING
    assert sizes.min() >= 1 and sizes.max() <= MAX_SENTENCE_TOKENS


@settings(max_examples=300)
@given(st.lists(TEXTS, min_size=2, max_size=4))
def test_a_text_has_the_same_tokens_and_sentences_among_others(texts):
    doc = make_doc(texts)
    for index, text in enumerate(texts):
        assert list_tokens(doc, index) == list_tokens(make_doc([text]), 0)


@pytest.mark.parametrize(
    "expected",
    [
        ["Dogs bark.[1] ", "Cats sleep."],
        ['"Dogs bark." ', "Cats sleep."],
        ["犬が吠える。」", "猫が眠る。"],
    ],
)
def test_tokens_that_touch_a_stop_stay_in_its_sentence(expected):
    doc = make_doc(["".join(expected)])
    assert [doc.text[start:end] for start, end in doc.sentence_spans] == expected
