"""Getting the bundled kind of model's outcome for every task, from the cache or from the workers."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from varmisuse.digests import digest_of
from varmisuse.scan.cache import Cache, program_stamp
from varmisuse.scan.models import detectors_stamp
from varmisuse.scan.outcome import Models, Outcome, Task
from varmisuse.syntax.embedded.kinds import suffix_of
from varmisuse.workers import map_unordered

# What a worker is handed at once, in bytes. Less is not worth starting one for, and all of it is held in memory.
_SMALLEST_CHUNK, _LARGEST_CHUNK = 40_000, 300_000
_FILE_OVERHEAD = 1000  # the fixed cost of a file, in bytes of source


class Keys:
    """Makes the cache's keys, from all that an outcome depends on."""

    def __init__(self) -> None:
        self._stamps: dict[Models, str] = {}

    def of(self, task: Task, digest: str, reviewer: str = "") -> str:
        """Return the key for a task whose content has this digest."""
        if task.models not in self._stamps:
            self._stamps[task.models] = program_stamp() + detectors_stamp(task.models)
        manner = (task.even_if_generated, task.is_decoded, task.keeps_faint, task.audits_comments)
        parts = (self._stamps[task.models], reviewer, digest, suffix_of(task.path), manner)
        return digest_of(ascii(parts).encode())


def outcomes(tasks: Sequence[Task], jobs: int, cache: Cache) -> Generator[tuple[int, Outcome], None, None]:
    """Yield every task's index with its outcome, in no particular order."""
    keys = Keys()
    waiting = []
    for index, task in enumerate(tasks):
        outcome = _stored(task, keys, cache)
        if outcome and outcome.serves(task):
            yield index, outcome
        else:
            waiting.append(index)
    cache.close()  # a connection must not cross a fork
    for index, outcome in _checked(tasks, waiting, jobs):
        if cache.is_usable and tasks[index].buffer is None:
            cache.put_outcome(keys.of(tasks[index], outcome.digest), outcome)
        yield index, outcome


def _stored(task: Task, keys: Keys, cache: Cache) -> Outcome | None:
    if not cache.is_usable or task.buffer is not None:
        return None
    try:
        data = task.read()
    except OSError:  # `check` reports it
        return None
    return cache.get_outcome(keys.of(task, digest_of(data)))


def _checked(tasks: Sequence[Task], waiting: list[int], jobs: int) -> Iterator[tuple[int, Outcome]]:
    if not waiting:
        return
    from varmisuse.scan.check import check_all  # once, before the fork, and never for a fully cached scan

    chunks = _chunks({index: cost_of(tasks[index]) for index in waiting}, jobs)
    work = [[tasks[index] for index in chunk] for chunk in chunks]
    with closing(map_unordered(check_all, work, jobs)) as results:
        for number, chunk_outcomes in results:
            yield from zip(chunks[number], chunk_outcomes, strict=True)


def _chunks(costs: dict[int, int], jobs: int) -> list[list[int]]:
    """Group tasks, largest first. The groups shrink as the work runs out, so that no worker is left alone with one."""
    chunks: list[list[int]] = []
    remaining = sum(costs.values())
    room = 0
    for index in sorted(costs, key=costs.__getitem__, reverse=True):
        if room <= 0:
            chunks.append([])
            room = min(max(remaining // (2 * jobs), _SMALLEST_CHUNK), _LARGEST_CHUNK)
        chunks[-1].append(index)
        room -= costs[index]
        remaining -= costs[index]
    return chunks


def cost_of(task: Task) -> int:
    """Return a number that grows with a task's time, in bytes of source."""
    return size_of(task) + _FILE_OVERHEAD


def size_of(task: Task) -> int:
    """Return about how many bytes a task has to read."""
    if task.data is not None or task.buffer is not None:
        return len(task.read())
    try:
        return os.path.getsize(task.path)
    except OSError:
        return 0
