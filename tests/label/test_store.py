"""The corpus file is the only store, and other programs may write it too."""

import csv
import io
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import wsd

EXPECTED_LABELS = {
    "We caught a [bass] in the lake.": "fish",
    "She plays [bass] in a jazz band.": "music",
    "The [bass] player grilled two basses.": "music",
    "The bass player grilled two [basses].": "music",
    "'=1+1 is what the [bass] sang.": "music",
}


def get_sense(sentence):
    return "fish" if "lake" in sentence else "music"


def read_rows(corpus):
    return list(csv.DictReader(io.StringIO(corpus.read_text("utf-8-sig"))))


def test_answers_make_a_corpus_that_trains(create_client, corpus, read_labels, cli, tmp_path):
    client = create_client()
    assert not corpus.exists()
    client.label_all(get_sense)
    assert read_labels() == EXPECTED_LABELS
    assert not [cell for row in read_rows(corpus) for cell in row.values() if cell.startswith("=")]
    assert "5 examples" in cli("train", corpus, "-o", tmp_path / "bass.wsd")[1]


def test_a_restart_resumes_and_remembers_skips(create_client, corpus, read_labels):
    client = create_client()
    done = [client.submit_answer(**a)["saved"] for a in ({"label": "x"}, {"skip": "not this word"})]
    client = create_client()
    assert (client.get()["labelled"], client.get()["skipped"], len(read_labels())) == (1, 1, 1)
    assert wsd.train(corpus).training.examples == 1
    rest = client.label_all(get_sense)
    assert len(rest) == 3 and len({line["id"] for line in done + rest}) == 5


def test_the_data_is_synced_before_the_rename(create_client, corpus, monkeypatch):
    client, synced = create_client(), []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(corpus.exists()))
    client.submit_answer("fish")
    assert synced == [False, True]


def test_a_failed_write_is_not_acknowledged_and_changes_nothing(create_client, corpus, monkeypatch):
    def raise_disk_full(file):
        raise OSError(28, "No space left on device")

    client = create_client()
    line, before = client.submit_answer("fish")["line"], corpus.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", raise_disk_full)
        assert f"{corpus}: No space left" in client.post_answer(line, "music").json["error"]
    assert (corpus.read_bytes(), client.get()["labelled"]) == (before, 1)
    assert client.submit_answer("music", line=line)["labelled"] == 2


def test_a_change_rewrites_its_row_and_a_retraction_removes_it(create_client, corpus):
    client = create_client()
    first, second = client.submit_answer("fish")["saved"], client.submit_answer("typo")["saved"]
    client.submit_answer("music", line=first)
    assert [row["sense"] for row in read_rows(corpus)] == ["music", "typo"]
    state = client.submit_answer(line=second)
    assert [row["sense"] for row in read_rows(corpus)] == ["music"]
    assert not {"typo", "fish"} & {sense["label"] for sense in state["senses"]}


