import subprocess
import sys

import pytest

from wsd.corpus import read_corpus
from wsd.errors import CorpusError, TargetNotFoundError, UsageError

HEADER = "sentence,word,sense\n"
APPLES = [("Apple sued.", "Apple", "Apple"), ("Eat apples.", "apples", "apple")]


def test_importing_loads_no_reader():
    heavy = "csv", "gzip", "xml", "chardet", "nltk", "wsd.corpus.table_formats"
    code = f"import sys, wsd.corpus; print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_corpus_is_returned_as_it_is(read_error):
    corpus = read_corpus(APPLES)
    assert read_corpus(corpus) is corpus
    assert "errors= (--skip-bad-rows) has no effect" in read_error(
        corpus, UsageError, errors="skip"
    )


def test_rows_are_checked_and_skipped_afresh_on_each_pass(write_file):
    path = write_file(
        "bass.csv", HEADER + "We fished.,bass,fish\nA bass.,bass,\nA bass.,bass,fish\n"
    )
    with pytest.raises(CorpusError, match=r"^bass.csv, line 2: .*bass"):
        list(read_corpus(path))
    corpus = read_corpus(path, errors="skip")
    for _ in range(2):
        assert [example.source for example in corpus] == ["bass.csv, line 4"]
        assert [str(error)[:16] for error in corpus.skipped] == [
            "bass.csv, line 2",
            "bass.csv, line 3",
        ]
    assert corpus.name == "bass.csv"


def test_a_caller_may_check_rows_itself():
    corpus = read_corpus([("We fished.", "bass", "fish")])
    [example] = corpus.iter_unchecked()
    with pytest.raises(CorpusError, match=r"^item 0: no bass$"):
        corpus.reject_row(example.source, TargetNotFoundError("no bass"))


def test_labels_that_differ_only_in_case(read_rows, read_error):
    assert read_error(APPLES, errors="skip") == (
        "item 1: the label 'apple' of 'apples' differs only in case from 'Apple' (item 0); "
        "choose label_case='merge' or 'keep' (--label-case)"
    )
    assert [row[2] for row in read_rows(APPLES, label_case="merge")] == ["Apple", "Apple"]
    assert [row[2] for row in read_rows(APPLES, label_case="keep")] == ["Apple", "apple"]
    assert len(read_rows([("bass", "bass", "Animal"), ("seal", "seal", "animal")])) == 2


@pytest.mark.parametrize("text", ["", "\n\n", HEADER])
def test_an_empty_corpus_is_an_error(write_file, read_error, text):
    path = write_file("a.csv", text)
    assert read_error(path) == read_error(path, format="csv")
    assert read_error(path).startswith("no examples in a.csv")


def test_skipping_every_row_is_an_error():
    with pytest.raises(CorpusError, match=r"every row of .* is bad, starting with item 0"):
        list(read_corpus([("We fished.", "bass", "fish")], errors="skip"))


def test_a_missing_file_is_an_error_at_once():
    with pytest.raises(CorpusError, match=r"there is no file or folder 'absent.csv'"):
        read_corpus("absent.csv")


def test_format_overrides_the_name(write_file, read_rows):
    assert read_rows(write_file("a.csv", "A [bass|fish]."), format="inline") == [
        ("A bass.", "bass", "fish")
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"word": "bass"}, "word= (--word) has no effect on the inline format"),
        ({"keys": __file__}, "keys= (--keys) has no effect on the inline format"),
        ({"format": "xls"}, "unknown corpus format 'xls': choose from csv, tsv, jsonl, excel"),
        ({"errors": "ignore"}, "errors must be 'raise' or 'skip'"),
        ({"label_case": "lower"}, "label_case (--label-case) must be 'merge' or 'keep'"),
        ({"word": " "}, "word= (--word) must be a word"),
    ],
)
def test_useless_options_are_rejected(write_file, read_error, options, message):
    assert read_error(write_file("a.txt", "A [bass|fish]."), UsageError, **options).startswith(
        message
    )


@pytest.mark.parametrize("source", [APPLES, "semcor"])
def test_only_files_have_an_encoding(read_error, source):
    assert "encoding= (--encoding) has no effect" in read_error(
        source, UsageError, encoding="utf-8"
    )
