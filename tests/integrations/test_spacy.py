"""The spaCy component."""

import pickle

import pytest

import wsd

TEXT = "They served fried bass and hot dogs."


def make_pipeline(**config):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("wsd", config=config)
    return nlp


@pytest.fixture
def model_file(six_lines, tmp_path):
    wsd.train(six_lines).save(path := tmp_path / "own.wsd")
    return path


def test_spacy_finds_the_component_by_its_entry_point(run):
    program = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('wsd');"
        f"docs = nlp.pipe([{TEXT!r}] * 9, n_process=2, batch_size=2);"
        "print(*{doc[3]._.sense.id for doc in docs})"
    )
    assert run("python", "-c", program).stdout.split() == [wsd.disambiguate(TEXT, "bass").sense.id]


def test_spacys_tags_are_used():
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    component = nlp.add_pipe("wsd")
    doc, empty = nlp.pipe([TEXT, ""])
    lemmas = [token._.sense and token._.sense.lemma for token in doc]
    assert lemmas[3:] == ["bass", None, "hot_dog", "hot_dog", None] and len(empty) == 0
    assert doc[3]._.sense_probability == pytest.approx(wsd.disambiguate(TEXT, "bass").probability)
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())[3]._.sense == doc[3]._.sense

    def get_pos(tag):
        sense = component(Doc(nlp.vocab, ["they", "fish"], pos=["PRON", tag]))[1]._.sense
        return sense and sense.pos

    assert [get_pos(tag) for tag in ("VERB", "NOUN", "ADP")] == ["v", "n", None]


def test_tokens_have_what_annotate_gives_in_a_batch_and_across_blocks(monkeypatch):
    monkeypatch.setattr("wsd.text.blocks.BLOCK_SIZE", 400)
    story = f"  {TEXT} A well-known  café isn't on hotels.com. We turned the lights off.\n"
    texts = ["Weather was hot\n\nDogs barked.", "", story * 12, " ", "We ate hot\ndogs.", story]
    for text, doc in zip(texts, make_pipeline().pipe(texts), strict=True):
        by_offset = {i: p for p in wsd.annotate(text) for span in p.spans for i in range(*span)}
        for token in doc:
            p = None if token.is_space else by_offset.get(token.idx)
            assert token._.sense == (p and p.sense)
            assert token._.sense_probability == (p and pytest.approx(p.probability, abs=1e-5))


def test_tags_reach_their_own_tokens_in_a_batch():
    from spacy.tokens import Doc

    nlp = make_pipeline()
    tags = ["VBP", "NN", "VBP"]
    docs = [Doc(nlp.vocab, ["sea-dogs", "fish"], tags=["NNS", tag]) for tag in tags]
    assert [doc[1]._.sense.pos for doc in nlp.pipe(docs)] == ["v", "n", "v"]


def test_an_acronym_has_its_latest_definition(tmp_path):
    senses = {"rheumatoid arthritis": "a joint disease", "right atrium": "a heart chamber"}
    wsd.train(glossary={"RA": senses}).save(path := tmp_path / "glossary.wsd")
    text = "She has rheumatoid arthritis (RA). RA hurts. See the right atrium (RA). RA is big."
    doc = make_pipeline(model=str(path))(text)
    labels = [token._.sense.id for token in doc if token.text == "RA"]
    assert labels == ["rheumatoid arthritis"] * 2 + ["right atrium"] * 2


def test_a_pickled_pipeline_works_in_a_new_process(run, model_file, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(make_pipeline(model=str(model_file))))
    model_file.unlink()
    program = f"import pickle; print(pickle.load(open('nlp', 'rb'))({TEXT!r})[3]._.sense)"
    assert run("python", "-c", program, cwd=tmp_path).stdout == "fish\n"


def test_saved_documents_are_read_in_a_new_process(run, model_file, tmp_path):
    from spacy.tokens import DocBin

    doc = make_pipeline(model=str(model_file))(TEXT)
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "docs")
    program = (
        "import spacy; from spacy.tokens import DocBin;"
        "[doc] = DocBin().from_disk('docs').get_docs(spacy.blank('en').vocab);"
        "print(doc[3]._.sense, doc[0]._.sense)"
    )
    assert run("python", "-c", program, cwd=tmp_path).stdout == "fish None\n"


def test_a_saved_pipeline_carries_its_own_model(model_file, tmp_path):
    import spacy

    nlp = make_pipeline(model=str(model_file))
    model_file.unlink()
    nlp.to_disk(tmp_path / "nlp")
    for copy in (spacy.load(tmp_path / "nlp"), make_pipeline().from_bytes(nlp.to_bytes())):
        assert copy(TEXT)[3]._.sense.id == "fish"
    make_pipeline().to_disk(tmp_path / "nlp")
    assert spacy.load(tmp_path / "nlp")(TEXT)[3]._.sense.id.startswith("bass%")
    with pytest.raises(wsd.ModelFileError, match=r"own\.wsd"):
        make_pipeline(model=str(model_file))(TEXT)


def test_spacy_may_probe_a_component_whose_file_has_gone(tmp_path):
    assert not hasattr(make_pipeline(model=str(tmp_path / "gone.wsd")).get_pipe("wsd"), "model")


def test_a_second_pass_replaces_the_first():
    doc = make_pipeline()(TEXT)
    assert doc[3]._.sense_probability < 1
    doc = make_pipeline(min_probability=1.0)(doc)
    assert (doc[3]._.sense, doc[3]._.sense_probability) == (None, None)


def test_the_component_declares_what_it_assigns():
    summary = make_pipeline().analyze_pipes()["summary"]["wsd"]
    assert summary["assigns"] == ["token._.sense", "token._.sense_probability"]


def test_both_pieces_of_a_split_verb_get_its_sense_and_a_defined_acronym_none():
    doc = make_pipeline()("Turn the lights off. Her heart rate (HR) rose.")
    lemmas = {token.text: token._.sense and token._.sense.lemma for token in doc}
    assert [lemmas[text] for text in ("Turn", "lights", "off")] == ["turn_off", "light", "turn_off"]
    assert lemmas["HR"] is None


def test_lemmas_let_another_languages_inflections_find_their_word(tmp_path):
    from spacy.tokens import Doc

    rows = [
        {"sentence": "Los bancos prestan", "word": "bancos", "lemma": "banco", "sense": "dinero"},
        {"sentence": "Un banco del parque", "word": "banco", "lemma": "banco", "sense": "asiento"},
    ]
    (model := wsd.train(rows, language=None)).save(tmp_path / "es.wsd")
    assert model.disambiguate("Estos bancos prestan poco", "banco").sense.id == "dinero"
    assert [p.text for p in model.annotate("Dos bancos.", words=["banco"])] == ["bancos"]

    nlp = make_pipeline(model=str(tmp_path / "es.wsd"))
    doc = Doc(nlp.vocab, ["banquitos", "del", "parque"], lemmas=["banco", "del", "parque"])
    assert [token._.sense and token._.sense.id for token in nlp(doc)] == ["asiento", None, None]
