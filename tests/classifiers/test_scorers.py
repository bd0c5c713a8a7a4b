"""Each scorer's terms and contributions, against the formulas of docs/method.md in plain NumPy."""

from collections import defaultdict
from math import log

import numpy as np
import pytest

import wsd
from wsd.classifiers.base import KINDS, Batch, FeatureContributions
from wsd.classifiers.informed import RUNNING_TEXT, SCORERS
from wsd.pipeline.context import SLOTS, Contexts
from wsd.pipeline.layout import Queries
from wsd.pipeline.tagging import tag_targets

TEXT = "We rowed out. A boy caught the huge bass in a deep cold muddy lake. It rained."
# The lemmas of TEXT's three windows around "bass".
NEAR = ["catch", "huge", "deep", "cold"]
SENTENCE = ["boy", *NEAR, "muddy", "lake"]
WINDOWS = [NEAR, SENTENCE, ["row", *SENTENCE, "rain"]]
# The lemma in each slot, and the row of its inflection: 12 for "bass", which ends in its own "s",
# and 1 for "caught", which has no suffix but is not its lemma.
SLOT_WORDS = {
    **{"left": ("huge", 0), "left2": ("the", 0), "left3": ("catch", 1), "target": ("", 12)},
    **{"right": ("in", 0), "right2": ("a", 0), "right3": ("deep", 0)},
    **{"content_left": ("huge", 0), "content_left2": ("catch", 1)},
    **{"content_right": ("deep", 0), "content_right2": ("cold", 0)},
}
ROWS = [
    ("fresh bass lake", "bass", "1"),
    ("fresh bass river", "bass", "1"),
    ("big bass lake", "bass", "1"),
    ("loud bass lake", "bass", "2"),
    ("loud bass drum", "bass", "2"),
]


def make_batch(model, text, word="bass", pos="n"):
    [resolved] = model.target_resolver.resolve(Queries([text], [word], pos=[pos]))
    contexts = Contexts.from_targets(model.lexicon, resolved.targets)
    return Batch.from_words(model.dictionary, contexts, resolved.readings.words[:1].astype(int))


def compute_terms(model, name, text, **query):
    return model.classifier.scorers[name].score_batch(make_batch(model, text, **query)).values


def compute_contributions(model, name, text, **query):
    """Return what each (kind, text) adds to a scorer's (terms, candidates) values."""
    scorer, batch = model.classifier.scorers[name], make_batch(model, text, **query)
    shape = len(scorer.terms), len(batch.candidates)
    totals = defaultdict(lambda: np.zeros(shape))
    for index in np.ndindex(shape):
        coefficients, output = np.zeros(shape), FeatureContributions(batch.contexts)
        coefficients[index] = 1
        output.add_texts(np.zeros(0, int), "prior", [], np.zeros(0))
        scorer.explain(batch, coefficients, output)
        _, kinds, text_indices, weights, texts = output.to_columns()
        for kind, text_index, weight in zip(kinds, text_indices, weights, strict=True):
            totals[KINDS[kind], texts[text_index]][index] += weight
    return dict(totals)


def get_topic(lemma):
    space = wsd.load().lexicon.word_vectors
    return space.topics[space.lemmas.index(lemma)].astype(float)


def split_context_vector(windows, slot_words):
    """Return each lemma's addend in a context vector."""
    space = wsd.load().lexicon.word_vectors
    (topic, local), addends = space.parts, defaultdict(lambda: np.zeros(len(space.mean_context)))
    for window in windows:
        norm = np.linalg.norm(sum(map(get_topic, window)))
        for lemma in window:
            addends[lemma][topic] += get_topic(lemma) / norm / 3
    matrices = np.split(space.projection * space.projection_scales, len(SLOTS))
    for slot, (lemma, inflection) in slot_words.items():
        vector = space.locals[space.lemmas.index(lemma)] + space.inflections[inflection]
        addends[lemma][local] += vector @ matrices[SLOTS.index(slot)]
    return addends


def embed_three_words(text):
    """Return the context vector of the second of three words, none of them inflected."""
    left, target, right = text.split()
    slot_words = {"target": ("", 12 * target.endswith("s"))}
    for side, lemma in {"left": left, "right": right}.items():
        slot_words[side] = slot_words[f"content_{side}"] = (lemma, 10 * lemma.endswith("er"))
    return sum(split_context_vector([[left, right]] * 3, slot_words).values())


def multiply_parts(vectors, context):
    parts = wsd.load().lexicon.word_vectors.parts
    return np.array([vectors[:, part] @ context[part] for part in parts])


