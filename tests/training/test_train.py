"""Training: the window, users' labels, WordNet's labels and adding to a base."""

import random
import tracemalloc

import pytest

import wsd

METHODS = ["informed", "add-one", "bernoulli"]
SENTENCE = "The fried bass, and the other basses, were frying in big pans."
SPANISH = [
    ("Fui al banco a sacar dinero.", "banco", "dinero"),
    ("El banco me dio un préstamo.", "banco", "dinero"),
    ("Abrió una cuenta en el banco.", "banco", "dinero"),
    ("Me senté en un banco del parque.", "banco", "asiento"),
    ("El banco de madera está roto.", "banco", "asiento"),
    ("Pintaron el banco del jardín.", "banco", "asiento"),
]


def extract_bag(**options):
    return wsd.train([(SENTENCE, "bass", "x")], method="add-one", **options).features(
        SENTENCE, "bass"
    )


def test_the_window_extractor():
    assert extract_bag() == ["fry", "fry", "big", "pan"]
    assert extract_bag(lemmatize=False) == ["fried", "frying", "big", "pans"]
    assert extract_bag(window=2, stop_words=False) == ["the", "fry", "and"]
    assert extract_bag(window=3, stop_words=["The", "fry"]) == ["and"]
    assert extract_bag(vocabulary=["Pans", "the"]) == ["the", "the", "pan"]
    assert extract_bag(vocabulary=2) == ["fry", "fry", "big"]
    assert extract_bag(language=None, window=1) == ["fried"]


def test_a_window_counts_tokens_across_sentences():
    text = "Far. Lake. One. Two. Bass. Net. Gone."
    model = wsd.train([(text, "bass", "x")], method="add-one", window=6, language=None)
    assert model.features(text, "bass") == ["lake", "one", "two", "net", "gone"]


@pytest.mark.parametrize("method", METHODS)
def test_six_examples_train_a_usable_model(method, six_lines):
    model = wsd.train(six_lines, method=method)
    assert [sense.id for sense in model.senses("basses")] == ["fish", "music"]
    assert model.disambiguate("They were catching basses in a river.", "bass").sense.id == "fish"
    assert model.disambiguate("The band needs a bass.", "bass").sense.id == "music"
    assert model.disambiguate("zqx bass", "bass").posteriors == pytest.approx(
        {"fish": 0.5, "music": 0.5}
    )
    assert model.disambiguate("zqx bass", "bass").sense.id == "fish"
    with pytest.raises(wsd.UnknownWordError, match="trained on 'bass'"):
        model.disambiguate("A big dog.", "dog")


def test_the_informed_method_generalises_to_unseen_context_words(six_lines):
    model = wsd.train([(text, word, str(len(label))) for text, word, label in six_lines])
    assert model.disambiguate("Anglers prize bass and salmon.", "bass").sense.id == "4"
    assert model.disambiguate("Drums, guitar and bass.", "bass").sense.id == "5"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("language", ["en", None])
def test_any_spaced_script_works(method, language):
    hindi = [("सोना महंगा धातु है", "सोना", "धातु"), ("रात को सोना अच्छा है", "सोना", "नींद")]
    model = wsd.train(SPANISH + hindi, method=method, language=language)
    assert model.disambiguate("Pedí un préstamo al banco.", "banco").sense.id == "dinero"
    assert model.disambiguate("Hay un banco de madera en el parque.", "banco").sense.id == "asiento"
    assert model.disambiguate("रात में सोना", "सोना").sense.id == "नींद"


def test_inflections_merge_with_their_lemma_unless_they_are_distinct_words():
    rows = [
        ("The banks flooded.", "banks", "river"),
        ("The bank lent money.", "bank", "money"),
        ("Broken glass cuts.", "glass", "material"),
        ("She wears glasses.", "glasses", "eyewear"),
    ]
    customs = wsd.train(rows, method="add-one").dictionary.customs
    assert {word.spelling: list(word.labels) for word in customs} == {
        "bank": ["river", "money"],
        "glass": ["material"],
        "glasses": ["eyewear"],
    }


def test_pos_rules_out_labels_of_another_part_of_speech():
    rows = [
        wsd.Example("I fish a lot", "fish", "act", pos="v"),
        wsd.Example("a fish swam", "fish", "animal", pos="n"),
    ]
    model = wsd.train(rows)
    prediction = model.disambiguate("a fish swam", "fish", pos="v")
    assert prediction.posteriors == {"act": 1.0, "animal": 0.0}
    assert prediction.explain().log_odds == float("inf")
    assert [sense.id for sense in model.senses("fish", "n")] == ["animal"]


