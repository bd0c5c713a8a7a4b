"""A progress bar for long work, on standard error and only when that is a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sized
from time import monotonic

_DELAY_SECONDS = 1.0  # seconds of work before a bar appears


def track_progress[Item](items: Iterable[Item], description: str) -> Iterable[Item]:
    """Return the items, showing how many have been taken once that proves slow."""
    return _iter_with_bar(items, description) if sys.stderr and sys.stderr.isatty() else items


def _iter_with_bar[Item](items: Iterable[Item], description: str) -> Iterator[Item]:
    remaining, started, done = iter(items), monotonic(), 0
    for done, item in enumerate(remaining, 1):  # noqa: B007
        yield item
        if monotonic() - started > _DELAY_SECONDS:
            break
    else:
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        total = len(items) if isinstance(items, Sized) else None
        task = bar.add_task(description, total=total, completed=done)
        stride = max(1, done // 20)
        for count, item in enumerate(remaining, done + 1):
            yield item
            if count % stride == 0:
                bar.update(task, completed=count)
