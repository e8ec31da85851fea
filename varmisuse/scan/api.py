"""The Python API."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding, Problem, Report
from varmisuse.project.config import Settings, parse_confidence
from varmisuse.scan.engine import choose_models
from varmisuse.scan.outcome import Task
from varmisuse.scan.run import Request, is_reported, run
from varmisuse.syntax.languages import language_by_name

__all__ = ["Finding", "Problem", "Report", "scan_paths", "scan_text"]
StrPath = str | os.PathLike[str]


def scan_text(
    text: str, filename: str = "text.py", *, min_confidence: str | float = "high", model: StrPath | None = None
) -> Report:
    """Check source code. `filename` picks the language; no file, configuration or cache is read."""
    from varmisuse.scan.check import check

    least = _confidence(min_confidence)
    task = Task(filename, choose_models([Path(model)] if model else []), True, text.encode(errors="replace"), True)
    if not task.is_notebook and not language_by_name(filename):
        raise VarmisuseError(f"cannot tell a supported language from the name {filename!r}")
    outcome = check(task)
    findings = [finding for finding in outcome.findings(filename) if is_reported(finding, least)]
    problems = [Problem(filename, outcome.problem)] if outcome.problem else []
    return Report(findings, problems, {filename: outcome.digest})


def scan_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    min_confidence: str | float | None = None,
    model: StrPath | None = None,
    exclude: Sequence[str] | None = None,
    baseline: StrPath | None = None,
    changed_since: str | None = None,
    jobs: int = 1,
    cache: bool = True,
) -> Report:
    """Check files and folders as `varmisuse scan` does. Arguments that are left out come from the configuration."""
    overrides = Settings(
        None if min_confidence is None else _confidence(min_confidence),
        None if exclude is None else (os.getcwd(), (exclude,) if isinstance(exclude, str) else tuple(exclude)),
        (Path(model),) if model else None,
        Path(baseline) if baseline else None,
    )
    names = [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]
    return run(Request(names, overrides, changed_since=changed_since, jobs=jobs, use_cache=cache))


def _confidence(value: str | float) -> str | float:
    try:
        return parse_confidence(value)
    except ValueError as error:
        raise VarmisuseError(f"min_confidence {error}") from error
