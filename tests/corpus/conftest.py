"""Small corpora, written on the spot."""

import pytest

from wsd.corpus import read_corpus
from wsd.errors import CorpusError


@pytest.fixture
def write_file(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def read_rows():
    """Read a corpus as (sentence, word, sense, ...) tuples."""

    def read_rows(source, **options):
        examples = read_corpus(source, **options).iter_unchecked()
        return [(example.sentence, example.word, *example.senses) for example in examples]

    return read_rows


@pytest.fixture
def read_error(read_rows):
    """Return the message with which a corpus is refused."""

    def read_error(source, error=CorpusError, **options):
        with pytest.raises(error) as caught:
            read_rows(source, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return read_error
