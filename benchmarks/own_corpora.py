"""Compare training on a user's labels with scikit-learn, all under default settings.

Usage: python benchmarks/own_corpora.py
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import mean

import common
from common import get_text, print_header, print_row
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import wsd
from wsd.lexicon.lexemes import is_word
from wsd.text.tokenizer import split_forms
from wsd.training.validation import assign_folds

COLUMNS = ("`MultinomialNB`", "TF-IDF `LinearSVC`", "wsd", "wsd's calibration error")
FOLD_COUNT = 5

type Examples = list[wsd.Example]


def compare_classifiers(train: Examples, test: Examples) -> list[float]:
    """Return a figure for each of the `COLUMNS`."""
    peers = (
        make_pipeline(CountVectorizer(), MultinomialNB()),
        make_pipeline(TfidfVectorizer(), LinearSVC()),
    )
    report = wsd.evaluate(wsd.train(train), test)
    peer_accuracies = [compute_accuracy(peer, train, test) for peer in peers]
    return [*peer_accuracies, report.accuracy, report.calibration_error]


def compute_accuracy(pipeline: Pipeline, train: Examples, test: Examples) -> float:
    """Return the accuracy of a pipeline that is fitted for each word in turn."""
    correct_count, train_by_word = 0, group_by_word(train)
    for word, queries in group_by_word(test).items():
        labels = [example.senses[0] for example in train_by_word[word]]
        predicted = labels[:1] * len(queries)
        if len(set(labels)) > 1:
            pipeline.fit(list(map(get_text, train_by_word[word])), labels)
            predicted = pipeline.predict(list(map(get_text, queries)))
        correct_count += sum(label in e.senses for label, e in zip(predicted, queries, strict=True))
    return correct_count / len(test)


def group_by_word(examples: Examples) -> dict[str, Examples]:
    """Return the examples of each target word."""
    groups = defaultdict[str, Examples](list)
    for example in examples:
        groups[(example.lemma or example.word).lower()].append(example)
    return groups


def replace_labels_by_indices(examples: Examples, labels: list[str]) -> Examples:
    """Return the examples with numbers for labels, whose names then carry no information."""
    return [replace(example, senses=str(labels.index(example.senses[0]))) for example in examples]


def iter_folds(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Yield the training and the test examples of each fold of `cross_validate`."""
    hashes = [hash(tuple(filter(is_word, split_forms(e.sentence)))) for e in examples]
    pairs = list(zip(examples, assign_folds(examples, hashes, FOLD_COUNT, seed=0), strict=True))
    for fold in range(FOLD_COUNT):
        yield [e for e, f in pairs if f != fold], [e for e, f in pairs if f == fold]


def print_means(name: str, splits: Iterator[tuple[Examples, Examples]]) -> None:
    """Print the mean figures over some (train, test) pairs."""
    results = [compare_classifiers(train, test) for train, test in splits]
    *accuracies, calibration_error = map(mean, zip(*results, strict=True))
    print_row(name, *(f"{100 * value:.1f}" for value in accuracies), f"{calibration_error:.3f}")


def main() -> None:
    """Print the table."""
    train, test = common.read_coarsewsd("train"), common.read_coarsewsd("test")
    few = {word: common.take_first_per_sense(examples, 3) for word, examples in train.items()}
    labels = sorted({example.senses[0] for examples in few.values() for example in examples})
    print_header("Corpus", *COLUMNS)
    print_means("CoarseWSD, all examples", ((train[word], test[word]) for word in train))
    print_means("CoarseWSD, three of each sense", ((few[word], test[word]) for word in train))
    print_means(
        "The same, with numbers for labels",
        (
            (replace_labels_by_indices(few[w], labels), replace_labels_by_indices(test[w], labels))
            for w in train
        ),
    )
    senseval = list(wsd.read_corpus(common.DATA / "nltk_data" / "corpora" / "senseval.zip"))
    for word, examples in group_by_word(senseval).items():
        print_means(f'"{word}", five folds', iter_folds(examples))
    homographs = list(wsd.read_corpus(common.DATA / "homographs" / "train.csv", errors="skip"))
    print_means("Homographs, five folds", iter_folds(homographs))


if __name__ == "__main__":
    main()
