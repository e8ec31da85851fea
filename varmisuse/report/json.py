"""An array with an object for each finding."""

from typing import TextIO

from varmisuse.findings.finding import Edit, Finding
from varmisuse.report.escaping import inert_json
from varmisuse.scan.results import Report


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    stream.write(inert_json([_row(finding) for finding in report.findings]))


def _row(finding: Finding) -> dict[str, object]:
    return {
        "path": finding.path,
        **_position(finding),
        "rule": finding.rule,
        "found": finding.found,
        "suggested": finding.suggested,
        "confidence": finding.confidence,
        "level": finding.level,
        "message": finding.message,
        "function": finding.function,
        "definition": finding.definition._asdict(),
        "edits": [{**_position(edit), "text": edit.text} for edit in finding.edits],
        "reasons": finding.reasons,
    }


def _position(name: Finding | Edit) -> dict[str, int | None]:
    return {
        "cell": name.cell,
        "line": name.line,
        "column": name.column,
        "end_line": name.line,
        "end_column": name.end_column,
    }
