"""Baselines: findings that a project has accepted for now."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.findings.finding import Finding

BASELINE_VERSION = 1


class Entry(NamedTuple):
    """`path` is relative to the baseline's folder. Line numbers are left out, since they move."""

    path: str
    function: str
    found: str
    fingerprint: str


class Baseline:
    """A file's entries. Equal ones count: two accepted findings do not cover a third."""

    def __init__(self, path: Path, *, may_be_missing: bool) -> None:
        self.path = path
        self._folder = os.path.realpath(path.parent)
        self.entries: Counter[Entry] = Counter()
        if may_be_missing and not path.exists():
            return
        try:
            content = json.loads(path.read_bytes())
            if (version := content["version"]) != BASELINE_VERSION:
                raise VarmisuseError(f"the baseline {path} has format version {version}; upgrade varmisuse")
            self.entries.update(Entry(*(str(row[key]) for key in Entry._fields)) for row in content["findings"])
        except FileNotFoundError as error:
            raise VarmisuseError(f"there is no baseline {path}; write it with --update-baseline") from error
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise VarmisuseError(f"cannot read the baseline {path}: {error!r}") from error

    def take(self, finding: Finding) -> bool:
        """Return whether a finding is accepted, using its entry up."""
        entry = self._entry(finding)
        self.entries[entry] -= 1
        return self.entries[entry] >= 0

    def update(self, findings: Iterable[Finding], checked: Iterable[str], scanned_folders: Iterable[str]) -> None:
        """Replace the entries of the files that were checked in full, and drop those of deleted ones."""
        replaced = set(map(self._relative, checked))
        folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in scanned_folders)
        for path in {entry.path for entry in self.entries}:
            absolute = os.path.normpath(os.path.join(self._folder, path))
            if absolute.startswith(folders) and not os.path.lexists(absolute):
                replaced.add(path)
        kept = Counter({entry: count for entry, count in self.entries.items() if entry.path not in replaced})
        self.entries = kept | Counter(map(self._entry, findings))
        rows = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in sorted(self.entries.elements()))
        try:
            with replacing(self.path) as file:
                file.write(f'{{\n  "version": {BASELINE_VERSION},\n  "findings": [{rows}\n  ]\n}}\n'.encode())
        except OSError as error:
            raise VarmisuseError(f"cannot write the baseline {self.path}: {error.strerror}") from error

    def _entry(self, finding: Finding) -> Entry:
        return Entry(self._relative(finding.path), finding.function, finding.found, finding.detail.fingerprint)

    def _relative(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self._folder).replace(os.sep, "/")
