"""Installing from a wheel and from git."""

import shutil
import sysconfig
import venv
import zipfile

import pytest

import wsd

MAX_WHEEL_SIZE, MAX_FILE_SIZE = 60_000_000, 50_000_000  # bytes
OFFLINE_PROGRAM = """
import socket, sys
socket.socket.connect = None
import wsd
sense = wsd.disambiguate("He caught a huge bass.", "bass").sense
print(wsd.__file__, sense.id, "nltk" in sys.modules)
import nltk
nltk.data.path.clear()
try:
    sense.definition
except wsd.MissingDataError as error:
    print(error)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_offline_with_an_empty_home(source, run, root, tmp_path):
    source_directory, home, environment = tmp_path / "source", tmp_path / "home", tmp_path / "venv"
    shutil.copytree(
        root, source_directory, ignore=shutil.ignore_patterns(".*", "*.egg-info", "__pycache__")
    )
    if source == "git":
        commit = "git init && git config core.compression 0 && git add ."
        commit += " && git -c user.name=a -c user.email=a@b commit -m all"
        run("sh", "-c", commit, cwd=source_directory, check=True)
        package = f"git+{source_directory.as_uri()}"
    else:
        run("pip", "wheel", "--no-deps", "-w", tmp_path, source_directory, check=True)
        (package,) = tmp_path.glob("bayes_wsd-*.whl")
        assert package.stat().st_size <= MAX_WHEEL_SIZE
        with zipfile.ZipFile(package) as wheel:
            assert max(file.file_size for file in wheel.infolist()) <= MAX_FILE_SIZE
    venv.create(environment)
    python = environment / "bin" / "python"
    run("pip", "--python", python, "install", "--no-deps", package, check=True)
    # The dependencies come from this environment, to avoid downloading them again.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source_directory)
    home.mkdir()

    variables = {"HOME": str(home), "NLTK_DATA": "", "PYTHONPATH": ""}
    options = {"cwd": home, "env": variables, "check": True}
    expected = wsd.disambiguate("He caught a huge bass.", "bass").sense.id
    answer, error = run(python, "-c", OFFLINE_PROGRAM, **options).stdout.splitlines()
    assert answer == f"{packages / 'wsd' / '__init__.py'} {expected} False"
    assert "wsd download" in error
    command = environment / "bin" / "wsd"
    assert (
        expected
        in run(
            command, "annotate", "--format", "html", input="He caught a huge bass.", **options
        ).stdout
    )
    assert (packages / "wsd" / "py.typed").exists() and not list(home.iterdir())


def test_every_public_name_resolves():
    assert all(callable(getattr(wsd, name)) for name in wsd.__all__)
