"""One target with the default model: locating it, its senses, and the options."""

import pickle
from dataclasses import replace
from math import log

import pytest

import wsd

FISH = ["bass%1:13:02::", "freshwater_bass.n.01", "bass.n.08"]
MUSIC = ["bass.n.01", "bass.n.02", "bass.n.03", "bass.n.06", "bass.n.07", "bass%5:00:00:low:03"]
CAUGHT = "He caught a huge bass."


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("He plays the bass well.", "music"),
        (CAUGHT, "fish"),
        ("They served fried bass for lunch.", "fish"),
        ("She carried her bass clarinet into class.", "music"),
        ("Charlie is the bass in a barbershop quartet.", "music"),
    ],
)
def test_the_lectures_sentences(sentence, meaning):
    prediction = wsd.disambiguate(sentence, "bass")
    assert (prediction.sense.supersense in ("noun.food", "noun.animal")) == (meaning == "fish")
    assert next(iter(prediction.grouped({"fish": FISH, "music": MUSIC}))) == meaning
    assert (prediction.text, prediction.lemma) == ("bass", "bass")


def test_a_prediction_ranks_every_candidate():
    prediction = wsd.disambiguate(CAUGHT, "bass")
    senses, probabilities = zip(*prediction.ranking, strict=True)
    assert set(senses) == set(wsd.senses("bass"))
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert sum(prediction.posteriors.values()) == pytest.approx(1, abs=1e-12)
    assert (prediction.sense, prediction.probability) == prediction.ranking[0]


@pytest.mark.parametrize(
    "tokens",
    [
        ["He", "did", "n't", "catch", "Mr.", "Lee", "'s", "sea", "-", "bass", "."],
        ["He", "didn't", "catch", "Mr.", "Lee's", "sea-bass."],
    ],
)
def test_a_string_and_its_tokens_agree(tokens):
    from_tokens = wsd.disambiguate(tokens, "bass")
    assert (
        from_tokens.posteriors
        == wsd.disambiguate("He didn't catch Mr. Lee's sea-bass.", "bass").posteriors
    )
    assert "bass" in tokens[from_tokens.start] and from_tokens.end == from_tokens.start + 1


@pytest.mark.parametrize(
    ("tokens", "index"),
    [
        (["", "A", "", "bass", "swam", ""], 3),
        ([" ", " A ", "bass ", "\tswam"], 2),
        (["A bass", "swam"], 0),
        (["A", "\u200b", "\u200bbass\u200d", "swam"], 2),
    ],
)
def test_a_token_list_may_have_empty_or_spaced_items(tokens, index):
    expected = wsd.disambiguate("A bass swam", "bass").posteriors
    for options in ({}, {"span": (index, index + 1)}):
        prediction = wsd.disambiguate(tokens, "bass", **options)
        assert (prediction.spans, prediction.posteriors) == ([(index, index + 1)], expected)


def test_any_tag_set_names_a_part_of_speech():
    answers = [
        wsd.disambiguate("The hall was enormous", "enormous", pos=t)
        for t in ("a", "s", "ADJ", "JJ")
    ]
    assert [answer.sense.id for answer in answers] == ["enormous%5:00:00:large:00"] * 4
    with pytest.raises(wsd.UsageError, match="'XX' is not a part of speech"):
        wsd.disambiguate("The hall was enormous", "enormous", pos="XX")
    with pytest.raises(wsd.UnknownWordError, match="no verb senses, only adjective"):
        wsd.disambiguate("The hall was enormous", "enormous", pos="v")


