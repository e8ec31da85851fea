"""From some of an outline's nodes to the arrays of a unit."""

from bisect import bisect_left
from collections import Counter
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.hints import name_functions, parameter_hints
from varmisuse.syntax.tree.scopes import Scope, Variable
from varmisuse.syntax.tree.units import NODE, VARIABLE, Origin, PlacedUnit, Use
from varmisuse.syntax.tree.walk import Outline

MODULE = 0  # the outline's root
NEAR_VARIABLES = 12

LARGEST_BYTE = 255
_DEEPEST = 30_000  # fits 16 bits
_ORIGINS = {Mode.PARAMETER: Origin.PARAMETER, Mode.DEFINITION: Origin.DEFINITION}
_declaration = attrgetter("node")

# What a node does with which variable, and in which scope. There is one for each name, so it is a plain tuple.
_Meaning = tuple[Variable, Use, Scope]


class Locals(NamedTuple):
    """The local variables of a unit."""

    # Of the nodes that name one: where they stand in the unit, which variable, and how it is used.
    positions: list[int]
    named: list[Variable]
    uses: list[Use]
    near: set[Variable]  # declared just before the unit
    variables: list[Variable]  # the named and the near, in order of declaration


class UnitEncoder:
    """Holds what all of a file's units share."""

    def __init__(self, outline: Outline, language: Language) -> None:
        self._outline = outline
        self._strings = outline.strings.texts
        self._titles = name_functions(outline)
        self._meanings = _resolve(outline)
        self._counts = Counter(meaning[0] for meaning in self._meanings.values())
        # A component's template is one more place that uses a variable of the module.
        self._counts.update(filter(None, map(outline.functions[MODULE].names.get, outline.used_outside)))
        self._links = np.array([outline.parents, outline.statements, outline.ends], np.int32)  # [3, node]
        self._depths = np.array(outline.depths, np.int32)
        self._offsets = np.array(outline.offsets, np.int32)

        # The fields that are the same in whichever unit a node lands.
        nodes = self._nodes = np.zeros(len(outline.types), NODE)
        nodes["type"] = outline.types
        nodes["role"] = outline.roles
        nodes["name"] = outline.names
        nodes["variable"] = -1
        hints = parameter_hints(outline, self._titles, language)
        nodes["hint"][list(hints)] = list(hints.values())
        ordinals = _ordinals(parents=self._links[0], roles=nodes["role"])
        nodes["ordinal"] = np.minimum(ordinals, LARGEST_BYTE)

    def encode(self, members: list[int]) -> PlacedUnit | None:
        """Encode nodes, the first of which is a function or the module. Return None if no read has a rival."""
        found = self._locals_in(members)
        if Use.READ not in found.uses or len(found.variables) < 2:
            return None
        reads = [position for position, use in zip(found.positions, found.uses, strict=True) if use is Use.READ]
        nodes = self._nodes_with(members, found)
        nodes["scope"][reads], visible = self._rows_for(members, reads, found.variables)
        return self._unit(members, nodes, found, visible)

    def _locals_in(self, members: list[int]) -> Locals:
        root = members[0]
        positions: list[int] = []
        named: list[Variable] = []
        uses: list[Use] = []
        for position, meaning in enumerate(map(self._meanings.get, members)):
            if meaning is not None and is_checked(meaning[0], root):
                positions.append(position)
                named.append(meaning[0])
                uses.append(meaning[1])
        near = self._near(root, before=members[1])
        variables = sorted(near.union(named), key=_declaration)
        return Locals(positions, named, uses, near, variables)

    def _nodes_with(self, members: list[int], found: Locals) -> NDArray[np.void]:
        numbers = {variable: number for number, variable in enumerate(found.variables)}
        nodes = self._nodes_at(np.array(members))
        nodes["variable"][found.positions] = [numbers[variable] for variable in found.named]
        nodes["use"][found.positions] = np.frombuffer(bytes(found.uses), np.uint8)
        return nodes

    def _rows_for(
        self, members: list[int], positions: list[int], variables: list[Variable]
    ) -> tuple[list[int], NDArray[np.bool_]]:
        """Return the row of each position, and [row, variable]: which variables' names mean them there."""
        occurrences = self._outline.occurrences
        scopes = [occurrences[members[position]][0].effective() for position in positions]
        numbers = {scope: number for number, scope in enumerate(dict.fromkeys(scopes))}
        rows = [_visible_from(scope, variables) for scope in numbers]
        visible = np.array(rows, np.bool_).reshape(len(rows), len(variables))
        return [numbers[scope] for scope in scopes], visible

    def _unit(self, members: list[int], nodes: NDArray[np.void], found: Locals, visible: NDArray[Any]) -> PlacedUnit:
        root = members[0]
        return PlacedUnit(
            nodes=nodes,
            variables=self._variable_rows(members, found),
            visible=visible,
            offsets=self._offsets.take(members),
            declarations=[self._outline.offsets[variable.node] for variable in found.variables],
            title=self._title(root),
            span=self._outline.spans[root],
            is_module=root == MODULE,
        )

    def _variable_rows(self, members: list[int], found: Locals) -> NDArray[np.void]:
        """Return [variable] of VARIABLE."""
        first_node, last_node = members[1], members[-1]
        inside = Counter(found.named)
        rows = []
        for variable in found.variables:
            origin = _ORIGINS.get(variable.mode, Origin.LOCAL)
            is_captured = not first_node <= variable.node <= last_node
            elsewhere = min(self._counts[variable] - inside[variable], LARGEST_BYTE)
            rows.append((variable.name, origin, is_captured, variable in found.near, elsewhere))
        return np.array(rows, VARIABLE)

    def _title(self, root: int) -> str:
        function_name, class_name = self._titles[root]
        return ".".join(self._strings[name] for name in (class_name, function_name) if name)

    def _nodes_at(self, index: NDArray[np.int64]) -> NDArray[np.void]:
        """Return a copy of the nodes at the given indices, with their links counted within the unit."""
        root = index[0]
        nodes = self._nodes.take(index)  # for records, several times as fast as indexing
        links = self._links.take(index, axis=1)  # [3, member]: the parent, the statement and the end
        local_links = index.searchsorted(links)
        ancestors = local_links[:2]
        is_in_earlier_window = index[ancestors] != links[:2]
        ancestors[is_in_earlier_window] = 0  # the root stands in for it
        nodes["parent"], nodes["statement"] = ancestors
        nodes["end"] = local_links[2]
        nodes["depth"] = np.minimum(self._depths[index] - self._depths[root], _DEEPEST)

        # Where a function stands in its file must not change its findings.
        first = nodes[0]
        first["role"] = 0
        first["ordinal"] = 0
        first["name"], first["hint"] = self._titles[root]
        return nodes

    def _near(self, root: int, before: int) -> set[Variable]:
        """Return the variables declared last before a node. The choice never depends on what the unit reads."""
        near: set[Variable] = set()
        scope: Scope | None = self._outline.functions[root]
        while scope and len(near) < NEAR_VARIABLES:
            room = NEAR_VARIABLES - len(near)
            stop = bisect_left(scope.declared, before, key=_declaration)
            latest = scope.declared[max(0, stop - room) : stop]
            near.update(variable for variable in latest if is_checked(variable, root))
            scope = scope.parent
        return near


