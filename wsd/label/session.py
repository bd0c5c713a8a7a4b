"""The logic behind the page: line selection, answers, review and the accuracy estimate.

The estimate comes from spot checks: a random subset of the lines that the active learner never
selects. The model's prediction for each is saved before it is trained on the answer. The subset
and its order both derive from the line ids, so a restart changes neither.
"""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from math import sqrt
from typing import Any

from wsd.corpus.schema import SKIP_REASONS
from wsd.errors import UsageError
from wsd.label.backend import Learner, TargetWord
from wsd.label.records import Answer, Line, SenseOption
from wsd.label.senses import SHORTCUT_KEYS, assign_keys, match_corpus_case, normalize_label
from wsd.label.store import AnswerStore

type Json = dict[str, Any]

_FOLD_COUNT = 4  # for the cross-validation that finds disagreements
_SPOT_CHECK_INTERVAL = 4  # one line in this many is a spot check, and so is one turn
_MIN_SPOT_CHECKS = 5  # before an estimate is shown
# Early predictions come from a weaker model, so the estimate uses the later half, or this many.
_MIN_ESTIMATE_WINDOW = 30
_Z_SCORE = 1.96  # for a 95% interval


class ConflictError(UsageError):
    """The line's answer is no longer the one that the page showed."""


@dataclass(frozen=True)
class AccuracyEstimate:
    """The score on recent spot checks, with a 95% confidence interval from `low` to `high`."""

    correct_count: int
    check_count: int
    low: float
    high: float


