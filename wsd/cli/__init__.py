"""The `wsd` command. Results go to standard output. A user's error is one line and status 2."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from wsd.cli.arguments import build_parser
from wsd.cli.output import print_warning
from wsd.errors import UsageError, WSDError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    # The arrays are small, so a pool of BLAS threads would only slow start-up and --jobs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        if not sys.stdout:
            raise UsageError(f"standard output is closed: send it to a file or to {os.devnull}")
        options = build_parser().parse_args(arguments)
        module, function = options.handler
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print_warning(str(message))
            getattr(import_module(f"wsd.cli.{module}"), function)(options)
    except BrokenPipeError:
        pass  # the reader, such as `head`, has closed the pipe
    except KeyboardInterrupt:
        return 130
    except WSDError as error:
        print_warning(str(error))
        return 2
    except OSError as error:
        print_warning(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    return 0
