"""A model-written document, and the page's server in this process or in its own."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

import wsd
from wsd.cli.arguments import build_parser
from wsd.cli.label import create_session
from wsd.label.server import create_app

TEXT = """\
We caught a bass in the lake. She plays bass in a jazz band.

The bass player grilled two basses.

=1+1 is what the bass sang.
"""


class PageClient:
    """What the page does, without a browser."""

    def __init__(self, *arguments):
        session = create_session(build_parser().parse_args(["label", *map(str, arguments)]))
        self.http = create_app(session, "token").test_client()

    def get(self, path="state", **query):
        return self.http.get(f"/token/{path}", query_string=query).json

    def post(self, path, **body):
        return self.http.post(f"/token/{path}", json=body)

    def post_answer(self, line, label="", skip=""):
        was = {"was_label": line["label"], "was_skip": line["skip"]}
        return self.post("answer", id=line["id"], label=label, skip=skip, **was)

    def submit_answer(self, label="", skip="", line=None):
        response = self.post_answer(line or self.get()["line"], label, skip)
        assert response.status_code == 200, response.json
        return response.json

    def undo_answer(self, line):
        response = self.post("undo", id=line["id"], was_label=line["label"], was_skip=line["skip"])
        assert response.status_code == 200, response.json
        return response.json

    def get_keys(self):
        return [(sense["label"], sense["key"]) for sense in self.get()["senses"]]

    def label_all(self, get_label):
        """Label each line that is left, and return them in the order in which they came."""
        lines, line = [], self.get()["line"]
        while line:
            lines.append(line)
            line = self.submit_answer(
                get_label(line["left"] + line["written"] + line["right"]), line=line
            )
            line = line["line"]
        return lines

    def find_row(self, text):
        (row,) = self.get("review", text=text)["rows"]
        return row


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus.csv"


@pytest.fixture
def document(tmp_path):
    (path := tmp_path / "notes.txt").write_text(TEXT)
    return path


@pytest.fixture
def create_client(document, corpus):
    """Start labelling in this process."""

    def create_client(*options, word="bass", text=None):
        if text:
            document.write_text(text)
        return PageClient(word, document, "-o", corpus, *options)

    return create_client


@pytest.fixture
def read_labels(corpus):
    """Return what training reads: each sentence with its word in brackets, and the sense."""

    def mark_word(example):
        if not example.span:
            return example.sentence
        (start, end), text = example.span, example.sentence
        return f"{text[:start]}[{text[start:end]}]{text[end:]}"

    return lambda **options: {mark_word(e): e.senses[0] for e in wsd.read_corpus(corpus, **options)}


@pytest.fixture
def start_server(document, corpus, root):
    """Start the real command, and return its process and its address."""

    def start_server(*options):
        command = [sys.executable, "-m", "wsd", "label", "bass", document, "-o", corpus, *options]
        process = stack.enter_context(
            subprocess.Popen(
                [*command, "--no-browser"],
                env=os.environ | {"PYTHONPATH": str(root)},
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        stack.callback(process.kill)
        return process, process.stdout.readline().split()[-1]

    with ExitStack() as stack:
        yield start_server