class LabellingSession:
    """Connects the lines, the answer store and a learner. It is not thread-safe.

    Each public method first synchronizes with the corpus file, which is the source of truth.
    """

    def __init__(
        self, word: TargetWord, lines: list[Line], senses: list[SenseOption], store: AnswerStore
    ) -> None:
        self._word, self._store, self._initial_senses = word, store, senses
        self._lines = {line.id: line for line in lines}
        self._learner_inputs: tuple[int, list[SenseOption]] | None = None
        self._fitted_labels: dict[str, str] | None = None
        self._held_out_predictions: dict[str, str] = {}  # by line id
        self._sync_with_file()

    def get_state(self, line_id: str | None = None) -> Json:
        """Return all that the page shows, with this line or else the next one to label."""
        with self._transaction():
            return self._serialize_state(self._get_line(line_id).id if line_id else None)

    def save_answer(self, line_id: str, answer: Answer, expected: Answer) -> Json:
        """Replace the `expected` answer, and return the next state with the `saved` line."""
        with self._transaction():
            line = self._get_line(line_id, expected)
            if answer.skip and (answer.label or answer.skip not in SKIP_REASONS):
                raise UsageError(f"give a sense, or skip the line as {' or '.join(SKIP_REASONS)}")
            label = answer.label and normalize_label(answer.label, self._word, self._senses)
            guess = self._predict_blind_guess(line_id) if label else ""
            self._store.save_answer(line, Answer(label, answer.skip, guess))
            self._sync_with_file()
            return self._serialize_state(None) | {"saved": self._serialize_line(line_id)}

    def undo_answer(self, line_id: str, expected: Answer) -> Json:
        """Revert the change that produced `expected`, and return the state with that line."""
        with self._transaction():
            self._store.undo_answer(self._get_line(line_id, expected))
            self._sync_with_file()
            return self._serialize_state(line_id)

    def list_answers(self, sense: str, text: str, only_disagreements: bool, limit: int) -> Json:
        """Return up to `limit` matching answers, newest first, and their total count.

        sense: if not empty, the label or skip reason to match.
        text: a substring of the sentence, in any case.
        only_disagreements: match only lines for which the model predicts another label.
        """
        with self._transaction():
            predictions = self._find_disagreements() if only_disagreements else {}
            line_ids = [
                line_id
                for line_id, answer in reversed(self._store.answers.items())
                if answer
                and sense in ("", answer.label or answer.skip)
                and text.casefold() in self._lines[line_id].sentence.casefold()
                and (line_id in predictions or not only_disagreements)
            ]
            rows = [
                self._serialize_line(line_id) | {"prediction": predictions.get(line_id, "")}
                for line_id in line_ids[:limit]
            ]
            return {"rows": rows, "total": len(line_ids)}

    def resolve_lost_answers(self, restore: bool) -> Json:
        """Write back the answers that a stale copy of the file reverted, or accept their loss."""
        with self._transaction():
            if (answers := self._find_lost_answers()) and restore:
                self._store.restore_answers({self._lines[id]: a for id, a in answers.items()})
            elif answers:
                self._store.forget_answers(answers)
        return self.get_state()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._store.transaction():
            self._sync_with_file()
            yield

    def _sync_with_file(self) -> None:
        """Update the lines, the senses, their keys and the model from the store."""
        self._lines |= {id: line for id, line in self._store.lines.items() if id not in self._lines}
        labels = self._get_labels()
        used_labels = list(dict.fromkeys(labels.values()))
        initial_senses = match_corpus_case(self._initial_senses, used_labels)
        if self._learner_inputs != (len(self._lines), initial_senses):
            self._learner = Learner(self._word, self._lines.values(), initial_senses)
            self._learner_inputs, self._fitted_labels = (len(self._lines), initial_senses), None
            self._spot_check_ids = sorted(filter(is_spot_check, self._lines))
            self._pool_ids = [line_id for line_id in self._lines if not is_spot_check(line_id)]
        if labels != self._fitted_labels:
            self._fit(labels)

        # A label that was typed on the page is on offer only while some line has it.
        self._senses = {label: SenseOption(label, label) for label in used_labels}
        self._senses |= {sense.label: sense for sense in initial_senses}
        journal = self._store.journal
        keys = assign_keys(journal.keys, used_labels, list(self._senses)[len(used_labels) :])
        if keys != journal.keys:
            journal.keys = keys
            if journal.history:  # no file is written before the first answer
                journal.save()

    def _get_labels(self) -> dict[str, str]:
        return {id: answer.label for id, answer in self._store.answers.items() if answer.label}

    def _get_line(self, line_id: str, expected: Answer | None = None) -> Line:
        """Return a line. Raise ConflictError unless its answer is `expected`, if that is given."""
        if line_id not in self._lines:
            raise UsageError(f"there is no line with id {line_id!r:.40}; reload the page")
        if expected is not None and not expected.matches(self._store.get_answer(line_id)):
            raise ConflictError("that line was answered elsewhere, and that answer stands")
        return self._lines[line_id]

    def _find_lost_answers(self) -> dict[str, Answer]:
        reverted = self._store.find_reverted_answers()
        return {line_id: answer for line_id, answer in reverted.items() if line_id in self._lines}

    def _fit(self, labels: dict[str, str]) -> None:
        self._fitted_labels = None  # in case training raises
        self._learner.fit(labels)
        self._fitted_labels = labels

    def _select_next_line(self) -> str | None:
        answered = {line_id for line_id, answer in self._store.answers.items() if answer}
        spot_check_id = next((id for id in self._spot_check_ids if id not in answered), None)
        candidate_ids = [line_id for line_id in self._pool_ids if line_id not in answered]
        if not candidate_ids or (spot_check_id and (len(answered) + 1) % _SPOT_CHECK_INTERVAL == 0):
            return spot_check_id
        return self._learner.select_line(candidate_ids)

    def _predict_posteriors(self, line_ids: Iterable[str]) -> list[dict[str, float]]:
        return [
            {label: posterior for label, posterior in posteriors.items() if label in self._senses}
            for posteriors in self._learner.predict_posteriors(line_ids)
        ]

    def _predict_labels(self, line_ids: Iterable[str]) -> list[str]:
        return [max(p, key=p.__getitem__, default="") for p in self._predict_posteriors(line_ids)]

    def _predict_blind_guess(self, line_id: str) -> str:
        """Return the guess to save with a label. The model must not have seen that label."""
        if (answer := self._store.get_answer(line_id)).label:
            return answer.guess
        return self._predict_labels([line_id])[0] if is_spot_check(line_id) else ""

    def _find_disagreements(self) -> dict[str, str]:
        """Return the cross-validated prediction for each line where it differs from the label."""
        labels, predictions = self._get_labels(), self._held_out_predictions
        if not labels.keys() <= predictions.keys():
            for fold in range(_FOLD_COUNT):
                test_ids = dict.fromkeys(list(labels)[fold::_FOLD_COUNT])
                self._fit({id: label for id, label in labels.items() if id not in test_ids})
                predictions |= zip(test_ids, self._predict_labels(test_ids), strict=True)
            self._fit(labels)
        return {id: predictions[id] for id, label in labels.items() if predictions[id] != label}

    def _format_training_command(self) -> str:
        path, options = self._store.path, self._store.get_training_options()
        options += [] if self._word.language else ["--language", "none"]
        return shlex.join(["wsd", "train", str(path), *options, "-o", f"{path.stem}.wsd"])

    def _serialize_line(self, line_id: str) -> Json:
        answer = self._store.get_answer(line_id)
        fields = {"id": line_id, "label": answer.label, "skip": answer.skip}
        return asdict(self._lines[line_id]) | fields

    def _serialize_senses(self, counts: Counter[str]) -> list[Json]:
        """Return the senses in use and then the others, each group in the order of its keys."""
        keys = self._store.journal.keys
        key_order = [*SHORTCUT_KEYS, ""]
        senses = [
            asdict(sense) | {"count": counts[label], "key": keys.get(label, "")}
            for label, sense in self._senses.items()
        ]
        return sorted(senses, key=lambda sense: (not sense["count"], key_order.index(sense["key"])))

    def _serialize_state(self, line_id: str | None) -> Json:
        answers = self._store.answers
        counts = Counter(self._get_labels().values())
        estimate = estimate_accuracy(answers)
        line = None
        if line_id := line_id or self._select_next_line():
            # Showing the posteriors of a spot check would bias the answer.
            is_blind = is_spot_check(line_id) and not self._store.get_answer(line_id).label
            posteriors = [] if is_blind else list(self._predict_posteriors([line_id])[0].items())
            line = self._serialize_line(line_id) | {"blind": is_blind, "probabilities": posteriors}
        return {
            "word": self._word.name,
            "corpus": str(self._store.path),
            "command": self._format_training_command(),
            "senses": self._serialize_senses(counts),
            "total": len(self._lines),
            "labelled": counts.total(),
            "skipped": sum(bool(answer.skip) for answer in answers.values()),
            "estimate": estimate and asdict(estimate),
            "lost": len(self._find_lost_answers()),
            "line": line,
        }


def is_spot_check(line_id: str) -> bool:
    return int(line_id, 16) % _SPOT_CHECK_INTERVAL == 0


def estimate_accuracy(answers: Mapping[str, Answer]) -> AccuracyEstimate | None:
    """Return the estimate from `answers` by line id, or None if there are too few spot checks."""
    scores = sorted((id, a.guess == a.label) for id, a in answers.items() if a.guess and a.label)
    window = [score for _, score in scores[-max(_MIN_ESTIMATE_WINDOW, len(scores) // 2) :]]
    if len(window) < _MIN_SPOT_CHECKS:
        return None
    counts = sum(window), len(window)
    return AccuracyEstimate(*counts, *compute_wilson_interval(*counts))


def compute_wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval for a binomial proportion.

    >>> [round(bound, 3) for bound in compute_wilson_interval(10, 10)]
    [0.722, 1.0]
    """
    denominator = trials + _Z_SCORE**2
    centre = (successes + _Z_SCORE**2 / 2) / denominator
    variance = successes * (trials - successes) / trials + _Z_SCORE**2 / 4
    margin = _Z_SCORE * sqrt(variance) / denominator
    return max(0.0, centre - margin), min(1.0, centre + margin)
