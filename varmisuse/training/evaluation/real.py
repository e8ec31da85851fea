"""Real bugs found, against warnings on mature code."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.project.settings import Settings
from varmisuse.runtime.levels import DEFAULT_LEVEL, LEVELS, reaches
from varmisuse.scan.checker import Checker, Subject
from varmisuse.training.corpus.fixes import Fix, Kind
from varmisuse.training.corpus.sources import Source
from varmisuse.training.evaluation.benchmark import MATURE_LINES, Benchmark, buggy_files, mature_files
from varmisuse.workers import map_unordered

BUDGETS = (2, 5, 10, 25, 100)  # warnings per 100,000 lines
BUDGETS_BY_KIND = (10, 25)

# From a file's path and content to its findings at every confidence.
FileCheck = Callable[[str, bytes], list[Finding]]


class Hit(NamedTuple):
    """A known bug's kind, and the finding that has its position and its repair."""

    kind: Kind
    finding: Finding


@dataclass
class Measurement:
    """The findings that match a known bug, and the warnings, whose paths are `repository:path`."""

    bugs: Counter[Kind] = field(default_factory=Counter)
    lines: int = 0  # of mature code
    hits: list[Hit] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)  # most confident first

    def sort_warnings(self) -> None:
        """Put the most confident first."""
        self.warnings.sort(key=lambda warning: (-warning.confidence, warning.path, warning.line))

    def recall_at(self, budget: float, kind: Kind | None = None) -> float:
        """Return the share of bugs, or of one kind, found where there are so many warnings per 100,000 lines."""
        allowed = int(budget * self.lines / 100_000)
        floor = self.warnings[allowed].confidence if allowed < len(self.warnings) else -1
        found = Counter(hit.kind for hit in self.hits if hit.finding.confidence > floor)
        return found[kind] / self.bugs[kind] if kind else found.total() / self.bugs.total()

    def figures(self) -> dict[str, float | None]:
        """Return recall at each budget, recall and warnings at each level, and recall by kind if kinds differ."""
        figures: dict[str, float | None] = {"bugs": self.bugs.total(), "mature_lines": self.lines}
        for budget in BUDGETS:
            figures[f"recall_at_{budget}"] = self.recall_at(budget)
        for level in LEVELS:
            name = "default" if level == DEFAULT_LEVEL else level
            found = _reported([hit.finding for hit in self.hits], level)
            figures[f"{name}_recall"] = found / self.bugs.total()
            figures[f"{name}_warnings"] = _reported(self.warnings, level) * 100_000 / self.lines
        if set(self.bugs) != {"read"}:
            for kind in sorted(self.bugs):
                figures[f"{kind}_bugs"] = self.bugs[kind]
                for budget in BUDGETS_BY_KIND:
                    figures[f"{kind}_recall_at_{budget}"] = self.recall_at(budget, kind)
        return figures


def file_check(family: str, model: Path) -> FileCheck:
    """Return the scan's own check, with one model and no configuration."""
    return partial(_check, family, model)


def measure(benchmark: Benchmark, family: str, check_file: FileCheck, jobs: int) -> Measurement:
    """Check each bug's file as it was, and a fixed sample of each mature repository."""
    result = Measurement()
    for _, fixes in benchmark.bugs:
        result.bugs.update(fix.kind for fix in fixes)
    for _, hits in map_unordered(partial(_hits, check_file), benchmark.bugs, jobs):
        result.hits += hits
    for _, (lines, warnings) in map_unordered(partial(_warnings, check_file, family), benchmark.mature, jobs):
        result.lines += lines
        result.warnings += warnings
    if not result.lines:
        raise VarmisuseError(f"the manifests list no mature code in {family}")
    result.sort_warnings()
    return result


def repairs(finding: Finding, fix: Fix) -> bool:
    """Return whether a finding has a bug's position and its repair. Either half of a swap will do."""
    proposal = (finding.line, finding.column, finding.suggested)
    return proposal in ((fix.line, fix.column, fix.right), (fix.line, fix.second_column, fix.wrong))


def hits_among(findings: list[Finding], fix: Fix) -> list[Hit]:
    """Return the most confident of a file's findings that repair its bug, or nothing."""
    matching = [finding for finding in findings if repairs(finding, fix)]
    if not matching:
        return []
    return [Hit(fix.kind, max(matching, key=lambda finding: finding.confidence))]


def _check(family: str, model: Path, path: str, data: bytes) -> list[Finding]:
    subject = Subject(path, Settings(min_confidence=0.0, models=(model,)), even_if_generated=False, data=data)
    return Checker(use_cache=False).verdict_on(subject)[1].findings


def _reported(findings: list[Finding], level: str) -> int:
    return sum(reaches(finding.level, finding.confidence, level) for finding in findings)


def _hits(check_file: FileCheck, bugs: tuple[Source, list[Fix]]) -> list[Hit]:
    hits = []
    for fix, data in buggy_files(*bugs):
        hits += hits_among(check_file(fix.path, data), fix)
    return hits


def _warnings(check_file: FileCheck, family: str, source: Source) -> tuple[int, list[Finding]]:
    """Return the lines that were read of a mature repository, and the warnings in them."""
    lines = 0
    warnings = []
    for path, data in mature_files(source, family, MATURE_LINES):
        warnings += check_file(f"{source.name}:{path}", data)
        lines += data.count(b"\n")
    return lines, warnings
