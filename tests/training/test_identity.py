"""A user's word has a spelling, a lemma and parts of speech, which its rows show."""

import pytest

import wsd

METHODS = ["informed", "add-one"]
ABBREVIATIONS = [
    ("An abdominal US showed gallstones.", "US", "ultrasound"),
    ("The US probe was placed on the liver.", "US", "ultrasound"),
    ("Hospitals in the US charge more.", "US", "United States"),
    ("She was taken to the OR for surgery.", "OR", "operating room"),
    ("The adjusted OR was 2.4 for smokers.", "OR", "odds ratio"),
    ("He has relapsing MS with lesions.", "MS", "multiple sclerosis"),
    ("Peptides were measured by MS today.", "MS", "mass spectrometry"),
    ("An MRI of the brain was normal.", "MRI", "scan"),
    ("Two MRIs were broken in the clinic.", "MRIs", "machine"),
]
WIND = [
    ("The wind blew hard all night.", "wind", "air"),
    ("A cold wind came from the north.", "wind", "air"),
    ("They wind the clock every week.", "wind", "turn"),
    ("You must wind the rope around the post.", "wind", "turn"),
]
LIVE = [
    ("They live in a small town.", "live", "dwell"),
    ("We used to live near the sea.", "live", "dwell"),
    ("It was a live concert.", "live", "broadcast"),
    ("The live show starts soon.", "live", "broadcast"),
]
SAW = [
    ("He cut the plank with a saw.", "saw", "tool"),
    ("The saw needs a sharper blade.", "saw", "tool"),
    ("It is an old saw that haste makes waste.", "saw", "saying"),
    ("She quoted a wise saw about thrift.", "saw", "saying"),
]
GERMAN = [
    ("Er schloss die schwere Tür hinter sich.", "schloss", "zumachen"),
    ("Daraus schloss sie, dass niemand kommt.", "schloss", "folgern"),
    ("Der König wohnte im Schloss am Fluss.", "Schloss", "Burg"),
    ("Der Schlüssel steckt noch im Schloss.", "Schloss", "Riegel"),
]
POTATO = [
    ("Quiero comer una papa frita con carne.", "papa", "comida"),
    ("El papa habló desde el balcón de Roma.", "papa", "iglesia"),
]
FATHER = [("Mi papá trabaja mucho cada semana.", "papá", "padre")]


def find_custom_words(model, text):
    return [(p.text, p.lemma) for p in model.annotate(text) if not p.sense.supersense]


def get_ids(senses):
    return [sense.id for sense in senses]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("column", [str, str.lower])
def test_an_abbreviation_matches_only_in_its_capitals(method, column, tmp_path):
    wsd.train([(s, column(w), x) for s, w, x in ABBREVIATIONS], method=method).save(tmp_path / "m")
    model = wsd.load(tmp_path / "m")
    assert (
        find_custom_words(model, "She uses a cane. Help us. Ms. Lee waited 5 ms or more. Or not.")
        == []
    )
    assert find_custom_words(model, "WOULD YOU LIKE TEA OR COFFEE") == []
    assert find_custom_words(model, "US and MRIs, or the OR's lights, for her MS.") == [
        ("US", "US"),
        ("MRIs", "MRI"),
        ("OR", "OR"),
        ("MS", "MS"),
    ]
    assert get_ids(model.senses("mri")) == get_ids(model.senses("MRIs")) == ["scan", "machine"]
    for word in ("US", "us"):
        assert model.disambiguate("Give us the US scan.", word).start == 12
        with pytest.raises(wsd.TargetNotFoundError):
            model.disambiguate("She uses a cane to help us.", word)


def test_lower_case_words_keep_their_wordnet_senses_beside_an_abbreviation():
    model, text = wsd.train(ABBREVIATIONS, base=wsd.load()), "She uses a cane. Help us in 5 ms."
    assert model.annotate(text) == wsd.annotate(text)
    assert find_custom_words(model, "The US was normal.") == [("US", "US")]


