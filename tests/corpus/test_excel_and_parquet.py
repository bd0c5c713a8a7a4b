import datetime
import random
import shutil
import sys
import uuid
import zipfile

import pytest

from wsd.corpus import read_corpus
from wsd.errors import CorpusError, MissingDataError

openpyxl = pytest.importorskip("openpyxl")
pandas = pytest.importorskip("pandas")
pytest.importorskip("pyarrow")

HEADER = ["Sentence", "Word", "Sense"]
ROWS = [("Well, a “bass”\nswam.", "bass", "1"), ("She plays bass.", "bass", "2")]


def save_frame(frame, path):
    path.parent.mkdir(exist_ok=True)
    (frame.to_excel if path.suffix == ".xlsx" else frame.to_parquet)(path)
    return path


@pytest.fixture
def write_workbook(tmp_path):
    def write_workbook(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "old" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write_workbook


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_what_pandas_saves_is_read_alone_in_a_directory_or_in_a_zip(tmp_path, read_rows, name):
    frame = pandas.DataFrame(ROWS, columns=HEADER).astype({"Sense": "float32"}).assign(pos=None)
    path = save_frame(frame, tmp_path / "all" / name)
    assert read_rows(path) == read_rows(path.parent) == ROWS
    assert read_rows(shutil.make_archive(str(path.parent), "zip", path.parent)) == ROWS


def move_to_shared_strings(path, text):
    """Move a cell's text to the workbook's table of strings, where Excel itself keeps it."""
    names, sheet = openpyxl.xml.constants, "xl/worksheets/sheet2.xml"
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    inline = f't="inlineStr"><is><t>{text}</t></is>'
    assert inline in parts[sheet]
    parts[sheet] = parts[sheet].replace(inline, 't="s"><v>0</v>')
    parts["xl/sharedStrings.xml"] = (
        f'<sst xmlns="{names.SHEET_MAIN_NS}"><si><t>{text}</t></si></sst>'
    )
    entry = (
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{names.SHARED_STRINGS}"/></Types>'
    )
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", entry)
    with zipfile.ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)


@pytest.mark.parametrize("is_shared", [False, True])
def test_excels_escapes_are_undone_once(write_workbook, read_rows, is_shared):
    stored = "A bass_x000D_ and _x005F_x0041_ or x005F_."
    path = write_workbook(rows=[HEADER, [stored, "bass", "fish"]])
    if is_shared:
        move_to_shared_strings(path, stored)
    assert read_rows(path) == [("A bass\r and _x0041_ or x005F_.", "bass", "fish")]


def test_parquet_may_hold_tokens_and_several_senses(tmp_path, read_rows, read_error):
    frame = pandas.DataFrame({"tokens": [["a", "bass"]] * 2, "labels": [["fish", "food"], []]})
    path = save_frame(frame, tmp_path / "a.parquet")
    assert read_rows(path, word="bass", errors="skip") == [(("a", "bass"), "bass", "fish", "food")]
    assert read_error(path, word="bass").startswith("a.parquet, row 1: no sense is given")


def test_every_sheet_with_a_header_is_read_and_the_others_are_reported(write_workbook):
    path = write_workbook(
        help=[["Example"], ["Label each row."]],
        one=[["Bass, by Ann"], [], HEADER, ROWS[0], [], HEADER],
        two=[HEADER[::-1], ROWS[1][::-1]],
        old=[HEADER, ROWS[0]],
    )
    corpus = read_corpus(path)
    assert [(e.source, e.sentence) for e in corpus] == [
        ("a.xlsx, sheet 'one', row 4", ROWS[0][0]),
        ("a.xlsx, sheet 'two', row 2", ROWS[1][0]),
    ]
    assert corpus.passed_over == [
        "a.xlsx: the sheet 'old' is hidden",
        "a.xlsx: the sheet 'help' has no header such as sentence,word,sense",
    ]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (ROWS, "row 1: expected a header such as sentence,word,sense"),
        ([ROWS[1], HEADER], "row 1: an example above the header"),
        ([HEADER, ["A bass.", "bass", "#REF!"]], "row 2: no sense is given"),
        ([HEADER, ["A bass.", "bass", pandas.Timestamp(2020, 1, 2)]], "row 2: the sense is date"),
    ],
)
def test_a_bad_sheet_names_its_row(write_workbook, read_error, sheet, message):
    assert read_error(write_workbook(one=sheet)).startswith(f"a.xlsx, sheet 'one', {message}")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_named(write_file, read_error, name):
    assert name in read_error(write_file(name, b"PK\x03\x04\0"))


