"""The reviewer's turn. It runs in the main process, so that one copy of its weights serves all cores."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from varmisuse.detect.detection import Detection
from varmisuse.detect.reviewer.api import Job, Reviewer, load_reviewer
from varmisuse.scan.cache import Cache
from varmisuse.scan.check import with_detections
from varmisuse.scan.checked import Checked
from varmisuse.scan.engine import Keys, size_of
from varmisuse.scan.listener import Listener
from varmisuse.scan.opening import Code

_WINDOW_BYTES = 2500  # about what the reviewer reads around one suspect


def review(files: Sequence[Checked], threads: int, cache: Cache, listener: Listener) -> None:
    """Replace the outcomes of files with the reviewer's. It is loaded even if it has nothing to read."""
    groups: dict[tuple[Path | None, Path | None], list[Checked]] = defaultdict(list)
    for file in files:
        groups[file.task.models.reviewer, file.settings.reviewer_base].append(file)
    for (folder, base), group in groups.items():
        reviewer = load_reviewer(folder, base, threads, listener.note)
        _Round(reviewer, cache, listener).run(group)


class _Round:
    """One reviewer's pass over some files."""

    def __init__(self, reviewer: Reviewer, cache: Cache, listener: Listener) -> None:
        self.reviewer = reviewer
        self.cache = cache
        self.listener = listener
        self.keys = Keys()
        self.opened: deque[Code] = deque()  # of the jobs that the reviewer has taken and not finished

    def run(self, files: list[Checked]) -> None:
        waiting = []
        for file in filter(_has_work, files):
            key = self._key(file)
            stored = self.cache.get_outcome(key) if key else None
            if stored and stored.serves(file.task):
                file.outcome = stored
            else:
                waiting.append(file)

        costs = [_cost(file) for file in waiting]
        total_cost = sum(costs)
        current = 0
        finished_cost = 0

        def on_window(done: int, total: int) -> None:
            self.listener.progress("Reviewing", finished_cost + costs[current] * done / max(total, 1), total_cost)

        with closing(self.reviewer.review(self._jobs(waiting), self.cache, on_window)) as results:
            for detections in results:
                self._conclude(waiting[current], detections)
                finished_cost += costs[current]
                current += 1

    def _conclude(self, file: Checked, detections: list[Detection]) -> None:
        # Unchanged code is not reported, but its findings still claim their entries in a baseline.
        outside = [each for each in file.outcome.detections if not file.is_asked_about(each.offset)]
        inside = [each for each in detections if file.is_asked_about(each.offset)]
        file.outcome = with_detections(file.task, self.opened.popleft(), file.outcome, outside + inside)
        key = self._key(file)
        if key:
            self.cache.put_outcome(key, file.outcome)

    def _jobs(self, files: list[Checked]) -> Iterator[Job]:
        for file in files:
            code = file.reopen()
            self.opened.append(code)
            detections = [each for each in file.outcome.detections if file.is_asked_about(each.offset)]
            yield Job(code.parsed, detections, file.depth == "full", file.changed)

    def _key(self, file: Checked) -> str:
        """Return the key of a file's reviewed outcome, or "" where only its windows are worth keeping."""
        if not self.cache.is_usable or file.changed is not None or file.task.buffer is not None:
            return ""
        return self.keys.of(file.task, file.outcome.digest, f"{self.reviewer.stamp} {file.depth}")


def _has_work(file: Checked) -> bool:
    outcome = file.outcome
    if not outcome.is_parsed or file.changed == []:
        return False
    # At `review`, a file whose suspects are all faint keeps them, but on the reviewer's scale.
    return file.depth == "full" or _cost(file) > 0 or (file.task.keeps_faint and bool(outcome.detections))


def _cost(file: Checked) -> int:
    """Return a number that grows with the reviewer's time, in bytes of source."""
    if file.depth == "full":
        return size_of(file.task) if file.changed is None else sum(end - start for start, end in file.changed)
    suspects = [each for each in file.outcome.detections if each.level and file.is_asked_about(each.offset)]
    return len(suspects) * _WINDOW_BYTES
