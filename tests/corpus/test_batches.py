"""`Corpus.iter_batches`, against expectations that are computed row by row."""

import csv
import io
import random
import sys
import tracemalloc

import pandas
import pytest

from wsd.corpus import Example, ExampleBatch, read_corpus
from wsd.corpus.example import BATCH_SIZE
from wsd.errors import CorpusError

HEADER = ("sentence", "word", "sense")


@pytest.fixture(params=["tuples", "dicts", "frame", "parquet", "csv", "tsv"])
def make_source(request, write_file, tmp_path):
    """Return a function from rows to a source, its location prefix and its first row number."""

    def make_source(rows):
        match request.param:
            case "tuples":
                return rows, "item", 0
            case "dicts":
                return [dict(zip(HEADER, row, strict=True)) for row in rows], "item", 0
            case "frame":
                return pandas.DataFrame(rows, columns=HEADER), "data frame, row", 0
            case "parquet":
                pandas.DataFrame(rows, columns=HEADER).to_parquet(tmp_path / "a.parquet")
                return tmp_path / "a.parquet", "a.parquet, row", 0
        text = io.StringIO()
        csv.writer(text, delimiter="," if request.param == "csv" else "\t").writerows(
            [HEADER, *rows]
        )
        return write_file("a.txt", text.getvalue()), "a.txt, line", 2

    return make_source


@pytest.mark.parametrize("seed", range(3))
def test_every_row_is_yielded_or_skipped_with_its_location(make_source, seed):
    rng = random.Random(seed)
    canonical = {"fish": "fish", "Fish": "fish", " 1.0": "1", "sea_bass.n.01": "bass%1:13:02::"}
    labels = ["fish", *rng.choices(list(canonical), k=2 * BATCH_SIZE + seed)]
    bad_indices = sorted({BATCH_SIZE - seed, *rng.sample(range(1, len(labels)), 5)})
    for index in bad_indices:
        labels[index] = rng.choice(["", "bass.n.99"])
    rows = [(f'A "bass", café no {i}', "bass", label) for i, label in enumerate(labels)]
    source, prefix, offset = make_source(rows)
    corpus = read_corpus(source, errors="skip", label_case="merge")
    assert [
        (batch.sentences[index], batch.senses[index], batch.get_source(index))
        for batch in corpus.iter_batches()
        for index in range(len(batch))
    ] == [
        (sentence, (canonical[label],), f"{prefix} {index + offset}")
        for index, (sentence, _, label) in enumerate(rows)
        if index not in bad_indices
    ]
    locations = [str(error).partition(":")[0] for error in corpus.skipped]
    assert locations == [f"{prefix} {index + offset}" for index in bad_indices]


def test_no_python_function_is_called_for_each_row(make_source):
    rows = [(f"A bass, no {i}.", "bass", ("fish", "music")[i % 2]) for i in range(40_000)]
    corpus, events = read_corpus(make_source(rows)[0]), []
    next(corpus.iter_batches())  # imports
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        row_count = sum(map(len, corpus.iter_batches()))
    finally:
        sys.setprofile(None)
    assert row_count == len(rows)
    assert events.count("call") < len(rows) / 5


def test_an_earlier_row_fails_first():
    rows = [("No fish.", "bass", "fish"), ("A bass.", "bass", "Fish"), ("A bass.", "bass", "")]
    with pytest.raises(CorpusError, match=r"^item 0: 'bass' does not occur"):
        list(read_corpus(rows))


def test_wordnet_labels_are_checked_only_in_english():
    [batch] = read_corpus([("A bass.", "bass", "bass.n.99")]).iter_batches(english=False)
    assert batch.senses == [("bass.n.99",)]


def test_unlabelled_pairs_have_no_senses_or_optional_columns():
    [batch] = read_corpus([("A bass.", "bass")], labelled=False).iter_batches()
    assert (batch.senses, batch.spans, batch.before) == ([()], None, None)


def test_examples_round_trip_through_columns():
    examples = [
        Example("A bass.", "bass", "fish", source="one"),
        Example(("My", "bass"), "bass", "music", span=(1, 2), before="Listen.", source="two"),
    ]
    batch = ExampleBatch.from_examples(examples)
    assert (batch.spans, batch.before, batch.after) == ([None, (1, 2)], [(), "Listen."], None)
    assert (len(batch), batch.get_source(1), batch.get_example(1)) == (2, "two", examples[1])
    assert list(batch.get_slice(1, 2)) == examples[1:]


def test_a_multi_line_cell_may_cross_a_chunk_boundary(write_file, read_rows):
    rows = [(f"A bass\nno {index}\nswam", "bass", "fish") for index in range(20_000)]
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *rows])
    assert read_rows(write_file("a.csv", text.getvalue())) == rows


def test_memory_does_not_grow_with_the_file(write_file):
    def measure_peak(row_count):
        path = write_file(
            "a.csv", "text,word,sense\n" + "We caught a big bass.,bass,fish\n" * row_count
        )
        corpus = read_corpus(path)
        tracemalloc.start()
        try:
            assert sum(map(len, corpus.iter_batches())) == row_count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure_peak(200_000) < 1.5 * measure_peak(40_000)
