"""What several formats share."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from varmisuse.findings.finding import Finding
from varmisuse.git import repository_root
from varmisuse.syntax.place import Place


def location(path: str, place: Place | Finding) -> str:
    """Return `path:line:column`, with the cell after the path of a notebook."""
    return f"{path}{f':cell {place.cell}' if place.cell else ''}:{place.line}:{place.column}"


def hosted_message(finding: Finding) -> str:
    """Return the message for code hosts, which know a notebook only by the lines of its JSON."""
    cell = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    return f"{cell}{finding.message} (confidence {finding.confidence:.2f})"


def repository_paths(paths: Iterable[str]) -> dict[str, str]:
    """Return each path from the top of its repository, which is how code hosts read them."""
    here = Path.cwd()
    own = repository_root(here)
    result = {}
    for path in set(paths):
        absolute = Path(os.path.abspath(path))
        root = own if own and absolute.is_relative_to(own) else repository_root(absolute.parent) or here
        result[path] = (absolute.relative_to(root) if absolute.is_relative_to(root) else absolute).as_posix()
    return result


def with_identities(findings: list[Finding]) -> Iterator[tuple[Finding, str, str]]:
    """Yield each finding with its repository path and a fingerprint that no other one has."""
    paths = repository_paths(finding.path for finding in findings)
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        key = (paths[finding.path], finding.detail.fingerprint)
        seen[key] += 1
        yield finding, key[0], hashlib.sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32]
