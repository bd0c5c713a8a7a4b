import gzip
import io
import os
import random
import threading
import tracemalloc

import pytest

from wsd.corpus import decoding
from wsd.corpus.decoding import BLOCK_SIZE, decode_bytes, decode_stream, read_text_blocks
from wsd.errors import CorpusError, UsageError

TEXT = "The café’s bass\nis “loud”.\n"


def read_text(path, encoding=None):
    return "".join(read_text_blocks(path, encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_usual_ways_of_saving_give_the_same_text(write_file, encoding, newline, pack):
    assert (
        read_text(write_file("a.txt", pack(TEXT.replace("\n", newline).encode(encoding)))) == TEXT
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(write_file, encoding):
    text = "He caught a bass.\n" * 200_000 + TEXT
    assert read_text(write_file("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_may_straddle_two_blocks(write_file, shift, encoding):
    text = "a" * shift + "🐟" * BLOCK_SIZE
    assert read_text(write_file("a.txt", text.encode(encoding))) == text


def test_short_utf8_is_never_taken_for_windows_1252(write_file):
    words = "café año Él ¿qué? Straße it’s — São être déjà €5 ½ über 匠烤 окунь a bass 12"
    rng = random.Random(0)
    for _ in range(300):
        text = " ".join(rng.choices(words.split(), k=rng.choice([2, 5, 20])))
        assert read_text(write_file("a.txt", text)) == text


@pytest.mark.parametrize("text", ["é", "Ça été déçu où ÇÀ ÉTÉ", "þú átt ást ½ ¿ñ?", "CAFÉ’S é"])
def test_windows_1252_may_be_short_and_dense(write_file, text):
    assert read_text(write_file("a.txt", text.encode("cp1252"))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("before", [0, BLOCK_SIZE - 8, 5 * BLOCK_SIZE])
def test_standard_input_is_read_like_a_file(encoding, before):
    text = "a" * before + TEXT
    assert "".join(decode_stream(io.BytesIO(text.encode(encoding)))) == text


@pytest.mark.parametrize(
    ("rows", "encoding"),
    [
        ("Złamał zamek w drzwiach.,zamek,lock", "cp1250"),
        ("Příliš žluťoučký kůň.,kůň,horse", "cp1250"),
        ("Он открыл замок ключом.,замок,lock", "cp1251"),
        ("魚を釣った。,魚,fish", "shift_jis"),
        ("我喜欢吃苹果。,苹果,fruit", "gbk"),
        ("Le pêcheur a attrapé un bar près de la jetée.,bar,poisson", "mac_roman"),
        ("The café’s “bass” is naïve.,bass,fish", "mac_roman"),
        ("He’s a bass.,bass,voice", "cp1252"),
        ("A bass—a fish.,bass,fish", "cp1252"),
        ("A naïve bass – yes.,bass,fish", "cp1252"),
        ("It cost £5 for a bass.,bass,fish", "cp1252"),
    ],
)
@pytest.mark.parametrize("english_row_count", [0, 5_000])
def test_legacy_encodings_are_detected(rows, encoding, english_row_count):
    text = "sentence,word,sense\r\n" + "He caught a bass.,bass,fish\r\n" * english_row_count + rows
    assert decode_bytes(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["café", "It’s", "Złamał", "Он открыл замок", "魚を釣った。"])
@pytest.mark.parametrize("line_count", [1, 9_000])
def test_a_stray_byte_in_utf8_is_located(text, line_count):
    prefix = b"He caught a bass.\n" * line_count + text.encode()
    expected = f"a.txt, line {line_count + 1}: not utf-8; byte 0x92 at offset {len(prefix)} is"
    with pytest.raises(CorpusError, match=expected):
        decode_bytes(prefix + b"\x92s bass\n", name="a.txt")


@pytest.mark.parametrize("line_count", [1, 100_000])
def test_utf8_after_windows_1252_is_rejected(line_count):
    data = TEXT.encode("cp1252") + b"He caught a bass.\n" * line_count + "café".encode()
    with pytest.raises(CorpusError, match=f"line {line_count + 3}: UTF-8, but other bytes"):
        decode_bytes(data)


def test_a_named_encoding_is_obeyed(write_file):
    assert read_text(write_file("a.txt", "окунь".encode("koi8-r")), "koi8-r") == "окунь"
    assert read_text(write_file("b.txt", TEXT.encode("utf-8-sig")), "utf-8") == TEXT
    with pytest.raises(UsageError, match="unknown encoding 'klingon'"):
        read_text(write_file("c.txt", TEXT), "klingon")


def test_a_change_of_encoding_names_its_line(write_file):
    path = write_file("a.txt", TEXT.encode() * 50_000 + TEXT.encode("cp1252"))
    with pytest.raises(CorpusError, match=r"a.txt, line 100001: not utf-8; .*\(--encoding\)"):
        read_text(path)


@pytest.mark.parametrize("content", ["bass".encode("utf-16-le"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_what_is_not_recognisable_text_is_rejected(write_file, content):
    with pytest.raises(CorpusError, match="has NUL bytes, so it is not text or lacks a BOM"):
        read_text(write_file("a.txt", content))


def test_a_missing_or_truncated_file_is_named(write_file, tmp_path):
    with pytest.raises(CorpusError, match=r"cannot read .*a.txt: No such file"):
        read_text(tmp_path / "a.txt")
    with pytest.raises(CorpusError, match=r"a.gz is damaged or incomplete"):
        read_text(write_file("a.gz", gzip.compress(TEXT.encode())[:-6]))


def test_a_gzip_bomb_is_rejected_on_opening(write_file, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_UNCOMPRESSED_BYTES", 2_000_000)
    path = write_file("a.gz", gzip.compress("é\n".encode() * 1_000_000))
    with pytest.raises(CorpusError, match="unpacks to over 2 MB"):
        next(read_text_blocks(path))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT.encode("cp1252")], daemon=True).start()
    assert read_text(pipe) == TEXT


def test_memory_is_flat(write_file):
    read_text(write_file("warm.txt", TEXT.encode("cp1252")))
    path = write_file(
        "a.txt", (b"He caught a bass. " * 50 + b"\n") * 20_000 + TEXT.encode("cp1252")
    )
    tracemalloc.start()
    lines = sum(block.count("\n") for block in read_text_blocks(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert lines == 20_002
    assert peak < 3_000_000
