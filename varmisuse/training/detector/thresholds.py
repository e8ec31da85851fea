"""Turning the warnings on held-out code into the three levels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.scores import Floats
from varmisuse.detect.pipeline import confidence_of
from varmisuse.detect.rivals import merge_rivals
from varmisuse.runtime.levels import LEVELS
from varmisuse.training.evaluation.benchmark import MATURE_LINES
from varmisuse.training.ranker.samples import Sample

ENOUGH_LINES = 200_000  # ten warnings at the strictest level
# A level's rate is of reads of locals. With the other kinds of name it may grow by this factor, and no more.
WITH_OTHER_KINDS = 1.4
_TAIL = 30  # warnings from which the rarer ones are extrapolated


class Scale(NamedTuple):
    """How a model's logits become confidences and levels."""

    confidence_offset: float
    thresholds: dict[str, float]  # the confidence at which each level starts


class WarningCurve:
    """How many warnings per 100,000 lines each logit gives. No source weighs more than 40,000 lines."""

    def __init__(self, samples: Sequence[Sample], logits: Sequence[Floats]) -> None:
        """`logits` has an array for each sample. Only the samples of mature code count."""
        warning_logits = []
        warning_weights = []
        are_local_reads = []
        weighted_lines = 0
        self.lines = 0
        for sample, own_logits in zip(samples, logits, strict=True):
            if not sample.lines:
                continue
            warnings = merge_rivals(sample.suspects, own_logits)
            warning_logits.append(own_logits[warnings])
            warning_weights.append(np.full(len(warnings), min(1, MATURE_LINES / sample.lines)))
            are_local_reads.append(sample.suspects.is_local_read[warnings])
            weighted_lines += min(sample.lines, MATURE_LINES)
            self.lines += sample.lines

        all_logits = np.concatenate(warning_logits)
        best_first = np.argsort(-all_logits)
        weights = np.concatenate(warning_weights)[best_first]
        self.logits = all_logits[best_first].astype(np.float64)  # [warning], falling
        self.rates = np.cumsum(weights) * 100_000 / weighted_lines  # [warning], rising
        local_weights = weights * np.concatenate(are_local_reads)[best_first]
        local_rates = np.cumsum(local_weights) * 100_000 / weighted_lines
        self._nominal_rates = np.maximum(local_rates, self.rates / WITH_OTHER_KINDS)  # what a level's rate is held to

    def rate(self, logit: float) -> float:
        """Return the warnings per 100,000 lines at or above a logit."""
        warnings = np.count_nonzero(self.logits >= logit)
        return float(self.rates[warnings - 1]) if warnings else 0.0

    def logit(self, rate: float) -> float:
        """Return the logit at which a level of some rate starts.

        With too little code, the tail is taken to be exponential.
        """
        if len(self.logits) < 2:
            return 10 - math.log(rate)  # the odds are all there is to go by
        if self.lines >= ENOUGH_LINES:
            return float(np.interp(rate, self._nominal_rates, self.logits))
        last = min(_TAIL, len(self.logits) - 1)
        spread = max(self.logits[:last].mean() - self.logits[last], 0.1)
        return float(self.logits[last] + spread * math.log(self._nominal_rates[last] / rate))

    def scale(self) -> Scale:
        """Return the scale that gives each level its rate, and puts `high` at a confidence of one half."""
        offset = self.logit(LEVELS["high"])
        thresholds = {level: confidence_of(self.logit(rate), offset) for level, rate in LEVELS.items()}
        return Scale(offset, thresholds)
