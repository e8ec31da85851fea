"""What a scan returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from varmisuse.findings.finding import Finding
from varmisuse.project.skip import Skip
from varmisuse.syntax.place import Place


@dataclass(frozen=True, slots=True)
class Problem:
    """Source that could not be checked in full."""

    path: str
    reason: str


class Unused(NamedTuple):
    """An ignore comment or a baseline's entry that matches nothing."""

    path: str
    place: Place | None  # of a comment
    message: str


@dataclass
class Report:
    """Findings and problems are in order of path and position."""

    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # each checked file's path, and a digest of what was read
    baselined: int = 0  # findings that a baseline hid
    skipped: dict[str, Skip] = field(default_factory=dict)  # files and folders that were passed over, by path
    baselined_problems: int = 0
    next_level: Counter[str] = field(default_factory=Counter)  # by level, the findings that just missed the report
    unused: list[Unused] = field(default_factory=list)  # only on request
