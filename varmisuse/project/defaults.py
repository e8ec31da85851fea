"""What a scan leaves out by its name, without being told to."""

import os
from typing import NamedTuple

from varmisuse.project import foreign
from varmisuse.project.skip import Skip, SkipKind

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Default(NamedTuple):
    """A cause of leaving something out, and how far it holds."""

    skip: Skip
    spares_tracked: bool = False  # a file that git tracks is checked all the same


class _Row(NamedTuple):
    names: foreign.Filter
    kind: SkipKind
    says: str
    spares_tracked: bool = False
    spares_packages: bool = False  # a folder with an `__init__.py`


_FOLDERS = (
    _Row(foreign.TOOLS, "environment", "belongs to a tool"),
    _Row(foreign.INSTALLED, "vendored", "holds installed or vendored packages"),
    _Row(foreign.VENDORED, "vendored", "holds vendored code"),
    _Row(foreign.GENERATED, "generated", "holds generated code"),
    _Row(foreign.DISTRIBUTED, "generated", "holds generated code", spares_packages=True),
    _Row(foreign.PERHAPS_BUILT, "generated", "holds generated code", spares_tracked=True, spares_packages=True),
    _Row(foreign.PERHAPS_ENVIRONMENT, "environment", "holds an environment", spares_tracked=True, spares_packages=True),
)
_FILES = (
    _Row(foreign.TOOLS, "environment", "a tool's own file"),
    _Row(foreign.MINIFIED, "minified", "minified"),
    _Row(foreign.GENERATED, "generated", "generated"),
    _Row(foreign.DECLARATIONS, "unsupported", "type declarations, which read no variables"),
    _Row(foreign.PERHAPS_MINIFIED, "minified", "minified", spares_tracked=True),
)
_BUT_TRACKED = " (what git tracks is checked)"


def default_for_folder(path: str) -> Default | None:
    """Return why a folder is left out, if it is."""
    name = os.path.basename(path)
    if any(os.path.exists(f"{path}/{mark}") for mark in _ENVIRONMENT_MARKS):
        return Default(Skip("environment", f"`{name}` is a Python environment"))
    for row in _FOLDERS:
        if row.names.covers(name + "/"):
            is_spared = row.spares_packages and os.path.exists(f"{path}/__init__.py")
            return None if is_spared else _default(row, f"`{name}` {row.says}")
    return None


def default_for_file(name: str) -> Default | None:
    """Return why a file of this name is left out, if it is."""
    for row in _FILES:
        if row.names.covers(name):
            return _default(row, f"its name marks it as {row.says}")
    return None


def _default(row: _Row, reason: str) -> Default:
    if row.spares_tracked:
        reason += _BUT_TRACKED
    return Default(Skip(row.kind, reason), row.spares_tracked)
