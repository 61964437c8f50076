"""Share a loop among threads. The parts never meet in a sum, so the bits do not depend on it.

Numba's own thread pools abort the process after a fork or when two Python threads call in at
once, so kernels release the GIL and run on a plain executor instead.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba

# Waking a thread costs about as much as this many simple steps.
_LEAST_WORK = 150_000


def in_parallel(task: Callable[[int, int], object], count: int, work: int) -> None:
    """Call `task(start, stop)` on parts that cover `range(count)`; `work` counts its steps."""
    parts = min(thread_count(), count, work // _LEAST_WORK)
    if parts <= 1:
        task(0, count)
        return
    edges = [-(-count * part // parts) for part in range(parts + 1)]
    others = [_pool().submit(task, edges[part], edges[part + 1]) for part in range(1, parts)]
    task(0, edges[1])
    for other in others:
        other.result()


def thread_count() -> int:
    """`NUMBA_NUM_THREADS`, which joblib lowers in its workers; by default, every core."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), "treeport")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
