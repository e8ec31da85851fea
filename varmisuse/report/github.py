"""Workflow commands, which GitHub Actions shows as annotations."""

from typing import TextIO

from varmisuse.findings.finding import RULE, Report
from varmisuse.report.common import hosted_message, repository_paths
from varmisuse.report.escaping import inert

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(report: Report, stream: TextIO) -> None:
    """Write the most confident findings first, since a step shows only ten."""
    paths = repository_paths([*(f.path for f in report.findings), *(p.path for p in report.problems)])
    for finding in sorted(report.findings, key=lambda f: -f.confidence):
        line, column = finding.detail.stored_line, finding.detail.stored_column
        place = {"line": line, "col": column, "endLine": line, "endColumn": column + len(finding.found)}
        _command(stream, hosted_message(finding), title=f"varmisuse ({RULE})", file=paths[finding.path], **place)
    for problem in report.problems:
        _command(stream, problem.reason, title="varmisuse (not analysed)", file=paths[problem.path])


def _command(stream: TextIO, message: str, **properties: object) -> None:
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    stream.write("::" + inert(f"warning {listed}::{message.translate(_MESSAGE)}") + "\n")
