"""The real page, in headless Chromium."""

from threading import Event, Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Open an address. No script may fail, break the page's policy or fetch from elsewhere."""
    context, problems = browser.new_context(), []

    def open_page(url):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda note: "Policy" in note.text and problems.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(url) or problems.append(sent.url))
        page.goto(url)
        expect(page.locator("#status")).to_contain_text("saved")
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture
def delayed_page(create_client, open_page):
    """Return a page, and an event that holds the server's responses while it is clear."""
    app, can_respond = create_client("--no-wordnet").http.application, Event()
    can_respond.set()

    def respond_when_set(environment, start_response):
        can_respond.wait()
        return app(environment, start_response)

    server = make_server("127.0.0.1", 0, respond_when_set)
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield open_page(f"http://127.0.0.1:{server.port}/token/"), can_respond
    can_respond.set()
    server.shutdown()


def wait_until_idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        wait_until_idle(page)


def test_a_whole_corpus_from_the_keyboard(start_server, open_page, read_labels):
    page = open_page(start_server("--no-wordnet")[1])
    expect(page.locator("#hint")).to_contain_text("no senses yet")
    press_keys(page, *"fishing", "Enter", "n", *"fish", "Enter")
    assert list(read_labels().values()) == ["fishing", "fish"]

    sentence = page.inner_text("#sentence")
    press_keys(page, "1", "u")
    assert (page.inner_text("#sentence"), len(read_labels())) == (sentence, 2)
    press_keys(page, "2", "x", "ArrowDown", "Enter")
    expect(page.locator("#finished")).to_contain_text("wsd train")
    expect(page.locator("header")).to_contain_text("4 labelled of 5 lines, 1 skipped")

    press_keys(page, "r", "ArrowDown", "Enter")
    expect(page.locator("#kind")).to_have_text("Your answer: not this word")
    press_keys(page, "1")
    expect(page.locator(".row:focus .answer")).to_contain_text("fishing")
    assert list(read_labels().values())[:4] == ["fishing", "fish", "fish", "fishing"]
    press_keys(page, "u")
    assert len(read_labels()) == 4
    press_keys(page, "Escape", "/", *"lake")
    expect(page.locator(".row")).to_have_count(1)


def test_text_stays_text_and_fits_a_narrow_window(start_server, open_page, document):
    markup = f"<img src=x onerror=alert(1)> 🐟 {'long' * 40}"
    document.write_text(f"{markup} bass </script>&amp;")
    page = open_page(start_server("--no-wordnet")[1])
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.inner_text("#sentence") == document.read_text()
    assert page.inner_text("#sentence mark") == "bass"
    page.fill("#find", markup)
    for key in ("Enter", "r"):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press_keys(page, key)
    expect(page.locator(".answer")).to_have_text(markup)
    assert page.locator("img").count() == 0


def test_an_answer_that_is_not_saved_says_so(start_server, open_page, read_labels, corpus):
    process, url = start_server()
    first, second = open_page(url), open_page(url)
    first.locator(".sense").first.click()
    expect(first.locator("#status")).to_contain_text("Saved: bass.n.01")
    press_keys(second, "2")
    expect(second.locator("#error")).to_contain_text("Not saved: that line was answered elsewhere")
    expect(second.locator("#labelled")).to_have_text("1 labelled")
    corpus.unlink()
    press_keys(second, "r")
    second.get_by_text("Put back").click()
    expect(second.locator("#labelling")).to_be_visible()
    process.kill()
    process.wait()
    press_keys(second, "2")
    expect(second.locator("#error")).to_contain_text("Not saved: wsd label has stopped")
    assert list(read_labels().values()) == ["bass%1:07:01::"]


@pytest.mark.parametrize(
    ("submit_keys", "prefix"), [(["1"], "n"), (["n", "a", "Enter"], "n"), (["n", "a", "Enter"], "")]
)
def test_text_typed_during_a_save_stays_in_the_field(
    submit_keys, prefix, delayed_page, read_labels
):
    page, can_respond = delayed_page
    press_keys(page, "a", "Enter")
    can_respond.clear()
    for key in [*submit_keys, *prefix, *"mu"]:
        page.keyboard.press(key)
    can_respond.set()
    expect(page.locator("#labelled")).to_have_text("2 labelled")
    press_keys(page, *"sux1")
    expect(page.locator("#find")).to_have_value("musux1")
    press_keys(page, "Enter")
    assert list(read_labels().values()) == ["a", "a", "musux1"]


def test_text_typed_while_the_review_loads_goes_to_its_search(delayed_page, read_labels):
    page, can_respond = delayed_page
    press_keys(page, "a", "Enter")
    can_respond.clear()
    page.keyboard.type("r/la")
    can_respond.set()
    wait_until_idle(page)
    press_keys(page, *"ugh")
    expect(page.locator("#search")).to_have_value("laugh")
    assert list(read_labels().values()) == ["a"]


def test_text_typed_during_the_last_save_is_not_run_as_commands(delayed_page, read_labels):
    page, can_respond = delayed_page
    press_keys(page, "a", "Enter", *"111")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    can_respond.clear()
    page.keyboard.type("1nm")
    can_respond.set()
    expect(page.locator("#finished")).to_be_visible()
    press_keys(page, "u")
    assert len(read_labels()) == 5
    page.clock.run_for(2000)
    press_keys(page, "u")
    assert len(read_labels()) == 4


def test_a_double_click_acts_once(delayed_page):
    page, _ = delayed_page
    press_keys(page, "a", "Enter")
    for selector, expected in [
        (".sense", "2 labelled of 5 lines"),
        ("#unsure", "2 labelled of 5 lines, 1 skipped"),
        ("#other", "2 labelled of 5 lines, 2 skipped"),
        ("#undo", "2 labelled of 5 lines, 1 skipped"),
    ]:
        page.hover(selector)
        for click_count in (1, 2):  # the response arrives between the clicks
            page.mouse.down(click_count=click_count)
            page.mouse.up(click_count=click_count)
            wait_until_idle(page)
        expect(page.locator(".figure > span").first).to_have_text(expected)


def test_senses_in_use_stay_visible(start_server, open_page):
    page = open_page(start_server()[1])
    page.set_viewport_size({"width": 1000, "height": 420})
    press_keys(page, "n", *"mine", "Enter")
    classes = [sense.get_attribute("class") for sense in page.locator(".sense").all()]
    press_keys(page, *["ArrowUp"] * (classes.index("sense selected") + 1))  # wraps to the last
    expect(page.locator(".sense").last).to_be_in_viewport()
    expect(page.locator(".sense").first).to_contain_text("mine")
    expect(page.locator(".sense").first).to_be_in_viewport(ratio=0.9)
