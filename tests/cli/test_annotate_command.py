"""`wsd annotate` gives the answers of the function, in each format."""

import csv
import io
import json

import pytest

import wsd

TEXT = (
    "The meeting took place in this hall, and Mr. Zorblat has eaten hot dogs.\n\nIt might thunder."
)


@pytest.fixture
def text_file(tmp_path):
    (path := tmp_path / "text.txt").write_text(TEXT)
    return path


def test_jsonl_and_csv_hold_the_functions_answers(cli, text_file):
    expected = [
        {"file": str(text_file), "sentence": p.sentence_number} | p.to_dict()
        for p in wsd.annotate(TEXT)
    ]
    assert list(map(json.loads, cli("annotate", text_file)[1].splitlines())) == expected
    rows = csv.DictReader(io.StringIO(cli("annotate", text_file, "--format", "csv")[1]))
    assert list(rows) == [{key: str(value) for key, value in row.items()} for row in expected]


def test_conllu_tokens_rebuild_the_text(cli, text_file):
    text_file.write_text("A well-known fact_sheet isn't here.")
    lines = cli("annotate", text_file, "--format", "conllu")[1].splitlines()
    tokens = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert {len(token) for token in tokens} == {10}
    assert (
        "".join(t[1] + " " * ("SpaceAfter" not in t[9]) for t in tokens).strip()
        == text_file.read_text()
    )
    assert tokens[1][2:4] == ["well-known", "ADJ"] and "SenseTokens=3" in tokens[1][9]


def test_users_text_stays_text_in_a_spreadsheet_and_a_terminal(cli, text_file, tmp_path):
    wsd.train([("a bass", "bass", "=cmd()")], language=None).save(model := tmp_path / "m")
    text_file.write_text("\x1b[2J a bass")
    (row,) = csv.DictReader(
        io.StringIO(cli("annotate", text_file, "--model", model, "--format", "csv")[1])
    )
    assert row["sense"] == "'=cmd()"
    assert "\\x1b[2J a bass" in cli("annotate", text_file, "--format", "table")[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_and_pipes_are_read_in_common_encodings(run, text_file, encoding):
    text = "The café served fried bass.\nIt’s good."
    text_file.write_text(text, encoding, newline="\r\n")
    expected = [(p.start, p.sense.id) for p in wsd.annotate(text)]
    for command in (f"wsd annotate {text_file}", f"cat {text_file} | wsd annotate"):
        rows = map(json.loads, run("sh", "-c", command).stdout.splitlines())
        assert [(row["start"], row["sense"]) for row in rows] == expected


def test_a_directory_gives_the_same_output_with_several_jobs(run, bass_csv, tmp_path):
    for name in ("b.txt", "a.txt", ".hidden"):
        (tmp_path / name).write_text(" ".join([e.sentence for e in wsd.read_corpus(bass_csv)] * 4))
    one, two = (run("wsd", "annotate", ".", "--jobs", n, cwd=tmp_path).stdout for n in (1, 2))
    assert one == two
    rows = list(map(json.loads, one.splitlines()))
    assert list(dict.fromkeys(row["file"] for row in rows)) == ["./a.txt", "./b.txt"]
    annotation = wsd.annotate((tmp_path / "a.txt").read_text())
    assert [row["sense"] for row in rows] == [p.sense.id for p in annotation] * 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_endless_input_stops_quietly_when_the_pipe_closes(run, jobs):
    result = run(
        "sh", "-c", f"yes 'He caught a bass.' | wsd annotate --jobs {jobs} | head -1", timeout=60
    )
    assert (json.loads(result.stdout)["text"], result.stderr) == ("caught", "")


def test_keys_for_the_benchmark_need_no_gold_file(cli, data, tmp_path):
    source = data / "all-words" / "semeval2007.data.xml"
    (path := tmp_path / source.name).write_bytes(source.read_bytes())
    examples = list(wsd.read_corpus(source))
    answers = zip(examples, wsd.disambiguate_many(examples), strict=True)
    assert cli("annotate", path, "--format", "keys")[1].splitlines() == [
        f"{e.id} {p.sense.id}" for e, p in answers
    ]


def test_a_directorys_images_are_skipped_with_a_notice(cli, text_file):
    text_file.with_name("a.png").write_bytes(b"\x89PNG\0")
    status, out, err = cli("annotate", text_file.parent)
    assert (status, out) == (0, cli("annotate", text_file)[1])
    assert "passed over" in err and "a.png" in err


def test_the_word_option_selects_words(cli, text_file):
    status, out, _ = cli("annotate", "--word", "eat", "--word", "hall", text_file)
    assert (status, [json.loads(row)["text"] for row in out.splitlines()]) == (0, ["hall", "eaten"])