def _resolve(outline: Outline) -> dict[int, _Meaning]:
    """Return the meaning of each node that names one of the file's variables."""
    meanings = {}
    names = outline.names
    for node, (scope, mode) in outline.occurrences.items():
        variable = scope.resolve(names[node])
        if variable is None:
            continue
        if mode is Mode.READ:
            use = Use.READ
        elif mode is None:
            use = Use.MENTION
        else:
            use = Use.WRITE
        meanings[node] = (variable, use, scope)

    # A variable that only a template reads must not look unread.
    module_variables = outline.functions[MODULE].names
    for name in outline.used_outside & module_variables.keys():
        module_variables[name].occurrences += 1
    return meanings


def is_checked(variable: Variable, root: int) -> bool:
    """Module variables count only in module-level code, and then not its functions, classes and imports."""
    if variable.scope.parent is None:
        return root == MODULE and variable.mode is not Mode.DEFINITION
    return not variable.scope.is_class


def _ordinals(parents: NDArray[np.int32], roles: NDArray[np.int32]) -> NDArray[np.int64]:
    """Return [node]: how many of its earlier siblings have its role."""
    order = np.lexsort((roles, parents))  # stable, so each group of siblings with one role stays in order
    rank = np.arange(len(order))
    differs_from_previous = (np.diff(parents[order]) != 0) | (np.diff(roles[order]) != 0)
    starts_group = np.append(True, differs_from_previous)
    group_start = np.maximum.accumulate(rank * starts_group)
    ordinals = np.empty_like(rank)
    ordinals[order] = rank - group_start
    return ordinals


def _visible_from(scope: Scope, variables: list[Variable]) -> list[bool]:
    """Return whether each variable's name means that variable in a scope."""
    return [scope.resolve(variable.name) is variable for variable in variables]
