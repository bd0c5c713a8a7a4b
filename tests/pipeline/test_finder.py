"""Which tokens `annotate` takes for which words. The sentences are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsd


def find_annotation(text, substring, **options):
    """Return the annotation that covers the start of a substring of the text, or None."""
    offset = text.index(substring)
    covering = (p for p in wsd.annotate(text, **options) if p.start <= offset < p.end)
    return next(covering, None)


def get_word_at(text, substring):
    prediction = find_annotation(text, substring)
    return prediction and f"{prediction.lemma}.{prediction.pos}"


@pytest.mark.parametrize(
    ("text", "substring", "word"),
    [
        ("The roots reach several substrata.", "substrata", "substratum.n"),
        ("She blogged about the trip.", "blogged", "blog.v"),
        ("They bused the children to school.", "bused", "bus.v"),
        ("We were fishin' by the river.", "fishin", "fish.v"),
        ("He is takin’ the bus.", "takin", "take.v"),
        ("They call it a 'cabin' here.", "cabin", "cabin.n"),
        ("It was nothin' at all.", "nothin", None),
        ("We walked through the gar-\nden at dusk.", "gar", "garden.n"),
        ("She signed the con-\r\n  tract on Monday.", "tract", "contract.n"),
        ("He left be-\ncause it rained.", "cause", None),
        ("She is a well-\nknown poet.", "well", "well-known.a"),
        ("She is a well‐known poet.", "well", "well-known.a"),
        ("An ex-soldier gave a speech.", "ex", None),
        ("An ex-soldier gave a speech.", "soldier", "soldier.n"),
        ("Her ex called twice.", "ex", "ex.n"),
        ("My co-author wrote the last chapter.", "co", "coauthor.n"),
        ("They plan to re-open the shop.", "re", "reopen.v"),
        ("I re-sent the letter.", "sent", "send.v"),
        ("Her neurologist confirmed that she has MS.", "MS", "ms.n"),
        ("We meet at 9 am.", "am", "a.m..r"),
        ("The shop shuts at 5:30 PM on Fridays.", "PM", "p.m..r"),
    ],
)
def test_words_that_are_not_written_as_wordnet_has_them(text, substring, word):
    assert get_word_at(text, substring) == word


@pytest.mark.parametrize(
    ("text", "substring", "word"),
    [
        ("She has a little dog.", "little", "little.a"),
        ("The soup is a little cold.", "little", "a_little.r"),
        ("I have no doubt about it.", "doubt", "doubt.n"),
        ("He will no doubt agree.", "doubt", "no_doubt.r"),
        ("She ate a piece of cake.", "cake", "cake.n"),
        ("The exam was a piece of cake.", "cake", "piece_of_cake.n"),
        ("We ate hot dogs.", "dogs", "hot_dog.n"),
        ("The coach lost his temper.", "lost", "lose_one's_temper.v"),
        ("She broke his heart.", "broke", "break_someone's_heart.v"),
        ("We took the weather into account.", "took", "take_into_account.v"),
        ("She put the book on the table.", "put", "put.v"),
        ("He turned the car off the road.", "turned", "turn.v"),
    ],
)
def test_the_context_decides_a_multiword(text, substring, word):
    assert get_word_at(text, substring) == word


@pytest.mark.parametrize(
    ("text", "substring", "word"),
    [
        ("I spoke to Murphy about it.", "Murphy", None),
        ("Brad sent the report on time.", "Brad", None),
        ("Rose said hello.", "said", "say.v"),
        ("We flew to Paris.", "Paris", "paris.n"),
        ("Software Glitches Delay Morning Trains", "Glitches", "glitch.n"),
        ("Police Arrest Bank Robber", "Robber", "bank_robber.n"),
        ("Please close the door.", "Please", None),
        ("The gift did not please her.", "please", "please.v"),
        ("We have a garden.", "have", "have.v"),
        ("We have eaten.", "have", None),
    ],
)
def test_names_and_function_words_get_no_sense(text, substring, word):
    assert get_word_at(text, substring) == word


@pytest.mark.parametrize(
    ("text", "substring", "word"),
    [
        ("seal pup rescue", "seal", "seal.n"),
        ("train station map", "map", "map.n"),
        ("install printer driver", "install", "install.v"),
    ],
)
def test_a_search_query_needs_no_verb(text, substring, word):
    assert get_word_at(text, substring) == word


@pytest.mark.parametrize(
    ("text", "substring", "word"),
    [
        ("Dogs like bones.", "like", "like.v"),
        ("Children like sweets.", "like", "like.v"),
        ("Farmers plant seeds.", "plant", "plant.v"),
        ("Cats chase mice.", "chase", "chase.v"),
        ("Prices rise.", "rise", "rise.v"),
        ("Things like that.", "like", None),
        ("It tastes like chicken.", "like", None),
        ("Animals like dogs bark.", "like", None),
        ("A fine guitar solo.", "solo", "solo.n"),
        ("Customer service desk.", "service", "service.n"),
    ],
)
def test_a_short_sentence_is_expected_to_have_a_verb(text, substring, word):
    assert get_word_at(text, substring) == word
    if word:
        assert wsd.disambiguate(text, substring).pos == word[-1]


def test_a_split_verb_has_two_spans_and_its_particle_no_sense_of_its_own():
    text = "It is late. Please turn the lights off."
    verb, noun = wsd.annotate(text)[-2:]
    assert (verb.lemma, verb.text, verb.spans) == ("turn_off", "turn", [(19, 23), (35, 38)])
    assert (noun.lemma, noun.spans) == ("light", [(28, 34)])
    assert wsd.sense_at(text, text.index("off")) == verb
    assert wsd.annotate(text, words=["turn off"]) == [verb]


def test_a_selected_word_is_found_where_it_is_respelled():
    annotations = wsd.annotate(
        "The gar-\nden is wet. We were fishin' there.", words=["garden", "fish"]
    )
    assert [p.text for p in annotations] == ["gar-\nden", "fishin"]


def test_an_acronym_has_only_the_sense_that_the_text_gives_it():
    text = "The heart rate (HR) rose. " + "We waited. " * 900 + "Then the HR fell."
    assert "HR" not in [p.text for p in wsd.annotate(text)]
    assert wsd.sense_at(text, text.rindex("HR")) is None
    assert get_word_at("It took one HR to finish.", "HR") in ("hr.n", None)
    defined = find_annotation("He was born with multiple sclerosis (MS) in Jackson.", "MS")
    assert (defined.sense.id, defined.probability) == ("ms%1:26:00::", 1)


def test_a_custom_label_outranks_the_definition_of_an_acronym():
    model = wsd.train([("The HR rose.", "HR", "pulse"), ("Ask HR for leave.", "HR", "staff")])
    assert [p.text for p in model.annotate("The heart rate (HR) rose.")] == ["HR"]


def test_min_probability_includes_the_confidence_in_the_word_and_its_span():
    text = "Brown Rice Sales Rise. He came out of it a bit of a hero, at least in part."
    annotations = wsd.annotate(text)
    assert any(p.probability > 0.9 > p.probability * p.confidence for p in annotations)
    assert all(sum(p.posteriors.values()) == pytest.approx(1) for p in annotations)
    confident = [p for p in annotations if p.probability * p.confidence >= 0.9]
    assert wsd.annotate(text, min_probability=0.9) == confident


WORDS = "turn took it the off into account lost his temper gar den ex co author fishin 9 am (HR)"
SEPARATORS = [" ", " ", " ", "-", "-\n", "' ", ". ", ", ", " - "]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(WORDS.split()), st.sampled_from(SEPARATORS)), max_size=14)
)
def test_annotations_are_in_order_and_never_overlap(pairs):
    text = "".join(substring + separator for substring, separator in pairs)
    annotations = wsd.annotate(text)
    assert [p.start for p in annotations] == sorted(p.start for p in annotations)
    covered = [offset for p in annotations for span in p.spans for offset in range(*span)]
    assert len(covered) == len(set(covered))
    assert all(p.text == text[p.start : p.end] and 0 < p.confidence <= 1 for p in annotations)


def test_accented_word_is_tagged_with_its_own_cluster():
    assert [prediction.lemma for prediction in wsd.annotate("café")] == ["cafe"]
