"""Reaching one path from the top of its project, as a walk from there would, without listing any folder."""

import os
from pathlib import Path

from varmisuse.git import repository_root
from varmisuse.project import foreign
from varmisuse.project.exclusions import Exclusions, Folder
from varmisuse.project.skip import Skip


class Descent:
    """Remembers each folder on the way, since a hook may name thousands of files."""

    def __init__(self, exclusions: Exclusions, *, use_ignores: bool) -> None:
        self._exclusions = exclusions
        self._use_ignores = use_ignores
        self._reached: dict[str, Folder | Skip] = {}

    def why_not(self, path: str) -> Skip | None:
        """Return why the file at an absolute path would be left out."""
        parent, name = os.path.split(path)
        folder = self.reach(parent)
        return folder if isinstance(folder, Skip) else self._exclusions.why_not(folder, name)

    def reach(self, path: str) -> Folder | Skip:
        """Return the folder at an absolute path, or why a walk would not get into it."""
        if path not in self._reached:
            top = self._top(Path(path))
            folder: Folder | Skip = self._start(top)
            for name in Path(path).relative_to(top).parts:
                if isinstance(folder, Folder):
                    folder = self._exclusions.enter(folder, name)
            self._reached[path] = folder
        return self._reached[path]

    def _start(self, top: Path) -> Folder:
        return self._exclusions.start(str(top), is_asked_for=False, use_ignores=self._use_ignores)

    def _top(self, folder: Path) -> Path:
        """Return where the project begins. The names of the folders above that say nothing about its code."""
        here = Path.cwd()
        top = repository_root(folder)
        if top is None:
            return here if folder.is_relative_to(here) else _above_installed_packages(folder)
        # Seen from outside, a submodule is part of the repository that holds it.
        while not here.is_relative_to(top):
            outer = repository_root(top.parent)
            if outer is None or not self._start(outer).tracks(str(top.relative_to(outer))):
                break
            top = outer
        return top


def _above_installed_packages(folder: Path) -> Path:
    """Without a project to go by, only a name like `site-packages` is sure to mean what it says."""
    for ancestor in (folder, *folder.parents):
        if foreign.INSTALLED.covers(ancestor.name + "/"):
            return ancestor.parent
    return folder
