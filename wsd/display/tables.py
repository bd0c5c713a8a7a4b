"""Each kind of result as tables of text, which are formatted for a terminal or for Jupyter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isclose
from typing import Any, NamedTuple, Protocol

from wsd.display.escaping import escape_control_characters, escape_html
from wsd.display.terminal import measure_width, pad_text, wrap_row
from wsd.lexicon import definitions
from wsd.lexicon.sense import POS_NAMES, Sense
from wsd.text.tokenizer import quote_excerpt

# Jupyter's MathJax would otherwise typeset whatever lies between two dollar signs.
NO_MATH_CLASSES = "tex2jax_ignore mathjax_ignore"
_MAX_ROWS = 40
_MAX_SENSE_COLUMNS = 12
_MAX_DETAILED_WORDS = 4  # in a report that has a table of each word's senses
_MAX_ERROR_ROWS = 5


class _Prediction(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def sense(self) -> Sense: ...
    @property
    def probability(self) -> float: ...
    @property
    def ranking(self) -> list[tuple[Sense, float]]: ...


class _Parameters(Protocol):
    @property
    def senses(self) -> list[Sense]: ...
    @property
    def features(self) -> list[str]: ...
    @property
    def examples(self) -> dict[str, float]: ...
    @property
    def priors(self) -> dict[str, float]: ...
    @property
    def counts(self) -> dict[str, dict[str, float]]: ...
    @property
    def likelihoods(self) -> dict[str, dict[str, float]]: ...
    @property
    def denominators(self) -> dict[str, float]: ...


class Table(NamedTuple):
    """Cells under headings. `numeric_columns` are aligned right, and empty columns are left out."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric_columns: Sequence[int] = ()

    def format_text(self, width: int | None = None) -> str:
        """Return the table in aligned columns, the last of which wraps to fit `width`."""
        columns = []
        for is_numeric, column in self._list_columns():
            cells = list(map(escape_control_characters, column))
            size = max(map(measure_width, cells))
            columns.append([pad_text(cell, size, align_right=is_numeric) for cell in cells])
        lines = (
            wrap_row("  ".join(["", *cells, ""]), last_cell, width)
            for *cells, last_cell in zip(*columns, strict=True)
        )
        return "\n".join([escape_control_characters(self.title), *lines])

    def format_html(self) -> str:
        """Return the table as HTML for Jupyter."""
        title, rows = escape_html(self.title), []
        if not (columns := self._list_columns()):
            return f'<p class="{NO_MATH_CLASSES}">{title}</p>'
        for index in range(len(columns[0][1])):
            tag = "th" if self.headings and index == 0 else "td"
            cells = (
                f'<{tag} style="text-align:{"right" if is_numeric else "left"}">'
                f"{escape_html(column[index])}</{tag}>"
                for is_numeric, column in columns
            )
            rows.append(f"<tr>{''.join(cells)}</tr>")
        head = f"<thead>{rows.pop(0)}</thead>" if self.headings else ""
        return (
            f'<div class="{NO_MATH_CLASSES}"><p><b>{title}</b></p>'
            f'<table style="margin-left:0">{head}<tbody>{"".join(rows)}</tbody></table></div>'
        )

    def _list_columns(self) -> list[tuple[bool, tuple[str, ...]]]:
        rows = [self.headings, *self.rows] if self.headings else self.rows
        return [
            (index in self.numeric_columns, column)
            for index, column in enumerate(zip(*rows, strict=True))
            if any(column[bool(self.headings) :])
        ]


@dataclass(frozen=True)
class SenseDescriber:
    """Describes senses by their definitions if WordNet is installed, and otherwise by summaries."""

    has_definitions: bool = field(default_factory=definitions.is_installed)

    @property
    def attribute(self) -> str:
        """The attribute of `Sense` that is shown."""
        return "definition" if self.has_definitions else "summary"

    def describe_sense(self, sense: Sense) -> str:
        """Return the description of a WordNet sense, or "" for a custom label."""
        return getattr(sense, self.attribute) if sense.supersense else ""

    def list_cells(self, sense: Sense) -> list[str]:
        """Return a sense's id, name and description. A custom label has only the first."""
        return [sense.id, sense.name if sense.supersense else "", self.describe_sense(sense)]


def get_definition(sense: Sense) -> str:
    """Return the definition of a WordNet sense, or "" for a custom label."""
    return sense.definition if sense.supersense else ""


def make_senses_table(
    word: str, senses: Sequence[Sense], extra_columns: dict[str, list[str]]
) -> Table:
    """Tabulate a word's senses."""
    describer, rows = SenseDescriber(), []
    for sense, *cells in zip(senses, *extra_columns.values(), strict=True):
        *names, description = describer.list_cells(sense)
        pos = POS_NAMES.get(sense.pos or "", "")
        rows.append([pos, str(sense.number), *names, *cells, description])
    headings = ["part", "number", "sense", "name", *extra_columns, describer.attribute]
    return Table(word, headings, rows, [1])


def make_ranking_table(prediction: _Prediction) -> Table:
    """Tabulate every candidate's posterior."""
    describer = SenseDescriber()
    rows = [[f"{p:.3f}", *describer.list_cells(sense)] for sense, p in prediction.ranking]
    title = f"{prediction.text}: {prediction.sense.summary}"
    return Table(title, ["posterior", "sense", "name", describer.attribute], rows, [0])


