"""Workflow commands, which GitHub Actions shows as annotations."""

from typing import TextIO

from varmisuse.report.common import hosted_message, repository_paths
from varmisuse.report.escaping import inert
from varmisuse.scan.results import Report

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(report: Report, stream: TextIO) -> None:
    """Write the most confident findings first, since a step shows only ten."""
    paths = repository_paths(finding.path for finding in report.findings)
    paths |= repository_paths(problem.path for problem in report.problems)
    for finding in sorted(report.findings, key=lambda finding: -finding.confidence):
        span = finding.detail.span
        properties = {
            "title": f"varmisuse ({finding.rule})",
            "file": paths[finding.path],
            "line": span.stored_line,
            "col": span.stored_column,
            "endLine": span.stored_line,
            "endColumn": span.stored_column + len(span.text),
        }
        _command(stream, hosted_message(finding), properties)
    for problem in report.problems:
        _command(stream, problem.reason, {"title": "varmisuse (not analysed)", "file": paths[problem.path]})


def _command(stream: TextIO, message: str, properties: dict[str, object]) -> None:
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    stream.write("::" + inert(f"warning {listed}::{message.translate(_MESSAGE)}") + "\n")
