"""Baselines: findings, and files that cannot be checked, that a project has accepted for now."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.findings.finding import Finding, fingerprint_of
from varmisuse.findings.rules import VARIABLE_MISUSE

BASELINE_VERSION = 2  # version 1 has no `rule`, no `depth` and no `problems`
_DEFAULTS = {"rule": VARIABLE_MISUSE, "depth": "quick"}


@dataclass(frozen=True, order=True)
class Entry:
    """An accepted finding. Line numbers are left out, since they move."""

    path: str  # from the baseline's folder
    function: str
    found: str
    fingerprint: str
    rule: str = _DEFAULTS["rule"]
    depth: str = _DEFAULTS["depth"]  # of the scan that recorded it; it accepts the finding at any


@dataclass(frozen=True)
class _AcceptedProblem:
    path: str
    digest: str  # of the file's content


@dataclass
class _Content:
    findings: list[Entry]
    problems: list[_AcceptedProblem] = field(default_factory=list)


class Coverage(NamedTuple):
    """What a scan looked for in a file. It can say nothing about the entries beyond that."""

    depth: str
    rules: Collection[str]
    is_whole: bool  # False if some of the file could not be checked

    def includes(self, entry: Entry) -> bool:
        """Return whether the scan would have found an entry's finding, if it were still there."""
        return self.is_whole and entry.depth == self.depth and entry.rule in self.rules


class Match(NamedTuple):
    """A file's findings against its entries."""

    is_accepted: list[bool]  # per finding
    unused: list[Entry]


class Baseline:
    """The entries of one baseline file. Equal ones count: two accepted findings do not cover a third."""

    def __init__(self, path: Path, *, may_be_missing: bool) -> None:
        self.path = path
        self._folder = os.path.realpath(path.parent)
        content = _Content([]) if may_be_missing and not path.exists() else _read(path)
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)  # by path
        for entry in content.findings:
            self._entries[entry.path].append(entry)
        self._problems = {problem.path: problem.digest for problem in content.problems}

    def match(self, path: str, findings: Sequence[Finding], coverage: Coverage) -> Match:
        """Pair a file's findings with its entries. Of equal findings, the earlier ones are accepted first."""
        entries = self._entries.get(self._relative(path), [])
        counts = Counter(entries)
        by_name = defaultdict(list)
        by_fingerprint = defaultdict(list)
        for entry in counts:
            by_name[entry.found].append(entry)
            by_fingerprint[entry.found, entry.fingerprint].append(entry)

        def claim(twins: list[Entry]) -> bool:
            """Use an entry up. A finding that was recorded at several depths is still one finding."""
            one_of_each_depth = {entry.depth: entry for entry in twins if counts[entry] > 0}
            counts.subtract(one_of_each_depth.values())
            return bool(one_of_each_depth)

        is_accepted = [claim(by_fingerprint[finding.found, finding.fingerprint]) for finding in findings]
        for index, finding in enumerate(findings):
            if not is_accepted[index] and not coverage.is_whole:
                # A syntax error can hide the class or the function around this one, and so change its title.
                statement = finding.detail.statement
                named = by_name[finding.found]
                twins = [entry for entry in named if entry.fingerprint == fingerprint_of(entry.function, statement)]
                is_accepted[index] = claim(twins)
        return Match(is_accepted, [entry for entry in counts.elements() if coverage.includes(entry)])

    def accepts_problem(self, path: str, digest: str) -> bool:
        """Return whether a file that cannot be checked in full is accepted, as long as it has this content."""
        return self._problems.get(self._relative(path)) == digest

    def has_problem(self, path: str) -> bool:
        """Return whether a file is listed as one that cannot be checked in full."""
        return self._relative(path) in self._problems

    def deleted_files(self, folders: Iterable[str]) -> list[str]:
        """Return the absolute paths of the listed files that are no longer in some folders."""
        prefixes = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
        listed = sorted(self._entries.keys() | self._problems.keys())
        paths = [os.path.normpath(os.path.join(self._folder, path)) for path in listed]
        return [path for path in paths if path.startswith(prefixes) and not os.path.lexists(path)]

    def record(self, path: str, findings: Sequence[Finding], coverage: Coverage, problem_digest: str) -> None:
        """Accept a file as it is now, keeping the entries that the scan did not look for."""
        relative = self._relative(path)
        if coverage.is_whole:
            new = findings
        else:
            is_accepted = self.match(path, findings, coverage).is_accepted
            new = [finding for finding, is_known in zip(findings, is_accepted, strict=True) if not is_known]
        entries = [entry for entry in self._entries[relative] if not coverage.includes(entry)]
        for finding in new:
            entries.append(
                Entry(relative, finding.function, finding.found, finding.fingerprint, finding.rule, coverage.depth)
            )
        self._entries[relative] = entries
        self._problems.pop(relative, None)
        if problem_digest:
            self._problems[relative] = problem_digest

    def forget(self, path: str) -> None:
        """Drop all that is listed for a file."""
        self._entries.pop(self._relative(path), None)
        self._problems.pop(self._relative(path), None)

    def save(self) -> None:
        """Write the file, with one sorted line for each entry."""
        findings = []
        for entry in sorted(entry for entries in self._entries.values() for entry in entries):
            findings.append({key: value for key, value in asdict(entry).items() if value != _DEFAULTS.get(key)})
        problems = [{"path": path, "digest": digest} for path, digest in sorted(self._problems.items())]

        # The version is the oldest that can hold the content, so that a file does not change for nothing.
        needs_latest = bool(problems) or any(row.keys() & _DEFAULTS.keys() for row in findings)
        parts = [f'"version": {BASELINE_VERSION if needs_latest else 1}', _listing("findings", findings)]
        if problems:
            parts.append(_listing("problems", problems))
        text = "{\n  " + ",\n  ".join(parts) + "\n}\n"
        try:
            with replacing(self.path) as file:
                file.write(text.encode())
        except OSError as error:
            raise VarmisuseError(f"cannot write the baseline {self.path}: {error.strerror}") from error

    def _relative(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self._folder).replace(os.sep, "/")


def _listing(name: str, rows: list[dict[str, str]]) -> str:
    lines = ",".join(f"\n    {json.dumps(row)}" for row in rows)
    return f'"{name}": [{lines}\n  ]'


def _read(path: Path) -> _Content:
    import msgspec

    try:
        content = json.loads(path.read_bytes())
        version = msgspec.convert(content, dict).get("version")
        if isinstance(version, int) and version > BASELINE_VERSION:
            raise VarmisuseError(f"the baseline {path} has format version {version}; upgrade varmisuse")
        if version not in range(1, BASELINE_VERSION + 1):
            raise ValueError("it has no `version`")
        return msgspec.convert(content, _Content)
    except FileNotFoundError as error:
        raise VarmisuseError(f"there is no baseline {path}; write it with --update-baseline") from error
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise VarmisuseError(f"cannot read the baseline {path}: {error}") from error


def is_baseline(data: bytes) -> bool:
    """Return whether a file's content looks like a baseline of any version."""
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):  # one with a merge conflict is a baseline too
        return b'"findings"' in data[:200] and b'"version"' in data[:200]
    return isinstance(content, dict) and content.keys() >= {"version", "findings"}
