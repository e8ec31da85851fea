"""Wide units, in which attributes and outer names are variables too, and assignment targets can be slots.

An attribute competes with the unit's other attributes, and with those that its owner has elsewhere in the file. An
outer name competes with the locals, and with other outer names of the file. What is OFFERED from outside the unit never
depends on what stands at a slot. Siblings of the written names are listed too, but only a scan looks at those.
"""

from array import array
from collections import defaultdict
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.drafts import MODULE, Draft, VariableRow
from varmisuse.syntax.tree.encoding import Locals, UnitEncoder, visible_from
from varmisuse.syntax.tree.file_names import Attributes, OuterNames
from varmisuse.syntax.tree.meanings import Meanings
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.pools import Pool
from varmisuse.syntax.tree.scopes import Scope
from varmisuse.syntax.tree.sorts import sorts_of
from varmisuse.syntax.tree.split import split
from varmisuse.syntax.tree.units import UNDEFINED, VISIBLE, Origin, PlacedUnit, Use, moved
from varmisuse.syntax.tree.walk import Outline

NEAR_ATTRIBUTES = 10  # of each owner
TEST_CALLEES = frozenset("it test describe context specify suite beforeEach afterEach beforeAll afterAll".split())

_STAR_IMPORT = "wildcard_import"
# Looking up a member of an enum is slow.
_READ, _WRITE, _TARGET = Use.READ.value, Use.WRITE.value, Use.TARGET.value
_ATTRIBUTE = Origin.ATTRIBUTE.value


class _OuterPart(NamedTuple):
    """A unit's outer names."""

    nodes: list[int]
    numbers: dict[int, int]  # each name's variable
    # By variable
    entries: list[int]  # of the table
    rows: list[VariableRow]


class _AttributePart(NamedTuple):
    """A unit's attributes."""

    nodes: list[int]
    numbers: dict[int, int]  # each name's variable
    own: list[int]  # the names that share no local's variable
    entries: dict[Pool, dict[int, int]]  # of the table, by owner and name