def test_parquet_names_its_missing_library(write_file, read_error, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    message = read_error(write_file("a.parquet", b"PAR1"), MissingDataError)
    assert message == "a.parquet needs pyarrow: run `pip install pyarrow`"


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_corrupted_bytes_raise_only_corpus_errors(tmp_path, read_rows, name):
    path = save_frame(pandas.DataFrame(ROWS, columns=HEADER), tmp_path / name)
    content, rng, error_count = path.read_bytes(), random.Random(0), 0
    for _ in range(200):
        corrupted = bytearray(content)
        corrupted[rng.randrange(len(content))] ^= 0xFF
        path.write_bytes(corrupted)
        try:
            read_rows(path)
        except CorpusError as error:
            assert name in str(error)
            error_count += 1
    assert error_count > 20


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_binary_format_needs_no_suffix(tmp_path, read_rows, name):
    path = save_frame(pandas.DataFrame(ROWS, columns=HEADER), tmp_path / "all" / name)
    path = path.rename(path.with_name("part-00000"))
    assert read_rows(path) == read_rows(path.parent) == ROWS


def test_a_merged_cell_applies_to_each_of_its_rows(write_workbook, read_rows):
    body = [["A bass.", "bass", "fish"], ["One bass."], ["My bass.", None, "music"]]
    path = write_workbook(one=[["Sentences"], HEADER, *body])
    book = openpyxl.load_workbook(path)
    for cell_range in ("A1:C1", "B3:B9", "C3:C4"):
        book["one"].merge_cells(cell_range)
    book.save(path)
    assert read_rows(path) == [
        ("A bass.", "bass", "fish"),
        ("One bass.", "bass", "fish"),
        ("My bass.", "bass", "music"),
    ]


def test_a_formula_with_no_saved_value_is_a_bad_row(write_workbook):
    rows = [HEADER, [*ROWS[0], "=1+1"], ["A bass.", "bass", "=C2"], ["=A2", "=B2", "=C2"]]
    corpus = read_corpus(write_workbook(one=rows), errors="skip")
    assert [example.sentence for example in corpus] == [ROWS[0][0]]
    assert [str(error).split(";")[0] for error in corpus.skipped] == [
        "a.xlsx, sheet 'one', row 3: the sense is a formula with no saved value",
        "a.xlsx, sheet 'one', row 4: the sentence is a formula with no saved value",
    ]


def test_a_distant_cell_does_not_exhaust_memory(write_workbook, read_error):
    book = openpyxl.load_workbook(path := write_workbook(one=[HEADER, *ROWS]))
    book["one"]["XFD1048576"] = "x"
    book.save(path)
    assert "span 1,048,576 rows and 16,384 columns" in read_error(path)


def test_a_document_may_be_a_date_and_an_id_a_uuid(write_workbook, tmp_path):
    date, identifier = datetime.date(2020, 1, 2), uuid.UUID(int=1)
    frame = pandas.DataFrame(ROWS[:1], columns=HEADER).assign(document=date, id=identifier)
    workbook_path = write_workbook(one=[list(frame), [*ROWS[0], date, str(identifier)]])
    for source in (frame, save_frame(frame, tmp_path / "a.parquet"), workbook_path):
        [example] = read_corpus(source)
        assert (example.document, example.id) == ("2020-01-02", str(identifier))
