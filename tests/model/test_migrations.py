"""Every kind of model that a release saved opens whole, and answers as it did there."""

import json
import runpy
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

import wsd
from wsd.classifiers.feature_counts import FeatureCountScorer
from wsd.lexicon import lexicon
from wsd.storage import FORMAT, read_file

COMMITS = {1: "861f440", 2: "e4a72a6"}  # by the format that each saves
FIXTURES = Path(__file__).parent / "released"
SCRIPT = runpy.run_path(FIXTURES / "make_models.py")
CASES, record_answers = SCRIPT["CASES"], SCRIPT["record_answers"]
ALL_CASES = [(version, name) for version in CASES for name in CASES[version]]
SMALL_CASES = sorted(path.stem for path in (FIXTURES / "format2").glob("*.wsd"))


@pytest.fixture(scope="module")
def make_released(tmp_path_factory, run, missing, root):
    """Run a released commit, since its English models are too large to commit, at 11 to 48 MB."""
    parent = tmp_path_factory.mktemp("released")

    @cache
    def make_models(version):
        directory, checkout = parent / f"models{version}", parent / f"checkout{version}"
        archive = parent / "wsd.tar"
        if run("git", "archive", "-o", archive, COMMITS[version], "wsd", cwd=root).returncode:
            missing(f"this checkout lacks commit {COMMITS[version]}: clone it with its history")
        shutil.unpack_archive(archive, checkout)
        directory.mkdir()
        command = sys.executable, FIXTURES / "make_models.py", version, directory
        result = run(*command, env={"PYTHONPATH": str(checkout)})
        assert result.returncode == 0, result.stderr
        return directory, json.loads((directory / "answers.json").read_text())

    yield make_models
    shutil.rmtree(parent)


@pytest.fixture(params=["installed", "retrained"])
def embeddings(request, monkeypatch, retrained_lexicon):
    if request.param == "retrained":
        monkeypatch.setitem(lexicon._LEXICONS, "en", retrained_lexicon)


def assert_close(actual, expected, tolerance):
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_close(actual[key], expected[key], tolerance)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair, tolerance)
    elif isinstance(expected, str):
        assert actual == expected
    else:
        assert abs(actual - expected) <= tolerance


def check_migration(path, case, expected, output_path):
    model = wsd.load(path)
    answers = record_answers(model, case.queries)
    assert_close(answers, expected["saved"], 1e-5)

    model.save(output_path)
    assert read_file(str(output_path))[0]["format"] == FORMAT
    assert record_answers(wsd.load(output_path), case.queries) == answers
    output_path.unlink()

    if case.added_rows:
        extended = record_answers(wsd.train(case.added_rows, base=model), case.queries)
        # Training regularises centroids with WordNet's sense vectors. A file with only custom
        # labels omits those, so the installed ones are projected into its space. Training also
        # uses the installed tagger, where the release used the file's.
        vectors = model.lexicon.embeddings
        is_projected = vectors.word_vectors and not vectors.sense_vectors
        posteriors = extended.pop("posteriors"), expected["extended"]["posteriors"]
        assert_close(*posteriors, 0.1 if is_projected else 2e-3)
        assert_close(extended, {table: expected["extended"][table] for table in extended}, 1e-3)


@pytest.mark.parametrize(("version", "name"), ALL_CASES)
def test_a_released_model_opens_whole(make_released, embeddings, version, name, tmp_path):
    directory, answers = make_released(version)
    path = directory / f"{name}.wsd"
    assert read_file(str(path))[0]["format"] == version
    check_migration(path, CASES[version][name], answers[name], tmp_path / "model.wsd")


@pytest.mark.parametrize("name", CASES[2])
def test_a_new_model_is_no_larger_than_in_format_2(make_released, name, tmp_path):
    directory, _ = make_released(2)
    SCRIPT["train_case"](CASES[2][name], directory).save(path := tmp_path / "model.wsd")
    size = path.stat().st_size
    path.unlink()
    assert size <= (directory / f"{name}.wsd").stat().st_size


@pytest.mark.parametrize(
    ("version", "name"), [(1, "custom-labels"), (2, "custom-labels"), (2, "glossary-text")]
)
def test_wordnet_keys_can_be_added_to_a_model_without_sense_vectors(
    make_released, embeddings, version, name, tmp_path
):
    base = wsd.load(make_released(version)[0] / f"{name}.wsd")
    wsd.train([("The crane flew.", "crane", "crane.n.05")], base=base).save(tmp_path / "model.wsd")
    model = wsd.load(tmp_path / "model.wsd")
    assert model.disambiguate("A crane lifted the steel beams.", "crane").sense.name == "crane.n.04"
    assert model.disambiguate("A crane waded in the marsh.", "crane").sense.name == "crane.n.05"
    for sentence, word, pos in CASES[version][name].queries:
        actual, expected = (m.disambiguate(sentence, word, pos=pos) for m in (model, base))
        assert actual.posteriors == pytest.approx(expected.posteriors, abs=1e-6)


@pytest.mark.parametrize("name", SMALL_CASES)
def test_a_committed_format_2_file_opens_whole(name, tmp_path):
    directory = FIXTURES / "format2"
    expected = json.loads((directory / "answers.json").read_text())[name]
    check_migration(directory / f"{name}.wsd", CASES[2][name], expected, tmp_path / "model.wsd")


@pytest.mark.parametrize("method", ["informed", "add-one"])
def test_a_committed_format_1_file_gives_its_recorded_posteriors(method):
    expected = json.loads((FIXTURES / "format1" / "answers.json").read_text())[method]
    model = wsd.load(FIXTURES / "format1" / f"{method}.wsd")
    for sentence, posteriors in expected.items():
        assert model.disambiguate(sentence, "bass").posteriors == pytest.approx(posteriors)


def test_the_default_templates_are_format_2s():
    """Format 3 omits default templates, so changing one needs a new format."""
    model = wsd.load(FIXTURES / "format2" / "no-language-informed.wsd")
    saved, default = model.classifier.scorers[FeatureCountScorer.name], FeatureCountScorer()
    for field in ("nearest", "patterns", "form"):
        assert getattr(saved, field) == getattr(default, field)


def test_a_changed_dtype_in_a_format_1_header_is_refused(make_released, iter_dtype_edits):
    for path in iter_dtype_edits(make_released(1)[0] / "default-base.wsd"):
        with pytest.raises(wsd.ModelFileError, match="not a whole wsd model"):
            wsd.load(path)