USER_CORPUS = (
    "My corpus\r\n\r\n"
    "Notes;Word;Sentence;Label\r\n"
    'café;bank;"We sat on the bank;\r\nit was wet.";river\r\n'
    "=A1;bass;We caught a bass in the lake.;fish\r\n"
    "old;basses;Two basses swam by.;fish"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_the_users_rows_columns_delimiter_and_encoding_are_kept(
    encoding, create_client, corpus, read_labels
):
    corpus.write_bytes(USER_CORPUS.encode(encoding))
    client = create_client()
    assert [sense["label"] for sense in client.get()["senses"]] == ["fish"]
    assert len(client.label_all(get_sense)) == 4
    kept = USER_CORPUS.replace("Label", "Label;start;end;skipped;blind_guess")
    kept = kept.replace("river", "river;;;;").replace("fish", "fish;;;;")
    assert corpus.read_bytes().startswith(f"{kept}\r\n".encode(encoding))
    client.submit_answer("music", line=client.find_row("swam"))
    assert '"old";"basses";"Two basses swam by.";"music"' in corpus.read_text(encoding)
    assert len(read_labels()) == 7


@pytest.mark.parametrize("own", ["", "sentence,word,sense\nA café bass.,bass,fish\n"])
def test_letters_that_the_file_cannot_hold_make_it_utf8_for_excel(
    own, create_client, corpus, read_labels
):
    corpus.write_bytes(own.encode("cp1252"))
    create_client(text="A λ bass.").submit_answer("music")
    assert corpus.read_bytes().startswith(b"\xef\xbb\xbfsentence")
    assert read_labels() == {"A λ [bass].": "music"} | ({"A café bass.": "fish"} if own else {})


def test_a_users_row_is_never_removed(create_client, corpus):
    corpus.write_text("sentence,word,sense,notes\nA bass swam.,bass,,mine\n")
    client = create_client()
    client.label_all(get_sense)
    client.submit_answer(line=client.find_row("swam"))
    assert list(read_rows(corpus)[0].values())[:4] == ["A bass swam.", "bass", "", "mine"]


def test_a_file_without_a_word_column(create_client, corpus, read_labels):
    corpus.write_text("sentence\tsense\nA bass swam.\tfish\n")
    client = create_client()
    client.label_all(get_sense)
    assert read_labels(word="bass") == EXPECTED_LABELS | {"A bass swam.": "fish"}
    assert "--word bass" in client.get()["command"]


def test_a_table_from_annotate_can_be_corrected_and_added_to(create_client, corpus, read_labels):
    corpus.write_text(
        "text,start,end,lemma,pos,sense,context,context_start\n"
        "bass,112,116,bass,n,bass%1:13:02::,We caught a bass in the lake.,100\n"
    )
    client = create_client()
    client.submit_answer("bass.n.08", line=client.find_row("lake"))
    assert len(client.label_all(lambda sentence: "bass.n.07")) == 4
    assert read_labels()["We caught a [bass] in the lake."] == "bass%1:05:00::"
    assert read_labels()["The bass player grilled two [basses]."] == "bass%1:06:02::"


def test_rows_of_a_word_in_other_capitals_are_another_words(create_client, corpus):
    corpus.write_text("sentence,word,sense\nHelp us.,us,pronoun\nThe US is large.,US,country\n")
    client = create_client(word="US", text="Two USs were done.")
    assert [sense["label"] for sense in client.submit_answer("scan")["senses"]] == [
        "country",
        "scan",
    ]
    assert wsd.train(corpus).training.examples == 3


def test_concurrent_spreadsheet_edits_are_reloaded(create_client, corpus, read_labels):
    client = create_client()
    client.label_all(lambda sentence: "music")
    rows = [row | {"sense": get_sense(row["sentence"]), "note": "é"} for row in read_rows(corpus)]
    with corpus.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, sorted(rows[0]), delimiter=";")
        writer.writeheader()
        # Some programs take the apostrophe off.
        writer.writerows(row | {"sentence": row["sentence"].lstrip("'")} for row in rows[::-1])
    state = client.submit_answer("pitch", line=client.find_row("sang"))
    assert (state["total"], state["line"], client.find_row("lake")["label"]) == (5, None, "fish")
    assert sorted(read_labels().values()) == ["fish", "music", "music", "music", "pitch"]
    assert corpus.read_text("cp1252").count("é") == 5


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_real_spreadsheet_runs_nothing_and_keeps_the_answers(
    create_client, corpus, read_labels, run, tmp_path
):
    create_client().label_all(get_sense)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--convert-to", "csv", "--outdir", tmp_path / "out", corpus, check=True)
    shutil.copy(tmp_path / "out" / corpus.name, corpus)
    assert (read_labels(), create_client().get()["line"]) == (EXPECTED_LABELS, None)


@pytest.mark.parametrize(("action", "rows"), [("restore", 3), ("forget", 1)])
def test_answers_that_a_stale_copy_removed_can_be_restored(
    action, rows, create_client, corpus, read_labels
):
    client = create_client()
    client.submit_answer("fish")
    stale = corpus.read_bytes()
    client.submit_answer("music"), client.submit_answer("music")
    corpus.write_bytes(stale)
    assert client.get()["lost"] == 2
    assert (client.post("lost", action=action).json["lost"], len(read_labels())) == (0, rows)


def test_a_file_that_becomes_invalid_is_not_written_until_it_is_fixed(create_client, corpus):
    client = create_client()
    line, good = client.submit_answer("fish")["line"], corpus.read_text()
    corpus.write_text(bad := good + "No such word.,bass,fish\n")
    assert (
        "corpus.csv, line 3: 'bass' does not occur"
        in client.post_answer(line, "music").json["error"]
    )
    assert corpus.read_text() == bad
    corpus.write_text(good)
    assert client.submit_answer("music", line=line)["labelled"] == 2


def test_a_second_tab_or_server_cannot_overwrite_an_answer(create_client, read_labels):
    first, second = create_client(), create_client()
    line = first.get()["line"]
    first.submit_answer("fish", line=line)
    assert [client.post_answer(line, "music").status_code for client in (first, second)] == [
        409,
        409,
    ]
    assert list(read_labels().values()) == ["fish"]


