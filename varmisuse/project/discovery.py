"""Finding the files to check, and keeping a record of what is left out and why."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.project import foreign
from varmisuse.project.config import Configuration, Settings
from varmisuse.project.defaults import default_for_folder
from varmisuse.project.descent import Descent
from varmisuse.project.entries import LINK_TO_FOLDER, NO_LANGUAGE, NOT_A_FILE, Selection, is_script, why_not_source
from varmisuse.project.exclusions import Exclusions, Folder
from varmisuse.project.skip import COUNTED_KINDS, Skip
from varmisuse.syntax.embedded.kinds import has_supported_suffix

__all__ = ["Discovery", "Skip", "Target"]


class Target(NamedTuple):
    """A file to check, by absolute path."""

    path: str
    settings: Settings
    is_named: bool  # by the user, which overrides every exclusion


class Discovery:
    """One search. It remembers what git and the ignore files said, so make a new one to see a change."""

    def __init__(
        self,
        configuration: Configuration,
        force_exclude: bool = False,
        only: Collection[str] | None = None,
        *,
        list_all: bool = False,
    ) -> None:
        """`only` narrows the search to some real paths, without walking the rest.

        `list_all` records each file that is left out, of any language. Only environments are then left as folders.
        """
        self.configuration = configuration
        self.force_exclude = force_exclude
        self.skipped: dict[str, Skip] = {}  # by absolute path
        self.unreadable: dict[str, str] = {}  # folders that could not be listed, with the cause
        self._list_all = list_all
        self._selection = Selection(only)
        self._exclusions = Exclusions(configuration)
        self._forced = Descent(self._exclusions, use_ignores=False)
        self._as_walked = Descent(self._exclusions, use_ignores=True)

    @property
    def warnings(self) -> list[str]:
        """What kept the search from being sure of its result."""
        return self._exclusions.warnings

    def find(self, paths: Iterable[str]) -> list[Target]:
        """Return each file once, however many names lead to it, in order of path."""
        targets: list[Target] = []
        for path in paths:
            targets += self._expand(path)
        for target in targets:  # one path may leave out what another names
            self.skipped.pop(target.path, None)
        return sorted(self._without_aliases(targets), key=lambda target: target.path)

    def target_for(self, path: str) -> Target | None:
        """Return the target for an absolute path that the user gave, unless exclusions are forced and one applies."""
        skip = self._forced.why_not(path) if self.force_exclude else None
        if skip:
            self._record(path, skip._replace(is_named=True))
            return None
        return Target(path, self.configuration.for_file(path), is_named=not self.force_exclude)

    def why_skipped(self, path: str) -> Skip | None:
        """Return why a scan of its project would leave out an absolute path, which need not exist.

        The content plays no part, so a name without a suffix passes: it may be a script's.
        """
        has_suffix = bool(os.path.splitext(path)[1])
        if has_suffix and not has_supported_suffix(path):
            return NO_LANGUAGE
        return self._as_walked.why_not(path)

    def _expand(self, given: str) -> Iterator[Target]:
        path = os.path.abspath(given)
        if not given or not os.path.exists(path):
            raise VarmisuseError(f"no such file or folder: {given}")
        if os.path.isdir(path):
            yield from self._named_folder(path)
        elif not self._selection.holds(path):
            return
        elif not os.path.isfile(path):
            self._record(path, NOT_A_FILE._replace(is_named=True))
        elif not has_supported_suffix(path) and not is_script(path, if_unreadable=True):
            self._record(path, NO_LANGUAGE._replace(is_named=True))
        elif target := self.target_for(path):
            yield target

    def _named_folder(self, path: str) -> Iterator[Target]:
        reached = self._forced.reach(path) if self.force_exclude else None
        if isinstance(reached, Skip):
            self._record(path, reached._replace(is_folder=True, is_named=True))
            return
        start = self._exclusions.start(path, is_asked_for=True, use_ignores=True)
        if reached:
            start = start._replace(unless_tracked=reached.unless_tracked)
        yield from self._walk(start)

    def _walk(self, start: Folder) -> Iterator[Target]:
        pending = [start]
        while pending:
            folder = pending.pop()
            try:
                entries = self._selection.entries(folder.path)
            except OSError as error:
                self.unreadable[folder.path] = f"cannot be listed: {error.strerror}"
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    entered = self._exclusions.enter(folder, entry.name)
                    if isinstance(entered, Folder):
                        pending.append(entered)
                    else:
                        self._record_folder(folder, entry, entered)
                elif self._is_checked(folder, entry):
                    yield Target(entry.path, self.configuration.for_file(entry.path), is_named=False)

    def _is_checked(self, folder: Folder, entry: os.DirEntry[str]) -> bool:
        skip = why_not_source(entry)
        if skip and skip != LINK_TO_FOLDER and not self._list_all:
            return False
        skip = skip or self._exclusions.why_not(folder, entry.name)
        if skip:
            self._record(entry.path, skip)
        return skip is None

    def _record_folder(self, parent: Folder, entry: os.DirEntry[str], skip: Skip) -> None:
        """Record a folder that is left out: file by file where that is wanted and cheap, or else as a whole."""
        if not self._is_sealed(entry.path):
            if self._list_all or skip.kind in COUNTED_KINDS:
                self._record_contents(entry.path, skip)
                return
        elif skip.kind in ("vendored", "environment"):
            # Git's list costs no walk. Packages or an environment that someone has committed are vendored code.
            tracked = [os.path.join(entry.path, *name.split("/")) for name in parent.tracked_in(entry.name)]
            sources = [path for path in tracked if has_supported_suffix(path) and self._selection.holds(path)]
            for path in sources:
                self._record(path, skip._replace(kind="vendored"))
            if sources:
                return
        self._record(entry.path, skip._replace(is_folder=True))

    def _record_contents(self, top: str, skip: Skip) -> None:
        """Read no configuration and no ignore file here: a fault in other people's files must not stop a scan."""
        pending = [top]
        while pending:
            folder = pending.pop()
            try:
                entries = self._selection.entries(folder)
            except OSError:
                self._record(folder, skip._replace(is_folder=True))
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    not_source = why_not_source(entry)
                    if self._list_all or not not_source:
                        self._record(entry.path, not_source or skip)
                elif not self._is_sealed(entry.path):
                    pending.append(entry.path)
                elif default := default_for_folder(entry.path):
                    self._record(entry.path, default.skip._replace(is_folder=True))

    def _is_sealed(self, folder: str) -> bool:
        """Return whether a folder may be too large to walk for the sake of a count."""
        if foreign.INSTALLED.covers(os.path.basename(folder) + "/"):
            return not self._list_all
        default = default_for_folder(folder)
        return default is not None and default.skip.kind == "environment"

    def _record(self, path: str, skip: Skip) -> None:
        if skip.is_named or path not in self.skipped:
            self.skipped[path] = skip

    def _without_aliases(self, targets: list[Target]) -> list[Target]:
        """A named file beats a found one, and a file's own name beats a link, whatever the order of the arguments."""
        links = {target.path for target in targets if os.path.islink(target.path)}
        kept: dict[str, Target] = {}
        for target in sorted(targets, key=lambda target: (not target.is_named, target.path in links, target.path)):
            real = self._selection.real_path(target.path, is_link=target.path in links)
            first = kept.setdefault(real, target)
            if self._list_all and first.path != target.path:
                self._record(target.path, Skip("unsupported", "it is another name of a file that is checked"))
        return list(kept.values())
