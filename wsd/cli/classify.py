"""`wsd classify`: Naive Bayes on files of feature vectors, with the LING572 homework's reports.

A vector is one line: `label f:v f:v …` or `name label f v f v …`.
"""

import re
from argparse import Namespace
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, count
from math import log10
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wsd.arrays import Cache, FloatArray, split_by_cost
from wsd.classifiers.candidates import Candidates, compute_log_softmax
from wsd.classifiers.counts import Bags, Counts, Entries, Labels
from wsd.classifiers.textbook import NaiveBayes, validate_smoothing
from wsd.cli.output import print_output
from wsd.corpus.file import CorpusFile
from wsd.display.escaping import escape_control_characters
from wsd.errors import CorpusError, ImpossibleContextError
from wsd.files import OutputKind, check_distinct_output, write_output

_FORMAT_HINT = "write `label f:v f:v …` or `name label f v f v …`"
_PAIR = re.compile(r".+:-?[\d.]+")
_CELLS_PER_BATCH = 200_000  # features × classes, which bounds the memory


class _Vectors(NamedTuple):
    """The labelled rows of one file. The features of `bags` are indices into `feature_names`."""

    path: str
    labels: list[str]
    line_numbers: list[int]
    feature_names: list[str]
    bags: Bags

    def encode_bags(self, features: dict[str, int], is_bernoulli: bool) -> Bags:
        """Return the non-zero features that are in `features`, under their indices there."""
        indices = np.array([features.get(name, -1) for name in self.feature_names], np.int64)
        bags = self.bags._replace(features=indices.take(self.bags.features))
        bags = bags.select_entries((bags.features >= 0) & (bags.amounts != 0))
        return bags.drop_duplicates() if is_bernoulli else bags


def run_classify(options: Namespace) -> None:
    """Train on one file of vectors, test on both, and write the homework's reports."""
    inputs = {"training": options.training_data, "test": options.test_data}
    outputs = [path for path in (options.model_file, options.sys_output) if path]
    for index, output in enumerate(outputs):
        check_distinct_output(output, *outputs[:index], *inputs.values())
    deltas = validate_smoothing(options.delta, options.prior_delta)
    is_bernoulli = options.method == "bernoulli"
    data = {
        section: _read_vectors(path, options.encoding, allows_negative=is_bernoulli)
        for section, path in inputs.items()
    }
    classifier = _VectorClassifier.fit(data["training"], is_bernoulli, *deltas)
    results = [
        (section, rows, classifier.predict_posteriors(rows)) for section, rows in data.items()
    ]

    answers = chain.from_iterable(classifier.iter_output_lines(*result) for result in results)
    with ExitStack() as stack:  # neither file appears unless both are complete
        for path, kind, lines in (
            (options.model_file, OutputKind.PROBABILITIES, classifier.iter_model_lines()),
            (options.sys_output, OutputKind.POSTERIORS, answers),
        ):
            if path:
                output_file = write_output(path, kind, overwrite=options.overwrite)
                with stack.enter_context(output_file).open("w", encoding="utf-8") as file:
                    file.writelines(lines)
    for result in results:
        report = "\n".join(classifier.iter_accuracy_lines(*result))
        print_output(escape_control_characters(report, keep="\n"))


def _read_vectors(path: str, encoding: str | None, *, allows_negative: bool) -> _Vectors:
    names = defaultdict[str, int](count().__next__)
    labels, line_numbers, sizes = list[str](), list[int](), list[int]()
    pair_indices, features, values = array("q"), array("q"), array("d")
    first_ambiguous_line, has_named_rows = 0, False

    def parse_pair(pair: str) -> int:
        name, _, text = pair.rpartition(":")
        try:
            value = float(text)
        except ValueError:
            value = np.nan
        if not name or not (-np.inf < value < np.inf) or (value < 0 and not allows_negative):
            raise CorpusError(f"{pair!r:.60} is not a feature and a count")
        features.append(names[name])
        values.append(value)
        return len(values) - 1

    parsed_pairs = Cache(parse_pair, max_size=2_000_000)  # each distinct "f:v" is parsed once
    for line_number, line in CorpusFile(Path(path), path, encoding).iter_lines():
        if not (fields := line.split()):
            continue
        try:
            if len(fields) == 1 or ":" in fields[-1]:
                label, *pairs = fields
                if _PAIR.fullmatch(label):
                    raise CorpusError(f"it starts with {label!r:.60}, not a label")
            elif len(fields) % 2 or _PAIR.fullmatch(fields[1]):
                raise CorpusError("a feature has no value")
            else:
                label = fields[1]
                pairs = list(map(":".join, zip(fields[2::2], fields[3::2], strict=True)))
                has_named_rows |= bool(pairs)
                first_ambiguous_line = first_ambiguous_line or (0 if pairs else line_number)
            pair_indices.extend(map(parsed_pairs.__getitem__, pairs))
        except CorpusError as error:
            raise CorpusError(f"{path}, line {line_number}: {error}; {_FORMAT_HINT}") from None
        labels.append(label)
        line_numbers.append(line_number)
        sizes.append(len(pairs))
    # `fish lake` is a name and a label only in a file whose other rows have names.
    if first_ambiguous_line and not has_named_rows:
        location = f"{path}, line {first_ambiguous_line}"
        raise CorpusError(f"{location}: a feature has no value; {_FORMAT_HINT}")
    if not labels:
        raise CorpusError(f"{path} has no vectors; {_FORMAT_HINT}")
    rows, indices = np.arange(len(sizes)).repeat(sizes), np.array(pair_indices, np.int64)
    bags = Bags(rows, np.array(features, np.int64).take(indices), np.array(values).take(indices))
    return _Vectors(path, labels, line_numbers, list(names), bags)


