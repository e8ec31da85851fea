"""The names that a whole file could lend to one of its units as candidates."""

from bisect import bisect_left, bisect_right

from varmisuse.syntax.tree.units import KNOWN_SHIFT, MOST_KNOWN, OFFERED, VISIBLE

_FARTHEST = 80  # occurrences that are looked at on each side of a unit
SIBLINGS = 2  # on each side of a name
_VISIBLE_AND_KNOWN = [VISIBLE | count << KNOWN_SHIFT for count in range(MOST_KNOWN + 1)]


class Pool:
    """Names that could stand in each other's places: the attributes of one owner, or a file's outer names."""

    __slots__ = ("_by_rank", "_counts", "_names", "_nodes", "ranks")

    def __init__(self, nodes: list[int], names_by_node: list[int]) -> None:
        """`nodes` are their occurrences, in order."""
        self._nodes = nodes
        self._names = [names_by_node[node] for node in nodes]
        counts = self._counts = dict.fromkeys(self._names, 0)
        for name in self._names:
            counts[name] += 1
        self._by_rank = list(counts)  # in the order in which they first stand
        self.ranks = {name: rank for rank, name in enumerate(counts)}

    def nearest(self, first_node: int, last_node: int, count: int) -> list[int]:
        """Return the names that stand nearest to a stretch of nodes, outside it."""
        start = bisect_left(self._nodes, first_node)
        stop = bisect_right(self._nodes, last_node)
        names = self._names
        after = len(names) - stop
        enough = min(count, len(self._counts))
        found: dict[int, None] = {}
        for step in range(min(_FARTHEST, max(start, after))):
            if step < start:
                found[names[start - 1 - step]] = None
            if step < after:
                found[names[stop + step]] = None
            if len(found) >= enough:
                break
        return list(found)

    def entries(self, written: list[int], offered: list[int]) -> dict[int, int]:
        """Return the entry of `Unit.visible` for each name that a unit has written, or is offered.

        The *siblings* of a written name are listed too: those that first stand beside it, as `height` follows `width`.
        """
        names = set(offered)
        for name in set(written):
            rank = self.ranks[name]
            names.update(self._by_rank[rank - SIBLINGS if rank > SIBLINGS else 0 : rank + SIBLINGS + 1])
        counts = self._counts
        outside = {name: counts[name] for name in names}
        for name in written:
            outside[name] -= 1
        entries = {name: _VISIBLE_AND_KNOWN[n if n < MOST_KNOWN else MOST_KNOWN] for name, n in outside.items()}
        for name in offered:
            entries[name] |= OFFERED
        return entries
