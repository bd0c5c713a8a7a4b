"""Evaluation metrics: precision, recall, F1, calibration and confusion."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wsd.corpus import Example
from wsd.errors import UsageError

_BIN_COUNT = 10
_RESAMPLE_COUNT = 10_000


class Outcome(NamedTuple):
    """One example and what was predicted for it."""

    example: Example
    word: str
    pos: str | None
    gold: str  # of several gold senses, the one predicted, or else the first
    predicted: str | None  # None if there was no answer
    probability: float
    known: bool  # whether the model has any of the gold senses
    most_frequent: bool  # whether the most frequent sense in training is correct
    first_sense: bool | None  # whether WordNet's first is, if the word has WordNet's senses


class Score(NamedTuple):
    """Precision is over the answers given, and recall over the `support` examples."""

    precision: float
    recall: float
    f1: float
    support: int

    @classmethod
    def from_counts(cls, correct: int, answered: int, support: int) -> Score:
        """Return the score of these counts, as the all-words benchmark's scorer computes it."""
        f1 = 2 * correct / max(1, answered + support)
        return cls(correct / max(1, answered), correct / max(1, support), f1, support)


class Bin(NamedTuple):
    """The answers whose probabilities fall in one tenth of the range."""

    confidence: float
    accuracy: float
    answers: int


