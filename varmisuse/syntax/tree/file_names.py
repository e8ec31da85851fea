"""A whole file's attributes and outer names, from which each of its wide units takes some."""

from collections import defaultdict
from collections.abc import Mapping, Set
from heapq import nsmallest

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.drafts import LARGEST_BYTE, MODULE, VariableRow
from varmisuse.syntax.tree.pools import Pool
from varmisuse.syntax.tree.scopes import Variable
from varmisuse.syntax.tree.sorts import Sorts
from varmisuse.syntax.tree.units import BUILTIN, HAS_NAMESAKE, ONCE, UNREAD, Origin, Use
from varmisuse.syntax.tree.walk import Outline

NEAR_OUTER_NAMES = 4
UNREAD_OUTER_NAMES = 3  # that the file declares, and reads nowhere outside the unit

# Looking up a member of an enum is slow.
_READS, _ASSIGNS, _DEFINES = Mode.READ, Mode.ASSIGN, Mode.DEFINITION
_READ, _TARGET, _OUTER = Use.READ.value, Use.TARGET.value, Origin.OUTER.value


class Attributes:
    """The attributes that are not called. An *owner* is the type and the name of the node before the dot."""

    def __init__(self, outline: Outline, sorts: Sorts, names: NDArray[np.int32], undefined: int) -> None:
        """`names` is that of each node, and `undefined` the trait of an attribute that the file does not define."""
        nodes = np.flatnonzero(sorts.is_attribute)
        uses = np.where(sorts.is_assigned[nodes], Use.ATTRIBUTE_WRITE.value, Use.ATTRIBUTE_READ.value)
        self.nodes: list[int] = nodes.tolist()
        self.uses: dict[int, int] = dict(zip(self.nodes, uses.tolist(), strict=True))  # by node
        self.first_nodes = {outline.names[node]: node for node in reversed(self.uses)}  # by name

        by_owner = defaultdict(list)
        for node in self.uses:
            by_owner[outline.types[node + 1], outline.names[node + 1]].append(node)
        self.pools: dict[int, Pool] = {}  # by node, that of its owner
        for own_nodes in by_owner.values():
            self.pools.update(dict.fromkeys(own_nodes, Pool(own_nodes, outline.names)))

        # A name that stands in any other way than read after a dot, be it as a method or a key, counts as defined.
        counts = np.bincount(names)
        reads = np.bincount(names[sorts.is_member & ~sorts.is_assigned], minlength=len(counts))
        traits = undefined * (reads == counts) + UNREAD * (reads == 0) + ONCE * (counts == 1)
        self.traits: list[int] = traits.tolist()  # by name


class OuterNames:
    """The names that no function declares: the module's variables and definitions, imports and builtins."""

    def __init__(
        self, outline: Outline, sorts: Sorts, locals_by_node: Mapping[int, Variable], builtins: Set[str], undefined: int
    ) -> None:
        """`undefined` is the trait of a name that the file does not define."""
        self.uses: dict[int, int] = {}  # of each node that can be a slot
        self.read_nodes: list[int] = []  # in order, called ones too
        self._reads = dict.fromkeys(outline.used_outside, 1)  # by name
        self._declared = outline.functions[MODULE].names
        self._declarations: dict[int, int] = {}  # by name, the node of each variable and import of the module
        # In any way: by a class, through `global`, or perhaps by a notebook's magic, as in `%%capture output`.
        self._bound = set(outline.used_outside)
        names = outline.names
        pooled = self._sort_nodes(outline, sorts, locals_by_node)
        self.slot_nodes = list(self.uses)
        self.pool = Pool(pooled, names)
        unread = [node for name, node in self._declarations.items() if name not in self._reads]
        self._never_read = Pool(unread, names)

        # By name
        self.first_nodes = {names[node]: node for node in reversed(pooled)}  # its declaration, if it has one
        self.traits: dict[int, int] = {}
        local_names = {variable.name for variable in locals_by_node.values()}
        for name in self.first_nodes:
            if name in self._declared:
                self.first_nodes[name] = self._declared[name].node
            self.traits[name] = HAS_NAMESAKE if name in local_names else 0
            if name not in self._bound:
                self.traits[name] |= BUILTIN if outline.strings.texts[name] in builtins else undefined

    def offered(self, first_node: int, last_node: int, reads_inside: dict[int, int]) -> list[int]:
        """Return the candidates of the function between two nodes: the nearest names, and some unread ones."""
        unread = self._never_read.nearest(first_node, last_node, 2 * UNREAD_OUTER_NAMES)
        for name, reads in reads_inside.items():
            if name in self._declarations and reads == self._reads[name]:
                unread.append(name)

        def distance(name: int) -> tuple[int, int]:
            node = self._declarations[name]
            return max(first_node - node, node - last_node), node

        if len(unread) > UNREAD_OUTER_NAMES:
            unread = nsmallest(UNREAD_OUTER_NAMES, unread, key=distance)
        return self.pool.nearest(first_node, last_node, NEAR_OUTER_NAMES) + unread

    def rows(self, names: list[int], reads_inside: dict[int, int]) -> list[VariableRow]:
        """Describe some names to a unit. One is *captured* if it is a variable, and no function, class or import."""
        rows = []
        for name in names:
            is_variable = name in self._declared and self._declared[name].mode is not _DEFINES
            elsewhere = self._reads.get(name, 0) - reads_inside.get(name, 0)
            rows.append((name, _OUTER, is_variable, False, min(elsewhere, LARGEST_BYTE)))
        return rows

    def _sort_nodes(self, outline: Outline, sorts: Sorts, locals_by_node: Mapping[int, Variable]) -> list[int]:
        """Note what each outer name does, and return the nodes that are slots or declarations."""
        is_plain_name = sorts.is_plain_name.tolist()
        pooled = []
        for node in sorted(outline.occurrences.keys() - locals_by_node.keys()):
            _, mode = outline.occurrences[node]
            if mode is None:
                continue
            name = outline.names[node]
            if mode is _READS:
                self._reads[name] = self._reads.get(name, 0) + 1
                self.read_nodes.append(node)
            else:
                self._bound.add(name)
            if not is_plain_name[node]:
                continue
            if mode is _READS or (mode is _ASSIGNS and sorts.is_assigned[node]):
                self.uses[node] = _READ if mode is _READS else _TARGET
                pooled.append(node)
            elif name in self._declared and self._declared[name].node == node:
                self._declarations[name] = node
                pooled.append(node)
        return pooled
