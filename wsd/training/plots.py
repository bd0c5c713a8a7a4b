"""Plots of evaluations. Each returns matplotlib's axes, and draws on `ax` if one is given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wsd.errors import MissingDataError
from wsd.training.report import Report
from wsd.training.validation import Point

_MAX_LABELLED_SENSES = 25  # above this, cells are too small for their counts


def plot_confusion(report: Report, word: str | None = None, *, ax: Any = None) -> Any:
    """Draw a word's confusion matrix, with the gold senses in rows."""
    matrix = report.confusion(word)
    counts = np.array([list(row.values()) for row in matrix.values()])
    ax = _prepare_axes(ax, title="Confusion", xlabel="answer", ylabel="truth")
    ax.imshow(counts, cmap="Blues", vmin=0)
    if len(matrix) <= _MAX_LABELLED_SENSES:
        ticks = range(len(matrix))
        ax.set_xticks(ticks, matrix, rotation=30, ha="right", parse_math=False)
        ax.set_yticks(ticks, matrix, parse_math=False)
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if count > counts.max() / 2 else "black"
            ax.text(column, row, count, ha="center", va="center", color=color)
    return ax


def plot_reliability(report: Report, *, ax: Any = None) -> Any:
    """Draw accuracy against confidence. A calibrated model lies on the diagonal."""
    confidence, accuracy, counts = np.array(report.reliability).reshape(-1, 3).T
    title = f"Reliability (calibration error {report.calibration_error:.3f})"
    ax = _prepare_axes(ax, title=title, xlabel="mean posterior", ylabel="accuracy")
    ax.plot([0, 1], [0, 1], "--", color="grey", label="perfect")
    areas = 15 + 300 * counts / max(1, counts.sum())
    ax.scatter(confidence, accuracy, areas, label="bins, sized by answers")
    ax.legend(loc="lower right")
    return ax


def plot_learning_curve(curve: Sequence[Point], *, ax: Any = None) -> Any:
    """Draw the F1 of `learning_curve`'s points, with their intervals and the baseline."""
    sizes, reports = [point.examples for point in curve], [point.report for point in curve]
    ax = _prepare_axes(
        ax, title="Learning curve", xlabel="training examples", ylabel="F1", xscale="log"
    )
    ax.plot(sizes, [report.f1 for report in reports], "o-", label="model")
    ax.fill_between(sizes, *zip(*(report.interval for report in reports), strict=True), alpha=0.2)
    ax.plot(sizes, [r.baseline for r in reports], "--", color="grey", label="most frequent sense")
    ax.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
    ax.minorticks_off()
    ax.legend()
    return ax


def _prepare_axes(ax: Any, **settings: str) -> Any:
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError:
            raise MissingDataError(
                "plots need matplotlib: run `pip install '.[plot]'` in wsd's checkout"
            ) from None
        _, ax = pyplot.subplots(figsize=(5, 4), layout="constrained")
    ax.set(**settings)
    return ax
