"""The tokens that get no sense, and their look-alikes. The sentences are model-written."""

import random

import pytest

import wsd
from wsd.pipeline.filters import _MARKER
from wsd.text import tokenizer


def get_annotated_texts(text):
    return [prediction.text for prediction in wsd.annotate(text)]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("We booked it on hotels.com last night.", "hotels"),
        ("The server runs node.js today.", "node"),
        ("Thanks @mark for the help.", "mark"),
        ("Great launch :fire: everyone.", "fire"),
    ],
)
def test_an_identifier_gets_no_sense_but_can_be_queried(text, word):
    assert word not in get_annotated_texts(text)
    assert wsd.sense_at(text, text.index(word)) is None
    assert wsd.annotate(text, words=[word]) == []
    assert wsd.disambiguate(text, word).start == text.index(word)


@pytest.mark.parametrize(
    "identifier",
    [
        *("Booking.com", "Hotels.COM", "weather.gov.uk/rain", "fish.it", "bit.ly/fish"),
        *("shop.com:8080/bank", "videos.com/watch?v=bass&list=rock", "www.bank.org"),
        *("ftp://files.bank.org/fish", "mark.rose@bank.org"),
        *("report.pdf", "main.c", "My_Report-final.docx", "song.mp3", "archive.7z", "notes.tar.gz"),
        *(".profile", "*.log", "src/model/train.py", "/usr/local/bin", "~/music", "../notes"),
        *(r"C:\Users\mark\music", r"notes\bank.txt", "window.open()"),
        *("@Rose", "@mark_smith", "@bill.gates", "@bass-player", "(@rose)", "u/mark", "r/bass"),
        *(":thumbs_up:", ":fire::fire:", ":heart-eyes:", ":100:", ":1st_place_medal:", ":Fire:"),
    ],
)
def test_only_the_words_around_an_identifier_get_senses(identifier):
    assert get_annotated_texts(f"She typed {identifier} on the keyboard.") == ["typed", "keyboard"]
    assert get_annotated_texts(f"She typed {identifier}. It rained.") == ["typed", "rained"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It rained.We waited.", ["rained", "waited"]),
        ("I caught fish.they swam.", ["caught", "fish", "swam"]),
        ("We waited...nothing happened.", ["waited", "happened"]),
        ("We sell cats:dogs:birds.", ["sell", "cats", "dogs", "birds"]),
        ("Bring a guitar/piano/violin.", ["Bring", "guitar", "piano", "violin"]),
        ("We loved the food:fire:", ["loved", "food"]),
        ("Meet me@home.", ["Meet", "home"]),
        ("We prefer mornings-a.m. flights.", ["prefer", "mornings", "a.m.", "flights"]),
    ],
)
def test_punctuation_between_words_is_not_an_identifier(text, words):
    assert get_annotated_texts(text) == words


@pytest.mark.parametrize(("word", "expected"), [("Node.js", "Node.js"), (".NET", "NET")])
def test_a_custom_word_may_be_an_identifier_but_not_part_of_an_address(word, expected):
    model = wsd.train([(f"We run {word} here.", word, "runtime")])
    annotation = model.annotate(f"Install {word} now, or see http://a.org/{word}")
    assert [(p.text, p.end) for p in annotation] == [(expected, len(f"Install {word}"))]
    assert [p.text for p in model.annotate(f"{word} is fast.")] == [expected]


PIECES = [
    *".,'`-@&:/\\ \n_#+’é",
    *["a", "U", "n", "t", "s", "r", "3", "bass", "Mr", "Mrs", "Prof", "Sept", "vs", "LRB", ". "],
]


@pytest.mark.parametrize("pattern", [tokenizer._COMPOUND_TOKEN, _MARKER], ids=["tokens", "markers"])
def test_the_connector_filter_of_long_texts_loses_no_match(pattern):
    skeleton = tokenizer.make_skeleton("".join(random.Random(0).choices(PIECES, k=300_000)))
    assert len(skeleton) >= tokenizer._MIN_FILTERED_LENGTH
    classes = tokenizer.classify_characters(skeleton)
    matches = tokenizer.iter_connector_matches(pattern, skeleton, classes)
    assert [match.span() for match in matches] == [m.span() for m in pattern.finditer(skeleton)]


@pytest.mark.parametrize(
    "sentence",
    [
        "El banco de la esquina cierra a las dos y voy a pie.",
        "Le chat mange du pain dans le coin de la chambre.",
        "Die Kinder sind mit dem Hund in den Park gegangen, und das war gut.",
        "Il cane mangia la pasta con il pane e non vuole dare niente.",
        "O time de futebol vai para a cidade no fim do ano.",
        "De man is met de trein naar het werk gegaan.",
        "Det var en gift man som hade ett barn.",
        "Ten pies jest bardzo stary i nie lubi kota.",
        "Saya makan air dan cat di rumah yang besar.",
    ],
)
def test_a_sentence_in_another_language_gets_no_sense(sentence):
    assert get_annotated_texts(f"She wrote. {sentence} It rained.") == ["wrote", "rained"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The de facto leader ordered chili con carne a la carte.", "leader"),
        ("We flew to Rio de Janeiro for a tour de force.", "flew"),
        ("Oscar de la Hoya won.", "won"),
        ("De la Cruz plays bass.", "bass"),
        ("They die in the pit.", "pit"),
        ("Set the DE and LA flags.", "flags"),
        ("Contact ana.de.la.qzx@xzq.com today.", "today"),
        ("Try www.qzx.com or www.xzq.de instead.", "instead"),
    ],
)
def test_borrowed_words_and_names_do_not_make_a_sentence_foreign(text, word):
    assert word in get_annotated_texts(text)
