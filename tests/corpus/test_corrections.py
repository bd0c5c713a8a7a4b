"""Our own output, corrected in a spreadsheet and trained on."""

import csv
import io

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd
from wsd.display.columns import Column
from wsd.display.records import format_csv

SENTENCES = [
    "= The bass is loud; =1+1 bass.",
    "- a bass and a bass",
    "bass",
    'The "bass" at the café was “nice”, and\nthen a bass\nbass swam by 湖 🐟.',
    "'Tis true that 1,000 bass swam.",
    "2.",
]
TEXT = "\n\n  ".join(SENTENCES)


def read_labels(source):
    return [(e.sentence, e.span, e.senses) for e in wsd.read_corpus(source)]


def get_expected_labels(predictions):
    """Work out each example from the text itself."""
    starts = {TEXT.index(f"  {sentence}") + 2: sentence for sentence in SENTENCES[1:]}
    starts[0] = SENTENCES[0]
    firsts = [max(start for start in starts if start <= p.start) for p in predictions]
    return [
        (starts[first], (p.start - first, p.end - first), (p.sense.id,))
        for p, first in zip(predictions, firsts, strict=True)
    ]


@pytest.fixture
def table(cli, write_file):
    """Return what a command prints for the text as CSV."""
    return lambda *command: cli(*command, write_file("text.txt", TEXT), "--format", "csv")[1]


def parse_cells(table):
    return list(csv.reader(io.StringIO(table)))


def test_predictions_are_the_same_corpus_in_every_form(cli, write_file, table):
    for found, command in [
        (wsd.annotate(TEXT), ["annotate"]),
        (wsd.concordance(TEXT, "bass"), ["concordance", "bass"]),
    ]:
        lines = cli(*command, write_file("text.txt", TEXT), "--format", "jsonl")[1]
        sources = [found, list(found), found.to_frame(), write_file("a.jsonl", lines)]
        sources += [
            write_file("a.csv", table(*command)),
            write_file("b.csv", found.to_frame().to_csv()),
        ]
        assert all(read_labels(source) == get_expected_labels(found) for source in sources)
        assert len({wsd.train(source).signature for source in sources}) == 1


def test_released_columns_come_first_and_only_a_concordance_has_a_byte_order_mark(table):
    columns = "file,sentence,text,start,end,lemma,pos,sense,name,summary,probability"
    assert table("annotate").startswith(f"{columns},context,context_start\n")
    assert table("concordance", "bass").startswith(f"\ufeff{columns},context,context_start,keyword")
    assert table("concordance", "loud").startswith(columns)


def as_libreoffice_reads(cell):
    """It takes some words for values, and keeps the apostrophe before a formula."""
    if cell in ("true", "false"):
        return cell == "true"
    try:
        return float(cell.replace(",", ""))
    except ValueError:
        return cell


@pytest.mark.parametrize("unassigned", [None, 0, 0xF100])
def test_a_workbook_saved_from_the_csv(table, tmp_path, unassigned):
    """Opened as Windows-1252, its unassigned bytes stay as they are, or move up in LibreOffice."""
    text = table("annotate")
    if unassigned is not None:
        text = "".join(
            bytes([byte]).decode("cp1252", "ignore") or chr(unassigned + byte)
            for byte in text.encode()
        )
    book = openpyxl.Workbook()
    for row in parse_cells(text):
        book.active.append(list(map(as_libreoffice_reads, row)))
    assert "f" not in {cell.data_type for row in book.active for cell in row}  # no formula
    book.save(tmp_path / "a.xlsx")
    whole = get_expected_labels(wsd.annotate(TEXT))
    assert read_labels(tmp_path / "a.xlsx") == [(s.replace("2.", "2"), *rest) for s, *rest in whole]


def test_a_csv_saved_with_semicolons_and_windows_line_ends(table, write_file):
    out = io.StringIO(newline="\r\n")
    rows = [
        [c.upper() if c == "true" else c for c in row] for row in parse_cells(table("annotate"))
    ]
    csv.writer(out, delimiter=";", lineterminator="\n").writerows(rows)
    assert read_labels(write_file("a.csv", out.getvalue())) == get_expected_labels(
        wsd.annotate(TEXT)
    )


