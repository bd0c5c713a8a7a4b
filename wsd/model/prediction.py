"""What disambiguation returns: a view of one row of `Results`, and lists of those."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from wsd.arrays import IntArray
from wsd.classifiers.candidates import normalize_log_scores
from wsd.display.records import (
    COLUMNS,
    concatenate_records,
    make_frame,
    make_records,
    quote_context,
)
from wsd.errors import UnknownWordError, UsageError
from wsd.lexicon.sense import Sense
from wsd.model.explanation import NO_RIVAL, Explanation, iter_evidence_tables, iter_explanations
from wsd.model.results import Results
from wsd.model.scoring import Posteriors
from wsd.text.tokenizer import Span, Text

SenseNames = Sense | str | Iterable[Sense | str]
_MAX_JUPYTER_WORDS = 2_000  # of an annotation
_POSTERIOR_TOLERANCE = 1e-9  # within which two predictions are equal


class Prediction:
    """The posteriors of one occurrence of a word."""

    __slots__ = ("_results", "_row")

    def __init__(self, results: Results, row: int) -> None:
        self._results, self._row = results, row

    @property
    def sense(self) -> Sense:
        """The most probable sense. A tie goes to the earlier one."""
        return self._results.sense_views[self._row]

    @property
    def probability(self) -> float:
        """The posterior of `sense`."""
        return self._results.probabilities.item(self._row)

    @property
    def confidence(self) -> float:
        """How likely the tokens are to be one whole word, with any of these senses at all."""
        return self._results.words.confidences.item(self._row)

    @property
    def ranking(self) -> list[tuple[Sense, float]]:
        """Every candidate with its posterior, most probable first."""
        senses = self._results.model.dictionary.senses
        return [(senses[sense], p) for sense, p in zip(*self._rank_senses(), strict=True)]

    @property
    def posteriors(self) -> dict[str, float]:
        """The ranking, by sense id."""
        return {sense.id: probability for sense, probability in self.ranking}

    @property
    def lemma(self) -> str:
        """The dictionary form that `sense` belongs to, with "_" for a space."""
        return self.sense.lemma

    @property
    def pos(self) -> str | None:
        """The part of speech of `sense`: "n", "v", "a", "r", or None if a label has none."""
        return self.sense.pos

    @property
    def sentence(self) -> Text:
        """The string or tokens that the word was found in."""
        return self._results.sentences[self._row]

    @property
    def sentence_number(self) -> int:
        """Which sentence of an annotated text that is, from 0."""
        return self._results.sentence_numbers.item(self._row)

    @property
    def sentence_start(self) -> int:
        """Where that sentence starts in an annotated text."""
        return self._results.sentence_starts.item(self._row)

    @property
    def start(self) -> int:
        """Where the word starts: a character offset in a string, or an index among tokens."""
        return self._results.spans[0].item(self._row)

    @property
    def end(self) -> int:
        """Where the word ends, in the same units as `start`."""
        return self._results.spans[1].item(self._row)

    @property
    def spans(self) -> list[Span]:
        """The start and end of each of the word's pieces."""
        rest = self._results.rest_spans.get(self._row)
        return [(self.start, self.end), rest] if rest else [(self.start, self.end)]

    @property
    def text(self) -> str:
        """The word as it is written."""
        return self._results.written[self._row]

    def explain(self, against: SenseNames | None = None) -> Explanation:
        """Return rows of (kind, text, weight) that sum to the log odds over the runner-up.

        against: senses, ids, synset names or supersenses whose best is to be the rival instead.
        """
        results = self._results.take(np.array([self._row])).compact()
        _, *rivals = Prediction(results, 0)._rank_senses()[0]
        if against is not None:
            named, senses = self._resolve_names(against), results.model.dictionary.senses
            if not (rivals := [sense for sense in rivals if senses[sense] in named]):
                raise UsageError(f"against= names no candidate but the winner, {self.sense.id}")
        return next(iter_explanations(results, np.array(rivals[:1] or [NO_RIVAL])))

    def grouped(self, groups: Mapping[str, SenseNames] | Literal["supersense"]) -> dict[str, float]:
        """Return the summed posterior of each group, highest first, with the rest under "other".

        A group lists senses, ids, synset names or supersenses.
        """
        ranking, totals = self.ranking, dict[str, float]()
        if isinstance(groups, Mapping):
            totals, names = dict.fromkeys(groups, 0.0), dict[Sense, str]()
            for name, members in groups.items():
                for sense in self._resolve_names(members):
                    if names.setdefault(sense, name) != name:
                        raise UsageError(
                            f"{sense.id} is in {names[sense]!r} and {name!r}: keep one"
                        )
        elif groups == "supersense":
            names = {sense: sense.supersense for sense, _ in ranking if sense.supersense}
        else:
            raise UsageError(f"groups must be 'supersense' or map names to senses, not {groups!r}")
        for sense, probability in ranking:
            name = names.get(sense, "other")
            totals[name] = totals.get(name, 0.0) + probability
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))

    def among(self, senses: SenseNames) -> Prediction:
        """Return the prediction renormalised over some of its senses."""
        results, named = (
            self._results.take(np.array([self._row])).compact(),
            self._resolve_names(senses),
        )
        _, indices, log_posteriors, word_log_posteriors = results.posteriors
        is_kept = [results.model.dictionary.senses[sense] in named for sense in indices.tolist()]
        if not any(is_kept):
            raise UsageError(f"among= leaves {self.text!r} no sense here: add one, or change pos")
        indices, log_posteriors = indices[is_kept], normalize_log_scores(log_posteriors[is_kept])
        posteriors = Posteriors(
            np.array([0, len(indices)]), indices, log_posteriors, word_log_posteriors[is_kept]
        )
        best = [log_posteriors.argmax()]
        probabilities = np.exp(log_posteriors[best])
        return Prediction(
            replace(
                results,
                senses=indices[best],
                probabilities=probabilities,
                known_posteriors=posteriors,
            ),
            0,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the word, its span, its best sense and its sentence as plain values."""
        sense, start, end, offset = self.sense.fields, self.start, self.end, self.sentence_start
        context, context_start = quote_context(self.sentence, (start - offset, end - offset))
        values = (
            self.text,
            start,
            end,
            sense.lemma,
            sense.pos,
            sense.id,
            sense.name,
            sense.summary,
        )
        return dict(
            zip(COLUMNS, (*values, self.probability, context, offset + context_start), strict=True)
        )

    def _repr_html_(self) -> str:
        from wsd.display.tables import make_ranking_table

        return make_ranking_table(self).format_html()

    def __repr__(self) -> str:
        sense = self.sense
        summary = f" ({sense.summary})" if sense.supersense else ""
        return f"<Prediction {self.text!r}: {sense.name}{summary}, {self.probability:.2f}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Prediction):
            return NotImplemented
        if (self.start, self.end, self.sense) != (other.start, other.end, other.sense):
            return False
        others = other.posteriors
        return all(
            abs(p - others.get(id, 2)) < _POSTERIOR_TOLERANCE for id, p in self.posteriors.items()
        )

    def __hash__(self) -> int:
        return hash((self.start, self.end, self.sense))

    def __reduce__(self) -> tuple[Any, ...]:
        return Prediction, (self._results.take(np.array([self._row])).compact(), 0)

    def _rank_senses(self) -> tuple[list[int], list[float]]:
        offsets, senses, log_posteriors, _ = self._results.posteriors
        own = slice(offsets.item(self._row), offsets.item(self._row + 1))
        order = (-log_posteriors[own]).argsort(stable=True)
        return senses[own].take(order).tolist(), np.exp(log_posteriors[own].take(order)).tolist()

    def _resolve_names(self, names: SenseNames) -> set[Sense]:
        """Return the word's senses that these name, in any part of speech."""
        model, (offsets, words, *_) = self._results.model, self._results.words
        own_words = words[offsets[self._row] : offsets[self._row + 1]].tolist()
        all_words = sorted({*own_words, *model.resolver.look_up(self.lemma).words})
        senses = [sense for word in all_words for sense in model.dictionary.get_senses(word)]
        english, resolved = model.dictionary.lexicon.english, set[Sense]()
        given: Any
        for given in (
            [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
        ):
            name = given.name() if callable(getattr(given, "name", None)) else str(given)  # NLTK's
            matches = [
                sense for sense in senses if name in (sense.id, sense.name, sense.supersense)
            ]
            if not matches and not (english and name in english.inventory.supersenses):
                synset = self._find_synset_name(name)
                if not (matches := [sense for sense in senses if sense.name == synset]):
                    raise UsageError(
                        f"{name!r} is not a sense of {self.text!r}: "
                        f"give one at a time of those that `wsd senses {self.lemma}` lists"
                    )
            resolved.update(matches)
        return resolved

    def _find_synset_name(self, name: str) -> str | None:
        """Return the usual name of the synset of a synonym's key, or of an alias: "bass.n.04"."""
        try:
            return self._results.model.dictionary.find_sense(name).name
        except UnknownWordError:
            return None


def make_predictions(results: Results) -> Iterator[Prediction]:
    """Return a view of each row."""
    return map(Prediction, repeat(results), range(len(results)))


def group_predictions(predictions: Iterable[Prediction]) -> Iterator[Results]:
    """Yield results whose rows are these predictions, in order."""
    for results, group in groupby(predictions, key=attrgetter("_results")):
        rows: IntArray = np.fromiter(map(attrgetter("_row"), group), np.int64)
        yield (
            results
            if np.array_equal(rows, np.arange(len(results)))
            else results.take(rows).compact()
        )


class Predictions(list[Any]):
    """A list of predictions, with None for the items that `errors="none"` let pass."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return Predictions(item) if isinstance(index, slice) else item

    def __reduce__(self) -> tuple[Any, ...]:
        gaps = [index for index, prediction in enumerate(self) if prediction is None]
        return (
            _unpickle_predictions,
            (type(self), list(group_predictions(filter(None, self))), gaps),
            vars(self),
        )

    def _repr_html_(self) -> str:
        from wsd.display.tables import make_predictions_table

        return make_predictions_table(self).format_html()

    def explain(self) -> list[Any]:
        """Return each prediction's `explain()`, or None, many times faster than a loop."""
        groups = group_predictions(filter(None, self))
        explanations = (
            explanation for results in groups for explanation in iter_explanations(results)
        )
        return [prediction and next(explanations) for prediction in self]

    def to_frame(self) -> Any:
        """Return a pandas data frame with a row for each item."""
        parts = list(map(make_records, group_predictions(filter(None, self))))
        frame = make_frame(concatenate_records(parts, COLUMNS))
        if len(frame) == len(self):
            return frame
        return frame.set_axis(np.flatnonzero(list(map(bool, self)))).reindex(range(len(self)))


class Annotation(Predictions):
    """The predictions for a whole `text`, whose offsets count its characters."""

    def __init__(self, predictions: Iterable[Prediction], text: str) -> None:
        super().__init__(predictions)
        self.text = text

    def _repr_html_(self) -> str:
        from secrets import token_hex

        from wsd.display import html

        shown, end = self[:_MAX_JUPYTER_WORDS], len(self.text)
        if len(shown) < len(self):
            end = max(prediction.spans[-1][1] for prediction in shown)
        words = [
            html.make_word_markup(
                results,
                iter_evidence_tables(results, max_rows=html.MAX_TOOLTIP_ROWS),
                f"w{token_hex(4)}",  # a notebook is one page with many outputs
                np.zeros(len(results), np.int64),
            )
            for results in group_predictions(shown)
        ]
        body = html.insert_markup(
            self.text, html.Markup(np.array([0]), [""]), np.array([end]), words
        )
        return html.format_annotation_fragment(body + " …" * (end < len(self.text)))


def _unpickle_predictions(
    cls: type[Predictions], groups: list[Results], gaps: list[int]
) -> Predictions:
    predictions, views = (
        cls.__new__(cls),
        (p for results in groups for p in make_predictions(results)),
    )
    is_gap = np.isin(np.arange(sum(map(len, groups)) + len(gaps)), gaps)
    predictions.extend(None if gap else next(views) for gap in is_gap.tolist())
    return predictions
