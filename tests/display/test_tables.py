"""Tables: their layout, definitions where WordNet is installed, and summaries where it is not."""

import csv
import io
import json

import pytest

import wsd
from wsd.display.tables import Table

TEXT = "A frankfurter."
DEFINITION = "a smooth-textured sausage of minced beef or pork usually smoked"
DISPLAY_COMMANDS = [
    ["disambiguate", TEXT, "frankfurter"],
    ["senses", "frankfurter"],
    ["annotate", "a.txt", "--format", "table"],
    ["annotate", "a.txt", "--format", "html"],
]


@pytest.fixture(autouse=True)
def text_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)


@pytest.mark.parametrize("command", DISPLAY_COMMANDS)
def test_tables_and_pages_show_definitions(cli, nltk_data, command):
    assert DEFINITION in cli(*command)[1]


def test_jupyter_shows_definitions(nltk_data):
    for result in (wsd.annotate(TEXT), wsd.annotate(TEXT)[0], wsd.annotate(TEXT)[:1]):
        assert DEFINITION in result._repr_html_()


@pytest.mark.parametrize("command", DISPLAY_COMMANDS)
def test_without_wordnet_they_show_summaries(run, tmp_path, command):
    env = {"NLTK_DATA": "", "HOME": str(tmp_path)}
    assert "a kind of sausage" in run("wsd", *command, env=env).stdout
    result = run("wsd", *command, "--definitions", env=env)
    assert (result.returncode, result.stdout) == (2, "") and "wsd download wordnet" in result.stderr


def test_other_formats_have_definitions_only_with_the_option(cli, nltk_data):
    def get_output(*command):
        assert DEFINITION not in cli(*command)[1]
        return cli(*command, "--definitions")[1]

    records = [
        json.loads(get_output("annotate", "a.txt")),
        *csv.DictReader(io.StringIO(get_output("annotate", "a.txt", "--format", "csv"))),
        *json.loads(get_output("senses", "frankfurter", "--json")),
        *json.loads(get_output("disambiguate", TEXT, "frankfurter", "--json"))["ranking"],
    ]
    assert [record["definition"].startswith(DEFINITION) for record in records] == [True] * 4
    assert f"|Definition={DEFINITION}" in get_output("annotate", "a.txt", "--format", "conllu")


def test_a_long_last_cell_wraps_beneath_itself_or_else_beneath_its_row():
    text = "one two three four five six seven eight"
    assert Table("t", [], [["1", text]]).format_text(36).splitlines()[1:] == [
        "  1  one two three four five six",
        "     seven eight",
    ]
    assert Table("t", [], [["a long first cell", text]]).format_text(36).splitlines()[1:] == [
        "  a long first cell",
        "        one two three four five six",
        "        seven eight",
    ]