class WideEncoder(UnitEncoder):
    """Holds what all of a file's wide units share."""

    visible_type = np.uint16

    def __init__(self, outline: Outline, language: Language, *, is_whole: bool) -> None:
        """Unless the outline `is_whole`, what it lacks may define any name."""
        super().__init__(outline, language)
        undefined = UNDEFINED if is_whole and _STAR_IMPORT not in outline.strings else 0
        sorts = sorts_of(outline, self._file.nodes, parents=self._file.links[0])
        self._attributes = Attributes(outline, sorts, self._file.nodes["name"], undefined)
        # An attribute's node starts with its owner, but a finding is about the name.
        attributes = self._attributes.nodes
        self._file.offsets[attributes] = [outline.label_offsets[node] for node in attributes]

        self._meanings = Meanings(outline, left_out=self._attributes.uses)  # they get their variables by another rule
        uses = self._meanings.uses
        for node in np.flatnonzero(sorts.is_assigned).tolist():
            if uses.get(node) == _WRITE:
                uses[node] = _TARGET
        self._outer = OuterNames(outline, sorts, self._meanings.of_functions, language.builtins, undefined)

    def _draft(self, members: Members) -> Draft | None:
        found = self._locals_in(members)
        outer = self._outer_in(members, found)
        attributes = self._attributes_in(members, found, first_number=len(found.variables) + len(outer.rows))
        local_slots = [node for node, use in zip(found.named, found.uses, strict=True) if use in (_READ, _TARGET)]
        slots = sorted(local_slots + outer.nodes)
        variables = found.rows + outer.rows + [(name, _ATTRIBUTE, False, False, 0) for name in attributes.own]
        if not (slots or attributes.nodes) or len(variables) < 2:
            return None

        # The table has a row for each scope, and then one for each owner.
        rows, scopes = self._scopes_of(slots)
        owner_rows = {pool: row for row, pool in enumerate(attributes.entries, len(scopes))}
        rows += [owner_rows[self._attributes.pools[node]] for node in attributes.nodes]
        visible = _scope_rows(scopes, found, outer, len(attributes.own))
        visible += self._owner_rows(attributes, len(variables))

        names = self._outline.names
        numbers = found.numbers + [outer.numbers[names[node]] for node in outer.nodes]
        numbers += [attributes.numbers[names[node]] for node in attributes.nodes]
        uses = found.uses + [self._outer.uses[node] for node in outer.nodes]
        uses += [self._attributes.uses[node] for node in attributes.nodes]
        declarations = [variable.node for variable in found.variables]
        declarations += [self._outer.first_nodes[name] for name in outer.numbers]
        declarations += [self._attributes.first_nodes[name] for name in attributes.own]
        return Draft(
            members=members,
            name=self._titles[members.root].name or self._test_callee(members.root),
            named=found.named + outer.nodes + attributes.nodes,
            numbers=numbers,
            uses=uses,
            slots=slots + attributes.nodes,
            rows=rows,
            variables=variables,
            declarations=declarations,
            visible=visible,
        )

    def _outer_in(self, members: Members, found: Locals) -> _OuterPart:
        outer, names = self._outer, self._outline.names
        nodes = members.among(outer.slot_nodes)
        read_nodes = members.among(outer.read_nodes)
        is_module = members.root == MODULE
        if is_module:  # there the module's variables are locals
            nodes = [node for node in nodes if node not in self._meanings.of_module]
            read_nodes = [node for node in read_nodes if node not in self._meanings.of_module]
        reads: dict[int, int] = {}  # by name
        for node in read_nodes:
            reads[names[node]] = reads.get(names[node], 0) + 1

        offered = [] if is_module else outer.offered(members.first, members.last, reads)
        entries = outer.pool.entries([names[node] for node in nodes], offered)
        in_order = sorted(entries, key=outer.pool.ranks.__getitem__)
        return _OuterPart(
            nodes=nodes,
            numbers={name: number for number, name in enumerate(in_order, len(found.variables))},
            entries=[entries[name] | outer.traits[name] for name in in_order],
            rows=outer.rows(in_order, reads),
        )

    def _attributes_in(self, members: Members, found: Locals, first_number: int) -> _AttributePart:
        """An attribute that is spelled like a local of the unit shares its variable, as in `self.width = width`."""
        pools = self._attributes.pools
        first_node, last_node = members.first, members.last
        nodes = members.among(self._attributes.nodes)
        written = defaultdict(list)
        for node in nodes:
            written[pools[node]].append(self._outline.names[node])
        entries = {}
        listed: set[int] = set()
        for pool, names in written.items():
            entries[pool] = pool.entries(names, pool.nearest(first_node, last_node, NEAR_ATTRIBUTES))
            listed.update(entries[pool])

        numbers: dict[int, int] = {}
        for number, variable in enumerate(found.variables):
            if variable.name in listed and first_node <= variable.node <= last_node:
                numbers.setdefault(variable.name, number)
        own = sorted(listed.difference(numbers), key=self._attributes.first_nodes.__getitem__)
        numbers.update(zip(own, count(first_number)))
        return _AttributePart(nodes, numbers, own, entries)

    def _owner_rows(self, attributes: _AttributePart, width: int) -> "array[int]":
        """Any attribute of the unit could stand after any owner, and the owner's own are known there."""
        any_owner = _zeros(width)
        for name, number in attributes.numbers.items():
            any_owner[number] = VISIBLE | self._attributes.traits[name]
        rows = any_owner * len(attributes.entries)
        for row_start, entries in zip(count(0, width), attributes.entries.values()):
            for name, entry in entries.items():
                rows[row_start + attributes.numbers[name]] |= entry
        return rows

    def _test_callee(self, root: int) -> int:
        """Return the test function that an anonymous one is handed to, or 0. A test in Python has that in its name."""
        outline = self._outline
        callee = outline.parents[root] + 1
        if root == MODULE or callee >= root:
            return 0
        words = outline.names[callee : min(outline.ends[callee], callee + 3)]  # `it`, `it.only` or `it.each(rows)`
        return next((name for name in reversed(words) if outline.strings.texts[name] in TEST_CALLEES), 0)


def _scope_rows(scopes: list[Scope], found: Locals, outer: _OuterPart, attributes: int) -> "array[int]":
    """Return the table's rows for reads and targets. A local hides the outer name that is spelled like it."""
    namesakes = [
        (number, outer.numbers[variable.name])
        for number, variable in enumerate(found.variables)
        if variable.name in outer.numbers
    ]
    rest = array("H", outer.entries) + _zeros(attributes)
    rows = array("H")
    for scope in scopes:
        row = array("H", visible_from(scope, found.variables)) + rest
        for local, hidden in namesakes:
            if row[local]:
                row[hidden] = 0
        rows += row
    return rows


def _zeros(length: int) -> "array[int]":
    return array("H", [0]) * length


def wide_units(parsed: Parsed) -> list[PlacedUnit]:
    """Return a file's wide units."""
    encoder = partial(WideEncoder, is_whole=parsed.error is None)
    units = []
    for outline, start in parsed.outlines:
        units += [moved(unit, start) if start else unit for unit in split(outline, parsed.language, encoder)]
    return units
