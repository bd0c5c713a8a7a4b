"""Escaping users' text, so that it is never a terminal command, markup or a spreadsheet formula."""

import re
from html import escape

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def escape_control_characters(text: str, keep: str = "") -> str:
    r"""Return `text` with an escape sequence for each control character that is not in `keep`.

    >>> print(escape_control_characters("\x1b[2Jbass"))
    \x1b[2Jbass
    """
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def escape_line(text: str) -> str:
    """Return `text` with its white space collapsed and its control characters escaped."""
    return escape_control_characters(" ".join(text.split()))


def escape_html(text: str) -> str:
    """Return `text` escaped for an element's content or for a quoted attribute."""
    return escape(escape_control_characters(text, keep="\n\r\t"))


def replace_control_characters(text: str) -> str:
    """Return `text` with a space for each control character except line feeds and tabs."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: match[0] if match[0] in "\n\t" else " ", text)


def is_csv_formula(cell: str) -> bool:
    """Return whether a spreadsheet might evaluate `cell`."""
    return cell.lstrip().startswith(_FORMULA_PREFIXES) and cell != "-"


def escape_csv_formula(cell: str) -> str:
    """Return a cell that a spreadsheet reads as text.

    >>> print(escape_csv_formula("=1+1"))
    '=1+1
    """
    return f"'{cell}" if is_csv_formula(cell) else cell
