"""A GitLab Code Quality report."""

from typing import TextIO

from varmisuse.findings.finding import RULE, Report
from varmisuse.report.common import hosted_message, with_identities
from varmisuse.report.escaping import inert_json


def write(report: Report, stream: TextIO) -> None:
    """Write the findings."""
    rows = [
        {
            "description": hosted_message(finding),
            "check_name": RULE,
            "fingerprint": fingerprint,
            "severity": "major" if finding.level == "high" else "minor",
            "location": {"path": path, "lines": {"begin": finding.detail.stored_line}},
        }
        for finding, path, fingerprint in with_identities(report.findings)
    ]
    stream.write(inert_json(rows))
