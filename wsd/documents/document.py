"""Finding the documents at some paths, and streaming the prose of each."""

import gzip
import io
import os
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from wsd.corpus.decoding import BLOCK_SIZE, decode_stream, open_bytes
from wsd.documents import formats
from wsd.errors import CorpusError, UsageError
from wsd.files import SkippedPath, StrPath, walk_directory

STANDARD_INPUT = "-"

type Reporter = Callable[[str], None]


@dataclass(frozen=True)
class Document:
    """A file or a stream to read as prose.

    name: the path as the user would write it, or "-" for standard input.
    format: None for a stream, whose format is detected when it is read.
    report: receives one line for each part that is not read, and if there is no prose.
    in_directory: the file was found by a directory walk, so a read error is reported, not raised.
    """

    name: str
    format: str | None = None
    encoding: str | None = None
    report: Reporter = warnings.warn
    in_directory: bool = False

    @property
    def display_name(self) -> str:
        """The name to use in messages."""
        return "standard input" if self.name == STANDARD_INPUT else self.name

    def pieces(self) -> Iterator[str]:
        """Yield the prose in pieces, which may be cut anywhere. Offsets count their characters."""
        with self.handle_read_errors(), ExitStack() as stack:
            if self.format == "raganato":
                raise CorpusError(f"{self.name}: it is XML, not prose; give its text instead")
            stream: IO[bytes]
            if self.format and self.name != STANDARD_INPUT and os.path.isfile(self.name):
                stream, format = stack.enter_context(open_bytes(Path(self.name))), self.format
            else:
                stream = pipe = _open_streaming(self.name, stack)
                head = pipe.peek(formats.HEAD_SIZE)[: formats.HEAD_SIZE]
                format = self.format or formats.detect_format(self.display_name, head)
            has_prose = False
            for piece in filter(None, self._extract_prose(stream, format)):
                has_prose = has_prose or not piece.isspace()
                yield piece
            is_empty_pipe = self.name == STANDARD_INPUT and format == "text"
            if not has_prose and not is_empty_pipe:
                self.report(f"{self.display_name}: no prose found when it is read as {format}")

    @contextmanager
    def handle_read_errors(self) -> Iterator[None]:
        """Raise a read error as a CorpusError that names the document, or report it."""
        try:
            with _convert_read_errors(self.display_name):
                yield
        except CorpusError as error:
            if not self.in_directory:
                raise
            self.report(f"could not read {self.name}: {str(error).removeprefix(f'{self.name}: ')}")

    def _extract_prose(self, stream: IO[bytes], format: str) -> Iterator[str]:
        # Each parser is imported where it is used, so that plain text loads none of them.
        name, encoding = self.display_name, self.encoding
        if format == "text":
            yield from decode_stream(stream, encoding, name)
        elif format == "epub":
            from wsd.documents import epub, markup

            for page_name, content in epub.iter_pages(stream, name, self.report):
                yield markup.extract_xhtml(markup.decode_page(content, page_name, encoding))
        elif format in ("html", "xhtml"):
            from wsd.documents import markup

            source = markup.decode_page(formats.read_markup(stream, name), name, encoding)
            is_xml = format == "xhtml" or source.startswith("<?xml")
            yield markup.extract_xhtml(source) if is_xml else markup.extract_html(source)
        else:
            content = formats.read_markup(stream, name)
            source = "".join(decode_stream(io.BytesIO(content), encoding, name))
            if format == "markdown":
                from wsd.documents import markup

                yield markup.extract_markdown(source)
            else:
                from wsd.documents import subtitles

                yield subtitles.extract_dialogue(source, format, name, self.report)


def read_documents(
    paths: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    encoding: str | None = None,
    report: Reporter = warnings.warn,
) -> Iterator[Document]:
    """Return the documents in these files and directories, in order. "-" is standard input.

    format: text, html, xhtml, epub, markdown, srt or vtt. By default it is detected for each file.
    encoding: overrides both detection and the encoding that a page declares.
    report: receives one line for each file or part that is not read, or that has no prose.

    A missing path, or a named file in a binary format, raises before any document is returned.
    """
    if format not in (None, *formats.FORMATS):
        raise UsageError(
            f"unknown document format {format!r}: choose from {', '.join(formats.FORMATS)}"
        )
    path_list = [paths] if isinstance(paths, str | os.PathLike) else paths
    groups: list[Iterable[Document]] = []
    for name in dict.fromkeys(os.fspath(path) for path in path_list):
        if name == STANDARD_INPUT:
            if format == "raganato":
                raise UsageError("Raganato XML cannot come from standard input: name its file")
            groups.append([Document(name, format, encoding, report)])
        elif os.path.isdir(name):
            os.scandir(name).close()  # raises if the directory is unreadable
            groups.append(_walk_directory(name, format, encoding, report))
        else:
            _check_exists(name)
            groups.append([Document(name, format or _detect_file_format(name), encoding, report)])
    return chain.from_iterable(groups)


def _check_exists(name: str) -> None:
    try:
        os.stat(name)
    except PermissionError:
        raise
    except OSError:  # includes ENAMETOOLONG, when a sentence is passed as a path
        raise UsageError(
            f"{name:.80}: no such file. Give a file or a folder, or pipe the text in"
        ) from None


def _detect_file_format(name: str) -> str | None:
    """Return the format of a named file. A named pipe cannot be read twice, so it may be None."""
    if os.path.isfile(name):
        return formats.detect_format(name, _read_head(name))
    return formats.get_format_by_name(name)


def _walk_directory(
    directory: str, format: str | None, encoding: str | None, report: Reporter
) -> Iterator[Document]:
    document_count = 0
    for entry in walk_directory(Path(directory)):
        name = os.path.join(directory, entry.name)
        if isinstance(entry, SkippedPath):
            report(f"passed over {name}: {entry.reason}")
            continue
        try:
            if not formats.has_document_suffix(name):
                raise CorpusError(f"{name}: its suffix is not that of a prose document")
            head = _read_head(name)
            detected_format = formats.detect_format(name, head)
            if not format and detected_format == "text" and formats.is_labelled_data(name, head):
                raise CorpusError(f"{name}: it is a corpus or a glossary, not prose")
        except CorpusError as error:
            report(f"passed over {error}")
        else:
            document_count += 1
            yield Document(name, format or detected_format, encoding, report, in_directory=True)
    if not document_count:
        raise UsageError(f"{directory} has no text files: name one, or a folder of them")


def _open_streaming(name: str, stack: ExitStack) -> io.BufferedReader:
    """Open a file or a pipe without reading ahead, and decompress gzip as it is read."""
    stream: io.BufferedReader
    if name != STANDARD_INPUT:
        stream = stack.enter_context(open(name, "rb"))  # noqa: SIM115
    elif sys.stdin:
        stream = io.BufferedReader(sys.stdin.buffer, BLOCK_SIZE)  # type: ignore[arg-type]
    else:
        raise UsageError("standard input is closed: name a file, or pipe the text in")
    if stream.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(stack.enter_context(gzip.GzipFile(fileobj=stream)), BLOCK_SIZE)
    return stream


def _read_head(name: str) -> bytes:
    with _convert_read_errors(name), ExitStack() as stack:
        return _open_streaming(name, stack).read(formats.HEAD_SIZE)


@contextmanager
def _convert_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CorpusError(f"{name}: it cannot be read ({cause})") from None
