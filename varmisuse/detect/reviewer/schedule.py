"""Keeping every core busy with windows, across files, while the files' results come out in order.

A file's review is a generator. It yields a round of windows and is sent their answers, on which the next round
depends. Only the network runs on other threads.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

import onnxruntime

from varmisuse.detect.reviewer.answers import Answer, key_of, read_answer, write_answer
from varmisuse.detect.reviewer.jobs import WindowStore
from varmisuse.detect.reviewer.network import Network
from varmisuse.detect.reviewer.windows import Window

Result = TypeVar("Result")
Rounds = Generator[Sequence[Window], list[Answer], Result]

_FILES_AHEAD = 64  # for each thread: most files have no suspect, so many may lie between two windows
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not end a wait


class _Review(Generic[Result]):
    """One file's review, and how far it has come."""

    def __init__(self, rounds: Rounds[Result]) -> None:
        self.rounds = rounds
        self.unasked: deque[tuple[int, Window]] = deque()
        self.answers: dict[int, Answer] = {}  # of this round, by the window's position in it
        self.done = 0
        self.total = 0  # of the rounds so far
        self.is_finished = False
        self.result: Result
        self._advance(None)

    def take(self, position: int, answer: Answer) -> None:
        """Record an answer. The last of a round starts the next round."""
        self.answers[position] = answer
        self.done += 1
        if self.done == self.total:
            self._advance([answer for _, answer in sorted(self.answers.items())])

    def _advance(self, answers: list[Answer] | None) -> None:
        try:
            windows = next(self.rounds) if answers is None else self.rounds.send(answers)
            while not windows:
                windows = self.rounds.send([])
        except StopIteration as stop:
            self.result = stop.value
            self.is_finished = True
            return
        self.answers = {}
        self.unasked.extend(enumerate(windows))
        self.total += len(windows)


class Schedule(Generic[Result]):
    """One pass over some files."""

    def __init__(self, network: Network, threads: int, store: WindowStore) -> None:
        self._network = network
        self._threads = threads
        self._store = store
        self._pool = ThreadPoolExecutor(threads, "reviewer")
        self._options = onnxruntime.RunOptions()
        self._options.log_severity_level = 4
        self._reviews: deque[_Review[Result]] = deque()
        self._running: dict[Future[Answer], str] = {}  # with each window's key
        self._waiting: dict[str, list[tuple[_Review[Result], int]]] = {}  # for a running window, by its key

    def run(
        self, files: Iterable[Rounds[Result]], on_window: Callable[[int, int], None]
    ) -> Generator[Result, None, None]:
        """Yield each file's result. `on_window` hears how many of the next file's windows are done, and of how many."""
        unread = iter(files)
        try:
            while True:
                self._fill(unread)
                if not self._reviews:
                    return
                current = self._reviews[0]
                if current.total:
                    on_window(current.done, current.total)
                if current.is_finished:
                    yield self._reviews.popleft().result
                else:
                    self._collect()
        finally:
            self._options.terminate = True
            self._pool.shutdown(cancel_futures=True)

    def _fill(self, unread: Iterator[Rounds[Result]]) -> None:
        """Start windows until each thread has one and another in reserve. Open more files only if that needs them."""
        for review in self._reviews:
            self._ask(review)
        while self._has_room() and len(self._reviews) < _FILES_AHEAD * self._threads:
            if self._reviews and self._reviews[0].is_finished:
                return
            rounds = next(unread, None)
            if rounds is None:
                return
            self._reviews.append(_Review(rounds))
            self._ask(self._reviews[-1])

    def _has_room(self) -> bool:
        return len(self._running) < 2 * self._threads

    def _ask(self, review: _Review[Result]) -> None:
        while review.unasked and self._has_room():
            position, window = review.unasked.popleft()
            key = key_of(window, self._network.digest)
            stored = read_answer(self._store.get(key))
            if stored is not None:
                review.take(position, stored)
                continue
            if key not in self._waiting:
                self._running[self._pool.submit(self._network.answer, window, self._options)] = key
            self._waiting.setdefault(key, []).append((review, position))

    def _collect(self) -> None:
        """Wait for at least one window, and store and hand out the answers that have come."""
        finished: set[Future[Answer]] = set()
        while not finished:
            finished = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        for future in finished:
            key = self._running.pop(future)
            answer = future.result()
            self._store.put(key, write_answer(answer))
            for review, position in self._waiting.pop(key):
                review.take(position, answer)
