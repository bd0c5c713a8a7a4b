"""The Python calls that `speed.py` and `scaling.py` time, each in a process of its own.

Usage: python benchmarks/workloads.py NAME ARGUMENT...

`prepare_NAME` imports its libraries, loads their data by one call on another sentence, and returns
the function that is timed. It uses only the public API, so that an earlier release can run it.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import common

import wsd

WARM_UP_SENTENCE = "He caught a huge bass in the lake behind the old mill."

type Workload = Callable[[], object]


def measure_workload(
    name: str, *arguments: object, checkout: Path = common.ROOT
) -> common.Measurement:
    """Return the cost of a workload's first pass in a new process."""
    output = common.run_python(__file__, name, *arguments, checkout=checkout)
    return common.Measurement(*json.loads(output))


def prepare_annotate(path: str) -> Workload:
    """Annotate a text, and read each sense's identifier."""
    model, text = _load_default_model(), Path(path).read_text("utf-8")
    return lambda: [prediction.sense.id for prediction in model.annotate(text)]


def prepare_lesk_annotate(path: str) -> Workload:
    """Tokenise a text that is already split into sentences, and disambiguate its content words."""
    from nltk.tokenize import NLTKWordTokenizer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    lesk, tokenize = _load_lesk(), NLTKWordTokenizer().tokenize
    sentences = common.split_sentences(Path(path).read_text("utf-8"))
    return lambda: [
        lesk(tokens, word)
        for tokens in map(tokenize, sentences)
        for word in tokens
        if word.isalpha() and word.lower() not in ENGLISH_STOP_WORDS
    ]


def prepare_concordance(path: str, word: str) -> Workload:
    """Make a concordance, and format it as text."""
    model, text = _load_default_model(), Path(path).read_text("utf-8")
    str(model.concordance(WARM_UP_SENTENCE, "bass"))
    return lambda: str(model.concordance(text, word))


def prepare_calls(path: str, training_path: str = "") -> Workload:
    """Call `disambiguate` once for each row, with the default model or with an add-one model."""
    model = _load_default_model()
    if training_path:
        model = wsd.train(_read_rows(training_path), method="add-one")
        model.disambiguate(WARM_UP_SENTENCE, "bass")
    rows = _read_rows(path)
    return lambda: [model.disambiguate(sentence, word).sense.id for sentence, word, _ in rows]


def prepare_batch() -> Workload:
    """Disambiguate ALL, from its tokens, in one call."""
    model, examples = _load_default_model(), _read_all_words()
    return lambda: [prediction.sense.id for prediction in model.disambiguate_many(examples)]


def prepare_lesk_batch() -> Workload:
    """Disambiguate ALL, from its tokens."""
    lesk, examples = _load_lesk(), _read_all_words()
    pos_letters = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
    return lambda: [lesk(e.sentence, e.lemma, pos_letters[str(e.pos)]) for e in examples]


def prepare_training(path: str, method: str) -> Workload:
    """Train on the first half of some rows, and predict the second half."""
    rows = _read_rows(path)
    training, queries = rows[: len(rows) // 2], [row[:2] for row in rows[len(rows) // 2 :]]
    wsd.train([(WARM_UP_SENTENCE, "bass", "a")], method=method).disambiguate("A bass.", "bass")
    return lambda: [
        prediction.sense.id
        for prediction in wsd.train(training, method=method).disambiguate_many(queries)
    ]


def prepare_file_training(path: str) -> Workload:
    """Train the default method on a corpus file."""
    wsd.train([(WARM_UP_SENTENCE, "bass", "a")])
    return lambda: wsd.train(path)


def prepare_sklearn_training(path: str) -> Workload:
    """Train on the first half of some rows, and predict the second half."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    sentences, _, labels = zip(*_read_rows(path), strict=True)
    half, pipeline = len(sentences) // 2, make_pipeline(CountVectorizer(), MultinomialNB())
    pipeline.fit([WARM_UP_SENTENCE], ["a"]).predict(["A bass."])
    return lambda: pipeline.fit(sentences[:half], labels[:half]).predict(sentences[half:])


def _read_rows(path: str) -> list[tuple[str, ...]]:
    return list(map(tuple, json.loads(Path(path).read_text("utf-8"))))


def _read_all_words() -> list[wsd.Example]:
    return list(wsd.read_corpus(common.ALL))


def _load_default_model() -> wsd.Model:
    wsd.disambiguate(WARM_UP_SENTENCE, "bass").sense  # noqa: B018
    return wsd.load()


def _load_lesk() -> Any:
    from nltk.wsd import lesk

    lesk(WARM_UP_SENTENCE.split(), "bass")
    return lesk


def main(name: str, *arguments: str) -> None:
    """Run one workload, and print its `Measurement` as JSON."""
    workload = globals()[f"prepare_{name}"](*arguments)
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    workload()
    seconds = time.perf_counter() - wall_start, time.process_time() - cpu_start
    # Unlike `getrusage`, this excludes the peak of the parent process.
    [peak_kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps([*seconds, int(peak_kilobytes) / 1024]))


if __name__ == "__main__":
    main(*sys.argv[1:])
