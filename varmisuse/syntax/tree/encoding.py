"""From some of an outline's nodes to the arrays of a unit."""

from bisect import bisect_left
from collections import Counter
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.hints import name_functions, parameter_hints
from varmisuse.syntax.tree.scopes import Scope, Variable
from varmisuse.syntax.tree.units import NODE, VARIABLE, Origin, PlacedUnit, Use
from varmisuse.syntax.tree.walk import Outline

MODULE = 0  # the outline's root
NEAR_VARIABLES = 12

_LARGEST_BYTE = 255
_DEEPEST = 30_000  # fits 16 bits
_ORIGINS = {Mode.PARAMETER: Origin.PARAMETER, Mode.DEFINITION: Origin.DEFINITION}
_declaration = attrgetter("node")

# What a node does with which variable, and in which scope. There is one for each name, so it is a plain tuple.
_Meaning = tuple[Variable, Use, Scope]


class UnitEncoder:
    """Holds what all of a file's units share."""

    def __init__(self, outline: Outline, language: Language) -> None:
        self._outline = outline
        self._strings = outline.strings.texts
        self._titles = name_functions(outline)
        self._meanings = _resolve(outline)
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
        nodes["ordinal"] = np.minimum(ordinals, _LARGEST_BYTE)

    def encode(self, members: list[int]) -> PlacedUnit | None:
        """Encode nodes, the first of which is a function or the module. Return None if no read has a rival."""
        root = members[0]
        # Of the unit's nodes that name a variable: where they stand in the unit, which variable, and how it is used.
        positions: list[int] = []
        named: list[Variable] = []
        uses: list[Use] = []
        scope_of_read: dict[int, Scope] = {}  # by position
        for position, meaning in enumerate(map(self._meanings.get, members)):
            if meaning is None:
                continue
            variable, use, scope = meaning
            if _is_checked(variable, root):
                positions.append(position)
                named.append(variable)
                uses.append(use)
                if use is Use.READ:
                    scope_of_read[position] = scope.effective()
        if not scope_of_read:
            return None

        counts = Counter(named)
        near = self._near(root, before=members[1])
        variables = sorted(near.union(counts), key=_declaration)
        if len(variables) < 2:
            return None
        variable_numbers = {variable: number for number, variable in enumerate(variables)}
        scopes = dict.fromkeys(scope_of_read.values())
        scope_numbers = {scope: number for number, scope in enumerate(scopes)}

        index = np.array(members)
        nodes = self._nodes_at(index)
        nodes["variable"][positions] = [variable_numbers[variable] for variable in named]
        nodes["use"][positions] = uses
        nodes["scope"][list(scope_of_read)] = [scope_numbers[scope] for scope in scope_of_read.values()]
        return PlacedUnit(
            nodes=nodes,
            variables=_variable_rows(variables, members, counts, near),
            visible=np.array([_visible_from(scope, variables) for scope in scopes]),
            offsets=self._offsets[index],
            declarations=[self._outline.offsets[variable.node] for variable in variables],
            title=self._title(root),
            span=self._outline.spans[root],
            is_module=root == MODULE,
        )

    def _title(self, root: int) -> str:
        function_name, class_name = self._titles[root]
        return ".".join(self._strings[name] for name in (class_name, function_name) if name)

    def _nodes_at(self, index: NDArray[np.int64]) -> NDArray[np.void]:
        """Return a copy of the nodes at the given indices, with their links counted within the unit."""
        root = index[0]
        nodes = self._nodes[index]
        links = self._links[:, index]  # [3, member]: the parent, the statement and the end
        local_links = np.searchsorted(index, links)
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
            near.update(variable for variable in latest if _is_checked(variable, root))
            scope = scope.parent
        return near


def _resolve(outline: Outline) -> dict[int, _Meaning]:
    """Return the meaning of each node that names one of the file's variables, and count their occurrences."""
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
        variable.occurrences += 1
        meanings[node] = (variable, use, scope)

    # A variable that only a template reads must not look unread.
    module_variables = outline.functions[MODULE].names
    for name in outline.used_outside & module_variables.keys():
        module_variables[name].occurrences += 1
    return meanings


def _is_checked(variable: Variable, root: int) -> bool:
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


def _variable_rows(
    variables: list[Variable], members: list[int], counts: Counter[Variable], near: set[Variable]
) -> NDArray[np.void]:
    """Return [variable] of VARIABLE. `counts` holds the occurrences within the unit."""
    first_node, last_node = members[1], members[-1]
    rows = []
    for variable in variables:
        origin = _ORIGINS.get(variable.mode, Origin.LOCAL)
        is_captured = not first_node <= variable.node <= last_node
        elsewhere = min(variable.occurrences - counts[variable], _LARGEST_BYTE)
        rows.append((variable.name, origin, is_captured, variable in near, elsewhere))
    return np.array(rows, VARIABLE)


def _visible_from(scope: Scope, variables: list[Variable]) -> list[bool]:
    """Return whether each variable's name means that variable in a scope."""
    return [scope.resolve(variable.name) is variable for variable in variables]
