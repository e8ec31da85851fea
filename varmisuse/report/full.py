"""Compiler-style diagnostics."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, TextIO

from varmisuse.report.common import location
from varmisuse.report.escaping import inert
from varmisuse.scan.results import RULE, Excerpt, Finding, Report

if TYPE_CHECKING:
    from rich.console import Console

_GUTTER, _WRONG, _RIGHT = "bold blue", "bold red", "bold green"
_Segments = Iterator[tuple[str, str]]


def write(report: Report, stream: TextIO) -> None:
    """Write the findings, in colour on a terminal."""
    if report.findings:
        from rich.console import Console

        show(report.findings, Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto"))


def show(findings: list[Finding], console: "Console") -> None:
    """Print findings. Segments are never read as markup, nor wrapped."""
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = [Segment(text, Style.parse(style)) for finding in findings for text, style in _diagnostic(finding)]
    console.print(Segments(segments), crop=False)


def _diagnostic(finding: Finding) -> _Segments:
    definition, detail = finding.definition, finding.detail
    margin = " " * len(str(max(finding.line, definition.line)))
    yield from ((RULE, _WRONG), (inert(f": {finding.message}"), "bold"), ("\n", ""))
    yield from ((f"{margin}--> ", _GUTTER), (inert(location(finding.path, finding)) + "\n", ""))
    yield from ((f"{margin} |", _GUTTER), ("\n", ""))
    cell = f", in cell {definition.cell}" if definition.cell != finding.cell else ""
    declared = f"`{finding.suggested}` is defined here{cell}"
    question = f"did you mean `{finding.suggested}`?"
    snippets = [
        _snippet(margin, definition.line, detail.definition_excerpt, finding.suggested, "-", declared, _RIGHT),
        _snippet(margin, finding.line, detail.excerpt, finding.found, "^", question, _WRONG),
    ]
    is_below = (definition.cell or 0, definition.line) >= (finding.cell or 0, finding.line)
    first, second = reversed(snippets) if is_below else snippets
    yield from first
    if cell or abs(finding.line - definition.line) > 1:
        yield from (("...", _GUTTER), ("\n", ""))
    is_same_line = (definition.line, detail.definition_excerpt.text) == (finding.line, detail.excerpt.text)
    yield from islice(second, 2 if is_same_line and not cell else 0, None)  # the first two segments are the line
    level = f" ({finding.level})" if finding.level else ""
    yield from ((f"{margin} = ", _GUTTER), (f"confidence {finding.confidence:.2f}{level}\n\n", ""))


def _snippet(margin: str, line: int, excerpt: Excerpt, name: str, mark: str, label: str, style: str) -> _Segments:
    from rich.cells import cell_len

    def shown(text: str) -> str:
        return inert(f"|{text}".replace("\t", "    "))[1:]

    indent = cell_len(shown(excerpt.text[: excerpt.start]))
    yield from ((f"{line:>{len(margin)}} | ", _GUTTER), (shown(excerpt.text).rstrip() + "\n", ""))
    yield from ((f"{margin} | ", _GUTTER), (" " * indent, ""))
    yield from ((inert(f"{mark * cell_len(name)} {label}"), style), ("\n", ""))
