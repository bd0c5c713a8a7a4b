import pytest

from wsd.corpus import Example, read_corpus


def test_each_tag_is_an_example_with_its_span(write_file):
    path = write_file(
        "a.txt", "Fish | Music\n\n The [ Bass | music ] man [sic] ate [sea bass|fish] [1]."
    )
    sentence, source = "The Bass man [sic] ate sea bass [1].", "a.txt, line 3"
    assert list(read_corpus(path).iter_unchecked()) == [
        Example(sentence, "Bass", "music", span=(4, 8), source=source),
        Example(sentence, "sea bass", "fish", span=(23, 31), source=source),
    ]


@pytest.mark.parametrize(
    "tag",
    [
        *("[bass|fish", "bass|fish]", "[bass | fish", "(bass|fish)", "[bass|fish|food]"),
        *("[bass]", "[bass/fish]", "[bass: fish]", "[bass|]", "[|fish]"),
    ],
)
def test_a_mistyped_tag_is_never_taken_for_text(write_file, read_rows, read_error, tag):
    path = write_file("a.txt", f"Play [bass|music].\nCatch a {tag} today.\n")
    assert read_error(path).startswith("a.txt, line 2: ")
    assert read_rows(path, errors="skip") == [("Play bass.", "bass", "music")]


def test_a_tag_may_be_empty_when_labels_are_optional(write_file, read_rows):
    assert read_rows(write_file("a.txt", "Play [bass|]."), labelled=False) == [
        ("Play bass.", "bass")
    ]


def test_text_without_tags_is_rejected(write_file, read_error):
    assert read_error(write_file("a.txt", "Play bass.")).startswith("a.txt is in no known format")


def test_a_mistyped_tag_is_caught_before_its_word_is_first_tagged(write_file, read_error):
    path = write_file("a.txt", "A [bass/fish] swam.\nPlay [bass|music].\n")
    assert read_error(path).startswith("a.txt, line 1: a broken tag")
