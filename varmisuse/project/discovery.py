"""Finding the files to check."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.git import repository_root
from varmisuse.project.config import Configuration, Settings
from varmisuse.project.ignoring import (
    Rules,
    exclude_rules,
    ignore_file,
    inherited_ignore_files,
    is_excluded_by_default,
    is_ignored,
)
from varmisuse.syntax.languages import language_by_name, language_by_shebang


class Target(NamedTuple):
    """A file to check, by absolute path."""

    path: str
    settings: Settings
    is_named: bool  # by the user, which overrides every exclusion


class Discovery:
    """One search. `unreadable` collects the folders that it could not list."""

    def __init__(self, configuration: Configuration, force_exclude: bool, only: Collection[str] | None = None) -> None:
        """`only` narrows the search to some real paths, without walking the rest."""
        self.configuration, self.force_exclude = configuration, force_exclude
        self.unreadable: dict[str, str] = {}
        self._only = None if only is None else {str(p) for path in map(Path, only) for p in (path, *path.parents)}
        self._excludes: dict[object, Rules] = {}

    def find(self, paths: Iterable[str]) -> list[Target]:
        """Return each file once, however many names lead to it, in order of path."""
        targets = [target for path in paths for target in self._expand(path)]
        # A file's own name beats a link to it, whatever the order of the arguments.
        targets.sort(key=lambda t: (not t.is_named, os.path.islink(t.path), t.path), reverse=True)
        real_folders = {folder: os.path.realpath(folder) for folder in {os.path.dirname(t.path) for t in targets}}

        def real(path: str) -> object:
            folder, name = os.path.split(path)
            return os.path.split(os.path.realpath(path)) if os.path.islink(path) else (real_folders[folder], name)

        return sorted({real(target.path): target for target in targets}.values(), key=lambda target: target.path)

    def named(self, path: str) -> Iterator[Target]:
        """Yield the target for an absolute path that the user gave, unless exclusions are forced and one applies."""
        if not (self.force_exclude and self._is_excluded_on_the_way(path, False)):
            yield Target(path, self.configuration.at(os.path.dirname(path)), not self.force_exclude)

    def _expand(self, given: str) -> Iterator[Target]:
        path = os.path.abspath(given)
        if not given or not os.path.exists(path):
            raise VarmisuseError(f"no such file or folder: {given}")
        if os.path.isdir(path):
            if not (self.force_exclude and self._is_excluded_on_the_way(path, True)):
                yield from self._walk(path)
        elif os.path.isfile(path) and self._is_wanted(path):
            yield from self.named(path)

    def _is_wanted(self, path: str) -> bool:
        return self._only is None or os.path.realpath(path) in self._only

    def _exclude(self, settings: Settings) -> Rules:
        if settings.exclude not in self._excludes:
            self._excludes[settings.exclude] = exclude_rules(*settings.exclude or ("", ()))
        return self._excludes[settings.exclude]

    def _is_excluded_on_the_way(self, path: str, is_folder: bool) -> bool:
        """Look at every folder between the project's top and the path, as a walk from there would have."""
        top = repository_root(Path(path).parent) or Path.cwd()
        steps = [(str(parent), True) for parent in Path(path).parents if top in parent.parents]
        return any(
            is_excluded_by_default(*step)
            or self._exclude(self.configuration.at(os.path.dirname(step[0]))).verdict(*step)
            for step in (*steps, (path, is_folder))
        )

    def _walk(self, start: str) -> Iterator[Target]:
        stack = [(start, tuple(rules.sparing(start) for rules in inherited_ignore_files(start)))]
        while stack:
            folder, ignores = stack.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self.unreadable[folder] = f"cannot be listed: {error.strerror}"
                continue
            if ".git" in entries and folder != start:
                ignores = inherited_ignore_files(folder)
            if ".gitignore" in entries:
                ignores = ignore_file(folder) + ignores
            settings = self.configuration.at(folder)
            exclude = self._exclude(settings)
            if not exclude.folder.startswith(os.path.join(start, "")) and exclude.folder != start:
                exclude = exclude.sparing(start)
            for entry in entries.values():
                path, is_folder = entry.path, entry.is_dir(follow_symlinks=False)
                if (
                    self._is_wanted(path)
                    and (is_folder or _may_be_source(path))
                    and not is_excluded_by_default(path, is_folder)
                    and not exclude.verdict(path, is_folder)
                    and not is_ignored(ignores, path, is_folder)
                ):
                    if is_folder:
                        stack.append((path, ignores))
                    else:
                        yield Target(path, settings, False)


def _may_be_source(path: str) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".ipynb" or language_by_name(path):
        return os.path.isfile(path) or not os.path.exists(path)  # a dangling link is reported when it is read
    if suffix or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return language_by_shebang(file.read(256)) is not None
    except OSError:
        return False
