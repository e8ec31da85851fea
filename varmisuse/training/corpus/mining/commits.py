"""Mining's first pass: the changes to files that are small enough to be the fix of one name."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from varmisuse.git import git, split_fields
from varmisuse.training.corpus.files import LARGEST_FILE, PathFilter
from varmisuse.training.corpus.objects import blob_sizes

MOST_FILES = 6  # in a commit
MOST_SOURCE_FILES = 3
MOST_BYTES_GROWN = 200
_NOT_A_FIX = re.compile(r"renam|refactor|clean ?-?up|revert|simplif|readab|cosmetic|style|\bnits?\b|tidy", re.I)
_SAYS_FIX = re.compile(r"fix|bug|typo|wrong|correct|mistake|oops|crash", re.IGNORECASE)


class FileChange(NamedTuple):
    """One file's change in one commit."""

    parent: str
    commit: str
    subject: str
    path: str
    status: str  # git's letter; M is for a file that was modified
    old_blob: str
    new_blob: str


def says_fix(subject: str) -> bool:
    """Return whether a commit's subject has a word like "fix"."""
    return bool(_SAYS_FIX.search(subject))


def small_changes(clone: Path, wanted: PathFilter, *, only_if_says_fix: bool) -> list[FileChange]:
    """Return the small changes to wanted files, on every ref of the clone. Of equal ones, the oldest stands."""
    by_blobs = {}
    for changes in _commits(clone, only_if_says_fix):
        for change in _if_small(changes, wanted):
            by_blobs[change.old_blob, change.new_blob] = change

    blobs: set[str] = set()
    for both in by_blobs:
        blobs.update(both)
    sizes = blob_sizes(clone, blobs)
    small = []
    for change in by_blobs.values():
        old_size = sizes.get(change.old_blob, 0)
        new_size = sizes.get(change.new_blob, 0)
        if 0 < old_size <= LARGEST_FILE and abs(new_size - old_size) <= MOST_BYTES_GROWN:
            small.append(change)
    # Versions of one file are deltas of each other, so reading them together hits git's cache.
    return sorted(small, key=lambda change: change.path)


def _commits(clone: Path, only_if_says_fix: bool) -> Iterator[list[FileChange]]:
    """Yield the changes of each commit that has one parent, newest first."""
    # Under -z, paths come as they are. Otherwise git quotes those that are not plain ASCII.
    options = ["--all", "--min-parents=1", "--no-merges", "--raw", "--no-renames", "--no-abbrev", "-z"]
    if only_if_says_fix:
        options += ["--extended-regexp", "--regexp-ignore-case", f"--grep={_SAYS_FIX.pattern}"]
    fields = iter(split_fields(git(clone, "log", *options, "--format=%P %H %s")))
    parent = commit = subject = ""
    changes: list[FileChange] = []
    for field in fields:
        if field.lstrip("\n").startswith(":"):  # the next field is the path
            _old_mode, _new_mode, old_blob, new_blob, status = field.split()
            changes.append(FileChange(parent, commit, subject, next(fields), status, old_blob, new_blob))
        else:
            yield changes
            changes = []
            parent, commit, subject = field.split(" ", 2)
    yield changes


def _if_small(changes: list[FileChange], wanted: PathFilter) -> list[FileChange]:
    """Return a commit's modifications of wanted files, unless it is large or calls itself a clean-up."""
    if not 0 < len(changes) <= MOST_FILES or _NOT_A_FIX.search(changes[0].subject):
        return []
    of_sources = [change for change in changes if wanted(change.path)]
    if len(of_sources) > MOST_SOURCE_FILES:
        return []
    return [change for change in of_sources if change.status == "M"]
