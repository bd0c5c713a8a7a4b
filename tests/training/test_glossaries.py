"""Senses from a glossary, and learning from unlabelled text."""

import json
from dataclasses import replace
from math import log

import pytest

import wsd

BASS = {"bass": {"A": "a freshwater fish caught by anglers", "B": "a low musical instrument"}}
MEDICAL = {"RA": ["rheumatoid arthritis", "right atrium"], "US": ["ultrasound", "United States"]}
LABELS = {"fish": "A", "music": "B"}


@pytest.fixture(scope="module")
def lines(bass_csv):
    return [replace(e, senses=LABELS[e.senses[0]]) for e in wsd.read_corpus(bass_csv)]


def annotate_senses(model, text):
    return [(p.text, p.sense.id) for p in model.annotate(text)]


def test_a_glossary_needs_no_labelled_row(lines, tmp_path):
    wsd.train(glossary=BASS).save(tmp_path / "m")
    model = wsd.load(tmp_path / "m")
    assert wsd.evaluate(model, lines).accuracy > 0.85
    assert [sense.summary for sense in model.senses("basses")] == list(BASS["bass"].values())
    assert "2 senses from a glossary" in model.description


def test_a_sense_with_no_definition_is_described_by_its_label():
    text = "Her RA flared, with swollen and painful joints."
    assert annotate_senses(wsd.train(glossary=MEDICAL), f"{text} Help us.") == [
        ("RA", MEDICAL["RA"][0])
    ]


def test_the_explanation_names_a_definitions_words_and_adds_up():
    p = wsd.train(glossary=BASS).disambiguate("Two anglers saw the bass.", "bass")
    explanation = p.explain()
    assert ("definition", "anglers", 1.0) in explanation
    assert explanation.log_odds == pytest.approx(
        log(p.posteriors["A"] / p.posteriors["B"]), abs=1e-9
    )


def test_in_another_language_the_definitions_words_decide():
    glossary = {"banco": {"1": "entidad que guarda dinero", "2": "asiento largo del parque"}}
    model = wsd.train(glossary=glossary, language=None)
    assert annotate_senses(model, "Hay un banco en el parque.") == [("banco", "2")]
    assert annotate_senses(model, "Saqué dinero en el banco.") == [("banco", "1")]


def test_wordnet_keys_may_be_a_glossarys_senses():
    model = wsd.train(glossary={"crane": ["crane.n.04", "crane%1:05:00::"]})
    assert model.disambiguate("A crane waded in the marsh.", "crane").sense.name == "crane.n.05"
    with pytest.raises(wsd.CorpusError, match=r"the glossary's 'crane'.*another word"):
        wsd.train(glossary={"crane": ["dog.n.01"]})


def test_an_acronyms_definition_applies_to_its_later_uses():
    model, later = wsd.train(glossary=MEDICAL), "Congress and the president of the US agreed."
    text = f"{later} We used ultrasonography (US). {'It was fine. ' * 6_000}{later}"
    first, _, last = model.annotate(text)
    assert (first.sense.id, last.sense.id) == ("United States", "ultrasound")
    assert last.explain()[1][:2] == ("spelled out", "ultrasonography (US)")
    assert model.sense_at(text, last.start) == last
    assert (
        model.disambiguate(f"US (ultrasound) is safe. {later}", "US", occurrence=1).probability
        > 0.9
    )


def test_a_long_form_in_the_text_is_a_labelled_example():
    text = [
        f"The {long} was {cue}." for long, cue in zip(MEDICAL["RA"], ("zorp", "blick"), strict=True)
    ]
    model = wsd.train(glossary=MEDICAL, text=text * 5)
    assert model.training.uses == 10
    zorp, blick = (model.disambiguate(f"The RA was {cue}.", "RA") for cue in ("zorp", "blick"))
    assert zorp.posteriors["rheumatoid arthritis"] > blick.posteriors["rheumatoid arthritis"] + 0.2


def test_text_teaches_words_that_no_definition_has():
    text = [f"We caught a bass in the lake with a zorp, {n} times." for n in range(15)]
    text += [f"She plays bass in a jazz band with a blick, {n} times." for n in range(15)]
    before, after = wsd.train(glossary=BASS), wsd.train(glossary=BASS, text=iter(text))
    cues = ["We have a bass with a zorp.", "We have a bass with a blick."]
    assert len({before.disambiguate(cue, "bass").probability for cue in cues}) == 1
    zorp, blick = (after.disambiguate(cue, "bass").posteriors["A"] for cue in cues)
    assert zorp > blick + 0.1
    assert after.parameters("bass").examples == {"A": 0, "B": 0}


