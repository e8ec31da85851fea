"""The threads that do the work, so that the event loop is always free for the next message."""

import asyncio
import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from varmisuse.complete.api import complete_text
from varmisuse.findings.rules import RULES, VARIABLE_MISUSE
from varmisuse.scan.api import scan_text
from varmisuse.server.snapshot import Snapshot

_Value = TypeVar("_Value")
_LONG = 300_000  # characters
_GARBAGE_AT_REST = 10_000  # objects; a key leaves about 3,000
_GARBAGE_AT_WORK = 300_000
_EXAMPLES = {"a.py": RULES[VARIABLE_MISUSE].wrong, "a.js": "function add(a, b) { return a + a; }\n"}


class Threads:
    """One thread for checks and one for requests, and the same again for long texts, which then hold up no other."""

    def __init__(self) -> None:
        self._pools: dict[tuple[str, bool], ThreadPoolExecutor] = {}
        self._warmed: asyncio.Future[None]
        self._awaited = 0  # pieces of work

    def start(self) -> None:
        """Load the models in the background. All work waits for that."""
        gc.set_threshold(_GARBAGE_AT_WORK)
        self._warmed = asyncio.get_running_loop().run_in_executor(ThreadPoolExecutor(1), _warm_up)

    async def run(self, job: str, snapshot: Snapshot, work: Callable[[], _Value]) -> _Value:
        """Do some work on a snapshot, after the earlier work of that job. If cancelled in time, it never starts."""
        await asyncio.shield(self._warmed)
        is_long = sum(len(text.source) for text in snapshot.texts) > _LONG
        if (job, is_long) not in self._pools:
            self._pools[job, is_long] = ThreadPoolExecutor(1, job)
        self._awaited += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pools[job, is_long], work)
        finally:
            self._awaited -= 1

    def tidy(self) -> None:
        """Collect garbage if nobody is waiting. In the middle of a completion, that would take half as long again."""
        if not self._awaited and gc.get_count()[0] > _GARBAGE_AT_REST:
            gc.collect()


def _warm_up() -> None:
    """Load the bundled models, and the modules that are imported on first use."""
    for name, code in _EXAMPLES.items():
        with suppress(Exception):  # the first real use meets it again, and reports it
            scan_text(code, name, min_confidence=0)
            complete_text(code, 2, 1, name)
    gc.freeze()  # no collection need look at all that again, in the middle of someone's typing
