import json

import pytest

from wsd.corpus.glossary import Entry, read_glossary
from wsd.errors import CorpusError, UsageError

ENTRIES = [("RA", "arthritis", "a disease, of joints"), ("RA", "atrium", "")]
BODY = 'RA,arthritis,"a disease, of joints"\nRA,atrium,\n'


def read_entries(source):
    return [(entry.word, entry.sense, entry.definition) for entry in read_glossary(source)]


@pytest.mark.parametrize(
    "header",
    [
        "word,sense,definition",
        "Term, Meaning, Description",
        "Abbreviation,Long form,Gloss",
        "Our terms\n\nacronym,expansion,meaning",
        "term,label,meaning",
    ],
)
@pytest.mark.parametrize("name", ["terms.csv", "terms.txt"])
def test_headers_as_people_type_them(write_file, header, name):
    assert read_entries(write_file(name, f"{header}\n{BODY}".encode("utf-16"))) == ENTRIES


def test_every_kind_of_table_gives_the_same_entries(write_file, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(ENTRIES, columns=["word", "sense", "definition"]).replace("", None)
    frame.to_excel(tmp_path / "a.xlsx")
    frame.to_parquet(tmp_path / "a.parquet")
    records = frame.to_dict("records")
    for source in [
        frame,
        records,
        tmp_path / "a.xlsx",
        tmp_path / "a.parquet",
        write_file("a.tsv", frame.to_csv(sep="\t")),
        write_file("a.jsonl", "\n".join(map(json.dumps, records))),
        {"RA": {"arthritis": "a disease, of joints", "atrium": None}},
    ]:
        assert read_entries(source) == ENTRIES


def test_without_senses_the_definition_is_the_label(write_file):
    assert read_glossary(write_file("a.csv", "term,definition\nseal,a marine mammal\n")) == [
        Entry("seal", "a marine mammal", "a marine mammal", "a.csv, line 2")
    ]


def test_a_dict_may_give_a_list_of_senses_or_one():
    assert read_entries({"RA": ["a", "b"], "MS": "c"}) == [
        ("RA", "a", ""),
        ("RA", "b", ""),
        ("MS", "c", ""),
    ]


def test_a_repeated_sense_keeps_all_its_definitions(write_file):
    path = write_file("a.csv", "word,sense,gloss\nRA,a,\nRA,a,one\nRA,a,one\nRA,a,two\n")
    assert read_entries(path) == [("RA", "a", "one; two")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY, "a.csv, line 1: expected a header such as word,sense,definition"),
        ("word,notes\nRA,a", "a.csv, line 1: no 'sense' among the fields"),
        ("word,sense\nRA,", "a.csv, line 2: 'RA' has no sense"),
        ("word,sense\nRA,a, b", "a.csv, line 2: 3 cells under 2 headers"),
        ("word,gloss,notes\nRA,a disease, of joints", "a.csv, line 2: 'of joints' seems to belong"),
        ("MS,sclerosis\nword,sense\nRA,a", "a.csv, line 1: an example above the header"),
        ("word,sense\n", "no entries in a.csv"),
    ],
)
def test_a_bad_glossary_names_its_line(write_file, text, message):
    with pytest.raises(CorpusError) as caught:
        read_entries(write_file("a.csv", text))
    assert str(caught.value).startswith(message)


def test_other_objects_are_rejected():
    with pytest.raises(CorpusError, match="the glossary's 'RA': 'RA' has no sense"):
        read_entries({"RA": []})
    with pytest.raises(UsageError, match="cannot read a glossary from list"):
        read_entries(["RA"])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("word", ["RA", "term"])
def test_a_json_file_may_map_words_to_senses(write_file, indent, word):
    glossary = {word: ["arthritis", "atrium"], "seal": {"animal": "a mammal"}, "MS": "sclerosis"}
    assert read_entries(write_file("a.json", json.dumps(glossary, indent=indent))) == [
        (word, "arthritis", ""),
        (word, "atrium", ""),
        ("seal", "animal", "a mammal"),
        ("MS", "sclerosis", ""),
    ]


def test_one_json_object_with_a_word_is_one_entry(write_file):
    path = write_file("a.jsonl", '{"word": "RA", "sense": "atrium"}')
    assert read_entries(path) == [("RA", "atrium", "")]


def test_labels_that_differ_only_in_case_follow_label_case(write_file):
    path = write_file("a.csv", "word,sense,gloss\nbass,Fish,one\nseal,fish,\nbass,fish,two\n")
    with pytest.raises(CorpusError, match=r"line 4: .*'fish'.* from 'Fish' \(a.csv, line 2\)"):
        read_glossary(path)
    merged, kept = (read_glossary(path, label_case=mode) for mode in ("merge", "keep"))
    assert [(e.sense, e.definition) for e in merged] == [("Fish", "one; two"), ("fish", "")]
    assert [entry.sense for entry in kept] == ["Fish", "fish", "fish"]


def test_a_sheet_without_a_header_is_reported(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["word", "sense"])
    book.active.append(["RA", "atrium"])
    book.create_sheet("more").append(["MS", "sclerosis"])
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="a.xlsx: the sheet 'more' has no header"):
        assert read_entries(tmp_path / "a.xlsx") == [("RA", "atrium", "")]
