"""Every entry point gives `annotate`'s answer, however the text is divided."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsd
from wsd.model.inference import annotate_doc
from wsd.model.prediction import make_predictions
from wsd.text.blocks import iter_blocks
from wsd.text.tokenizer import normalize_phrase

GLOSSARY = {"RA": {"arthritis": "rheumatoid arthritis", "atrium": "right atrium"}}
WORDS = [
    *["bass", "Bass", "lake", "the", "hot dogs", "put", "it", "off", "gar", "den", "fishin'"],
    *["9 am", "de la", "café", "U.S.", "a.com", "@rose", "n't", "RA", "MS", "RA [right atrium]"],
    *["rheumatoid arthritis (RA)", "multiple sclerosis (MS)"],
]
SEPARATORS = [
    *" " * 8,
    ". ",
    '." ',
    "? ",
    ", ",
    "\n\n",
    "\n\n- ",
    "-",
    "-\n",
    "\f",
    "\u00ad",
    "\r\n",
]
TEXTS = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from(SEPARATORS)).map("".join), max_size=60
).map("".join)


@pytest.fixture(scope="module")
def sample(root):
    return (root / "tests" / "pipeline" / "release" / "sample.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def transcript(sample):
    return " ".join(re.findall(r"\w+", sample.lower()) * 4)


@pytest.fixture(scope="module", params=["default", "custom", "glossary", "add-one", "no language"])
def model(request, six_lines):
    rows = [*six_lines, ("We ate hot dogs.", "hot dogs", "food")]
    return {
        "default": wsd.load,
        "custom": lambda: wsd.train(rows, glossary=GLOSSARY, base=wsd.load()),
        "glossary": lambda: wsd.train(rows, glossary=GLOSSARY),
        "add-one": lambda: wsd.train(rows, method="add-one", window=4),
        "no language": lambda: wsd.train(rows, language=None),
    }[request.param]()


def assert_same_answers(actual, expected):
    assert [(p.spans, p.sense) for p in actual] == [(p.spans, p.sense) for p in expected]
    for first, second in zip(actual, expected, strict=True):
        assert first.posteriors == pytest.approx(second.posteriors, abs=1e-5)


def assert_same_annotations(actual, expected):
    assert_same_answers(actual, expected)
    for first, second in zip(actual, expected, strict=True):
        assert first.confidence == pytest.approx(second.confidence, abs=1e-5)
        for name in ("sentence", "sentence_start", "sentence_number"):
            assert getattr(first, name) == getattr(second, name)


def annotate_documents(model, documents):
    """Return the predictions for each of some (name, pieces) documents, by name."""
    predictions = {name: [] for name, _ in documents}
    for doc, names in iter_blocks(documents, model.reach):
        results = annotate_doc(model, doc)
        indices = results.targets.doc.documents[results.targets.sentences]
        for index, prediction in zip(indices, make_predictions(results), strict=True):
            predictions[names[index]].append(prediction)
    return predictions


@settings(max_examples=25)
@given(TEXTS, st.lists(st.integers(0, 600)), st.integers(20, 300))
def test_any_pieces_and_block_size_give_the_same_annotation(model, text, cuts, block_size):
    expected = model.annotate(text)
    pieces = [text[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("wsd.text.blocks.BLOCK_SIZE", block_size)
        monkeypatch.setattr("wsd.text.blocks._USUAL_MARGIN", 100)
        assert_same_annotations(annotate_documents(model, [("", pieces)])[""], expected)


@settings(max_examples=25)
@given(st.lists(TEXTS, min_size=2, max_size=4))
def test_documents_that_share_a_block_do_not_affect_each_other(model, texts):
    actual = annotate_documents(model, [(index, [text]) for index, text in enumerate(texts)])
    for index, text in enumerate(texts):
        assert_same_annotations(actual[index], model.annotate(text))


@pytest.mark.parametrize("name", ["sample", "transcript"])
def test_a_long_text_has_the_same_annotation_in_small_blocks(name, request, monkeypatch):
    expected = wsd.annotate(text := request.getfixturevalue(name))
    monkeypatch.setattr("wsd.text.blocks.BLOCK_SIZE", 5_000)
    assert_same_annotations(wsd.annotate(text), expected)


@settings(max_examples=25)
@given(TEXTS, st.data())
def test_every_entry_point_agrees_on_any_text(model, text, data):
    annotation = model.annotate(text := f"{text} the bass")
    offset = data.draw(st.integers(0, len(text)))
    covering = [p for p in annotation if any(start <= offset < end for start, end in p.spans)]
    assert_same_annotations(list(filter(None, [model.sense_at(text, offset)])), covering)
    for expected in covering + annotation[-1:]:
        assert_same_annotations([model.sense_at(text, expected.start)], [expected])
        for selection in (
            model.annotate(text, words=[expected.lemma]),
            model.concordance(text, expected.lemma),
        ):
            assert_same_annotations([p for p in selection if p.start == expected.start], [expected])
        word = expected.text if len(expected.spans) == 1 else expected.lemma
        assert_same_answers([model.disambiguate(text, word, span=expected.spans[0])], [expected])


def has_several_spellings(prediction):
    lemmas = {sense.lemma for sense, _ in prediction.ranking}
    return len(set(map(normalize_phrase, lemmas))) < len(lemmas)


def test_queries_for_each_annotation_give_its_answer(sample):
    annotation = wsd.annotate(sample)
    examples = [
        wsd.Example(sample, p.text if len(p.spans) == 1 else p.lemma, span=p.spans[0])
        for p in annotation
    ]
    batch = wsd.disambiguate_many(examples)
    # Of WordNet's spellings of one phrase, such as "log in" and "log-in", a query names one.
    expected = [
        p.among(list(answer.posteriors)) if has_several_spellings(p) else p
        for p, answer in zip(annotation, batch, strict=True)
    ]
    assert_same_answers(batch, expected)
    singles = [wsd.disambiguate(sample, e.word, span=e.span) for e in examples[::20]]
    assert_same_answers(singles, expected[::20])


def test_selecting_any_lemmas_gives_their_annotations(sample):
    annotation = wsd.annotate(sample)
    lemmas = sorted({p.lemma for p in annotation})
    for selected in (set(lemmas[first::20]) for first in range(20)):
        actual = [p for p in wsd.annotate(sample, words=selected) if p.lemma in selected]
        assert_same_annotations(actual, [p for p in annotation if p.lemma in selected])


def test_a_concordance_has_the_uses_inside_multiwords():
    text = "She opened a bank account. It was a savings bank. He sat on the bank."
    uses = sorted(wsd.concordance(text, "bank"), key=lambda use: use.start)
    assert [use.lemma for use in uses] == ["bank_account", "savings_bank", "bank"]
    assert_same_annotations(uses, [p for p in wsd.annotate(text) if "bank" in p.text])


def test_sense_at_agrees_on_a_transcript_without_punctuation(transcript):
    expected = wsd.annotate(transcript)[::37]
    assert len(transcript) > 40_000 and len(expected) > 100
    assert_same_annotations([wsd.sense_at(transcript, p.start) for p in expected], expected)


@pytest.mark.parametrize("brackets", ["()", "[]"])
@pytest.mark.parametrize("filler_count", [0, 12_000])
def test_an_acronym_follows_the_latest_definition_before_each_use(brackets, filler_count):
    model, (opening, closing) = wsd.train(glossary=GLOSSARY), brackets
    sentences = [
        f"She has rheumatoid arthritis {opening}RA{closing}. ",
        "The RA looks worse. ",
        f"We imaged the right atrium {opening}RA{closing}. ",
        "The RA looks worse. ",
        f"Her RA {opening}rheumatoid arthritis{closing} flared. ",
        "The RA looks worse. ",
    ]
    text = ("We waited. " * filler_count).join(sentences)
    annotation = model.annotate(text)
    expected = [(label, 1) for label in ("arthritis", "atrium", "arthritis") for _ in range(2)]
    assert [(p.sense.id, pytest.approx(p.probability, abs=0.01)) for p in annotation] == expected
    assert_same_answers([model.sense_at(text, p.start) for p in annotation], annotation)
    assert_same_answers(
        [model.disambiguate(text, "RA", occurrence=n) for n in range(6)], annotation
    )
    examples = [wsd.Example(text, "RA", span=p.spans[0]) for p in annotation]
    assert_same_answers(model.disambiguate_many(examples), annotation)
    assert_same_answers(model.annotate(text, words=["RA"]), annotation)
