import gzip
import shutil

import pytest

from wsd.corpus import Example, read_corpus
from wsd.errors import UsageError

CSV = "sentence,word,sense\nA bass.,bass,fish\n"


@pytest.fixture
def mixed_directory(write_file, tmp_path):
    write_file("all/a.csv", CSV)
    write_file("all/more/b.txt.gz", gzip.compress(b"Play [bass|music]."))
    write_file("all/no_suffix", CSV.replace("fish", "food"))
    for name in ["README", "readme.txt", "notes.md", ".a.csv", "~$a.csv", "a.csv.bak", "LICENSE"]:
        write_file(f"all/{name}", "Write tags like [word|sense].")
    write_file("all/plot.png", b"\x89PNG\0\0")
    return tmp_path / "all"


@pytest.fixture
def coarsewsd_directory(write_file, tmp_path):
    for word in ["bass", "seal"]:
        write_file(
            f"coarse/{word}/classes_map.txt", f'{{"0": "{word}_animal", "1": "{word}_other"}}'
        )
        write_file(f"coarse/{word}/train.data.txt", f"1\ta {word} swam\n0\t{word} it\n")
        write_file(f"coarse/{word}/train.gold.txt", "0\n1\n")
        write_file(f"coarse/{word}/test.data.txt", f"1\tthe {word}\n")
        write_file(f"coarse/{word}/test.gold.txt", "1\n")
    write_file("coarse/wn_mappings.tsv", "word\tclass\n")
    return tmp_path / "coarse"


def test_a_directory_may_mix_formats_with_other_files(mixed_directory):
    assert [
        (example.source, *example.senses)
        for example in read_corpus(mixed_directory).iter_unchecked()
    ] == [
        ("a.csv, line 2", "fish"),
        ("more/b.txt.gz, line 1", "music"),
        ("no_suffix, line 2", "food"),
    ]


def test_what_is_ignored_is_reported(mixed_directory, write_file):
    write_file("all/lost.key", "bass.n bass.1 fish")
    reasons = dict(line.split(": ") for line in read_corpus(mixed_directory).passed_over)
    assert reasons == {
        **dict.fromkeys([".a.csv", "~$a.csv"], "it is hidden, or belongs to the system"),
        **dict.fromkeys(
            ["LICENSE", "README", "notes.md", "plot.png", "readme.txt"],
            "it holds no examples in a known format",
        ),
        "a.csv.bak": "it is a backup of a.csv",
        "lost.key": "it holds answers, and no corpus beside it takes them",
    }


def test_no_file_that_holds_examples_is_dropped_for_its_name(write_file, tmp_path, read_rows):
    for word in ["bank", "notice", "license"]:
        write_file(
            f"all/{word}.jsonl", f'{{"sentence": "A {word}.", "word": "{word}", "sense": "a"}}'
        )
    write_file("all/citation/rows.csv", CSV.replace("bass", "citation"))
    write_file("all/__more__/rows.md", "A [seal|animal].")
    write_file("all/install.txt", "Notes\nMore notes\nThey [install|fit] it.")
    write_file("all/readme.tsv", CSV.replace(",", "\t"))
    write_file("all/orphan.csv.bak", CSV.replace("bass", "orphan"))
    write_file("all/rose.gold.txt", "A [rose|colour].")
    words = ["seal", "bank", "citation", "install", "license", "notice", "orphan", "bass", "rose"]
    assert [row[1] for row in read_rows(tmp_path / "all")] == words
    assert read_corpus(tmp_path / "all").passed_over == []


@pytest.mark.parametrize("quoted", [CSV, "Tag it so: He caught a [bass|fish].\n"])
def test_a_readme_that_quotes_an_example_is_no_corpus(write_file, tmp_path, read_rows, quoted):
    write_file("all/a.csv", CSV)
    write_file("all/README.md", f"# Fish\n\nRows look like this:\n\n```\n{quoted}```\n")
    write_file("all/report.html", "<!DOCTYPE html><svg><text>A<br>bass</text></svg>")
    assert len(read_rows(tmp_path / "all")) == 1


