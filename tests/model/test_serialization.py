"""Model files, pickles, processes and threads."""

import errno
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import wsd
from wsd.lexicon import lexicon
from wsd.storage import read_file, verify_tree

PUNCTUATED = [
    ("They air-drop food.", "air-drop", "air-drop%2:35:00::"),
    ("at 50 km/h", "km/h", "km/h%1:28:00::"),
    ("his Achilles' heel", "Achilles' heel", "odd\nlabel, é"),
]


@pytest.fixture
def model_path(tmp_path, six_lines):
    path = tmp_path / "model.wsd"
    wsd.train(six_lines, method="add-one", language=None).save(path)
    return path


@pytest.mark.parametrize("method", ["informed", "add-one", "bernoulli"])
def test_a_model_survives_saving(method, six_lines, tmp_path):
    rows = six_lines + PUNCTUATED
    model = wsd.train(rows, method=method)
    model.save(tmp_path / "a.wsd")
    loaded = wsd.load(tmp_path / "a.wsd")
    pairs = [row[:2] for row in rows]
    assert loaded.disambiguate_many(pairs) == model.disambiguate_many(pairs)
    assert [p.sense.id for p in loaded.disambiguate_many(pairs[6:])] == [
        row[2] for row in PUNCTUATED
    ]
    assert loaded.parameters("bass") == model.parameters("bass")
    loaded.save(tmp_path / "b.wsd")
    assert (tmp_path / "a.wsd").read_bytes() == (tmp_path / "b.wsd").read_bytes()


def test_a_saved_model_gives_the_same_answers_in_another_process(run, six_lines, tmp_path):
    model = wsd.train(six_lines)
    model.save(tmp_path / "a.wsd")
    program = (
        "import wsd; model = wsd.load('a.wsd');"
        "print(model.disambiguate('Anglers love basses', 'bass').posteriors)"
    )
    expected = model.disambiguate("Anglers love basses", "bass").posteriors
    assert run("python", "-c", program, cwd=tmp_path).stdout == f"{expected}\n"


@pytest.mark.parametrize("has_base", [False, True])
def test_a_saved_model_uses_its_own_embeddings(
    has_base, six_lines, retrained_lexicon, monkeypatch, tmp_path
):
    model = wsd.train(six_lines, base=wsd.load() if has_base else None)
    model.save(tmp_path / "a.wsd")
    text = "Anglers love basses, and cranes wade."
    expected, payload = [p.posteriors for p in model.annotate(text)], pickle.dumps(model)
    monkeypatch.setitem(lexicon._LEXICONS, "en", retrained_lexicon)
    assert [p.posteriors for p in wsd.load(tmp_path / "a.wsd").annotate(text)] == expected
    monkeypatch.setattr("wsd.model.model._UNPICKLED_MODELS", {})
    with pytest.raises(wsd.UsageError, match="pickled by another release"):
        pickle.loads(payload)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: data[:50],
        lambda data: b"",
        lambda data: b"sentence,word,sense\n",
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data.replace(b"music", b"magic"),
    ],
)
def test_a_damaged_file_is_refused(model_path, damage):
    model_path.write_bytes(damage(model_path.read_bytes()))
    with pytest.raises(wsd.ModelFileError, match="not a whole wsd model"):
        wsd.load(model_path)


def test_a_foreign_newer_or_missing_file_is_refused(model_path, tmp_path):
    save_file({"weights": np.zeros(3)}, tmp_path / "other")
    with pytest.raises(wsd.ModelFileError, match="another kind of file"):
        wsd.load(tmp_path / "other")
    with safe_open(model_path, "numpy") as file:
        manifest = json.loads(file.metadata()["wsd"]) | {"format": 99}
    save_file(load_file(model_path), tmp_path / "newer", {"wsd": json.dumps(manifest)})
    with pytest.raises(wsd.ModelFileError, match=r"format 99.*upgrade"):
        wsd.load(tmp_path / "newer")
    with pytest.raises(wsd.ModelFileError, match="no such file"):
        wsd.load(tmp_path / "nothing")


@pytest.mark.parametrize(
    "version", ["1e999", "NaN", "3.0", '"3"', "null", "true", "0", "-1", "1", "2", "[]"]
)
def test_an_edited_format_version_raises_the_librarys_own_error(model_path, version):
    with safe_open(model_path, "numpy") as file:
        manifest = file.metadata()["wsd"].replace('"format":3', f'"format":{version}')
    save_file(load_file(model_path), edited := model_path.with_name("edited"), {"wsd": manifest})
    with pytest.raises(wsd.ModelFileError, match="not a whole wsd model"):
        wsd.load(edited)


def test_a_changed_dtype_in_the_header_is_refused(six_lines, iter_dtype_edits, tmp_path):
    wsd.train(six_lines).save(tmp_path / "a.wsd")
    for damaged in iter_dtype_edits(tmp_path / "a.wsd"):
        with pytest.raises(wsd.ModelFileError, match="not a whole wsd model"):
            wsd.load(damaged)


