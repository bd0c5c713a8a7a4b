"""Worker processes that never outlive the command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from wsd.errors import WSDError

# A forked worker shares the model that is loaded already. Only on Linux is a fork safe.
_CONTEXT = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing
_KILLED_MESSAGE = (
    "a worker process was killed, so the output is incomplete: "
    "if memory ran out, run it again with fewer --jobs"
)


def map_in_workers[Task](
    function: Callable[[Task], str], tasks: Iterable[Task], worker_count: int
) -> Iterator[str]:
    """Yield results in order, reading only a few tasks ahead so that memory stays flat.

    Each worker has a pipe of its own, which closes if it dies. The workers of a
    `ProcessPoolExecutor` share one, and it deadlocks if one is killed while it sends a result.
    """
    pipes = deque[Connection]()
    try:
        for task in tasks:
            if len(pipes) < worker_count:
                pipes.append(_start_worker(function))
                pipes[-1].send(task)
                continue
            result = _receive_result(pipes[0])
            pipes[0].send(task)
            pipes.rotate(-1)
            yield result
        yield from map(_receive_result, pipes)
    except ConnectionError:
        raise WSDError(_KILLED_MESSAGE) from None


def _start_worker[Task](function: Callable[[Task], str]) -> Connection:
    parent_end, child_end = multiprocessing.Pipe()
    with child_end:
        _CONTEXT.Process(target=_serve_tasks, args=(function, child_end), daemon=True).start()
    return parent_end


def _receive_result(pipe: Connection) -> str:
    try:
        result = pipe.recv()
    except EOFError, OSError:  # there was no message, or it was cut short
        raise WSDError(_KILLED_MESSAGE) from None
    if isinstance(result, Exception):
        raise result
    return result


def _serve_tasks[Task](function: Callable[[Task], str], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            task = pipe.recv()
            try:
                pipe.send(function(task))
            except Exception as error:
                pipe.send(error)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
