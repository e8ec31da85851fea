"""Real bugs as pull requests: how many `--changed-since` reports, and how often it warns about their repairs."""

import hashlib
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.findings.edits import Replacement, apply_replacements
from varmisuse.findings.finding import Finding
from varmisuse.git import git
from varmisuse.runtime.levels import LEVELS, reaches
from varmisuse.scan.listener import Listener
from varmisuse.scan.run import Scan, ScanRequest
from varmisuse.training.corpus.files import is_of_family
from varmisuse.training.corpus.fixes import Fix, by_source, read_fixes
from varmisuse.training.evaluation.benchmark import buggy_files
from varmisuse.training.evaluation.real import repairs


class Case(NamedTuple):
    """A bug's file, as it was and with nothing changed but the bug."""

    fix: Fix
    buggy: bytes
    repaired: bytes


class Outcome(NamedTuple):
    """What a scan said about the change that makes a bug, and about the one that repairs it."""

    fix: Fix
    hits: list[Finding]  # that have the bug's position and its repair
    warnings: list[Finding]  # any finding on the repair


def sample_cases(bug_files: Sequence[Path], family: str, size: int, repos: Path | None) -> list[Case]:
    """Return a fixed pseudo-random sample with equally many bugs from each list, and at most `size` from each."""
    lists = []
    for file in bug_files:
        lists.append([fix for fix in read_fixes(file) if is_of_family(fix.path, family)])
        if not lists[-1]:
            raise VarmisuseError(f"{file} lists no bugs in {family}")
    size = min(size, *map(len, lists))
    chosen = []
    for fixes in lists:
        chosen += sorted(fixes, key=_lot)[:size]
    cases = []
    for source, fixes in by_source(chosen, repos):
        cases += [Case(fix, data, _repaired(fix, data)) for fix, data in buggy_files(source, fixes)]
    return cases


def measure_pull_requests(cases: Sequence[Case], request: ScanRequest, listener: Listener) -> list[Outcome]:
    """Scan each bug as the only change to its file, and then its repair. The request's paths are not used."""
    names = [PurePosixPath(case.fix.path).name for case in cases]
    buggy = [case.buggy for case in cases]
    repaired = [case.repaired for case in cases]
    on_bugs = _scan_changes(names, repaired, buggy, request, listener)
    on_repairs = _scan_changes(names, buggy, repaired, request, listener)
    outcomes = []
    for number, case in enumerate(cases):
        hits = [finding for finding in on_bugs[number] if repairs(finding, case.fix)]
        outcomes.append(Outcome(case.fix, hits, on_repairs[number]))
    return outcomes


def pull_request_figures(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """Return, for each level, the share of bugs reported and the share of repairs that draw a warning."""
    figures: dict[str, float | None] = {"bugs": len(outcomes)}
    for level in LEVELS:
        found = sum(_any_reaches(outcome.hits, level) for outcome in outcomes)
        warned = sum(_any_reaches(outcome.warnings, level) for outcome in outcomes)
        figures[f"{level}_recall"] = found / len(outcomes)
        figures[f"{level}_repairs_warned"] = warned / len(outcomes)
    bugs = Counter(outcome.fix.kind for outcome in outcomes)
    hits = Counter(outcome.fix.kind for outcome in outcomes if _any_reaches(outcome.hits, "medium"))
    for kind in sorted(bugs):
        figures[f"{kind}_bugs"] = bugs[kind]
        figures[f"{kind}_medium_recall"] = hits[kind] / bugs[kind]
    return figures


def _any_reaches(findings: list[Finding], level: str) -> bool:
    return any(reaches(finding.level, finding.confidence, level) for finding in findings)


def _lot(fix: Fix) -> bytes:
    return hashlib.sha256(f"{fix.repo} {fix.commit} {fix.path} {fix.line} {fix.column}".encode()).digest()


def _repaired(fix: Fix, data: bytes) -> bytes:
    replacements = [Replacement(fix.line, fix.column, fix.wrong, fix.right)]
    if fix.second_column:
        replacements.append(Replacement(fix.line, fix.second_column, fix.right, fix.wrong))
    return apply_replacements(data, "utf-8", replacements)


def _scan_changes(
    names: list[str], before: list[bytes], after: list[bytes], request: ScanRequest, listener: Listener
) -> dict[int, list[Finding]]:
    """Commit some files, change them, and return the findings by the file's number.

    Findings depend on their file alone, so one repository with a folder for each serves as well as one for each.
    """
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        paths = [root / str(number) / name for number, name in enumerate(names)]
        for path, data in zip(paths, before, strict=True):
            path.parent.mkdir()
            path.write_bytes(data)
        git(root, "init", "--quiet")
        for setting in (("user.name", "varmisuse"), ("user.email", "varmisuse@invalid"), ("core.autocrlf", "false")):
            git(root, "config", *setting)
        git(root, "add", "--force", ".")
        git(root, "commit", "--quiet", "--no-gpg-sign", "--message", "Before")
        for path, data in zip(paths, after, strict=True):
            path.write_bytes(data)
        findings = defaultdict(list)
        scan = Scan(replace(request, paths=[temporary], changed_since="HEAD"), listener)
        for finding in scan.run().findings:
            findings[int(Path(finding.path).parent.name)].append(finding)
    return findings
