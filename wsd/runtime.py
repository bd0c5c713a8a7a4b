"""Settings of the allocator and of BLAS that large batches depend on for their speed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np

_MAX_UNLIMITED_ROWS = 8  # a single call or a short sentence is not worth the import


@cache
def raise_mmap_threshold() -> None:
    """Free one large block, which is never touched. This is an optimisation for large inputs.

    It makes glibc retain memory between batches. Otherwise glibc returns each batch's arrays to the
    system, and faulting their pages in again takes a fifth of a first pass or more.
    """
    np.empty(24_000_000, np.uint8)


def limit_blas_threads(row_count: int) -> AbstractContextManager[object]:
    """Return a context in which BLAS has one thread, for a batch of this many rows.

    The matrix products here are small. More threads mostly spin between them, which can triple the
    time on a busy machine. The limit is process-wide, so only a caller that lowers it restores it.
    """
    if row_count <= _MAX_UNLIMITED_ROWS:
        return nullcontext()
    return _use_one_blas_thread()


@contextmanager
def _use_one_blas_thread() -> Iterator[None]:
    counts = [(library, library.num_threads) for library in _find_blas_libraries()]
    lowered = [(library, count) for library, count in counts if count != 1]
    for library, _ in lowered:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in lowered:
            library.set_num_threads(count)


@cache
def _find_blas_libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
