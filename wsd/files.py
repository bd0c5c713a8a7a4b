"""The file system: the overwrite rule, atomic writes, and directory traversal."""

import errno
import filecmp
import os
import re
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from wsd.errors import UsageError

if TYPE_CHECKING:
    import zipfile

StrPath = str | os.PathLike[str]
type Location = Path | zipfile.Path

_SIGNATURE_SIZE = 1 << 16  # bytes that a file's kind is identified from
# The signals that end a Python program without running its `finally` blocks. Windows has no HUP.
_TERMINATION_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_HIDDEN_PREFIXES = (".", "~$")  # Office starts the names of its lock files with ~$
_SYSTEM_NAMES = frozenset(["__macosx", "__pycache__", "desktop.ini", "thumbs.db"])


class OutputKind(Enum):
    """A kind of output, with a pattern for the first bytes of a file that it may replace.

    A kind that users edit has no pattern, so it replaces only a file with identical content.
    """

    # A model is a safetensors file, whose JSON header follows its 8-byte length.
    MODEL = "a wsd model", rb'(?s).{8}\{"__metadata__":\{"wsd":'
    VECTORS = "a file of vectors", rb"(\S+\r?\n)*\S+( \S+:\d+)+\r?\n(\S+( \S+:\d+)*\r?\n)*.*\Z"
    PROBABILITIES = "a classifier's model file", rb"%%%%% prior prob P\(c\) %%%%%"
    POSTERIORS = "a classifier's system output", rb"%%%%% training data:"
    CONCORDANCE_PAGE = "a concordance page", rb"(?is)<!doctype .{,999}: concordance</title>"
    EDITABLE = "an editable file", None

    def __init__(self, description: str, signature: bytes | None) -> None:
        self.description, self.signature = description, signature


@contextmanager
def write_output(path: StrPath, kind: OutputKind, *, overwrite: bool = False) -> Iterator[Path]:
    """Call `replace_atomically`, under the overwrite rule that every writer shares.

    Unless `overwrite` is true, a non-empty file is replaced only if it is output of the same kind
    that holds no work of the user's. Otherwise `UsageError` is raised and the file is unchanged.
    """
    if kind.signature and not overwrite:
        _check_signature(path, kind)
    with replace_atomically(path) as temporary_path:
        yield temporary_path
        is_protected = not (kind.signature or overwrite) and _has_content(path)
        if is_protected and not filecmp.cmp(path, temporary_path, shallow=False):
            raise _make_overwrite_error(path, "it may hold your own edits")


def check_output(path: StrPath, kind: OutputKind, *, overwrite: bool = False) -> None:
    """Raise, before a long computation, the error that `write_output` would raise on entry."""
    if not overwrite:
        _check_signature(path, kind)
    check_writable(path)


def check_distinct_output(path: StrPath, *other_paths: StrPath) -> None:
    """Raise unless `path` is writable and is a different file from each of `other_paths`."""
    for other_path in other_paths:
        if os.path.exists(path) and os.path.exists(other_path):
            is_same = os.path.isfile(path) and os.path.samefile(path, other_path)
        else:
            is_same = os.path.realpath(path) == os.path.realpath(other_path)
        if is_same:
            raise UsageError(f"writing {path} would destroy {other_path}: choose another name")
    check_writable(path)


def check_writable(path: StrPath) -> None:
    """Raise the `OSError` that writing `path` would raise."""
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, "it is a directory, so name a file", os.fspath(path))
    if os.path.isfile(path) or not os.path.exists(path):
        with _create_temporary_file(path) as temporary_path:
            temporary_path.write_bytes(b"")


def _has_content(path: StrPath) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _check_signature(path: StrPath, kind: OutputKind) -> None:
    if kind.signature and _has_content(path):
        with open(path, "rb") as file:
            if not re.match(kind.signature, file.read(_SIGNATURE_SIZE)):
                raise _make_overwrite_error(path, f"it is not {kind.description}")


def _make_overwrite_error(path: StrPath, reason: str) -> UsageError:
    return UsageError(
        f"writing {os.fspath(path)} would destroy it, and {reason}: "
        "choose another name, or replace it with overwrite=True (--overwrite)"
    )


