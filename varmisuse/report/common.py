"""What several formats share."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from varmisuse.digests import digest_of
from varmisuse.findings.finding import Finding
from varmisuse.git import repository_root
from varmisuse.syntax.place import Place

_HIGH_STARTS = 0.5


class Hosted(NamedTuple):
    """A finding as a code host knows it."""

    finding: Finding
    path: str  # from the top of the repository
    fingerprint: str  # which no other finding of the report has


def location(path: str, place: Place | Finding) -> str:
    """Return `path:line:column`, with the cell after the path of a notebook."""
    cell = f":cell {place.cell}" if place.cell else ""
    return f"{path}{cell}:{place.line}:{place.column}"


def shown_confidence(finding: Finding) -> str:
    """Return the confidence with two decimals, never rounded up to where `high` starts."""
    confidence = finding.confidence
    if confidence < _HIGH_STARTS:
        confidence = min(confidence, _HIGH_STARTS - 0.01)
    return f"{confidence:.2f}"


def hosted_message(finding: Finding) -> str:
    """Return the message for code hosts, which know a notebook only by the lines of its JSON."""
    cell = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    return f"{cell}{finding.message} (confidence {shown_confidence(finding)})"


def repository_paths(paths: Iterable[str]) -> dict[str, str]:
    """Return each path from the top of its repository, which is how code hosts read them."""
    here = Path.cwd()
    own_root = repository_root(here)
    result = {}
    for path in set(paths):
        absolute = Path(os.path.abspath(path))
        is_in_own = own_root is not None and absolute.is_relative_to(own_root)
        root = (own_root if is_in_own else repository_root(absolute.parent)) or here
        shown = absolute.relative_to(root) if absolute.is_relative_to(root) else absolute
        result[path] = shown.as_posix()
    return result


def hosted(findings: list[Finding]) -> Iterator[Hosted]:
    """Yield each finding as a code host knows it."""
    paths = repository_paths(finding.path for finding in findings)
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        path = paths[finding.path]
        seen[path, finding.fingerprint] += 1
        identity = (path, finding.fingerprint, seen[path, finding.fingerprint])
        yield Hosted(finding, path, digest_of(ascii(identity).encode()))
