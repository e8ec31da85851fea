"""From parsed code to detections: suspect, rank, merge rivals, and give each survivor a confidence and a level.

A scan and an evaluation call `detect`. Calibration takes the same steps one at a time, because it fits the ranker
and the levels that lie between them.
"""

import math
from collections.abc import Iterator, Sequence

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model, U
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.rivals import best_explanation, merge_rivals, other_half_of_swap
from varmisuse.detect.suspects import Suspects, find_suspects
from varmisuse.detect.wording import Wording
from varmisuse.runtime.levels import level_of, reaches
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import PlacedUnit

_LARGEST_EXPONENT = 700  # `math.exp` overflows a little above this
_SECOND_LOOK_FROM = "medium"  # below it, a second look at the rivals would cost more than the scan


def detect(parsed: Parsed, model: Model, only: Sequence[PlacedUnit] | None = None) -> list[Detection]:
    """Return a file's detections at every confidence, in order of position. `only` narrows it to some of its units.

    What is found in a unit depends on no other unit. The editor server counts on that.
    """
    to_read = model.units_of(parsed) if only is None else only
    description = model.description
    detections: dict[int, Detection] = {}  # by offset
    wording = Wording(parsed)
    batches = suspects_in(to_read, parsed.strings, model, with_evidence=model.ranker is not None)
    for units, suspects in batches:
        logits = rank(suspects, model.ranker)
        for row in merge_rivals(suspects, logits).tolist():
            unit = units[suspects.unit[row]]
            confidence = confidence_of(float(logits[row]), description.confidence_offset)
            level = level_of(confidence, description.thresholds)
            other_half = None
            if description.settings.is_wide:
                if reaches(level, confidence, _SECOND_LOOK_FROM):
                    row = best_explanation(model, unit, parsed.strings, suspects, logits, row)
                other_half = other_half_of_swap(unit, suspects, logits, row) if level else None
            detection = wording.detection(unit, suspects, row, other_half, confidence, level)
            if detection:
                detections.setdefault(detection.offset, detection)
    return [detections[offset] for offset in sorted(detections)]


def suspects_in(
    units: Sequence[U], strings: Sequence[str], model: Model, *, with_evidence: bool
) -> Iterator[tuple[list[U], Suspects]]:
    """Run the network, and yield each batch's units with their suspects."""
    for members, scores in model.score_units(units, strings):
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
