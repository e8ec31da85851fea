"""From some of an outline's nodes to the draft of a unit: its variables, and where each can be read."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.drafts import LARGEST_BYTE, MODULE, Draft, FileNodes, VariableRow
from varmisuse.syntax.tree.hints import name_functions, parameter_hints
from varmisuse.syntax.tree.meanings import Meanings, is_checked
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.scopes import Scope, Variable
from varmisuse.syntax.tree.units import Origin, PlacedUnit, Use
from varmisuse.syntax.tree.walk import Outline

NEAR_VARIABLES = 12

# Looking up a member of an enum is slow.
_DEFINES, _IS_PARAMETER = Mode.DEFINITION, Mode.PARAMETER
_READ = Use.READ.value
_LOCAL, _PARAMETER, _DEFINITION = Origin.LOCAL.value, Origin.PARAMETER.value, Origin.DEFINITION.value
_declaration = attrgetter("node")


class Locals(NamedTuple):
    """The local variables of a unit."""

    # The nodes that name one, which variable each names, and how it is used
    named: list[int]
    numbers: list[int]
    uses: list[int]
    variables: list[Variable]  # the named ones and those declared just before the unit, in order of declaration
    rows: list[VariableRow]  # of the same


class UnitEncoder:
    """Holds what all of a file's units share."""

    visible_type: ClassVar[DTypeLike] = np.bool_

    def __init__(self, outline: Outline, language: Language) -> None:
        self._outline = outline
        self._titles = name_functions(outline)
        self._file = FileNodes(outline, self._titles, parameter_hints(outline, self._titles, language))

    def encode(self, groups: Iterable[Members]) -> list[PlacedUnit]:
        """Encode groups of nodes. One in which no name has a rival is dropped."""
        drafts = [draft for draft in map(self._draft, groups) if draft]
        return self._file.units(drafts, self.visible_type)

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._outline)

    def _draft(self, members: Members) -> Draft | None:
        found = self._locals_in(members)
        reads = [node for node, use in zip(found.named, found.uses, strict=True) if use == _READ]
        if not reads or len(found.variables) < 2:
            return None
        rows, scopes = self._scopes_of(reads)
        visible = array("H")
        for scope in scopes:
            visible.extend(visible_from(scope, found.variables))
        return Draft(
            members=members,
            name=self._titles[members.root].name,
            named=found.named,
            numbers=found.numbers,
            uses=found.uses,
            slots=reads,
            rows=rows,
            variables=found.rows,
            declarations=[variable.node for variable in found.variables],
            visible=visible,
        )

    def _locals_in(self, members: Members) -> Locals:
        meanings = self._meanings
        named, meant = meanings.within(members)
        near = self._near(members.root, before=members.first)
        variables = sorted(near.union(meant), key=_declaration)
        number_of = {variable: number for number, variable in enumerate(variables)}
        numbers = [number_of[variable] for variable in meant]

        elsewhere = [meanings.counts.get(variable, 0) for variable in variables]
        for number in numbers:
            elsewhere[number] -= 1
        rows = []
        for variable, count in zip(variables, elsewhere, strict=True):
            origin = _LOCAL
            if variable.mode is _IS_PARAMETER:
                origin = _PARAMETER
            elif variable.mode is _DEFINES:
                origin = _DEFINITION
            is_captured = not members.first <= variable.node <= members.last
            rows.append((variable.name, origin, is_captured, variable in near, min(count, LARGEST_BYTE)))
        return Locals(named, numbers, [meanings.uses[node] for node in named], variables, rows)

    def _scopes_of(self, nodes: list[int]) -> tuple[list[int], list[Scope]]:
        """Return the number of each node's scope, and those scopes. Ones that see the same names count as one."""
        occurrences = self._outline.occurrences
        own_scopes = [occurrences[node][0] for node in nodes]
        numbers: dict[Scope, int] = {}
        number_of = {scope: numbers.setdefault(scope.effective(), len(numbers)) for scope in dict.fromkeys(own_scopes)}
        return [number_of[scope] for scope in own_scopes], list(numbers)

    def _near(self, root: int, before: int) -> set[Variable]:
        """Return the variables declared last before a node. The choice never depends on what the unit reads."""
        near: set[Variable] = set()
        scope: Scope | None = self._outline.functions[root]
        while scope and len(near) < NEAR_VARIABLES:
            if not scope.is_class and (scope.parent or root == MODULE):
                room = NEAR_VARIABLES - len(near)
                stop = bisect_left(scope.declared, before, key=_declaration)
                near.update(filter(is_checked, scope.declared[max(0, stop - room) : stop]))
            scope = scope.parent
        return near


def visible_from(scope: Scope, variables: list[Variable]) -> list[bool]:
    """Return whether each variable's name means that variable in a scope."""
    return [variable.scope is scope or scope.resolve(variable.name) is variable for variable in variables]
