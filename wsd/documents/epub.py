"""The pages of an EPUB book, in reading order."""

import posixpath
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import IO
from urllib.parse import unquote
from xml.etree import ElementTree

from wsd.corpus.decoding import open_zip
from wsd.documents.formats import read_markup
from wsd.errors import CorpusError

_CONTAINER_PATH = "META-INF/container.xml"
_ENCRYPTION_PATH = "META-INF/encryption.xml"


def iter_pages(
    stream: IO[bytes], name: str, report: Callable[[str], None]
) -> Iterator[tuple[str, bytes]]:
    """Yield the display name and the content of each text page in the book's spine.

    Each page that is missing, or has no XHTML form, is passed to `report`.
    """
    with ExitStack() as stack:
        if not stream.seekable():
            pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, stream)
        book = stack.enter_context(open_zip(stream, name))
        try:
            for path in _resolve_spine(book, name, report):
                yield f"{name}, {path}", _read_member(book, path, name)
        except (zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
            raise CorpusError(
                f"{name}: it is not a whole EPUB book ({error.args[0]}); fetch it again"
            ) from None


def _resolve_spine(book: zipfile.ZipFile, name: str, report: Callable[[str], None]) -> list[str]:
    """Return the archive path of each text page once, following the manifest's fallbacks."""
    container = _parse_member(book, _CONTAINER_PATH, name)
    package_paths = _find_attributes(container, "rootfile", "full-path")
    if not package_paths:
        raise zipfile.BadZipFile(f"{_CONTAINER_PATH} names no package")
    package = _parse_member(book, package_paths[0], name)
    directory = posixpath.dirname(package_paths[0])
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    members = set(book.namelist())

    paths, problems = list[str](), list[str]()
    for spine_id in _find_attributes(package, "itemref", "idref"):
        if spine_id not in items:
            problems.append(f"spine item {spine_id!r} is not in the manifest")
            continue
        item_id: str | None = spine_id
        problem = None
        # Clearing each visited item ends a fallback cycle, and skips a page that is listed twice.
        while (item := items.get(item_id)) is not None and item.attrib:
            href, media_type = item.get("href", ""), item.get("media-type", "html")
            item_id = item.get("fallback")
            item.clear()
            path = posixpath.normpath(posixpath.join(directory, unquote(href.partition("#")[0])))
            if path not in members:
                problem = f"{path} is missing from the archive"
            elif "html" in media_type:
                paths.append(path)
                problem = None
                break
            elif not media_type.startswith("image/"):
                problem = f"{path} has the unsupported media type {media_type}"
        if problem:
            problems.append(problem)
    if not paths:
        raise zipfile.BadZipFile(problems[0] if problems else "its spine lists no pages of text")
    if _ENCRYPTION_PATH in members:  # which may list only fonts
        encryption = _parse_member(book, _ENCRYPTION_PATH, name)
        encrypted = _find_attributes(encryption, "CipherReference", "URI")
        if set(paths) & set(map(unquote, encrypted)):
            raise CorpusError(f"{name}: its text is locked by DRM; give a copy that is not")
    for problem in problems:
        report(f"passed over a page of {name}: {problem}")
    return list(dict.fromkeys(paths))


def _read_member(book: zipfile.ZipFile, path: str, name: str) -> bytes:
    if book.getinfo(path).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{path} has a compression method that EPUB forbids")
    try:
        with book.open(path) as member:
            return read_markup(member, f"{name}, {path}")
    except (zlib.error, NotImplementedError, UnicodeDecodeError) as error:
        raise zipfile.BadZipFile(f"{path}: {error}") from None


def _parse_member(book: zipfile.ZipFile, path: str, name: str) -> ElementTree.Element:
    content = _read_member(book, path, name)
    try:
        return ElementTree.fromstring(content)
    except (LookupError, ValueError) as error:  # an encoding that the parser does not support
        raise ElementTree.ParseError(f"{path}: {error}") from None


def _find_attributes(root: ElementTree.Element, tag: str, attribute: str) -> list[str]:
    return [element.attrib[attribute] for element in root.iterfind(f".//{{*}}{tag}[@{attribute}]")]
