"""Real bugs found, against warnings on mature code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.runtime.folder import LEVELS, read_description
from varmisuse.scan.check import check
from varmisuse.scan.outcome import Task
from varmisuse.syntax.languages import BY_LOWERCASE_NAME, language_by_name
from varmisuse.training.corpus.mine import Fix, by_source, read_fixes
from varmisuse.training.corpus.objects import blob_reader
from varmisuse.training.corpus.sources import Source, committed_files, from_row, read_rows
from varmisuse.workers import map_unordered

BUDGETS = (2, 5, 25, 100)  # warnings per 100,000 lines
MATURE_LINES = 40_000  # from each repository
_LONGEST_FILE = 5_000
# Part of the figures' definition, so it does not follow the corpus's filter.
_NOT_MATURE = re.compile(
    r"(^|/)(_?vendor(ed)?|third_?party|extern(al)?|node_modules|dist|build|libs?/ext|fixtures?|samples|data)/"
    r"|\.(min|bundle|d)\.[jt]s$|_pb2|\.(pyw|mts|cts)$",
    re.IGNORECASE,
)


@dataclass
class Measurement:
    """The findings that match a known bug, and the warnings, whose paths are `repository:path`."""

    bugs: int
    lines: int
    hits: list[Finding]
    warnings: list[Finding]  # most confident first

    def recall_at(self, budget: float) -> float:
        """Return the share of bugs found at the threshold that gives so many warnings per 100,000 lines."""
        allowed = int(budget * self.lines / 100_000)
        floor = self.warnings[allowed].confidence if allowed < len(self.warnings) else -1
        return sum(hit.confidence > floor for hit in self.hits) / self.bugs

    def figures(self) -> dict[str, float | None]:
        """Return recall at each budget, and recall and warnings at each level."""
        figures: dict[str, float | None] = {"bugs": self.bugs, "mature_lines": self.lines}
        figures |= {f"recall_at_{budget}": self.recall_at(budget) for budget in BUDGETS}
        for count, level in enumerate(LEVELS, 1):
            name, reported = "default" if level == "high" else level, list(LEVELS)[:count]
            figures[f"{name}_recall"] = sum(hit.level in reported for hit in self.hits) / self.bugs
            figures[f"{name}_warnings"] = sum(w.level in reported for w in self.warnings) * 100_000 / self.lines
        return figures


def read_benchmark(
    bugs_file: Path, mature_file: Path, family: str, repos: Path | None
) -> tuple[list[tuple[Source, list[Fix]]], list[Source]]:
    """Return one family's bugs, by repository, and its mature repositories."""
    bugs = by_source((fix for fix in read_fixes(bugs_file) if _is_of_family(fix.path, family)), repos)
    others = [name for name, language in BY_LOWERCASE_NAME.items() if language.family != family]
    rows = read_rows(mature_file, "repo", "commit")
    mature = [from_row(row, repos) for row in rows if row.get("language") not in others]
    return bugs, mature


def measure(model: Path, bugs_file: Path, mature_file: Path, repos: Path | None, jobs: int) -> Measurement:
    """Check each bug's file as it was, and a fixed sample of each mature repository, in the model's language."""
    family = read_description(model).language
    models = ((family, model),)
    bugs, mature = read_benchmark(bugs_file, mature_file, family, repos)
    result = Measurement(sum(len(fixes) for _, fixes in bugs), 0, [], [])
    for _, hits in map_unordered(partial(_hits, models), bugs, jobs):
        result.hits += hits
    for _, (lines, warnings) in map_unordered(partial(_warnings, models), mature, jobs):
        result.lines += lines
        result.warnings += warnings
    if not result.bugs or not result.lines:
        raise VarmisuseError(f"the manifests list no bugs, or no mature code, in {family}")
    result.warnings.sort(key=lambda warning: (-warning.confidence, warning.path, warning.line))
    return result


def _is_of_family(path: str, family: str) -> bool:
    language = language_by_name(path)
    return bool(language and language.family == family)


def _hits(models: tuple[tuple[str, Path], ...], bugs: tuple[Source, list[Fix]]) -> list[Finding]:
    source, fixes = bugs
    with source.fetched(fix.commit for fix in fixes) as clone, blob_reader(clone) as read:
        return [
            finding
            for fix in fixes
            for finding in check(Task(fix.path, models, False, read(f"{fix.commit}:{fix.path}"))).findings(fix.path)
            if (finding.line, finding.column, finding.suggested) == (fix.line, fix.column, fix.right)
        ]


def _warnings(models: tuple[tuple[str, Path], ...], source: Source) -> tuple[int, list[Finding]]:
    lines, warnings = 0, []
    for path, data in mature_files(source, models[0][0], MATURE_LINES):
        warnings += check(Task(path, models, False, data)).findings(f"{source.name}:{path}")
        lines += data.count(b"\n")
    return lines, warnings


def mature_files(source: Source, family: str, lines: int) -> Iterator[tuple[str, bytes]]:
    """Yield a fixed pseudo-random sample of a repository's own files, until they hold so many lines."""

    def wanted(path: str) -> bool:
        return _is_of_family(path, family) and not _NOT_MATURE.search(path)

    with source.fetched() as clone:
        for path, data in committed_files(clone, [source.commit], wanted):
            if 0 < (count := data.count(b"\n")) <= _LONGEST_FILE and len(data) < 100 * count:
                yield path, data
                if (lines := lines - count) <= 0:
                    return