def make_explanation_table(
    evidence: Sequence[tuple[str, str, float]], winner: Sense, runner_up: Sense | None
) -> Table:
    """Tabulate (kind, text, weight) rows, with their total."""
    if runner_up is None:
        return Table(evidence[0][1], [], [])
    total = ("total", "natural-log odds", sum(weight for *_, weight in evidence))
    rows = [[f"{weight:+.2f}", kind, text] for kind, text, weight in (*evidence, total)]
    title = f"Why {winner.name} rather than {runner_up.name}"
    return Table(title, ["weight", "kind", "evidence"], rows, [0])


def make_predictions_table(predictions: Sequence[_Prediction | None]) -> Table:
    """Tabulate the best senses of the first predictions."""
    describer = SenseDescriber()
    rows = [
        [p.text, f"{p.probability:.3f}", *describer.list_cells(p.sense)]
        if p
        else ["(no answer)", *[""] * 4]
        for p in predictions[:_MAX_ROWS]
    ]
    title = _format_count("predictions", len(rows), len(predictions))
    return Table(title, ["word", "posterior", "sense", "name", describer.attribute], rows, [1])


def make_parameters_table(parameters: _Parameters) -> Table:
    """Tabulate priors and likelihoods, as unreduced fractions where they are ratios of integers."""
    ids = [sense.id for sense in parameters.senses][:_MAX_SENSE_COLUMNS]
    counts, total = parameters.counts, sum(parameters.examples.values())
    features = sorted(parameters.features, key=lambda f: -sum(counts[id][f] for id in ids))
    rows = [["prior", *(_format_fraction(parameters.priors[id], total) for id in ids)]]
    for feature in features[:_MAX_ROWS]:
        cells = (
            _format_fraction(parameters.likelihoods[id][feature], parameters.denominators[id])
            for id in ids
        )
        rows.append([f"P({feature} | sense)", *cells])
    title = (
        f"{parameters.senses[0].lemma}: {_format_count('features', len(rows) - 1, len(features))}"
    )
    if len(ids) < len(parameters.senses):
        title += f", {_format_count('senses', len(ids), len(parameters.senses))}"
    return Table(title, ["", *ids], rows, range(1, len(ids) + 1))


def make_report_tables(report: Mapping[str, Any]) -> list[Table]:
    """Tabulate `Report.to_dict()`: the overall scores, then the breakdowns that suit the corpus."""
    tables = [_make_overall_table(report)]
    if len(report["by_pos"]) > 1:
        by_pos = {POS_NAMES[pos]: score for pos, score in report["by_pos"].items()}
        tables.append(_make_scores_table("part of speech", by_pos))
    if len(report["by_word"]) > 1:
        tables.append(_make_scores_table("word", report["by_word"]))
    is_detailed = len(report["by_word"]) <= _MAX_DETAILED_WORDS
    for word, scores in report["by_sense"].items() if is_detailed else ():
        tables.append(_make_scores_table(f"sense of {word}", scores))
        if len(scores) <= _MAX_SENSE_COLUMNS:
            rows = [[gold, *map(str, n.values())] for gold, n in report["confusion"][word].items()]
            title = f"Confusion for {word}: rows are the truth"
            tables.append(Table(title, ["", *scores], rows, range(1, len(scores) + 1)))
    if errors := report["errors"][:_MAX_ERROR_ROWS]:
        rows = [
            [
                f"{error['probability']:.3f}",
                error["gold"],
                error["predicted"],
                error["source"] or "",
                quote_excerpt(error["sentence"]),
            ]
            for error in errors
        ]
        headings = ["posterior", "truth", "answer", "place", "sentence"]
        tables.append(Table("The most confident errors", headings, rows, [0]))
    return [*tables, Table(report["signature"], [], [])]


def _make_overall_table(report: Mapping[str, Any]) -> Table:
    labels = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1"}
    labels |= {"baseline": "most frequent sense", "first_sense": "WordNet's first sense"}
    low, high = report["interval"]
    notes = {"f1": f"95% interval {100 * low:.1f} to {100 * high:.1f}"}
    rows = [
        [label, f"{100 * report[key]:.1f}", notes.get(key, "")]
        for key, label in labels.items()
        if report[key] is not None
    ]
    rows.append(["calibration error", f"{report['calibration_error']:.3f}", ""])
    if unknown := report["unknown_labels"]:
        note = f"examples, such as {next(iter(unknown))!r}"
        rows.append(["labels that the model lacks", f"{sum(unknown.values()):,}", note])
    return Table(f"{report['examples']:,} examples", [], rows, [1])


def _make_scores_table(grouping: str, scores: Mapping[str, Mapping[str, float]]) -> Table:
    commonest = sorted(scores.items(), key=lambda pair: -pair[1]["support"])[: _MAX_ROWS // 2]
    rows = [
        [
            key,
            *(f"{100 * s[name]:.1f}" for name in ("precision", "recall", "f1")),
            str(s["support"]),
        ]
        for key, s in commonest
    ]
    title = f"By {grouping}"
    if len(rows) < len(scores):
        title += f": the {len(rows)} commonest of {len(scores):,}"
    return Table(title, ["", "precision", "recall", "F1", "examples"], rows, range(1, 5))


def _format_count(noun: str, shown_count: int, total: int) -> str:
    return f"{total:,} {noun}" if shown_count == total else f"{shown_count} of {total:,} {noun}"


def _format_fraction(value: float, denominator: float) -> str:
    numerator = value * denominator
    if denominator and denominator % 1 == 0 and isclose(numerator, round(numerator)):
        return f"{round(numerator)}/{round(denominator)}"
    return f"{value:.4g}"
