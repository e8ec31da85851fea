"""`--fix` and `--diff`."""

import os
import sys
from itertools import groupby

import click

from varmisuse.cli.terminal import tell
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding, Report
from varmisuse.report import write_report
from varmisuse.report.escaping import inert
from varmisuse.report.patch import patch
from varmisuse.scan.repair import fix, read_unchanged, repaired
from varmisuse.scan.run import display_path


def apply(report: Report, *, ask: bool) -> int:
    """Repair what the user agrees to, take it out of the report, and return how many that was."""
    done: set[Finding] = set()
    for path, findings in groupby(report.findings, lambda finding: finding.path):
        if chosen := [finding for finding in findings if not ask or _agrees(finding)]:
            try:
                fix(path, report.files[path], chosen)
                done.update(chosen)
            except VarmisuseError as error:
                tell(f"{path}: not fixed: {error}")
    report.findings = [finding for finding in report.findings if finding not in done]
    return len(done)


def as_patch(report: Report, data: bytes | None) -> bytes:
    """Return the repairs as one patch. `data` is standard input, if that is what was scanned."""
    patches = []
    for path, findings in groupby(report.findings, lambda finding: finding.path):
        try:
            old = read_unchanged(path, report.files[path]) if data is None else data
            patches.append(patch(display_path(os.path.realpath(path)), old, repaired(path, old, list(findings))))
        except VarmisuseError as error:
            tell(f"{path}: no patch: {error}")
    return b"".join(patches)


def _agrees(finding: Finding) -> bool:
    write_report("full", Report([finding]), sys.stderr)
    return click.confirm(inert(f"Replace `{finding.found}` with `{finding.suggested}`?"), err=True)
