import csv
import io
import random

import pytest

from wsd.corpus import Example, file, read_corpus
from wsd.errors import UsageError

HEADER = "sentence,word,sense\n"
FISH, MUSIC = ("He caught a bass.", "bass", "fish"), ("Well, play bass.", "bass", "music")
BODY = 'He caught a bass.,bass,fish\n"Well, play bass.",bass,music\n'


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        HEADER + BODY.rstrip(),
        HEADER + BODY + "\x1a",
        "Text, Target Word ,LABEL\n" + BODY,
        "context,keyword,meaning\n" + BODY,
        "sentence,lemma,senses\n" + BODY,
        "Sentences\nBass, by Ann, May\n,,\n\n" + HEADER + BODY + ",,\n  \n",
        "sentence,word,sense,,\n" + BODY.replace("\n", ",,\n"),
        HEADER + BODY.replace("\n", "\n\ufeff" + HEADER, 1),
        "sep=;\nsentence;word;sense\nHe caught a bass.;bass;fish\nWell, play bass.;bass;music\n",
        "sentence\tword\tsense\nHe caught a bass.\tbass\tfish\nWell, play bass.\tbass\tmusic\n",
        HEADER + ' He caught a bass. , bass\u00a0, fish\n "Well, play bass." , bass, music\u200b\n',
        ',sense,word,text,note\n0,fish,bass,He caught a bass.\n1,music,bass,"Well, play bass.",x\n',
    ],
)
@pytest.mark.parametrize("name", ["bass.csv", "bass.txt"])
def test_tables_as_people_save_them(write_file, read_rows, text, name):
    assert read_rows(write_file(name, text)) == [FISH, MUSIC]


def test_optional_columns(write_file):
    path = write_file(
        "bass.csv",
        "id,sentence,word,sense,occurrence,start,end,Part of speech,lemma,doc\n"
        "7,Bass or bass,bass,1,1.0,,,NN,bass,d1\n"
        "8, Two basses,basses,2,NA,5,11,,,\n",
    )
    first = {"occurrence": 1, "pos": "NN", "lemma": "bass", "document": "d1"}
    assert list(read_corpus(path).iter_unchecked()) == [
        Example("Bass or bass", "bass", "1", id="7", source="bass.csv, line 2", **first),
        Example(" Two basses", "basses", "2", span=(5, 11), id="8", source="bass.csv, line 3"),
    ]


def test_only_wordnet_keys_are_split_at_semicolons(write_file, read_rows):
    path = write_file(
        "a.csv", HEADER + "bass,bass,bass%1:13:01::;bass%1:13:02::\nbass,bass,fish;food\n"
    )
    assert read_rows(path) == [
        ("bass", "bass", "bass%1:13:01::", "bass%1:13:02::"),
        ("bass", "bass", "fish;food"),
    ]


def test_a_file_about_one_word(write_file, read_rows, read_error):
    path = write_file("a.csv", "text,label\nHe caught a bass.,fish\n")
    assert read_rows(path, word="bass") == [FISH]
    assert read_error(path) == (
        "a.csv, line 1: no 'word' among the fields ('text', 'label'); "
        "add or rename one, or give the word with word= (--word)"
    )
    assert "already gives the word" in read_error(
        write_file("b.csv", HEADER), UsageError, word="bass"
    )


def test_labels_may_be_optional(write_file, read_rows):
    path = write_file("a.csv", "sentence\nHe caught a bass.\n")
    assert read_rows(path, word="bass", labelled=False) == [FISH[:2]]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (HEADER + '"Nice bass" he said,bass,fish', '"Nice bass" he said'),
        (HEADER + 'A 12" bass,bass,fish', 'A 12" bass'),
        (HEADER + '"A ""big"" bass",bass,fish', 'A "big" bass'),
        (
            HEADER + '"A bass, a pike, 1,000 eels\r\nand me",bass,fish',
            "A bass, a pike, 1,000 eels\nand me",
        ),
        ('sentence\tword\tsense\n"Nice bass\tbass\tfish', '"Nice bass'),
    ],
)
def test_quotes_in_a_sentence(write_file, read_rows, text, sentence):
    assert read_rows(write_file("a.csv", text)) == [(sentence, "bass", "fish")]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("Well, a bass,bass,fish", '4 cells under 3 headers; put "double quotes" around a cell'),
        ('"A bass,bass,fish', "a quote is not closed"),
        ('A bass,bass,"fish', "a quote is not closed"),
        ('"Well, bass" he said,bass,fish', "stray quotes"),
        ("A bass,bass,", "no sense is given"),
        ("A bass,bass", "no sense is given"),
        ("A bass,,fish", "the word is empty"),
        (",bass,fish", "the sentence is empty"),
    ],
)
def test_a_bad_row_is_named_and_invalidates_no_other(
    write_file, read_rows, read_error, row, problem
):
    path = write_file("a.csv", f"{HEADER}{row}\n{BODY}")
    assert read_error(path).startswith(f"a.csv, line 2: {problem}")
    assert read_rows(path, errors="skip") == [FISH, MUSIC]


