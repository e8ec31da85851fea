"""The bug and fix pointers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varmisuse.inference.batch import Batch
from varmisuse.inference.lanes import Index

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Scores:
    """What the network made of a batch, by pair."""

    batch: Batch
    logits: Floats
    hidden: Floats  # [pair, size]
    features: Floats  # [feature, pair]

    @cached_property
    def written(self) -> Index:
        """Per slot, the pair of the variable that it holds."""
        return np.flatnonzero(self.batch.written)

    @cached_property
    def log_probability(self) -> Floats:
        """The fix pointer: how likely each candidate is at its slot."""
        result: Floats = self.logits - np.logaddexp.reduceat(self.logits, self.batch.first_pair)[self.batch.slot]
        return result

    @cached_property
    def log_odds(self) -> Floats:
        """How much more likely each candidate is than the written variable, which itself gets minus infinity."""
        odds = self.logits - self.logits[self.written][self.batch.slot]
        odds[self.written] = -np.inf
        return odds

    @cached_property
    def bug_logits(self) -> Floats:
        """The bug pointer, per slot, against a no-bug logit of 0. Its prior is one uniformly injected bug."""
        batch = self.batch
        unit = batch.unit[batch.slots]
        choices = np.bincount(unit)[unit] * (batch.sizes - 1)
        result: Floats = np.logaddexp.reduceat(self.log_odds, batch.first_pair) - np.log(choices, dtype=np.float32)
        return result
