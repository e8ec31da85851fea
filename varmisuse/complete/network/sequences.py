"""Files laid out for completion: the places to predict, and the earlier names that each could repeat."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.nodes import Nodes
from varmisuse.syntax.tree.units import Unit


class Sequences(Nodes):
    """A *slot* is a node whose value is predicted.

    An *occurrence* is a node with a value; they are sorted by cell, then by position. Slots and occurrences meet in
    arrays of [unit, slot, occurrence], where both are in order of position and padded to the most of any unit.
    """

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None, slots: str) -> None:
        """`slots` is "nodes", "names" or "last". A unit's first node is never one."""
        super().__init__(units, words, first_words)
        position, is_named = np.arange(len(self.nodes)), self.nodes["name"] > 0
        is_slot = position > self.root
        if slots != "nodes":
            is_slot &= is_named if slots == "names" else position == self.last
        self.slots, self.in_order = np.flatnonzero(is_slot), np.flatnonzero(is_named)
        self.first_of_cell, self.cell = self.cells
        by_cell = np.argsort(self.cell[self.in_order], kind="stable")
        self.occurrences = self.in_order[by_cell]
        self.slot_grid, self.slot_place = self._grid(self.slots)
        key_grid, _ = self._grid(self.in_order)
        self.key_grid = np.append(np.argsort(by_cell), len(by_cell))[key_grid]  # into `occurrences`

    def _grid(self, nodes: Index) -> tuple[Index, Index]:
        """Return [unit, item] of indices into `nodes`, and where each stands once that is flattened."""
        counts = np.bincount(self.unit[nodes], minlength=len(self.lengths))
        grid = np.full((len(counts), counts.max()), len(nodes))
        place = self.unit[nodes] * grid.shape[1] + ramp(counts)
        grid.flat[place] = np.arange(len(nodes))
        return grid, place

    def at_slots(self, by_node: NDArray[np.integer]) -> NDArray[np.integer]:
        """Return [unit, slot, 1]. Padding gets 0."""
        return np.pad(by_node[self.slots], (0, 1)).take(self.slot_grid[:, :, None])

    def at_keys(self, by_node: NDArray[np.integer], padding: int = 0) -> NDArray[np.integer]:
        """Return [unit, 1, occurrence]."""
        return np.pad(by_node[self.occurrences], (0, 1), constant_values=padding).take(self.key_grid[:, None, :])

    @cached_property
    def position(self) -> NDArray[np.int16]:
        """Per node, its number within its unit."""
        return np.asarray(np.arange(len(self.nodes)) - self.root, np.int16)

    @cached_property
    def is_earlier(self) -> NDArray[np.bool_]:
        """[unit, slot, occurrence]: whether the occurrence comes before the slot."""
        return self.at_keys(self.position, 2**15 - 1) < self.at_slots(self.position)

    @cached_property
    def is_latest(self) -> NDArray[np.bool_]:
        """[unit, slot, occurrence]: whether it is also its cell's last before the slot."""
        following = np.full_like(self.position, 2**15 - 1)
        repeats = np.flatnonzero(np.diff(self.cell[self.occurrences]) == 0)
        following[self.occurrences[repeats]] = self.position[self.occurrences[repeats + 1]]
        return self.is_earlier & (self.at_keys(following) >= self.at_slots(self.position))

    def seen(self, slots: Index, cell_value: Index, values: int) -> NDArray[np.bool_]:
        """Return [slot, value]: whether the unit has had the value before each of the given nodes."""
        first = np.full((len(self.lengths), values), 2**15 - 1, np.int16)
        first[self.unit[self.first_of_cell], cell_value] = self.position[self.first_of_cell]
        return first[self.unit[slots]] < self.position[slots, None]
