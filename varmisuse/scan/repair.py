"""Making the edits of findings in a file's bytes, changing nothing else."""

import os
from collections.abc import Sequence
from pathlib import Path

from varmisuse.digests import digest_of
from varmisuse.errors import VarmisuseError
from varmisuse.files import rewrite
from varmisuse.findings.edits import Replacement, apply_replacements
from varmisuse.findings.finding import Finding
from varmisuse.findings.rules import VARIABLE_MISUSE
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.opening import open_document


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
    """Return the content with all the findings' edits made. Raises if the result cannot be confirmed."""
    before = open_document(path, data)
    assert before is not None
    replacements = []
    for finding in findings:
        for span, text in finding.edits:
            replacements.append(Replacement(span.stored_line, span.stored_column, span.text, text))
    result = apply_replacements(data, before.encoding, replacements)

    after = open_document(path, result)
    if after and after.language.confirm_reads:
        after.language.confirm_reads(after.sound_text(), _new_reads(before, after, findings))
    return result


def fix(path: str, digest: str, findings: Sequence[Finding]) -> None:
    """Rewrite a file, or raise and leave it alone."""
    old = read_unchanged(path, digest)
    if not os.access(path, os.W_OK):
        raise VarmisuseError("it is read-only")
    rewrite(Path(path), old, repaired(path, old, findings))


def _new_reads(before: Document, after: Document, findings: Sequence[Finding]) -> set[tuple[int, str]]:
    """Return the variables that the repairs read, each with its line in the whole text."""
    changed_lines = {}  # by the cell and the line that users know
    line_pairs = zip(before.sound_text().split("\n"), after.sound_text().split("\n"), strict=True)
    for line, (old, new) in enumerate(line_pairs, 1):
        if old != new:
            place = after.place(line, 1)
            changed_lines[place.cell, place.line] = line
    reads = set()
    for finding in findings:
        line_in_text = changed_lines.get((finding.cell, finding.line))  # a notebook's broken cell is not in the text
        if finding.rule == VARIABLE_MISUSE and line_in_text:
            reads.add((line_in_text, finding.suggested))
    return reads
