"""Annotated text as HTML, for Jupyter and for a standalone page. It uses no scripts."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wsd.arrays import Cache, FloatArray, IntArray, compute_offsets, expand_ranges
from wsd.classifiers.base import KINDS
from wsd.display.columns import (
    Column,
    Results,
    encode_senses,
    format_rows,
    join_ranges,
    join_rows,
    list_pieces,
)
from wsd.display.escaping import escape_html
from wsd.display.tables import NO_MATH_CLASSES, SenseDescriber
from wsd.lexicon import definitions
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.sense import Sense
from wsd.text.tokenizer import slice_text

# The fields of `wsd.model.explanation.EvidenceTable`, which documents them.
type EvidenceTable = tuple[
    IntArray, FloatArray, IntArray, IntArray, IntArray, FloatArray, list[str]
]

MAX_TOOLTIP_ROWS = 6  # of senses, and of evidence
PAGE_END = "</body>\n</html>\n"
ANNOTATION_END = f"</div>\n{PAGE_END}"

_PAGE_START = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
{style}
<body{attributes}>
"""
# The tooltip is a popover, so the browser shows it above the page and closes it on Esc. It is also
# `hidden`, for a notebook viewer that removes styles and unknown attributes.
_WORD_START = '<button class="wsd-word" interestfor="%s" popovertarget="%s" style="--p:%.2f">'
_WORD_END = '</button><i><span class="wsd-tip" id="%s" role="tooltip" popover hidden>%s</span></i>'
_TOTAL_ROW = "<data>%+.2f</data><span>total: natural-log odds</span>"
_ESCAPED = Cache(escape_html, max_size=50_000)


class Markup(NamedTuple):
    """HTML to insert at some offsets of a text."""

    offsets: IntArray
    tags: list[str]


def format_page_start(title: str, stylesheet: str, body_attributes: str = "") -> str:
    """Return all of a page that precedes the content of its body."""
    style = format_style(stylesheet)
    return _PAGE_START.format(title=escape_html(title), style=style, attributes=body_attributes)


def format_annotation_start() -> str:
    """Return all of an annotated page that precedes its text."""
    body = ' style="max-width: 46em; margin: 2em auto; padding: 0 1em; font: 18px Georgia, serif"'
    hint = (
        "Words in stronger blue are surer. "
        "Point at one, tap it, or reach it with Tab, for its senses. Esc closes them."
    )
    start = format_page_start("Word senses", "annotation.css", body)
    return f'{start}<p><small>{hint}</small></p>\n<div class="wsd-text">'


def format_annotation_fragment(body: str) -> str:
    """Return annotated text as HTML for Jupyter."""
    return f'{format_style("annotation.css")}<div class="wsd-text {NO_MATH_CLASSES}">{body}</div>'


def format_style(stylesheet: str) -> str:
    """Return the element for one of this package's stylesheets, given its file name."""
    return f"<style>\n{Path(__file__).with_name(stylesheet).read_text(encoding='utf-8')}</style>"


def make_word_markup(
    results: Results, evidence: Iterable[EvidenceTable], id_prefix: str, shifts: IntArray
) -> tuple[Markup, Markup]:
    """Return the start tags and the end tags, with tooltips, of each piece of each word.

    evidence: the tables for all the results, with at most `MAX_TOOLTIP_ROWS` rows for each.
    id_prefix: makes the tooltips' ids unique in the page.
    shifts: (rows,) what is subtracted from each span to give its offsets in the marked text.
    """
    explanations = chain.from_iterable(_iter_explanations(results, evidence))
    tooltips = format_rows(
        "<span>%s</span><span>%s</span>", _format_rankings(results), explanations
    )
    rows, spans = list_pieces(results)
    starts, ends = spans - shifts.take(rows)
    ids = format_rows(f"{id_prefix}-%d", range(len(rows)))
    return (
        Markup(starts, format_rows(_WORD_START, ids, ids, results.probabilities[rows].tolist())),
        Markup(ends, format_rows(_WORD_END, ids, Column(tooltips, rows).to_list())),
    )