def test_wordnet_labels_add_the_whole_inventory():
    rows = [
        ("We ate fried bass.", "bass", "sea_bass.n.01"),
        ("I play bass.", "bass", "bass%1:06:02::"),
    ]
    model = wsd.train(rows, method="add-one")
    posteriors = model.disambiguate("More fried bass!", "bass", pos="n").posteriors
    expected = dict.fromkeys((s.id for s in wsd.senses("bass", "n")), 0.0)
    assert posteriors == pytest.approx(
        expected | {"bass%1:13:02::": 8 / 13, "bass%1:06:02::": 5 / 13}
    )
    unseen = model.disambiguate("The crane flew.", "crane", pos="n")
    assert [sense.number for sense, _ in unseen.ranking] == [1, 2, 3, 4, 5]


def test_a_smaller_feature_set_does_not_favour_a_part_of_speech():
    rows = [(f"The fish swam past rock{n} and weed{n}.", "fish", "fish.n.01") for n in range(20)]
    model = wsd.train([*rows, ("We fish daily.", "fish", "fish.v.02")], method="add-one")
    assert (
        model.disambiguate("The fish swam past rock1 and weed2.", "fish").sense.name == "fish.n.01"
    )


def test_bad_rows_stop_training_or_are_counted(six_lines):
    rows = [*six_lines, ("No target here.", "bass", "fish"), ("A bass, a bass.", "bass", "fish")]
    with pytest.raises(wsd.CorpusError, match="item 6: 'bass' does not occur"):
        wsd.train(rows)
    with pytest.raises(wsd.CorpusError, match=r"item 0: .*another word"):
        wsd.train([("A bass.", "bass", "dog%1:05:00::")])
    with pytest.raises(wsd.CorpusError, match="every row"):
        wsd.train(rows[6:7], errors="skip")
    training = wsd.train(rows, errors="skip").training
    assert (training.examples, training.repeated, training.skipped) == (7, 1, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 5},
        {"delta": 1},
        {"method": "svm"},
        {"language": "es"},
        {"method": "add-one", "delta": -1},
        {"method": "add-one", "delta": float("nan")},
        {"method": "add-one", "window": 0},
        {"method": "add-one", "vocabulary": "fry"},
        {"method": "add-one", "vocabulary": ["hot dog"]},
        {"method": "add-one", "language": None, "lemmatize": True},
        {"base": "model.wsd"},
        {"widow": 5},
    ],
)
def test_an_invalid_option_is_refused(options, six_lines):
    with pytest.raises(wsd.UsageError):
        wsd.train(six_lines, **options)


@pytest.mark.parametrize("method", METHODS)
def test_incremental_training_equals_training_on_all_rows(method, six_lines):
    added_rows = [
        *SPANISH,
        ("A pint of Bass, please.", "bass", "beer"),
        ("A bass ate the worm.", "bass", "fish"),
    ]
    added = wsd.train(added_rows, base=wsd.train(six_lines, method=method))
    combined = wsd.train(six_lines + added_rows, method=method)
    for word in ("bass", "banco"):
        assert added.parameters(word) == combined.parameters(word)
    assert added.disambiguate("A pint of bass?", "bass").posteriors == pytest.approx(
        combined.disambiguate("A pint of bass?", "bass").posteriors, abs=0.1
    )
    with pytest.raises(wsd.UsageError, match="carry over"):
        wsd.train(added_rows, base=added, window=3)


def test_adding_to_the_default_model_leaves_other_words_unchanged(root, six_lines):
    keyed = [(f"We named our {thing} Seal.", "seal", "seal.n.09") for thing in ("boat", "van") * 5]
    model = wsd.train([*six_lines, *keyed, ("We florp daily.", "florp", "new")], base=wsd.load())
    assert [sense.id for sense in model.senses("bass", "n")] == ["fish", "music"]
    assert model.disambiguate("They florped.", "florp").sense.id == "new"
    assert model.senses("seal") == wsd.senses("seal")
    sentence, animal = "We named our ship Seal.", "seal%1:05:00::"
    assert model.disambiguate(sentence, "seal").sense.id == animal
    assert wsd.disambiguate(sentence, "seal").posteriors[animal] < 0.2
    others = list(wsd.read_corpus(root / "benchmarks" / "everyday.csv"))
    assert model.disambiguate_many(others) == wsd.disambiguate_many(others)


@pytest.mark.parametrize("method", METHODS)
def test_wordnet_labels_can_join_a_base_that_had_none(method, six_lines):
    base = wsd.train(six_lines, method=method)
    model = wsd.train([("The crane flew.", "crane", "crane.n.05")], base=base)
    assert model.disambiguate("A crane flew by.", "crane").sense.name == "crane.n.05"
    actual, expected = (m.disambiguate("A bass in a lake", "bass", pos="n") for m in (model, base))
    assert actual == expected


def test_random_labels_get_low_confidence_even_with_duplicates(bass_csv):
    generator, examples = random.Random(0), list(wsd.read_corpus(bass_csv))
    model = wsd.train([(e.sentence, "bass", generator.choice("xy")) for e in examples[:150]] * 4)
    probabilities = [
        prediction.probability for prediction in model.disambiguate_many(examples[150:])
    ]
    assert sum(probabilities) / len(probabilities) < 0.65