@dataclass(frozen=True)
class _VectorClassifier:
    """Naive Bayes over named classes and features, both sorted. Classes are one word's senses."""

    classes: list[str]
    features: dict[str, int]
    bayes: NaiveBayes

    @classmethod
    def fit(
        cls, data: _Vectors, is_bernoulli: bool, delta: float, prior_delta: float
    ) -> _VectorClassifier:
        """Count the training vectors."""
        classes = {label: index for index, label in enumerate(sorted(set(data.labels)))}
        features = {name: index for index, name in enumerate(sorted(data.feature_names))}
        labels = Labels(np.array(list(map(classes.get, data.labels))), np.ones(len(data.labels)))
        offsets, zeros = np.array([0, len(classes)]), np.zeros(len(features), np.int64)
        seen = Counts.from_bags([(data.encode_bags(features, is_bernoulli), labels)], offsets)
        every_feature = Entries(zeros, np.arange(len(features)), zeros)  # in case one is always 0
        counts = Counts.from_entries(offsets, seen.examples, seen.get_entries(), every_feature)
        return cls(list(classes), features, NaiveBayes(counts, delta, prior_delta, is_bernoulli))

    def predict_posteriors(self, data: _Vectors) -> FloatArray:
        """Return (rows, classes): P(class | row)."""
        bags, parts = data.encode_bags(self.features, self.bayes.is_bernoulli), []
        costs = (np.bincount(bags.rows, minlength=len(data.labels)) + 1) * len(self.classes)
        for rows in split_by_cost(costs, _CELLS_PER_BATCH):
            words = np.zeros(rows.stop - rows.start, np.int64)
            candidates = Candidates.from_words(words, self.bayes.counts.sense_offsets)
            batch = bags.select_entries(slice(*bags.rows.searchsorted([rows.start, rows.stop])))
            batch = batch._replace(rows=batch.rows - rows.start)
            joints = self.bayes.compute_log_joints(batch, candidates).values
            parts.append(compute_log_softmax(joints, candidates.starts, candidates.rows))
        posteriors = np.exp(np.concatenate(parts)).reshape(-1, len(self.classes))
        for row in np.flatnonzero(~posteriors.any(axis=1)):
            raise ImpossibleContextError(
                f"{data.path}, line {data.line_numbers[row]}: every class has probability zero; "
                "use a cond_prob_delta above 0"
            )
        return posteriors

    def iter_model_lines(self) -> Iterator[str]:
        """Yield the priors and then the likelihoods, each with its base-10 log."""
        formatted = Cache[float, str](lambda p: f"{p!r} {log10(p) if p else -np.inf!r}\n")
        yield "%%%%% prior prob P(c) %%%%%\n"
        for name, prior in zip(self.classes, self.bayes.priors.tolist(), strict=True):
            yield f"{name} {formatted[prior]}"
        yield "%%%%% conditional prob P(f|c) %%%%%\n"
        entries = self.bayes.counts.get_entries()
        counts = np.zeros((len(self.features), len(self.classes)))
        counts[entries.features, entries.senses] = entries.values
        likelihoods = self.bayes.estimate_likelihoods(counts, np.arange(len(self.classes)))
        for name, column in zip(self.classes, likelihoods.T, strict=True):
            yield f"%%%%% conditional prob P(f|c) c={name} %%%%%\n"
            pairs = zip(self.features, map(formatted.__getitem__, column.tolist()), strict=True)
            yield "".join(map(f" {name} ".join, pairs))

    def iter_output_lines(
        self, section: str, data: _Vectors, posteriors: FloatArray
    ) -> Iterator[str]:
        """Yield each row's true class, and every class with its posterior, highest first."""
        yield f"%%%%% {section} data:\n"
        orders = np.argsort(-posteriors, axis=1, stable=True).tolist()
        rows = zip(data.labels, orders, posteriors.tolist(), strict=True)
        for row, (label, order, values) in enumerate(rows):
            ranking = " ".join([f"{self.classes[index]} {values[index]!r}" for index in order])
            yield f"array:{row} {label} {ranking}\n"

    def iter_accuracy_lines(
        self, section: str, data: _Vectors, posteriors: FloatArray
    ) -> Iterator[str]:
        """Yield the confusion matrix and the accuracy."""
        names = sorted({*self.classes, *data.labels})
        predicted = map(self.classes.__getitem__, posteriors.argmax(axis=1).tolist())
        matrix = Counter(zip(data.labels, predicted, strict=True))
        yield f"Confusion matrix for the {section} data:"
        yield "row is the truth, column is the system output\n"
        yield " ".join([" " * 12, *names])
        for truth in names:
            yield " ".join([truth, *(str(matrix[truth, name]) for name in names)])
        correct_count = sum(matrix[name, name] for name in names)
        yield f"\n{section.capitalize()} accuracy={correct_count / len(data.labels)}\n"
