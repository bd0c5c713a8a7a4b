"""What the command may replace, and what it says when it cannot read or write."""

import json
import os
import shutil

import pytest

CORPUS = "sentence,word,sense\nwe caught a bass,bass,fish\nplay the bass,bass,music\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d").mkdir()
    for name in ("d/a.csv", "one.csv", "two.csv"):
        (tmp_path / name).write_text(CORPUS)
    (tmp_path / "d" / "prose.txt").write_text("We caught a bass.")
    (tmp_path / "v.txt").write_text("fish lake:1\nmusic band:2\n")
    return tmp_path


@pytest.fixture
def run_unprivileged(run):
    """Run the command so that permissions bind it, even if the tests run as root."""
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    return lambda *arguments: run(*prefix, "wsd", *arguments)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "train d -o d/a.csv",
        "train one.csv -o two.csv",
        "train one.csv -o link",
        "train one.csv -o v.txt",
        "vectors d -o d/a.csv",
        "vectors one.csv -o two.csv",
        "vectors one.csv -o words.txt",
        "classify v.txt v.txt --model-file ./v.txt",
        "classify v.txt v.txt --model-file out --sys-output d/../out",
    ],
)
def test_no_command_destroys_a_file_of_another_kind(cli, working_directory, command):
    (working_directory / "link").symlink_to("d/a.csv")
    (working_directory / "words.txt").write_text("bass\ntrout\n")
    before = read_files(working_directory)
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and "would destroy" in err
    assert read_files(working_directory) == before


@pytest.mark.parametrize("command", ["train", "vectors"])
@pytest.mark.parametrize("length", [0, 40, None])
def test_a_command_replaces_its_own_output_even_if_truncated(
    cli, working_directory, command, length
):
    assert cli(command, "one.csv", "-o", "out")[0] == 0
    whole = (working_directory / "out").read_bytes()
    (working_directory / "out").write_bytes(whole[:length])
    assert cli(command, "one.csv", "-o", "out")[0] == 0
    assert (working_directory / "out").read_bytes() == whole


@pytest.mark.parametrize(
    "command", ["train one.csv -o", "vectors one.csv -o", "classify v.txt v.txt --sys-output"]
)
def test_a_read_only_directory_is_named_by_the_users_path(
    run_unprivileged, working_directory, command
):
    (working_directory / "d").chmod(0o555)
    result = run_unprivileged(*command.split(), "d/out")
    assert result.returncode == 2
    assert result.stderr.startswith("wsd: d/out: Permission denied; choose a directory")


def test_a_read_only_model_is_kept(cli, run_unprivileged, working_directory):
    cli("train", "one.csv", "-o", "m")
    (working_directory / "m").chmod(0o444)
    assert run_unprivileged("train", "two.csv", "-o", "m").stderr == "wsd: m: Permission denied\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("annotate <&-", "standard input is closed"),
        ("annotate 0>v.txt", "standard input: it cannot be read"),
        ("annotate v.txt >&-", "standard output is closed"),
        ("senses bass >&-", "standard output is closed"),
        ("senses bass >/dev/full", "standard output: No space left"),
        ("annotate v.txt >/dev/full", "standard output: No space left"),
        ("train one.csv -o /dev/full", "/dev/full: No space left"),
        ("annotate v.txt >>v.txt", "v.txt is also the output"),
        ("annotate <v.txt >>v.txt", "standard input is also the output"),
    ],
)
def test_a_stream_that_cannot_be_used_is_one_line(run, command, message):
    result = run("sh", "-c", f"wsd {command}")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith(f"wsd: {message}")


def test_with_standard_error_closed_notices_stay_out_of_the_results(run, working_directory):
    (working_directory / "d" / "Thumbs.db").write_bytes(b"\0")
    lines = run("sh", "-c", "wsd annotate d 2>&-").stdout.splitlines()
    assert {json.loads(line)["file"] for line in lines} == {"d/prose.txt"}


def test_a_directory_is_read_to_its_end_and_skipped_files_are_reported(
    run_unprivileged, working_directory
):
    skipped = {
        "Thumbs.db": b"\xd0\xcf\x11\xe0\0",
        "a.csv": CORPUS.encode(),
        "b.pkl": b"(lp0\nVbass\n",
        "c": b"\x7fELF\0\0",
        "d.txt": b"%PDF-1.7 bass",
        "e.epub": b"PK\x03\x04",
        "f.txt.gz": b"\x1f\x8b\x08",
    }
    for name, content in skipped.items():
        (working_directory / "d" / name).write_bytes(content)
    for name in ("d/locked", "elsewhere"):
        (working_directory / name).mkdir()
        shutil.copy("v.txt", working_directory / name)
    (working_directory / "d" / "locked").chmod(0)
    (working_directory / "d" / "z").symlink_to("../elsewhere")
    result = run_unprivileged("annotate", "d")
    files = {json.loads(line)["file"] for line in result.stdout.splitlines()}
    assert (result.returncode, files) == (0, {"d/prose.txt", "d/z/v.txt"})
    notices = result.stderr.splitlines()
    assert all(
        f" d/{name}: " in line for name, line in zip([*skipped, "locked"], notices, strict=True)
    )
    assert run_unprivileged("annotate", "d/locked").stderr == "wsd: d/locked: Permission denied\n"
