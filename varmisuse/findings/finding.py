"""What a scan returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from varmisuse.syntax.place import Place

RULE = "variable-misuse"


class Excerpt(NamedTuple):
    """A line, or the part of a long one around a name, and the name's index in it."""

    text: str
    start: int


class Detail(NamedTuple):
    """What reports, baselines and repairs need to know about a finding. Not part of the API."""

    excerpt: Excerpt
    definition_excerpt: Excerpt
    # The position in the file as stored, which for a notebook is inside its JSON.
    stored_line: int
    stored_column: int
    stored_utf16_column: int
    is_shorthand: bool
    fingerprint: str  # of the statement: the same wherever it moves and however it is laid out
    function_digest: str


@dataclass(frozen=True, slots=True)
class Finding:
    """A read of `found` where `suggested` was probably meant."""

    path: str
    line: int
    column: int
    cell: int | None
    found: str
    suggested: str
    confidence: float
    level: str | None  # the strictest level that reports it
    function: str
    definition: Place  # of the suggested variable
    detail: Detail = field(repr=False, compare=False)

    @property
    def end_column(self) -> int:
        """Return the column just past the name."""
        return self.column + len(self.found)

    @property
    def message(self) -> str:
        """Return the finding in one sentence."""
        return f"`{self.found}` is read here, but `{self.suggested}` may be meant"


@dataclass(frozen=True, slots=True)
class Problem:
    """Source that could not be checked in full."""

    path: str
    reason: str


@dataclass
class Report:
    """Findings and problems are in order of path and position."""

    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # each source file's path, and a digest of what was read
    baselined: int = 0  # findings that a baseline hid
