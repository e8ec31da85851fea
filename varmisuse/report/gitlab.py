"""A GitLab Code Quality report."""

from typing import TextIO

from varmisuse.report.common import hosted, hosted_message
from varmisuse.report.escaping import inert_json
from varmisuse.scan.results import Report


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    rows = [
        {
            "description": hosted_message(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": "major" if finding.level == "high" else "minor",
            "location": {"path": path, "lines": {"begin": finding.detail.span.stored_line}},
        }
        for finding, path, fingerprint in hosted(report.findings)
    ]
    stream.write(inert_json(rows))
