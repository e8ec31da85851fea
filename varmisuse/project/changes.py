"""Which files have changed since a git ref, and what they held then."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.git import GitError, git, repository_root, split_fields

_DEEPEN = "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class _Blob(NamedTuple):
    repository: Path
    name: str


class Changes:
    """The files that differ from the merge base with a ref, whether committed, uncommitted or untracked."""

    def __init__(self, ref: str, paths: Iterable[str]) -> None:
        self.files: dict[str, _Blob | None] = {}  # by real path, the earlier version if there was one
        roots = set()
        for path in paths:
            root = repository_root(Path(path).resolve())
            if not root:
                raise VarmisuseError(f"--changed-since needs a git repository, and {path} is not in one")
            roots.add(root)
        for root in roots:
            self._add_tracked(root, _merge_base(root, ref))
            for path in split_fields(git(root, "ls-files", "-z", "--others", "--exclude-standard")):
                self.files.setdefault(str(root / path), None)

    def _add_tracked(self, root: Path, base: str) -> None:
        fields = iter(split_fields(git(root, "diff", "--raw", "-z", "-M", "--no-abbrev", base, "--")))
        for about in fields:
            _old_mode, _new_mode, old_blob, _new_blob, status = about.split()
            path = next(fields)
            is_renamed = status[0] in "RC"
            if is_renamed:
                path = next(fields)
            is_new = not old_blob.strip("0")
            self.files[str(root / path)] = None if is_new else _Blob(root, old_blob)

    def earlier_version(self, path: str) -> bytes | None:
        """Return a file's content at the merge base, or None if the file is new."""
        blob = self.files.get(os.path.realpath(path))
        return git(blob.repository, "cat-file", "blob", blob.name) if blob else None


def _merge_base(root: Path, ref: str) -> str:
    try:
        commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except GitError as error:
        advice = _DEEPEN if _is_shallow(root) else "check the spelling, or fetch it with `git fetch origin`"
        raise VarmisuseError(f"git does not know the ref {ref!r}; {advice}") from error
    try:
        return git(root, "merge-base", commit, "HEAD").decode().strip()
    except GitError as error:
        advice = _DEEPEN if _is_shallow(root) else "name a branch that this one grew from"
        raise VarmisuseError(f"{ref!r} and HEAD have no commit in common; {advice}") from error


def _is_shallow(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
