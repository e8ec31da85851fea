"""Several units joined into flat arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import NODE, Unit

Inputs = dict[str, NDArray[Any]]  # a network's, by name


class Cells(NamedTuple):
    """A *cell* is one value in one unit. It is what has a dynamic embedding."""

    first_node: Index  # [cell]
    of_node: Index  # [node]


class Nodes:
    """Nodes are numbered through all the units, and strings through `words`."""

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None = None) -> None:
        """`first_words` says where each unit's own strings start in `words`, if they come from several tables."""
        self.words = words
        # Per unit
        self.first_words = np.zeros(len(units), np.int64) if first_words is None else first_words
        self.lengths = np.array([len(unit.nodes) for unit in units])

        # Per node. Joining bytes is much faster than joining structured arrays.
        self.nodes = np.frombuffer(b"".join([unit.nodes.tobytes() for unit in units]), NODE)
        self.unit = np.repeat(np.arange(len(units)), self.lengths)
        self.use = np.ascontiguousarray(self.nodes["use"])

        # Per node, other nodes: the first and last of its unit, and its links.
        self.root = (np.cumsum(self.lengths) - self.lengths)[self.unit]
        self.last = self.root + self.lengths[self.unit] - 1
        self.parent = self.nodes["parent"] + self.root
        self.end = self.nodes["end"] + self.root
        self.statement = self.nodes["statement"] + self.root

        # Per node, indices into `words`.
        first_word = self.first_words[self.unit]
        self.type = self.nodes["type"] + first_word
        self.role = self.nodes["role"] + first_word
        self.name = self.nodes["name"] + first_word
        self.hint = self.nodes["hint"] + first_word

    @cached_property
    def cells(self) -> Cells:
        """The distinct values of each unit."""
        unit_and_name = self.unit * len(self.words) + self.name
        _, first_node, of_node = np.unique(unit_and_name, return_index=True, return_inverse=True)
        return Cells(first_node, of_node)

    def index_in(self, chosen: Index) -> Index:
        """Return each node's index among some nodes, or their number if it is not one of them."""
        index = np.full(len(self.nodes), len(chosen))
        index[chosen] = np.arange(len(chosen))
        return index

    def rows_for(self, column: str, strings: Index) -> Index:
        """Return the embedding rows of some strings. `column` is "symbol", "pieces" or "value"."""
        return self.words[column][strings].astype(np.int64)
