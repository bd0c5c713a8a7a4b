"""The output formats of `wsd annotate`, against the predictions of the library."""

import csv
import io
import json
import re
from html import unescape
from pathlib import Path

import conllu
import pytest

import wsd
from wsd.text import blocks

SPLIT_VERB = "Turn the lights off."
PARAGRAPH = (
    '  "He caught a well-known bass," she said — at the café. We ate hot\ndogs & <b>beans</b>.\n\n'
    f"- {SPLIT_VERB} =1+1 is 100% true; 湖 it isn't.\n\nOh!\n\n"
)
DOCUMENTS = {"a.txt": PARAGRAPH * 12, "b.txt": "Of the.", "c.txt": "A bass.", "d%.txt": PARAGRAPH}


@pytest.fixture
def annotate(cli, tmp_path, monkeypatch):
    """Return the command's output for some documents. A block has several, or a part of one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 500)

    def annotate(format, *options, documents=DOCUMENTS):
        for name, text in documents.items():
            Path(name).write_text(text, "utf-8")
        status, output, error = cli("annotate", *documents, "--format", format, *options)
        assert (status, error) == (0, "")
        return output

    return annotate


def list_predictions(**options):
    return [(name, p) for name, text in DOCUMENTS.items() for p in wsd.annotate(text, **options)]


@pytest.mark.parametrize("words", [None, ["bass"]])
def test_json_lines_are_the_predictions_as_json_dumps_writes_them(annotate, words):
    lines = annotate("jsonl", *(f"--word={word}" for word in words or ())).splitlines()
    for line, (name, p) in zip(lines, list_predictions(words=words), strict=True):
        expected = {"file": name, "sentence": p.sentence_number} | p.to_dict()
        expected |= {"spans": p.spans} if len(p.spans) > 1 else {}
        probability = json.loads(line)["probability"]
        assert probability == pytest.approx(p.probability, abs=1e-5)
        assert line == json.dumps(expected | {"probability": probability})


def test_csv_has_the_rows_of_json_lines(annotate):
    rows = csv.DictReader(io.StringIO(annotate("csv")))
    for row, record in zip(rows, map(json.loads, annotate("jsonl").splitlines()), strict=True):
        expected = {key: str(value) for key, value in record.items() if key != "spans"}
        expected["text"] = expected["text"].replace("\n", " ")
        expected["context"] = re.sub(r"^(?=[-=])", "'", expected["context"])
        assert row == expected


def test_keys_number_the_words_of_each_sentence(annotate):
    text = "The. Dogs bark. A bass."
    dogs, bark, bass = (p.sense.id for p in wsd.annotate(text))
    assert annotate("keys", documents={"a b": text}).splitlines() == [
        f"a_b.s1.t0 {dogs}",
        f"a_b.s1.t1 {bark}",
        f"a_b.s2.t0 {bass}",
    ]


@pytest.mark.parametrize("words", [None, ["bass"]])
def test_conllu_has_every_visible_character_and_every_sense(annotate, words):
    output = annotate("conllu", *(f"--word={word}" for word in words or ()))
    senses, forms, name = [], dict.fromkeys(DOCUMENTS, ""), None
    for sentence in conllu.parse(output):
        name = sentence.metadata.get("newdoc id", name).replace("%25", "%")
        assert [token["id"] for token in sentence] == list(range(1, len(sentence) + 1))
        for token in sentence:
            start, end = map(int, token["misc"]["TokenRange"].split(":"))
            assert DOCUMENTS[name][start:end] == token["form"]
            forms[name] += token["form"]
            senses += [(name, start, token["misc"]["Sense"])] if "Sense" in token["misc"] else []
    assert forms == {name: "".join(text.split()) for name, text in DOCUMENTS.items()}
    assert senses == [(name, p.start, p.sense.id) for name, p in list_predictions(words=words)]


@pytest.mark.parametrize("words", [None, ["bass"], ["trout"]])
def test_a_page_has_all_the_text_and_a_distinct_tooltip_for_each_piece(annotate, words):
    page = annotate("html", *(f"--word={word}" for word in words or ()))
    body = re.sub("<i>.*?</i>", "", page.partition('<div class="wsd-text">')[2])
    expected = "".join(name + text for name, text in DOCUMENTS.items())
    assert unescape(re.sub("<[^>]*>", "", body)).rstrip() == expected.rstrip()
    piece_count = sum(len(p.spans) for _, p in list_predictions(words=words))
    assert len(set(re.findall(' id="(.*?)"', page))) == page.count("<button") == piece_count


@pytest.mark.parametrize("format", ["table", "jsonl", "keys"])
def test_a_text_with_no_content_word_prints_nothing(annotate, format):
    assert annotate(format, documents={"a.txt": "Of the."}) == ""


@pytest.mark.parametrize("format", ["html", "conllu"])
def test_workers_print_what_one_process_does(annotate, run, format):
    Path("long.txt").write_text(f"{'Of the ' * 400}bass.\n\n" * 120)
    command = ["wsd", "annotate", "long.txt", "--format", format]
    assert run(*command, "--jobs", 2).stdout == run(*command).stdout != ""


def test_both_pieces_of_a_split_verb_are_shown(annotate):
    documents = {"a.txt": SPLIT_VERB}
    verb, noun = map(json.loads, annotate("jsonl", documents=documents).splitlines())
    assert verb["spans"] == [[0, 4], [16, 19]] and "spans" not in noun
    assert "SenseRest=4-4" in annotate("conllu", documents=documents).splitlines()[-6].split("|")
    assert "Turn … off" in annotate("table", documents=documents)
    assert annotate("html", documents=documents).count('class="wsd-word"') == 3


def test_a_table_is_aligned_and_wraps_on_a_terminal(annotate, monkeypatch):
    documents = {"a.txt": "A frankfurter.\n\nThe  electroencephalograph!"}
    monkeypatch.setattr("wsd.display.writers.SenseDescriber.describe_sense", lambda *_: "word " * 9)
    first = "  frankfurter      1.00  frankfurter%1:13:00::    "
    second = "  electroencephalograph 1.00  electroencephalograph%1:06:00:: "
    words = " ".join(["word"] * 9)
    assert annotate("table", documents=documents).split("\n") == [
        *["a.txt: A frankfurter.", first + words, ""],
        *["The electroencephalograph!", second + words, "", ""],
    ]
    monkeypatch.setattr("wsd.cli.annotate.get_terminal_width", lambda: 80)
    lines = annotate("table", documents=documents).split("\n")
    assert lines[1:3] == [first + words[:29], " " * len(first) + words[30:]]
    assert lines[5:7] == [second.rstrip(), " " * 8 + words]


def test_marked_instances_keep_their_ids_and_sentence_numbers(annotate):
    instance = '<instance id="{}" lemma="{}" pos="NOUN">{}</instance>'.format
    sentences = [instance("a", "florp", "florps"), instance("b", "dog", "dogs")]
    xml = "".join(f"<sentence><wf>Two</wf>{part}</sentence>" for part in sentences)
    documents = {"a.xml": f"<corpus><text>{xml}</text></corpus>"}
    sense = wsd.disambiguate(["Two", "dogs"], "dog", pos="n").sense.id
    assert annotate("keys", documents=documents) == f"b {sense}\n"
    record = json.loads(annotate("jsonl", documents=documents))
    assert [record[key] for key in ("sentence", "start", "context")] == [1, 1, "Two dogs"]
    assert annotate("table", documents=documents).startswith("Two dogs\n  dogs ")
    assert annotate("keys", "--word", "cat", documents=documents) == ""
