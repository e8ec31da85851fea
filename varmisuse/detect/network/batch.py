"""Units laid out for the detector: their reads, and each read's candidate variables."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.nodes import Nodes
from varmisuse.syntax.tree.units import VARIABLE, Unit, Use

MOST_CANDIDATES = 32
FAR = 4096  # the distance to an occurrence that does not exist


class Batch(Nodes):
    """Everything is numbered through the whole batch.

    An *occurrence* is a node with a variable; they are sorted by variable, then by position. A *slot* is a read
    that could have been another variable. A *pair* is a slot with one of its candidates; they are sorted by slot.
    Nothing about a pair depends on which variable its slot holds, except `written`.
    """

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None = None) -> None:
        super().__init__(units, words, first_words)
        self.variables = np.frombuffer(b"".join([unit.variables.tobytes() for unit in units]), VARIABLE)
        self.widths = np.array([len(unit.variables) for unit in units])
        self.first_variable = np.cumsum(self.widths) - self.widths
        self.variable = np.where(self.use > 0, self.nodes["variable"] + self.first_variable[self.unit], -1)
        self.variable_name = self.variables["name"] + np.repeat(self.first_words, self.widths)

        self.in_order = np.flatnonzero(self.use)  # the occurrences, by position
        self.occurrences = self.in_order[np.argsort(self.variable[self.in_order], kind="stable")]
        self.counts = np.bincount(self.variable[self.in_order], minlength=len(self.variables))
        self.first_occurrence = np.cumsum(self.counts) - self.counts
        self._keys = self.variable[self.occurrences] * len(self.nodes) + self.occurrences
        self._choose_candidates(units)

    def first_from(self, variable: Index, node: Index) -> Index:
        """Return where, among the occurrences, each variable's first one at or after a node is or would be."""
        return np.searchsorted(self._keys, variable * len(self.nodes) + node)

    @cached_property
    def last_write(self) -> Index:
        """Per pair, the occurrence that last wrote the candidate before the slot, or -1."""
        is_write = self.use[self.occurrences] == Use.WRITE
        latest = np.maximum.accumulate(np.where(is_write, np.arange(len(is_write)), -1))[self.before]
        return np.where((self.before >= 0) & (latest >= self.first_occurrence[self.candidate]), latest, -1)

    def _choose_candidates(self, units: Sequence[Unit]) -> None:
        reads = np.flatnonzero(self.use == Use.READ)
        slot, candidate = self._visible_pairs(units, reads)
        node = reads[slot]
        written = self.variable[node] == candidate

        # `before` and `after` are the candidate's occurrences on either side of the slot, or -1.
        split = self.first_from(candidate, node)
        first = self.first_occurrence[candidate]
        before = np.where(split > first, split - 1, -1)
        after = np.where(split + written < first + self.counts[candidate], split + written, -1)
        back = np.where(before >= 0, node - self.occurrences[before], FAR)
        ahead = np.where(after >= 0, self.occurrences[after] - node, FAR)

        # A captured variable that only this very read brought into the unit would give the answer away.
        keep = np.flatnonzero((before >= 0) | (after >= 0) | (self.variables["near"][candidate] > 0))
        sizes = np.bincount(slot[keep], minlength=len(reads))
        if sizes.max() > MOST_CANDIDATES:
            distance = np.minimum(back, 3 * ahead)[keep]
            nearest = np.argsort(slot[keep] * 2 * FAR + distance, kind="stable")[ramp(sizes) < MOST_CANDIDATES]
            keep = keep[np.sort(nearest)]
            sizes = np.minimum(sizes, MOST_CANDIDATES)
        is_slot = (np.bincount(slot[keep], written[keep], len(reads)) > 0) & (sizes > 1)
        keep = keep[is_slot[slot[keep]]]

        self.slots, self.sizes = reads[is_slot], sizes[is_slot]
        self.first_pair = np.cumsum(self.sizes) - self.sizes
        self.slot = np.repeat(np.arange(len(self.slots)), self.sizes)
        self.candidate, self.written, self.split = candidate[keep], written[keep], split[keep]
        self.before, self.after, self.back, self.ahead = before[keep], after[keep], back[keep], ahead[keep]

    def _visible_pairs(self, units: Sequence[Unit], reads: Index) -> tuple[Index, Index]:
        visible = np.concatenate([unit.visible.ravel() for unit in units])
        areas = np.array([unit.visible.size for unit in units])
        unit = self.unit[reads]
        widths = self.widths[unit]
        rows = (np.cumsum(areas) - areas)[unit] + self.nodes["scope"][reads] * widths
        slot, column = np.repeat(np.arange(len(reads)), widths), ramp(widths)
        keep = visible[rows[slot] + column]
        slot = slot[keep]
        return slot, column[keep] + self.first_variable[unit][slot]
