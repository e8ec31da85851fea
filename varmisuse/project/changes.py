"""What has changed since a git ref, by function."""

import os
from collections.abc import Iterable
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.git import GitError, git, repository_root


class Changes:
    """The files that differ from the merge base with a ref, whether committed, uncommitted or untracked."""

    def __init__(self, ref: str, paths: Iterable[str]) -> None:
        # By real path: the repository and blob of the earlier version, if there was one.
        self.files: dict[str, tuple[Path, str] | None] = {}
        roots = {path: repository_root(Path(path).resolve()) for path in paths}
        for path, root in roots.items():
            if not root:
                raise VarmisuseError(f"--changed-since needs a git repository, and {path} is not in one")
        for root in set(filter(None, roots.values())):
            self._add(root, _merge_base(root, ref))

    def _add(self, root: Path, base: str) -> None:
        fields = iter(os.fsdecode(git(root, "diff", "--raw", "-z", "-M", "--no-abbrev", base, "--")).split("\0")[:-1])
        for about in fields:
            _, _, blob, _, status = about.split()
            path = next(fields)
            if status[0] in "RC":
                path = next(fields)
            self.files[str(root / path)] = (root, blob) if blob.strip("0") else None
        for path in os.fsdecode(git(root, "ls-files", "-z", "--others", "--exclude-standard")).split("\0")[:-1]:
            self.files.setdefault(str(root / path), None)

    def earlier_version(self, path: str) -> bytes | None:
        """Return a file's content at the merge base, or None if the file is new."""
        earlier = self.files.get(os.path.realpath(path))
        if not earlier:
            return None
        root, blob = earlier
        return git(root, "cat-file", "blob", blob)


def _merge_base(root: Path, ref: str) -> str:
    is_shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    deepen = "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    try:
        commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except GitError as error:
        advice = deepen if is_shallow else "check the spelling, or fetch it with `git fetch origin`"
        raise VarmisuseError(f"git does not know the ref {ref!r}; {advice}") from error
    try:
        return git(root, "merge-base", commit, "HEAD").decode().strip()
    except GitError as error:
        advice = deepen if is_shallow else "name a branch that this one grew from"
        raise VarmisuseError(f"{ref!r} and HEAD have no commit in common; {advice}") from error
