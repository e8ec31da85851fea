"""Several units joined into flat arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import NODE, Unit


class Nodes:
    """Nodes are numbered through all the units, and strings through `words`."""

    def __init__(self, units: Sequence[Unit], words: NDArray[np.void], first_words: Index | None = None) -> None:
        """`first_words` says where each unit's own strings start in `words`, if they come from several tables."""
        self.words = words
        self.first_words = np.zeros(len(units), np.int64) if first_words is None else first_words
        self.nodes = nodes = np.frombuffer(b"".join([unit.nodes.tobytes() for unit in units]), NODE)
        self.lengths = np.array([len(unit.nodes) for unit in units])
        self.unit = np.repeat(np.arange(len(units)), self.lengths)
        self.root = (np.cumsum(self.lengths) - self.lengths)[self.unit]
        self.last = self.root + self.lengths[self.unit] - 1
        self.parent, self.end, self.statement = (nodes[link] + self.root for link in ("parent", "end", "statement"))
        self.use = np.ascontiguousarray(nodes["use"])
        first_word = self.first_words[self.unit]
        self.type, self.role, self.name, self.hint = (
            nodes[column] + first_word for column in ("type", "role", "name", "hint")
        )

    @cached_property
    def cells(self) -> tuple[Index, Index]:
        """Each cell's first node, and each node's cell. A *cell* is one value in one unit."""
        _, first, cell = np.unique(self.unit * len(self.words) + self.name, return_index=True, return_inverse=True)
        return first, cell

    def index_in(self, chosen: Index) -> Index:
        """Return each node's index among some nodes, or their number if it is not one of them."""
        index = np.full(len(self.nodes), len(chosen))
        index[chosen] = np.arange(len(chosen))
        return index
