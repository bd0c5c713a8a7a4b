"""Corpora as feature vectors."""

import pytest

import wsd

ROWS = [
    ("The bass swam in lakes and a lake.", "bass", ["sea fish", "a:b"]),
    ("Bass!", "bass", "music"),
]


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({}, "lake:2 swim:1"),
        ({"lemmatize": False}, "lake:1 lakes:1 swam:1"),
        ({"window": 1, "stop_words": False}, "swim:1 the:1"),
        ({"window": 2, "language": None}, "in:1 swam:1 the:1"),
    ],
)
def test_each_label_of_each_row_is_a_line(options, features, tmp_path):
    wsd.write_vectors(ROWS, path := tmp_path / "vectors.txt", **options)
    assert path.read_text().splitlines() == [f"sea_fish {features}", f"a_b {features}", "music"]
