"""Turning alarms on held-out code into the three levels."""

import math
from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.scores import Floats
from varmisuse.runtime.folder import LEVELS
from varmisuse.training.evaluation.real import MATURE_LINES
from varmisuse.training.ranker.suspects import Suspects

ENOUGH_LINES = 200_000  # ten warnings at the strictest level
_TAIL = 30  # warnings from which the rarer ones are extrapolated


class WarningCurve:
    """How many warnings per 100,000 lines each logit gives. No source weighs more than 40,000 lines."""

    def __init__(self, sources: Sequence[Suspects], logits: Sequence[Floats]) -> None:
        mature = [(source, own) for source, own in zip(sources, logits, strict=True) if source.lines]
        kept = [own[source.findings(own)] for source, own in mature]
        weights = np.repeat([min(1, MATURE_LINES / source.lines) for source, _ in mature], list(map(len, kept)))
        order = np.argsort(-np.concatenate(kept))
        self.lines = sum(source.lines for source, _ in mature)
        self.logits = np.concatenate(kept)[order].astype(np.float64)
        self.rates = np.cumsum(weights[order]) * 100_000 / sum(min(source.lines, MATURE_LINES) for source, _ in mature)

    def rate(self, logit: float) -> float:
        """Return the warnings per 100,000 lines at or above a logit."""
        return float(np.append(0, self.rates)[np.count_nonzero(self.logits >= logit)])

    def logit(self, rate: float) -> float:
        """Return the logit that gives a rate. With too little code, the tail is taken to be exponential."""
        if len(self.logits) < 2:
            return 10 - math.log(rate)  # the odds are all there is to go by
        if self.lines >= ENOUGH_LINES:
            return float(np.interp(rate, self.rates, self.logits))
        last = min(_TAIL, len(self.logits) - 1)
        spread = max(self.logits[:last].mean() - self.logits[last], 0.1)
        return float(self.logits[last] + spread * math.log(self.rates[last] / rate))

    def levels(self) -> tuple[float, dict[str, float]]:
        """Return the offset that puts `high` at a confidence of one half, and each level's confidence."""
        offset = self.logit(LEVELS["high"])
        return offset, {level: 1 / (1 + math.exp(offset - self.logit(rate))) for level, rate in LEVELS.items()}