def test_a_linked_directory_is_read_and_a_broken_link_is_an_error(
    mixed_directory, write_file, read_rows, read_error
):
    (mixed_directory / "linked").symlink_to(write_file("elsewhere/c.csv", CSV).parent)
    assert len(read_rows(mixed_directory)) == 4
    (mixed_directory / "gone").symlink_to("nowhere")
    assert read_error(mixed_directory).startswith("gone: it cannot be read (its link is broken)")


def test_a_zip_file_is_a_directory(mixed_directory, read_rows):
    assert read_rows(
        shutil.make_archive(str(mixed_directory), "zip", mixed_directory)
    ) == read_rows(mixed_directory)


def test_a_link_back_to_the_directory_is_not_followed(mixed_directory, read_rows):
    (mixed_directory / "loop").symlink_to(mixed_directory)
    assert len(read_rows(mixed_directory)) == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("c.txt", "c.txt is in no known format"),
        ("c.xls", "c.xls is a spreadsheet; save it as .xlsx or CSV"),
    ],
)
def test_a_file_that_may_hold_examples_is_not_ignored(
    mixed_directory, write_file, read_rows, read_error, name, message
):
    write_file(f"all/{name}", "A bass,bass,fish")
    assert read_error(mixed_directory).startswith(message)
    assert len(read_rows(mixed_directory, errors="skip")) == 3


def test_one_key_file_cannot_answer_a_directory(mixed_directory, read_error):
    assert "holds several" in read_error(
        mixed_directory, UsageError, keys=mixed_directory / "a.csv"
    )


def test_a_coarsewsd_word_reads_its_training_split(coarsewsd_directory, read_rows):
    first, _ = read_corpus(coarsewsd_directory / "bass").iter_unchecked()
    assert first == Example(
        ("a", "bass", "swam"), "bass", "bass_animal", span=(1, 2), source="train.data.txt, line 1"
    )
    assert read_rows(coarsewsd_directory / "seal/test.data.txt") == [
        (("the", "seal"), "seal", "seal_other")
    ]
    assert read_rows(coarsewsd_directory) == read_rows(coarsewsd_directory / "bass") + read_rows(
        coarsewsd_directory / "seal"
    )


@pytest.mark.parametrize("name", ["bass_3", "bass-10", "my data"])
def test_a_coarsewsd_word_is_the_one_that_the_lines_index(coarsewsd_directory, read_rows, name):
    assert {
        row[1]
        for row in read_rows((coarsewsd_directory / "bass").rename(coarsewsd_directory / name))
    } == {"bass"}


def test_a_coarsewsd_token_spelled_otherwise_has_the_word_as_its_lemma(
    coarsewsd_directory, write_file
):
    write_file("coarse/bass/train.data.txt", "1\ttwo basses\n0\tBass it\n")
    corpus = read_corpus(coarsewsd_directory / "bass")
    assert [(e.word, e.lemma) for e in corpus.iter_unchecked()] == [
        ("basses", "bass"),
        ("bass", None),
    ]
    assert [line.split(":")[0] for line in corpus.passed_over] == ["test.data.txt"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train.gold.txt", "0\n", "train.data.txt and train.gold.txt differ in length"),
        ("train.gold.txt", "0\n1\n1\n", "train.data.txt and train.gold.txt differ in length"),
        ("train.gold.txt", "0\n7\n", "train.gold.txt, line 2: class '7' is not in classes_map.txt"),
        (
            "train.data.txt",
            "2\ta bass\n",
            "train.data.txt, line 1: '2' is not the index of a token",
        ),
        ("classes_map.txt", "0 fish", "classes_map.txt is not a JSON object"),
    ],
)
def test_coarsewsd_files_must_agree(
    coarsewsd_directory, write_file, read_error, name, text, message
):
    write_file(f"coarse/bass/{name}", text)
    assert read_error(coarsewsd_directory / "bass").startswith(message)
