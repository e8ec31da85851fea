"""The configuration, the exclusions and the baselines as they were last read, and whether they have changed since."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.project.config import CONFIG_NAMES, Configuration, Settings
from varmisuse.project.discovery import Discovery
from varmisuse.project.skip import Skip
from varmisuse.runtime.folder import DESCRIPTION
from varmisuse.scan.checker import Checker
from varmisuse.server.quiet import QuietUnits
from varmisuse.syntax.embedded.kinds import has_supported_suffix

WATCHED_NAMES = (*CONFIG_NAMES, ".gitignore")  # in any folder above a document


class Terms(NamedTuple):
    """How one document is to be checked."""

    settings: Settings
    skip: Skip | None = None
    complaint: str = ""  # about a file that had to be passed over, for the user to see


class _Stamp(NamedTuple):
    """What changes when a file is written or replaced."""

    modified: int
    changed: int
    size: int
    inode: int


class Project:
    """Reads each file once. When `has_changed`, make a new one."""

    def __init__(self) -> None:
        self.checker = Checker(use_cache=False)
        self.quiet_units = QuietUnits()
        self._configuration = Configuration(Settings())
        self._discovery = Discovery(self._configuration)
        self._stamps: dict[Path, _Stamp | None] = {}  # of each file that matters, or would if it existed
        self._terms: dict[tuple[str, bool], Terms] = {}

    def terms_for(self, path: str, *, is_file: bool) -> Terms:
        """Return the terms for an absolute path. Only a real file's can be excluded."""
        if (path, is_file) not in self._terms:
            self._terms[path, is_file] = self._read_terms(path, is_file)
        return self._terms[path, is_file]

    def has_changed(self) -> bool:
        """Return whether a file that matters has been written, made or removed."""
        stamps = self._stamps.copy()  # other threads may be adding to it
        return any(_stamp_of(path) != stamp for path, stamp in stamps.items())

    def depends_on(self, path: Path) -> bool:
        """Return whether a file matters."""
        return path in self._stamps

    def _read_terms(self, path: str, is_file: bool) -> Terms:
        # A file is stamped before it is read, so that no change can fall in between.
        for folder in Path(path).parents:
            self._watch(*(folder / name for name in WATCHED_NAMES))
        try:
            skip = self._why_skipped(path) if is_file else None
            if skip:
                return Terms(Settings(), skip)
            settings = self._configuration.for_file(path)
        except VarmisuseError as error:
            return Terms(Settings(), complaint=f"{error}. Until that is put right, the default settings hold.")
        finally:
            self._watch(*self._configuration.files)

        self._watch(*(folder / DESCRIPTION for folder in settings.models or ()))
        if settings.baseline:
            self._watch(settings.baseline)
        try:
            self.checker.baseline_of(settings)
        except VarmisuseError as error:
            complaint = f"{error}. Until that is put right, no baseline hides any finding."
            return Terms(replace(settings, baseline=None), complaint=complaint)
        return Terms(settings)

    def _why_skipped(self, path: str) -> Skip | None:
        """The editor knows the language of a file such as `run.cgi`, so that is asked about under a suffix of ours."""
        has_foreign_suffix = bool(os.path.splitext(path)[1]) and not has_supported_suffix(path)
        return self._discovery.why_skipped(f"{path}.py" if has_foreign_suffix else path)

    def _watch(self, *paths: Path) -> None:
        for path in paths:
            if path not in self._stamps:
                self._stamps[path] = _stamp_of(path)


def _stamp_of(path: Path) -> _Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return _Stamp(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