@contextmanager
def replace_atomically(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, unconditionally, if the block succeeds.

    This is for caches and in-place edits. Output for the user goes through `write_output`.
    A symbolic link is written through, and a device or pipe such as /dev/stdout is written
    directly, since replacing either would destroy it. An error in writing names `path`.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        with _attribute_errors_to(path):
            yield Path(path)
        return
    with _create_temporary_file(path) as temporary_path:
        yield temporary_path
        temporary_path.replace(os.path.realpath(path))


@contextmanager
def _create_temporary_file(path: StrPath) -> Iterator[Path]:
    """Yield an empty file beside `path`, with its permissions, and remove it afterwards."""
    final_path = Path(os.path.realpath(path))
    temporary_path = final_path.with_name(f".wsd-{os.urandom(8).hex()}.part")
    with _unwind_on_termination(), _attribute_errors_to(path, temporary_path):
        try:
            try:
                temporary_path.touch(exist_ok=False)
            except OSError as error:
                reason = f"{error.strerror}; choose a directory that exists and is writable"
                raise OSError(error.errno, reason) from None
            if final_path.exists():
                temporary_path.chmod(final_path.stat().st_mode)
            yield temporary_path
        finally:
            if os.path.exists(temporary_path):
                temporary_path.unlink()


@contextmanager
def _attribute_errors_to(path: StrPath, temporary_path: Path | None = None) -> Iterator[None]:
    """Set `path` as the filename of an `OSError` that names the temporary file, or no file."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary_path)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


@contextmanager
def _unwind_on_termination() -> Iterator[None]:
    """Run the block's cleanup on SIGTERM or SIGHUP, and then raise the signal again.

    A signal that the program handles or ignores is left alone. Python lets only the main thread
    set a handler, so this does nothing in any other.
    """
    received: list[int] = []

    def handle_signal(number: int, frame: object) -> None:
        if not received:
            received.append(number)
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in _TERMINATION_SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in numbers:
            signal.signal(number, handle_signal)
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@dataclass(frozen=True)
class FoundFile:
    """A readable file. `name` is its path relative to the root directory, such as "a/b.txt"."""

    path: Location
    name: str


@dataclass(frozen=True)
class SkippedPath:
    """A file or directory that is not read, with the reason. Its `str` is one line for the user.

    unreadable: it was skipped because of an error, so expected input may be missing.
    """

    name: str
    reason: str
    unreadable: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def walk_directory(root: Location) -> Iterator[FoundFile | SkippedPath]:
    """Yield every file of a directory or zip file, depth first and sorted by name.

    Links are followed, but no file or directory is visited twice. Hidden entries, the operating
    system's own files, pipes and devices are skipped.
    """
    names_by_real_path: dict[str, str] = {}
    if isinstance(root, Path):
        ancestors = map(str, [root.resolve(), *root.resolve().parents])
        names_by_real_path = dict.fromkeys(ancestors, "an ancestor directory")
    # A zip file's directories may be nested deeper than the recursion limit.
    stack: list[tuple[Location, str]] = [(root, "")]
    while stack:
        path, name = stack.pop()
        try:
            if name and (reason := _get_skip_reason(path, name, names_by_real_path)):
                yield SkippedPath(name, reason)
            elif path.is_dir():
                children: list[Location] = list(path.iterdir())
                children.sort(key=lambda child: child.name, reverse=True)
                stack += [(child, f"{name}/{child.name}".lstrip("/")) for child in children]
            else:
                if isinstance(path, Path):
                    path.open("rb").close()
                yield FoundFile(path, name or path.name)
        except OSError as error:
            cause = "its link is broken" if isinstance(error, FileNotFoundError) else error.strerror
            yield SkippedPath(name or str(path), f"it cannot be read ({cause})", unreadable=True)


def _get_skip_reason(path: Location, name: str, names_by_real_path: dict[str, str]) -> str | None:
    if path.name.startswith(_HIDDEN_PREFIXES) or path.name.lower() in _SYSTEM_NAMES:
        return "it is hidden, or belongs to the system"
    if isinstance(path, Path):
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            return "it is a pipe or a device"
        if (first_name := names_by_real_path.setdefault(os.path.realpath(path), name)) != name:
            return f"it is the same as {first_name}"
    return None
