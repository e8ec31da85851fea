"""Files laid out for completion: the places to predict, and the earlier names that each could repeat."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.nodes import Nodes
from varmisuse.syntax.tree.units import Unit

SlotChoice = Literal["nodes", "names", "last"]  # every node, those with a value, or each unit's last
_AFTER_ALL = 2**15 - 1  # a position that no node has


class Sequences(Nodes):
    """A *slot* is a node whose value is predicted. A unit's first node is never one.

    An *occurrence* is a node with a value; they are sorted by cell, then by position. Slots and occurrences meet in
    arrays of [unit, slot, occurrence], where both are in order of position and padded to the most of any unit.
    """

    def __init__(
        self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None, slots: SlotChoice
    ) -> None:
        super().__init__(units, words, first_words)
        node = np.arange(len(self.nodes))
        is_named = self.nodes["name"] > 0
        is_slot = node > self.root
        if slots == "names":
            is_slot &= is_named
        elif slots == "last":
            is_slot &= node == self.last
        self.slots = np.flatnonzero(is_slot)
        self.slot_grid, self.slot_place = self._grid(self.slots)

        self.first_of_cell, self.cell = self.cells
        named = np.flatnonzero(is_named)
        by_cell = np.argsort(self.cell[named], kind="stable")
        self.occurrences = named[by_cell]
        named_grid, _ = self._grid(named)
        occurrence_of_named = np.append(np.argsort(by_cell), len(named))  # padding stays one past the end
        self.key_grid = occurrence_of_named[named_grid]  # [unit, occurrence], into `occurrences`

    def _grid(self, nodes: Index) -> tuple[Index, Index]:
        """Return [unit, item] of indices into `nodes`, and where each stands once that is flattened."""
        counts = np.bincount(self.unit[nodes], minlength=len(self.lengths))
        width = counts.max()
        place = self.unit[nodes] * width + ramp(counts)
        grid = np.full((len(counts), width), len(nodes))
        grid.flat[place] = np.arange(len(nodes))
        return grid, place

    def at_slots(self, by_node: NDArray[np.integer]) -> NDArray[np.integer]:
        """Map [node] to [unit, slot, 1]. Padding gets 0."""
        padded = np.pad(by_node[self.slots], (0, 1))
        return padded.take(self.slot_grid[:, :, None])

    def at_keys(self, by_node: NDArray[np.integer], padding: int = 0) -> NDArray[np.integer]:
        """Map [node] to [unit, 1, occurrence]."""
        padded = np.pad(by_node[self.occurrences], (0, 1), constant_values=padding)
        return padded.take(self.key_grid[:, None, :])

    @cached_property
    def position(self) -> NDArray[np.int16]:
        """Per node, its number within its unit."""
        return np.asarray(np.arange(len(self.nodes)) - self.root, np.int16)

    @cached_property
    def is_earlier(self) -> NDArray[np.bool_]:
        """[unit, slot, occurrence]: whether the occurrence comes before the slot."""
        return self.at_keys(self.position, _AFTER_ALL) < self.at_slots(self.position)

    @cached_property
    def is_latest(self) -> NDArray[np.bool_]:
        """[unit, slot, occurrence]: whether it is also its cell's last before the slot."""
        repeated = np.flatnonzero(np.diff(self.cell[self.occurrences]) == 0)  # the next one has the same cell
        next_position = np.full_like(self.position, _AFTER_ALL)  # [node]: of its cell's next occurrence
        next_position[self.occurrences[repeated]] = self.position[self.occurrences[repeated + 1]]
        return self.is_earlier & (self.at_keys(next_position) >= self.at_slots(self.position))

    def seen(self, slots: Index, cell_value: Index, values: int) -> NDArray[np.bool_]:
        """Return [slot, value]: whether the unit has had the value before each of the given nodes."""
        first_position = np.full((len(self.lengths), values), _AFTER_ALL, np.int16)  # [unit, value]
        first_position[self.unit[self.first_of_cell], cell_value] = self.position[self.first_of_cell]
        return first_position[self.unit[slots]] < self.position[slots, None]
