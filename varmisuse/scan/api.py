"""The Python API."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Edit, Finding
from varmisuse.project.config import Patterns, Settings, parse_confidence, parse_depth, parse_rules
from varmisuse.scan.checker import Checker, Subject
from varmisuse.scan.results import Problem, Report
from varmisuse.scan.run import Scan, ScanRequest, add_to_report
from varmisuse.syntax.embedded.kinds import has_supported_suffix

__all__ = ["Edit", "Finding", "Problem", "Report", "scan_paths", "scan_text"]
StrPath = str | os.PathLike[str]
Names = str | Sequence[str]
_Value = TypeVar("_Value")


def scan_text(
    text: str,
    filename: str = "text.py",
    *,
    min_confidence: str | float = "high",
    model: StrPath | Sequence[StrPath] | None = None,
    depth: str = "quick",
    select: Names | None = None,
    ignore: Names = (),
    reviewer_base: StrPath | None = None,
) -> Report:
    """Check source code. `filename` picks the language; no file, configuration or cache of findings is read."""
    if not has_supported_suffix(filename):
        raise VarmisuseError(f"cannot tell a supported language from the name {filename!r}")
    settings = _settings(min_confidence, model, depth, select, ignore, reviewer_base)
    subject = Subject(filename, settings, data=text.encode(errors="replace"), is_decoded=True)
    file, verdict = Checker(use_cache=False).verdict_on(subject)
    report = Report()
    add_to_report(report, filename, file, verdict)
    return report


def scan_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    min_confidence: str | float | None = None,
    model: StrPath | Sequence[StrPath] | None = None,
    depth: str | None = None,
    select: Names | None = None,
    ignore: Names = (),
    reviewer_base: StrPath | None = None,
    exclude: Names | None = None,
    extend_exclude: Names = (),
    baseline: StrPath | None = None,
    changed_since: str | None = None,
    jobs: int = 1,
    cache: bool = True,
) -> Report:
    """Check files and folders as `varmisuse scan` does. Arguments that are left out come from the configuration."""
    overrides = replace(
        _settings(min_confidence, model, depth, select, ignore, reviewer_base),
        exclude=None if exclude is None else _patterns(exclude),
        extend_exclude=(_patterns(extend_exclude),) if extend_exclude else (),
        baseline=Path(baseline) if baseline else None,
    )
    request = ScanRequest(_paths(paths), overrides, changed_since=changed_since, jobs=jobs, use_cache=cache)
    return Scan(request).run()


def _settings(
    min_confidence: str | float | None,
    model: StrPath | Sequence[StrPath] | None,
    depth: str | None,
    select: Names | None,
    ignore: Names,
    reviewer_base: StrPath | None,
) -> Settings:
    return Settings(
        min_confidence=_parsed("min_confidence", parse_confidence, min_confidence),
        models=tuple(map(Path, _paths(model))) if model else None,
        depth=_parsed("depth", parse_depth, depth),
        select=_parsed("select", parse_rules, select),
        ignore=_parsed("ignore", parse_rules, ignore) or (),
        reviewer_base=Path(reviewer_base) if reviewer_base else None,
    )


def _parsed(name: str, parse: Callable[[Any], _Value], value: object) -> _Value | None:
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise VarmisuseError(f"{name} {error}") from error


def _paths(paths: StrPath | Iterable[StrPath]) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


def _patterns(globs: Names) -> Patterns:
    return Patterns(os.getcwd(), (globs,) if isinstance(globs, str) else tuple(globs))
