"""Whatever a well-behaved writer saves is read back unchanged."""

import csv
import io
import json
from xml.sax.saxutils import escape, quoteattr

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wsd.corpus import read_corpus
from wsd.errors import WSDError

quick = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
PIECES = ["café", "o’clock", "año", "bass,", '"so"', '12"', "a;", "[sic]", "<b>", "R&B", "\\", "{"]
phrases = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join)
labels = st.sampled_from(["fish", "música", "1", "a, b", 'the "low" end', "x;y", "NA"])
tables = st.lists(st.tuples(phrases, st.just("bass"), labels), min_size=1, max_size=5)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


@quick
@given(
    tables, st.sampled_from(",;\t|"), st.sampled_from([0, csv.QUOTE_ALL]), encodings, st.booleans()
)
def test_tables(write_file, read_rows, table, delimiter, quoting, encoding, wrapped):
    if wrapped:
        table = [(sentence.replace(" ", "\n", 1), *rest) for sentence, *rest in table]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("sentence", "word", "sense"), *table])
    assert read_rows(write_file("a.csv", text.getvalue().encode(encoding))) == table


@quick
@given(tables, st.booleans(), encodings)
def test_json_lines(write_file, read_rows, table, ensure_ascii, encoding):
    records = (dict(zip(["sentence", "word", "sense"], row, strict=True)) for row in table)
    text = "\n".join(json.dumps(record, ensure_ascii=ensure_ascii) for record in records)
    assert read_rows(write_file("a.jsonl", text.encode(encoding))) == table


@quick
@given(phrases, phrases, labels, st.booleans())
def test_the_span_points_at_the_marked_word(write_file, left, right, label, as_xml):
    text = f"{left} [bass|{label}] {right}"
    if as_xml:
        text = (
            f"<corpus><instance><answer senseid={quoteattr(label)}/>"
            f"<context>{escape(left)} <head>bass</head> {escape(right)}</context>"
            "</instance></corpus>"
        )
    [example] = read_corpus(write_file("a.txt", text)).iter_unchecked()
    assert (example.sentence, example.senses) == (f"{left} bass {right}", (label,))
    assert example.span == (len(left) + 1, len(left) + 5)


@quick
@given(st.lists(st.text('ab ,"', min_size=1, max_size=8), min_size=1, max_size=6))
def test_no_row_is_lost_to_stray_punctuation(write_file, sentences):
    lines = [f"{sentence}bass,bass,fish\n" for sentence in [*sentences, ""]]
    corpus = read_corpus(
        write_file("a.csv", "sentence,word,sense\n" + "".join(lines)), errors="skip"
    )
    assert len(list(corpus.iter_unchecked())) + len(corpus.skipped) == len(lines)


@quick
@given(
    st.sampled_from(
        [b"", b"sentence,word,sense\n", b'{"text": ', b"<lexelt>", b"[a|b]", b"\x1f\x8b"]
    ),
    st.binary(max_size=40),
)
def test_damaged_files_raise_only_our_errors(write_file, read_rows, start, noise):
    try:
        outcome = read_rows(write_file("a.txt", start + noise))
    except WSDError as error:
        assert "a.txt" in str(error) and "\n" not in str(error)
    else:
        assert outcome and all(word in sentence for sentence, word, *_ in outcome)
