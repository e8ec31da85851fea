"""Running a function over many items on several cores, leaving no process behind."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from varmisuse.errors import VarmisuseError
from varmisuse.machine import available_cores, available_memory, keep_freed_memory

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_DEFAULT_JOBS = 16
_MOST_WINDOWS_JOBS = 61  # ProcessPoolExecutor refuses more there
_BYTES_PER_JOB = 250_000_000  # a worker takes about 80 MB, and more while it has a large file


def default_jobs() -> int:
    """Return how many workers to start unasked: one for each core, as far as memory goes, up to a cap."""
    jobs = min(available_cores(), _MOST_DEFAULT_JOBS)
    memory = available_memory()
    if memory is not None:
        jobs = min(jobs, memory // _BYTES_PER_JOB)
    return max(jobs, 1)


def map_unordered(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Generator[tuple[int, Result], None, None]:
    """Yield each item's index and result as it is finished. Items start in order."""
    jobs = min(jobs, len(items))
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_WINDOWS_JOBS)
    if jobs <= 1:
        yield from enumerate(map(function, items))
        return

    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # Forked workers start with the parent's imports. Elsewhere forking is not safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, _start_worker)
    try:
        with _signals_held():
            futures = {pool.submit(function, item): index for index, item in enumerate(items)}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        if isinstance(error, BrokenExecutor):
            raise VarmisuseError("a worker process died, perhaps for lack of memory; try fewer --jobs") from error
        raise
    finally:
        pool.shutdown()


@contextmanager
def _signals_held() -> Iterator[None]:
    """Workers inherit the hold, so a Ctrl-C cannot reach one that has yet to start ignoring it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    keep_freed_memory()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
