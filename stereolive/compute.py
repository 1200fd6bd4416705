"""How kernels run: one small thread pool, and a thread for work that no frame waits for.

Kernels are serial and `nogil`. Two threads that enter a `parallel=True` kernel abort the process
under numba's workqueue layer, so bands of rows go to ordinary threads instead.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache

MAX_THREADS = 4


@cache
def thread_count() -> int:
    """Threads that share a frame's work; STEREOLIVE_THREADS overrides it."""
    asked = os.environ.get("STEREOLIVE_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else min(os.process_cpu_count() or 1, MAX_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(1, thread_count() - 1), thread_name_prefix="stereolive-kernel")


@cache
def _background() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix="stereolive-background")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pools but not their threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_background.cache_clear)


def in_background[T](job: Callable[[], T]) -> Future[T]:
    """Queue a short job that recurs. A new thread for each would leave about 1 kB behind every time."""
    return _background().submit(job)


def run_together[T](jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Run the jobs on this thread and the pool, and return their results in order."""
    if thread_count() == 1 or len(jobs) < 2:
        return [job() for job in jobs]
    futures = [_pool().submit(job) for job in jobs[1:]]
    try:
        first = jobs[0]()
        # Take back whatever the pool has not started, so that nested calls cannot deadlock.
        taken = {index: jobs[index]() for index in range(len(futures), 0, -1) if futures[index - 1].cancel()}
    finally:
        wait([future for future in futures if not future.cancel()])
    return [first, *(taken[i] if i in taken else future.result() for i, future in enumerate(futures, 1))]
