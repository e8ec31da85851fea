"""What the server and the reviewer's process say to each other: one line of JSON for each message."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from varmisuse.detect.detection import Detection
from varmisuse.project.settings import Depth, Settings
from varmisuse.server.content import Content

_Message = TypeVar("_Message")


class Manner(NamedTuple):
    """The settings that the reviewer's verdicts depend on. Levels, rules and baselines are applied afterwards."""

    depth: Depth
    models: tuple[str, ...]
    base: str | None

    def settings(self) -> Settings:
        """Return settings under which every detection is kept, however faint."""
        base = Path(self.base) if self.base else None
        models = tuple(map(Path, self.models))
        return Settings(min_confidence=0.0, models=models, depth=self.depth, reviewer_base=base)


class Order(NamedTuple):
    """A document to review. It takes the place of the order before, and so does one without content."""

    number: int
    manner: Manner
    content: Content | None


class Reply(NamedTuple):
    """A line for the user, or else the end of an order's work."""

    number: int  # of the order
    note: str = ""
    failure: str = ""
    detections: tuple[Detection, ...] = ()


def manner_of(settings: Settings) -> Manner | None:
    """Return how some settings want a document reviewed, if they do."""
    if settings.depth is None or settings.depth == "quick":
        return None
    base = str(settings.reviewer_base) if settings.reviewer_base else None
    return Manner(settings.depth, tuple(map(str, settings.models or ())), base)


def as_line(message: Order | Reply) -> bytes:
    """Encode a message. Unlike msgspec's JSON, this takes text that is not valid Unicode."""
    return json.dumps(message, default=asdict).encode() + b"\n"


def from_line(line: bytes, kind: type[_Message]) -> _Message:
    """Decode a message."""
    return msgspec.convert(json.loads(line), kind)
