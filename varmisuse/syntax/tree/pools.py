"""The names that a whole file could lend to one of its units as candidates."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property

_FARTHEST = 80  # occurrences that are looked at on each side of a unit
SIBLINGS = 2  # on each side of a name


class Pool:
    """Names that could stand in each other's places: the attributes of one owner, or a file's outer names."""

    def __init__(self) -> None:
        # Their occurrences, in order.
        self.nodes: list[int] = []
        self.names: list[int] = []

    def add(self, node: int, name: int) -> None:
        """Enter an occurrence. All are entered, in order, before anything is asked."""
        self.nodes.append(node)
        self.names.append(name)

    @cached_property
    def counts(self) -> Counter[int]:
        """Return how often each name stands."""
        return Counter(self.names)

    @cached_property
    def first_nodes(self) -> dict[int, int]:
        """Return where each name first stands, in that order."""
        first: dict[int, int] = {}
        for name, node in zip(self.names, self.nodes, strict=True):
            first.setdefault(name, node)
        return first

    def nearest(self, first_node: int, last_node: int, count: int) -> list[int]:
        """Return the names that stand nearest to a stretch of nodes, outside it."""
        start = bisect_left(self.nodes, first_node)
        stop = bisect_right(self.nodes, last_node)
        found: dict[int, None] = {}
        for step in range(min(_FARTHEST, max(start, len(self.names) - stop))):
            if step < start:
                found[self.names[start - 1 - step]] = None
            if stop + step < len(self.names):
                found[self.names[stop + step]] = None
            if len(found) >= count:
                break
        return list(found)

    def siblings(self, name: int) -> list[int]:
        """Return a name with those that first stand beside it, as `height` follows `width` in a constructor."""
        rank = self._ranks[name]
        return self._by_rank[max(0, rank - SIBLINGS) : rank + SIBLINGS + 1]

    @cached_property
    def _by_rank(self) -> list[int]:
        return list(self.first_nodes)

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {name: rank for rank, name in enumerate(self._by_rank)}
