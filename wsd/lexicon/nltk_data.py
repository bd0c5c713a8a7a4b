"""Locating and downloading NLTK's corpora, and the only access to NLTK's WordNet reader."""

import functools
import os
import re
import sys
import threading
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from wsd.errors import MissingDataError

CorpusPath = Path | zipfile.Path

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error)

# The entries that an installation must contain. Any other package must only be non-empty.
_REQUIRED_ENTRIES = {
    "wordnet": ("index.sense", "data.noun", "data.verb", "data.adj", "data.adv"),
    "semcor": ("brown1", "brown2", "brownv"),
}
_VERSION_PATTERN = re.compile(rb"WordNet (\d\S*) Copyright")  # in a data file's licence header
_LICENCE_SIZE = 4096  # bytes
_WRONG_VERSION_SUFFIX = "and wsd needs 3.0"

_LOCKS: dict[int, threading.RLock] = {}


class _Installation(NamedTuple):
    """A package's directory or zip file, in one of NLTK's data directories."""

    root: str
    package: str
    is_zip: bool

    @property
    def path(self) -> Path:
        return Path(self.root, "corpora", self.package + ".zip" * self.is_zip)

    def open_directory(self) -> CorpusPath:
        return zipfile.Path(self.path, f"{self.package}/") if self.is_zip else self.path


class _VersionMismatchError(MissingDataError):
    """Another version of WordNet is installed, and downloading 3.0 could overwrite it."""


def locate_corpus(package: str) -> CorpusPath:
    """Return the directory of an installed NLTK corpus, which may be inside a zip file.

    NLTK is not imported, since that takes longer than most commands.
    """
    return _find_usable_installation(package).open_directory()


def download_corpus(package: str) -> CorpusPath:
    """Install an NLTK corpus unless it is installed, and return its directory."""
    try:
        return locate_corpus(package)
    except _VersionMismatchError:
        raise
    except MissingDataError:
        defects = "".join(
            f"{installation.path} {_find_defect(installation)}, and "
            for installation in _iter_installations(package)
        )
    if failure := _run_downloader(package):
        raise MissingDataError(
            f"{defects}{package} could not be downloaded ({failure}): check the network, "
            f"or set NLTK_DATA to a directory that contains corpora/{package}.zip"
        )
    return locate_corpus(package)


def _run_downloader(package: str) -> str | None:
    """Run NLTK's downloader. Return the error message, or None on success."""
    from http.client import HTTPException
    from xml.etree.ElementTree import ParseError

    from nltk.downloader import Downloader, ErrorMessage

    captive_portal_message = (
        "the response was not NLTK's package index, so the network may require you to sign in"
    )
    downloader = Downloader()
    try:
        if not downloader.packages():
            return captive_portal_message
        messages = list(downloader.incr_download(package))
    except (OSError, HTTPException) as error:
        return str(error)
    except ParseError, ValueError:
        return captive_portal_message
    return next((str(m.message) for m in messages if isinstance(m, ErrorMessage)), None)


def _get_search_path() -> list[str]:
    """Return the directories that NLTK searches, with any that the program has added."""
    if (search_path := getattr(sys.modules.get("nltk.data"), "path", None)) is not None:
        return [str(directory) for directory in search_path]
    directories = [*os.environ.get("NLTK_DATA", "").split(os.pathsep), "~/nltk_data"]
    bases = [sys.prefix, os.path.join(sys.prefix, "share"), os.path.join(sys.prefix, "lib")]
    if os.name == "nt":
        bases += [os.environ.get("APPDATA", "C:\\"), "C:\\", "D:\\", "E:\\"]
    else:
        bases += ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    directories += [os.path.join(base, "nltk_data") for base in bases]
    return [os.path.expanduser(directory) for directory in directories if directory]


def _iter_installations(package: str) -> Iterator[_Installation]:
    """Yield the installations of `package` in NLTK's search order: directories, then zip files."""
    roots = _get_search_path()
    installations = (
        _Installation(root, package, is_zip) for is_zip in (False, True) for root in roots
    )
    return (installation for installation in installations if os.path.exists(installation.path))


def _find_usable_installation(package: str) -> _Installation:
    defects = []
    for installation in _iter_installations(package):
        if not (defect := _find_defect(installation)):
            return installation
        defects.append(f"{installation.path} {defect}")
    fix = f"run `wsd download {package}`"
    if other := next(
        (defect for defect in defects if defect.endswith(_WRONG_VERSION_SUFFIX)), None
    ):
        raise _VersionMismatchError(f"{other}: rename it, then {fix}")
    cause = defects[0] if defects else f"NLTK's {package} was not found"
    raise MissingDataError(f"{cause}: {fix}")


def _find_defect(installation: _Installation) -> str | None:
    """Return the reason why `installation` is unusable, or None if it is usable."""
    try:
        directory = installation.open_directory()
        if not (names := {path.name for path in directory.iterdir()}):
            return "is empty"
        if "data.adv" in names:
            with (directory / "data.adv").open("rb") as file:
                version = _VERSION_PATTERN.search(file.read(_LICENCE_SIZE))
            if version and version[1] != b"3.0":
                return f"is WordNet {version[1].decode(errors='replace')}, {_WRONG_VERSION_SUFFIX}"
    except READ_ERRORS as error:
        return f"cannot be read ({getattr(error, 'strerror', None) or error})"
    missing = [
        name for name in _REQUIRED_ENTRIES.get(installation.package, ()) if name not in names
    ]
    return f"lacks {missing[0]}" if missing else None


def get_reader_lock() -> threading.RLock:
    """Return the lock to hold inside NLTK's readers, which seek in shared file handles.

    Each process has its own, so a child of a fork never waits for a thread that it lacks.
    """
    return _LOCKS.setdefault(os.getpid(), threading.RLock())


def get_wordnet_reader() -> Any:
    """Return NLTK's WordNet reader, without the multilingual data that it otherwise asks for."""
    return _create_reader(os.getpid())


@functools.cache
def _create_reader(process_id: int) -> Any:
    """Create one reader per process, since a fork shares the offsets of open files."""
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip mapping WordNet 3.0 to itself, which is most of the reader's start-up."""

    installation = _find_usable_installation("wordnet")
    resource = "corpora/wordnet.zip/wordnet/" if installation.is_zip else "corpora/wordnet"
    # NLTK reports why it rejects a directory in a warning, which the error below includes.
    with warnings.catch_warnings(record=True, action="always") as caught_warnings:
        try:
            return Reader(nltk.data.find(resource, [installation.root]), None)
        except (LookupError, ValueError, *READ_ERRORS) as error:
            reason = (
                caught_warnings[0].message
                if caught_warnings and isinstance(error, LookupError)
                else error
            )
            raise MissingDataError(
                f"NLTK cannot read {installation.path} ({' '.join(str(reason).split())}): "
                "repair or remove it, then run `wsd download wordnet`"
            ) from error


def get_synset(key: str) -> Any:
    """Return NLTK's Synset for a sense key."""
    with get_reader_lock():
        return get_wordnet_reader().lemma_from_key(key).synset()
