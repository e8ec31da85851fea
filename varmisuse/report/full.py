"""Compiler-style diagnostics."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from varmisuse.findings.finding import RULE, Excerpt, Finding, Report
from varmisuse.report.common import location
from varmisuse.report.escaping import inert

_GUTTER, _WRONG, _RIGHT = "bold blue", "bold red", "bold green"
_Segments = Iterator[tuple[str, str]]


def write(report: Report, stream: TextIO) -> None:
    """Write the findings, in colour on a terminal."""
    segments = [segment for finding in report.findings for segment in _diagnostic(finding)]
    may_colour = stream.isatty() or os.environ.get("FORCE_COLOR") or os.environ.get("TTY_COMPATIBLE")
    if not segments or not may_colour or os.environ.get("NO_COLOR"):
        stream.writelines(text for text, _ in segments)  # importing a console takes longer than checking a file
        return
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    # Segments are never read as markup, nor wrapped.
    Console(file=stream).print(Segments(Segment(text, Style.parse(style)) for text, style in segments), crop=False)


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
