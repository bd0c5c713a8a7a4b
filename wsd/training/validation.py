"""Stratified, grouped cross-validation, and learning curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from os import PathLike
from random import Random
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import compute_offsets
from wsd.corpus import Corpus, Example, read_corpus
from wsd.corpus.reading import READING_OPTIONS, Source
from wsd.errors import UsageError
from wsd.lexicon.lexemes import IS_WORD
from wsd.lexicon.lexicon import load_lexicon
from wsd.model.model import Model
from wsd.pipeline.targets import Targets
from wsd.progress import track_progress
from wsd.training.evaluation import compare_answers, make_report, predict_examples
from wsd.training.report import Outcome, Report
from wsd.training.train import train

_DEFAULT_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)


class Point(NamedTuple):
    """A cross-validated report, and the mean number of examples that its models had."""

    examples: float
    report: Report


def cross_validate(corpus: Source, folds: int = 5, seed: int = 0, **options: Any) -> Report:
    """Return the pooled report of k-fold cross-validation.

    Folds are shuffled and stratified, and keep documents and duplicate sentences together.
    `options` are those of `train`.
    """
    return learning_curve(corpus, folds, seed, shares=[1], **options)[0].report


def learning_curve(
    corpus: Source,
    folds: int = 5,
    seed: int = 0,
    *,
    shares: Iterable[float] = _DEFAULT_SHARES,
    **options: Any,
) -> list[Point]:
    """Cross-validate with each of these fractions of the training examples."""
    reading = {name: options.pop(name) for name in READING_OPTIONS & options.keys()}
    has_other_files = options.get("text") is not None or isinstance(
        options.get("glossary"), str | PathLike
    )
    if has_other_files and "encoding" in reading:
        is_file = isinstance(corpus, str | PathLike)
        options["encoding"] = reading["encoding"] if is_file else reading.pop("encoding")
    corpus, base = read_corpus(corpus, **reading), options.get("base")
    lexicon = (
        base.lexicon if isinstance(base, Model) else load_lexicon(options.get("language", "en"))
    )
    if isinstance(options.get("text"), Iterator):  # every fold reads it
        options["text"] = list(options["text"])
    examples, sentence_hashes = list[Example](), list[int]()
    for batch, located in corpus.iter_located(lexicon):
        examples += map(batch.get_example, located.rows.tolist())
        sentence_hashes += hash_texts(located.targets)
    assignments = assign_folds(examples, sentence_hashes, folds, seed)
    return [
        _evaluate_share(corpus, examples, assignments, share, seed, options) for share in shares
    ]


def assign_folds(
    examples: list[Example], sentence_hashes: list[int], folds: int, seed: int
) -> list[int]:
    """Return each example's fold: shuffled, stratified by sense, and with related rows together."""
    if not isinstance(folds, int) or folds < 2:
        raise UsageError(f"folds must be an integer >= 2, got folds={folds!r}")
    groups = _group_related_rows(examples, sentence_hashes)
    if len(groups) < folds:
        raise UsageError(
            f"{folds} folds need as many separate documents or sentences, and the corpus has "
            f"{len(groups)}: use fewer folds, or add examples"
        )
    Random(seed).shuffle(groups)
    groups.sort(key=len, reverse=True)
    label_counts = defaultdict[object, list[int]](lambda: [0] * folds)
    sizes, assignments = [0] * folds, [0] * len(examples)
    for group in groups:
        labels = Counter((examples[row].word.lower(), examples[row].senses[0]) for row in group)
        # The fold that so far has the fewest of this group's senses, and then the fewest rows.
        overlaps = [
            sum(label_counts[label][f] * n for label, n in labels.items()) for f in range(folds)
        ]
        _, _, fold = min(zip(overlaps, sizes, range(folds), strict=True))
        sizes[fold] += len(group)
        for label, count in labels.items():
            label_counts[label][fold] += count
        for row in group:
            assignments[row] = fold
    return assignments


def hash_texts(targets: Targets) -> list[int]:
    """Return a hash of the words in each target's text, which ignores case and punctuation."""
    doc = targets.doc
    words = doc.forms[doc.flags & IS_WORD > 0]
    bounds = compute_offsets(doc.flags & IS_WORD > 0).take(doc.sentence_starts)
    documents = doc.documents.take(targets.sentences)
    firsts, lasts = (
        bounds.take(doc.documents.searchsorted(documents, side)) for side in ("left", "right")
    )
    # Each word is weighted by its position in the text, so that word order matters.
    sums, moments = compute_offsets(words), compute_offsets(words * np.arange(1, len(words) + 1))
    return (moments[lasts] - moments[firsts] - firsts * (sums[lasts] - sums[firsts])).tolist()


def _group_related_rows(examples: list[Example], sentence_hashes: list[int]) -> list[list[int]]:
    """Return the connected components of the rows that share a document or a sentence."""
    parents = list(range(len(examples)))

    def find_root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    first_rows: dict[object, int] = {}
    for row, (example, sentence_hash) in enumerate(zip(examples, sentence_hashes, strict=True)):
        for key in (("sentence", sentence_hash), ("document", example.document or row)):
            parents[find_root(row)] = find_root(first_rows.setdefault(key, row))
    groups = defaultdict(list)
    for row in range(len(examples)):
        groups[find_root(row)].append(row)
    return list(groups.values())


def _evaluate_share(
    corpus: Corpus,
    examples: list[Example],
    assignments: list[int],
    share: float,
    seed: int,
    options: dict[str, Any],
) -> Point:
    if not 0 < share <= 1:
        raise UsageError(f"each of shares must be > 0 and <= 1, got {share!r}")
    outcomes: dict[int, Outcome] = {}
    folds, example_count, signatures = sorted(set(assignments)), 0, 0
    for fold in track_progress(folds, "Cross-validating"):
        test_rows = [row for row, assigned in enumerate(assignments) if assigned == fold]
        train_rows = [row for row, assigned in enumerate(assignments) if assigned != fold]
        Random(seed).shuffle(train_rows)
        sample = [
            examples[row] for row in sorted(train_rows[: max(1, round(share * len(train_rows)))])
        ]
        model = train(Corpus(sample.__iter__, corpus.name, label_case=corpus.label_case), **options)
        answers = predict_examples(model, (examples[row] for row in test_rows))
        outcomes.update(zip(test_rows, compare_answers(model, answers), strict=True))
        example_count = example_count + len(sample)
        signatures = signatures ^ int(model.signature, 16)
    method = f"model:{model.method}-{signatures:08x}|folds:{len(folds)}"
    report = make_report([outcomes[row] for row in sorted(outcomes)], corpus, method, seed)
    return Point(example_count / len(folds), report)