def test_two_stray_quotes_do_not_swallow_the_rows_between(write_file, read_rows, read_error):
    path = write_file(
        "a.csv", HEADER + '"A bass,bass,fish\nMy bass,bass,music\nbass 12",bass,music\n'
    )
    assert read_error(path).startswith("a.csv, line 2: a quote is not closed")
    assert [row[0] for row in read_rows(path, errors="skip")] == ["My bass", 'bass 12"']


def test_lines_are_counted_through_cells_with_line_breaks(write_file, read_error):
    path = write_file("a.csv", HEADER + '"A\nbass",bass,fish\n\nA bass,bass,\n')
    assert read_error(path).startswith("a.csv, line 5: no sense")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY, "line 1: expected a header such as sentence,word,sense, found 'He caught a bass."),
        ("sentence,word,sense,Sense\n", "line 1: both 'sense' and 'Sense' could be the sense"),
        ("sentence,text,word,sense\n", "line 1: both 'sentence' and 'text' could be the sentence"),
        ("sentence,word,tag\n", "line 1: no 'sense' among the fields ('sentence', 'word', 'tag')"),
        (BODY + HEADER + BODY, "line 1: an example above the header on line 3"),
        ("text,word,sense,occurrence\nbass,bass,a,-1\n", "line 2: the occurrence is '-1'"),
    ],
)
def test_unclear_tables_are_rejected(write_file, read_error, text, message):
    assert read_error(write_file("a.csv", text)).startswith(f"a.csv, {message}")


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_ten_megabyte_cell(write_file, read_rows, gap):
    sentence = ("a bass, " * 124 + "so long" + gap) * 10_000 + "bass"
    assert read_rows(write_file("a.csv", f'{HEADER}"{sentence}",bass,fish\n')) == [
        (sentence, "bass", "fish")
    ]


def test_a_line_over_the_limit_is_rejected(write_file, read_error, monkeypatch):
    monkeypatch.setattr(file, "MAX_RECORD_LENGTH", 1000)
    path = write_file("a.csv", HEADER + "bass " * 300)
    assert read_error(path) == "a.csv, line 2: the line is over 1,000 characters long; split it up"


def test_rows_after_an_unclosed_quote_are_parsed_a_bounded_number_of_times(write_file, monkeypatch):
    row_count, parsed_lines, make_reader = 500, [], csv.reader

    def record_lines(lines):
        for line in lines:
            parsed_lines.append(line)
            yield line

    monkeypatch.setattr(
        csv, "reader", lambda lines, **options: make_reader(record_lines(lines), **options)
    )
    corpus = read_corpus(write_file("a.csv", HEADER + BODY + 'a","b\n' * row_count), errors="skip")
    assert (len(list(corpus.iter_unchecked())), len(corpus.skipped)) == (2, row_count)
    # Scanning from each row to the end of the file would parse 125,000 lines.
    assert row_count <= len(parsed_lines) < 6 * row_count


def test_the_field_size_limit_of_the_csv_module_is_unchanged(write_file):
    sentence = "a bass, " * 1_000 + "bass"
    path = write_file("a.csv", f'{HEADER}"{sentence}",bass,fish\n')
    previous_limit = csv.field_size_limit(4)
    try:
        examples = iter(read_corpus(path))
        assert (next(examples).sentence, csv.field_size_limit()) == (sentence, 4)
    finally:
        csv.field_size_limit(previous_limit)


