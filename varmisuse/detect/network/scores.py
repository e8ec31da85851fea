"""The bug and fix pointers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import Use

Floats = NDArray[np.float32]


@dataclass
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
        """How likely each candidate is at its slot."""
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

    @cached_property
    def repair(self) -> Floats:
        """The fix pointer: how likely each candidate is, given that its slot is wrong."""
        odds = self.log_odds
        return np.exp(odds - np.logaddexp.reduceat(odds, self.batch.first_pair)[self.batch.slot])


class PointerScores(Scores):
    """The same view of the paper's two pointers, whose fix pointer ranges over occurrences and ignores the slot."""

    def __init__(self, batch: Batch, bug: Floats, fix: Floats) -> None:
        unit, variable = batch.unit[batch.occurrences], batch.variable[batch.occurrences]
        weights = np.exp(fix.astype(np.float64)) * (batch.use[batch.occurrences] != Use.MENTION)
        shares = np.bincount(variable, weights / np.bincount(unit, weights)[unit], len(batch.variables))
        self.bug_logits, self.repair = bug, shares[batch.candidate].astype(np.float32)
        logits = np.where(batch.written, 0, bug[batch.slot] + np.log(self.repair + 1e-30))
        super().__init__(batch, logits, np.empty((len(logits), 0), np.float32), np.empty((0, len(logits)), np.float32))
