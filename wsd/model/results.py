"""The answers for one batch of targets, as columns. Predictions are views of their rows."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from wsd.arrays import FloatArray, IntArray
from wsd.classifiers.candidates import find_row_maxima
from wsd.lexicon.sense import Sense
from wsd.model.scoring import FittedModel, Posteriors, compute_posteriors
from wsd.pipeline.context import Contexts
from wsd.pipeline.targets import Targets, TargetWords
from wsd.text.tokenizer import Text, slice_text


@dataclass(frozen=True, eq=False)
class Results:
    """One row for each target.

    senses, probabilities: the index of its most probable sense, and that sense's posterior.
    known_posteriors: those of all its candidates, or None if they are computed on demand.
    texts: the caller's string or token list. None in an annotation, where it is the sentence.
    count_sentences: returns the number of the sentence at an offset, if the `Doc` does not know it.
    """

    model: FittedModel
    targets: Targets
    words: TargetWords
    senses: IntArray
    probabilities: FloatArray
    known_posteriors: Posteriors | None = None
    texts: list[Text] | None = None
    count_sentences: Callable[[int], int] | None = None

    @classmethod
    def compute(
        cls,
        model: FittedModel,
        contexts: Contexts,
        words: TargetWords,
        texts: list[Text] | None = None,
        *,
        best_only: bool = False,
    ) -> Results:
        """Score some targets. With `best_only`, rankings are left until they are asked for."""
        posteriors = compute_posteriors(model, contexts, words, best_only=best_only)
        best = find_row_maxima(
            posteriors.log_posteriors, posteriors.offsets[:-1], posteriors.targets
        )
        senses, probabilities = (
            posteriors.senses.take(best),
            np.exp(posteriors.log_posteriors.take(best)),
        )
        return cls(
            model,
            contexts.targets,
            words,
            senses,
            probabilities,
            None if best_only else posteriors,
            texts,
        )

    def __len__(self) -> int:
        return len(self.senses)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def take(self, rows: IntArray) -> Results:
        """Return some rows, which share the `Doc`."""
        posteriors = self.__dict__.get("posteriors", self.known_posteriors)
        return replace(
            self,
            targets=self.targets.take(rows),
            words=self.words.take(rows),
            senses=self.senses.take(rows),
            probabilities=self.probabilities.take(rows),
            known_posteriors=posteriors and posteriors.take(rows),
            texts=None if self.texts is None else list(map(self.texts.__getitem__, rows.tolist())),
        )

    def compact(self) -> Results:
        """Return the rows with only as much of the `Doc` as they need."""
        return replace(self, targets=self.targets.compact())

    @cached_property
    def posteriors(self) -> Posteriors:
        """The posteriors of every candidate."""
        contexts = Contexts.from_targets(self.model.dictionary.lexicon, self.targets)
        return self.known_posteriors or compute_posteriors(self.model, contexts, self.words)

    @cached_property
    def sense_views(self) -> list[Sense]:
        """Each row's most probable sense."""
        return self.model.dictionary.take_senses(self.senses)

    @cached_property
    def spans(self) -> tuple[IntArray, IntArray]:
        """Where each word, or its first piece, starts and ends in the caller's text."""
        return self.targets.get_source_spans(self.targets.starts, self.targets.ends)

    @cached_property
    def rest_spans(self) -> dict[int, tuple[int, int]]:
        """By row, the same for the second piece of a split verb."""
        if self.targets.rests is None:
            return {}
        rows = self.targets.rests[:, 0].nonzero()[0]
        starts, ends = self.targets.take(rows).get_source_spans(*self.targets.rests[rows].T)
        return dict(
            zip(rows.tolist(), zip(starts.tolist(), ends.tolist(), strict=True), strict=True)
        )

    @cached_property
    def sentence_starts(self) -> IntArray:
        """Where each row's sentence starts in an annotated text."""
        doc, sentences = self.targets.doc, self.targets.sentences
        starts = doc.sentence_spans[sentences, 0] + doc.shifts.take(sentences)
        return starts * (self.texts is None)

    @cached_property
    def sentence_numbers(self) -> IntArray:
        """Which sentence of an annotated text each row is in."""
        if self.count_sentences:  # then every row is in the same sentence
            return np.full(len(self), self.count_sentences(self.sentence_starts.item(0)))
        return self.targets.doc.numbers.take(self.targets.sentences) * (self.texts is None)

    @cached_property
    def sentences(self) -> list[Text]:
        """The string or tokens that each word was found in."""
        if self.texts is not None:
            return self.texts
        doc = self.targets.doc
        texts = slice_text(doc.text, *doc.sentence_spans.T)
        return list(map(texts.__getitem__, self.targets.sentences.tolist()))

    @cached_property
    def written(self) -> list[str]:
        """Each word, or its first piece, as it is written. A token list's items are joined."""
        doc, targets = self.targets.doc, self.targets
        texts = slice_text(
            doc.text, doc.starts.take(targets.starts), doc.ends.take(targets.ends - 1)
        )
        if doc.items is not None:
            for row in (doc.items.take(targets.starts) >= 0).nonzero()[0].tolist():
                texts[row] = " ".join(self.sentences[row][self.spans[0][row] : self.spans[1][row]])
        return texts
