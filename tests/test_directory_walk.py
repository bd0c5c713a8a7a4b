import os
import shutil
import zipfile
from pathlib import Path

import pytest

from wsd.files import FoundFile, SkippedPath, walk_directory


@pytest.fixture
def tree(tmp_path):
    for name in ["top/b.txt", "top/a/z.txt", "top/.git/config", "top/Thumbs.db", "other/c.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path / "top"


def read_files(directory):
    return {
        file.name: file.path.read_text()
        for file in walk_directory(directory)
        if type(file) is FoundFile
    }


def find_skipped(directory):
    return {
        entry.name: entry for entry in walk_directory(directory) if isinstance(entry, SkippedPath)
    }


def test_files_come_in_order_and_hidden_ones_are_reported(tree):
    assert list(read_files(tree).items()) == [("a/z.txt", "top/a/z.txt"), ("b.txt", "top/b.txt")]
    assert list(find_skipped(tree)) == [".git", "Thumbs.db"]
    assert str(find_skipped(tree)[".git"]) == ".git: it is hidden, or belongs to the system"


def test_a_zip_file_is_walked_like_its_directory(tree):
    archive = zipfile.Path(shutil.make_archive(str(tree), "zip", tree))
    assert (read_files(archive), find_skipped(archive)) == (read_files(tree), find_skipped(tree))


def test_links_are_followed_but_nothing_is_visited_twice(tree):
    for name, target in [("linked", "../other"), ("loop", "."), ("up", ".."), ("twin", "b.txt")]:
        (tree / name).symlink_to(target)
    assert list(read_files(tree)) == ["a/z.txt", "b.txt", "linked/c.txt"]
    assert find_skipped(tree)["twin"] == SkippedPath("twin", "it is the same as b.txt")
    assert find_skipped(tree)["up"].reason == "it is the same as an ancestor directory"


def test_what_cannot_be_read_is_reported_and_the_walk_goes_on(tree, monkeypatch):
    def list_directory(path, real=Path.iterdir):
        if path.name == "a":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(Path, "iterdir", list_directory)
    (tree / "away").symlink_to("nowhere")
    assert list(read_files(tree)) == ["b.txt"]
    assert [str(entry) for entry in find_skipped(tree).values() if entry.unreadable] == [
        "a: it cannot be read (Permission denied)",
        "away: it cannot be read (its link is broken)",
    ]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(tree):
    os.mkfifo(tree / "pipe.txt")
    assert find_skipped(tree)["pipe.txt"].reason == "it is a pipe or a device"
