"""A concordance for reading: the distribution of the senses, then each one's keyword-in-context."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple, Protocol

from wsd.display.escaping import escape_control_characters, escape_html
from wsd.display.html import PAGE_END, format_page_start, format_style
from wsd.display.tables import NO_MATH_CLASSES, SenseDescriber, Table
from wsd.display.terminal import measure_width, pad_text, truncate_end, truncate_start, wrap_row
from wsd.lexicon.sense import Sense
from wsd.text.tokenizer import Span, Text

_DEFAULT_LINE_COUNT = 20  # of each sense, in a terminal or in Jupyter
_PAGE_LINE_COUNT = 500
_DEFAULT_WIDTH = 100  # columns, where there is no terminal
_MIN_WIDTH = 40
_PAGE_CONTEXT_WIDTH = 160  # columns on each side of the word, which a narrow page shows in full
_BAR_WIDTH = 10  # columns, for all the uses
_WHITESPACE = re.compile(r"\s+")


class _Prediction(Protocol):
    @property
    def sentence(self) -> Text: ...
    @property
    def sentence_start(self) -> int: ...
    @property
    def spans(self) -> list[Span]: ...
    @property
    def probability(self) -> float: ...


class _Concordance(Protocol):
    @property
    def word(self) -> str: ...
    @property
    def by_sense(self) -> Mapping[Sense, Sequence[tuple[str, _Prediction]]]: ...
    def __len__(self) -> int: ...


class _Line(NamedTuple):
    """A sentence on one line, split at the word.

    pieces: each piece of the word, with the text that follows it.
    """

    left: str
    pieces: list[tuple[str, str]]
    probability: float
    file: str


class _Section(NamedTuple):
    """A sense, how many uses it has, and the lines that are shown of them."""

    sense: Sense
    use_count: int
    lines: list[_Line]

    def format_count(self) -> str:
        shown = f"{len(self.lines):,} of " if len(self.lines) < self.use_count else ""
        return shown + _format_plural(self.use_count, "use")


def format_text(
    concordance: _Concordance, line_count: int | None = None, width: int | None = None
) -> str:
    """Return the distribution and the lines, with the word in brackets down one column."""
    sections = list(
        _iter_sections(concordance, _DEFAULT_LINE_COUNT if line_count is None else line_count)
    )
    width, describer = max(width or _DEFAULT_WIDTH, _MIN_WIDTH), SenseDescriber()
    rows = [
        [
            f"{use_count:,}",
            f"{use_count / len(concordance):.0%}",
            "█" * round(_BAR_WIDTH * use_count / len(concordance)),
            sense.id,
            describer.describe_sense(sense),
        ]
        for sense, use_count, _ in sections
    ]
    headings = ["uses", "share", "", "sense", describer.attribute]
    parts = [Table(_format_title(concordance), headings, rows, [0, 1]).format_text(width)]
    files = [line.file for section in sections for line in section.lines]
    file_width = min(max(map(measure_width, files), default=0), width // 5)
    for section in (section for section in sections if section.lines):
        sense = section.sense
        summary = f" ({sense.summary})" if sense.supersense else ""
        heading = escape_control_characters(f"{sense.id}{summary}: {section.format_count()}")
        lines = (_format_text_line(line, width, file_width) for line in section.lines)
        parts.append("\n".join([wrap_row("", heading, width), *lines]))
    return "\n\n".join(parts)


def format_page(concordance: _Concordance, line_count: int | None = None) -> str:
    """Return the distribution and the lines as a standalone HTML page."""
    body = _format_html(concordance, _PAGE_LINE_COUNT if line_count is None else line_count)
    return (
        format_page_start(f"{concordance.word}: concordance", "concordance.css") + body + PAGE_END
    )


def format_fragment(concordance: _Concordance) -> str:
    """Return the distribution and the lines as HTML for Jupyter."""
    body = _format_html(concordance, _DEFAULT_LINE_COUNT)
    return f'{format_style("concordance.css")}<div class="{NO_MATH_CLASSES}">{body}</div>'


def _format_text_line(line: _Line, width: int, file_width: int) -> str:
    file = f"  {truncate_start(line.file, file_width)}" if file_width else ""
    text_width = width - len("  0.00  ") - (file_width and file_width + 2)
    left_width = text_width * 9 // 20  # less than half, since the word itself is on the right
    right_width = text_width - left_width
    right = "".join(f"[{piece}]{after}" for piece, after in line.pieces)
    left = pad_text(truncate_start(line.left, left_width), left_width, align_right=True)
    right = pad_text(truncate_end(right, right_width), right_width)
    return f"  {line.probability:.2f}  {left}{right}{file}".rstrip()


def _format_html(concordance: _Concordance, line_count: int) -> str:
    describer, shares, details = SenseDescriber(), [], []
    for section in _iter_sections(concordance, line_count):
        share, label = section.use_count / len(concordance), escape_html(section.sense.id)
        description = escape_html(describer.describe_sense(section.sense))
        shares.append(
            f'<div class="wsd-share"><data>{section.use_count:,}</data> <data>{share:.0%}</data> '
            f'<span class="wsd-bar" style="--share:{share:.1%}"></span> '
            f"<span><code>{label}</code> {description}</span></div>"
        )
        if section.lines:
            details.append(
                f"<details open><summary><code>{label}</code> <b>{description}</b> "
                f"<small>{section.format_count()}</small></summary>"
                f"{''.join(map(_format_html_line, section.lines))}</details>"
            )
    title = f"<h2>{escape_html(_format_title(concordance))}</h2>"
    return f'<div class="wsd-concordance">{title}{"".join(shares + details)}</div>\n'


def _format_html_line(line: _Line) -> str:
    left = escape_html(truncate_start(line.left, _PAGE_CONTEXT_WIDTH))
    right = "".join(
        f"<mark>{escape_html(piece)}</mark>{escape_html(truncate_end(after, _PAGE_CONTEXT_WIDTH))}"
        for piece, after in line.pieces
    )
    sentence, file = (
        escape_html(line.left + "".join(map("".join, line.pieces))),
        escape_html(line.file),
    )
    source = f' <cite title="{file}">{file}</cite>' if file else ""
    return (
        f'<div class="wsd-line"><data title="probability">{line.probability:.2f}</data> '
        f'<span class="wsd-words" title="{sentence}"><span><span>{left}</span></span>'
        f"<span>{right}</span></span>{source}</div>\n"
    )


def _format_title(concordance: _Concordance) -> str:
    title = f"{concordance.word}: {_format_plural(len(concordance), 'use')}"
    sense_count = len(concordance.by_sense)
    return f"{title} in {_format_plural(sense_count, 'sense')}" if sense_count else title


def _format_plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _iter_sections(concordance: _Concordance, line_count: int) -> Iterator[_Section]:
    """Yield each sense with at most `line_count` lines, which are spread evenly over its uses."""
    files = set(map(itemgetter(0), chain.from_iterable(concordance.by_sense.values())))
    common = takewhile(lambda characters: len(set(characters)) == 1, zip(*files, strict=False))
    prefix = "".join(characters[0] for characters in common)  # the names need not be paths
    # The name of a sole file is left out, as is the directory that all the files are in.
    prefix_length = len(prefix) if len(files) == 1 else prefix.rfind(os.sep) + 1
    for sense, uses in concordance.by_sense.items():
        size = min(line_count, len(uses))
        sample = (uses[index * len(uses) // size] for index in range(size))
        lines = [_make_line(prediction, file[prefix_length:]) for file, prediction in sample]
        yield _Section(sense, len(uses), lines)


def _make_line(prediction: _Prediction, file: str) -> _Line:
    text, origin = str(prediction.sentence), prediction.sentence_start
    offsets = [offset - origin for span in prediction.spans for offset in span]
    parts = [text[start:end] for start, end in pairwise([0, *offsets, len(text)])]
    parts[0], parts[-1] = parts[0].lstrip(), parts[-1].rstrip()
    left, *right = (escape_control_characters(_WHITESPACE.sub(" ", part)) for part in parts)
    pieces = list(zip(right[::2], right[1::2], strict=True))
    return _Line(left, pieces, prediction.probability, escape_control_characters(file))
