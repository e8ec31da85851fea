"""Compiler-style diagnostics."""

import os
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TextIO

from varmisuse.findings.finding import Finding, Span
from varmisuse.report.common import location, shown_confidence
from varmisuse.report.escaping import inert
from varmisuse.scan.results import Report

_GUTTER = "bold blue"
_WRONG = "bold red"
_RIGHT = "bold green"
_REASON = "bold yellow"


class _Piece(NamedTuple):
    text: str
    style: str = ""


@dataclass
class _Mark:
    """An underlined span with its label."""

    span: Span
    underline: str
    label: str
    style: str


_NEW_LINE = _Piece("\n")


def write(report: Report, stream: TextIO) -> None:
    """Write the findings, in colour on a terminal."""
    pieces = []
    for finding in report.findings:
        pieces += _diagnostic(finding)
    may_colour = stream.isatty() or os.environ.get("FORCE_COLOR") or os.environ.get("TTY_COMPATIBLE")
    if not pieces or not may_colour or os.environ.get("NO_COLOR"):
        stream.writelines(piece.text for piece in pieces)  # importing a console takes longer than checking a file
        return
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    # Segments are never read as markup, nor wrapped.
    segments = Segments(Segment(piece.text, Style.parse(piece.style)) for piece in pieces)
    Console(file=stream).print(segments, crop=False)


def _diagnostic(finding: Finding) -> list[_Piece]:
    marks = _marks(finding)
    margin = " " * len(str(max(mark.span.place.line for mark in marks)))
    pieces = [_Piece(finding.rule, _WRONG), _Piece(inert(f": {finding.message}"), "bold"), _NEW_LINE]
    pieces += [_Piece(f"{margin}--> ", _GUTTER), _Piece(inert(location(finding.path, finding))), _NEW_LINE]
    pieces += [_Piece(f"{margin} |", _GUTTER), _NEW_LINE]

    previous = None
    for (cell, line, text), on_this_line in groupby(marks, _line_of):
        if previous and (cell != previous[0] or line > previous[1] + 1):
            pieces += [_Piece("...", _GUTTER), _NEW_LINE]
        previous = (cell, line)
        pieces += [_Piece(f"{line:>{len(margin)}} | ", _GUTTER), _Piece(_shown(text).rstrip()), _NEW_LINE]
        for mark in on_this_line:
            pieces += [_Piece(f"{margin} | ", _GUTTER), *_underlined(mark, finding), _NEW_LINE]

    notes = [f"[{number}] {reason}" for number, reason in enumerate(finding.reasons, 1)]
    if finding.detail.objection:
        notes.append(f"no edit is offered: {finding.detail.objection}")
    level = f" ({finding.level})" if finding.level else ""
    notes.append(f"confidence {shown_confidence(finding)}{level}")
    for note in notes:
        pieces += [_Piece(f"{margin} = ", _GUTTER), _Piece(inert(note)), _NEW_LINE]
    return [*pieces, _NEW_LINE]


def _marks(finding: Finding) -> list[_Mark]:
    """Return the marks in order of line. A span is marked once, with the numbers of the reasons that it shows."""
    own = finding.detail.span
    marks = {own: _Mark(own, "^", f"did you mean `{finding.suggested}`?", _WRONG)}
    for span, label, reason in finding.related:
        if reason is None:
            marks.setdefault(span, _Mark(span, "-", label, _RIGHT))
        elif span in marks:
            marks[span].label += f" [{reason}]"
        else:
            marks[span] = _Mark(span, "-", f"[{reason}]", _REASON)
    return sorted(marks.values(), key=_line_of)


def _line_of(mark: _Mark) -> tuple[int, int, str]:
    place = mark.span.place
    return place.cell or 0, place.line, mark.span.excerpt.text


def _underlined(mark: _Mark, finding: Finding) -> list[_Piece]:
    from rich.cells import cell_len

    text, start = mark.span.excerpt
    indent = cell_len(_shown(text[:start]))
    width = cell_len(_shown(text[start : start + len(mark.span.text)]))
    cell = mark.span.place.cell
    elsewhere = f", in cell {cell}" if cell != finding.cell else ""
    return [_Piece(" " * indent), _Piece(inert(f"{mark.underline * width} {mark.label}{elsewhere}"), mark.style)]


def _shown(text: str) -> str:
    """Return source as it is printed. It stands after the gutter, so it cannot start a workflow command."""
    return inert(f"|{text}".replace("\t", "    ")).removeprefix("|")
