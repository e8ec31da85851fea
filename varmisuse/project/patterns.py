"""The patterns of the configuration and of options. They have the syntax of `.gitignore`."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from pathspec import PathSpec


class Patterns(NamedTuple):
    """Patterns as a user wrote them, and the absolute folder that they start from."""

    folder: str
    globs: tuple[str, ...]


class PathTest(Protocol):
    """Patterns of any kind."""

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether they match an absolute path, or None if they do not speak of it."""


class Matcher(NamedTuple):
    """Valid patterns, and the absolute folder that they start from. One that matches a folder matches all in it."""

    folder: str
    lines: tuple[str, ...]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether the last line that speaks of an absolute path matches it or, with `!`, spares it."""
        if not self.lines:
            return None
        relative = relative_path(path, self.folder)
        if is_folder:
            relative += "/"
        return _compiled(self.lines).check_file(relative).include

    def sparing(self, folder: str) -> "Matcher":
        """Return a matcher without the lines that match a folder which the user asked for."""
        if not self.verdict(folder, True):
            return self
        kept = [line for line in self.lines if not self._replace(lines=(line,)).verdict(folder, True)]
        return self._replace(lines=tuple(kept))


@lru_cache(1024)
def matcher_of(patterns: Patterns) -> Matcher:
    """Return the matcher for a user's patterns, which people also write as paths."""
    folder, globs = patterns
    lines = []
    for glob in globs:
        if not _is_valid(glob):
            raise VarmisuseError(f"not a valid pattern: {glob!r}")
        lines.append(glob.removeprefix(".") if glob.startswith("./") else glob)
        if os.path.isabs(glob):  # it may start from the folder, as in git, or from the top of the file system
            ending = "/" if glob.endswith("/") else ""
            lines.append("/" + relative_path(glob.rstrip("/") or "/", folder).replace(os.sep, "/") + ending)
    return Matcher(folder, tuple(lines))


def is_matched(matchers: Iterable[PathTest], path: str, is_folder: bool) -> bool:
    """Return the verdict of the first matcher that has one."""
    for matcher in matchers:
        verdict = matcher.verdict(path, is_folder)
        if verdict is not None:
            return verdict
    return False


def _is_valid(line: str) -> bool:
    """Return whether a line is a pattern, a comment or blank."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        GitIgnoreSpecPattern(line)
    except (ValueError, re.error):
        return False
    return True


def relative_path(path: str, folder: str) -> str:
    """Return an absolute path as seen from an absolute folder."""
    inside = os.path.join(folder, "")
    if path.startswith(inside):  # far quicker than `relpath`
        return path.removeprefix(inside)
    try:
        return os.path.relpath(path, folder)
    except ValueError:  # on another drive
        return path


@lru_cache(4096)
def _compiled(lines: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)
