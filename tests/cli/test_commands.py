"""The commands about words and corpora."""

import json

import pytest

import wsd

CAUGHT = "He caught a huge bass."


def test_disambiguate_prints_a_table_or_json(cli):
    prediction = wsd.disambiguate(CAUGHT, "bass")
    status, out, err = cli("disambiguate", CAUGHT, "bass", "--explain")
    assert (status, err) == (0, "")
    assert out.splitlines()[2].split()[:2] == [f"{prediction.probability:.3f}", prediction.sense.id]
    assert f"{prediction.explain().log_odds:+.2f}  total" in out
    result = json.loads(cli("disambiguate", CAUGHT, "bass", "--json", "--explain")[1])
    assert (result["posteriors"], result["start"]) == (prediction.posteriors, 17)
    assert [tuple(row.values()) for row in result["explanation"]] == list(prediction.explain())


def test_train_then_use_then_evaluate(cli, bass_csv, tmp_path):
    model = tmp_path / "bass.wsd"
    options = ["--method", "add-one", "--vocabulary", "50", "--window", "8", "--delta", "0.5"]
    assert "200 examples" in cli("train", bass_csv, "-o", model, *options)[1]
    expected = wsd.train(bass_csv, method="add-one", vocabulary=50, window=8, delta=0.5)
    assert wsd.load(model).signature == expected.signature
    senses = json.loads(cli("senses", "bass", "--model", model, "--features", "3", "--json")[1])
    assert {s["id"]: len(s["features"]) for s in senses} == {"fish": 3, "music": 3}
    report = json.loads(cli("evaluate", bass_csv, "--model", model, "--json")[1])
    assert report["f1"] == wsd.evaluate(expected, bass_csv).f1
    assert "Confusion for bass" in cli("evaluate", bass_csv, "--folds", "3")[1]


def test_skipped_rows_are_reported(cli, tmp_path):
    (corpus := tmp_path / "c.csv").write_text("text;label\na bass;fish\na trout;fish\n")
    command = ["train", corpus, "--word", "bass", "--language", "none", "-o", tmp_path / "m"]
    assert cli(*command)[0] == 2 and not (tmp_path / "m").exists()
    status, _, err = cli(*command, "--skip-bad-rows")
    assert status == 0 and err.startswith("wsd: skipped c.csv, line 3: 'bass' does not occur")


@pytest.mark.parametrize(
    "command",
    [
        "train --glossary glossary.csv -o model",
        "train corpus.csv -o model",
        "train corpus.csv --glossary glossary.csv -o model",
        "evaluate corpus.csv --folds 2",
    ],
)
def test_the_encoding_applies_to_every_input(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    rows = [f"{word} łuk,łuk,{sense}" for sense in ("broń", "brama") for word in (sense, sense * 2)]
    files = {
        "glossary.csv": "word,sense,definition\nłuk,broń,strzała\nłuk,brama,mur\n",
        "corpus.csv": "\n".join(["sentence,word,sense", *rows]),
        "text.txt": "To łuk.",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "cp1250")
    options = ["--text", "text.txt", "--encoding", "cp1250", "--language", "none", "--json"]
    status, output, error = cli(*command.split(), *options)
    assert (status, error) == (0, "")
    if command.startswith("train"):
        assert json.loads(output)["uses"] == 1
        assert {sense.id for sense in wsd.load("model").senses("łuk")} == {"broń", "brama"}


def test_a_warning_is_one_line_in_the_commands_own_format(cli, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [("word", "sense", "definition"), ("RA", "a", "atrium"), ("RA", "b", "arthritis")]:
        book.active.append(row)
    book.create_sheet("More").append(("MS", "c", "multiple sclerosis"))
    book.save(glossary := tmp_path / "glossary.xlsx")
    status, _, error = cli("train", "--glossary", glossary, "-o", tmp_path / "model")
    assert (status, error.count("\n")) == (0, 1)
    assert error.startswith("wsd: ") and "More" in error and "UserWarning" not in error


def test_senses_as_json_have_every_field(cli):
    [record] = json.loads(cli("senses", "frankfurter", "--json")[1])
    fields = ["id", "lemma", "pos", "name", "number", "supersense", "summary", "offset", "ili"]
    assert record == {name: getattr(wsd.senses("frankfurter")[0], name) for name in fields}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([], "required"),
        (["disambiguate", CAUGHT], "required: word"),
        (["disambiguate", CAUGHT, "trout"], "does not occur"),
        (["disambiguate", CAUGHT, "bass", "--model", "c.csv"], "not a whole wsd model"),
        (["senses", "florp\n\x1b"], "no senses"),
        (["train", "missing.csv", "-o", "m"], "missing.csv"),
        (["train", "c.csv", "-o", "c.csv"], "would destroy"),
        (["train", "c.csv", "-o", "no/m"], "no/m: No such file"),
        (["train", "c.csv", "-o", "."], "directory"),
        (["train", "c.csv", "-o", "m", "--window", "3"], "no effect"),
        (["evaluate", "c.csv", "--method", "add-one"], "--folds"),
        (["evaluate", "c.csv", "--folds", "5"], "fewer folds"),
        (["annotate", CAUGHT], "no such file"),
        (["annotate", "--input-format", "raganato"], "name its file"),
        (["annotate", "c.csv", "--format", "keys", "--definitions"], "no field for"),
        (["annotate", "c.csv", "--jobs", "0"], "--jobs"),
    ],
)
def test_an_error_is_one_line_and_exit_2(cli, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.csv").write_text("sentence,word,sense\na bass,bass,fish\n")
    status, out, err = cli(*command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err and "\x1b" not in err
    assert [path.name for path in tmp_path.iterdir()] == ["c.csv"]
