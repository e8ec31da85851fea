"""One line for each finding."""

from typing import TextIO

from varmisuse.report.common import location, shown_confidence
from varmisuse.report.escaping import inert
from varmisuse.scan.results import Report


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    for finding in report.findings:
        line = f"{location(finding.path, finding)}: {finding.rule} {finding.message} ({shown_confidence(finding)})"
        stream.write(inert(line) + "\n")
