"""Format detection from a file's name and first bytes, and the size limit for markup."""

import mimetypes
import os
import re
from functools import cache
from typing import IO

from wsd.errors import CorpusError

FORMATS = ("text", "html", "xhtml", "epub", "markdown", "srt", "vtt", "raganato")
HEAD_SIZE = 1024  # uncompressed bytes that detection reads
MAX_MARKUP_SIZE = 20_000_000  # bytes; markup is parsed whole, into many times its size in memory

_FORMAT_BY_SUFFIX = {
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "xhtml",
    ".epub": "epub",
    ".md": "markdown",
    ".markdown": "markdown",
    ".srt": "srt",
    ".vtt": "vtt",
    ".xml": "raganato",
}
_TEXT_SIGNATURES = {
    "html": re.compile(r"(<(\?xml|!--)[^>]*>\s*)*<(!doctype\s+)?html\b", re.IGNORECASE),
    "vtt": re.compile(r"WEBVTT\s"),
    "srt": re.compile(r"\d+\s+\d+:\d+:\d+[,.]\d+ *-->"),
}
_EPUB_SIGNATURE = re.compile(rb"PK\x03\x04.{26}mimetype.*application/epub\+zip", re.DOTALL)
_BINARY_SIGNATURES = {
    "a PDF": (b"%PDF-",),
    "a PostScript file": (b"%!PS",),
    "in Rich Text Format": (b"{\\rtf",),
    "an office document or a zip file": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*", b"<svg"),
    "a Python pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "a compressed file": (b"\x1f\x8b", b"\xfd7zXZ", b"BZh91AY", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"),
}
# Non-prose files that decode as text, and that `mimetypes` either omits or classifies as text.
_DATA_SUFFIXES = frozenset(
    [".css", ".js", ".mjs", ".jsonl", ".ndjson", ".ipynb", ".pkl", ".pickle", ".wsd"]
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_CORPUS_COLUMN = re.compile(
    r"sentences?|text|context|example|word|target(word)?|term|lemma|abbreviation|acronym"
    r"|senses?|sensekey|labels?|meaning|expansion|definition"
)
_INLINE_TAG = re.compile(r"(?<!\[)\[\w[^\[\]|]*\|[^\[\]|]+\]")  # as in "A [bass|fish] swam."
_CONLLU_ROW = re.compile(r"\d+(\t[^\t]+){9}")


def get_format_by_name(name: str) -> str | None:
    """Return the format that the suffix of `name` implies, if any."""
    return _FORMAT_BY_SUFFIX.get(_get_suffix(name))


def detect_format(name: str, head: bytes) -> str:
    """Return the format of the document that starts with `head`. Raise for a binary format."""
    named_format = get_format_by_name(name)
    if named_format == "epub" or _EPUB_SIGNATURE.match(head):
        return "epub"
    if named_format in ("html", "markdown") and head.startswith(b"<svg"):  # an inline image
        return named_format
    for description, signatures in _BINARY_SIGNATURES.items():
        if head.startswith(signatures):
            raise CorpusError(
                f"{name}: it is {description}, which wsd cannot read as prose; "
                "save its text as plain text, HTML, EPUB or Markdown"
            )
    if named_format in (None, "raganato"):
        text = _extract_ascii(head).lstrip()
        for format, signature in _TEXT_SIGNATURES.items():
            if signature.match(text):
                return format
    return named_format or "text"


def has_document_suffix(name: str) -> bool:
    """Return whether a file found in a directory may be a document, judging by `name`."""
    suffix = _get_suffix(name)
    if suffix == ".xml":
        return name.lower().removesuffix(".gz").endswith(".data.xml")
    if suffix in _FORMAT_BY_SUFFIX:
        return True
    media_type = _load_media_types().get(suffix, "text/")
    return suffix not in _DATA_SUFFIXES and media_type.startswith("text/")


def is_labelled_data(name: str, head: bytes) -> bool:
    """Return whether a text file is a corpus or a glossary: a table, CoNLL-U or inline tags."""
    suffix = _get_suffix(name)
    lines = [line for line in _extract_ascii(head).splitlines() if line.strip()]
    # In a file that is not named as a table, a comma followed by a space is punctuation.
    delimiter = r"[,;\t|]" if suffix in _TABLE_SUFFIXES else r"[,;\t|](?! )"
    for line in lines[:5]:
        columns = {re.sub(r"[\W_]", "", cell.lower()) for cell in re.split(delimiter, line)}
        if sum(bool(_CORPUS_COLUMN.fullmatch(column)) for column in columns) >= 2:
            return True
    tagged_count = sum(bool(_INLINE_TAG.search(x) or _CONLLU_ROW.fullmatch(x)) for x in lines)
    return suffix == ".conllu" or tagged_count > len(lines) / 2


def read_markup(stream: IO[bytes], name: str) -> bytes:
    """Return all of `stream`. Raise if it is longer than MAX_MARKUP_SIZE."""
    content = stream.read(MAX_MARKUP_SIZE + 1)
    if len(content) > MAX_MARKUP_SIZE:
        raise CorpusError(
            f"{name}: it has over {MAX_MARKUP_SIZE // 10**6} MB of markup; "
            "split it, or save it as text"
        )
    return content


def _extract_ascii(head: bytes) -> str:
    """Return the ASCII characters of `head`, whether it is UTF-16 or a superset of ASCII."""
    return head.replace(b"\0", b"").decode("ascii", "ignore")


def _get_suffix(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


@cache
def _load_media_types() -> dict[str, str]:
    """Return Python's built-in media types by suffix. The system's differ between machines."""
    return mimetypes.MimeTypes().types_map[True]
