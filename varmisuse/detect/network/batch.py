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
_AHEAD_WEIGHT = 3  # in choosing the nearest candidates, an occurrence after the slot counts as this many times as far


class Batch(Nodes):
    """Everything is numbered through the whole batch.

    An *occurrence* is a node with a variable; they are sorted by variable, then by position. A *slot* is a read
    that could have been another variable. A *pair* is a slot with one of its candidates; they are sorted by slot.
    Nothing about a pair depends on which variable its slot holds, except `written`.
    """

    # [unit]
    widths: Index  # how many variables it has
    first_variable: Index
    # [node]
    variable: Index  # -1 for none
    # [variable]
    variables: NDArray[np.void]  # VARIABLE
    variable_name: Index  # a row of `words`
    counts: Index  # how many occurrences it has
    first_occurrence: Index
    # [occurrence]
    occurrences: Index  # its node
    in_order: Index  # the same nodes, by position alone
    # [slot]
    slots: Index  # its node
    sizes: Index  # how many pairs it has
    first_pair: Index
    # [pair]
    slot: Index
    candidate: Index  # a variable
    written: NDArray[np.bool_]  # whether the slot holds the candidate
    split: Index  # where the slot is, or would be, among the candidate's occurrences
    before: Index  # the candidate's last occurrence before the slot, or -1
    after: Index  # its first one after the slot, or -1
    back: Index  # the distance to `before` in nodes, or FAR
    ahead: Index  # the same to `after`

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None = None) -> None:
        super().__init__(units, words, first_words)
        self._join_variables(units)
        self._sort_occurrences()
        self._choose_pairs(units)

    def first_from(self, variable: Index, node: Index) -> Index:
        """Return where, among the occurrences, each variable's first one at or after a node is or would be."""
        return np.searchsorted(self._keys, self._key(variable, node))

    @cached_property
    def last_write(self) -> Index:
        """Return [pair]: the occurrence that last wrote the candidate before the slot, or -1."""
        is_write = self.use[self.occurrences] == Use.WRITE
        writes = np.where(is_write, np.arange(len(is_write)), -1)
        latest = np.maximum.accumulate(writes)[self.before]  # of this variable, or else of one sorted before it
        is_candidates_own = (self.before >= 0) & (latest >= self.first_occurrence[self.candidate])
        return np.where(is_candidates_own, latest, -1)

    def _key(self, variable: Index, node: Index) -> Index:
        """Return numbers that sort by variable, then by position."""
        return variable * len(self.nodes) + node

    def _join_variables(self, units: Sequence[Unit]) -> None:
        self.variables = np.frombuffer(b"".join([unit.variables.tobytes() for unit in units]), VARIABLE)
        self.widths = np.array([len(unit.variables) for unit in units])
        self.first_variable = _starts(self.widths)
        self.variable_name = self.variables["name"] + np.repeat(self.first_words, self.widths)
        through_batch = self.nodes["variable"] + self.first_variable[self.unit]
        self.variable = np.where(self.use > 0, through_batch, -1)

    def _sort_occurrences(self) -> None:
        self.in_order = np.flatnonzero(self.use)
        variable_in_order = self.variable[self.in_order]
        self.occurrences = self.in_order[np.argsort(variable_in_order, kind="stable")]
        self.counts = np.bincount(variable_in_order, minlength=len(self.variables))
        self.first_occurrence = _starts(self.counts)
        self._keys = self._key(self.variable[self.occurrences], self.occurrences)

    def _choose_pairs(self, units: Sequence[Unit]) -> None:
        """Pair every read with every variable that it can see, and then narrow the pairs down."""
        reads = np.flatnonzero(self.use == Use.READ)
        read, candidate = self._visible_pairs(units, reads)
        node = reads[read]
        written = self.variable[node] == candidate

        start = self.first_occurrence[candidate]
        stop = start + self.counts[candidate]
        split = self.first_from(candidate, node)
        resume = split + written
        before = np.where(split > start, split - 1, -1)
        after = np.where(resume < stop, resume, -1)
        back = np.where(before >= 0, node - self.occurrences[before], FAR)
        ahead = np.where(after >= 0, self.occurrences[after] - node, FAR)

        # A captured variable that only this very read brought into the unit would give the answer away.
        is_near = self.variables["near"][candidate] > 0
        kept = np.flatnonzero((before >= 0) | (after >= 0) | is_near)
        sizes = np.bincount(read[kept], minlength=len(reads))
        if sizes.max() > MOST_CANDIDATES:
            distance = np.minimum(back, _AHEAD_WEIGHT * ahead)
            kept = kept[_nearest(read[kept], distance[kept], sizes)]
            sizes = np.minimum(sizes, MOST_CANDIDATES)

        keeps_written = np.bincount(read[kept], written[kept], len(reads)) > 0
        is_slot = keeps_written & (sizes > 1)
        kept = kept[is_slot[read[kept]]]

        self.slots = reads[is_slot]
        self.sizes = sizes[is_slot]
        self.first_pair = _starts(self.sizes)
        self.slot = np.repeat(np.arange(len(self.slots)), self.sizes)
        self.candidate = candidate[kept]
        self.written = written[kept]
        self.split = split[kept]
        self.before = before[kept]
        self.after = after[kept]
        self.back = back[kept]
        self.ahead = ahead[kept]

    def _visible_pairs(self, units: Sequence[Unit], reads: Index) -> tuple[Index, Index]:
        """Return an index of `reads`, and a variable, for each variable that each read can see."""
        visible = np.concatenate([unit.visible.ravel() for unit in units])  # all the units' tables, row by row
        table_start = _starts(np.array([unit.visible.size for unit in units]))

        unit = self.unit[reads]
        widths = self.widths[unit]
        row_start = table_start[unit] + self.nodes["scope"][reads] * widths

        read = np.repeat(np.arange(len(reads)), widths)
        column = ramp(widths)
        is_visible = visible[row_start[read] + column]
        read = read[is_visible]
        return read, column[is_visible] + self.first_variable[unit][read]


def _starts(sizes: Index) -> Index:
    """Return where each run starts, when runs of these sizes lie end to end."""
    return np.cumsum(sizes) - sizes


def _nearest(read: Index, distance: Index, sizes: Index) -> Index:
    """Return the indices, in order, of each read's nearest pairs. `sizes` says how many pairs each read has."""
    nearest_first = np.argsort(read * 2 * FAR + distance, kind="stable")
    return np.sort(nearest_first[ramp(sizes) < MOST_CANDIDATES])