def get_wordnet_senses(word):
    senses_by_key = wsd.load().lexicon.inventory.senses_by_key
    return [senses_by_key[sense.id] for sense in wsd.senses(word, "n")]


def test_the_prior_is_a_count_plus_one_over_the_rank():
    assert compute_terms(wsd.load(), "prior", "a stork", word="stork").tolist() == [[0]]
    [terms] = compute_terms(wsd.load(), "prior", "a crane", word="crane")
    assert terms == pytest.approx([log(1 / rank) for rank in range(1, 6)])
    assert compute_terms(wsd.train(ROWS), "prior", TEXT)[0] == pytest.approx([log(4), log(3)])
    assert compute_contributions(wsd.load(), "prior", TEXT) == {}


@pytest.mark.parametrize(
    ("text", "sign"), [("We saw Java", 1), ("We saw java", -1), ("Java", 0), ("we saw java", 0)]
)
def test_a_capital_is_evidence_for_the_capitalised_senses(text, sign):
    terms = compute_terms(wsd.load(), "embeddings", text, word="java")
    contributions = compute_contributions(wsd.load(), "embeddings", text, word="java")
    form = contributions["form", text.split()[-1]]
    assert terms[4].tolist() == form[4].tolist() == [sign, 0, sign]


def test_counted_features_have_their_discounted_log_ratios():
    def compute_log_ratios(*counts):
        total = sum(counts)
        pairs = zip(counts, (3, 2), strict=True)
        return np.array(
            [total / (total + 2) * log((c / total + 0.1) / (n / 5 + 0.1)) for c, n in pairs]
        )

    arguments = wsd.train(ROWS, language=None), "feature counts", "fresh bass lake zebra"
    terms, contributions = compute_terms(*arguments), compute_contributions(*arguments)
    fresh, lake, both = (compute_log_ratios(*counts) for counts in ((2, 0), (2, 1), (1, 0)))
    # Without a language there are no word classes, so only the templates of forms have features.
    assert terms[:2] == pytest.approx(np.array([fresh + lake] * 2))
    assert terms[2] == pytest.approx(2 * fresh + lake + both)
    assert terms[3] == pytest.approx(compute_log_ratios(3, 2), abs=1e-8)
    assert contributions["word", "lake"][:2] == pytest.approx(np.array([lake, lake]))
    assert contributions["pattern", "fresh _ lake"][2] == pytest.approx(both)
    assert contributions["pattern", "_ lake"][2] == pytest.approx(lake)


def test_the_embedding_terms_are_a_sum_over_words():
    model, table, senses = wsd.load(), wsd.load().lexicon.sense_vectors, get_wordnet_senses("bass")
    vectors = table.vectors[table.rows[senses]].astype(float)
    addends = split_context_vector(WINDOWS, SLOT_WORDS)
    terms = compute_terms(model, "embeddings", TEXT)
    assert terms[:2] == pytest.approx(multiply_parts(vectors, sum(addends.values())), abs=1e-3)
    assert terms[2].tolist() == table.biases[table.rows[senses]].tolist()
    assert terms[3].tolist() == table.usage[senses].tolist()

    contributions = compute_contributions(model, "embeddings", TEXT)
    lemmas = {"caught": "catch", "lake": "lake", "rowed": "row", "the": "the", "bass": ""}
    for written, lemma in lemmas.items():
        actual = contributions["word" if lemma else "form", written]
        assert actual[:2] == pytest.approx(multiply_parts(vectors, addends[lemma]), abs=1e-3)
    assert not any(values[2:4].any() for values in contributions.values())


def test_centroids_are_gaussian_naive_bayes():
    # A word that WordNet lacks, with labels that are no words, is not regularised.
    rows = [(text.replace("bass", "zorb"), "zorb", label) for text, _, label in ROWS]
    contexts = np.array([embed_three_words(text) for text, _, _ in rows])
    origin = contexts.mean(axis=0)
    means = np.array(
        [(part - origin).sum(axis=0) / (len(part) + 10) for part in np.split(contexts, [3])]
    )
    addends = split_context_vector(WINDOWS, SLOT_WORDS | {"target": ("", 0)})
    arguments = wsd.train(rows), "centroids", TEXT.replace("bass", "zorb")
    terms = compute_terms(*arguments, word="zorb")
    context = sum(addends.values()) - origin
    assert terms[:2] == pytest.approx(multiply_parts(means, context), abs=1e-3)
    squared_norms = [multiply_parts(means, mean)[:, index] for index, mean in enumerate(means)]
    assert terms[2:] == pytest.approx(np.array(squared_norms).T / -2, abs=1e-4)
    lake = compute_contributions(*arguments, word="zorb")["word", "lake"]
    assert lake[:2] == pytest.approx(multiply_parts(means, addends["lake"]), abs=1e-4)