@pytest.mark.parametrize(("label_count", "min_reduction"), [(0, 1), (6, 1), (60, 0)])
def test_text_removes_errors_while_labels_are_few(lines, label_count, min_reduction):
    rows = lines[:: len(lines) // label_count] if label_count else None
    text, test_rows = [line.sentence for line in lines], [e for e in lines if e not in (rows or ())]
    models = (wsd.train(rows, glossary=BASS, text=given) for given in (None, text))
    before, after = (len(wsd.evaluate(model, test_rows).errors) for model in models)
    assert before - after >= min_reduction


def test_a_glossary_labels_and_text_combine_with_a_base(lines):
    model = wsd.train(glossary=BASS, base=wsd.load())
    model = wsd.train(lines[::20], base=model)
    model = wsd.train(text=[line.sentence for line in lines], base=model)
    model = wsd.train(glossary=MEDICAL, base=model)
    assert wsd.evaluate(model, lines).accuracy > 0.9
    assert model.annotate("They seal the box.") == wsd.annotate("They seal the box.")
    assert [sense.id for sense in model.senses("RA")] == MEDICAL["RA"]


def test_the_command_trains_on_a_glossary_and_a_directory(cli, lines, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("word,sense\nbass,fish\nbass,music\n")
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.md").write_text("\n\n".join(line.sentence for line in lines[:30]))
    status, stdout, _ = cli(
        "train", "--glossary", terms, "--text", notes, "-o", tmp_path / "m", "--json"
    )
    assert (status, json.loads(stdout)["examples"]) == (0, 0)
    assert json.loads(stdout)["uses"] >= 30
    assert (
        wsd.train(glossary=terms, text=str(notes)).signature == wsd.load(tmp_path / "m").signature
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a labelled corpus or a glossary"),
        ({"text": ["a bass"]}, "give a labelled corpus or a glossary"),
        ({"glossary": BASS, "method": "add-one"}, "no effect on add-one"),
        ({"glossary": BASS, "word": "bass"}, "without a corpus"),
        ({"glossary": BASS, "text": "He caught a bass."}, "no such file"),
        ({"glossary": BASS, "text": [["a", "bass"]]}, "string or a Path"),
        ({"glossary": BASS, "text": ["Nothing here."]}, "none of the words"),
    ],
)
def test_invalid_options_are_refused(options, message):
    with pytest.raises(wsd.UsageError, match=message):
        wsd.train(**options)


def test_a_label_in_another_case_than_the_glossarys_is_refused():
    with pytest.raises(wsd.CorpusError, match="differs only in case"):
        wsd.train([("A bass.", "bass", "a")], glossary=BASS)


@pytest.mark.parametrize("has_base", [False, True])
@pytest.mark.parametrize(
    ("word", "senses", "texts"),
    [
        (
            "wound",
            {"waʊnd": "coiled", "wuːnd": "an injury"},
            ["He wound the clock.", "The wound bled."],
        ),
        (
            "dove",
            {"doʊv": "plunged", "dʌv": "a pigeon"},
            ["He dove in the pool.", "The dove cooed."],
        ),
    ],
)
def test_a_glossarys_word_matches_as_it_is_written(word, senses, texts, has_base):
    model = wsd.train(glossary={word: senses}, base=wsd.load() if has_base else None)
    for text in texts:
        [prediction] = (p for p in model.annotate(text) if p.text == word)
        assert prediction.posteriors.keys() == senses.keys()
        assert prediction == model.disambiguate(text, word)
    others = model.annotate("They wind the clock, and dive.")
    assert not any(p.sense.id in senses for p in others)


@pytest.mark.parametrize("spelling", ["BASS", "Bass", "basses"])
def test_spellings_of_one_word_merge_as_in_a_corpus(spelling):
    rows = [("A bass swam.", "bass", "fish"), ("She plays basses.", spelling, "music")]
    for model in (wsd.train(glossary={word: [label] for _, word, label in rows}), wsd.train(rows)):
        assert [(s.lemma, s.id) for s in model.senses("bass")] == [
            ("bass", "fish"),
            ("bass", "music"),
        ]


def test_an_acronym_stays_apart_from_its_lower_case_word():
    model = wsd.train(glossary={"cat": ["animal", "person"], "CAT": ["computed axial tomography"]})
    assert [p.lemma for p in model.annotate("The cat had a CAT scan.")] == ["cat", "CAT"]


@pytest.mark.parametrize(
    "glossary",
    [
        {"bass": ["Fish", "fish", "music"]},
        {"bass": ["Fish"], "basses": ["fish", "music"]},
        {"bass": ["Fish"], "BASS": ["fish", "music"]},
    ],
)
def test_labels_that_differ_only_in_case_follow_label_case(glossary):
    with pytest.raises(wsd.CorpusError, match="differs only in case"):
        wsd.train(glossary=glossary)
    for label_case, expected in {"merge": ["Fish"], "keep": ["Fish", "fish"]}.items():
        model = wsd.train(glossary=glossary, label_case=label_case)
        assert [sense.id for sense in model.senses("bass")] == [*expected, "music"]


def test_a_changed_definition_replaces_the_base_models():
    swapped = {"bass": dict(zip("AB", reversed(BASS["bass"].values()), strict=True))}
    model = wsd.train(glossary=swapped, base=wsd.train(glossary=BASS))
    text = "We caught a bass in the lake."
    assert model.disambiguate(text, "bass") == wsd.train(glossary=swapped).disambiguate(
        text, "bass"
    )
    assert model.disambiguate(text, "bass").sense.id == "B"


def test_a_use_at_the_edge_of_a_document_is_read():
    texts = ["we caught a bass .", "bass swam by .", "no use here.", "it was a bass", "bass"]
    assert wsd.train(glossary=BASS, text=texts).training.uses == 4
    assert len(wsd.concordance(dict(zip("abcde", texts, strict=True)), "bass")) == 4
