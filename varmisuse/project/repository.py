"""What git tracks and ignores in one work tree. Git is asked only when an answer is first needed."""

import os
import unicodedata
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from varmisuse.git import GitError, git, git_settings, split_fields
from varmisuse.project.gitignore import IgnoreFile, read_ignore_file

_FALSE = ("false", "no", "off", "0", "")


class Repository:
    """A work tree. All paths are absolute and lead through no link. If git fails, nothing counts as tracked."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.failure: str | None = None  # why git could not list the tracked files
        self._prefix = os.path.join(root, "")

    def tracks(self, path: str) -> bool:
        """Return whether a file or a submodule is in the index."""
        return self._key(path.removeprefix(self._prefix)) in self._tracked

    def tracked_in(self, folder: str) -> list[str]:
        """Return the tracked files and submodules anywhere in a folder, as paths from it."""
        relative = folder.removeprefix(self._prefix)
        key = self._key(relative)
        start = bisect_left(self._sorted_keys, key + "/")
        end = bisect_left(self._sorted_keys, key + "0")  # the character after "/"
        depth = key.count("/") + 1
        return [self._tracked[key].split("/", depth)[-1] for key in self._sorted_keys[start:end]]

    def inherited_ignores(self, folder: str) -> tuple[IgnoreFile, ...]:
        """Return the ignore files that reach a folder from above, most binding first."""
        files: tuple[IgnoreFile, ...] = ()
        for parent in Path(folder).parents:
            if parent.is_relative_to(self.root):
                files += read_ignore_file(parent / ".gitignore", str(parent), self.ignores_case)
        return files + self._general_ignores

    @cached_property
    def ignores_case(self) -> bool:
        """Whether `A.py` and `a.py` are one name here."""
        return self._is_on("core.ignorecase")

    @cached_property
    def _composes_accents(self) -> bool:
        return self._is_on("core.precomposeunicode")

    @cached_property
    def _general_ignores(self) -> tuple[IgnoreFile, ...]:
        root = Path(self.root)
        local = root / ".git/info/exclude"
        if not (root / ".git").is_dir():  # a submodule or a linked worktree
            with suppress(GitError):
                local = root / os.fsdecode(git(root, "rev-parse", "--git-path", "info/exclude")).rstrip("\n")
        usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
        personal = root / os.path.expanduser(self._settings.get("core.excludesfile", usual))
        local_rules = read_ignore_file(local, self.root, self.ignores_case)
        return local_rules + read_ignore_file(personal, self.root, self.ignores_case)

    @cached_property
    def _settings(self) -> dict[str, str]:
        try:
            return {setting.key: setting.value for setting in git_settings(Path(self.root))}
        except GitError:
            return {}

    @cached_property
    def _tracked(self) -> dict[str, str]:
        """Each tracked path from the root, by its key."""
        try:
            names = split_fields(git(Path(self.root), "ls-files", "-z"))
        except GitError as error:
            self.failure = str(error)
            return {}
        return {self._key(name): name for name in names}

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._tracked)

    def _is_on(self, key: str) -> bool:
        return self._settings.get(key, "").lower() not in _FALSE

    def _key(self, relative: str) -> str:
        """Return one spelling for all the names that git takes for the same."""
        key = relative.replace(os.sep, "/")
        if self._composes_accents:
            key = unicodedata.normalize("NFC", key)
        return key.lower() if self.ignores_case else key
