import gzip

import pytest

from wsd.corpus import Example, read_corpus, xml_formats

RAGANATO = """<?xml version="1.0" encoding="UTF-8"?>
<corpus><text id="d0">
<sentence><wf>Café</wf>
<instance id="t0" lemma="hot_dog" pos="NOUN">hot dogs</instance></sentence>
<sentence><wf>One</wf></sentence><sentence><wf>Two</wf></sentence>
<sentence><instance id="t1" lemma="bass" pos="NOUN">Bass</instance></sentence>
</text><text id="d1">
<sentence><instance id="t2" lemma="bass" pos="NOUN">bass</instance></sentence>
</text></corpus>"""
KEYS = "t0 hot_dog%1:13:01::\nt1 bass%1:13:01:: bass%1:13:02::\nt2 bass%1:07:01::\n"
ROWS = [
    (("Café", "hot dogs"), "hot dogs", "hot_dog%1:13:01::"),
    (("Bass",), "Bass", "bass%1:13:01::", "bass%1:13:02::"),
    (("bass",), "bass", "bass%1:07:01::"),
]
UFSAC = """<corpus><document id="d0"><paragraph>
<sentence><word surface_form="Hot_dogs" lemma="hot_dog" pos="NNS" wn30_key="hot_dog%1:13:01::"/>
</sentence></paragraph><paragraph><sentence><word surface_form="So"/>
<word surface_form="big" pos="IN" id="t1" wn30_key="big%3:00:01::;big%3:00:00:important:00"/>
</sentence></paragraph></document></corpus>"""


def make_senseval_xml(context, prolog=""):
    return (
        f'{prolog}<corpus><lexelt item="bass.n">\n<instance id="b 1"><answer senseid="fish"/>\n'
        f"<context>{context}</context></instance></lexelt></corpus>"
    )


def test_raganato_examples_know_their_neighbours(write_file):
    write_file("a.gold.key.txt", KEYS)
    first, second, third = read_corpus(write_file("a.data.xml", RAGANATO)).iter_unchecked()
    assert first == Example(
        *ROWS[0],
        span=(1, 2),
        lemma="hot_dog",
        pos="NOUN",
        after=(("One",), ("Two",)),
        document="d0",
        id="t0",
        source="a.data.xml, line 4",
    )
    assert [a is b for a, b in zip(first.after, second.before, strict=True)] == [True, True]
    assert (second.after, third.before, third.document) == ((), (), "d1")


def test_keys_may_be_elsewhere_gzipped_and_in_any_order(write_file, read_rows):
    text = "t2\tbass%1:07:01::\n\nt1 bass%1:13:01::\nt1 bass%1:13:02::\nt0 hot_dog%1:13:01::"
    keys = write_file("gold/answers.gz", gzip.compress(text.encode()))
    assert read_rows(write_file("a.xml", RAGANATO), keys=keys) == ROWS


def test_raganato_without_keys(write_file, read_rows, read_error):
    path = write_file("a.data.xml", RAGANATO)
    assert read_rows(path, labelled=False) == [row[:2] for row in ROWS]
    assert read_error(path, errors="skip") == (
        "a.data.xml, line 4: instance 't0' has no answer, and there is no a.gold.key.txt; "
        "name the key file with keys= (--keys)"
    )


def test_keys_and_instances_must_match(write_file):
    write_file("a.gold.key.txt", KEYS.replace("t1", "t9"))
    corpus = read_corpus(write_file("a.data.xml", RAGANATO), errors="skip")
    assert [example.id for example in corpus.iter_unchecked()] == ["t0", "t2"]
    assert list(map(str, corpus.skipped)) == [
        "a.data.xml, line 6: instance 't1' has no sense in a.gold.key.txt; add a line for it",
        "a.gold.key.txt, line 2: 't9' is answered twice or is not in a.data.xml; remove the line",
    ]


def test_ufsac(write_file):
    first, second = read_corpus(write_file("a.xml", UFSAC)).iter_unchecked()
    assert (first.word, first.lemma, first.pos) == ("Hot dogs", "hot_dog", "NNS")
    assert second == Example(
        ("So", "big"),
        "big",
        ("big%3:00:01::", "big%3:00:00:important:00"),
        span=(1, 2),
        before=(("Hot dogs",),),
        document="d0",
        id="t1",
        source="a.xml, line 4",
    )


def test_senseval_tokens_include_words_between_elements(write_file):
    context = '<wf>bass</wf> or two <s snum="2"/><head> <wf>basses</wf></head><wf>.</wf>'
    assert list(
        read_corpus(write_file("bass.pos", make_senseval_xml(context))).iter_unchecked()
    ) == [
        Example(
            ("bass", "or", "two", "basses", "."),
            "basses",
            "fish",
            span=(3, 4),
            lemma="bass",
            pos="n",
            id="b 1",
            source="bass.pos, line 2",
        )
    ]


def test_senseval_3_has_no_root_and_a_key_file(write_file):
    lexelt = '<lexelt item="{0}.n"><instance id="{0}.1"><context>\nR&B  &frac12; <head>{0}</head>.'
    text = "".join(
        f"{lexelt.format(word)}\n</context></instance></lexelt>" for word in ("bass", "bar")
    )
    write_file("LS.train.key", "bass.n bass.1 a b\nbar.n bar.1 c !! unsure\n")
    examples = read_corpus(write_file("LS.train", text)).iter_unchecked()
    assert [(example.sentence, example.span, example.senses) for example in examples] == [
        ("R&B ½ bass.", (6, 10), ("a", "b")),
        ("R&B ½ bar.", (6, 9), ("c",)),
    ]


