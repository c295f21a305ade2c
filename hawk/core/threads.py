"""Spread work that releases the GIL over the cores."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache

from threadpoolctl import ThreadpoolController


def thread_count() -> int:
    """`HAWK_THREADS`, or else every core that this process may use."""
    return max(1, int(os.environ.get("HAWK_THREADS") or os.process_cpu_count() or 1))


def thread_map[Item, Answer](
    function: Callable[[Item], Answer], items: Iterable[Item]
) -> list[Answer]:
    """`function` of each item, in order. Do not nest calls: they share one pool."""
    items, count = list(items), thread_count()
    if count == 1 or len(items) < 2:
        return [function(item) for item in items]
    return list(_pool(count).map(function, items))


@contextmanager
def serial_algebra() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread.

    Their sums then do not depend on the cores, and their threads do not spin beside ours.
    """
    with _libraries(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Sought again after an import, which may have brought a BLAS of its own."""
    return ThreadpoolController()


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, thread_name_prefix="hawk")


# A forked child inherits the pool but none of its threads.
os.register_at_fork(after_in_child=_pool.cache_clear)