def test_text_that_was_garbled_in_the_document_stays_so():
    text = "The cafÃ© had a bass bass."
    assert read_labels(wsd.concordance(text, "bass"))[0][0] == text


@given(st.lists(st.sampled_from([*"=-',;\" \t\n\x1b\x85é湖", "\r\n", " bass ", " a bass "])))
def test_each_row_finds_its_own_occurrence_again(tmp_path_factory, parts):
    found = wsd.concordance("".join([*parts, " a bass"]), "bass")
    found.save(path := tmp_path_factory.getbasetemp() / "any.csv", overwrite=True)
    for example, p in zip(wsd.read_corpus(path), found, strict=True):
        earlier = p.sentence[: p.start - p.sentence_start].count("bass")
        assert example.sentence[: example.span[1]].count("bass") == earlier + 1
    assert "\x1b" not in path.read_text("utf-8")


def test_a_cell_with_a_semicolon_is_quoted_since_a_spreadsheet_may_cut_there():
    records = {"context": Column(["a;=1+1"]), "sense": Column(["=x"])}
    assert format_csv(records) == '"a;=1+1",\'=x\n'


def test_corrections_to_keys_names_and_own_labels():
    text = "I saw her at the party. The saw cut the plank. He sharpened two saws."
    frame = wsd.concordance(text, "saw").to_frame().sort_values("start")
    assert frame["lemma"].iloc[0] == "see"
    keys = ["see%2:39:00::", "saw.n.02", "saw%1:06:00::"]
    assert [senses for *_, senses in read_labels(frame.assign(sense=keys))] == [
        ("see%2:39:00::",),
        *[("saw%1:06:00::",)] * 2,
    ]
    model = wsd.train(frame.assign(sense=["looked", "tool", "tool"]))
    assert [sense.id for sense in model.senses("saw")] == ["looked", "tool"]
    assert model.annotate("We see them.") == []


@pytest.mark.parametrize("sense", ["turn_off%2:35:00::", "switch_off.v.01", "stop"])
def test_the_first_piece_of_a_split_word_stands_for_its_lemma(sense):
    row = {"text": "turned", "start": 13, "end": 19, "lemma": "turn_off", "sense": sense}
    row |= {"context": "We turned the lights off.", "context_start": 10}
    [example] = wsd.read_corpus([row])
    assert (example.word, example.lemma, example.span) == ("turn off", "turn_off", (3, 9))
    assert wsd.train([row]).training.examples == 1


def test_the_results_of_a_batch_with_tokens_and_gaps(write_file):
    tokens = ("In", "New York", "a", "bass", "ate", "bass", ".")
    items = [
        wsd.Example(tokens, "bass", occurrence=1),
        ("No fish.", "bass"),
        ("Two geese", "goose"),
    ]
    found = wsd.disambiguate_many(items, errors="none")
    for source in (
        found,
        found.to_frame(),
        write_file("a.csv", found.to_frame().to_csv(index=False)),
    ):
        assert [row[:2] for row in read_labels(source)] == [(tokens, (5, 6)), ("Two geese", (4, 9))]


def test_a_frame_of_windows_text_survives_a_file(write_file):
    text = "A\r\nbig\r\nfat\r\nold\r\nbass bass"
    frame = pandas.DataFrame([wsd.disambiguate(text, "bass").to_dict()])
    assert read_labels(write_file("a.csv", frame.to_csv()))[0][:2] == (text, (18, 22))


def test_a_long_passage_is_not_repeated_on_every_row():
    tokens = ["We", "caught", "a", "bass", "in", "the", "lake", "."] * 500
    found = wsd.disambiguate_many(
        wsd.Example(tokens, "bass", span=(n, n + 1)) for n in range(3, 4_000, 80)
    )
    for example in wsd.read_corpus(found):
        assert example.sentence[slice(*example.span)] == ("bass",)
        assert 80 <= len(example.sentence) <= 250
    [example] = wsd.read_corpus([wsd.disambiguate(" ".join(tokens), "bass", occurrence=250)])
    assert example.sentence[slice(*example.span)] == "bass"
    assert 1_400 < len(example.sentence) <= 1_500 and set(example.sentence.split()) == set(tokens)