def test_two_servers_can_add_to_one_file_at_once(create_client, read_labels):
    text = " ".join(f"The bass hit rock number {n}." for n in range(10))
    clients = [
        create_client("--language", "none", word=word, text=text) for word in ("bass", "rock")
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda client: client.label_all(get_sense), clients))
    assert len(read_labels()) == 20


POLISH_CORPUS = "sentence,word,sense\nZłamał bass w środę.,bass,część\n"


@pytest.mark.parametrize("options", [(), ("--encoding", "cp1250")])
def test_a_cp1250_corpus_keeps_its_text(options, create_client, corpus, document):
    corpus.write_text(POLISH_CORPUS, "cp1250")
    document.write_text("Żółty bass leży na łące.", "cp1250")
    client = create_client(*options)
    client.label_all(lambda sentence: "część")
    rows = list(csv.reader(corpus.read_text("cp1250").splitlines()))[1:]
    assert [row[:3] for row in rows] == [
        ["Złamał bass w środę.", "bass", "część"],
        ["Żółty bass leży na łące.", "bass", "część"],
    ]
    assert ("--encoding cp1250" in client.get()["command"]) == bool(options)


def test_a_corpus_is_converted_only_from_a_certain_encoding(create_client, corpus, read_labels):
    corpus.write_text(POLISH_CORPUS, "cp1250")
    client = create_client(text="A bass.")
    assert "--encoding cp1250" in client.post_answer(client.get()["line"], "λ").json["error"]
    assert read_labels(encoding="cp1250") == {"Złamał bass w środę.": "część"}
    create_client("--encoding", "cp1250").submit_answer("λ")
    assert read_labels(encoding="utf-8") == {"Złamał bass w środę.": "część", "A [bass].": "λ"}
    # The option is still needed for the documents, and must not be applied to the converted file.
    assert [label for label, _ in create_client("--encoding", "cp1250").get_keys()] == [
        "część",
        "λ",
    ]


@pytest.mark.parametrize("restart", [False, True])
def test_changes_that_a_stale_copy_reverted_can_be_restored(restart, create_client, corpus):
    client = create_client("--no-wordnet")
    first, second = client.submit_answer("fish")["saved"], client.submit_answer("typo")["saved"]
    stale_content = corpus.read_bytes()
    client.submit_answer("music", line=first), client.undo_answer(second)
    corpus.write_bytes(stale_content)
    client = create_client() if restart else client
    assert client.get()["lost"] == 2
    assert client.post("lost", action="restore").json["lost"] == 0
    assert [row["sense"] for row in read_rows(corpus)] == ["music", ""][: 1 + restart]


def test_an_edit_to_a_new_label_is_not_a_lost_answer(create_client, corpus):
    client = create_client("--no-wordnet")
    client.submit_answer("fsh")
    corpus.write_text(corpus.read_text().replace("fsh", "fish"))
    assert (client.get()["lost"], client.get_keys()) == (0, [("fish", "1")])


@pytest.mark.parametrize("content", ["", "[1]", '{"bass": {"keys": 1}}', '{"bass": []}'])
def test_a_damaged_journal_is_ignored(content, create_client, corpus):
    create_client("--no-wordnet").submit_answer("fish")
    corpus.with_name(".corpus.csv.journal").write_text(content)
    assert create_client().submit_answer("music")["labelled"] == 2


def test_a_users_own_skipped_column_is_never_overwritten(create_client, corpus):
    corpus.write_text("sentence,word,sense,skipped\nA bass swam.,bass,fish,by Ann\n")
    client = create_client()
    line = client.submit_answer("music", line=client.find_row("swam"))["saved"]
    assert "rename that column" in client.post_answer(line, skip="unsure").json["error"]
    assert [(row["sense"], row["skipped"]) for row in read_rows(corpus)] == [("music", "by Ann")]


@pytest.mark.parametrize(
    "senses", [["bass%1:13:01::; bass%1:13:02::"], ["fish", "food"], ["fish", ""], ["bass.n.08"]]
)
def test_undo_restores_every_cell(senses, create_client, corpus):
    header = "sentence,word,sense,start,end,skipped,blind_guess\n"
    corpus.write_text(header + "".join(f"A bass swam.,bass,{sense},,,,\n" for sense in senses))
    client, expected = create_client("--no-wordnet"), read_rows(corpus)
    first = client.submit_answer("music", line=client.find_row("swam"))["saved"]
    second = client.submit_answer(skip="unsure", line=first)["saved"]
    client.undo_answer(second)
    assert [row["sense"] for row in read_rows(corpus)] == ["music"] * len(senses)
    assert client.undo_answer(first)["lost"] == 0
    assert read_rows(corpus) == expected
