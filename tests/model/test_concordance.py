"""One word's uses, from Python and from the command."""

import csv
import io
import json
import pickle
from pathlib import Path

import pandas
import pytest

import wsd

FISH, MUSIC = "We caught two basses in the lake.", "She plays bass in a jazz band."
TEXT = f"{MUSIC} Nothing here. {FISH} The bass was grilled with lemon."


@pytest.fixture(scope="module")
def model(six_lines):
    return wsd.train(six_lines)


@pytest.fixture
def run_concordance(cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.wsd")
    Path("a.txt").write_text(TEXT)
    return lambda *arguments: cli("concordance", *arguments, "--model", "m.wsd")


def test_uses_are_grouped_with_the_commonest_sense_first(model):
    uses = model.concordance(TEXT, "bass")
    assert [(sense.id, count) for sense, count in uses.counts.items()] == [
        ("fish", 2),
        ("music", 1),
    ]
    assert [(p.text, p.start) for p in uses] == [("basses", 59), ("bass", 83), ("bass", 10)]
    assert uses.to_frame()["sentence"].tolist() == [2, 3, 0]
    assert list(pickle.loads(pickle.dumps(uses))) == list(uses)


def test_the_default_model_finds_what_annotate_does():
    assert set(wsd.concordance(TEXT, "bass")) == set(wsd.annotate(TEXT, words=["bass"]))


BANKS = "She opened a bank account. It was a savings bank. He sat on the bank."


def test_a_use_inside_a_multiword_has_that_multiwords_sense():
    uses = wsd.concordance(BANKS, "bank")
    assert list(uses) == [p for p in wsd.annotate(BANKS) if "bank" in p.text]
    assert uses.to_frame()[["lemma", "keyword"]].values.tolist() == [
        ["bank_account", "bank"],
        ["savings_bank", "bank"],
        ["bank", "bank"],
    ]
    frame = wsd.concordance("A goose egg. Two geese.", "geese").to_frame()
    assert frame[["lemma", "keyword"]].values.tolist() == [["goose_egg", "goose"], ["goose"] * 2]


@pytest.mark.parametrize(
    ("senses", "expected"),
    [
        (["money", "money", "river"], ["money", "money", "river"]),
        (
            ["bank%1:14:00::", "depository_financial_institution.n.01", "bank.n.01"],
            ["bank%1:14:00::", "bank%1:14:00::", "bank%1:17:01::"],
        ),
    ],
)
def test_a_corrected_multiword_row_is_an_example_of_the_keyword(tmp_path, senses, expected):
    wsd.concordance(BANKS, "bank").save(path := tmp_path / "bank.csv")
    examples = list(wsd.read_corpus(path))
    assert [example.word for example in examples] == ["bank account", "savings bank", "bank"]
    pandas.read_csv(path).assign(sense=senses).to_csv(path, index=False)
    examples = list(wsd.read_corpus(path))
    assert [(e.sentence[slice(*e.span)], *e.senses) for e in examples] == [
        ("bank", sense) for sense in expected
    ]
    model = wsd.train(path)
    assert model.training.examples == 3
    assert model.disambiguate("They opened an account at a bank.", "bank").sense.id == expected[0]


def test_a_corrected_split_verb_is_an_example_of_the_keyword_in_its_second_piece():
    frame = wsd.concordance("They took the cost into account.", "account").to_frame()
    [example] = wsd.read_corpus(frame.assign(sense="consideration"))
    assert (frame["text"][0], example.word, example.span) == ("took", "account", (24, 31))


def test_rows_keep_their_order_and_files_across_blocks(model, monkeypatch):
    monkeypatch.setattr("wsd.text.blocks.BLOCK_SIZE", 200)
    uses = model.concordance({"a": f"{TEXT}\n\n" * 4, "b": FISH, "c": MUSIC}, "bass")
    frame = uses.to_frame()
    assert frame["file"].tolist() == [*"a" * 8, "b", *"a" * 4, "c"]
    assert frame[list(uses[0].to_dict())].to_dict("records") == [p.to_dict() for p in uses]


def test_texts_paths_and_directories_are_named(model, tmp_path):
    (page := tmp_path / "a.html").write_text(f"<p>{FISH}<script>bass</script>")
    for texts, names in [
        (FISH, ["-"]),
        (page, [str(page)]),
        (tmp_path, [str(page)]),
        (iter([FISH, page, "", FISH]), ["text 0", str(page), "text 3"]),
        (pandas.Series([FISH]), ["text 0"]),
        ({1990: FISH, "later": FISH}, ["1990", "later"]),
    ]:
        assert model.concordance(texts, "bass").to_frame()["file"].tolist() == names


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (__file__, "give Path"),
        ([FISH, None], "text 1 is None"),
        ([FISH.split()], "text 0 is"),
        (io.StringIO(FISH), "not StringIO"),
        (pandas.DataFrame({"bass": [FISH]}), "not DataFrame"),
        (FISH.encode(), "not bytes"),
        (Path("missing.txt"), "no such file"),
    ],
)
def test_what_is_not_a_text_is_refused(model, texts, message):
    with pytest.raises(wsd.UsageError, match=message):
        model.concordance(texts, "bass")


