"""A batch must give what single calls do, whatever else is in it."""

import gc
import random
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import wsd
from wsd.arrays import Cache
from wsd.text.tokenizer import tokenize


@pytest.fixture(scope="module")
def pairs(root):
    return [(e.sentence, e.word) for e in wsd.read_corpus(root / "benchmarks" / "everyday.csv")]


def test_targets_all_over_a_long_text_get_the_answers_of_their_own_neighbourhoods(pairs):
    sentences = [tokenize(sentence) for sentence, _ in pairs] * 8
    text, starts = [token for s in sentences for token in s], np.cumsum([0, *map(len, sentences)])
    chosen = random.Random(0).sample(range(2, len(sentences) - 2), 40)
    embedded, separate = [], []
    for index in chosen:
        word = pairs[index % len(pairs)][1]
        neighbours = {
            "before": sentences[index - 2 : index],
            "after": sentences[index + 1 : index + 3],
        }
        separate.append(wsd.Example(sentences[index], word, **neighbours))
        start = starts[index] + wsd.disambiguate(sentences[index], word).start
        embedded.append(wsd.Example(text, word, span=(start, start + 1)))
    for a, b in zip(wsd.disambiguate_many(embedded), wsd.disambiguate_many(separate), strict=True):
        assert a.posteriors == pytest.approx(b.posteriors, abs=1e-9)


def test_small_batches_change_nothing(bass_csv, monkeypatch):
    examples = list(wsd.read_corpus(bass_csv))
    expected_signature = wsd.train(examples, method="add-one").signature
    expected = wsd.disambiguate_many(examples)
    monkeypatch.setattr("wsd.pipeline.layout.BLOCK_SIZE", 500)
    monkeypatch.setattr("wsd.model.inference._ITEMS_PER_BATCH", 7)
    assert wsd.train(examples, method="add-one").signature == expected_signature
    assert wsd.disambiguate_many(examples) == expected


def test_evicting_the_caches_changes_nothing(pairs, monkeypatch):
    expected = wsd.disambiguate_many(pairs)
    resolver = wsd.load().resolver
    caches = [resolver.queried, resolver.lexicon.lexemes._records]
    for cache in caches:
        assert isinstance(cache, Cache) and cache
        cache.clear()
        monkeypatch.setattr(cache, "_max_size", 3)
        monkeypatch.setattr(cache, "_free_size", 3)
    assert wsd.disambiguate_many(pairs) == expected
    assert max(map(len, caches)) <= 3


def test_threads_may_look_up_new_words_concurrently(pairs):
    def disambiguate_novel_pairs(seed):
        novel = [
            (f"{text} Zq{seed}x{index} qz{index}.", word)
            for index, (text, word) in enumerate(pairs)
        ]
        return novel, wsd.disambiguate_many(novel)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(disambiguate_novel_pairs, range(12)))
    assert all(wsd.disambiguate_many(novel) == answers for novel, answers in results)


def test_the_first_bad_item_is_the_one_named(pairs):
    items = [*pairs * 30, ("We florped", "florped"), 7, (None, "bass")]
    for skipped, error in enumerate([wsd.UnknownWordError, wsd.UsageError, wsd.UsageError]):
        with pytest.raises(error, match=f"item {len(pairs) * 30}:"):
            wsd.disambiguate_many(items[:-3] + items[len(items) - 3 + skipped :])
    assert wsd.disambiguate_many(items, errors="none")[-4:] == [
        wsd.disambiguate(*pairs[-1]),
        *[None] * 3,
    ]


def test_skipped_rows_are_listed_in_order_whatever_is_wrong_with_them(six_lines):
    rows = [("no word", "bass", "fish"), ("", "bass", "fish"), ("a bass", "bass", "dog.n.01")]
    for read in (list, wsd.train):
        read(corpus := wsd.read_corpus([*rows, *six_lines], errors="skip"))
        assert [str(error)[:6] for error in corpus.skipped] == ["item 0", "item 1", "item 2"]


@pytest.mark.parametrize("kind", [tuple, deque, np.array])
def test_neighbours_may_come_in_any_sequence(kind):
    example = wsd.Example("I liked that bass.", "bass", before=["We rowed out.", "A trout rose."])
    other = replace(example, before=kind(example.before))
    assert wsd.disambiguate_many([other]) == wsd.disambiguate_many([example])


def test_a_callers_str_subclass_does_not_reach_later_calls():
    model = wsd.load()
    assert model.features(np.array(["hugest", "bassy", "bass"]), np.str_("bass")) == [
        "huge",
        "bassy",
    ]
    assert set(map(type, model.features("hugest bassy bass", "bass"))) == {str}
    assert type(model.disambiguate("hugest bassy bass", "bass").text) is str


def test_every_occurrence_in_a_text_can_be_asked_for():
    example = wsd.Example("A bass. Two basses. " * 300, "bass")
    answers = wsd.disambiguate_many(replace(example, occurrence=n) for n in range(600))
    assert [p.start for p in answers] == [*range(2, 6_000, 20), *range(12, 6_000, 20)]


def test_the_garbage_collector_runs_while_a_callers_generator_does():
    def iter_items():
        assert gc.isenabled()
        yield "He caught a bass.", "bass"

    assert len(wsd.disambiguate_many(iter_items())) == 1


def test_threads_that_share_a_model_from_its_first_call_agree_with_one_thread(run, root):
    program = """
import sys, threading, wsd
from concurrent.futures import ThreadPoolExecutor
text, barrier = open(sys.argv[1], encoding="utf-8").read(), threading.Barrier(8)
def compute_answers(is_concurrent):
    if is_concurrent:
        barrier.wait()
    predictions = [wsd.disambiguate(text, "bass"), wsd.sense_at(text, text.rindex("MS "))]
    predictions += wsd.annotate(text, words=["bank"])
    return predictions, [p.to_dict() for p in wsd.annotate(text)]
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(8) as pool:
    print(list(pool.map(compute_answers, [True] * 8)) == [compute_answers(False)] * 8)
"""
    result = run("python", "-c", program, root / "tests" / "pipeline" / "release" / "sample.txt")
    assert (result.stdout, result.stderr) == ("True\n", "")