def test_top_features(lecture, bass_csv):
    top_features = lecture().top_features("bass", n=1)
    assert {sense: [word for word, _ in best] for sense, best in top_features.items()} == {
        "fish": ["fry"],
        "other": ["play"],
    }
    informed = wsd.train(bass_csv).top_features("bass", n=30)
    assert "trout" in dict(informed["fish"]) and "choir" in dict(informed["music"])


def test_top_features_of_many_labels_need_little_memory():
    rows = [(f"bass a{n} b{n} c", "bass", str(n)) for n in range(4_000)]
    model = wsd.train(rows, method="add-one")
    tracemalloc.start()
    top_features = model.top_features("bass", n=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [word for word, _ in top_features["7"]] == ["a7", "b7"]
    assert peak < 20_000_000  # a dense table would be 320 MB


def test_labels_of_one_part_of_speech_leave_the_others_to_wordnet():
    rows = [wsd.Example(f"An old saw {verb}.", "saw", verb, pos="n") for verb in ("cuts", "says")]
    model = wsd.train(rows, base=wsd.load())
    assert model.disambiguate("He saw it.", "saw").lemma == "see"
    assert model.disambiguate("The saw cuts.", "saw").sense.id == "cuts"
    assert [sense.id for sense in model.senses("saw", "n")] == ["cuts", "says"]


def test_inflections_merge_transitively():
    labelled = {"running": "manage", "ran": "move", "run": "move", "runs": "manage"}
    model = wsd.train([(f"They {form} it.", form, label) for form, label in labelled.items()])
    assert model.parameters("running").examples == {"manage": 2, "move": 2}


def test_a_lemma_column_joins_forms_in_any_language():
    rows = [
        wsd.Example(f"Ella {form} bien", form, form[-1], lemma="cantar")
        for form in ("canta", "cantó")
    ]
    model = wsd.train(rows, language=None)
    assert set(model.disambiguate("Él cantó", "cantó").posteriors) == {"a", "ó"}


def test_add_one_gives_zero_probability_to_a_part_of_speech_without_examples():
    model = wsd.train([("She plays the bass guitar.", "bass", "bass.n.07")], method="add-one")
    prediction = model.disambiguate("A very bass voice.", "bass")
    assert (prediction.sense.name, prediction.probability) == ("bass.n.07", 1)
    assert prediction.explain(against="bass%5:00:00:low:03").log_odds == float("inf")


def test_a_label_in_another_case_than_the_base_models_follows_label_case(six_lines):
    base, rows = wsd.train(six_lines), [("A bass swam.", "bass", "Fish")]
    for options in ({"corpus": rows}, {"glossary": {"bass": ["Fish"]}}):
        with pytest.raises(wsd.CorpusError, match="only in case from the base model's 'fish'"):
            wsd.train(base=base, **options)
        for label_case, added in {"merge": [], "keep": ["Fish"]}.items():
            model = wsd.train(base=base, label_case=label_case, **options)
            assert [sense.id for sense in model.senses("bass")] == ["fish", "music", *added]


@pytest.mark.parametrize(
    ("sentence", "word"),
    [("我喜欢吃苹果。", "苹果"), ("私は橋を渡った。", "橋"), ("ฉันกินข้าว", "ข้าว")],
)
def test_text_in_a_script_without_spaces_gets_an_error_that_says_to_pass_tokens(sentence, word):
    with pytest.raises(wsd.CorpusError, match=r"item 0: .*pass the list of tokens"):
        wsd.train([(sentence, word, "a")], language=None)
    tokens = [token for token in sentence.partition(word) if token]
    model = wsd.train([(tokens, word, "a"), (["手机", word], word, "b")], language=None)
    assert model.disambiguate(tokens, word).sense.id == "a"
    for span in (None, (sentence.index(word), sentence.index(word) + len(word))):
        with pytest.raises(wsd.TargetNotFoundError, match="pass the list of tokens"):
            model.disambiguate(sentence, word, span=span)


@pytest.mark.parametrize("method", METHODS)
def test_token_lists_train_the_same_model_as_strings(method, six_lines):
    tokenized = [(text.replace(".", " .").split(), word, label) for text, word, label in six_lines]
    first, second = (wsd.train(rows, method=method) for rows in (six_lines, tokenized))
    assert first.signature == second.signature


def test_feature_names_are_complete_across_batches(monkeypatch):
    monkeypatch.setattr("wsd.pipeline.layout.BLOCK_SIZE", 20_000)
    rows = [
        (f"The bass café{n % 7} rowed to zq{n}x lakes. " * 8, "bass", "ab"[n % 2])
        for n in range(900)
    ]
    expected = {"row", "lake", *(f"café{n}" for n in range(7)), *(f"zq{n}x" for n in range(900))}
    assert wsd.train(rows, method="add-one").parameters("bass").features == sorted(expected)
