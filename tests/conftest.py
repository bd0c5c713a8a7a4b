"""Shared fixtures, and the data and programs that are not part of the repository."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT_DIRECTORY = Path(__file__).parent.parent
DATA_DIRECTORY = Path(
    os.environ.get("WSD_DATA", ROOT_DIRECTORY.parent / "shared" / "data")
).resolve()
if (DATA_DIRECTORY / "nltk_data").is_dir():
    os.environ["NLTK_DATA"] = str(DATA_DIRECTORY / "nltk_data")


def _skip_or_fail(reason):
    """Skip the test, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def missing():
    """A function that skips the test with the given reason, or fails it in CI."""
    return _skip_or_fail


@pytest.fixture(scope="session")
def data():
    """The directory that contains all-words/, coarsewsd/ and nltk_data/."""
    if not DATA_DIRECTORY.is_dir():
        _skip_or_fail("the benchmark corpora are absent: set WSD_DATA to their directory")
    return DATA_DIRECTORY


@pytest.fixture(scope="session")
def nltk_data():
    """Require NLTK's WordNet and SemCor."""
    from wsd.errors import MissingDataError
    from wsd.lexicon.nltk_data import locate_corpus

    try:
        locate_corpus("wordnet"), locate_corpus("semcor")
    except MissingDataError as error:
        _skip_or_fail(str(error))


@pytest.fixture(scope="session")
def root():
    """The root directory of the repository."""
    return ROOT_DIRECTORY


@pytest.fixture(scope="session")
def chromium():
    """The path of a Chromium browser."""
    return shutil.which("chromium") or _skip_or_fail("chromium is not on the PATH")


@pytest.fixture(scope="session")
def run():
    """Run a program, with this environment's `python` and `wsd` first on the PATH."""

    def run_program(*command, env=None, **options):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path} | (env or {})
        return subprocess.run(
            list(map(str, command)), env=environment, capture_output=True, text=True, **options
        )

    return run_program


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its exit status, stdout and stderr."""
    from wsd.cli import main

    def run_cli(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run_cli


@pytest.fixture(scope="session")
def bass_csv():
    return ROOT_DIRECTORY / "corpora" / "bass.csv"


@pytest.fixture(scope="session")
def six_lines():
    return [
        ("We caught a bass in the lake.", "bass", "fish"),
        ("The bass was grilled with lemon.", "bass", "fish"),
        ("Bass and trout swim in this river.", "bass", "fish"),
        ("She plays bass in a jazz band.", "bass", "music"),
        ("Turn up the bass on the speakers.", "bass", "music"),
        ("He sings bass in the choir.", "bass", "music"),
    ]


@pytest.fixture(scope="session")
def lecture():
    """Train on the lecture's exercise, with any other options."""
    import wsd

    rows = [
        ("bass fry fry", "bass", "fish"),
        ("bass play play clarinet", "bass", "other"),
        ("bass salmon fry", "bass", "fish"),
        ("bass play", "bass", "fish"),
    ]
    vocabulary = ["fry", "play", "clarinet", "salmon", "hook", "guitar"]
    return lambda **options: wsd.train(
        rows, **{"method": "add-one", "vocabulary": vocabulary} | options
    )
