"""A concordance in a terminal and in a browser."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd
from wsd.display.concordance import format_text

CONTEXTS = st.lists(
    st.sampled_from([*"x魚🐟\n\t\x1b\u202e", "e\u0301", "ab ", "湖水 "]), max_size=80
)


@pytest.fixture(scope="module")
def model(six_lines):
    return wsd.train(six_lines)


def count_columns(text):
    widths = (1 + (unicodedata.east_asian_width(c) == "W") - (c == "\u0301") for c in text)
    return sum(widths)


@given(CONTEXTS, CONTEXTS, st.integers(40, 150))
def test_lines_are_aligned_and_fit_with_any_characters(model, before, after, width):
    texts = {
        "魚.txt": f"{''.join(before)} the bass is {''.join(after)}",
        "b.txt": "We caught a bass.",
    }
    shown = format_text(model.concordance(texts, "bass"), width=width).split("\n")
    lines = [line for line in shown if "[bass]" in line]
    assert len(lines) == 2 and all(map(str.isprintable, shown))
    assert len({count_columns(line.partition("[bass]")[0]) for line in lines}) == 1
    assert len({count_columns(line.rpartition(" ")[0]) for line in lines}) == 1
    assert max(map(count_columns, shown)) <= width


def test_every_piece_of_a_split_word_is_marked():
    text = "We turned the lights off."
    uses = wsd.concordance(text, "turn")
    assert "We [turned] the lights [off]." in str(uses)
    assert "<mark>turned</mark> the lights <mark>off</mark>." in uses._repr_html_()
    words = re.findall(">([^<]*)</button>", wsd.annotate(text)._repr_html_())
    assert words == ["turned", "lights", "off"]


def test_the_page_in_a_browser(six_lines, tmp_path, chromium):
    from playwright.sync_api import sync_playwright

    markup = '"><img src=x onerror="document.title=1">'
    model = wsd.train([(text, word, markup + label) for text, word, label in six_lines])
    texts = {markup: f"{markup} a bass {markup}", "b": f"{'魚 word ' * 60}a bass{' on' * 90}."}
    model.concordance(texts, "bass").save(file := tmp_path / "bass.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(file.as_uri())
        assert (page.title(), page.locator("img").count()) == ("bass: concordance", 0)
        first, second = (round(mark.bounding_box()["x"]) for mark in page.locator("mark").all())
        assert first == second
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
