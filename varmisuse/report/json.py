"""An array with an object for each finding."""

from typing import TextIO

from varmisuse.findings.finding import RULE, Report
from varmisuse.report.escaping import inert_json


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    rows = [
        {
            "path": finding.path,
            "cell": finding.cell,
            "line": finding.line,
            "column": finding.column,
            "end_line": finding.line,
            "end_column": finding.end_column,
            "rule": RULE,
            "found": finding.found,
            "suggested": finding.suggested,
            "confidence": finding.confidence,
            "level": finding.level,
            "message": finding.message,
            "function": finding.function,
            "definition": finding.definition._asdict(),
        }
        for finding in report.findings
    ]
    stream.write(inert_json(rows))