@pytest.mark.parametrize("sentence", ["Please help us now.", "She uses a cane."])
def test_a_row_that_has_only_the_look_alike_is_bad(sentence):
    rows = [*ABBREVIATIONS, (sentence, "US", "ultrasound")]
    with pytest.raises(wsd.CorpusError, match=r"item 9: .*another word than 'US'"):
        wsd.train(rows)
    model = wsd.train(rows, errors="skip")
    expected = wsd.train(ABBREVIATIONS)
    assert (model.training.examples, model.training.skipped) == (len(ABBREVIATIONS), 1)
    assert model.parameters("US") == expected.parameters("US")
    for text, word, _ in ABBREVIATIONS:
        posteriors = expected.disambiguate(text, word).posteriors
        assert model.disambiguate(text, word).posteriors == pytest.approx(posteriors, abs=1e-5)


def test_a_row_with_the_abbreviation_and_its_look_alike_is_unambiguous():
    model = wsd.train([*ABBREVIATIONS, ("Go now or wait in the OR.", "OR", "operating room")])
    assert model.training.repeated == 0


def test_a_spelling_that_the_rows_use_is_matched_too():
    model = wsd.train([*ABBREVIATIONS, ("The mri was clear.", "MRI", "scan")])
    assert find_custom_words(model, "An mri and an MRI.") == [("mri", "MRI"), ("MRI", "MRI")]


def test_a_word_column_in_capitals_makes_no_abbreviation(six_lines):
    rows = [(sentence, "BASS", label) for sentence, _, label in six_lines]
    model = wsd.train([*rows, ("GIANT BASS CAUGHT IN LAKE", "BASS", "fish")])
    assert find_custom_words(model, "A bass and a BASS.") == [("bass", "bass"), ("BASS", "bass")]


def test_two_words_may_differ_only_in_capitals():
    model = wsd.train(
        [
            ("Call the IT desk for help.", "IT", "computing"),
            ("The drug was given by IT injection.", "IT", "spinal"),
            ("I think it is raining.", "it", "dummy"),
            ("Pick it up.", "it", "thing"),
        ]
    )
    assert (get_ids(model.senses("IT")), get_ids(model.senses("it"))) == (
        ["computing", "spinal"],
        ["dummy", "thing"],
    )
    assert find_custom_words(model, "It broke, so IT fixed it.") == [
        ("It", "it"),
        ("IT", "IT"),
        ("it", "it"),
    ]


def test_in_english_a_first_capital_is_evidence_and_not_another_word():
    rows = [
        ("She ate an apple from the tree.", "apple", "fruit"),
        ("He bought shares in Apple last year.", "Apple", "company"),
    ]
    model = wsd.train(rows)
    assert model.disambiguate("Apple pie is made of ripe fruit.", "apple").sense.id == "fruit"
    assert model.disambiguate("Shares of Apple fell.", "apple").sense.id == "company"


def test_a_name_does_not_match_the_common_word():
    rows = [("We met in May last year.", "May", "month"), ("I told May a joke.", "May", "name")]
    assert find_custom_words(wsd.train(rows), "May I go? You may go in May.") == [("May", "May")]


@pytest.mark.parametrize("language", ["en", None])
def test_capitals_keep_german_words_apart(language):
    model, text = wsd.train(GERMAN, language=language), "Sie schloss das Schloss ab."
    assert [set(p.posteriors) for p in model.annotate(text)] == [
        {"zumachen", "folgern"},
        {"Burg", "Riegel"},
    ]
    assert model.disambiguate(text, "Schloss").start == 16
    assert model.disambiguate("Schloss er die Tür?", "schloss").lemma == "schloss"
    assert find_custom_words(wsd.train(GERMAN[2:], language=language), text) == [
        ("Schloss", "Schloss")
    ]


