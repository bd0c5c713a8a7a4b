"""The output formats of `wsd annotate`, each of which formats one block of results at a time."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from wsd.arrays import BoolArray, Cache, IntArray, encode_categories, mark_run_starts
from wsd.display import html
from wsd.display.columns import (
    Column,
    Results,
    encode_senses,
    format_rows,
    scatter_strings,
)
from wsd.display.escaping import escape_control_characters, escape_html, escape_line
from wsd.display.records import (
    COLUMNS,
    Records,
    encode_sentences,
    format_csv,
    format_csv_header,
    format_jsonl,
    make_records,
)
from wsd.display.tables import SenseDescriber, get_definition
from wsd.display.terminal import measure_width, pad_text, wrap_row
from wsd.lexicon.sense import Sense
from wsd.text.doc import Doc
from wsd.text.tokenizer import SPACE, Text, classify_characters, slice_text

_UNNAMED = "-"  # standard input
_WORD_WIDTH, _SENSE_WIDTH = 16, 24  # columns of a table
_UNIVERSAL_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_NOT_IN_ID = re.compile(r"[\s/%]")
# What a label has percent-encoded under MISC. The "%" of a sense key is never ambiguous.
_NOT_IN_MISC = re.compile(r"[\s|\x00-\x1f\x7f-\x9f]|%(?=[0-9A-Fa-f]{2})|\A_\Z")
_PADDED_WORDS = Cache[str, str](lambda word: pad_text(escape_line(word), _WORD_WIDTH), 50_000)
_ESCAPED = Cache(escape_control_characters, max_size=50_000)


class AnnotatedBlock(NamedTuple):
    """The results for one block of the input, in order.

    block_index: its position in the output.
    names: the file name of each of its documents.
    documents, sentence_numbers: (rows,) each result's index in `names`, and its sentence there.
    doc: all the block's text, or None if the input is marked instances.
    ids: each instance's id, in that case.
    evidence: the tables for the results, for a format that `shows_evidence`.
    """

    block_index: int
    results: Results
    names: list[str]
    documents: IntArray
    sentence_numbers: IntArray
    doc: Doc | None = None
    ids: list[str] | None = None
    evidence: Iterable[html.EvidenceTable] = ()

    def mark_sentence_starts(self) -> BoolArray:
        """Return which results are the first of their sentence."""
        return mark_run_starts(self.documents) | mark_run_starts(self.sentence_numbers)

    def get_shifts(self) -> IntArray:
        """Return what is subtracted from each result's span to give its offsets in `doc.text`."""
        assert self.doc
        return self.doc.shifts.take(self.doc.documents.searchsorted(self.documents))


class FormatOptions(NamedTuple):
    """Whether to add definitions where there would be none, and the terminal's width if any."""

    definitions: bool = False
    width: int | None = None


class OutputFormat(NamedTuple):
    """How each block is formatted, and what precedes and follows them all."""

    format_block: Callable[[AnnotatedBlock, FormatOptions], str]
    format_header: Callable[[FormatOptions], str] = lambda options: ""
    footer: str = ""
    shows_evidence: bool = False


def _make_block_records(block: AnnotatedBlock, options: FormatOptions) -> Records:
    is_first = block.mark_sentence_starts()
    codes = is_first.cumsum() - 1
    records = {
        "file": Column(Column(block.names, block.documents[is_first]).to_list(), codes),
        "sentence": Column(block.sentence_numbers[is_first].tolist(), codes),
        **make_records(block.results),
    }
    if options.definitions:
        records["definition"] = encode_senses(block.results).map_values(get_definition)
    return records


def _format_jsonl(block: AnnotatedBlock, options: FormatOptions) -> str:
    (starts, ends), rests = block.results.spans, block.results.rest_spans
    members = (
        f', "spans": {json.dumps([(starts.item(row), ends.item(row)), rest])}'
        for row, rest in rests.items()
    )
    suffixes = scatter_strings(members, list(rests), len(starts)) if rests else None
    return format_jsonl(_make_block_records(block, options), suffixes)


def _format_csv_header(options: FormatOptions) -> str:
    return format_csv_header(["file", "sentence", *COLUMNS, *["definition"] * options.definitions])


def _format_csv(block: AnnotatedBlock, options: FormatOptions) -> str:
    return format_csv(_make_block_records(block, options))


