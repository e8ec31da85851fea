"""Deciding, one step down at a time, what is left out: the defaults, `exclude`, and git's ignore rules.

A walk and a question about one path take the same steps, so they agree.
"""

import os
from pathlib import Path
from typing import NamedTuple

from varmisuse.git import repository_root
from varmisuse.project.config import Configuration
from varmisuse.project.defaults import default_for_file, default_for_folder
from varmisuse.project.gitignore import IgnoreFile, read_ignore_file
from varmisuse.project.patterns import Matcher, is_matched, matcher_of
from varmisuse.project.repository import Repository
from varmisuse.project.skip import Skip

_EXCLUDED = Skip("excluded", "it is excluded by `exclude` or `extend-exclude`")
_IGNORED = Skip("ignored", "it is ignored by git")


class Folder(NamedTuple):
    """A folder that is looked into, with all that reaches its entries from above."""

    path: str
    real: str  # the same without links, as git knows it
    repository: Repository | None
    excludes: tuple[Matcher, ...]  # most binding first
    ignores: tuple[IgnoreFile, ...] | None  # likewise; None where ignore files do not count
    asked_for: str | None  # the folder that the user named, which no pattern may exclude
    unless_tracked: Skip | None = None  # what becomes of the files here that git does not track

    def tracks(self, name: str) -> bool:
        """Return whether git tracks a file or a submodule in this folder."""
        return self.repository is not None and self.repository.tracks(os.path.join(self.real, name))

    def tracked_in(self, name: str) -> list[str]:
        """Return what git tracks anywhere in a subfolder, as paths from there."""
        return self.repository.tracked_in(os.path.join(self.real, name)) if self.repository else []

    def ignores_entry(self, name: str, is_folder: bool) -> bool:
        """Return whether ignore files match an entry, or a folder above it."""
        if self.unless_tracked == _IGNORED:
            return True
        return is_matched(self.ignores or (), os.path.join(self.real, name), is_folder)


class Exclusions:
    """The rules of one search."""

    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._repositories: dict[str, Repository] = {}
        self._doubts: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        """A line for each repository where something was left out that git might have been tracking."""
        return [f"files that git tracks may have been left out: {failure}" for failure in self._doubts.values()]

    def start(self, path: str, *, is_asked_for: bool, use_ignores: bool) -> Folder:
        """Return the folder at an absolute path, whether or not a rule leaves it out."""
        return self._afresh(path, path if is_asked_for else None, use_ignores)

    def enter(self, parent: Folder, name: str) -> Folder | Skip:
        """Return a subfolder, or why nothing in it is checked."""
        path = os.path.join(parent.path, name)
        default = default_for_folder(path)
        is_certain = default is not None and not default.spares_tracked
        if default and is_certain and default.skip.kind == "environment":
            return default.skip
        if is_matched(parent.excludes, path, is_folder=True):
            return _EXCLUDED
        is_ignored = parent.ignores_entry(name, is_folder=True)
        if is_ignored and not self._holds_tracked(parent, name):
            return _IGNORED
        if default and is_certain:
            return default.skip

        if os.path.exists(f"{path}/.git") or os.path.islink(path):
            is_own_work = not parent.unless_tracked or parent.tracks(name)  # and not a clone that a build made
            if is_own_work:
                return self._afresh(path, parent.asked_for, parent.ignores is not None)
        unless_tracked = parent.unless_tracked
        if is_ignored:
            unless_tracked = _IGNORED
        elif default:
            unless_tracked = default.skip
        if unless_tracked and not self._holds_tracked(parent, name):
            return unless_tracked
        folder = parent._replace(path=path, real=os.path.join(parent.real, name), unless_tracked=unless_tracked)
        return self._with_own_rules(folder)

    def why_not(self, folder: Folder, name: str) -> Skip | None:
        """Return why a file in a folder is not checked, or None if it is."""
        if is_matched(folder.excludes, os.path.join(folder.path, name), is_folder=False):
            return _EXCLUDED
        default = default_for_file(name)
        skip = default.skip if default else folder.unless_tracked
        # Asking the index is far quicker than matching patterns, but it is not read without need.
        if (skip or folder.ignores) and folder.tracks(name):
            return default.skip if default and not default.spares_tracked else None
        if folder.ignores_entry(name, is_folder=False):
            skip = _IGNORED
        if skip:
            self._note_doubt(folder)
        return skip

    def _holds_tracked(self, parent: Folder, name: str) -> bool:
        holds_tracked = parent.tracks(name) or bool(parent.tracked_in(name))
        self._note_doubt(parent)
        return holds_tracked

    def _note_doubt(self, folder: Folder) -> None:
        if folder.repository and folder.repository.failure:
            self._doubts[folder.repository.root] = folder.repository.failure

    def _afresh(self, path: str, asked_for: str | None, use_ignores: bool) -> Folder:
        """Return a folder that takes nothing from the one above it: a start, a repository's top, or a link."""
        real = os.path.realpath(path)
        root = repository_root(Path(real))
        repository = self._repositories.setdefault(str(root), Repository(str(root))) if root else None
        ignores = None
        if use_ignores:
            inherited = repository.inherited_ignores(real) if repository else ()
            ignores = tuple(rules.sparing(real) for rules in inherited)
        return self._with_own_rules(Folder(path, real, repository, (), ignores, asked_for))

    def _with_own_rules(self, folder: Folder) -> Folder:
        ignores = folder.ignores
        if ignores is not None:
            ignores_case = folder.repository is not None and folder.repository.ignores_case
            ignores = read_ignore_file(Path(folder.real, ".gitignore"), folder.real, ignores_case) + ignores
        return folder._replace(ignores=ignores, excludes=self._excludes(folder))

    def _excludes(self, folder: Folder) -> tuple[Matcher, ...]:
        settings = self._configuration.at(folder.path)
        matchers = []
        for patterns in filter(None, (settings.exclude, *settings.extend_exclude)):
            matcher = matcher_of(patterns)
            if folder.asked_for and not Path(matcher.folder).is_relative_to(folder.asked_for):
                matcher = matcher.sparing(folder.asked_for)
            matchers.append(matcher)
        return tuple(reversed(matchers))
