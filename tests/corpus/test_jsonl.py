import json

import pytest

RECORDS = [
    {"Text": "He caught a bass.", "target": "bass", "label": 0, "notes": {"by": None}},
    {"tokens": ["Play", "bass"], "word": "bass", "senses": ["music", "guitar"]},
]
LINES = [json.dumps(record) for record in RECORDS]
ROWS = [("He caught a bass.", "bass", "0"), (("Play", "bass"), "bass", "music", "guitar")]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\n" + ",\n\n".join(LINES) + "\n",
        "".join(LINES),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_objects_however_they_are_laid_out(write_file, read_rows, text):
    assert read_rows(write_file("bass.txt", text)) == ROWS


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"text": "bass"', "not valid JSON: expecting ',' delimiter"),
        ('["bass", "bass", "fish"]', "expected an object with sentence, word and sense"),
        ('{"text": "bass", "word": "bass"}', "no 'sense' among the fields ('text', 'word')"),
        ('{"text": "bass", "word": "bass", "sense": null}', "no sense is given"),
        ('{"text": "bass", "word": "bass", "sense": {}}', "the sense is {}; give a string"),
        ('{"text": 3, "word": "bass", "sense": "a"}', "the sentence is 3; give a string"),
        ('{"text": "bass", "sense": "a", "sense": "b"}', "the key 'sense' is there twice"),
        ('{"text": "bass", "word": "bass", "sense": "a", "span": [1]}', "the span is [1]"),
        pytest.param("[" * 100_000, "the JSON is nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_invalidates_no_other(
    write_file, read_rows, read_error, line, problem
):
    path = write_file("a.jsonl", "\n".join([LINES[0], line, LINES[1]]))
    assert read_error(path).startswith(f"a.jsonl, line 2: {problem}")
    assert read_rows(path, errors="skip") == ROWS


def test_an_array_names_the_line_of_a_bad_object(write_file, read_error):
    assert read_error(write_file("a.json", f"[\n{LINES[0]},\n\n{{}}\n]")).startswith(
        "a.json, line 4: no "
    )
    assert "is the file cut short?" in read_error(write_file("b.json", f"[\n{LINES[0]},\n"))