@pytest.mark.parametrize(
    ("sentence", "word", "text", "lemma", "pos"),
    [
        ("They dried the nets", "dried", "dried", "dry", "v"),
        ("They dried the nets", "dry", "dried", "dry", "v"),
        ("Two geese flew by", "geese", "geese", "goose", "n"),
        ("Two geese flew by", "goose", "geese", "goose", "n"),
        ("We ate hot dogs", "hot dog", "hot dogs", "hot_dog", "n"),
        ("We ate hot-dogs", "hot_dog", "hot-dogs", "hot_dog", "n"),
        ("two attorneys general", "attorney general", "attorneys general", "attorney_general", "n"),
        ("it took place", "take place", "took place", "take_place", "v"),
        ("Runners need stamina", "stamina", "stamina", "stamina", "n"),
        ("She wore glasses", "glasses", "glasses", "glasses", "n"),
        ("He saw it", "saw", "saw", "see", "v"),
        ("He cut it with a saw", "saw", "saw", "saw", "n"),
        ("It was late", "was", "was", "be", "v"),
        ("The boss has left", "boss", "boss", "boss", "n"),
        ("they fish", "fish", "fish", "fish", "v"),
        ("a fish", "fish", "fish", "fish", "n"),
        ("It is his Achilles’ heel", "Achilles' heel", "Achilles’ heel", "achilles'_heel", "n"),
        ("We sat in cafés.", "cafe", "cafés", "cafe", "n"),
        ("at 50 km/h", "km/h", "km/h", "km/h", "n"),
    ],
)
def test_forms_are_found_and_lemmatised(sentence, word, text, lemma, pos):
    prediction = wsd.disambiguate(sentence, word)
    assert (prediction.text, prediction.lemma, prediction.pos) == (text, lemma, pos)
    assert sentence[prediction.start : prediction.end] == text


@pytest.mark.parametrize(
    "form", ["BASS", "Bass", "bass's", "bass’s", "(bass)", "bass/guitar", "sea-bass", "bass…"]
)
def test_offsets_point_into_the_original(form):
    sentence = f"İ 🎸  like the {form} here"
    prediction = wsd.disambiguate(sentence, "bass")
    assert sentence[prediction.start : prediction.end].lower() == "bass"


def test_a_missing_or_unknown_word_is_a_clear_error():
    for sentence in (
        "We fished all day",
        "the embassy",
        "",
        " \n",
        "\0",
        "ba\ud800ss",
        [],
        [""],
        ["ba", "ss"],
    ):
        with pytest.raises(wsd.TargetNotFoundError, match="'bass' does not occur"):
            wsd.disambiguate(sentence, "bass")
    with pytest.raises(wsd.UnknownWordError, match="'florped': did you mean 'floored'") as caught:
        wsd.disambiguate("We florped all day", "florped")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: wsd.disambiguate(None, "bass"),
        lambda: wsd.disambiguate(b"a bass", "bass"),
        lambda: wsd.disambiguate([["a", "bass"]], "bass"),
        lambda: wsd.disambiguate(CAUGHT, ["bass"]),
        lambda: wsd.disambiguate(CAUGHT, "bass", occurrence=-1),
        lambda: wsd.disambiguate(CAUGHT, "bass", span=3),
        lambda: wsd.disambiguate(CAUGHT, "bass", among=["dog.n.01"]),
        lambda: wsd.disambiguate(CAUGHT, "bass", among=[]),
        lambda: wsd.disambiguate_many(CAUGHT),
        lambda: wsd.disambiguate_many([CAUGHT, "ok"]),
        lambda: wsd.annotate([CAUGHT]),
        lambda: wsd.annotate(CAUGHT, min_probability=50),
    ],
)
def test_a_wrong_argument_is_a_usage_error(call):
    with pytest.raises(wsd.UsageError):
        call()


def test_each_occurrence_has_its_own_context_and_span():
    sentence = "The bass player caught a bass."
    first, second = (wsd.disambiguate(sentence, "bass", occurrence=n) for n in (0, 1))
    assert (first.start, second.start) == (4, 25)
    assert second.grouped({"fish": FISH})["fish"] > first.grouped({"fish": FISH})["fish"]
    assert wsd.disambiguate(sentence, "bass", span=(25, 29)) == second
    with pytest.raises(wsd.TargetNotFoundError, match="the last is 1"):
        wsd.disambiguate(sentence, "bass", occurrence=2)
    with pytest.raises(wsd.TargetNotFoundError, match="covers 'player'"):
        wsd.disambiguate(sentence, "bass", span=(9, 15))


def test_exact_spellings_come_first():
    assert wsd.disambiguate("The banks near the bank", "bank").start == 19
    assert wsd.disambiguate("The banks near the bank", "bank", occurrence=1).start == 4
    assert wsd.disambiguate("We ate turkey in Turkey", "Turkey").start == 17