@dataclass(frozen=True, repr=False)
class Report:
    """A model's results on a corpus. Scores are fractions of 1.

    signature: names the release, the model, the data and the seed, so that scores can be compared.
    skipped: the errors of the bad rows that were left out.
    """

    outcomes: list[Outcome]
    signature: str
    seed: int = 0
    skipped: list[str] = field(default_factory=list)

    @cached_property
    def score(self) -> Score:
        """The overall score."""
        return _compute_score(self.outcomes)

    @property
    def accuracy(self) -> float:
        """Correct answers over all examples, which is also the recall."""
        return self.score.recall

    @property
    def precision(self) -> float:
        """Correct answers over answers given."""
        return self.score.precision

    @property
    def recall(self) -> float:
        """Correct answers over all examples."""
        return self.score.recall

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self.score.f1

    @property
    def baseline(self) -> float:
        """The accuracy of always answering with the word's most frequent sense in training."""
        return sum(outcome.most_frequent for outcome in self.outcomes) / len(self.outcomes)

    @property
    def first_sense(self) -> float | None:
        """The accuracy of always answering with WordNet's first sense, where there is one."""
        results = [o.first_sense for o in self.outcomes if o.first_sense is not None]
        return sum(results) / len(self.outcomes) if results else None

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% bootstrap interval for F1, from resampling the examples."""
        total, correct = len(self.outcomes), round(self.recall * len(self.outcomes))
        incorrect = len(self.errors)
        proportions = np.array([correct, incorrect, total - correct - incorrect]) / total
        samples = np.random.default_rng(self.seed).multinomial(total, proportions, _RESAMPLE_COUNT)
        scores = 2 * samples[:, 0] / (samples[:, 0] + samples[:, 1] + total)
        low, high = np.quantile(scores, [0.025, 0.975]).tolist()
        return low, high

    @cached_property
    def reliability(self) -> list[Bin]:
        """The bins that have any answers, least confident first."""
        answers = (outcome for outcome in self.outcomes if outcome.predicted is not None)
        bins = _group_outcomes(
            answers, lambda o: min(int(o.probability * _BIN_COUNT), _BIN_COUNT - 1)
        )
        return [
            Bin(
                sum(o.probability for o in group) / len(group),
                _compute_score(group).recall,
                len(group),
            )
            for group in bins.values()
        ]

    @property
    def calibration_error(self) -> float:
        """The expected calibration error, over ten bins of equal width."""
        gaps = sum(abs(b.confidence - b.accuracy) * b.answers for b in self.reliability)
        return gaps / max(1, sum(b.answers for b in self.reliability))

    @cached_property
    def by_word(self) -> dict[str, Score]:
        """Each word's score."""
        return {word: _compute_score(group) for word, group in self._outcomes_by_word.items()}

    @cached_property
    def by_pos(self) -> dict[str, Score]:
        """The score of each part of speech that the labels have."""
        tagged = (outcome for outcome in self.outcomes if outcome.pos)
        return {
            pos: _compute_score(group)
            for pos, group in _group_outcomes(tagged, lambda o: o.pos).items()
        }

    @cached_property
    def by_sense(self) -> dict[str, dict[str, Score]]:
        """Each sense's score, by word and then sense id."""
        scores: dict[str, dict[str, Score]] = {}
        for word, group in self._outcomes_by_word.items():
            gold, predicted = Counter(o.gold for o in group), Counter(o.predicted for o in group)
            correct = Counter(o.gold for o in group if o.gold == o.predicted)
            senses = sorted({*gold, *filter(None, predicted)})
            scores[word] = {s: Score.from_counts(correct[s], predicted[s], gold[s]) for s in senses}
        return scores

    @cached_property
    def errors(self) -> list[Outcome]:
        """The incorrect answers, most confident first."""
        incorrect = (o for o in self.outcomes if o.predicted not in (o.gold, None))
        return sorted(incorrect, key=lambda outcome: -outcome.probability)

    @property
    def unknown_labels(self) -> dict[str, int]:
        """The number of examples of each gold label that the model lacks."""
        return dict(Counter(o.gold for o in self.outcomes if not o.known).most_common())

    def confusion(self, word: str | None = None) -> dict[str, dict[str, int]]:
        """Return counts by gold sense and prediction. Pass `word` if the corpus has several."""
        if word is None and len(self._outcomes_by_word) == 1:
            (word,) = self._outcomes_by_word
        if word not in self._outcomes_by_word:
            example = next(iter(self._outcomes_by_word))
            raise UsageError(f"word={word!r} is not one of the corpus's words, such as {example!r}")
        counts = Counter(
            (outcome.gold, outcome.predicted) for outcome in self._outcomes_by_word[word]
        )
        senses = self.by_sense[word]
        return {
            gold: {predicted: counts[gold, predicted] for predicted in senses} for gold in senses
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain values, with the ten most confident errors."""
        overall = ("accuracy", "precision", "recall", "f1", "interval", "baseline", "first_sense")
        return {
            "examples": len(self.outcomes),
            **{name: getattr(self, name) for name in (*overall, "calibration_error", "signature")},
            "skipped": self.skipped,
            "unknown_labels": self.unknown_labels,
            "by_pos": _serialize_scores(self.by_pos),
            "by_word": _serialize_scores(self.by_word),
            "by_sense": {word: _serialize_scores(scores) for word, scores in self.by_sense.items()},
            "confusion": {word: self.confusion(word) for word in self._outcomes_by_word},
            "errors": [
                {"source": o.example.source, "sentence": o.example.sentence, "word": o.word}
                | {"gold": o.gold, "predicted": o.predicted, "probability": o.probability}
                for o in self.errors[:10]
            ],
        }

    def _repr_html_(self) -> str:
        from wsd.display.tables import make_report_tables

        return "".join(table.format_html() for table in make_report_tables(self.to_dict()))

    def __repr__(self) -> str:
        examples = f"{len(self.outcomes):,} examples"
        return f"<Report: F1 {self.f1:.1%} on {examples}, baseline {self.baseline:.1%}>"

    @cached_property
    def _outcomes_by_word(self) -> dict[str, list[Outcome]]:
        return _group_outcomes(self.outcomes, lambda outcome: outcome.word)


def _compute_score(outcomes: list[Outcome]) -> Score:
    correct = sum(outcome.predicted == outcome.gold for outcome in outcomes)
    return Score.from_counts(correct, sum(o.predicted is not None for o in outcomes), len(outcomes))


def _group_outcomes(
    outcomes: Iterable[Outcome], key: Callable[[Outcome], Any]
) -> dict[Any, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return dict(sorted(groups.items()))


def _serialize_scores(scores: dict[str, Score]) -> dict[str, dict[str, float]]:
    return {name: score._asdict() for name, score in scores.items()}