def _format_table(block: AnnotatedBlock, options: FormatOptions) -> str:
    results, describer = block.results, SenseDescriber()
    sentences, words = encode_sentences(results)[0].to_list(), results.written.copy()
    for row, (start, end) in results.rest_spans.items():
        offset = results.sentence_starts.item(row)
        words[row] += f" … {_join_tokens(sentences[row][start - offset : end - offset])}"
    padded_words = Column(*encode_categories(words)).map_values(_PADDED_WORDS.__getitem__)

    def format_heading(row: int) -> str:
        name = block.names[block.documents[row]]
        is_named = block.sentence_numbers[row] == 0 and name != _UNNAMED
        prefix = f"{escape_control_characters(name)}: " if is_named else ""
        return f"{'\n' if row else ''}{prefix}{escape_line(_join_tokens(sentences[row]))}\n"

    def format_sense(key: tuple[int, int]) -> str:
        sense, indent = results.model.dictionary.senses[key[0]], key[1] + len("   0.00")
        prefix = f"{' ' * indent}  {pad_text(_ESCAPED[sense.id], _SENSE_WIDTH)} "
        return wrap_row(prefix, _ESCAPED[describer.describe_sense(sense)], options.width)[indent:]

    first_rows = block.mark_sentence_starts().nonzero()[0].tolist()
    widths = padded_words.map_values(measure_width).to_list()
    senses = Column(*encode_categories(zip(results.senses.tolist(), widths, strict=True)))
    lines = format_rows(
        "%s  %s %.2f%s\n",
        scatter_strings(map(format_heading, first_rows), first_rows, len(words)),
        padded_words.to_list(),
        results.probabilities.tolist(),
        senses.map_values(format_sense).to_list(),
    )
    return "".join(lines) + "\n" * bool(lines)


