"""`--fix` and `--diff`."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click

from varmisuse.cli.terminal import tell
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.git import repository_root
from varmisuse.report import write_report
from varmisuse.report.common import location
from varmisuse.report.escaping import inert
from varmisuse.report.patch import patch
from varmisuse.scan.repair import fix, read_unchanged, repaired
from varmisuse.scan.results import Report
from varmisuse.scan.run import display_path


def apply(report: Report, scanned: Sequence[str], *, ask: bool) -> int:
    """Repair what the user agrees to, take it out of the report, and return how many that was."""
    tree = _Tree(scanned)
    done: set[Finding] = set()
    repaired_files: dict[tuple[int, int], set[int]] = {}  # by device and inode: the offsets that were repaired
    for path, findings in _repairable(report, "not fixed"):
        try:
            tree.check_link(path)
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino)
            if status.st_nlink > 1 and identity in repaired_files:  # through another of its hard links
                done.update(finding for finding in findings if finding.detail.offset in repaired_files[identity])
                continue
            chosen = [finding for finding in findings if not ask or _agrees(finding)]
            if chosen:
                fix(path, report.files[path], chosen)
                done.update(chosen)
                repaired_files[identity] = {finding.detail.offset for finding in chosen}
        except (VarmisuseError, OSError) as error:
            tell(f"{path}: not fixed: {error}")
    report.findings = [finding for finding in report.findings if finding not in done]
    return len(done)


def as_patch(report: Report, scanned: Sequence[str], data: bytes | None) -> bytes:
    """Return the repairs as one patch. `data` is standard input, if that is what was scanned."""
    tree = _Tree(scanned)
    patches = []
    for path, findings in _repairable(report, "no patch"):
        try:
            tree.check_link(path)
            # `git apply` follows no link, and rejects a whole patch for one path that leaves the working folder.
            real_path = display_path(os.path.realpath(path))
            if real_path.startswith("../") and not path.startswith("../"):
                raise VarmisuseError(f"it leads to {real_path}, outside the working folder")
            old = read_unchanged(path, report.files[path]) if data is None else data
            patches.append(patch(real_path, old, repaired(path, old, findings)))
        except VarmisuseError as error:
            tell(f"{path}: no patch: {error}")
    return b"".join(patches)


class _Tree:
    """The places that the user asked to have scanned. No repair is made outside them."""

    def __init__(self, scanned: Sequence[str]) -> None:
        self._folders = [Path(path).resolve() for path in scanned if os.path.isdir(path)]
        self._named = {os.path.abspath(path) for path in scanned}

    def check_link(self, path: str) -> None:
        """Raise if a file is a link that leads out. One that was named may lead anywhere in the project."""
        if not os.path.islink(path):
            return
        allowed = list(self._folders)
        if os.path.abspath(path) in self._named:
            allowed.append(repository_root(Path.cwd()) or Path.cwd())
        target = Path(path).resolve()
        if not any(target.is_relative_to(folder) for folder in allowed):
            shown = display_path(str(target))
            raise VarmisuseError(f"it is a link to {shown}, outside the scanned tree; scan that file to repair it")


def _repairable(report: Report, refusal: str) -> Iterator[tuple[str, list[Finding]]]:
    """Yield each file with its findings that have edits, and say why the others have none."""
    for path, findings in groupby(report.findings, lambda finding: finding.path):
        with_edits = []
        for finding in findings:
            if finding.edits:
                with_edits.append(finding)
            else:
                tell(f"{location(path, finding)}: {refusal}: {finding.detail.objection}")
        if with_edits:
            yield path, with_edits


def _agrees(finding: Finding) -> bool:
    write_report("full", Report([finding]), sys.stderr)
    return click.confirm(inert(f"{finding.repair}?"), err=True)
