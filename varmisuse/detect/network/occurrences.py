"""Units laid out for the detector: their variables, and where each occurs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index
from varmisuse.runtime.nodes import Nodes
from varmisuse.syntax.tree.units import VARIABLE, Origin, Unit, Use

_SIMPLE_USES = np.array([Use.NONE, Use.READ, Use.WRITE, Use.MENTION, Use.WRITE, Use.READ, Use.WRITE], np.uint8)


class Occurrences(Nodes):
    """Everything is numbered through the whole batch.

    An *occurrence* is a node with a variable; they are sorted by variable, then by position.
    """

    # [unit]
    widths: Index  # how many variables it has
    first_variable: Index
    # [node]
    variable: Index  # -1 for none
    full_use: NDArray[np.uint8]  # as the unit has it; `use` is only ever NONE, READ, WRITE or MENTION
    is_attribute: NDArray[np.bool_]
    # [variable]
    variables: NDArray[np.void]  # VARIABLE
    is_local: NDArray[np.bool_]  # neither an outer name nor an attribute
    variable_name: Index  # a row of `words`
    counts: Index  # how many occurrences it has
    first_occurrence: Index
    # [occurrence]
    occurrences: Index  # its node
    in_order: Index  # the same nodes, by position alone

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None = None) -> None:
        super().__init__(units, words, first_words)
        self._join_variables(units)
        self._simplify_uses()
        self._sort_occurrences()

    def first_from(self, variable: Index, node: Index) -> Index:
        """Return where, among the occurrences, each variable's first one at or after a node is or would be."""
        return np.searchsorted(self._keys, self._key(variable, node))

    def _key(self, variable: Index, node: Index) -> Index:
        """Return numbers that sort by variable, then by position."""
        return variable * len(self.nodes) + node

    def _join_variables(self, units: Sequence[Unit]) -> None:
        self.variables = np.frombuffer(b"".join([unit.variables.tobytes() for unit in units]), VARIABLE)
        self.widths = np.array([len(unit.variables) for unit in units])
        self.first_variable = run_starts(self.widths)
        self.variable_name = self.variables["name"] + np.repeat(self.first_words, self.widths)
        through_batch = self.nodes["variable"] + self.first_variable[self.unit]
        self.variable = np.where(self.use > 0, through_batch, -1)

    def _sort_occurrences(self) -> None:
        self.in_order = np.flatnonzero(self.use)
        variable_in_order = self.variable[self.in_order]
        self.occurrences = self.in_order[np.argsort(variable_in_order, kind="stable")]
        self.counts = np.bincount(variable_in_order, minlength=len(self.variables))
        self.first_occurrence = run_starts(self.counts)
        self._keys = self._key(self.variable[self.occurrences], self.occurrences)

    def _simplify_uses(self) -> None:
        """To the rest of the network an attribute is read or written, or else it mentions the local that it shares."""
        self.full_use = self.use
        self.is_attribute = self.full_use >= Use.ATTRIBUTE_READ
        self.is_local = self.variables["origin"] < Origin.OUTER
        shares_local = self.is_attribute & self.is_local[self.variable]
        self.use = np.where(shares_local, np.uint8(Use.MENTION), _SIMPLE_USES[self.full_use])


def run_starts(sizes: Index) -> Index:
    """Return where each run starts, when runs of these sizes lie end to end."""
    return np.cumsum(sizes) - sizes
