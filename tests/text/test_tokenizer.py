"""Tokens, their offsets and their forms."""

import unicodedata
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsd.text import tokenizer
from wsd.text.doc import make_doc
from wsd.text.tokenizer import normalize_token, split_forms, tokenize

INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u200e\u202a\u202c\u2060\ufe0f\ufeff\U000e0100"
CHARACTERS = st.sampled_from([*"aAnts'’.-_!,1 \n\"é\0\ud800", "\u0301", "क", "ि"])
TEXTS = st.text(CHARACTERS | st.sampled_from(INVISIBLE) | st.characters())


def list_spans(text):
    doc = make_doc([text])
    is_token = doc.starts < doc.ends
    return list(zip(doc.starts[is_token].tolist(), doc.ends[is_token].tolist(), strict=True))


@settings(max_examples=300)
@given(TEXTS)
def test_tokens_are_in_order_and_lose_no_letter(text):
    spans = list_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    covered = {offset for span in spans for offset in range(*span)}
    assert {offset for offset, character in enumerate(text) if character.isalnum()} <= covered


@settings(max_examples=300)
@given(TEXTS)
def test_a_string_its_chunks_and_its_spans_agree(text):
    tokens = [text[start:end] for start, end in list_spans(text)]
    assert (
        tokenize(text) == [token for chunk in text.split() for token in tokenize(chunk)] == tokens
    )
    assert split_forms(text) == split_forms(text.split()) == list(map(normalize_token, tokens))


@settings(max_examples=300)
@given(TEXTS)
def test_no_token_has_white_space_or_an_invisible_edge(text):
    for token in tokenize(text):
        assert not any(map(str.isspace, token)) and normalize_token(token)
        for edge in (token[0], token[-1]):
            assert edge not in INVISIBLE and unicodedata.category(edge) != "Cf"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("can’t", ["ca", "n’t"]),
        ("the U.S. at 5 a.m.", ["the", "U.S.", "at", "5", "a.m."]),
        ("l'eau", ["l", "'", "eau"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("bass.The end", ["bass", "The", "end"]),
        ("\ufeffgar\u00adden\u00ad ❤\ufe0fbass\u200d", ["gar\u00adden", "❤", "bass"]),
        ("sea\u200bbass", ["sea", "bass"]),
        ("a\0b\ud800c", ["a", "\0", "b", "\ud800", "c"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


def test_forms_ignore_invisible_differences():
    decomposed = unicodedata.normalize("NFD", "Café")
    assert normalize_token(decomposed) == normalize_token("caf\u00adé") == "café"
    assert normalize_token("ﬁsh") == "fish"


@pytest.mark.parametrize("unit", ["-", ".", "a.", "1,"])
def test_a_long_compound_token_is_matched_once(unit, monkeypatch):
    pattern, lengths = tokenizer._COMPOUND_TOKEN, []

    def match_and_count(skeleton, offset):
        match = pattern.match(skeleton, offset)
        lengths.append(len(match[0]) if match else 0)
        return match

    monkeypatch.setattr(tokenizer, "_COMPOUND_TOKEN", SimpleNamespace(match=match_and_count))
    assert len(tokenize(text := unit * 3_000)) <= 2
    assert 0 < sum(lengths) <= len(text)
