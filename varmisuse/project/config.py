"""Settings, from the configuration file nearest to each source file, overridden by the caller's."""

import os
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.folder import LEVELS

CONFIG_VERSION = 1
_KEYS = ("min-confidence", "exclude", "model", "baseline", "version")


@dataclass(frozen=True)
class Settings:
    """None means not set."""

    min_confidence: str | float | None = None
    exclude: tuple[str, tuple[str, ...]] | None = None  # the folder that the patterns start from, and the patterns
    models: tuple[Path, ...] | None = None
    baseline: Path | None = None


def parse_confidence(value: object) -> str | float:
    """Return a level's name or a number, or raise ValueError."""
    if isinstance(value, str) and value in LEVELS:
        return value
    try:
        if type(value) in (str, int, float) and 0 <= (number := float(value)) <= 1:  # type: ignore[arg-type]
            return number
    except ValueError:
        pass
    raise ValueError(f"must be {', '.join(LEVELS)} or a number from 0 to 1, not {value!r}")


class Configuration:
    """Looks settings up by folder, reading each file once."""

    def __init__(self, overrides: Settings) -> None:
        self._given = {f.name: value for f in fields(Settings) if (value := getattr(overrides, f.name)) is not None}
        self._by_folder: dict[str, Settings] = {}

    def at(self, folder: str) -> Settings:
        """Return the settings for the files directly inside an absolute folder."""
        visited = []
        while (settings := self._by_folder.get(folder)) is None:
            visited.append(folder)
            found, parent = _read_folder(folder), os.path.dirname(folder)
            if found or parent == folder:
                settings = replace(found or Settings(), **self._given)
                break
            folder = parent
        self._by_folder.update(dict.fromkeys(visited, settings))
        return settings


def _read_folder(folder: str) -> Settings | None:
    for name in ("varmisuse.toml", "pyproject.toml"):
        if not os.path.isfile(os.path.join(folder, name)):
            continue
        path = Path(folder, name)
        try:
            data = path.read_bytes()
            # Somebody else's broken file, such as a template's, is none of our business.
            if name == "pyproject.toml" and b"varmisuse" not in data.replace(b"\0", b""):
                continue
            table = tomllib.loads(data.decode("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise VarmisuseError(f"cannot read {path}: {error}") from error
        if name == "varmisuse.toml":
            return _settings(path, table)
        if isinstance(tool := table.get("tool"), dict) and "varmisuse" in tool:
            return _settings(path, tool["varmisuse"])
    return None


def _settings(path: Path, table: Any) -> Settings:
    if not isinstance(table, dict):
        raise VarmisuseError(f"{path}: tool.varmisuse must be a table")
    settings = Settings()
    for key, value in table.items():
        try:
            settings = _with(settings, key, value, path.parent)
        except ValueError as error:
            raise VarmisuseError(f"{path}: `{key}` {error}") from error
    return settings


def _with(settings: Settings, key: str, value: object, folder: Path) -> Settings:
    match key, value:
        case "min-confidence", _:
            return replace(settings, min_confidence=parse_confidence(value))
        case "exclude", list(patterns) if all(isinstance(pattern, str) for pattern in patterns):
            return replace(settings, exclude=(str(folder), tuple(patterns)))
        case "model", str(model):
            return replace(settings, models=(folder / model,))
        case "model", list(models) if all(isinstance(model, str) for model in models):
            return replace(settings, models=tuple(folder / model for model in models))
        case "baseline", str(baseline):
            return replace(settings, baseline=folder / baseline)
        case "version", _ if value == CONFIG_VERSION:
            return settings
        case "version", _:
            raise ValueError(f"is {value!r}, and this release reads {CONFIG_VERSION}; upgrade varmisuse")
        case "exclude", _:
            raise ValueError(f"must be a list of patterns, not {value!r}")
        case "model" | "baseline", _:
            raise ValueError(f"must be a path, not {value!r}")
    raise ValueError(f"is not a known key; choose from {', '.join(_KEYS)}")
