"""Listing a folder, and telling which of its entries may be source."""

import os
from collections.abc import Collection
from pathlib import Path

from varmisuse.project.skip import Skip
from varmisuse.syntax.embedded.kinds import has_supported_suffix, suffix_of

NO_LANGUAGE = Skip("unsupported", "it is in no supported language")
NOT_A_FILE = Skip("unsupported", "it is not a regular file")
LINK_TO_FOLDER = Skip("unsupported", "it is a link to a folder", is_folder=True)


class Selection:
    """The part of the file system that a search covers: all of it, or some files and the folders above them."""

    def __init__(self, only: Collection[str] | None) -> None:
        self._is_everything = only is None
        self._real_paths: set[str] = set()
        self._real_folders: dict[str, str] = {}
        for path in only or ():
            self._real_paths.add(path)
            self._real_paths.update(map(str, Path(path).parents))

    def holds(self, path: str) -> bool:
        """Return whether an absolute path is covered."""
        return self._is_everything or self.real_path(path, os.path.islink(path)) in self._real_paths

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """Return the entries of an absolute folder that are covered, or raise OSError."""
        with os.scandir(folder) as listing:
            if self._is_everything:
                return list(listing)
            return [entry for entry in listing if self.real_path(entry.path, entry.is_symlink()) in self._real_paths]

    def real_path(self, path: str, is_link: bool) -> str:
        """Return what `os.path.realpath` would, resolving each folder only once."""
        if is_link:
            return os.path.realpath(path)
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)


def why_not_source(entry: os.DirEntry[str]) -> Skip | None:
    """Return why an entry that is not itself a folder holds no code that we read, or None if it may."""
    if entry.is_symlink():
        if os.path.isdir(entry.path):
            return LINK_TO_FOLDER
        if not os.path.exists(entry.path):  # with a source file's name, it is reported when it is read
            return None if has_supported_suffix(entry.name) else NO_LANGUAGE
    if not entry.is_file():
        return NOT_A_FILE
    is_source = has_supported_suffix(entry.name) if suffix_of(entry.name) else is_script(entry.path)
    return None if is_source else NO_LANGUAGE


def is_script(path: str, *, if_unreadable: bool = False) -> bool:
    """Return whether a file's shebang names a language that we read."""
    try:
        with open(path, "rb") as file:
            head = file.peek()
    except OSError:
        return if_unreadable
    if b"#!" not in head[:5]:  # a byte-order mark may come first
        return False
    from varmisuse.syntax.languages import language_of  # this loads the grammars

    return language_of(path, head) is not None
