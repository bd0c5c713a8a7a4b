"""Decoding a user's text file, in any encoding, compressed or not.

Corpora, glossaries, documents and the labelling file all use this module. Every problem with a
file's bytes is raised as a `CorpusError`.
"""

import codecs
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from wsd.errors import CorpusError, UsageError
from wsd.files import Location, StrPath

BLOCK_SIZE = 1 << 16  # bytes
MAX_UNCOMPRESSED_BYTES = 256_000_000  # allowed for any compressed file
MAX_COMPRESSION_RATIO = 100  # the limit for larger files

_SAMPLE_SIZE = 1 << 20  # bytes that chardet's sample is taken from
_GZIP_MAGIC = b"\x1f\x8b"
_ENCODING_HINT = "save it as UTF-8, or name its encoding with encoding= (--encoding)"
_LATIN_ENCODINGS = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "mac-roman")
# DOS and mainframe code pages are omitted: they are rare, and short Windows files score as them.
_CANDIDATE_ENCODINGS = (
    *("utf-8-sig", "utf-16", "utf-32", *_LATIN_ENCODINGS),
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r", "koi8-u"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# Excludes the ranges that Windows-1252 text forms by accident, as in "É’" and "ß“".
_MULTIBYTE_CHARACTER = re.compile(r"[^\x00-\x7f\u0180-\u036f\u0700-\u07ff]")
_UTF8_LETTER_OR_PUNCTUATION = re.compile(rb"\xc3[\xa1-\xb9\xbc]|\xe2\x80[\x90-\xa6]")


def detect_encoding(sample: bytes, name: str = "the input") -> str:
    """Return the codec name for `sample`, which is a whole file or starts within its ASCII prefix.

    Damaged UTF-8 is reported as "utf-8", so that strict decoding locates the invalid byte.

    >>> detect_encoding("Złamał zamek.".encode("cp1250")), detect_encoding("café".encode())
    ('cp1250', 'utf-8')
    """
    if _is_mostly_utf8(sample):
        return "utf-8"
    import chardet

    # ASCII lines are no evidence, and would make any mostly English file score as Windows-1252.
    lines = [line for line in sample.splitlines() if not line.isascii()]
    results = chardet.detect_all(
        b"\n".join(lines),
        ignore_threshold=True,
        prefer_superset=True,
        compat_names=False,
        include_encodings=_CANDIDATE_ENCODINGS,
    )
    # A prior for Windows-1252 that decays with the evidence. Of 654 one-line English samples,
    # chardet alone decodes 614 correctly, and with this weight all of them. The Baltic code
    # page is weighted down, because it otherwise claims "naïve".
    discount = 1 - 0.5 / len(lines) ** 2
    weights: dict[str | None, float] = {"cp1252": 1 / discount, "cp1257": discount}
    best = max(results, key=lambda r: r["confidence"] * weights.get(r["encoding"], 1))
    if best["encoding"] is None:
        problem = "has NUL bytes, so it is not text or lacks a BOM"
        raise CorpusError(f"{name} {problem if 0 in sample else 'is not text'}; {_ENCODING_HINT}")
    return best["encoding"].removesuffix("-sig")


def _is_mostly_utf8(data: bytes) -> bool:
    """Return whether `data` has at least as many valid multibyte characters as invalid bytes."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    valid_text = data.decode(errors="ignore")
    invalid_count = len(data) - len(valid_text.encode())
    return not invalid_count or invalid_count <= len(_MULTIBYTE_CHARACTER.findall(valid_text))


def decode_bytes(data: bytes, encoding: str | None = None, name: str = "the input") -> str:
    """Return the text of a whole file, with its line endings and without a BOM."""
    return "".join(decode_stream(io.BytesIO(data), encoding, name, translate_newlines=False))


def decode_stream(
    stream: IO[bytes],
    encoding: str | None = None,
    name: str = "standard input",
    *,
    translate_newlines: bool = True,
) -> Iterator[str]:
    """Yield the text of `stream`, which need not be seekable, in non-empty blocks without a BOM.

    Without `encoding`, it is detected at the first block that is not ASCII.
    """
    decoder = _create_decoder(encoding) if encoding else None
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=translate_newlines)
    line_number, byte_count, may_be_mixed, is_final = 1, 0, False, False
    while not is_final:
        block = stream.read(BLOCK_SIZE)
        is_first, is_final = not byte_count, not block
        if decoder is None and not block.isascii():
            if not _is_mostly_utf8(block):
                block += stream.read(_SAMPLE_SIZE)
            encoding = detect_encoding(block, name)
            decoder, may_be_mixed = _create_decoder(encoding), encoding in _LATIN_ENCODINGS
        byte_count += len(block)
        if may_be_mixed and (match := _UTF8_LETTER_OR_PUNCTUATION.search(block)):
            line_number += block.count(b"\n", 0, match.start())
            raise CorpusError(
                f"{name}, line {line_number}: UTF-8, but other bytes of the file are {encoding}; "
                f"{_ENCODING_HINT}"
            )
        try:
            text = decoder.decode(block, is_final) if decoder else block.decode("ascii")
        except UnicodeDecodeError as error:
            line_number += error.object.count(b"\n", 0, error.start)
            offset = byte_count - len(error.object) + error.start
            raise CorpusError(
                f"{name}, line {line_number}: not {encoding}; byte {error.object[error.start]:#04x}"
                f" at offset {offset} is invalid. Correct it, {_ENCODING_HINT}"
            ) from None
        except UnicodeError as error:
            raise CorpusError(f"{name}: not {encoding} ({error}); {_ENCODING_HINT}") from None
        if "\0" in text:
            raise CorpusError(
                f"{name} has NUL bytes, so it is not text or lacks a BOM; {_ENCODING_HINT}"
            )
        line_number += text.count("\n")
        text = text.removeprefix("\ufeff") if is_first else text
        if text := newline_decoder.decode(text, is_final):
            yield text


def _create_decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # also rejects binary codecs such as "hex"
    except LookupError:
        raise UsageError(
            f"unknown encoding {encoding!r}: give a name such as utf-8, cp1252 or shift_jis"
        ) from None
    return codecs.getincrementaldecoder(encoding)()


def read_text_blocks(path: StrPath | Location, encoding: str | None = None) -> Iterator[str]:
    """Yield the text of a file, gzipped or not, in blocks with "\\n" for every line ending."""
    location = Path(path) if isinstance(path, str | os.PathLike) else path
    with open_bytes(location) as stream:
        yield from decode_stream(stream, encoding, location.name)


def open_zip(source: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    """Open a zip file, unless it is damaged, encrypted or a decompression bomb."""
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, zipfile.BadZipFile) as error:
        raise CorpusError(f"cannot read {name} ({error}); fetch or save it again") from None
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise CorpusError(f"{name} has a password; unpack it first")
    size = source.stat().st_size if isinstance(source, Path) else source.seek(0, os.SEEK_END)
    _check_uncompressed_size(name, size, sum(member.file_size for member in members))
    return archive


def _check_uncompressed_size(name: str, compressed_size: int, uncompressed_size: int) -> None:
    limit = max(MAX_UNCOMPRESSED_BYTES, MAX_COMPRESSION_RATIO * compressed_size)
    if uncompressed_size > limit:
        raise CorpusError(
            f"{name} unpacks to over {limit // 10**6:,} MB, more than {MAX_COMPRESSION_RATIO} "
            "times its size; if you trust it, unpack it first"
        )


@contextmanager
def open_bytes(location: Location) -> Iterator[IO[bytes]]:
    """Open a file's uncompressed bytes as a seekable stream."""
    with ExitStack() as stack:
        try:
            try:
                stream: IO[bytes] = stack.enter_context(location.open("rb"))
            except OSError as error:
                cause = error.strerror or "no such file"
                raise CorpusError(f"cannot read {location}: {cause}") from None
            if not stream.seekable():
                import shutil
                import tempfile

                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
                stream.seek(0)
            if stream.read(2) == _GZIP_MAGIC:
                stream = stack.enter_context(_open_gzip(stream, location.name))
            stream.seek(0)
            yield stream
        except zlib.error, zipfile.BadZipFile:
            raise CorpusError(f"{location.name} is damaged or incomplete; fetch it again") from None


def _open_gzip(stream: IO[bytes], name: str) -> IO[bytes]:
    """Decompress once and discard the output, so that a bomb or a damaged file fails at once."""
    import gzip

    compressed_size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    uncompressed = gzip.GzipFile(fileobj=stream, mode="rb")
    try:
        while uncompressed.read(BLOCK_SIZE):
            _check_uncompressed_size(name, compressed_size, uncompressed.tell())
    except (gzip.BadGzipFile, EOFError) as error:
        raise zlib.error(error) from None
    return cast(IO[bytes], uncompressed)
