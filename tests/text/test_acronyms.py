"""Definitions of acronyms in running text."""

import pytest

from wsd.text.acronyms import find_definition_before, find_definitions
from wsd.text.blocks import make_packed_doc


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mean arterial pressure (MAP) fell.", {"MAP": "mean arterial pressure"}),
        ("The MAP (mean arterial pressure) fell.", {"MAP": "mean arterial pressure"}),
        ("An electrocardiogram (ECG; 12 leads)", {"ECG": "electrocardiogram"}),
        ("the Centers for Disease Control (CDC)", {"CDC": "Centers for Disease Control"}),
        ("two access points (APs)", {"AP": "access points"}),
        ("the right atrium [RA]", {"RA": "right atrium"}),
        ("the RA [right atrium]", {"RA": "right atrium"}),
        ("the right atrium (“RA”)", {"RA": "right atrium"}),
        ("the right\n\natrium (RA)", {}),
        ("the rate of unemployment in cities (US)", {}),
        ("It was high. Rates (HR) rose.", {}),
        ("a heart rate (see below)", {}),
    ],
)
def test_a_definition_spells_out_its_acronym(text, expected):
    assert {found.acronym: found.long_form for found in find_definitions(text)} == expected


def list_long_forms(*texts):
    doc = make_packed_doc(list(texts))
    tokens = range(len(doc.starts))
    return [doc.long_forms[token] for token in tokens if doc.get_text(token) in ("HR", "HRs")]


def test_a_definition_holds_from_its_own_acronym_until_the_next():
    text = "HR, heart rate (HR), HRs. Ask human resources (HR). HR"
    expected = ["", *["heart rate"] * 2, *["human resources"] * 2]
    assert list_long_forms(text) == expected
    offsets = [offset for offset in range(len(text)) if text.startswith("HR", offset)]
    assert [find_definition_before(text, offset + 1, "HR") for offset in offsets] == expected


def test_a_definition_does_not_reach_another_document():
    assert list_long_forms("heart rate (HR)", "HR", "heart rate", "(HR)") == ["heart rate", "", ""]
