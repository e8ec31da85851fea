"""From parsed code to detections: suspect, rank, merge rivals, and give each survivor a confidence and a level.

A scan and an evaluation call `detect_all`. Calibration takes the same steps one at a time, because it fits the ranker
and the levels that lie between them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model, joined_strings
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.rivals import by_explanation, merge_rivals, other_half_of_swap
from varmisuse.detect.suspects import Suspects, find_suspects
from varmisuse.detect.wording import Wording
from varmisuse.runtime.kinds.detector import DetectorDescription
from varmisuse.runtime.levels import level_of, reaches
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import PlacedUnit, Unit

_LARGEST_EXPONENT = 700  # `math.exp` overflows a little above this
_CAPPED_BAND = 0.01
_SECOND_LOOK_FROM = "medium"  # below it, a second look at the rivals would cost more than the scan


class Reading(NamedTuple):
    """A file, and those of its units that are to be read."""

    parsed: Parsed
    units: Sequence[PlacedUnit]
    keeps_faint: bool = True  # the detections below every level, which outnumber the rest tenfold


def detect(parsed: Parsed, model: Model, only: Sequence[PlacedUnit] | None = None) -> list[Detection]:
    """Return a file's detections at every confidence, in order of position. `only` narrows it to some of its units."""
    units = model.units_of(parsed) if only is None else only
    (detections,) = detect_all([Reading(parsed, units)], model)
    return detections


def detect_all(readings: Sequence[Reading], model: Model) -> list[list[Detection]]:
    """Return the detections of each file. Small files share batches, which fills the network's lanes.

    What is found in a unit depends on no other unit. The cache and the editor server count on that.
    """
    units: list[PlacedUnit] = []
    file_of_unit: list[int] = []
    for file, reading in enumerate(readings):
        units += reading.units
        file_of_unit += [file] * len(reading.units)
    strings, first_strings = joined_strings(readings[file].parsed.strings for file in file_of_unit)

    wordings = [Wording(reading.parsed) for reading in readings]
    by_offset: list[dict[int, Detection]] = [{} for _ in readings]
    batches = suspects_in(units, strings, model, with_evidence=model.ranker is not None, first_strings=first_strings)
    for members, suspects in batches:
        logits = rank(suspects, model.ranker)
        for row in merge_rivals(suspects, logits).tolist():
            number = members[suspects.unit[row]]
            unit, file = units[number], file_of_unit[number]
            for verdict in _verdicts(model, readings[file], unit, suspects, logits, row):
                detection = wordings[file].detection(unit, suspects, *verdict)
                if detection:
                    by_offset[file].setdefault(detection.offset, _capped(detection, model.description))
    return [[detections[offset] for offset in sorted(detections)] for detections in by_offset]


class _Verdict(NamedTuple):
    """What is to be said of a suspect."""

    row: int
    other_half: int | None  # of a swap
    confidence: float
    level: str | None


def _verdicts(
    model: Model, reading: Reading, unit: PlacedUnit, suspects: Suspects, logits: Floats, row: int
) -> list[_Verdict]:
    """Judge a row that has outlasted its rivals. Those that came close to it stay as faint detections."""
    description = model.description
    confidence = confidence_of(float(logits[row]), description.confidence_offset)
    level = level_of(confidence, description.thresholds)
    if level is None:
        return [_Verdict(row, None, confidence, level)] if reading.keeps_faint else []
    if not description.settings.is_wide:
        return [_Verdict(row, None, confidence, level)]

    contenders = [row]
    if reaches(level, confidence, _SECOND_LOOK_FROM):
        contenders = by_explanation(model, unit, reading.parsed.strings, suspects, logits, row)
    best, *others = contenders
    other_half = other_half_of_swap(unit, suspects, logits, best)
    verdicts = [_Verdict(best, other_half, confidence, level)]
    for other in others if reading.keeps_faint else []:
        if other != other_half:
            own_confidence = confidence_of(float(logits[other]), description.confidence_offset)
            verdicts.append(_Verdict(other, None, own_confidence * description.thresholds["low"], None))
    return verdicts


def _capped(detection: Detection, description: DetectorDescription) -> Detection:
    """Under a capped rule, squeeze the confidences that reach `high` into a thin band below it, in their order."""
    thresholds = description.thresholds
    band_start = thresholds["high"] - _CAPPED_BAND
    if detection.rule not in description.capped_rules or detection.confidence <= band_start:
        return detection
    share_of_band = (detection.confidence - band_start) / (1 + _CAPPED_BAND - band_start)
    confidence = band_start + _CAPPED_BAND * share_of_band
    return replace(detection, confidence=confidence, level=level_of(confidence, thresholds))


def suspects_in(
    units: Sequence[Unit],
    strings: Sequence[str],
    model: Model,
    *,
    with_evidence: bool,
    first_strings: Sequence[int] | None = None,
) -> Iterator[tuple[list[int], Suspects]]:
    """Run the network, and yield the numbers of each batch's units, with their suspects."""
    for members, scores in model.score_units(units, strings, first_strings=first_strings):
        yield members, find_suspects(scores, strings, with_evidence=with_evidence)


def rank(suspects: Suspects, ranker: Ranker | None) -> Floats:
    """Return each suspect's logit of being a bug. Without a ranker, the network's log-odds serve."""
    if ranker is None or not len(suspects):
        return suspects.log_odds
    return ranker(suspects.evidence)


def confidence_of(logit: float, offset: float) -> float:
    """Return the confidence, from 0 to 1. A logit equal to the model's offset gives one half."""
    return 1 / (1 + math.exp(min(offset - logit, _LARGEST_EXPONENT)))


def logit_of(confidence: float, offset: float) -> float:
    """Undo `confidence_of`."""
    odds = max(confidence, 1e-300) / max(1 - confidence, 1e-300)
    return offset + math.log(odds)
