"""The build of the morphology, the tagger and the idioms, on part of the data and no parses."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from wsd.build.finding.dataset import build_dataset, tokenize_sentences
from wsd.build.finding.idioms import find_idioms
from wsd.build.finding.parsing import ParserData, SpellingVectors
from wsd.build.finding.semcor import iter_semcor_texts, read_semcor_sentences
from wsd.build.lexemes import build_lexeme_table
from wsd.build.wordnet import build_morphology, read_irregular_forms, read_wordnet
from wsd.corpus.detection import plan_semcor
from wsd.lexicon.lexicon import Lexicon, load_lexicon
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.multiwords import get_link_conjuncts
from wsd.pipeline.tagging import WORD_SLOTS, compute_class_odds
from wsd.storage import encode_tree, serialize_dataclass
from wsd.text.tokenizer import split_forms


@pytest.fixture(scope="module")
def wordnet(data, nltk_data):
    return read_wordnet(data / "ili-map-pwn30.tab.gz")


@pytest.fixture(scope="module")
def semcor_files(nltk_data):
    return [file for file, _ in plan_semcor()]


def restrict_lexicon(tagger, texts):
    morphology, vocabulary = load_lexicon().english, set(split_forms(texts))
    return Lexicon(
        build_lexeme_table(morphology, tagger, vocabulary=vocabulary), morphology, tagger
    )


def test_the_inventory_is_the_shipped_one(wordnet):
    built, shipped = wordnet[0], load_lexicon().inventory
    is_identical = encode_tree(serialize_dataclass(built)) == encode_tree(
        serialize_dataclass(shipped)
    )
    assert is_identical


def test_the_morphology_has_irregular_compounds_and_form_counts(semcor_files):
    inventory = load_lexicon().inventory
    morphology = build_morphology(inventory, semcor_files[:3], ["overdrew", "andrew", "Overdrew"])
    assert morphology.irregular_forms == read_irregular_forms() | {"overdrew": [["overdraw", "v"]]}
    counts = dict(zip(morphology.find_words("said"), morphology.form_counts["said"], strict=True))
    assert inventory.get_lemma(max(counts, key=counts.get)) == "say"


def test_idioms_are_the_multiwords_whose_definitions_are_on_another_topic(wordnet):
    lexicon = load_lexicon()
    idioms = find_idioms(lexicon.english, lexicon.word_vectors, wordnet[1])
    phrases = {lexicon.inventory.phrases[word] for word in idioms.words}
    assert {"piece of cake", "kick the bucket"} <= phrases
    assert phrases.isdisjoint({"apple pie", "tennis racket"})


def test_a_table_for_one_vocabulary_gives_the_features_of_the_whole_table():
    texts = [
        "The attorneys general turned the lights off, and lost their temper in two cafés.",
        "Dr. Zorblat didn't take it into account: the GEESE ate 12 hot dogs in Los Angeles ☃",
    ]
    results = []
    for lexicon in (load_lexicon(), restrict_lexicon(load_lexicon().tagger, texts)):
        doc, links, sentences = tokenize_sentences(texts, lexicon)
        conjuncts = get_link_conjuncts(lexicon.lexemes.multiwords, links)
        results.append((DocFeatures(lexicon, doc).columns.tolist(), conjuncts.tolist(), sentences))
    assert results[0] == results[1]
    links = [link for sentence in sentences for link in sentence.links]
    phrases = {lexicon.inventory.phrases[word] for link in links for word in link.words}
    assert {"attorney general", "turn off", "lose one 's temper", "take into account"} <= phrases


def test_a_small_tagger_beats_its_prior_on_held_out_documents(wordnet, semcor_files, missing):
    if not find_spec("torch"):
        missing("the build needs PyTorch: install the build extra")
    from wsd.build.finding.tagger import train_tagger

    morphology = load_lexicon().english
    synsets = [
        s if index % 40 == 0 else replace(s, examples=[]) for index, s in enumerate(wordnet[1])
    ]
    spellings = [case(p) for p in morphology.inventory.phrases[::50] for case in (str, str.title)]
    vectors = np.random.default_rng(0).normal(size=(len(spellings), 200))
    rows = {spelling: row for row, spelling in enumerate(spellings)}
    parser_data = ParserData([], [], SpellingVectors(rows, vectors))
    tagger = train_tagger(morphology, synsets, semcor_files[:100:8], parser_data, epochs=20)

    held_out = read_semcor_sentences(semcor_files[4:100:40], morphology.inventory)
    texts = list(iter_semcor_texts(held_out, morphology))
    lexicon = restrict_lexicon(tagger, [text for text, _ in texts])
    dataset = build_dataset(texts, lexicon)
    samples, columns = dataset.words, dataset.compute_columns(lexicon)
    odds = compute_class_odds(tagger.classifier, WORD_SLOTS, columns, samples.slots.T)

    def compute_accuracy(log_odds):
        return np.take_along_axis(samples.is_correct, log_odds.argmax(axis=1)[:, None], 1).mean()

    accuracy = compute_accuracy(samples.log_odds + np.log(odds))
    prior_accuracy = compute_accuracy(samples.log_odds[:, :-1])  # the likeliest part of speech
    assert accuracy > max(0.9, prior_accuracy + 0.02)
    [united_states] = morphology.inventory.find_words("united states")
    [go_to] = morphology.inventory.find_words("go to")
    assert tagger.join_rates[united_states] > 0.5 > tagger.join_rates[go_to]
