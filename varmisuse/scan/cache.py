"""Results of earlier scans, in one SQLite file. Whatever goes wrong with it only makes a scan slower."""

import sqlite3
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

from varmisuse.digests import digest_of
from varmisuse.scan.outcome import Outcome

KEPT_DAYS = 30
_FLUSH_ROWS = 500
_FLUSH_SECONDS = 5  # the most work that a killed scan loses
_SECONDS_PER_DAY = 86_400


@cache
def program_stamp() -> str:
    """Return a digest of the program's code. Installs from git differ where the version does not."""
    package = Path(__file__).parents[1]
    files = sorted(package.rglob("*.py"))
    return digest_of(b"".join(path.read_bytes() for path in files))


class Cache:
    """Maps keys to bytes. Without a folder it holds nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / "findings-1.sqlite" if folder else None
        self._connection: sqlite3.Connection | None = None
        self._pending: dict[str, bytes] = {}
        self._flushed = time.monotonic()

    @property
    def is_usable(self) -> bool:
        """Return whether there is any point in asking."""
        return self._path is not None

    def get(self, key: str) -> bytes | None:
        """Return a stored value, if it is intact."""
        if key in self._pending:
            return self._pending[key]
        for checksum, value in self._run("SELECT checksum, value FROM outcomes WHERE key = ?", key):
            if isinstance(value, bytes) and checksum == _checksum(key, value):
                return value
        return None

    def put(self, key: str, value: bytes) -> None:
        """Store a value, at the latest when the cache is closed."""
        if not self.is_usable:
            return
        self._pending[key] = value
        if len(self._pending) >= _FLUSH_ROWS or time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def get_outcome(self, key: str) -> Outcome | None:
        """Return a stored outcome."""
        import msgspec

        value = self.get(key)
        return None if value is None else msgspec.msgpack.decode(value, type=Outcome)

    def put_outcome(self, key: str, outcome: Outcome) -> None:
        """Store an outcome, unless another try may give another."""
        if self.is_usable and outcome.digest and outcome.is_final:
            import msgspec

            with suppress(UnicodeError):  # a message may quote text that is not Unicode
                self.put(key, msgspec.msgpack.encode(outcome))

    def close(self) -> None:
        """Write what is pending and disconnect. The cache connects again when it is next used."""
        self._flush()
        if self._connection:
            self._connection.close()
        self._connection = None

    def _flush(self) -> None:
        self._flushed = time.monotonic()
        if not self._pending:
            return
        today = int(time.time() // _SECONDS_PER_DAY)
        self._run("BEGIN IMMEDIATE")
        self._run("DELETE FROM outcomes WHERE day < ?", today - KEPT_DAYS)
        for key, value in self._pending.items():
            self._run("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", key, today, _checksum(key, value), value)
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


def _checksum(key: str, value: bytes) -> int:
    return crc32(key.encode() + value)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)  # it holds lines of the user's code
    connection = sqlite3.connect(path, timeout=2, isolation_level=None)
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, day, checksum, value)")
    connection.execute("CREATE INDEX IF NOT EXISTS by_day ON outcomes (day)")
    return connection
