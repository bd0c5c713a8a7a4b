"""Results in Jupyter and in a browser."""

import re
from decimal import Decimal

import pytest

import wsd

STORY = (
    "The old man ran a small business near the river bank, and he made a good living. "
    "He played bass in a band, held a light line over the water, and caught a frankfurter.\n\n"
)


def test_jupyter_views_escape_users_text(six_lines, lecture):
    rows = [(f"<script>{text}", word, f"<script>{label}") for text, word, label in six_lines]
    model = wsd.train(rows)
    prediction = model.disambiguate(rows[0][0], "bass")
    results = [
        prediction,
        prediction.explain(),
        model.parameters("bass"),
        model.annotate(rows[0][0]),
    ]
    results += [model.disambiguate_many([rows[0][:2]]), wsd.cross_validate(rows, 2)]
    for html in (result._repr_html_() for result in results):
        assert "&lt;script&gt;" in html and "<script" not in html
    assert ">4/11<" in lecture().parameters("bass")._repr_html_()


def test_each_tooltips_evidence_adds_up_to_the_log_odds():
    annotation = wsd.annotate(STORY)
    sections = re.findall("Why it beat the second</b>(.*?)</i>", annotation._repr_html_())
    explanations = [p.explain() for p in annotation if len(p.ranking) > 1]
    assert max(map(len, explanations)) > 6
    for section, explanation in zip(sections, explanations, strict=True):
        weights, labels = zip(*re.findall("<data>(.*?)</data><span>(.*?)<", section), strict=True)
        *parts, total = map(Decimal, weights)
        assert labels[-2:] == ("the rest", "total: natural-log odds") and len(parts) <= 7
        assert sum(parts) == total >= 0
        assert float(total) == pytest.approx(explanation.log_odds, abs=0.0051)


def test_jupyter_shows_the_start_of_a_long_annotation_and_all_of_an_empty_one():
    html = wsd.annotate("A frankfurter. " * 2_100)._repr_html_()
    assert html.count("<button") == 2_000 and html.endswith(" …</div>")
    assert wsd.annotate("Of <the>.")._repr_html_().endswith(">Of &lt;the&gt;.</div>")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def write_page(cli, tmp_path, nltk_data):
    def write_page(text):
        (file := tmp_path / "text.txt").write_text(text)
        (html := file.with_suffix(".html")).write_text(cli("annotate", file, "--format", "html")[1])
        return html.as_uri()

    return write_page


def test_the_page_shows_text_as_text_and_a_tooltip_on_focus_or_hover(browser, write_page):
    text = 'He caught a huge bass. <img src=x onerror="document.title=1"> & </div><b>fried</b>'
    page, requests, url = browser.new_page(), [], write_page(text)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    assert page.locator(".wsd-text").inner_text().endswith(text)
    assert (page.title(), page.locator("img, script").count(), requests) == (
        "Word senses",
        0,
        [url],
    )
    tooltip = page.locator(".wsd-tip:visible")
    assert tooltip.count() == 0
    page.keyboard.press("Tab")
    assert "catch%2" in tooltip.inner_text()
    page.keyboard.press("Escape")
    tooltip.wait_for(state="detached")
    page.locator(".wsd-word").nth(2).hover()
    bass = wsd.annotate(text)[2]
    assert bass.ranking[1][0].definition in tooltip.inner_text()
    assert "{}: {}".format(*bass.explain()[1]) in tooltip.inner_text()


@pytest.mark.parametrize(
    ("width", "height", "is_phone"), [(1280, 600, False), (360, 640, True), (640, 360, True)]
)
def test_a_tooltip_is_wholly_visible_and_closes_on_escape(
    browser, write_page, width, height, is_phone
):
    viewport = {"width": width, "height": height}
    page = browser.new_page(viewport=viewport, is_mobile=is_phone, has_touch=is_phone)
    page.goto(write_page(STORY * 20))
    words, tooltip = page.locator(".wsd-word"), page.locator(".wsd-tip:visible")
    for index, position in enumerate(["start", "center", "end"] * 2):
        word = words.nth(words.count() // 2 + index)
        word.evaluate("(word, block) => word.scrollIntoView({block})", position)
        word.tap() if is_phone else word.hover()
        x, y, box_width, box_height = tooltip.bounding_box().values()
        assert 0 <= x <= width - box_width and 0 <= y <= height - box_height
        assert tooltip.evaluate("tooltip => tooltip.scrollHeight <= tooltip.clientHeight")
        page.keyboard.press("Escape")
        tooltip.wait_for(state="detached")
