"""One scan, from paths to a report."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding, Problem, Report
from varmisuse.project.baseline import Baseline
from varmisuse.project.changes import Changes
from varmisuse.project.config import Configuration, Settings
from varmisuse.project.discovery import Discovery, Target
from varmisuse.runtime.folder import LEVELS
from varmisuse.scan.engine import choose_models, outcomes
from varmisuse.scan.outcome import Task


@dataclass(frozen=True)
class Request:
    """What to scan, and how."""

    paths: Sequence[str]
    overrides: Settings = field(default_factory=Settings)
    data: bytes | None = None  # the content of the one path, which need not exist
    force_exclude: bool = False
    changed_since: str | None = None
    update_baseline: bool = False
    jobs: int = 1
    use_cache: bool = True


def display_path(path: str) -> str:
    """Return a path from the working folder, with `/`."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


def is_reported(finding: Finding, min_confidence: str | float | None) -> bool:
    """Return whether a finding reaches a level or a number."""
    if isinstance(min_confidence, float):
        return finding.confidence >= min_confidence
    levels = list(LEVELS)
    return finding.level in levels[: levels.index(min_confidence or "high") + 1]


def run(request: Request, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Report:
    """Scan. Bad settings raise before any file is checked."""
    changes = None if request.changed_since is None else Changes(request.changed_since, request.paths)
    discovery = Discovery(Configuration(request.overrides), request.force_exclude, changes.files if changes else None)
    if request.data is None:
        targets = discovery.find(request.paths)
    else:
        targets = list(discovery.named(os.path.abspath(request.paths[0])))
    folders = [os.path.abspath(path) for path in request.paths if os.path.isdir(path)]
    in_force = [request.overrides, *map(discovery.configuration.at, folders), *(t.settings for t in targets)]
    models = cache(choose_models)
    models(request.overrides.models or ())
    baselines = _baselines(in_force, request.update_baseline)

    by_path = {target.path: target for target in targets}
    tasks = [Task(t.path, models(t.settings.models or ()), t.is_named, request.data) for t in targets]
    report = Report(problems=[Problem(display_path(path), reason) for path, reason in discovery.unreadable.items()])
    findings: dict[str, list[Finding]] = {}
    with closing(outcomes(tasks, request.jobs, request.use_cache)) as results:
        for done, (task, outcome) in enumerate(results, 1):
            on_progress(done, len(tasks))
            if outcome.is_source:
                path, least = display_path(task.path), by_path[task.path].settings.min_confidence
                report.files[path] = outcome.digest
                kept = [finding for finding in outcome.findings(path) if is_reported(finding, least)]
                findings[task.path] = _in_changed_functions(changes, task, kept) if changes else kept
                report.problems += [Problem(path, outcome.problem)] if outcome.problem else []

    report.files = dict(sorted(report.files.items()))
    report.problems.sort(key=lambda problem: problem.path)
    if request.update_baseline:
        _update(baselines, targets, findings, {problem.path for problem in report.problems}, folders)
    for target in sorted(targets, key=lambda target: display_path(target.path)):
        baseline = baselines.get(target.settings.baseline)
        for finding in findings.get(target.path, ()):
            if baseline and baseline.take(finding):
                report.baselined += 1
            else:
                report.findings.append(finding)
    return report


def _in_changed_functions(changes: Changes, task: Task, findings: list[Finding]) -> list[Finding]:
    """Keep the findings whose function the earlier version of the file does not have, letter for letter."""
    data = changes.earlier_version(task.path) if findings else None
    if data is None:
        return findings
    from varmisuse.scan.check import function_digest, open_document
    from varmisuse.syntax.parse import parse

    unchanged: set[str] = set()
    with suppress(VarmisuseError):  # an earlier version that cannot be read vouches for nothing
        if document := open_document(task, data):
            parsed = parse(document.text, document.language)
            unchanged = {function_digest(parsed, unit) for unit in parsed.units}
    return [finding for finding in findings if finding.detail.function_digest not in unchanged]


def _baselines(in_force: list[Settings], updating: bool) -> dict[Path | None, Baseline]:
    paths = {settings.baseline for settings in in_force if settings.baseline}
    if updating and not paths:
        raise VarmisuseError("--update-baseline needs --baseline FILE, or `baseline` in the configuration")
    # Several configurations may name one file in different ways.
    opened = {real: Baseline(real, may_be_missing=updating) for real in {path.resolve() for path in paths}}
    return {path: opened[path.resolve()] for path in paths}


def _update(
    baselines: dict[Path | None, Baseline],
    targets: list[Target],
    findings: dict[str, list[Finding]],
    incomplete: set[str],
    folders: list[str],
) -> None:
    for baseline in set(baselines.values()):
        paths = [target.path for target in targets if baselines.get(target.settings.baseline) is baseline]
        checked = [path for path in paths if display_path(path) not in incomplete]
        baseline.update([finding for path in paths for finding in findings.get(path, ())], checked, folders)
