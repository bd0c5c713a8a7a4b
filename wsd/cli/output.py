"""Printing to standard output and standard error."""

import json
import os
import shutil
import sys
from math import copysign, isinf
from typing import Any

from wsd.display.escaping import escape_control_characters


def print_output(text: str, end: str = "\n") -> None:
    """Print `text` on standard output. An `OSError` has "standard output" as its file name."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        # Python would fail again, with a traceback, when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, "standard output") from None


def print_warning(message: str) -> None:
    """Print one line on standard error, unless that is closed."""
    if sys.stderr:
        print(f"wsd: {escape_control_characters(message)}", file=sys.stderr)


def print_json(value: Any) -> None:
    """Print strict JSON, in which an infinity becomes the largest float."""
    print_output(json.dumps(_replace_infinities(value), indent=2))


def get_terminal_width() -> int | None:
    """Return the width of the terminal, or None if standard output is not one."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _replace_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replace_infinities(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_replace_infinities, value))
    is_infinite = isinstance(value, float) and isinf(value)
    return copysign(sys.float_info.max, value) if is_infinite else value