def test_a_part_of_speech_is_weighted_by_the_taggers_probability():
    rows = [("The wind blew.", "air"), ("A cold wind came.", "air"), ("Please wind it up.", "turn")]
    model, text = wsd.train(rows, word="wind"), "They wind the clock."

    def predict_pos(text):
        contexts = make_batch(model, text, word="wind", pos=None).contexts
        noun_and_verb = tag_targets(contexts.features, contexts.targets)[0, :2]
        return noun_and_verb / noun_and_verb.sum()

    air, turn = predict_pos(rows[0][0]) + predict_pos(rows[1][0]), predict_pos(rows[2][0])
    mean = (air + turn) / 3
    expected = [
        predict_pos(text) @ ((counts + mean) / (n + 1) / mean)
        for counts, n in ((air, 2), (turn, 1))
    ]
    [terms] = compute_terms(model, "part of speech", text, word="wind", pos=None)
    assert terms == pytest.approx(np.log(expected), abs=5e-3)
    assert terms[1] > 0 > terms[0]
    contributions = compute_contributions(model, "part of speech", text, word="wind", pos=None)
    assert list(contributions) == [("part of speech", "probably verb")]


@pytest.mark.parametrize("name", ["feature counts", "centroids", "part of speech"])
def test_leave_one_out_equals_training_without_the_row(name):
    model, text = wsd.train(ROWS), ROWS[0][0]
    terms = model.classifier.scorers[name].score_batch(
        make_batch(model, text), np.array([1.0, 0.0])
    )
    assert terms.values == pytest.approx(compute_terms(wsd.train(ROWS[1:]), name, text), abs=2e-3)


def test_a_definition_of_monosemous_words_has_their_direction():
    definitions = {"1": "trombone oboe", "2": "clarinet"}
    model, text = wsd.train(glossary={"bass": definitions}), "loud bass clarinet"
    space = model.lexicon.word_vectors
    topics = [sum(map(get_topic, definition.split())) for definition in definitions.values()]
    units = [topic / np.linalg.norm(topic) for topic in topics]
    directions = np.pad(units, [(0, 0), (0, len(space.projection_scales))])
    terms = compute_terms(model, "definitions", text)
    context = embed_three_words(text) - space.mean_context
    assert terms[:2] == pytest.approx(multiply_parts(directions, context), abs=1e-4)
    shared = compute_contributions(model, "definitions", text)["definition", "clarinet"]
    assert terms[2].tolist() == shared[2].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("long_form", "expected"),
    [("right atria", [1, 0]), ("rheumatoid arthritis", [0, 1]), ("retinoic acid", [0, 0])],
)
def test_a_long_form_selects_the_most_similar_label(long_form, expected):
    model = wsd.train(glossary={"RA": ["right atrium", "rheumatoid arthritis"]})
    terms = compute_terms(model, "acronyms", f"See the {long_form} (RA).", word="RA")
    assert terms.tolist() == [expected]


def test_contributions_account_for_all_that_depends_on_the_context(six_lines):
    model = wsd.train(
        [*six_lines, ("We store files in the cloud.", "cloud", "computing")],
        base=wsd.load(),
        glossary={"bass": {"fish": "caught in a lake"}, "RA": ["right atrium", "arthritis"]},
        text=[TEXT, "She plays the bass."] * 3,
    )
    texts = {
        "bass": [TEXT, "Loud Bass, said the band."],
        "cloud": ["We store files in the cloud.", "A dark Cloud hid the sun."],
        "RA": ["The right atrium (RA) beat.", "Her RA flared in winter."],
    }
    nonzero = set()
    for name in model.classifier.scorers:
        for word, pair in texts.items():
            terms = [compute_terms(model, name, text, word=word) for text in pair]
            first, second = (
                values - sum(compute_contributions(model, name, text, word=word).values())
                for values, text in zip(terms, pair, strict=True)
            )
            assert first == pytest.approx(second, abs=1e-3), (name, word)
            nonzero |= {name} if terms[0].any() else set()
    assert nonzero == SCORERS.keys()


def test_a_score_is_the_weighted_sum_of_the_terms(six_lines):
    for model, weight_set in ((wsd.load(), RUNNING_TEXT), (wsd.train(six_lines), -1)):
        classifier = model.classifier
        total = sum(
            classifier.weights[term][weight_set] * values
            for name, scorer in classifier.scorers.items()
            for term, values in zip(scorer.terms, compute_terms(model, name, TEXT), strict=True)
        )
        assert list(model.log_joint(TEXT, "bass", pos="n").values()) == pytest.approx(total)
