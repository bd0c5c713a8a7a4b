"""The readers, the adapter and the tensor code that the sense vectors are trained with."""

import gzip
import json
import lzma
from functools import partial
from importlib.util import find_spec

import numpy as np
from pytest import approx

import wsd
from wsd.build.senses import adapter, corpora
from wsd.build.senses.corpora import Label, Sentence
from wsd.build.senses.dataset import HELD_OUT, SenseInventory, concatenate_datasets
from wsd.build.senses.glosstag import GLOSS_CORPUS_FILE, convert_directory
from wsd.lexicon.lexicon import load_lexicon


def find_sense(key):
    return load_lexicon().inventory.senses_by_key[key]


def get_target_texts(dataset):
    spans = zip(dataset.target_starts, dataset.target_ends, strict=True)
    return ["".join(dataset.type_texts[t] for t in dataset.tokens[a:b]).strip() for a, b in spans]


def test_a_blank_line_ends_a_document(tmp_path):
    (path := tmp_path / "1.txt.xz").write_bytes(lzma.compress(b"One. Two\nThree.\n\nFour."))
    assert corpora.read_text_documents(path) == ["One. Two\n\nThree.", "Four."]


def test_a_test_sentence_is_excluded_however_it_is_tokenised():
    excluded = corpora.compute_fingerprints("the river 's bank ( a levee ) gave way in 1927 .")
    text = "Trout swam. The river's bank (a levee) gave way in 1927. We ate hot dogs."
    dataset = adapter.encode_unlabelled([text], load_lexicon(), excluded)
    assert get_target_texts(dataset) == ["Trout", "swam", "ate", "hot dogs"]


def test_tokens_are_detokenised_with_their_labels():
    tokens = ("``", "He", "did", "n't", "fish", ",", "''", "she", "said", ".")
    text, labels = corpora.join_tokens(tokens, [Label((8, 9), [2]), Label((4, 5), [1])])
    assert text == '"He didn\'t fish," she said.'
    assert [(text[slice(*span)], senses) for span, senses in labels] == [
        ("fish", [1]),
        ("said", [2]),
    ]


def test_upstream_gloss_files_are_converted_and_read(tmp_path, capsys):
    tokens = [
        {"kind": ["def"], "action": "open"},
        {"kind": ["glob", "a"], "senses": ["hot_dog%1:13:01::"]},
        {"kind": ["cf", "a"], "form": "hot"},
        {"kind": ["cf", "a"], "form": "dogs"},
        {"kind": ["wf"], "form": ";"},
        {"kind": ["def"], "action": "close"},
        {"kind": ["ex"], "action": "open"},
        *({"kind": ["wf"], "form": form} for form in ("“", "fried")),
        {"kind": ["wf"], "form": "bass", "senses": ["bass%1:13:01::", "unknown%0:00:00::"]},
        {"kind": ["wf"], "form": "”"},
        {"kind": ["ex"], "action": "close"},
    ]
    record = json.dumps({"keys": ["bass%1:13:01::"], "tokens": tokens})
    (tmp_path / "a.jl").write_text(f"{{broken\n{record}\n")
    convert_directory(tmp_path, tmp_path)
    assert "a.jl:1: skipped invalid JSON" in capsys.readouterr().err
    assert len(gzip.decompress((tmp_path / GLOSS_CORPUS_FILE).read_bytes()).splitlines()) == 2
    rows = corpora.read_gloss_corpus(tmp_path, load_lexicon().inventory)
    assert [(source, document) for source, _, document in rows] == [
        ("glosses", [Sentence("hot dogs", [Label((0, 8), [find_sense("hot_dog%1:13:01::")])])]),
        ("examples", [Sentence("fried bass", [Label((6, 10), [find_sense("bass%1:13:01::")])])]),
    ]


def test_a_quarter_of_masc_is_held_out(data):
    counts = {False: 0, True: 0}
    for _, is_held_out, document in corpora.read_masc(
        data / "masc-senses", load_lexicon().inventory
    ):
        counts[is_held_out] += sum(len(sentence.labels) for sentence in document)
    assert counts == {False: 43_026, True: 12_902}


def test_a_plural_that_is_a_lemma_has_both_words_in_its_group():
    lexicon, sense = load_lexicon(), find_sense("tear%1:17:00::")
    first = adapter.encode_labelled(
        "a", [[Sentence("Two tears.", [Label((4, 9), [sense])])]], lexicon
    )
    second = adapter.encode_labelled(
        "b", [[Sentence("A big tear.", [Label((6, 10), [sense])])]], lexicon
    )
    dataset = concatenate_datasets([first, second])
    assert get_target_texts(dataset) == ["tears", "tear"] and dataset.type_texts.count(".") == 1
    groups = dataset.group_words[dataset.target_groups]
    lemmas = [{lexicon.inventory.get_lemma(word) for word in row[row >= 0]} for row in groups]
    assert lemmas == [{"tear", "tears"}, {"tear"}]
    assert dataset.gold_targets.tolist() == dataset.select_targets("a", "b").tolist() == [0, 1]


def test_the_weights_are_fitted_to_the_run_times_posteriors(missing):
    if not find_spec("torch"):
        missing("the build needs PyTorch: install the build extra")
    from wsd.build.senses.candidates import CandidateTable
    from wsd.build.senses.contexts import ContextIndex
    from wsd.build.senses.export import INITIAL_WEIGHTS, compute_logits, compute_terms
    from wsd.build.senses.weights import collect_terms

    lexicon, sentence = load_lexicon(), "In 1990 he patched two tears in the well-worn sail."
    texts = ["The storm passed.", sentence, "Then the boat left Java.", "It sank.", "Cats purr."]
    labels = [Label((23, 28), [find_sense("tear%1:17:00::")])]
    document = [Sentence(text, labels if text == sentence else []) for text in texts]
    dataset = adapter.encode_labelled(HELD_OUT + "masc", [document], lexicon)
    inventory, words, senses = lexicon.inventory, lexicon.word_vectors, lexicon.sense_vectors
    arrays = (
        a.astype(np.int32)
        for a in (inventory.sense_offsets, inventory.synsets, inventory.tag_counts)
    )
    shares_form, edges = np.zeros(len(inventory), bool), np.zeros((0, 2), np.int32)
    table = CandidateTable(dataset, SenseInventory(*arrays, shares_form, 0, edges, edges))
    index = ContextIndex(dataset, words)
    source = collect_terms(
        table, "masc", partial(compute_terms, table, index, senses, is_lone=False)
    )
    weights = source.terms.new_tensor([senses.weights[term][1] for term in INITIAL_WEIGHTS])
    posteriors = source.candidates.normalize_logits(compute_logits(source, weights)).exp().tolist()
    keys = [inventory.keys[sense] for sense in source.candidates.senses.tolist()]

    expected = wsd.disambiguate(" ".join(texts), "tears", pos="n").posteriors
    assert dict(zip(keys, posteriors, strict=True)) == approx(dict(expected), abs=0.005)
