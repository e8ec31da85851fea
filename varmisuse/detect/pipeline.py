"""From parsed code to detections: suspect, rank, merge rivals, and give each survivor a confidence and a level.

A scan and an evaluation call `detect`. Calibration takes the same steps one at a time, because it fits the ranker
and the levels that lie between them.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model, U
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.suspects import Suspects, find_suspects
from varmisuse.findings.rules import VARIABLE_MISUSE
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.levels import level_of
from varmisuse.syntax.parse import Parsed

_LARGEST_EXPONENT = 700  # `math.exp` overflows a little above this


def detect(parsed: Parsed, model: Model) -> list[Detection]:
    """Return a file's detections at every confidence, in order of position."""
    detections = []
    for units, suspects in suspects_in(parsed.units, parsed.strings, model, with_evidence=model.ranker is not None):
        logits = rank(suspects, model.ranker)
        for row in merge_rivals(suspects, logits):
            unit = units[suspects.unit[row]]
            names = unit.variables["name"]
            suggested = suspects.suggested[row]
            confidence = confidence_of(float(logits[row]), model.description.confidence_offset)
            detection = Detection(
                rule=VARIABLE_MISUSE,
                offset=int(unit.offsets[suspects.node[row]]),
                found=parsed.strings[names[suspects.found[row]]],
                suggested=parsed.strings[names[suggested]],
                confidence=confidence,
                level=level_of(confidence, model.description.thresholds),
                definition=unit.declarations[suggested],
            )
            detections.append(detection)
    return sorted(detections, key=lambda detection: detection.offset)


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


def merge_rivals(suspects: Suspects, logits: Floats) -> Index:
    """Return the rows that outlast their rivals, best first.

    Suspects are rivals if they share a variable: one wrong read makes its neighbours look odd too.
    """
    units = suspects.unit.tolist()
    found = suspects.found.tolist()
    suggested = suspects.suggested.tolist()
    taken: set[tuple[int, int]] = set()
    kept = []
    for row in np.argsort(-logits, kind="stable").tolist():
        variables = {(units[row], found[row]), (units[row], suggested[row])}
        if taken.isdisjoint(variables):
            taken |= variables
            kept.append(row)
    return np.array(kept, np.int64)


def confidence_of(logit: float, offset: float) -> float:
    """Return the confidence, from 0 to 1. A logit equal to the model's offset gives one half."""
    return 1 / (1 + math.exp(min(offset - logit, _LARGEST_EXPONENT)))


def logit_of(confidence: float, offset: float) -> float:
    """Undo `confidence_of`."""
    odds = max(confidence, 1e-300) / max(1 - confidence, 1e-300)
    return offset + math.log(odds)