@pytest.mark.parametrize("language", ["en", None])
def test_accents_keep_spanish_words_apart(language):
    text = "Mi papá come una papa."
    assert find_custom_words(wsd.train(POTATO + FATHER, language=language), text) == [
        ("papá", "papá"),
        ("papa", "papa"),
    ]
    model = wsd.train(POTATO, language=language)
    assert find_custom_words(model, text) == [("papa", "papa")]
    with pytest.raises(wsd.TargetNotFoundError):
        model.disambiguate(FATHER[0][0], "papa")
    with pytest.raises(wsd.CorpusError, match="item 2"):
        wsd.train([*POTATO, (FATHER[0][0], "papa", "comida")], language=language)


def test_an_english_word_may_have_accents_or_not():
    rows = [("Send your resume today.", "resume", "cv"), ("We resume work.", "resume", "restart")]
    assert find_custom_words(wsd.train(rows), "I read her résumé.") == [("résumé", "resume")]


@pytest.mark.parametrize("method", METHODS)
def test_another_lemma_competes_for_a_shared_form(method):
    model = wsd.train(WIND + LIVE, method=method)
    assert find_custom_words(model, "The wound bled. Nine lives were lost.") == []
    assert find_custom_words(model, "She wound the clock. He lives here.") == [
        ("wound", "wind"),
        ("lives", "live"),
    ]
    assert model.disambiguate("The wound dried in the winds.", "wind").text == "winds"
    with pytest.raises(wsd.TargetNotFoundError, match="another word"):
        model.disambiguate("The wound bled.", "wind")
    assert model.disambiguate_many([("Nine lives were lost.", "live")], errors="none") == [None]


def test_a_row_whose_only_match_is_another_lemma_is_bad():
    with pytest.raises(wsd.CorpusError, match=r"item 4: .*'wound'"):
        wsd.train([*WIND, ("The wound bled.", "wind", "turn")])
    assert wsd.train([*WIND, ("She wound the clock.", "wind", "turn")]).training.examples == 5


def test_labels_apply_only_to_the_lemma_and_parts_of_speech_that_their_rows_show():
    model = wsd.train(SAW, base=wsd.load())
    for pos in (None, "v"):
        assert model.disambiguate("I saw her.", "saw", pos=pos).lemma == "see"
    assert model.disambiguate("They were sawing logs.", "saw").sense.id == "saw%2:35:00::"
    assert get_ids(model.senses("saw", "n")) == ["tool", "saying"]
    assert find_custom_words(model, "I saw a rusty saw.") == find_custom_words(
        wsd.train(SAW), "I saw a rusty saw."
    )
    assert [p.start for p in wsd.train(SAW).annotate("I saw a rusty saw.")] == [14]


def test_rows_may_show_another_lemma_for_one_form():
    seen = [("I saw her at the station.", "saw", "seen"), ("We saw a film.", "saw", "seen")]
    model = wsd.train(SAW + seen, base=wsd.load())
    assert model.disambiguate("I saw her.", "saw").sense.id == "seen"
    assert model.disambiguate("I see her.", "see") == wsd.disambiguate("I see her.", "see")


def test_a_modal_is_not_the_users_noun():
    rows = [("Open a can of beans.", "can", "tin"), ("He is in the can again.", "can", "jail")]
    assert [p.start for p in wsd.train(rows).annotate("You can open the can.")] == [17]


def test_one_label_joins_the_words_senses(tmp_path):
    row = ("We store our files in the cloud.", "cloud", "computing")
    wsd.train([row], base=wsd.load()).save(tmp_path / "m")
    model = wsd.load(tmp_path / "m")
    assert get_ids(model.senses("cloud", "n")) == [*get_ids(wsd.senses("cloud", "n")), "computing"]
    assert model.disambiguate("A dark cloud brought rain.", "cloud").sense.id.startswith("cloud%")
    assert (
        model.disambiguate("The servers keep data in the cloud.", "cloud").sense.id == "computing"
    )
    extended = wsd.train([("A cloud hid the sun.", "cloud", "weather")], base=model)
    assert extended.parameters("cloud", "n").examples == {"computing": 1, "weather": 1}


