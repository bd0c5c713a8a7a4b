"""Definitions from the user's own WordNet files."""

import re

import pytest

from wsd.lexicon.definitions import get_definition, strip_examples
from wsd.lexicon.nltk_data import locate_corpus

FORK_PROGRAM = """
import os, threading, wsd
from wsd.lexicon.nltk_data import get_reader_lock
sense, is_locked = wsd.sense("bass%1:13:02::"), threading.Event()
sense.synset()
threading.Thread(
    target=lambda: (get_reader_lock().acquire(), is_locked.set(), threading.Event().wait()),
    daemon=True,
).start()
is_locked.wait()
if not os.fork():
    import signal; signal.alarm(50)
    print(sense.synset().name(), sense.definition[:14], flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.parametrize(
    ("gloss", "expected"),
    [
        ('untidy; "a b"; "c"- Mark Twain  ', "untidy"),
        ('propel, "Carry the ball"', "propel"),
        ('reach a goal, e.g., "make the team"', "reach a goal"),
        ('beyond bounds:"the outside"', "beyond bounds"),
        ('(of a ball) "it is dead"', "(of a ball)"),
        ('scatter ("straw" is old); "strew toys"', 'scatter ("straw" is old)'),
        ('a reward as in "carrot and stick"; "a carrot"', 'a reward as in "carrot and stick"'),
        ('so; "thus"; (`thusly\' is a variant)', "so (`thusly' is a variant)"),
        ('close in; darkness enclosed him"', "close in"),
        ('a branch of the post"', "a branch of the post"),
        ('of wood; "a stove', "of wood"),
        ("great ; the anion O2-", "great; the anion O2-"),
    ],
)
def test_examples_are_removed_whole(gloss, expected):
    assert strip_examples(gloss) == expected


def test_no_gloss_leaves_a_remnant_of_an_example(nltk_data):
    texts = [
        (locate_corpus("wordnet") / f"data.{p}").read_text() for p in ("noun", "verb", "adj", "adv")
    ]
    glosses = re.findall(r"^\d.*? \| (.*)", "".join(texts), re.M)
    definitions = list(map(strip_examples, glosses))
    assert len(definitions) == 117_659
    remnant_pattern = re.compile(r"^$|;\s*[;-]|[;:,]$|\(\s*\)|  ")
    assert [
        text for text in definitions if remnant_pattern.search(text) or text.count('"') % 2
    ] == []
    assert sum('"' in text for text in definitions) == 11


def test_definitions_have_the_words_of_nltks(nltk_data):
    from nltk.corpus import wordnet

    keys = [line.split()[0] for line in (locate_corpus("wordnet") / "index.sense").open()]
    differences = {}
    for key in [*keys[::499], keys[-1]]:
        # NLTK removes only the quoted examples, and leaves their separators and authors.
        expected = re.sub(r"(; )+-.*", "", wordnet.lemma_from_key(key).synset().definition())
        if get_definition(key) != " ".join(expected.split()).rstrip(";:, "):
            differences[key] = get_definition(key), expected
    assert differences == {}


def test_another_builds_offsets_in_a_directory_are_followed_without_nltk(run, tmp_path):
    (directory := tmp_path / "nltk_data" / "corpora" / "wordnet").mkdir(parents=True)
    for part in ("verb", "adj", "adv"):
        (directory / f"data.{part}").touch()
    (directory / "data.noun").write_text(
        '  1 head\n00000009 13 n 01 bass 2 000 | a fish; "fry it"\n'
    )
    (directory / "index.sense").write_text(
        "bass%1:05:00:: 00000003 8 0\nbass%1:13:02:: 00000009 4 0\n"
    )
    program = (
        "import sys, wsd; print(wsd.sense('bass%1:13:02::').definition, 'nltk' in sys.modules);"
        "wsd.sense('bass%1:05:00::').definition"
    )
    result = run("python", "-c", program, env={"NLTK_DATA": "", "HOME": str(tmp_path)})
    assert result.stdout == "a fish False\n"
    assert f"MissingDataError: {directory} is damaged" in result.stderr


def test_the_search_path_is_nltks(run):
    program = (
        "from wsd.lexicon.nltk_data import _get_search_path; search_path = _get_search_path();"
        "import nltk; print(search_path == nltk.data.path)"
    )
    assert run("python", "-c", program, env={"NLTK_DATA": "~/a::b"}).stdout == "True\n"


def test_a_fork_works_while_another_thread_is_inside_nltk(run, nltk_data):
    assert run("python", "-c", FORK_PROGRAM).stdout == "sea_bass.n.01 the lean flesh\n"
