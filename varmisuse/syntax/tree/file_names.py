"""A whole file's attributes and outer names, from which each of its wide units takes some."""

from collections import Counter, defaultdict
from collections.abc import Set

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.encoding import MODULE
from varmisuse.syntax.tree.pools import Pool
from varmisuse.syntax.tree.sorts import Sorts
from varmisuse.syntax.tree.units import BUILTIN, HAS_NAMESAKE, ONCE, UNDEFINED, UNREAD
from varmisuse.syntax.tree.walk import Outline

Owner = tuple[int, int]  # the type and the name of the node before an attribute's dot


class Attributes:
    """The attributes that are not called."""

    def __init__(self, outline: Outline, sorts: Sorts, names: NDArray[np.int32]) -> None:
        """`names` is that of each node."""
        self.traits = _attribute_traits(sorts, names, len(outline.strings))  # by name
        self.owners: dict[int, Owner] = {}  # by node
        self.pools: defaultdict[Owner, Pool] = defaultdict(Pool)
        self.first_nodes: dict[int, int] = {}  # by name
        for node in np.flatnonzero(sorts.is_attribute).tolist():
            name = outline.names[node]
            owner = (outline.types[node + 1], outline.names[node + 1])
            self.owners[node] = owner
            self.pools[owner].add(node, name)
            self.first_nodes.setdefault(name, node)


def _attribute_traits(sorts: Sorts, names: NDArray[np.int32], strings: int) -> list[int]:
    """A name that stands in any other way than read after a dot, be it as a method or a key, counts as defined."""
    uses = np.bincount(names, minlength=strings)
    reads = np.bincount(names[sorts.is_member & ~sorts.is_assigned], minlength=strings)
    traits = UNDEFINED * (reads == uses) + UNREAD * (reads == 0) + ONCE * (uses == 1)
    return list(traits.tolist())


class OuterNames:
    """The names that no function declares: the module's variables and definitions, imports and builtins."""

    def __init__(self, outline: Outline, sorts: Sorts, local_nodes: Set[int], builtins: Set[str]) -> None:
        self.pool = Pool()
        self.never_read = Pool()
        self.reads: Counter[int] = Counter(outline.used_outside)  # by name, calls included
        self.is_slot: dict[int, bool] = {}  # of each node that reads or assigns one
        self.declarations: dict[int, int] = {}  # by name, the node of each variable and import of the module
        self._declared = outline.functions[MODULE].names
        self._strings = outline.strings.texts
        self._builtins = builtins
        self._bound: set[int] = set()  # in any way, by a class or through `global` too
        self._local_names = {outline.names[node] for node in local_nodes}

        is_plain_name = sorts.is_plain_name.tolist()
        for node, (_, mode) in sorted(outline.occurrences.items()):
            if mode is None or node in local_nodes:
                continue
            name = outline.names[node]
            if mode is Mode.READ:
                self.reads[name] += 1
            else:
                self._bound.add(name)
            if mode is Mode.READ or (mode is Mode.ASSIGN and sorts.is_assigned[node]):
                self.is_slot[node] = is_plain_name[node]
            if is_plain_name[node]:
                self._add(node, name)
        for name, node in self.declarations.items():
            if not self.reads[name]:
                self.never_read.add(node, name)

    def is_module_variable(self, name: int) -> bool:
        """Return whether the module declares a name as a variable, and not as a function, a class or an import."""
        return name in self._declared and self._declared[name].mode is not Mode.DEFINITION

    def traits(self, name: int) -> int:
        """Return what the whole file says of a name."""
        traits = HAS_NAMESAKE if name in self._local_names else 0
        if name in self._bound:
            return traits
        return traits | (BUILTIN if self._strings[name] in self._builtins else UNDEFINED)

    def first_node(self, name: int) -> int:
        """Return a name's declaration, or else its first occurrence."""
        return self._declared[name].node if name in self._declared else self.pool.first_nodes[name]

    def _add(self, node: int, name: int) -> None:
        is_declaration = name in self._declared and self._declared[name].node == node
        if is_declaration:
            self.declarations[name] = node
        if is_declaration or node in self.is_slot:
            self.pool.add(node, name)
