"""Who is answered, what the command refuses, and how it ends."""

import json
import mimetypes
import socket
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/wrong/answer", {}),
        ("/tokén/answer", {}),
        ("/token/answer", {"Host": "other.example"}),
        ("/token/answer", {"Host": "localhost.other.example"}),
        ("/token/answer", {"Origin": "http://other.example"}),
        ("/token/answer", {"Origin": "http://localhost:1"}),
        ("/token/answer", {"Origin": "null"}),
    ],
)
def test_other_sites_and_requests_without_the_token_are_refused(
    path, headers, create_client, corpus
):
    client = create_client("--no-wordnet")
    body = {"id": client.get()["line"]["id"], "label": "fish"}
    assert client.http.post(path, json=body, headers=headers).status_code == 403
    assert client.http.get(path.replace("answer", "state"), headers=headers).status_code == 403
    assert not corpus.exists()


def test_malformed_requests_are_refused(create_client, corpus):
    client = create_client("--no-wordnet")
    id = client.get()["line"]["id"]
    bodies = [[], {"id": 1}, {"id": "none", "label": "a"}, {"id": id, "skip": "bored"}]
    statuses = [client.http.post("/token/answer", json=body).status_code for body in bodies]
    assert statuses == [400, 400, 422, 422]
    assert client.http.post("/token/answer", data={"id": id, "label": "a"}).status_code == 415
    assert not corpus.exists()


def test_the_page_may_load_nothing_from_elsewhere(create_client):
    with create_client("--no-wordnet").http.get("/token/") as page:
        policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none';") and "unsafe" not in policy


def test_media_types_do_not_depend_on_the_system(create_client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    http = create_client("--no-wordnet").http
    expected = {"": "text/html", "page.js": "text/javascript", "page.css": "text/css"}
    for path, media_type in expected.items():
        with http.get(f"/token/{path}") as response:
            assert response.mimetype == media_type


def fetch_json(url, body=None):
    data = body and json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def test_a_killed_server_loses_nothing_and_the_next_one_resumes(start_server, read_labels):
    process, url = start_server()
    assert url.startswith("http://127.0.0.1:")
    fetch_json(f"{url}answer", {"id": fetch_json(f"{url}state")["line"]["id"], "label": "fish"})
    process.kill()
    assert list(read_labels().values()) == ["fish"]
    process, url = start_server()
    assert fetch_json(f"{url}state")["labelled"] == 1
    process.terminate()
    assert process.wait() == 0


@pytest.mark.parametrize(
    ("word", "name", "content", "message"),
    [
        ("trout", "corpus.csv", None, "'trout' is not in the documents"),
        ("=", "corpus.csv", None, "is not a word"),
        ("bass", "notes.txt", None, "would destroy"),
        ("bass", "corpus.xlsx", None, "only as CSV or TSV"),
        ("bass", "corpus.jsonl", None, "only as CSV or TSV"),
        ("bass", "tagged.txt", "A [bass|fish].", "only as CSV or TSV"),
        ("bass", "none/corpus.csv", None, "choose a directory that exists"),
        ("bass", "talk.csv", "start,end,sentence\n1.5,3.25,A bass.\n", "rename the columns"),
        ("bass", "talk.csv", "start,end,sentence\n100,103,A bass.\n", "rename the columns"),
        ("bass", "corpus.csv", "sentence,word\nA café \udce9 bass,bass\n", "line 2: not utf-8"),
        ("bass", "prices.csv", "item,price\nbass,3\n", "is not a corpus"),
        ("bass", "corpus.csv", "sentence,word,sense\nA bass,bass,fish,more\n", "line 2: 4 cells"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(word, name, content, message, cli, document):
    output = document.parent / name
    if content:
        output.write_text(content, errors="surrogateescape")
    before = {path: path.read_bytes() for path in document.parent.iterdir()}
    status, _, error = cli("label", word, document, "-o", output, "--no-browser")
    assert (status, error.count("\n")) == (2, 1) and message in error
    assert {path: path.read_bytes() for path in document.parent.iterdir()} == before


def test_without_the_extra_the_command_says_what_to_install(cli, document, corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "waitress", None)
    status, _, error = cli("label", "bass", document, "-o", corpus)
    assert status == 2 and "bayes-wsd[label]" in error


def test_a_port_in_use_is_named(cli, document, corpus):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, error = cli("label", "bass", document, "-o", corpus, "--port", port)
    assert status == 2 and f"port {port}: " in error


def test_the_corpus_is_not_read_as_a_document_of_its_directory(create_client, document):
    client = create_client()
    client.submit_answer("fish")
    again = type(client)("bass", document.parent, "-o", document.with_name("corpus.csv"))
    assert again.get()["total"] == 5


def test_another_corpus_in_the_directory_is_skipped_and_reported(create_client, document, capsys):
    document.with_name("old.csv").write_text("sentence,word,sense\nA bass swam.,bass,fish\n")
    client = type(create_client())("bass", document.parent, "-o", document.with_name("new.csv"))
    assert client.get()["total"] == 5
    assert "old.csv: it is a corpus" in capsys.readouterr().err
