"""Getting an outcome for every task, from the cache or from the workers."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from varmisuse.runtime.folder import ModelError, bundled, read_description, read_parts
from varmisuse.scan.cache import Cache, cache_folder, program_stamp
from varmisuse.scan.outcome import Outcome, Task, digest_of
from varmisuse.syntax.languages import FAMILIES
from varmisuse.workers import map_unordered

_CHUNK_BYTES = 40_000  # what a worker is handed at once, and the least that is worth starting one for
_FILE_OVERHEAD = 1000  # the fixed cost of a file, in bytes of source


def choose_models(folders: Sequence[Path]) -> tuple[tuple[str, Path], ...]:
    """Return the model for each family of languages: the user's, checked now, or else the bundled one."""
    chosen = {family: bundled(family) for family in FAMILIES}
    for folder in folders:
        description = read_description(folder, completes=False)
        read_parts(folder, description)
        if description.language not in FAMILIES:
            raise ModelError(folder, f"it is for an unknown language, {description.language!r}")
        chosen[description.language] = folder.absolute()
    return tuple(chosen.items())


def outcomes(tasks: Sequence[Task], jobs: int, use_cache: bool) -> Generator[tuple[Task, Outcome], None, None]:
    """Yield every task with its outcome, in no particular order."""

    @cache
    def stamp(models: tuple[tuple[str, Path], ...]) -> str:
        return program_stamp() + digest_of("".join(read_description(folder).to_json() for _, folder in models).encode())

    def key(task: Task, digest: str) -> str:
        suffix = os.path.splitext(task.path)[1].lower()
        return digest_of(f"{stamp(task.models)} {digest} {task.even_if_generated} {suffix!a}".encode())

    with closing(Cache(cache_folder() if use_cache else None)) as stored:
        waiting = []
        for task in tasks:
            outcome = None
            with suppress(OSError):  # `check` reports it
                outcome = stored.get(key(task, digest_of(task.read()))) if use_cache else None
            if outcome:
                yield task, outcome
            else:
                waiting.append(task)
        stored.close()  # a connection must not cross a fork
        for task, outcome in _checked(waiting, jobs):
            if use_cache and outcome.digest:
                stored.put(key(task, outcome.digest), outcome)
            yield task, outcome


def _checked(tasks: list[Task], jobs: int) -> Iterator[tuple[Task, Outcome]]:
    if not tasks:
        return
    import varmisuse.scan.check  # noqa: F401  (once, before the fork, and never for a fully cached scan)

    chunks: list[list[Task]] = []
    filled = _CHUNK_BYTES
    # Largest first, so that no worker is left alone with a big file at the end.
    for size, task in sorted(((_size(task), task) for task in tasks), key=lambda pair: -pair[0]):
        if filled >= _CHUNK_BYTES:
            chunks.append([])
            filled = 0
        chunks[-1].append(task)
        filled += size + _FILE_OVERHEAD
    with closing(map_unordered(_check_all, chunks, jobs)) as results:
        for index, chunk in results:
            yield from zip(chunks[index], chunk, strict=True)


def _check_all(tasks: list[Task]) -> list[Outcome]:
    from varmisuse.scan.check import check

    return [check(task) for task in tasks]


def _size(task: Task) -> int:
    try:
        return os.path.getsize(task.path) if task.data is None else len(task.data)
    except OSError:
        return 0
