"""Which files and folders are left out: the defaults, `exclude`, and git's ignore rules."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.git import GitError, git, repository_root

if TYPE_CHECKING:
    from pathspec import PathSpec

DEFAULT_FOLDERS = frozenset(
    """.git .hg .svn .bzr .venv .tox .nox .eggs .direnv .pixi .cache .mypy_cache .ruff_cache .pytest_cache
    .ipynb_checkpoints __pycache__ __pypackages__ __MACOSX site-packages dist-packages node_modules bower_components
    jspm_packages .yarn .next .nuxt .svelte-kit .turbo .angular vendor _vendor third_party __generated__""".split()
)
# These are also fair names for a Python package.
DEFAULT_UNLESS_PACKAGE = frozenset("build _build dist venv coverage htmlcov".split())
DEFAULT_SUFFIXES = (
    ".min.js",
    "-min.js",
    ".min.mjs",
    ".bundle.js",
    ".d.ts",
    ".d.mts",
    ".d.cts",
    "_pb2.py",
    "_pb2_grpc.py",
)


class Rules(NamedTuple):
    """Patterns in the syntax of `.gitignore`, and the folder that they start from."""

    folder: str
    patterns: tuple[str, ...]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether an absolute path is excluded, or None if no pattern speaks of it."""
        relative = path.removeprefix(os.path.join(self.folder, ""))
        return _compiled(self.patterns).check_file(relative + "/" * is_folder).include if self.patterns else None

    def sparing(self, folder: str) -> "Rules":
        """Return the rules without those that exclude a folder which the user asked for."""
        if not self.verdict(folder, True):
            return self
        return Rules(self.folder, tuple(p for p in self.patterns if not Rules(self.folder, (p,)).verdict(folder, True)))


def exclude_rules(folder: str, globs: Iterable[str]) -> Rules:
    """Return the rules for `exclude` patterns, which people also write as paths."""
    inside = os.path.join(folder, "")
    patterns = tuple("/" + glob.removeprefix(inside) if glob.startswith(inside) else glob for glob in globs)
    for pattern in patterns:
        if not _is_valid(pattern):
            raise VarmisuseError(f"not a valid exclude pattern: {pattern!r}")
    return Rules(folder, tuple(pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns))


def is_excluded_by_default(path: str, is_folder: bool) -> bool:
    """Return whether a path is an environment, a dependency or build output."""
    name = os.path.basename(path)
    if not is_folder:
        return name.endswith(DEFAULT_SUFFIXES) or name.startswith((".#", "._"))
    if name in DEFAULT_UNLESS_PACKAGE:
        return not os.path.exists(os.path.join(path, "__init__.py"))
    return name in DEFAULT_FOLDERS or any(os.path.exists(f"{path}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))


def is_ignored(rules: Iterable[Rules], path: str, is_folder: bool) -> bool:
    """Ask ignore files in order of precedence."""
    return next((verdict for rule in rules if (verdict := rule.verdict(path, is_folder)) is not None), False)


def ignore_file(folder: str, path: str | None = None) -> tuple[Rules, ...]:
    """Return the rules of a folder's `.gitignore`, or of another file for that folder, if it exists."""
    try:
        text = Path(path or os.path.join(folder, ".gitignore")).read_text("utf-8-sig", "surrogateescape")
    except OSError:
        return ()
    return (Rules(folder, tuple(filter(_is_valid, text.split("\n")))),)


def inherited_ignore_files(folder: str) -> tuple[Rules, ...]:
    """Return the rules that reach a folder from above, most binding first."""
    root = repository_root(Path(folder))
    if not root:
        return ()
    rules = [r for parent in Path(folder).parents if parent.is_relative_to(root) for r in ignore_file(str(parent))]
    with suppress(GitError):
        fallback = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
        for query in (
            ("rev-parse", "--git-path", "info/exclude"),
            ("config", "--path", "--default", str(fallback), "core.excludesFile"),
        ):
            rules += ignore_file(str(root), str(root / os.fsdecode(git(root, *query)).rstrip("\n")))
    return tuple(rules)


@lru_cache(1024)
def _compiled(patterns: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


def _is_valid(pattern: str) -> bool:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        GitIgnoreSpecPattern(pattern)
    except (ValueError, re.error):
        return False
    return True
