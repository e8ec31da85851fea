"""A file on its way through a scan."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import TYPE_CHECKING

from varmisuse.digests import digest_of
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.project.baseline import Coverage
from varmisuse.project.settings import Settings
from varmisuse.runtime.levels import reaches
from varmisuse.scan.outcome import Outcome, Task

if TYPE_CHECKING:
    from varmisuse.scan.opening import Code

Spans = list[tuple[int, int]]  # byte ranges of the parsed code, in order and apart


@dataclass
class Checked:
    """A file that has been read, with all that it holds."""

    task: Task
    settings: Settings
    outcome: Outcome
    changed: Spans | None = None  # the code that is asked about, or None for all of it

    @property
    def depth(self) -> str:
        """Return the depth at which it is checked."""
        return self.settings.depth or "quick"

    @property
    def coverage(self) -> Coverage:
        """Return what was looked for."""
        return Coverage(self.depth, self.settings.rules, is_whole=not self.outcome.problem)

    def selected(self) -> list[Finding]:
        """Return the findings under the rules in force, at any level."""
        rules = self.settings.rules
        return [finding for finding in self.outcome.findings if finding.rule in rules]

    def reaches_level(self, finding: Finding) -> bool:
        """Return whether a finding is confident enough to be reported."""
        return reaches(finding.level, finding.confidence, self.settings.min_confidence)

    def is_asked_about(self, offset: int) -> bool:
        """Return whether an offset lies in the changed code."""
        if self.changed is None:
            return True
        index = bisect_right(self.changed, offset, key=lambda span: span[0]) - 1
        return index >= 0 and offset < self.changed[index][1]

    def reopen(self) -> "Code":
        """Parse the file again. Raises if it is no longer what was checked."""
        from varmisuse.scan.opening import open_code

        data = self.task.read()
        if digest_of(data) != self.outcome.digest:
            raise VarmisuseError(f"{self.task.path} changed during the scan; scan again")
        return open_code(self.task, data)
