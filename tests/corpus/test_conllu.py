import gzip

import pytest

import wsd
from wsd.corpus import Example, read_corpus

TREEBANK = """# newdoc id = d1
# sent_id = s1
1-2	Del	_	_	_	_	_	_	_	_
1	De	de	ADP	_	_	_	_	_	_
2	el	el	DET	_	_	_	_	_	_
2.1	es	ser	AUX	_	_	_	_	_	_
3	río	río	NOUN	_	_	_	_	_	_

# sent_id = s2
1	Dos	dos	NUM	_	_	_	_	_	_
2	bancos	banco	NOUN	NCMP	_	_	_	_	SpaceAfter=No|Sense=asiento

# newdoc
1	fue	ir	_	VBD	_	_	_	_	Sense=movimiento"""


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_examples_have_their_lemmas_tags_and_neighbours(write_file, name):
    first, second = read_corpus(write_file(name, TREEBANK)).iter_unchecked()
    assert first == Example(
        ("Dos", "bancos"),
        "bancos",
        "asiento",
        span=(1, 2),
        lemma="banco",
        pos="NOUN",
        before=(("De", "el", "río"),),
        document="d1",
        id="s2.2",
        source=f"{name}, line 11",
    )
    assert (second.lemma, second.pos, second.before) == ("ir", "VBD", ())


def test_what_annotate_writes_is_a_corpus(run, write_file):
    text = "We ate hot dogs and sea-bass. The geese's meeting took place."
    written = run("wsd", "annotate", "--format", "conllu", input=text, check=True).stdout
    examples = list(read_corpus(write_file("a.conllu", written)))
    assert [e.senses for e in examples] == [(p.sense.id,) for p in wsd.annotate(text)]
    assert (examples[1].word, examples[1].span) == ("hot dogs", (2, 4))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Sense=asiento", "Sense=a|SenseTokens=2", "line 11: SenseTokens must be from 1 to 1"),
        ("1\tDos", "l\tDos", "line 10: the ID is 'l'"),
        ("dos\tNUM", "dos NUM", "line 10: 9 columns; CoNLL-U has ten"),
    ],
)
def test_a_bad_line_invalidates_no_other_sentence(
    write_file, read_rows, read_error, old, new, message
):
    path = write_file("a.conllu", TREEBANK.replace(old, new))
    assert read_error(path).startswith(f"a.conllu, {message}")
    assert read_rows(path, errors="skip") == [(("fue",), "fue", "movimiento")]


def test_a_real_treebank_reads_as_the_conllu_package_reads_it(data, write_file):
    conllu = pytest.importorskip("conllu")
    text = gzip.decompress((data / "ewt/ewt.conllu.gz").read_bytes()).decode()
    sentences, expected = conllu.parse("\n\n".join(text.split("\n\n", 1000)[:-1])), []
    for sentence in sentences:
        words = [word for word in sentence if isinstance(word["id"], int)]
        for at, word in enumerate(words):
            if word["upos"] == "VERB" and word["lemma"] != "_":
                word["misc"] = (word["misc"] or {}) | {"Sense": "a"}
                expected.append((tuple(w["form"] for w in words), (at, at + 1), word["lemma"]))
    path = write_file("a.conllu", "".join(sentence.serialize() for sentence in sentences))
    assert [(e.sentence, e.span, e.lemma) for e in read_corpus(path).iter_unchecked()] == expected
    assert len(expected) > 1000


@pytest.mark.parametrize(
    "label", ["right atrium", "a_b c", "a|b", "50%20", "5% é\u2003x", "_", "a=b"]
)
def test_a_custom_label_survives_a_round_trip(cli, write_file, tmp_path, label):
    wsd.train([("a bass", "bass", label)], method="add-one").save(model := tmp_path / "model")
    text_path = write_file("a.txt", "A bass.")
    _, output, _ = cli("annotate", text_path, "--model", model, "--format", "conllu")
    assert [e.senses for e in read_corpus(write_file("a.conllu", output))] == [(label,)]
