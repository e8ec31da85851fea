"""One line for each finding."""

from typing import TextIO

from varmisuse.findings.finding import RULE, Report
from varmisuse.report.common import location
from varmisuse.report.escaping import inert


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    for finding in report.findings:
        line = f"{location(finding.path, finding)}: {RULE} {finding.message} ({finding.confidence:.2f})"
        stream.write(inert(line) + "\n")