@pytest.mark.parametrize("span", [(0, 2), (3, 4), (0, 22), (18, 22), (16, 20), (18, 21), (17, 20)])
def test_a_span_must_cover_the_word(span, six_lines):
    row = wsd.Example("He caught a huge bass.", "bass", "fish", span=span)
    for read in (list, wsd.train):
        with pytest.raises(wsd.CorpusError, match="item 6: the span covers"):
            read(wsd.read_corpus([*six_lines, row]))
    with pytest.raises(wsd.TargetNotFoundError, match="the span covers"):
        wsd.train(six_lines).disambiguate(row.sentence, "bass", span=span)


def test_a_lemma_licenses_any_form_and_a_span_a_regular_one():
    rows = [
        wsd.Example("Ella fue médica", "ser", "a", span=(5, 8), lemma="ser"),
        wsd.Example("Hay dos bancos", "banco", "b", span=(8, 14)),
    ]
    model = wsd.train(rows, language=None)
    assert find_custom_words(model, "Él fue a los bancos") == [("fue", "ser"), ("bancos", "banco")]


@pytest.mark.parametrize("base", [False, True])
def test_wordnet_keys_are_as_accurate_as_custom_labels(bass_csv, base):
    keys = {"fish": "bass%1:05:00::", "music": "bass%1:06:02::"}
    custom = [(e.sentence, e.word, e.senses[0]) for e in wsd.read_corpus(bass_csv)]
    keyed = [(sentence, word, keys[label]) for sentence, word, label in custom]
    train_indices = [
        index for label in keys for index in [n for n, r in enumerate(custom) if r[2] == label][:3]
    ]
    options = {"base": wsd.load()} if base else {}

    def make_reports(rows):
        model = wsd.train([rows[index] for index in train_indices], **options)
        test_rows = [row for index, row in enumerate(rows) if index not in train_indices]
        return wsd.evaluate(model, test_rows), wsd.cross_validate(rows, **options)

    for with_keys, with_labels in zip(make_reports(keyed), make_reports(custom), strict=True):
        assert with_keys.f1 >= with_labels.f1 - 0.03
        assert with_keys.calibration_error <= with_labels.calibration_error + 0.05
    assert set(wsd.train(keyed, **options).senses("bass")) == set(wsd.senses("bass"))


@pytest.mark.parametrize("method", ["informed", "add-one", "bernoulli"])
@pytest.mark.parametrize("window", [None, 3, 40])
def test_one_window_serves_a_single_call_and_annotation(method, window, bass_csv):
    options = {"window": window} if window and method != "informed" else {}
    model = wsd.train(bass_csv, method=method, **options)
    text = "He plays bass. We caught trout in the lake. Oh. Oh. Oh. Perch and catfish swam."
    assert model.annotate(text) == [model.disambiguate(text, "bass")]
    if method != "informed" and not window:
        assert model.features(text, "bass") == ["play"]


@pytest.mark.parametrize("lemma", [None, "bass"])
def test_a_span_that_is_one_character_late_is_skipped_as_a_bad_row(lemma, six_lines):
    row = wsd.Example("He caught a bass today.", "bass", "fish", span=(13, 17), lemma=lemma)
    corpus = wsd.read_corpus([*six_lines, row], errors="skip")
    assert wsd.train(corpus).parameters("bass") == wsd.train(six_lines).parameters("bass")
    [error] = corpus.skipped
    assert "item 6: the span covers 'ass ', not 'bass'" in str(error)


def test_a_span_may_be_whole_floats_as_in_a_data_frame_with_nulls(six_lines):
    rows = [
        wsd.Example("a bass, a bass", "bass", "fish", span=span) for span in ((10.0, 14.0), None)
    ]
    model = wsd.train([*six_lines, *rows])
    assert [p.spans for p in model.disambiguate_many(rows)] == [[(10, 14)], [(2, 6)]]
    for span in ((10.5, 14), (float("nan"), 14), (10, float("inf")), ("10", "14")):
        with pytest.raises(wsd.UsageError, match="pair of whole numbers"):
            model.disambiguate("a bass, a bass", "bass", span=span)
