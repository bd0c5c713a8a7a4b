"""Active learning for one word: incremental training, and margin sampling of the next line."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from wsd.arrays import FloatArray
from wsd.corpus import Example
from wsd.model.model import Model
from wsd.training.train import train

# The size of the random pool for uncertainty sampling. Larger pools did worse on CoarseWSD.
_POOL_SIZE = 30
_MAX_UNDO_STEPS = 20
_MAX_UNLABELLED_LINES = 1_500  # that the initial model is trained on


class ActiveLearner:
    """A model of one word, initialised from its senses' definitions and its unlabelled lines.

    lines: the word's uses, with spans and no senses.
    senses: each label with its definition, or "". Labels may be WordNet keys. There may be none.
    labels: all the labels so far, in order.
    """

    def __init__(
        self,
        word: str,
        lines: Sequence[Example],
        senses: Mapping[str, str],
        language: str | None = "en",
    ) -> None:
        self._word, self._language, self._senses = word, language, dict(senses)
        self._lines = [replace(line, lemma=word, senses=()) for line in lines]
        self._initial_model = self._train_initial_model()
        # The last few sets of answers with their models, so that undo needs no training.
        self._history = deque[tuple[dict[int, str], Model | None]](
            [({}, self._initial_model)], _MAX_UNDO_STEPS
        )

    @property
    def labels(self) -> list[str]:
        return list(self._senses)

    def fit(self, answers: Mapping[int, str]) -> None:
        """Train on all the answers so far, by line index. A new label becomes a sense."""
        added = {label: "" for label in answers.values() if label not in self._senses}
        self._senses |= added
        if added:
            glossary = {self._word: added}
            self._initial_model = train(
                glossary=glossary,
                base=self._initial_model,
                language=self._language,
                label_case="keep",
            )
            self._history.clear()
        # Continue from the latest model that was trained on a subset of these answers.
        subsets = (pair for pair in reversed(self._history) if pair[0].items() <= answers.items())
        trained, model = next(subsets, ({}, self._initial_model))
        rows = [
            replace(self._lines[index], senses=[answers[index]])
            for index in answers
            if index not in trained
        ]
        model = train(rows, base=model, label_case="keep") if rows else model
        self._history.append((dict(answers), model))

    def predict_posteriors(self, indices: Sequence[int]) -> FloatArray:
        """Return (lines, labels): each label's posterior in the lines at `indices`."""
        table = np.full((len(indices), len(self._senses)), 1 / max(1, len(self._senses)))
        if model := self._history[-1][1]:
            examples = [self._lines[index] for index in indices]
            for row, prediction in zip(
                table, model.disambiguate_many(examples, errors="none"), strict=True
            ):
                if prediction:
                    posteriors = prediction.posteriors
                    row[:] = [posteriors.get(label, 0.0) for label in self._senses]
        return table

    def select_line(self, indices: Sequence[int]) -> int:
        """Return the index to label next: the smallest margin in a random pool of `indices`."""
        pool = Random(len(self._history[-1][0])).sample(
            list(indices), min(len(indices), _POOL_SIZE)
        )
        if len(self._senses) < 2:
            return pool[0]
        ranked = np.sort(self.predict_posteriors(pool), axis=1)
        return pool[int((ranked[:, -1] - ranked[:, -2]).argmin())]

    def _train_initial_model(self) -> Model | None:
        if not self._senses:
            return None
        sample = Random(0).sample(self._lines, min(len(self._lines), _MAX_UNLABELLED_LINES))
        texts = [s if isinstance(s := line.sentence, str) else " ".join(s) for line in sample]
        text = texts if len(self._senses) > 1 and texts else None
        return train(
            glossary={self._word: self._senses},
            text=text,
            language=self._language,
            label_case="keep",
        )
