"""Patterns in the syntax of `.gitignore`, whether they come from such a file, the configuration or an option."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from pathspec import PathSpec


class Patterns(NamedTuple):
    """Patterns as a user wrote them, and the absolute folder that they start from."""

    folder: str
    globs: tuple[str, ...]


class Matcher(NamedTuple):
    """Valid lines of an ignore file, and the absolute folder that they start from."""

    folder: str
    lines: tuple[str, ...]
    ignores_case: bool = False  # then the lines are in lower case

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether the last line that speaks of an absolute path matches it or, with `!`, spares it."""
        if not self.lines:
            return None
        relative = _relative(path, self.folder)
        if is_folder:
            relative += "/"
        if self.ignores_case:
            relative = relative.lower()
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
        if not is_valid(glob):
            raise VarmisuseError(f"not a valid pattern: {glob!r}")
        lines.append(glob.removeprefix(".") if glob.startswith("./") else glob)
        if os.path.isabs(glob):  # it may start from the folder, as in git, or from the top of the file system
            ending = "/" if glob.endswith("/") else ""
            lines.append("/" + _relative(glob.rstrip("/") or "/", folder).replace(os.sep, "/") + ending)
    return Matcher(folder, tuple(lines))


def is_matched(matchers: Iterable[Matcher], path: str, is_folder: bool) -> bool:
    """Return the verdict of the first matcher that has one."""
    for matcher in matchers:
        verdict = matcher.verdict(path, is_folder)
        if verdict is not None:
            return verdict
    return False


def is_valid(line: str) -> bool:
    """Return whether a line is a pattern, a comment or blank."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        GitIgnoreSpecPattern(line)
    except (ValueError, re.error):
        return False
    return True


def _relative(path: str, folder: str) -> str:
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
