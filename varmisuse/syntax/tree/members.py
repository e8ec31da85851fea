"""The nodes of an outline that make one unit."""

from bisect import bisect_left


class Members:
    """A function or the module, and some stretches of the nodes below it, in order."""

    __slots__ = ("body", "first", "last", "root", "stretches")

    def __init__(self, root: int, body: list[range]) -> None:
        self.root = root
        self.body = body
        self.first = body[0].start  # below the root
        self.last = body[-1].stop - 1
        self.stretches = [range(root, root + 1), *body]

    def among(self, nodes: list[int]) -> list[int]:
        """Return those of some sorted nodes that are members, the root included."""
        found = []
        for stretch in self.stretches:
            found += nodes[bisect_left(nodes, stretch.start) : bisect_left(nodes, stretch.stop)]
        return found
