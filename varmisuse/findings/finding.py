"""A finding: its rule, the places that bear on it, and the edits that repair it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from varmisuse.digests import digest_of
from varmisuse.findings.rules import RULES, SWAPPED_NAMES
from varmisuse.syntax.place import Place


class Excerpt(NamedTuple):
    """A line, or a part of a long one, and the index in it of the text that it was taken for."""

    text: str
    start: int


class Span(NamedTuple):
    """Some text on one line, and where it stands."""

    place: Place
    text: str
    excerpt: Excerpt
    # The position in the file as stored, which for a notebook is inside its JSON.
    stored_line: int
    stored_column: int
    stored_utf16_column: int


class Related(NamedTuple):
    """Another place that a reader should look at."""

    span: Span
    label: str
    reason: int | None = None  # the number of the reason that it shows, from 1


class Edit(NamedTuple):
    """New text for a span."""

    span: Span
    text: str

    @property
    def cell(self) -> int | None:
        """Return the cell, in a notebook."""
        return self.span.place.cell

    @property
    def line(self) -> int:
        """Return the line of the old text."""
        return self.span.place.line

    @property
    def column(self) -> int:
        """Return the column at which the old text starts."""
        return self.span.place.column

    @property
    def end_column(self) -> int:
        """Return the column just past the old text."""
        return self.column + len(self.span.text)


class Detail(NamedTuple):
    """What reports, baselines and repairs need to know about a finding. Not part of the API."""

    span: Span  # of the name that was found
    offset: int  # of the same, in bytes of the parsed code
    statement: str  # names the statement and the place in it, wherever it moves and however it is laid out
    objection: str  # why there are no edits, if there are none
    is_bare: bool = False  # it was not to be reported, so it has no reasons, edits or related places


@dataclass(frozen=True, slots=True)
class Finding:
    """A place where `found` stands and `suggested` was probably meant."""

    path: str
    line: int
    column: int
    cell: int | None
    rule: str
    found: str
    suggested: str
    confidence: float
    level: str | None  # the strictest level that reports it
    function: str
    definition: Place  # of the suggested name
    reasons: tuple[str, ...]
    edits: tuple[Edit, ...] = field(repr=False)  # to be made all together, or not at all
    related: tuple[Related, ...] = field(repr=False, compare=False)
    detail: Detail = field(repr=False, compare=False)

    @property
    def end_column(self) -> int:
        """Return the column just past the name."""
        return self.column + len(self.found)

    @property
    def message(self) -> str:
        """Return the finding in one sentence."""
        return RULES[self.rule].message.format(found=self.found, suggested=self.suggested)

    @property
    def repair(self) -> str:
        """Return what the edits do, as a title."""
        if self.rule == SWAPPED_NAMES:
            return f"Exchange `{self.found}` and `{self.suggested}`"
        return f"Replace `{self.found}` with `{self.suggested}`"

    @property
    def fingerprint(self) -> str:
        """Return what baselines and code hosts know this finding by."""
        return fingerprint_of(self.function, self.detail.statement)


def fingerprint_of(function: str, statement: str) -> str:
    """Return the fingerprint of a place in a function. Stored baselines depend on this staying as it is."""
    return digest_of(f"{function} {statement}".encode(errors="replace"))[:16]
