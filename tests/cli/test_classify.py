"""The LING572 commands."""

from math import log10

import pytest

import wsd

TRAIN = "fish lake:2 caught:1\nfish lake:1 grilled:1\nmusic band:2 plays:1\n"
NAMED = "a fish lake 2 caught 1\r\n\r\nb fish lake 1 grilled 1\r\nc music band 1 plays 1 band 1"
TEST = "music lake:1 band:2 zzz:1\n"


@pytest.fixture
def run_script(run, root, tmp_path):
    def run_script(number, train=TRAIN, test=TEST, delta=0.5, output="output"):
        (tmp_path / "train").write_text(train)
        (tmp_path / "test").write_text(test)
        script = root / "scripts" / f"build_NB{number}.sh"
        return run(script, "train", "test", 1, delta, "model", output, cwd=tmp_path)

    return run_script


@pytest.mark.parametrize("train", [TRAIN, NAMED])
@pytest.mark.parametrize(("number", "fish"), [(1, 0.6220839813), (2, 0.1420989217)])
def test_the_worked_posteriors(run_script, tmp_path, train, number, fish):
    out = run_script(number, train).stdout
    lines = (tmp_path / "output").read_text().splitlines()
    assert [line.split()[0] for line in lines] == [
        "%%%%%",
        "array:0",
        "array:1",
        "array:2",
        "%%%%%",
        "array:0",
    ]
    assert (lines[0], lines[4]) == ("%%%%% training data:", "%%%%% test data:")
    _, truth, first, p, second, q = lines[-1].split()
    assert truth == "music" and float(p) > float(q)
    assert {first: float(p), second: float(q)} == pytest.approx(
        {"fish": fish, "music": 1 - fish}, abs=1e-10
    )
    assert "fish 2 0\nmusic 0 1\n\nTraining accuracy=1.0\n" in out
    assert f"Test accuracy={float(number == 2)}\n" in out


def test_the_model_file(run_script, tmp_path):
    run_script(2)
    rows = [
        line.split() for line in (tmp_path / "model").read_text().splitlines() if line[0] != "%"
    ]
    features = ["band", "caught", "grilled", "lake", "plays"]
    assert [row[:-2] for row in rows] == [
        ["fish"],
        ["music"],
        *([f, c] for c in ("fish", "music") for f in features),
    ]
    expected = [
        3 / 5,
        2 / 5,
        *((n + 0.5) / 7.5 for n in (0, 1, 1, 3, 0)),
        *((n + 0.5) / 5.5 for n in (2, 0, 0, 0, 1)),
    ]
    assert [float(row[-2]) for row in rows] == pytest.approx(expected)
    assert [float(row[-1]) for row in rows] == pytest.approx([log10(p) for p in expected])


def test_a_zero_value_is_absent_and_a_new_label_gets_its_row(run_script, tmp_path):
    out = run_script(1, test="beer lake:0 band:5\nbeer band:1\nbeer\n").stdout
    first, second, _ = (tmp_path / "output").read_text().splitlines()[-3:]
    assert first.split()[1:] == second.split()[1:]
    assert "beer 0 1 2\n" in out


@pytest.mark.parametrize(
    "line",
    [
        "fish lake",
        "fish lake:x",
        "fish lake:2 caught",
        "fish lake:nan",
        "fish lake:-1",
        "lake:2 a:1",
        "fish a b:1",
    ],
)
def test_a_malformed_line_is_named_and_nothing_is_written(run_script, tmp_path, line):
    result = run_script(2, test=f"{TEST}{line}\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("wsd: test, line 2:")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test", "train"]


def test_other_failures_write_nothing_either(run_script, tmp_path):
    assert "line 1: every class has probability zero" in run_script(2, delta=0).stderr
    assert "No such file" in run_script(2, output="no/output").stderr
    assert "would destroy" in run_script(2, output="train").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test", "train"]


def test_exported_vectors_give_the_librarys_own_answers(cli, bass_csv, tmp_path):
    vectors, output = tmp_path / "vectors", tmp_path / "output"
    assert cli("vectors", bass_csv, "-o", vectors, "--window", 5)[0] == 0
    assert cli("classify", vectors, vectors, "--sys-output", output)[0] == 0
    predictions = wsd.train(bass_csv, method="add-one", window=5).disambiguate_many(
        wsd.read_corpus(bass_csv)
    )
    posteriors = [float(line.split()[3]) for line in output.read_text().splitlines()[1:201]]
    assert posteriors == pytest.approx([prediction.probability for prediction in predictions])
