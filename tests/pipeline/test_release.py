"""The finder gives release e4a72a6's targets, apart from the differences listed here."""

from pathlib import Path

DIRECTORY = Path(__file__).with_name("release")
# The text at a target, and its (lemmas, part of speech) in the release and now.
INTENDED_DIFFERENCES = {
    "courses.com, or ": (("course", "n"), None),  # a bare domain
    "mark in the chat": (("mark", "n"), None),  # a handle
    "smile: if you ge": (("smile", "n"), None),  # an emoji code
    "las dos y vamos ": (("la", "n"), None),  # a Spanish sentence
    "pie.\n\nFrom a sci": (("pie", "n"), None),
}


def parse_targets(table):
    return {spans: tuple(word) for spans, *word in (row.split("\t") for row in table.splitlines())}


def test_the_targets_are_the_releases(run):
    text = (DIRECTORY / "sample.txt").read_text(encoding="utf-8")
    expected = parse_targets((DIRECTORY / "targets.tsv").read_text(encoding="utf-8"))
    actual = parse_targets(run("python", DIRECTORY / "record.py", check=True).stdout)
    assert len(expected) == 997
    differences = {
        text[int(spans.partition(":")[0]) :][:16]: (expected.get(spans), actual.get(spans))
        for spans in expected.keys() | actual.keys()
        if expected.get(spans) != actual.get(spans)
    }
    assert differences == INTENDED_DIFFERENCES
