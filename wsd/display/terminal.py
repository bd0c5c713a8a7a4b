"""Aligning, truncating and wrapping text by the terminal columns that it fills."""

import textwrap
from bisect import bisect_right

_MIN_CELL_WIDTH = 30  # with fewer columns left than this, a long cell starts on the next line
_INDENT = " " * 8


def measure_width(text: str) -> int:
    """Return how many columns `text` fills: two for a wide character, and none for an accent."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad_text(text: str, width: int, *, align_right: bool = False) -> str:
    """Return `text` with the spaces that make it fill `width` columns."""
    spaces = " " * (width - measure_width(text))
    return spaces + text if align_right else text + spaces


def truncate_end(text: str, width: int) -> str:
    """Return the longest prefix of `text` that fits `width`, with "…" if any is left out."""
    if measure_width(text) <= width:
        return text
    sizes = range(1, len(text))
    return text[: bisect_right(sizes, width - 1, key=lambda n: measure_width(text[:n]))] + "…"


def truncate_start(text: str, width: int) -> str:
    """Return the longest suffix of `text` that fits `width`, with "…" if any is left out."""
    if measure_width(text) <= width:
        return text
    size = bisect_right(range(1, len(text)), width - 1, key=lambda n: measure_width(text[-n:]))
    return "…" + text[len(text) - size :]


def wrap_row(prefix: str, last_cell: str, width: int | None) -> str:
    """Return a line, with `last_cell` wrapped if the line is wider than `width`."""
    if width is None or measure_width(prefix + last_cell.rstrip()) <= width:
        return (prefix + last_cell).rstrip()
    if width - len(prefix) >= _MIN_CELL_WIDTH:
        indent = " " * len(prefix)
        return textwrap.fill(last_cell, width, initial_indent=prefix, subsequent_indent=indent)
    lines = textwrap.wrap(
        last_cell, max(width, _MIN_CELL_WIDTH), initial_indent=_INDENT, subsequent_indent=_INDENT
    )
    return "\n".join([prefix.rstrip(), *lines])
