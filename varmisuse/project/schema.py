"""The keys of a configuration file. msgspec is slow to import, so this is imported only when there is a table."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from varmisuse.errors import VarmisuseError
from varmisuse.project.patterns import Patterns
from varmisuse.project.settings import (
    CONFIDENCES,
    PerFile,
    Settings,
    parse_confidence,
    parse_depth,
    parse_rules,
)

CONFIG_VERSION = 1
_PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
_Strings = tuple[str, ...]


class Layer(NamedTuple):
    """What one file says."""

    settings: Settings
    extends: Path | None


class _Key(NamedTuple):
    """One key of the table."""

    shape: Any  # the type that its value must have
    wanted: str  # the same in words
    read: Callable[[Any, Path], Settings]  # from its value and the file's folder


def _models(value: str | _Strings, folder: Path) -> Settings:
    names = (value,) if isinstance(value, str) else value
    return Settings(models=tuple(folder / name for name in names))


def _per_file_ignores(table: dict[str, _Strings], folder: Path) -> Settings:
    entries = [PerFile(str(folder), glob, ignore=parse_rules(rules)) for glob, rules in table.items()]
    return Settings(per_file=tuple(entries))


def _per_file_levels(table: dict[str, object], folder: Path) -> Settings:
    entries = [PerFile(str(folder), glob, parse_confidence(level)) for glob, level in table.items()]
    return Settings(per_file=tuple(entries))


_KEYS = {
    "min-confidence": _Key(str | float, CONFIDENCES, lambda value, _: Settings(min_confidence=parse_confidence(value))),
    "depth": _Key(str, "the name of a depth", lambda value, _: Settings(depth=parse_depth(value))),
    "select": _Key(_Strings, "a list of rules", lambda names, _: Settings(select=parse_rules(names))),
    "ignore": _Key(_Strings, "a list of rules", lambda names, _: Settings(ignore=parse_rules(names))),
    "exclude": _Key(
        _Strings, "a list of patterns", lambda globs, folder: Settings(exclude=Patterns(str(folder), globs))
    ),
    "extend-exclude": _Key(
        _Strings, "a list of patterns", lambda globs, folder: Settings(extend_exclude=(Patterns(str(folder), globs),))
    ),
    "per-file-ignores": _Key(dict[str, _Strings], "a table from patterns to lists of rules", _per_file_ignores),
    "per-file-min-confidence": _Key(dict[str, str | float], "a table from patterns to levels", _per_file_levels),
    "baseline": _Key(_PathText, "a path", lambda name, folder: Settings(baseline=folder / name)),
    "model": _Key(_PathText | tuple[_PathText, ...], "a path", _models),
    "reviewer-base": _Key(
        _PathText, "a path", lambda name, folder: Settings(reviewer_base=folder / os.path.expanduser(name))
    ),
    # These two are about the file, and set nothing.
    "extend": _Key(_PathText, "a path", lambda *_: Settings()),
    "version": _Key(Any, "a number", lambda *_: Settings()),
}


def read_table(path: Path, table: object) -> Layer:
    """Return what our table in the file at an absolute path says, or raise an error that names the file and the key."""
    if not isinstance(table, dict):
        raise VarmisuseError(f"{path}: tool.varmisuse must be a table")
    version = table.get("version", CONFIG_VERSION)
    if version != CONFIG_VERSION:  # first, because a later version may have keys that we do not know
        advice = f"this release reads {CONFIG_VERSION}; upgrade varmisuse"
        raise VarmisuseError(f"{path}: `version` is {version!r}, and {advice}")

    settings = Settings()
    # `select` clears the `ignore` of the layers below it, so it goes first.
    for name in sorted(table, key=lambda name: name != "select"):
        try:
            settings = _read_key(name, table[name], path.parent).over(settings)
        except ValueError as error:
            raise VarmisuseError(f"{path}: `{name}` {error}") from error

    if "extend" not in table:
        return Layer(settings, None)
    extended = path.parent / os.path.expanduser(table["extend"])
    return Layer(settings, Path(os.path.normpath(extended)))


def _read_key(name: str, value: object, folder: Path) -> Settings:
    if name not in _KEYS:
        raise ValueError(f"is not a known key; choose from {', '.join(_KEYS)}")
    key = _KEYS[name]
    try:
        checked = msgspec.convert(value, key.shape)
    except msgspec.ValidationError as error:
        raise ValueError(f"must be {key.wanted}, not {value!r}") from error
    return key.read(checked, folder)
