"""Turning the warnings on held-out code into the three levels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.scores import Floats
from varmisuse.detect.pipeline import confidence_of
from varmisuse.detect.rivals import merge_rivals
from varmisuse.runtime.levels import LEVELS, WITH_OTHER_KINDS
from varmisuse.training.evaluation.benchmark import MATURE_LINES
from varmisuse.training.ranker.samples import Sample
from varmisuse.training.rates import ENOUGH_LINES, RateCurve, Warnings

_BALANCED_RATE = 8  # warnings on locals; a little above the default level, which has too few to count on


class Scale(NamedTuple):
    """How a model's logits become confidences and levels."""

    confidence_offset: float
    thresholds: dict[str, float]  # the confidence at which each level starts


class WarningCurve(RateCurve):
    """A detector's curve. No source weighs more than 40,000 lines."""

    def __init__(self, samples: Sequence[Sample], logits: Sequence[Floats]) -> None:
        """`logits` has an array for each sample. Only the samples of mature code count."""
        sources = []
        are_local_reads = []
        for sample, own_logits in zip(samples, logits, strict=True):
            if sample.lines:
                warnings = merge_rivals(sample.suspects, own_logits)
                sources.append(Warnings(sample.lines, own_logits[warnings]))
                are_local_reads.append(sample.suspects.is_local_read[warnings])
        super().__init__(sources, MATURE_LINES)
        self._local_rates = self.rates_among(np.concatenate(are_local_reads))
        self.nominal_rates = np.maximum(self._local_rates, self.rates / WITH_OTHER_KINDS)

    def handicap(self) -> float:
        """Return what must come off the logits of other names, so that they add only their share to those of locals."""
        if self.lines < ENOUGH_LINES:
            return 0.0
        other_rates = self.rates - self._local_rates
        of_locals = np.interp(_BALANCED_RATE, self._local_rates, self.logits)
        of_others = np.interp(_BALANCED_RATE * (WITH_OTHER_KINDS - 1), other_rates, self.logits)
        return max(float(of_others - of_locals), 0.0)

    def scale(self) -> Scale:
        """Return the scale that gives each level its rate, and puts `high` at a confidence of one half."""
        offset = self.logit(LEVELS["high"])
        thresholds = {level: confidence_of(self.logit(rate), offset) for level, rate in LEVELS.items()}
        return Scale(offset, thresholds)