def test_a_word_that_does_not_occur_gives_an_empty_result(model):
    uses = model.concordance("Nothing here.", "bass")
    assert (str(uses), uses.to_frame().shape) == ("bass: 0 uses", (0, 14))
    assert uses.format_output("jsonl") == "" and uses.format_output("csv").count("\n") == 1


@pytest.mark.parametrize(
    ("format", "suffix"), [("table", "txt"), ("html", "html"), ("csv", "csv"), ("jsonl", "jsonl")]
)
def test_save_writes_what_the_command_prints(run_concordance, model, format, suffix):
    model.concordance(Path("a.txt"), "bass").save(f"out.{suffix}")
    printed = Path(f"out.{suffix}").read_text("utf-8")
    assert run_concordance("bass", "a.txt", "--format", format) == (0, printed, "")


def test_options_may_come_before_the_files_and_a_pipe_needs_none(run_concordance, run):
    expected = run_concordance("bass", "a.txt", "--lines", 1)[1]
    assert run_concordance("bass", "--lines", 1, "a.txt")[1] == expected
    assert (
        run("wsd", "concordance", "bass", "--lines=1", "--model=m.wsd", input=TEXT).stdout
        == expected
    )


def test_only_what_is_shown_is_limited(run_concordance):
    Path("a.txt").write_text("".join(f"We caught a bass {n} yards out. " for n in range(600)))
    shown = run_concordance("bass", "a.txt", "--lines", 3)[1]
    assert "fish: 3 of 600 uses" in shown
    assert [line.split("] ")[1].split()[0] for line in shown.splitlines()[-3:]] == [
        "0",
        "200",
        "400",
    ]
    assert run_concordance("bass", "a.txt")[1].count("[bass]") == 20
    assert run_concordance("bass", "a.txt", "--format", "html")[1].count("<mark>") == 500
    table = run_concordance("bass", "a.txt", "--format", "csv")[1]
    objects = map(json.loads, run_concordance("bass", "a.txt", "--format", "jsonl")[1].splitlines())
    rows = list(csv.DictReader(io.StringIO(table)))
    assert len(rows) == 600 and rows == [
        {k: str(v or 0) for k, v in o.items()} | {"pos": ""} for o in objects
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trout a.txt", "no senses for 'trout'"),
        ("bass a.txt b.txt", "b.txt: no such file"),
        ("bass a.txt --lines -1", "0 or more"),
        ("bass a.txt --lines 5 --format csv", "holds every use"),
    ],
)
def test_an_error_is_one_line(run_concordance, arguments, message):
    status, out, err = run_concordance(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
