"""Cutting a file's outline into units."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.hints import name_functions, parameter_hints
from varmisuse.syntax.tree.scopes import Scope, Variable
from varmisuse.syntax.tree.units import NODE, VARIABLE, Origin, PlacedUnit, Use
from varmisuse.syntax.tree.walk import Outline

LARGE_FUNCTION = 1000  # nodes; its nested functions become units of their own
SMALL_FUNCTION = 40  # except ones this small, which say little out of context
LONGEST_UNIT = 1500  # longer code is read in equal windows, which keeps the cost linear
NEAR_VARIABLES = 12

_ORIGINS = {Mode.PARAMETER: Origin.PARAMETER, Mode.DEFINITION: Origin.DEFINITION}
_declaration = attrgetter("node")


def split(outline: Outline, language: Language) -> Iterator[PlacedUnit]:
    """Yield every unit that is free of syntax errors and has a read with something to confuse it with."""
    if not outline.functions:
        return
    cutter = _Cutter(outline, language)
    for root, nested in _roots(outline).items():
        if root in outline.broken:
            continue
        # A nested unit leaves its root behind, so that the outer one still sees the definition.
        starts = [root + 1, *(outline.ends[function] for function in nested)]
        stops = [*(function + 1 for function in nested), outline.ends[root]]
        body = [node for start, stop in zip(starts, stops, strict=True) for node in range(start, stop)]
        windows = -(-len(body) // LONGEST_UNIT)
        for window in range(windows):
            members = [root, *body[len(body) * window // windows : len(body) * (window + 1) // windows]]
            if unit := cutter.cut(members):
                yield unit


def _roots(outline: Outline) -> dict[int, list[int]]:
    """Return the root of each unit, with the roots of the units cut out of it."""
    roots: dict[int, list[int]] = {0: []}
    around = [0]
    for function in list(outline.functions)[1:]:
        while outline.ends[around[-1]] <= function:
            around.pop()
        outer = around[-1]
        is_large = outline.ends[outer] - outer > LARGE_FUNCTION
        if not outer or outer in outline.broken or (is_large and outline.ends[function] - function > SMALL_FUNCTION):
            roots[outer].append(function)
            roots[function] = []
            around.append(function)
    return roots


def _ordinals(parents: NDArray[np.int32], roles: NDArray[np.int32]) -> NDArray[np.int64]:
    order = np.lexsort((roles, parents))
    index = np.arange(len(order))
    is_first = np.append(True, (np.diff(parents[order]) != 0) | (np.diff(roles[order]) != 0))
    ordinals = np.empty_like(index)
    ordinals[order] = index - np.maximum.accumulate(index * is_first)
    return ordinals


def _is_checked(variable: Variable, root: int) -> bool:
    """Module variables count only in module-level code, and then not its functions, classes and imports."""
    if variable.scope.parent is None:
        return not root and variable.mode is not Mode.DEFINITION
    return not variable.scope.is_class


class _Cutter:
    """Holds what all of a file's units share."""

    def __init__(self, outline: Outline, language: Language) -> None:
        self.outline = outline
        self.titles = name_functions(outline)
        self.nodes = np.zeros(len(outline.types), NODE)
        self.nodes["type"], self.nodes["role"], self.nodes["name"] = outline.types, outline.roles, outline.names
        self.nodes["variable"] = -1
        hints = parameter_hints(outline, self.titles, language)
        self.nodes["hint"][list(hints)] = list(hints.values())
        self.strings = list(outline.strings)
        self.links = np.array([outline.parents, outline.statements, outline.ends], np.int32)
        self.depths = np.array(outline.depths, np.int32)
        self.offsets = np.array(outline.offsets, np.int32)
        self.nodes["ordinal"] = np.minimum(_ordinals(self.links[0], self.nodes["role"]), 255)

        self.resolved: dict[int, tuple[Variable, Use, Scope]] = {}
        for node, (scope, mode) in outline.occurrences.items():
            if variable := scope.resolve(outline.names[node]):
                use = Use.READ if mode is Mode.READ else Use.WRITE if mode else Use.MENTION
                variable.occurrences += 1
                self.resolved[node] = (variable, use, scope)

    def cut(self, members: list[int]) -> PlacedUnit | None:
        """Encode the given nodes, the first of which is a function or the module."""
        root = members[0]
        found = [
            (position, *hit)
            for position, hit in enumerate(map(self.resolved.get, members))
            if hit and _is_checked(hit[0], root)
        ]
        reads = [(position, scope.effective()) for position, _, use, scope in found if use is Use.READ]
        if not reads:
            return None
        inside = Counter([variable for _, variable, _, _ in found])
        near = self._near(root, members[1])
        variables = sorted(near.union(inside), key=_declaration)
        if len(variables) < 2:
            return None
        numbers = {variable: number for number, variable in enumerate(variables)}
        scopes: dict[Scope, int] = {}

        index = np.array(members)
        nodes = self._nodes(index)
        positions = [position for position, _, _, _ in found]
        nodes["variable"][positions] = [numbers[variable] for _, variable, _, _ in found]
        nodes["use"][positions] = [use for _, _, use, _ in found]
        nodes["scope"][[position for position, _ in reads]] = [scopes.setdefault(s, len(scopes)) for _, s in reads]
        rows = [
            (
                v.name,
                _ORIGINS.get(v.mode, Origin.LOCAL),
                not members[1] <= v.node <= members[-1],
                v in near,
                min(v.occurrences - inside[v], 255),
            )
            for v in variables
        ]
        offsets = self.outline.offsets
        return PlacedUnit(
            nodes=nodes,
            variables=np.array(rows, VARIABLE),
            visible=np.array([[scope.resolve(v.name) is v for v in variables] for scope in scopes]),
            offsets=self.offsets[index],
            declarations=[offsets[v.node] for v in variables],
            title=".".join(self.strings[name] for name in reversed(self.titles[root]) if name),
            span=self.outline.spans[root],
            is_module=not root,
        )

    def _nodes(self, index: NDArray[np.int64]) -> NDArray[np.void]:
        nodes = self.nodes[index]
        links = self.links[:, index]
        local = np.searchsorted(index, links)
        local[:2][index[local[:2]] != links[:2]] = 0  # an ancestor in an earlier window becomes the root
        nodes["parent"], nodes["statement"], nodes["end"] = local
        nodes["depth"] = np.minimum(self.depths[index] - self.depths[index[0]], 30_000)
        # Where a function stands in its file must not change its findings.
        root = nodes[0]
        root["role"] = root["ordinal"] = 0
        root["name"], root["hint"] = self.titles[index[0]]
        return nodes

    def _near(self, root: int, start: int) -> set[Variable]:
        """Return the variables declared last before `start`. The choice never depends on what the unit reads."""
        near: set[Variable] = set()
        scope: Scope | None = self.outline.functions[root]
        while scope and len(near) < NEAR_VARIABLES:
            stop = bisect_left(scope.declared, start, key=_declaration)
            last = scope.declared[max(0, stop - NEAR_VARIABLES + len(near)) : stop]
            near.update(variable for variable in last if _is_checked(variable, root))
            scope = scope.parent
        return near
