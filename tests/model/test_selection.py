"""`sense_at` and `annotate(words=)` select from the annotation of the whole text."""

import pytest

import wsd
from wsd.text import acronyms


@pytest.fixture(scope="module")
def text(root):
    sentences = (e.sentence for e in wsd.read_corpus(root / "benchmarks" / "everyday.csv"))
    return " ".join(sentences) * 2 + "\n\nI saw geese, a goose and two saws. I have seen hot dogs."


def test_the_sense_at_a_character_is_the_annotation_there(text):
    annotation = wsd.annotate(text)
    for expected in annotation[::40] + annotation[-2:]:
        for offset in (expected.start, expected.end - 1):
            actual = wsd.sense_at(text, offset)
            assert (actual, actual.to_dict()) == (expected, pytest.approx(expected.to_dict()))
        assert (actual.sentence_start, actual.sentence_number) == (
            expected.sentence_start,
            expected.sentence_number,
        )
        assert text.startswith(actual.sentence, actual.sentence_start)
    assert wsd.sense_at(text, len(text) - 1) is wsd.sense_at(text, len(text)) is None
    assert wsd.sense_at("", 0) is None


class CountingText(str):
    """A text that counts the characters that are sliced from it."""

    read_count = 0

    def __getitem__(self, index):
        part = super().__getitem__(index)
        self.read_count += len(part)
        return part


@pytest.fixture
def count_scans(monkeypatch):
    """Count a search for an acronym's definitions as reading the whole text."""
    find_uses = acronyms._find_bracketed_uses

    def find_and_count(text, acronym):
        text.read_count += len(text)
        return find_uses(text, acronym)

    monkeypatch.setattr(acronyms, "_find_bracketed_uses", find_and_count)


@pytest.mark.parametrize(
    "sentence", ["He caught a huge bass. ", "The US team caught a bass with its GPS. "]
)
def test_only_the_text_near_a_character_is_read(sentence, count_scans):
    text = CountingText(sentence * 100_000)
    assert wsd.sense_at(text, len(sentence) * 90_000 + sentence.index("bass")).text == "bass"
    assert 0 < text.read_count < 20_000


def test_the_text_read_has_a_bound_without_punctuation_too(count_scans):
    text = CountingText("he caught a huge bass " * 100_000)
    assert wsd.sense_at(text, 22 * 90_000 + 18).text == "bass"
    assert 0 < text.read_count < 65_000  # three sentences of unknown length on each side


def test_a_text_is_searched_once_for_the_definitions_of_an_acronym(count_scans):
    sentence = "She has MS today. "
    text = CountingText("It is multiple sclerosis (MS). " + sentence * 100_000)
    offsets = [text.rindex("MS") - len(sentence) * count for count in (0, 1_000, 50_000)]
    for prediction in (wsd.sense_at(text, offset) for offset in offsets):
        assert (prediction.sense.id, prediction.probability) == ("ms%1:26:00::", 1)
    assert 0 < text.read_count - len(text) < 20_000


@pytest.mark.parametrize("offset", [-1, 8, 1.5, None])
def test_an_offset_outside_the_text_is_refused(offset):
    with pytest.raises(wsd.UsageError, match="offset must be from 0 to the text's 7"):
        wsd.sense_at("A bass.", offset)


def test_words_select_their_annotations(text):
    annotation, lemmas = wsd.annotate(text), ["bank", "play", "hot_dog", "water"]
    expected = [p for p in annotation if p.lemma in lemmas]
    assert {p.lemma for p in expected} >= {"play", "hot_dog"}
    assert wsd.annotate(text, words=["Bank", "play", "hot dog", "water"]) == expected
    assert wsd.annotate(text, words=[]) == []


def test_a_form_selects_itself_and_its_lemma():
    text = "I saw geese, a goose and two saws. I have seen it."
    assert [p.text for p in wsd.annotate(text, words=["saw"])] == ["saw", "saws"]
    assert [p.text for p in wsd.annotate(text, words=["see"])] == ["saw", "seen"]
    assert [p.text for p in wsd.annotate(text, words=["geese"])] == ["geese", "goose"]


def test_wrong_words_are_refused():
    with pytest.raises(wsd.UsageError, match="list of words"):
        wsd.annotate("A bass.", words="bass")
    with pytest.raises(wsd.UnknownWordError, match="florp"):
        wsd.annotate("A bass.", words=["florp"])