def test_an_unreadable_model_is_not_called_missing(model_path, monkeypatch):
    with pytest.raises(wsd.ModelFileError, match="Is a directory"):
        wsd.load(model_path.parent)

    def deny_access(*_):  # the tests may run as root, whom no permission stops
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr("builtins.open", deny_access)
    with pytest.raises(wsd.ModelFileError, match=r"model\.wsd cannot be read \(Permission denied"):
        wsd.load(model_path)


def test_the_names_in_a_file_are_those_of_format_3(six_lines, tmp_path):
    """Fields are saved under their own names, so renaming one needs a new format."""

    def iter_names(tree, prefix=""):
        for name, value in tree.items():
            is_table = name in ("labels", "definitions") and prefix.startswith("dictionary")
            is_table |= prefix + name == "lexicon/embeddings/sense_vectors/weights"
            children = value if isinstance(value, list) else [value]
            if children and isinstance(children[0], dict) and not is_table:
                for child in children:
                    yield from iter_names(child, f"{prefix}{name}/")
            else:
                yield prefix + name

    names = set()
    rows = [*six_lines, ("A cloud server.", "cloud", "computing")]
    rows += [wsd.Example("Two oxes.", "oxes", "a", lemma="zox")]
    all_scorers = {"glossary": {"RA": ["a", "b"]}, "text": ["A bass."], "base": wsd.load()}
    for options in (all_scorers, {"method": "add-one"}):
        wsd.train(rows, **options).save(tmp_path / "a.wsd")
        names.update(iter_names(verify_tree(*read_file(str(tmp_path / "a.wsd")))))
    assert sorted(names) == (Path(__file__).parent / "format3.txt").read_text().splitlines()


def test_a_child_that_is_forked_while_a_thread_annotates_works(run):
    program = """
import gc, itertools, os, signal, threading, wsd
def annotate_forever():
    for n in itertools.count():
        wsd.annotate(" ".join(f"The {n}x{k} bass swam." for k in range(200)))
wsd.annotate("A bass.")
threading.Thread(target=annotate_forever, daemon=True).start()
for _ in range(40):
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(not (gc.isenabled() and wsd.annotate("A new trout swam.")))
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
"""
    assert run("python", "-c", program).returncode == 0


def test_a_failed_save_leaves_the_old_file(model_path, monkeypatch):
    before, model = model_path.read_bytes(), wsd.load(model_path)

    def write_partially(path, data):
        path.write_text("half")
        raise OSError("full")

    monkeypatch.setattr(Path, "write_bytes", write_partially)
    with pytest.raises(OSError, match="full"):
        model.save(model_path)
    assert (model_path.read_bytes(), list(model_path.parent.iterdir())) == (before, [model_path])


@pytest.mark.parametrize("options", [[], ["--method", "add-one", "--vocabulary", "20"]])
def test_the_hash_seed_changes_nothing(run, bass_csv, tmp_path, options):
    results = []
    for seed in "12":
        env, path = {"PYTHONHASHSEED": seed}, tmp_path / seed
        run("wsd", "train", bass_csv, "-o", path, *options, env=env, check=True)
        answer = run(
            "wsd", "disambiguate", "I saw axes", "saw", "--json", "--explain", env=env, check=True
        )
        results.append((path.read_bytes(), answer.stdout))
    assert results[0] == results[1]


def test_eight_threads_can_make_the_first_call_together(run):
    program = """
import threading, wsd
from concurrent.futures import ThreadPoolExecutor
barrier = threading.Barrier(8)
def disambiguate_bass(_):
    barrier.wait()
    return str(wsd.disambiguate("He caught a huge bass.", "bass").posteriors)
print(*set(ThreadPoolExecutor(8).map(disambiguate_bass, range(8))))
"""
    expected = wsd.disambiguate("He caught a huge bass.", "bass").posteriors
    assert run("python", "-c", program).stdout == f"{expected}\n"


def test_models_and_predictions_pickle_cheaply_to_another_process(run, six_lines, tmp_path):
    custom, prediction = wsd.train(six_lines), wsd.annotate("He caught a huge bass. " * 500)[2]
    payload = pickle.dumps((wsd.load(), custom, prediction))
    assert len(payload) < 30_000
    assert pickle.loads(payload)[0] is wsd.load()
    assert pickle.loads(payload)[1] is pickle.loads(payload)[1]
    (tmp_path / "p").write_bytes(payload)
    program = (
        "import pickle; _, custom, p = pickle.load(open('p', 'rb'));"
        "print(custom.disambiguate('a jazz bass', 'bass').sense, p.start, p.explain())"
    )
    assert (
        run(sys.executable, "-c", program, cwd=tmp_path).stdout
        == f"music 17 {prediction.explain()}\n"
    )
