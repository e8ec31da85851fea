"""What the network made of a batch, and the bug and fix pointers that follow from it."""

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
    """The network's outputs, with the features that it read."""

    batch: Batch
    logits: Floats  # [pair]
    hidden: Floats  # [pair, size]; after a glance, only of the chosen pairs
    features: Floats  # [feature, pair]
    chosen: Index | None = None  # the pairs that a glance chose for a closer look, in order

    def hidden_of(self, pairs: Index) -> Floats:
        """Return the hidden vectors of some pairs that beat the written variable, or lose to one that does."""
        return self.hidden[pairs if self.chosen is None else np.searchsorted(self.chosen, pairs)]

    @cached_property
    def written(self) -> Index:
        """Return [slot]: the pair of the variable that it holds."""
        return np.flatnonzero(self.batch.written)

    @cached_property
    def log_probability(self) -> Floats:
        """Return [pair]: how likely the candidate is at its slot."""
        return self.logits - self._log_total(self.logits)[self.batch.slot]

    @cached_property
    def log_odds(self) -> Floats:
        """Return [pair]: how much more likely the candidate is than the written variable, which gets minus infinity."""
        written_logit = self.logits[self.written]
        odds = self.logits - written_logit[self.batch.slot]
        odds[self.written] = -np.inf
        return odds

    @cached_property
    def bug_logits(self) -> Floats:
        """Return [slot]: the bug pointer, against a no-bug logit of 0. Its prior is one uniformly injected bug."""
        unit = self.batch.unit[self.batch.slots]
        slots_in_unit = np.bincount(unit)[unit]
        possible_bugs = slots_in_unit * (self.batch.sizes - 1)
        logits: Floats = self._log_total(self.log_odds) - np.log(possible_bugs, dtype=np.float32)
        return logits

    @cached_property
    def repair(self) -> Floats:
        """Return [pair]: the fix pointer, which is how likely the candidate is, given that its slot is wrong."""
        log_share = self.log_odds - self._log_total(self.log_odds)[self.batch.slot]
        shares: Floats = np.exp(log_share)
        return shares

    def _log_total(self, logs: Floats) -> Floats:
        """Map [pair] to [slot]: the logarithm of the sum of the exponentials."""
        return np.logaddexp.reduceat(logs, self.batch.first_pair)


class PointerScores(Scores):
    """The same view of the paper's two pointers, whose fix pointer ranges over occurrences and ignores the slot."""

    def __init__(self, batch: Batch, bug: Floats, fix: Floats) -> None:
        """`bug` is [slot] and `fix` is [occurrence]. Both are logits."""
        unit = batch.unit[batch.occurrences]
        can_repair = batch.use[batch.occurrences] != Use.MENTION
        weight = np.exp(fix.astype(np.float64)) * can_repair
        share_of_occurrence = weight / np.bincount(unit, weight)[unit]
        share_of_variable = np.bincount(batch.variable[batch.occurrences], share_of_occurrence, len(batch.variables))
        self.bug_logits = bug
        self.repair = share_of_variable[batch.candidate].astype(np.float32)

        log_odds = bug[batch.slot] + np.log(self.repair + 1e-30)
        logits = np.where(batch.written, 0, log_odds)
        no_hidden = np.empty((len(logits), 0), np.float32)
        no_features = np.empty((0, len(logits)), np.float32)
        super().__init__(batch, logits, no_hidden, no_features)
