"""Outcomes of earlier scans, in one SQLite file. Whatever goes wrong with it only makes a scan slower."""

import os
import sqlite3
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

from varmisuse.scan.outcome import Outcome, digest_of

KEPT_DAYS = 30
_FLUSH_AT = 500


def cache_folder() -> Path:
    """Return the folder. It is outside the project, so that a repository cannot bring results of its own."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("VARMISUSE_CACHE_DIR") or Path(base, "varmisuse"))


@cache
def program_stamp() -> str:
    """Return a digest of the code that decides findings. Installs from git differ where the version does not."""
    package = Path(__file__).parents[1]
    files = sorted(package.rglob("*.py"))
    return digest_of(b"".join(path.read_bytes() for path in files))


class Cache:
    """Maps keys to outcomes. Without a folder it holds nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._pending: list[tuple[str, int, int, bytes]] = []
        self._today = int(time.time() // 86400)
        self._path = folder / "findings-1.sqlite" if folder else None
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Outcome | None:
        """Return a stored outcome, if it is intact."""
        for checksum, value in self._run("SELECT checksum, value FROM outcomes WHERE key = ?", key):
            if isinstance(value, bytes) and checksum == crc32(key.encode() + value):
                return Outcome.from_bytes(value)
        return None

    def put(self, key: str, outcome: Outcome) -> None:
        """Store an outcome, at the latest when the cache is closed."""
        if self._path:
            value = outcome.to_bytes()
            self._pending.append((key, self._today, crc32(key.encode() + value), value))
            if len(self._pending) >= _FLUSH_AT:
                self._flush()

    def close(self) -> None:
        """Write what is pending and disconnect. The cache connects again when it is next used."""
        self._flush()
        if self._connection:
            self._connection.close()
        self._connection = None

    def _flush(self) -> None:
        if self._pending:
            self._run("BEGIN IMMEDIATE")
            self._run("DELETE FROM outcomes WHERE day < ?", self._today - KEPT_DAYS)
            for row in self._pending:
                self._run("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", *row)
            self._run("COMMIT")
            self._pending.clear()

    def _run(self, statement: str, *values: object) -> list[tuple[object, object]]:
        if not self._path:
            return []
        try:
            self._connection = self._connection or _connect(self._path)
            return self._connection.execute(statement, values).fetchall()
        except (OSError, UnicodeError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, as opposed to busy or read-only
                with suppress(OSError):
                    self._path.unlink()
            self._path = None
            return []


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)  # it holds lines of the user's code
    connection = sqlite3.connect(path, timeout=2, isolation_level=None)
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, day, checksum, value)")
    connection.execute("CREATE INDEX IF NOT EXISTS by_day ON outcomes (day)")
    return connection
