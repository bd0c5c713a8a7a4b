from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest

from wsd.corpus import Example, read_corpus
from wsd.errors import UsageError

FISH = ("A bass.", "bass", "1")


@pytest.mark.parametrize(
    "item",
    [
        FISH,
        ["A bass.", " bass", 1],
        ("A bass.", "bass", np.int64(1)),
        ("A bass.", "bass", {"1"}),
        ("A bass.", "bass", SimpleNamespace(id="1")),
        np.array(FISH),
        {"Label": 1, "text": "A bass.", "word": "bass"},
        namedtuple("Row", "Index sense word sentence")(0, 1, "bass", "A bass."),
        Example("A bass.", "bass", 1),
    ],
)
def test_each_kind_of_item(item):
    assert list(read_corpus([item]).iter_unchecked()) == [Example(*FISH, source="item 0")]


def test_pairs(read_rows, read_error):
    assert read_rows([("A bass.", 1)], word="bass") == [FISH]
    assert read_rows([("A bass.", "bass")], labelled=False) == [FISH[:2]]
    assert read_error([FISH], UsageError, word="bass").startswith("item 0 already gives the word")


def test_an_iterator_can_be_read_twice():
    corpus = read_corpus(row for row in [FISH, FISH])
    assert len(list(corpus.iter_unchecked())) == len(list(corpus.iter_unchecked())) == 2


def test_an_example_with_a_source_is_kept_as_it_is():
    example = Example(*FISH, source="mine")
    assert next(read_corpus([example]).iter_unchecked()) is example


def test_nltk_senseval_instances():
    instance = SimpleNamespace(
        word="hard-a", position=1, context=["much", ("harder", "JJR")], senses=("HARD1",)
    )
    details = {"span": (1, 2), "lemma": "hard", "pos": "a", "source": "item 0"}
    assert list(read_corpus([instance]).iter_unchecked()) == [
        Example(("much", "harder"), "harder", "HARD1", **details)
    ]


@pytest.mark.parametrize(
    ("item", "problem"),
    [
        ("abc", "expected a (sentence, word, sense) tuple, a dict or an Example, not 'abc'"),
        (("A bass.", "bass"), "expected (sentence, word, sense), or (sentence, sense) with word="),
        (("A bass.", "bass", float("nan")), "no sense is given"),
        ((None, "bass", "fish"), "the sentence is empty"),
        (([("bass", "NN")], "bass", "fish"), "the sentence is [('bass', 'NN')]; give a string"),
        (Example("A bass.", "bass"), "no sense is given"),
    ],
)
def test_a_bad_item_is_named_by_its_index(read_rows, read_error, item, problem):
    assert read_error([FISH, item]).startswith(f"item 1: {problem}")
    assert read_rows([item, FISH], errors="skip") == [FISH]


@pytest.mark.parametrize("source", [None, 3, b"a.csv", {"sentence": []}, Example(*FISH)])
def test_other_objects_are_rejected(read_error, source):
    assert read_error(source, UsageError).startswith("cannot read a corpus from")


@pytest.mark.parametrize("nullable", [False, True])
def test_a_data_frame(nullable):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"Text": ["A bass.", None, "Bass"], "label": [1, None, None], "pos": [None, None, "n"]}
    )
    corpus = read_corpus(frame.convert_dtypes() if nullable else frame, word="bass", errors="skip")
    assert list(corpus.iter_unchecked()) == [Example(*FISH, source="data frame, row 0")]
    assert [str(error)[:27] for error in corpus.skipped] == ["data frame, row 2: no sense"]


def test_the_gaps_of_pandas_are_empty_cells():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"sentence": ["A bass."] * 2, "word": "bass", "sense": ["fish", pandas.NA]}
    ).assign(pos=pandas.NA, document=pandas.NaT)
    for source in (frame, frame.itertuples(), frame.iloc[:, :3].itertuples(False, None)):
        corpus = read_corpus(source, errors="skip")
        assert [(e.senses, e.pos, e.document) for e in corpus] == [(("fish",), None, None)]
        assert "1: no sense is given" in str(corpus.skipped[0])


@pytest.mark.parametrize("dtype", ["float32", "Float32", "Float64", "float64[pyarrow]"])
def test_labels_may_be_any_kind_of_float(read_rows, dtype):
    pandas = pytest.importorskip("pandas")
    labels = pandas.Series([1, 2, 1.1], dtype=dtype)
    frame = pandas.DataFrame({"sentence": "A bass.", "word": "bass", "sense": labels})
    assert [row[2] for row in read_rows(frame)] == ["1", "2", "1.1"]


def test_a_dask_data_frame(read_rows):
    dask = pytest.importorskip("dask.dataframe")
    columns = {"sentence": ["A bass.", "My bass."], "sense": ["fish", "music"], "pos": ["n", None]}
    assert read_rows(dask.from_dict(columns, npartitions=2), word="bass") == [
        ("A bass.", "bass", "fish"),
        ("My bass.", "bass", "music"),
    ]


def test_examples_are_read_alike_with_and_without_a_bad_one_among_them():
    examples = [
        Example(["a", "bass"], " bass ", [1.0, "1"], pos="n"),
        Example("A bass.", "bass", "fish", source="a.csv, line 2", document="d"),
    ]
    expected = [Example(("a", "bass"), "bass", "1", pos="n", source="item 0"), examples[1]]
    corpus = read_corpus([*examples, Example("A bass.", "bass")], errors="skip")
    assert list(read_corpus(examples)) == list(corpus) == expected
    assert [str(error).partition(";")[0] for error in corpus.skipped] == [
        "item 2: no sense is given"
    ]
