"""The senses on offer, the order of the lines, and the estimate."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import wsd
from wsd.label.records import Answer
from wsd.label.senses import SHORTCUT_KEYS, assign_keys
from wsd.label.session import compute_wilson_interval, estimate_accuracy


def get_definitions(client):
    return {sense["label"]: sense["definition"] for sense in client.get()["senses"]}


def test_wordnets_senses_have_their_definitions(create_client, read_labels, nltk_data):
    client = create_client("--pos", "n")
    assert len(get_definitions(client)) == 8
    assert get_definitions(client)["bass%1:07:01::"] == "the lowest part of the musical range"
    client.submit_answer("bass.n.08")
    assert list(read_labels().values()) == ["bass%1:05:00::"]
    assert len(get_definitions(create_client())) == 9


def test_a_glossary_gives_the_senses(create_client, tmp_path):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("word,sense,definition\nbass,fish,a perch\nbass,music,\nbank,river,\n")
    client = create_client("--glossary", glossary)
    assert get_definitions(client) == {"fish": "a perch", "music": ""}


@pytest.mark.parametrize(
    ("word", "options"),
    [("florp", []), ("banco", ["--language", "none"]), ("bass", ["--no-wordnet"])],
)
def test_senses_can_be_named_along_the_way(word, options, create_client):
    client = create_client(
        *options, word=word, text=f"Un {word} de peces. El {word} abre. Otro {word} más."
    )
    assert get_definitions(client) == {}
    (
        client.submit_answer(" big  one "),
        client.submit_answer("Big One"),
        client.submit_answer("other"),
    )
    assert [(s["label"], s["count"]) for s in client.get()["senses"]] == [
        ("big one", 2),
        ("other", 1),
    ]


@pytest.mark.parametrize("label", ["=1+1", " ", "N/A", "a\x1bb", "bass.n.99", "x" * 201])
def test_an_invalid_label_is_refused(label, create_client, corpus):
    client = create_client()
    assert client.post_answer(client.get()["line"], label).status_code == 422
    assert not corpus.exists()


def test_review_lists_the_newest_first_and_filters(create_client):
    client = create_client("--no-wordnet")
    given = [
        client.submit_answer("a"),
        client.submit_answer(skip="unsure"),
        client.submit_answer("b"),
        client.submit_answer("a"),
    ]

    def list_indices(**query):
        ids = [state["saved"]["id"] for state in given]
        return [ids.index(row["id"]) for row in client.get("review", **query)["rows"]]

    assert (list_indices(), list_indices(limit=1), list_indices(sense="a")) == (
        [3, 2, 1, 0],
        [3],
        [3, 0],
    )
    assert 1 not in list_indices(disagreements="")
    assert (list_indices(sense="unsure"), list_indices(text="trombone")) == ([1], [])


def test_review_finds_the_answer_that_the_model_disagrees_with(create_client, corpus, bass_csv):
    corpus.write_text(bass_csv.read_text())
    client = create_client(text="We hooked a bass and a trout in the lake.")
    client.submit_answer("music")
    rows = client.get("review", disagreements="", text="We hooked a bass and")["rows"]
    assert [(row["label"], row["prediction"]) for row in rows] == [("music", "fish")]
    client.submit_answer("fish", line=rows[0])
    assert client.get("review", disagreements="", text="We hooked a bass and")["rows"] == []


def test_spot_checks_are_blind_regular_and_survive_a_restart(create_client, corpus, bass_csv):
    gold = {example.sentence: example.senses[0] for example in wsd.read_corpus(bass_csv)}
    client, lines = create_client("--no-wordnet", text="\n\n".join(gold)), []
    for _ in range(40):
        lines.append(line := client.get()["line"])
        sentence = line["left"] + line["written"] + line["right"]
        client.submit_answer(next(sense for text, sense in gold.items() if sentence in text))
    assert [line["blind"] for line in lines] == [False, False, False, True] * 10
    assert not any(line["probabilities"] for line in lines[3::4])
    with corpus.open(encoding="utf-8-sig") as file:
        right = sum(row["sense"] == row["blind_guess"] for row in csv.DictReader(file))
    found = client.get()["estimate"]
    assert (found["correct_count"], found["check_count"]) == (right, 10)
    assert create_client().get()["estimate"] == found


def test_a_model_that_cannot_know_the_answers_gets_no_credit(create_client):
    client = create_client("--no-wordnet", text=" ".join(f"A bass number {n}." for n in range(30)))
    client.label_all(lambda sentence: sentence)  # each sense is new, so no guess can be right
    assert client.get()["estimate"]["correct_count"] == 0


def test_the_estimate_counts_the_later_checks_and_no_other_lines():
    checks = {f"{n:03}": Answer("a", guess="a" if n >= 60 else "b") for n in range(100)}
    found = estimate_accuracy({"999": Answer("a")} | dict(reversed(checks.items())))
    assert (found.correct_count, found.check_count) == (40, 50)
    assert estimate_accuracy(dict(list(checks.items())[:4])) is None


@given(st.integers(0, 200), st.integers(1, 200))
def test_the_interval_is_wilsons(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert compute_wilson_interval(right, right + wrong) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_glossary_is_merged_with_the_corpus_across_case(create_client, corpus, tmp_path):
    corpus.write_text("sentence,word,sense\nA bass swam.,bass,fish\n")
    glossary = tmp_path / "terms.csv"
    glossary.write_text("word,sense,definition\nbass,Fish,a perch\nBASS,music,\nbasses,voice,\n")
    client = create_client("--glossary", glossary)
    assert get_definitions(client) == {"fish": "a perch", "music": "", "voice": ""}
    assert client.submit_answer("Fish")["saved"]["label"] == "fish"


def test_encoding_applies_to_the_glossary(create_client, tmp_path):
    (glossary := tmp_path / "terms.csv").write_text("word,sense\nbass,ryba č\n", "cp1250")
    client = create_client("--glossary", glossary, "--encoding", "cp1250")
    assert get_definitions(client) == {"ryba č": ""}


def test_senses_in_use_come_first_and_keep_their_keys(create_client):
    options = {"word": "bank", "text": "A bank. The bank. My bank."}
    client = create_client(**options)
    wordnet_keys = client.get_keys()
    client.submit_answer("river"), client.submit_answer("money")
    assert client.get_keys() == [("river", "i"), ("money", "j"), *wordnet_keys]
    assert create_client(**options).get_keys() == [("river", "i"), ("money", "j")]


def test_keys_survive_a_corrected_name_a_sort_and_a_restart(create_client, corpus):
    client = create_client("--no-wordnet")
    first, *_ = [client.submit_answer(label)["saved"] for label in ("fsh", "music", "voice")]
    client.submit_answer("fish", line=first)
    expected = [("fish", "1"), ("music", "2"), ("voice", "3")]
    assert client.get_keys() == expected
    header, *rows = corpus.read_text().splitlines(keepends=True)
    corpus.write_text("".join([header, *reversed(rows)]))
    assert client.get_keys() == create_client().get_keys() == expected


def test_a_sense_in_use_takes_the_last_key_when_none_is_free():
    labels = [f"sense {number}" for number in range(40)]
    keys = assign_keys(assign_keys({}, [], labels), ["mine"], labels)
    assert keys == dict(zip([*labels[:30], "mine"], SHORTCUT_KEYS, strict=True))
