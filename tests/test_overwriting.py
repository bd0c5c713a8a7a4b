"""The overwrite rule, through every writer."""

import os
from pathlib import Path

import pytest

import wsd
from wsd.errors import UsageError

CORPUS = "sentence,word,sense\nwe caught a bass,bass,fish\nplay the bass,bass,music\n"
COMMANDS = [
    "train corpus.csv -o",
    "vectors corpus.csv -o",
    "classify vectors.txt vectors.txt --sys-output",
    "classify vectors.txt vectors.txt --model-file",
]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.csv").write_text(CORPUS)
    Path("vectors.txt").write_text("fish lake:1\nmusic band:2\n")


@pytest.fixture(scope="module")
def model(six_lines):
    return wsd.train(six_lines, method="add-one")


@pytest.fixture(params=["model", "vectors", "concordance"])
def writer(request, model, six_lines):
    return {
        "model": model.save,
        "vectors": lambda path, **options: wsd.write_vectors(six_lines, path, **options),
        "concordance": model.concordance("We caught a bass.", "bass").save,
    }[request.param]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt", "a.html"])
def test_a_call_replaces_a_users_file_only_with_overwrite(writer, name):
    Path(name).write_text(CORPUS)
    with pytest.raises(UsageError, match=rf"writing {name} would destroy it.*overwrite=True"):
        writer(name)
    assert Path(name).read_text() == CORPUS
    assert sorted(os.listdir()) == [name, "corpus.csv", "vectors.txt"]
    writer(name, overwrite=True)
    writer(f"new-{name}")
    assert Path(name).read_bytes() == Path(f"new-{name}").read_bytes()


def test_a_call_may_be_repeated(writer):
    Path("a.csv").touch()
    writer("a.csv")
    expected = Path("a.csv").read_bytes()
    writer("a.csv")
    assert Path("a.csv").read_bytes() == expected != b""


def test_a_corrected_concordance_is_kept(model):
    concordance = model.concordance("We caught a bass.", "bass")
    concordance.save(path := Path("a.csv"))
    path.write_bytes(corrected := path.read_bytes().replace(b"fish", b"food"))
    with pytest.raises(UsageError, match="may hold your own edits"):
        concordance.save(path)
    assert path.read_bytes() == corrected


def test_a_model_replaces_a_model_and_a_page_replaces_a_page(model, six_lines):
    model.save("model")
    wsd.train(six_lines, method="bernoulli").save("model")
    assert wsd.load("model").method == "bernoulli"
    model.concordance("We caught a bass.", "bass").save("a.html")
    model.concordance("She strummed a bass.", "bass").save("a.html")
    assert "strummed" in Path("a.html").read_text()


def test_vectors_do_not_replace_their_corpus():
    with pytest.raises(UsageError, match="it is not a file of vectors"):
        wsd.write_vectors("corpus.csv", "corpus.csv")
    assert Path("corpus.csv").read_text() == CORPUS


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_a_users_file_only_with_overwrite(cli, command):
    Path("mine.csv").write_text(CORPUS)
    status, _, error = cli(*command.split(), "mine.csv")
    assert (status, Path("mine.csv").read_text()) == (2, CORPUS)
    assert "--overwrite" in error
    assert cli(*command.split(), "mine.csv", "--overwrite")[0] == 0
    assert Path("mine.csv").read_bytes() != CORPUS.encode()
    assert cli(*command.split(), "mine.csv")[0] == 0
