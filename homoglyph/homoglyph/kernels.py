"""Compiling numba kernels, and running them on threads."""

import logging
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from homoglyph.errors import HomoglyphError

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


class _CompileNotice(event.Listener):
    """Says once why a first call is slow. Loading from the cache raises no event."""

    said = False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("homoglyph")
        if ours and not self.said and multiprocessing.parent_process() is None:
            self.said = True
            logging.getLogger("homoglyph").warning("Compiling for this machine, which takes some seconds, once.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the result on disk where a folder is writable."""
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:  # numba found nowhere to write: a read-only install and a read-only home
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))


def worker_count(workers: int | None) -> int:
    """`workers`, or every core that this process may use when it is None or -1."""
    if workers is None or workers == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise HomoglyphError(f"workers must be 1 or more, not {workers}.")
    return workers


def threaded(job: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None) -> Iterator[Result]:
    """Each item's result, in order. Ctrl-C waits only for the jobs that have started, so keep jobs short.

    Threads, because numba's own `parallel=True` dies after a fork.
    """
    if worker_count(workers) == 1:
        yield from map(job, items)
        return
    pool = ThreadPoolExecutor(worker_count(workers))
    try:
        yield from pool.map(job, items)
    finally:
        pool.shutdown(cancel_futures=True)
