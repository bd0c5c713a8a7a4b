import re
from dataclasses import replace

import numpy as np
import pytest

from wsd.lexicon.lexicon import load_lexicon

# For each dtype in a safetensors header, another of the same size.
OTHER_DTYPES = {b"U8": b"I8", b"I8": b"U8", b"U16": b"I16", b"I16": b"U16", b"F16": b"U16"}
OTHER_DTYPES |= {b"I32": b"F32", b"F32": b"I32", b"I64": b"U64", b"F64": b"I64", b"U32": b"I32"}


@pytest.fixture
def iter_dtype_edits(tmp_path):
    """Yield copies of a model file, each with one tensor's dtype changed."""

    def iter_copies(path):
        data, copy = path.read_bytes(), tmp_path / "edited.wsd"
        header = data[: 8 + int.from_bytes(data[:8], "little")]
        matches = [m for m in re.finditer(rb'"dtype":"(\w+)"', header) if m[1] in OTHER_DTYPES]
        assert len(matches) > 3
        copy.write_bytes(data)
        for match in matches:
            with copy.open("r+b") as file:
                start, end = match.span(1)
                file.write(header[:start] + OTHER_DTYPES[match[1]] + header[end:])
            yield copy

    return iter_copies


@pytest.fixture(scope="session")
def retrained_lexicon():
    """The installed lexicon, with embeddings in another space and of other dimensions."""
    installed = load_lexicon()
    words, senses = installed.word_vectors, installed.sense_vectors
    topic_size = words.topics.shape[1]
    topic, local = np.arange(topic_size)[:7:-1], np.arange(len(words.projection_scales))[:3:-1]
    columns = np.concatenate([topic, topic_size + local])
    embeddings = replace(
        installed.embeddings,
        word_vectors=replace(
            words,
            topics=words.topics.take(topic, axis=1),
            projection=words.projection.take(local, axis=1),
            projection_scales=words.projection_scales[local],
            mean_context=words.mean_context[columns],
            edition=words.edition + 1,
        ),
        sense_vectors=replace(senses, vectors=senses.vectors.take(columns, axis=1)),
        idioms=None,
        edition=installed.embeddings.edition + 1,
    )
    return replace(installed, embeddings=embeddings, installed_embeddings=embeddings)
