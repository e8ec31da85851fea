"""Settings, from the configuration file nearest to each source file, overridden by the caller's."""

import os
from dataclasses import replace
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.project.patterns import Patterns
from varmisuse.project.settings import DEPTHS, Depth, Settings, parse_confidence, parse_depth, parse_rules

__all__ = [
    "CONFIG_NAMES",
    "DEPTHS",
    "Configuration",
    "Depth",
    "Patterns",
    "Settings",
    "parse_confidence",
    "parse_depth",
    "parse_rules",
]

_PYPROJECT = "pyproject.toml"
CONFIG_NAMES = ("varmisuse.toml", _PYPROJECT)  # in one folder, the first wins


class Configuration:
    """Looks settings up, and remembers them for each folder. Make a new one to see a change."""

    def __init__(self, overrides: Settings) -> None:
        self.files: set[Path] = set()  # every file read so far, extended and faulty ones included
        self._overrides = overrides
        self._by_folder: dict[str, Settings] = {}

    def for_file(self, path: str) -> Settings:
        """Return the settings for the file at an absolute path, which need not exist."""
        settings = self.at(os.path.dirname(path))
        for entry in settings.per_file:
            if not entry.covers(path):
                continue
            settings = replace(settings, ignore=settings.ignore + entry.ignore)
            if entry.min_confidence is not None and self._overrides.min_confidence is None:
                settings = replace(settings, min_confidence=entry.min_confidence)
        return settings

    def at(self, folder: str) -> Settings:
        """Return the settings that the files directly inside an absolute folder start from."""
        passed = []
        while folder not in self._by_folder:
            found = self._read_folder(folder)
            parent = os.path.dirname(folder)
            if found or parent == folder:
                self._by_folder[folder] = self._overrides.over(found or Settings())
            else:
                passed.append(folder)
                folder = parent
        settings = self._by_folder[folder]
        self._by_folder.update(dict.fromkeys(passed, settings))
        return settings

    def _read_folder(self, folder: str) -> Settings | None:
        for name in CONFIG_NAMES:
            if os.path.isfile(os.path.join(folder, name)):
                path = Path(folder, name)
                table = self._table(path)
                if table is not None:
                    return self._with_extended(path, table)
        return None

    def _with_extended(self, path: Path, table: object) -> Settings:
        """Return a file's settings over those of the file that it extends, and so on."""
        from varmisuse.project.schema import read_table

        settings, extended = read_table(path, table)
        seen = {os.path.realpath(path)}
        while extended:
            complaint = f"{path}: `extend` names {extended}"
            if os.path.realpath(extended) in seen:
                raise VarmisuseError(f"{complaint}, which makes a cycle")
            seen.add(os.path.realpath(extended))
            if not os.path.isfile(extended):
                self.files.add(extended)  # an editor waits for it to appear
                raise VarmisuseError(f"{complaint}, and there is no such file")
            table = self._table(extended)
            if table is None:
                raise VarmisuseError(f"{complaint}, which has no [tool.varmisuse] table")
            path = extended
            base, extended = read_table(path, table)
            settings = settings.over(base)
        return settings

    def _table(self, path: Path) -> object | None:
        """Return our part of a file, or None for a `pyproject.toml` that has none."""
        self.files.add(path)
        try:
            data = path.read_bytes()
            # Somebody else's broken file, such as a template's, is none of our business. UTF-16 has zero bytes.
            if path.name == _PYPROJECT and b"varmisuse" not in data.replace(b"\0", b""):
                return None
            import tomli

            document = tomli.loads(data.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise VarmisuseError(f"cannot read {path}: it is not valid UTF-8; save it as UTF-8") from error
        except (OSError, ValueError, RecursionError) as error:
            raise VarmisuseError(f"cannot read {path}: {error}") from error
        if path.name != _PYPROJECT:
            return document
        tools = document.get("tool")
        return tools.get("varmisuse") if isinstance(tools, dict) else None
