"""Measure models that start from a glossary: alone, with unlabelled text, and with a few labels.

Usage: python benchmarks/glossaries.py [--development]

With --development, CoarseWSD is scored on half of each `train` file and never on `test`.
"""

import random
import sys
from collections import defaultdict
from dataclasses import replace
from statistics import mean

import common
from common import get_text, print_header, print_row

import wsd
from wsd.corpus.glossary import read_glossary
from wsd.training.active import ActiveLearner

LABEL_COUNT = 20  # of each word
COLUMNS = (
    "Glossary alone",
    "With unlabelled text",
    f"With {LABEL_COUNT} labels too, chosen by the library",
    "The same, chosen at random",
    "Half the lines labelled, no text",
    "The same, with the text too",
)


def select_lines(word: str, lines: list[wsd.Example], senses: dict[str, str]) -> list[wsd.Example]:
    """Return the lines that `wsd label` selects by active learning."""
    learner, answers = ActiveLearner(word, lines, senses), dict[int, str]()
    while len(answers) < min(LABEL_COUNT, len(lines)):
        index = learner.select_line([i for i in range(len(lines)) if i not in answers])
        answers[index] = lines[index].senses[0]
        learner.fit(answers)
    return [lines[index] for index in answers]


def compute_accuracies(
    word: str, senses: dict[str, str], train: list[wsd.Example], test: list[wsd.Example]
) -> list[float]:
    """Return a figure for each of the COLUMNS."""
    glossary, text = {word: senses}, list(map(get_text, train))
    random_lines = random.Random(0).sample(train, min(LABEL_COUNT, len(train)))
    models = [
        wsd.train(glossary=glossary),
        wsd.train(glossary=glossary, text=text),
        wsd.train(select_lines(word, train, senses), glossary=glossary, text=text),
        wsd.train(random_lines, glossary=glossary, text=text),
        wsd.train(train[::2], glossary=glossary),
        wsd.train(train[::2], glossary=glossary, text=text),
    ]
    return [wsd.evaluate(model, test).accuracy for model in models]


def split_in_half(
    examples: list[wsd.Example], max_count: int
) -> tuple[list[wsd.Example], list[wsd.Example]]:
    """Return two seeded random halves of some examples."""
    shuffled = random.Random(0).sample(examples, min(len(examples), max_count))
    return shuffled[::2], shuffled[1::2]


def print_means(name: str, results: list[list[float]]) -> None:
    """Print the mean over some words."""
    print_row(name, *(f"{100 * mean(column):.1f}" for column in zip(*results, strict=True)))


def main() -> None:
    """Print the table."""
    print_header("Words", *COLUMNS)
    senses = defaultdict[str, dict[str, str]](dict)
    for entry in read_glossary(common.DATA / "coarsewsd-glossary.csv"):
        senses[entry.word][entry.sense] = entry.definition
    train, test = common.read_coarsewsd("train"), common.read_coarsewsd("test")
    if "--development" in sys.argv:
        splits = {word: split_in_half(examples, 1_600) for word, examples in train.items()}
    else:
        splits = {word: (train[word], test[word]) for word in train}
    print_means(
        "CoarseWSD", [compute_accuracies(word, senses[word], *splits[word]) for word in train]
    )

    rows = defaultdict[str, list[wsd.Example]](list)
    for example in wsd.read_corpus(
        common.DATA / "abbreviations/biomedical.jsonl", label_case="merge"
    ):
        rows[example.word].append(replace(example, source=None))
    labels = {word: sorted({e.senses[0] for e in examples}) for word, examples in rows.items()}
    results = [
        compute_accuracies(
            word, dict.fromkeys(labels[word], ""), *split_in_half(examples, len(examples))
        )
        for word, examples in rows.items()
        if len(labels[word]) > 1
    ]
    print_means(f"{len(results)} abbreviations", results)


if __name__ == "__main__":
    main()
