"""From the warnings on held-out code to the score that gives a wanted rate of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ENOUGH_LINES = 200_000  # ten warnings at the strictest level
_TAIL = 30  # warnings from which the rarer ones are extrapolated


class Warnings(NamedTuple):
    """What a model would report in some mature code, at any confidence."""

    lines: int
    logits: NDArray[np.float32]  # [warning]


class RateCurve:
    """How many warnings per 100,000 lines each logit gives."""

    def __init__(self, sources: Sequence[Warnings], most_lines: int) -> None:
        """No source weighs more than `most_lines`."""
        self.lines = sum(source.lines for source in sources)
        self._weighted_lines = sum(min(source.lines, most_lines) for source in sources)
        weights = [np.full(len(source.logits), min(1, most_lines / source.lines)) for source in sources]
        logits = np.concatenate([source.logits for source in sources])
        self._weights = np.concatenate(weights)
        self._best_first = np.argsort(-logits)
        self.logits = logits[self._best_first].astype(np.float64)  # [warning], falling
        self.rates = self.rates_among(np.ones(len(logits), np.bool_))  # [warning], rising
        self.nominal_rates = self.rates  # what a level's rate is held to

    def rates_among(self, is_counted: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Return the rate of some of the warnings at each of `logits`. `is_counted` is in the sources' order."""
        weights = (self._weights * is_counted)[self._best_first]
        return np.cumsum(weights, dtype=np.float64) * 100_000 / self._weighted_lines

    def rate(self, logit: float) -> float:
        """Return the warnings per 100,000 lines at or above a logit."""
        warnings = np.count_nonzero(self.logits >= logit)
        return float(self.rates[warnings - 1]) if warnings else 0.0

    def logit(self, rate: float) -> float:
        """Return the logit that gives a rate. With too little code, the tail is taken to be exponential."""
        if len(self.logits) < 2:
            return 10 - math.log(rate)  # the odds are all there is to go by
        if self.lines >= ENOUGH_LINES:
            return float(np.interp(rate, self.nominal_rates, self.logits))
        last = min(_TAIL, len(self.logits) - 1)
        spread = max(self.logits[:last].mean() - self.logits[last], 0.1)
        return float(self.logits[last] + spread * math.log(self.nominal_rates[last] / rate))