@pytest.mark.parametrize("span", ["12,16", "13,17", "11,15"])
def test_a_span_that_cuts_its_word_is_a_bad_row(write_file, read_rows, read_error, span):
    path = write_file(
        "a.csv", f"sentence,word,sense,start,end\nHe caught a bass there,bass,fish,{span}"
    )
    if span == "12,16":
        assert read_rows(path) == [("He caught a bass there", "bass", "fish")]
    else:
        covered = "ass " if span == "13,17" else " bas"
        assert read_error(path).startswith(
            f"a.csv, line 2: the span covers {covered!r}, not 'bass'"
        )


@pytest.mark.parametrize(
    "table",
    [
        "word,sentence,sense,notes\nbass,We saw the bass, then grilled it,fish",
        "word,sentence,sense,notes\nbass,We saw the bass, then grilled it,fish,",
        "word,sentence,sense,pos\nbass,We saw the bass, pike,fish",
        "word,sentence,sense,notes\nbass,We saw the bass etc., then grilled it,fish",
        "word,sentence,sense,notes\nbass,The bass cost 1,000 dollars,fish",
        "word;sentence;sense;notes\nbass;We saw the bass; then grilled it;fish",
        "word,sense,sentence,notes\nbass,fish,We saw the bass, then grilled it",
        "sense,word,sentence,notes\nfish, bass, We saw the bass, then grilled it.",
        "sentence,sense,word,notes\nWe saw the bass, then grilled it,fish,bass",
        "word,sentence,sense,notes\nbass,A bass.,fish\nbass,We saw the bass,then grilled it,fish",
    ],
)
def test_an_unquoted_comma_cannot_shift_cells_into_a_spare_column(write_file, read_error, table):
    line = table.count("\n") + 1
    assert read_error(write_file("a.csv", table)).startswith(f"a.csv, line {line}: '")


@pytest.mark.parametrize(
    "row",
    [
        "bass,We saw the bass,sea fish,checked",
        "bass, We saw the bass, sea fish, checked by Ann.",
        "bass,We saw the bass., sea fish,checked",
        'bass,"We saw the bass, twice", sea fish,checked',
        "bass,We saw the bass, sea fish",
    ],
)
def test_a_spare_column_may_be_filled_or_spaced(write_file, read_rows, row):
    assert read_rows(write_file("a.csv", f"word,sentence,sense,notes\n{row}"))[0][2] == "sea fish"


@pytest.mark.parametrize("seed", range(20))
def test_a_well_quoted_table_with_spare_columns_is_read_whole(write_file, read_rows, seed):
    rng = random.Random(seed)
    cells = {
        "word": ["bass"],
        "sentence": ["a bass", "A bass, 1,000 eels", "bass no 7", "The bass swam."],
        "sense": ["fish", "sea fish", "low voice"],
        "notes": ["", "checked by Ann.", "odd, but right", "100"],
    }
    records = [{name: rng.choice(some) for name, some in cells.items()} for _ in range(20)]
    text = io.StringIO()
    writer = csv.DictWriter(text, rng.sample([*cells, "guess"], 5))
    writer.writeheader()
    writer.writerows(record | {"guess": record["sense"]} for record in records)
    expected = [(record["sentence"], "bass", record["sense"]) for record in records]
    assert read_rows(write_file("a.csv", text.getvalue())) == expected


def test_whole_numbers_are_one_label_however_they_are_written(write_file, read_rows):
    written = ["1", "1.0", "2.00", "-1.0", "10", "1.1", "1.10", "v1.0"]
    path = write_file("a.csv", HEADER + "".join(f"A bass.,bass,{label}\n" for label in written))
    assert [row[2] for row in read_rows(path)] == ["1", "1", "2", "-1", "10", "1.1", "1.10", "v1.0"]


@pytest.mark.parametrize(
    ("sentence", "given", "expected"), [("-A bass.", "4,8", (3, 7)), ("'-A bass.", "3,7", (4, 8))]
)
def test_a_span_follows_a_formula_guard_that_was_added_or_removed(
    write_file, sentence, given, expected
):
    path = write_file("a.csv", f"sentence,word,sense,start,end\n{sentence},bass,fish,{given}")
    assert [example.span for example in read_corpus(path)] == [expected]
