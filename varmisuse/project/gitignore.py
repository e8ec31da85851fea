"""Git's ignore files. As in git, a rule judges each entry by itself, and the walk sees to the folders above it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from varmisuse.project.patterns import relative_path


class _Line(NamedTuple):
    regex: re.Pattern[str]  # pathspec's, which also matches all that lies in a matching folder
    ignores: bool  # or, with `!`, takes back
    is_for_folders: bool

    def names(self, relative: str, is_folder: bool) -> bool:
        """Return whether the line matches the entry itself."""
        if self.is_for_folders and not is_folder:
            return False
        match = self.regex.search(relative)
        # The regex's one group takes the `/` that follows a matching folder further up.
        return match is not None and match.lastindex is None


class IgnoreFile(NamedTuple):
    """The rules of one file, and the absolute folder that they start from."""

    folder: str
    lines: tuple[_Line, ...]  # the last first, since it decides
    ignores_case: bool

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether an absolute path is ignored, or None if no line speaks of it."""
        relative = self._relative(path)
        for line in self.lines:
            if line.names(relative, is_folder):
                return line.ignores
        return None

    def sparing(self, folder: str) -> "IgnoreFile":
        """Return the rules without those that would empty a folder which the user asked for, such as `*`."""
        if folder == self.folder:
            return self
        inside = self._relative(folder) + "/"
        reaching = [line for line in self.lines if line.regex.search(inside)]
        if not reaching or not reaching[0].ignores:
            return self
        return self._replace(lines=tuple(line for line in self.lines if line not in reaching))

    def _relative(self, path: str) -> str:
        relative = relative_path(path, self.folder).replace(os.sep, "/")
        return relative.lower() if self.ignores_case else relative


def read_ignore_file(path: Path, folder: str, ignores_case: bool) -> tuple[IgnoreFile, ...]:
    """Return an ignore file's rules for a folder, or nothing if there is no such file."""
    if not os.path.isfile(path):
        return ()
    try:
        text = path.read_text("utf-8-sig", "surrogateescape")
    except OSError:
        return ()
    if ignores_case:
        text = text.lower()
    lines = _compiled(reversed(text.split("\n")))
    return (IgnoreFile(folder, lines, ignores_case),) if lines else ()


def _compiled(texts: Iterable[str]) -> tuple[_Line, ...]:
    lines = []
    for text in texts:
        if not text or text.startswith("#"):
            continue
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        is_for_folders = text.rstrip().endswith("/")
        try:
            pattern = GitIgnoreSpecPattern(text.rstrip().removesuffix("/") if is_for_folders else text)
        except (ValueError, re.error):  # git passes over such a line too
            continue
        if pattern.regex is not None:
            lines.append(_Line(pattern.regex, bool(pattern.include), is_for_folders))
    return tuple(lines)