def _join_tokens(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def _format_keys(block: AnnotatedBlock, options: FormatOptions) -> str:
    if (ids := block.ids) is None:
        prefixes = [_get_id_prefix(escape_line(name).replace(" ", "_")) for name in block.names]
        ids = format_rows(
            "%ss%d.t%d",
            Column(prefixes, block.documents).to_list(),
            block.sentence_numbers.tolist(),
            _number_within_runs(block.mark_sentence_starts()).tolist(),
        )
    else:
        ids = list(map(escape_control_characters, ids))
    senses = encode_senses(block.results).map_values(attrgetter("id"))
    return "".join(format_rows("%s %s\n", ids, senses.map_values(_ESCAPED.__getitem__).to_list()))


def _get_id_prefix(name: str) -> str:
    return "" if name == _UNNAMED else f"{name}."


def _number_within_runs(is_first: BoolArray) -> IntArray:
    """Return each row's index in its run, given which rows start one."""
    indices = np.arange(len(is_first))
    return indices - np.maximum.accumulate(indices * is_first)


def _format_conllu(block: AnnotatedBlock, options: FormatOptions) -> str:
    doc, results = block.doc, block.results
    assert doc
    starts, ends, sentences = _find_all_tokens(doc)
    is_first, token_count = mark_run_starts(sentences), len(starts)
    numbers, shifts = _number_within_runs(is_first) + 1, doc.shifts.take(sentences)
    is_attached = np.zeros(token_count, bool)
    is_attached[:-1] = (ends[:-1] == starts[1:]) & ~is_first[1:]

    row_shifts, senses = block.get_shifts(), encode_senses(results)
    tokens, token_ends = starts.searchsorted(results.spans - row_shifts)
    multiwords = (token_ends - tokens > 1).nonzero()[0]
    sizes = format_rows("|SenseTokens=%d", (token_ends - tokens).take(multiwords).tolist())
    extents = scatter_strings(sizes, multiwords, len(tokens))
    for row, rest in results.rest_spans.items():
        first, end = starts.searchsorted(rest - row_shifts[row])
        extents[row] += f"|SenseRest={numbers[first]}-{numbers[end - 1]}"
    notes = format_rows(
        "|Sense=%s|SenseProbability=%.4f%s%s",
        senses.map_values(_encode_label).to_list(),
        results.probabilities.tolist(),
        extents,
        senses.map_values(_format_definition if options.definitions else lambda _: "").to_list(),
    )
    lemma_codes = np.full(token_count, len(senses.values))
    lemma_codes[tokens] = senses.get_codes()
    lemmas = [
        f"{_ESCAPED[s.lemma]}\t{_UNIVERSAL_TAGS.get(s.pos or '', '_')}" for s in senses.values
    ]
    comments = _format_comments(doc, block.names, sentences[is_first])
    lines = format_rows(
        "%s%d\t%s\t%s\t_\t_\t_\t_\t_\tTokenRange=%d:%d%s%s",
        scatter_strings(comments, is_first, token_count),
        numbers.tolist(),
        map(_ESCAPED.__getitem__, slice_text(doc.text, starts, ends)),
        Column([*lemmas, "_\t_"], lemma_codes).to_list(),
        (starts + shifts).tolist(),
        (ends + shifts).tolist(),
        scatter_strings(notes, tokens, token_count),
        Column(
            ["\n", "|SpaceAfter=No\n", "\n\n"], is_attached + 2 * np.roll(is_first, -1)
        ).to_list(),
    )
    return unicodedata.normalize("NFC", "".join(lines))


def _find_all_tokens(doc: Doc) -> tuple[IntArray, IntArray, IntArray]:
    """Return the start, end and sentence of each token of the numbered sentences.

    The hyphens and other visible characters that the tokeniser skips are tokens here too.
    """
    is_visible = classify_characters(doc.skeleton) & SPACE == 0
    is_boundary = mark_run_starts(is_visible)
    for offsets in (doc.starts, doc.ends, doc.sentence_spans):
        is_boundary[offsets] = True
    boundaries = is_boundary.nonzero()[0]
    starts, ends = boundaries[:-1], boundaries[1:]
    own = (doc.numbers >= 0).nonzero()[0]
    # An offset is inside a sentence if an odd number of the sentences' edges are not after it.
    edges = doc.sentence_spans[own].ravel().searchsorted(starts, "right")
    is_kept = is_visible.take(starts) & (edges % 2 == 1)
    return starts[is_kept], ends[is_kept], own.take(edges[is_kept] // 2)


def _format_comments(doc: Doc, names: list[str], sentences: IntArray) -> list[str]:
    """Return the CoNLL-U comment lines of some sentences."""
    # UD reserves slashes in ids. Percent-encoding them keeps different files' ids distinct.
    escaped_names = map(escape_control_characters, names)
    ids = [_NOT_IN_ID.sub(lambda match: quote(match[0], safe=""), name) for name in escaped_names]
    documents, numbers = Column(ids, doc.documents[sentences]), doc.numbers[sentences]
    firsts = (numbers == 0).nonzero()[0]
    headers = format_rows("# newdoc id = %s\n", documents.take(firsts).to_list())
    return format_rows(
        "%s# sent_id = %ss%d\n# text = %s\n",
        scatter_strings(headers, firsts, len(sentences)),
        documents.map_values(_get_id_prefix).to_list(),
        numbers.tolist(),
        map(escape_line, slice_text(doc.text, *doc.sentence_spans[sentences].T)),
    )


def _encode_label(sense: Sense) -> str:
    label = _NOT_IN_MISC.sub(lambda match: "%" + match[0].encode().hex("%").upper(), sense.id)
    return escape_control_characters(label)


def _format_definition(sense: Sense) -> str:
    definition = escape_control_characters(get_definition(sense))
    return definition and f"|Definition={definition}"


def _format_html(block: AnnotatedBlock, options: FormatOptions) -> str:
    doc = block.doc
    assert doc
    own = (doc.numbers >= 0).nonzero()[0]
    is_first = mark_run_starts(doc.documents.take(own))
    firsts, lasts = own[is_first], own[np.roll(is_first, -1)]
    names = Column(block.names, doc.documents.take(firsts)).to_list()
    headings = [
        f"<h2>{escape_html(name)}</h2>" if number == 0 and name != _UNNAMED else ""
        for name, number in zip(names, doc.numbers.take(firsts).tolist(), strict=True)
    ]
    words = html.make_word_markup(
        block.results, block.evidence, f"w{block.block_index}", block.get_shifts()
    )
    sections = html.Markup(doc.sentence_spans[firsts, 0], headings)
    return html.insert_markup(doc.text, sections, doc.sentence_spans[lasts, 1], [words])


OUTPUT_FORMATS = {
    "table": OutputFormat(_format_table),
    "jsonl": OutputFormat(_format_jsonl),
    "csv": OutputFormat(_format_csv, _format_csv_header),
    "conllu": OutputFormat(_format_conllu),
    "html": OutputFormat(
        _format_html,
        lambda options: html.format_annotation_start(),
        html.ANNOTATION_END,
        shows_evidence=True,
    ),
    "keys": OutputFormat(_format_keys),
}
