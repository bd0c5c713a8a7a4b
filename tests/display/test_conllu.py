"""CoNLL-U, as the validator of Universal Dependencies sees it."""

import io
import random
import sys

from wsd.cli import main

PIECES = [
    *["cafe\u0301", "nai\u0308ve", "\u212b", "=\u0338", "\u0301", "\u1100\u1161", "\u2000", "\xa0"],
    *["bass", "hot dogs", "took place", "isn't", "well-known", "#", "_", "|", "\x1b", "\u200b"],
    *[" ", " ", " ", ". ", "\t", "\r\n", "\n\n", "\f", "\x85", "\u2028", "\xad", "\ufeff"],
]


def test_any_text_under_any_name_is_valid(run, tmp_path, nltk_data):
    choose = random.Random(0).choices
    for name in ("a/b c.txt", "a/b_c.txt", "a_b c.txt", "a%2Fb c.txt", "e\u0301.txt"):
        (file := tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("The " + "".join(choose(PIECES, k=600)), "utf-8")
    output = run("wsd", "annotate", tmp_path / "texts", "--format", "conllu", "--definitions")
    assert output.stdout.count("# newdoc") == 5 and "|Definition=" in output.stdout
    (file := tmp_path / "out.conllu").write_text(output.stdout, "utf-8")
    # Level 2 also asks for a dependency tree, which is a parser's work.
    no_tree = ["--exclude", "invalid-head", "unknown-head"]
    result = run("udvalidate", file, "--lang", "en", "--level", "2", *no_tree)
    assert result.returncode == 0, result.stderr


def test_lines_end_as_ud_requires_on_windows_too(tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text("He caught a bass.")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(data := io.BytesIO(), newline="\r\n"))
    assert main(["annotate", str(file), "--format", "conllu"]) == 0
    assert data.getvalue().endswith(b"\n\n") and b"\r" not in data.getvalue()
