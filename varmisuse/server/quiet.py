"""Sparing the network the code in which it has already found nothing. A key changes one unit of a file's many.

What is found in a unit depends on that unit alone. Only the quiet ones are remembered, so no position is ever kept.
"""

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.digests import digest_of
from varmisuse.runtime.levels import reaches
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import PlacedUnit

_MOST_UNITS = 50_000  # about 10 MB
_Key = tuple[Model, str | float | None, str]  # with the least confidence that is reported, and the unit's digest


class QuietUnits:
    """The units that are known to yield nothing."""

    def __init__(self) -> None:
        self._known: set[_Key] = set()

    def detect(self, parsed: Parsed, model: Model, least: str | float | None) -> list[Detection]:
        """Return a file's wanted detections. `least` is the configuration's `min-confidence`."""
        units = model.units_of(parsed)
        string_hashes = np.array([hash(string) for string in parsed.strings], np.int64)
        keys = [(model, least, _digest(unit, string_hashes)) for unit in units]
        unknown = [(key, unit) for key, unit in zip(keys, units, strict=True) if key not in self._known]

        to_read = [unit for _, unit in unknown]
        detections = [detection for detection in detect(parsed, model, to_read) if is_wanted(detection, least)]

        if len(self._known) > _MOST_UNITS:
            self._known.clear()
        offsets = {detection.offset for detection in detections}
        self._known.update(key for key, unit in unknown if offsets.isdisjoint(unit.offsets.tolist()))
        return detections


def is_wanted(detection: Detection, least: str | float | None) -> bool:
    """Return whether a detection is reported, or has a level. One that has bears on the repairs of the others."""
    return detection.level is not None or reaches(detection.level, detection.confidence, least)


def _digest(unit: PlacedUnit, string_hashes: NDArray[np.int64]) -> str:
    """Return a digest of all that a network reads. It holds within one process."""
    pieces = [f"{len(unit.nodes)} {unit.visible.shape}".encode(), unit.visible.tobytes()]
    for table in (unit.nodes, unit.variables):
        for name in table.dtype.names or ():
            column = table[name]
            # The fields of 32 bits number strings, and a string's number changes with the code above it.
            is_of_strings = column.dtype == np.int32
            pieces.append((string_hashes[column] if is_of_strings else column).tobytes())
    return digest_of(b"".join(pieces))
