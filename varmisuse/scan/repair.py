"""Applying findings to a file's bytes, changing nothing but the names."""

import os
from collections.abc import Sequence
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.findings.edits import Edit, apply_edits
from varmisuse.findings.finding import Finding
from varmisuse.scan.outcome import Task, digest_of
from varmisuse.syntax.place import Place


def read_unchanged(path: str, digest: str) -> bytes:
    """Return a file's content, if it is still what was scanned."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise VarmisuseError(f"it cannot be read: {error.strerror}") from error
    if digest_of(data) != digest:
        raise VarmisuseError("it has changed since it was scanned")
    return data


def repaired(path: str, data: bytes, findings: Sequence[Finding]) -> bytes:
    """Return the content with the suggestions in place. Raises if the result cannot be confirmed."""
    from varmisuse.scan.check import open_document

    task = Task(path, (), True)
    before = open_document(task, data)
    assert before is not None
    edits = (
        Edit(f.detail.stored_line, f.detail.stored_column, f.found, f.suggested, f.detail.is_shorthand)
        for f in findings
    )
    result = apply_edits(data, "utf-8" if task.is_notebook else before.language.encoding(data), edits)

    after = open_document(task, result)
    if after and after.language.confirm_reads:
        pairs = enumerate(zip(before.text.split("\n"), after.text.split("\n"), strict=True), 1)
        changed = {after.place(line, 0): line for line, (old_line, new_line) in pairs if old_line != new_line}
        after.language.confirm_reads(after.text, {(changed[Place(f.line, 0, f.cell)], f.suggested) for f in findings})
    return result


def fix(path: str, digest: str, findings: Sequence[Finding]) -> None:
    """Rewrite a file atomically, or raise and leave it alone."""
    result = repaired(path, read_unchanged(path, digest), findings)
    if not os.access(path, os.W_OK):
        raise VarmisuseError("it is read-only")
    try:
        with replacing(Path(path)) as file:
            file.write(result)
            read_unchanged(path, digest)  # confirming a large file takes seconds
    except OSError as error:
        raise VarmisuseError(f"it cannot be written: {error.strerror}") from error