@pytest.mark.parametrize(
    ("prolog", "word", "encoding"),
    [
        ('\n<?xml version="1.0" encoding="UTF-8"?>', "café", "cp1252"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "café", "utf-16"),
        ('<?xml version="1.0" encoding="KOI8-R"?>', "окунь", "koi8-r"),
        ("<!-- not <text> -->", "café", "utf-8-sig"),
    ],
)
def test_xml_encodings(write_file, read_rows, prolog, word, encoding):
    path = write_file(
        "a.xml", make_senseval_xml(f"{word} <head>bass</head>", prolog).encode(encoding)
    )
    assert read_rows(path) == [(f"{word} bass", "bass", "fish")]


def test_an_external_dtd_is_not_read(write_file, read_rows):
    write_file("sample.dtd", '<!ENTITY eacute "wrong">')
    text = make_senseval_xml(
        "caf&eacute; <head>bass</head>", '<!DOCTYPE corpus SYSTEM "sample.dtd">'
    )
    assert read_rows(write_file("a.xml", text)) == [("café bass", "bass", "fish")]


@pytest.mark.parametrize("entity", ['a "bass bass"', 'a SYSTEM "a.txt"', '% a SYSTEM "a.txt"'])
@pytest.mark.parametrize(
    "body", [make_senseval_xml("&a;"), UFSAC, "<contextfile><s/></contextfile>"]
)
def test_entities_are_rejected(write_file, read_error, entity, body):
    path = write_file("a.xml", f"<!DOCTYPE corpus [<!ENTITY {entity}>]>{body}")
    assert "entities is refused as unsafe" in read_error(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            make_senseval_xml("R & B"),
            "line 3: broken XML (not well-formed (invalid token) at column 13)",
        ),
        (make_senseval_xml("<head>bass</head>")[:-9], "line 3: broken XML (no element found"),
        (make_senseval_xml("bass"), "line 2: instance 'b 1' has no target; put <head> around it"),
        (make_senseval_xml("<b>" * 200), "line 3: elements are nested over 100 deep"),
        ('<corpus><word surface_form="a"/></corpus>', "line 1: <word> is outside any <sentence>"),
    ],
)
def test_broken_xml_names_its_line(write_file, read_error, text, message):
    assert read_error(write_file("a.xml", text)).startswith(f"a.xml, {message}")


def test_the_size_of_an_instance_is_limited(write_file, read_rows, read_error, monkeypatch):
    path = write_file("a.xml", make_senseval_xml("word " * 2_000_000 + "<head>bass</head>"))
    assert len(read_rows(path)[0][0]) == 10_000_004
    monkeypatch.setattr(xml_formats, "MAX_RECORD_LENGTH", 1_000_000)
    assert read_error(path).startswith("a.xml, line 3: the <instance> is over")


def test_a_semcor_document(write_file, read_rows, read_error):
    text = """<contextfile><context><p><s><wf pos="NNP" lemma="person" lexsn="1:03:00::"
    pn="person">Ann_Lee</wf><wf pos="VB" lemma="say" lexsn="2:32:00::">said</wf></s></p>"""
    path = write_file("br-a01.xml", text + "</context></contextfile>")
    assert read_rows(path) == [(("Ann Lee", "said"), "said", "say%2:32:00::")]
    assert read_error(write_file("cut.xml", text)).startswith(
        "cut.xml: broken XML (no element found: line 2"
    )


def test_a_senseval_tag_separates_two_words(write_file):
    context = 'Pop<head sats="s">art</head>focuses <sat id="s">on</sat>it (<b>a</b>).'
    [example] = read_corpus(write_file("a.xml", make_senseval_xml(context))).iter_unchecked()
    assert (example.sentence, example.span) == ("Pop art focuses on it (a).", (4, 7))


def test_senseval_keys_give_senses_and_lemmas_only(write_file):
    instance = '<instance id="{}"><context>It <head>calls</head> for it.</context></instance>'
    write_file(
        "all/a.xml", f'<lexelt item="call.v">{"".join(map(instance.format, "abc"))}</lexelt>'
    )
    keys = "call a P call_for%2:32:03::/0.6 U/0.4\ncall b U\ncall c call%2:32:02::\n"
    corpus = read_corpus(write_file("all/Answers.key", keys).parent)
    assert [(e.word, e.lemma, e.pos, *e.senses) for e in corpus] == [
        ("calls", "call_for", "v", "call_for%2:32:03::"),
        ("calls", "call", "v", "call%2:32:02::"),
    ]
    assert corpus.passed_over == [
        "a.xml: instances that are answered only with P or U have no sense"
    ]


def test_entities_of_an_external_dtd_never_stop_the_reading(write_file, read_rows):
    text = make_senseval_xml(
        "&bquo;a&formula;<head>bass</head>&equo;", '<!DOCTYPE corpus SYSTEM "a.dtd">'
    )
    corpus = read_corpus(write_file("a.xml", text))
    assert [example.sentence for example in corpus] == ["“a bass”"]
    assert corpus.passed_over == [
        "a.xml: the entity &formula; is undefined, and is read as a space"
    ]


def test_xml_may_be_parsed_in_pieces_of_any_size(write_file, monkeypatch):
    words = '<word surface_form="R&amp;B"/><word surface_form="bass" wn30_key="bass%1:06:02::"/>'
    sentences = f"<sentence>{words}</sentence>\n" * 3
    path = write_file("a.xml", f"<corpus><document>{sentences}</document></corpus>")
    monkeypatch.setattr(xml_formats, "_FEED_SIZE", 1)
    found = [(e.sentence, e.source) for e in read_corpus(path)]
    assert found == [(("R&B", "bass"), f"a.xml, line {line}") for line in (1, 2, 3)]
