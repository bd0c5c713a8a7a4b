import json

import pytest

import wsd
from wsd.corpus import read_corpus

TEXT = "He caught a huge bass. She plays the bass guitar."
HEADER = "file,sentence,text,start,end,lemma,pos,sense,probability,context,context_start\n"


def read_examples(path):
    return [(e.sentence, e.word, e.span, e.lemma, e.pos, *e.senses) for e in read_corpus(path)]


@pytest.fixture(scope="module")
def frame():
    columns = ["text", "start", "end", "lemma", "pos", "sense", "name", "summary", "probability"]
    return wsd.annotate(TEXT).to_frame()[columns]


@pytest.mark.parametrize(
    "dropped",
    [
        [],
        ["start", "end"],
        ["name", "summary", "probability"],
        ["start", "end", "pos", "name", "summary", "probability"],
    ],
)
def test_a_table_without_its_sentences_is_rejected(frame, write_file, read_error, dropped):
    frame = frame.drop(columns=dropped)
    numbered = frame.assign(sentence=0)
    for source in [
        frame,
        frame.rename(columns={"lemma": "word"}),
        frame.to_dict("records"),
        frame.itertuples(),
        write_file("a.csv", frame.to_csv()),
        write_file("b.csv", numbered.to_csv(index=False)),
        write_file("b.jsonl", numbered.to_json(orient="records", lines=True)),
    ]:
        assert "add its sentence in a column named 'context'" in read_error(source)


def test_so_is_one_that_is_left_with_text_and_sense(read_error):
    rows = [{"text": "basses", "sense": "fish"}]
    assert read_error(rows, word="bass").startswith("item 0: 'text' holds only the word")


def test_a_short_sentence_among_real_ones_is_kept(write_file, read_rows):
    path = write_file("a.csv", "text,label\nbass,music\nA bass swam.,fish\n")
    assert [row[0] for row in read_rows(path, word="bass")] == ["bass", "A bass swam."]


def test_so_is_a_sentence_without_spaces(read_rows):
    assert (
        len(read_rows([{"text": "我今天买了一个很大的苹果", "label": "fruit"}], word="苹果")) == 1
    )


def test_offsets_count_in_the_whole_text(write_file):
    row = ["-", 7, "bass", 111, 115, "bass", "n", "fish", 0.9, "A bass ate bass.", 100]
    record = dict(zip(HEADER.strip().split(","), row, strict=True))
    expected = [("A bass ate bass.", "bass", (11, 15), "bass", "n", "fish")]
    assert read_examples(write_file("a.csv", HEADER + ",".join(map(str, row)))) == expected
    assert read_examples(write_file("a.jsonl", json.dumps(record))) == expected


@pytest.mark.parametrize("column", ["context", "sentence"])
def test_offsets_that_cannot_be_placed_are_not_used(column):
    row = {"text": "bass", "start": 50, "end": 54, "lemma": "bass", "sense": "a", column: "A bass."}
    assert read_examples([row]) == [("A bass.", "bass", None, "bass", None, "a")]


@pytest.mark.parametrize("sense", ["saw%1:06:00::", "saw.n.02"])
def test_a_corrected_sense_overrules_the_lemma_and_the_tag(write_file, sense):
    path = write_file("a.csv", f"{HEADER}-,0,saw,4,7,see,v,{sense},0.9,The saw cuts.,0")
    assert read_examples(path) == [("The saw cuts.", "saw", (4, 7), None, "n", "saw%1:06:00::")]


def test_a_sense_that_the_word_cannot_have_is_still_a_bad_row(write_file):
    path = write_file("a.csv", f"{HEADER}-,0,saw,4,7,see,v,bass%1:05:00::,0.9,The saw cuts.,0")
    with pytest.raises(wsd.CorpusError, match=r"line 2: .* a sense of another word"):
        read_examples(path)


@pytest.mark.parametrize("guard", ["", "'"])
@pytest.mark.parametrize("sign", "=+-@")
def test_the_guard_against_formulas_may_be_there_or_not(write_file, guard, sign):
    row = f"-,3,bass,17,21,bass,n,{guard}{sign}ve,0.9,{guard}{sign} bass bass,10"
    assert read_examples(write_file("a.csv", HEADER + row)) == [
        (f"{sign} bass bass", "bass", (7, 11), "bass", "n", f"{sign}ve")
    ]


def test_an_apostrophe_of_the_text_does_not_shift_the_row(write_file, read_error):
    row = "-,3,bass,18,22,bass,n,fish,0.9,'- bass bass,10"
    assert read_examples(write_file("a.csv", HEADER + row))[0][:3] == (
        "- bass bass",
        "bass",
        (7, 11),
    )
    assert "'pike' is not in its context" in read_error(
        write_file("a.csv", HEADER + row.replace("bass", "pike", 1))
    )


def test_a_short_first_row_is_judged_with_the_rows_after_a_bad_one(write_file, read_rows):
    text = "text,label\nBass!,fish\nWell, a bass,fish\nWe caught a bass.,fish\nI play bass.,music\n"
    rows = read_rows(write_file("a.csv", text), word="bass", errors="skip")
    assert [row[0] for row in rows] == ["Bass!", "We caught a bass.", "I play bass."]