def insert_markup(
    text: str, sections: Markup, section_ends: IntArray, words: Iterable[tuple[Markup, Markup]]
) -> str:
    """Return some sections of `text`, escaped, with the markup of the words in them.

    sections: where each starts, and its heading.
    """
    word_starts, word_ends = list(zip(*words, strict=True)) or [(), ()]
    # At one offset, tags come in this order.
    parts = [*word_ends, Markup(section_ends, [""] * len(section_ends)), sections, *word_starts]
    offsets = np.concatenate([part.offsets for part in parts])
    tags = list(chain.from_iterable(part.tags for part in parts))
    order = offsets.argsort(stable=True)
    starts = offsets.take(order)
    limits = np.append(0, section_ends).take(sections.offsets.searchsorted(starts, "right"))
    segments = slice_text(text, starts, np.minimum(np.roll(starts, -1), limits))
    return join_rows(Column(tags, order).to_list(), list(map(_ESCAPED.__getitem__, segments)))


def _format_rankings(results: Results) -> list[str]:
    """Return, for each row, its best sense's id and its most probable candidates."""
    offsets, senses, log_posteriors, _ = results.posteriors
    sizes = np.diff(offsets)
    order = np.lexsort((-log_posteriors, np.arange(len(sizes)).repeat(sizes)))
    sizes = sizes.clip(max=MAX_TOOLTIP_ROWS)
    shown = order.take(expand_ranges(offsets[:-1], sizes)[0])
    descriptions = _get_descriptions(results.model.dictionary, SenseDescriber())
    candidates = format_rows(
        "<data>%d%%</data><span>%s</span>",
        np.rint(100 * np.exp(log_posteriors.take(shown))).astype(np.int64).tolist(),
        map(descriptions.__getitem__, senses.take(shown).tolist()),
    )
    ids = encode_senses(results).map_values(str).map_values(_ESCAPED.__getitem__).to_list()
    return format_rows("<b>%s</b>%s", ids, join_ranges(candidates, compute_offsets(sizes)))


@lru_cache(maxsize=1)
def _get_descriptions(dictionary: Dictionary, describer: SenseDescriber) -> Cache[int, str]:
    """Return the cache, for the latest model, of each sense's escaped description."""
    wordnet_count = dictionary.sense_offsets.item(-1 - len(dictionary.customs))

    def describe_sense(index: int) -> str:
        sense = dictionary.senses[index]
        if describer.has_definitions and index < wordnet_count:  # saves reading `Sense.fields`
            return escape_html(definitions.get_definition(sense.id))
        return escape_html(describer.describe_sense(sense) or sense.summary)

    return Cache(describe_sense)


def _iter_explanations(results: Results, evidence: Iterable[EvidenceTable]) -> Iterator[list[str]]:
    """Yield, for each table's results, rows that add up: the strongest, the rest, and the total."""
    first_row = 0
    for _, log_odds, offsets, kinds, text_indices, weights, texts in evidence:
        sizes, weights = np.diff(offsets), weights.round(2)
        rows = format_rows(
            "<data>%+.2f</data><span>%s: %s</span>",
            weights.tolist(),
            Column(list(KINDS), kinds).to_list(),
            map(_ESCAPED.__getitem__, map(texts.__getitem__, text_indices.tolist())),
        )
        # The rest is the difference of rounded figures, so that the rows add up exactly.
        is_finite, owners = np.isfinite(log_odds), np.arange(len(sizes)).repeat(sizes)
        with np.errstate(invalid="ignore"):
            rests = log_odds.round(2) - np.bincount(owners, weights, len(sizes))
        explanations = format_rows(
            f"<b>Why it beat the second</b>%s<data>%+.2f</data><span>the rest</span>{_TOTAL_ROW}",
            join_ranges(rows, offsets),
            (np.where(is_finite, rests, 0).round(2) + 0).tolist(),
            log_odds.round(2).tolist(),
        )
        uncontested = (sizes == 0).nonzero()[0]
        notes = encode_senses(results, results.senses.take(first_row + uncontested))
        codes = np.arange(len(sizes))
        codes[uncontested] = len(sizes) + notes.get_codes()
        yield Column(explanations + notes.map_values(_format_only_sense).values, codes).to_list()
        first_row += len(sizes)


def _format_only_sense(sense: Sense) -> str:
    return f"<b>{_ESCAPED[sense.lemma.replace('_', ' ')]} has only one sense here</b>"
