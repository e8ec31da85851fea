"""What a scan hands to the reviewer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from varmisuse.detect.detection import Detection
from varmisuse.syntax.parse import Parsed


class Job(NamedTuple):
    """One file to review."""

    parsed: Parsed
    detections: Sequence[Detection]  # the first model's, at every confidence
    full: bool  # whether to read every name too
    spans: Sequence[tuple[int, int]] | None = None  # in bytes; if given, only the names in them are judged


class WindowStore(Protocol):
    """Keeps each window's result. It is called only from the thread that iterates over the review."""

    def get(self, key: str) -> bytes | None:
        """Return what was stored under a key, if anything."""

    def put(self, key: str, value: bytes) -> None:
        """Store a value."""