@pytest.mark.parametrize("word", ["bass", "bank", "sole"])
def test_a_context_with_no_known_word_leaves_the_prior(word):
    prediction = wsd.disambiguate(f"Zqx vvk {word} qqj.", word, pos="n")
    assert prediction.sense.number == 1
    assert prediction.posteriors == pytest.approx(wsd.load().parameters(word, "n").priors, abs=1e-6)
    assert [row.kind for row in prediction.explain()] == ["prior"]


def test_inflected_context_counts_as_its_lemma():
    features = wsd.load().features
    assert (
        features("He was fishing for bass", "bass")
        == features("He fishes for bass", "bass")
        == ["fish"]
    )


def test_distant_text_changes_nothing():
    near = "It rained. We waited. He caught a huge bass. We left. It was dark."
    distant = "The band played guitars and drums all night long today. " * 5_000
    prediction = wsd.disambiguate(f"{distant}{near} {distant}", "bass")
    assert prediction.posteriors == wsd.disambiguate(near, "bass").posteriors
    assert prediction.start == len(distant) + near.index("bass")


def test_neighbours_count_whether_given_separately_or_not():
    before, after = "We rowed out on the lake.", "It took the worm."
    example = wsd.Example("I liked that bass.", "bass", before=before, after=[after.split()])
    (prediction,) = wsd.disambiguate_many([example])
    assert (
        prediction.posteriors
        == wsd.disambiguate(f"{before} {example.sentence} {after}", "bass").posteriors
    )
    (alone,) = wsd.disambiguate_many([replace(example, before=(), after=())])
    assert prediction.grouped({"fish": FISH})["fish"] > alone.grouped({"fish": FISH})["fish"]


def test_a_batch_gives_the_answers_of_single_calls(root):
    pairs = [(e.sentence, e.word) for e in wsd.read_corpus(root / "benchmarks" / "everyday.csv")]
    assert wsd.disambiguate_many(pairs * 6) == [wsd.disambiguate(*pair) for pair in pairs] * 6


def test_a_batch_names_its_bad_item_or_skips_it():
    items = [(CAUGHT, "bass"), (CAUGHT, "trout"), ("We florped", "florped"), (CAUGHT, "huge")]
    with pytest.raises(wsd.TargetNotFoundError, match="item 1: 'trout'"):
        wsd.disambiguate_many(items)
    assert [p and p.text for p in wsd.disambiguate_many(items, errors="none")] == [
        "bass",
        None,
        None,
        "huge",
    ]
    assert wsd.disambiguate_many([]) == []


def test_a_list_that_is_reused_for_each_item_is_copied():
    def iter_items():
        buffer = []
        for sentence in (CAUGHT, "The bass is loud"):
            buffer[:] = sentence.split()
            yield buffer, "bass"

    assert [prediction.start for prediction in wsd.disambiguate_many(iter_items())] == [4, 1]


def test_among_renormalises_and_grouped_sums():
    prediction = wsd.disambiguate(CAUGHT, "bass")
    food, instrument = wsd.sense("bass%1:13:02::"), wsd.sense("bass.n.07")
    a, b = prediction.posteriors[food.id], prediction.posteriors[instrument.id]
    for among in (
        [food, instrument],
        ["bass.n.04", "noun.artifact"],
        ["sea_bass.n.01", instrument.id],
        [wsd.sense("sea_bass.n.01"), "noun.artifact", "noun.plant"],
    ):
        narrowed = wsd.disambiguate(CAUGHT, "bass", among=among)
        assert narrowed.posteriors == pytest.approx(
            {food.id: a / (a + b), instrument.id: b / (a + b)}
        )
        assert abs(narrowed.explain().log_odds) == pytest.approx(abs(log(a / b)), abs=1e-5)
    assert prediction.grouped({"x": [food, instrument]}) == pytest.approx(
        {"x": a + b, "other": 1 - a - b}
    )
    assert prediction.grouped("supersense")["noun.artifact"] == pytest.approx(b)
    with pytest.raises(wsd.UsageError, match="keep one"):
        prediction.grouped({"x": [food], "y": ["noun.food"]})
