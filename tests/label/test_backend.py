"""Which uses of a word become lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd.label.backend import TargetWord
from wsd.label.records import Answer
from wsd.label.store import AnswerStore


def find_lines(word, text, language="en"):
    return list(TargetWord(word, language).find_lines([("text.txt", [text])]))


@pytest.mark.parametrize(
    ("word", "language", "text", "expected"),
    [
        ("US", "en", "The US showed a cyst. She uses it. Help us. PLEASE HELP US NOW.", ["US"]),
        ("MRI", "en", "Two MRIs and an MRI, but no mri.", ["MRIs", "MRI"]),
        ("MS", "en", "Ms. Lee has MS.", ["MS"]),
        ("bass", "en", "Bass, basses and the embassy's BASS.", ["Bass", "basses", "BASS"]),
        ("bass", "en", "See http://a.example/bass for a bass clarinet.", ["bass"]),
        ("saw", "en", "I saw what he had seen: two saws.", ["saw", "saws"]),
        ("florp", "en", "They florped a florp.", ["florped", "florp"]),
        ("hot dog", "en", "Two hot\ndogs, a hot day and a hot-dog.", ["hot dogs", "hot-dog"]),
        ("papa", None, "Mi papá come una papa y dos papas.", ["papa"]),
        ("Schloss", None, "Er schloss das Schloss ab.", ["Schloss"]),
    ],
)
def test_uses_are_found_as_a_model_finds_them(word, language, text, expected):
    assert [line.written for line in find_lines(word, text, language)] == expected


def test_each_use_is_a_line_and_a_repeated_sentence_counts_once(create_client):
    client = create_client(text="Hi. A bass ate\n a bass. Bye. A bass ate a bass.")
    lines = sorted(client.label_all(lambda sentence: "fish"), key=lambda line: line["left"])
    sides = [(line["left"], line["right"]) for line in lines]
    assert sides == [("A ", " ate a bass."), ("A bass ate a ", ".")]
    assert (lines[0]["before"], lines[0]["after"]) == ("Hi.", "Bye. A bass ate a bass.")


PIECES = [
    "bass",
    "Basses",
    " ",
    " ",
    "\n",
    "\t",
    '"',
    "'",
    ",",
    ";",
    "=",
    "-",
    "é",
    "🐟",
    "\x1b",
    ". ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_line_round_trips_through_the_file(tmp_path_factory, text):
    directory, word = tmp_path_factory.mktemp("any"), TargetWord("bass", "en")
    answers = dict.fromkeys(find_lines("bass", f"{text} bass {text}"), Answer("fish"))
    AnswerStore(directory / "corpus.csv", word).restore_answers(answers)
    again = AnswerStore(directory / "corpus.csv", word)
    assert again.answers == {line.id: answer for line, answer in answers.items()}
