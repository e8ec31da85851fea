"""`--show-files`: what happens to each file, and why."""

from typing import NamedTuple, TextIO

from varmisuse.report.escaping import inert, inert_json
from varmisuse.scan.results import Report


class _Row(NamedTuple):
    path: str  # a folder's ends in `/`
    status: str  # "checked", "problem", or the kind of skip
    reason: str


def write_listing(report: Report, stream: TextIO, *, as_json: bool) -> None:
    """Write a line or an object for each file, in order of path."""
    rows = [_Row(path, "checked", "") for path in report.files]
    rows += [_Row(problem.path, "problem", problem.reason) for problem in report.problems]
    for path, skip in report.skipped.items():
        rows.append(_Row(f"{path}/" if skip.is_folder else path, skip.kind, skip.reason))
    rows.sort()

    if as_json:
        stream.write(inert_json([row._asdict() for row in rows]))
        return
    for path, status, reason in rows:
        fate = "checked" if status == "checked" else f"skipped ({status}): {reason}"
        stream.write(inert(f"{path}: {fate}") + "\n")
