"""Wide units, in which attributes and outer names are variables too, and assignment targets can be slots.

An attribute competes with the unit's other attributes, and with those that its owner has elsewhere in the file. An
outer name competes with the locals, and with other outer names of the file. What is OFFERED from outside the unit never
depends on what stands at a slot. Siblings of the written names are listed too, but only a scan looks at those.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nsmallest

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.encoding import LARGEST_BYTE, MODULE, Locals, UnitEncoder, is_checked
from varmisuse.syntax.tree.file_names import Attributes, OuterNames, Owner
from varmisuse.syntax.tree.pools import Pool
from varmisuse.syntax.tree.sorts import sorts_of
from varmisuse.syntax.tree.split import split
from varmisuse.syntax.tree.units import (
    KNOWN_SHIFT,
    MOST_KNOWN,
    OFFERED,
    UNDEFINED,
    VARIABLE,
    VISIBLE,
    Origin,
    PlacedUnit,
    Use,
    moved,
)
from varmisuse.syntax.tree.walk import Outline

NEAR_ATTRIBUTES = 10  # of each owner
NEAR_OUTER_NAMES = 4
UNREAD_OUTER_NAMES = 3  # that the file declares, and reads nowhere outside the unit
TEST_CALLEES = frozenset("it test describe context specify suite beforeEach afterEach beforeAll afterAll".split())

_STAR_IMPORT = "wildcard_import"
_ALL_BITS = 0xFFFF
_VISIBLE_AND_KNOWN = [VISIBLE | count << KNOWN_SHIFT for count in range(MOST_KNOWN + 1)]


@dataclass
class _Wider:
    """A unit's nodes that only a wide unit gives a variable. Positions count within the unit."""

    attributes: dict[int, Owner] = field(default_factory=dict)  # by position
    outer: list[int] = field(default_factory=list)  # positions
    outer_reads: Counter[int] = field(default_factory=Counter)  # by name, called ones too


class WideEncoder(UnitEncoder):
    """Holds what all of a file's wide units share."""

    def __init__(self, outline: Outline, language: Language, *, is_whole: bool) -> None:
        """Unless the outline `is_whole`, what it lacks may define any name."""
        super().__init__(outline, language)
        knows_all_names = is_whole and _STAR_IMPORT not in outline.strings
        self._sure_bits = _ALL_BITS if knows_all_names else _ALL_BITS - UNDEFINED
        sorts = sorts_of(outline, self._nodes, parents=self._links[0])
        self._assigned = set(np.flatnonzero(sorts.is_assigned).tolist())
        self._attributes = Attributes(outline, sorts, self._nodes["name"])
        for node in self._attributes.owners:
            mentioned = self._meanings.pop(node, None)  # an attribute gets its variable by another rule
            if mentioned:
                self._counts[mentioned[0]] -= 1
        in_function = -1  # any root but the module's
        local_nodes = {node for node, meaning in self._meanings.items() if is_checked(meaning[0], in_function)}
        self._outer = OuterNames(outline, sorts, local_nodes, language.builtins)

        # An attribute's node starts with its owner, but a finding is about the name.
        attributes = list(self._attributes.owners)
        self._offsets[attributes] = [outline.label_offsets[node] for node in attributes]

    def encode(self, members: list[int]) -> PlacedUnit | None:
        """Encode nodes, the first of which is a function or the module. Return None if no name has a rival."""
        found = self._locals_in(members)
        wider = self._wider_in(members, found)
        nodes = self._nodes_with(members, found)
        self._name_test_callback(nodes, members[0])
        variable_slots = self._mark_uses(nodes, members, found, wider)
        if not variable_slots and not wider.attributes:
            return None

        names = nodes["name"].tolist()
        outer_entries = self._outer_entries(members, [names[position] for position in wider.outer], wider)
        owner_entries = self._owner_entries(members, names, wider)
        outer_names = sorted(outer_entries, key=self._outer.pool.first_nodes.__getitem__)
        attribute_numbers, own_attributes = self._number_attributes(members, found, owner_entries, len(outer_names))
        locals_end = len(found.variables)
        outer_end = locals_end + len(outer_names)
        width = outer_end + len(own_attributes)
        if width < 2:
            return None

        outer_numbers = {name: number for number, name in enumerate(outer_names, locals_end)}
        attribute_positions = list(wider.attributes)
        nodes["variable"][wider.outer] = [outer_numbers[names[position]] for position in wider.outer]
        nodes["variable"][attribute_positions] = [attribute_numbers[names[each]] for each in attribute_positions]

        # The table has a row for each scope, and then one for each owner.
        nodes["scope"][variable_slots], local_rows = self._rows_for(members, variable_slots, found.variables)
        owner_rows = {owner: row for row, owner in enumerate(owner_entries, len(local_rows))}
        nodes["scope"][attribute_positions] = [owner_rows[owner] for owner in wider.attributes.values()]
        visible = np.zeros((len(local_rows) + len(owner_rows), width), np.uint16)
        scope_rows = visible[: len(local_rows)]
        scope_rows[:, :locals_end] = local_rows
        scope_rows[:, locals_end:outer_end] = [outer_entries[name] | self._outer.traits(name) for name in outer_names]
        for number, variable in enumerate(found.variables):
            if variable.name in outer_numbers:  # a local hides the outer name
                scope_rows[local_rows[:, number] > 0, outer_numbers[variable.name]] = 0
        visible[len(local_rows) :, list(attribute_numbers.values())] = VISIBLE
        for owner, entries in owner_entries.items():
            visible[owner_rows[owner], [attribute_numbers[name] for name in entries]] = list(entries.values())
        attribute_traits = [self._attributes.traits[name] for name in attribute_numbers]
        visible[len(local_rows) :, list(attribute_numbers.values())] |= np.array(attribute_traits, np.uint16)
        visible &= self._sure_bits

        unit = self._unit(members, nodes, found, visible)
        return self._with_wider_variables(unit, outer_names, own_attributes, wider)

    def _wider_in(self, members: list[int], found: Locals) -> _Wider:
        wider = _Wider()
        taken = set(found.positions)  # in module-level code, the module's variables are locals
        for position, node in enumerate(members):
            if node in self._attributes.owners:
                wider.attributes[position] = self._attributes.owners[node]
            elif node in self._outer.is_slot and position not in taken:
                if self._outer.is_slot[node]:
                    wider.outer.append(position)
                if self._outline.occurrences[node][1] is Mode.READ:
                    wider.outer_reads[self._outline.names[node]] += 1
        return wider

    def _name_test_callback(self, nodes: NDArray[np.void], root: int) -> None:
        """Call an anonymous function by the test function that it is handed to, as a test in Python has its name."""
        outline = self._outline
        callee = outline.parents[root] + 1
        if root == MODULE or nodes["name"][0] or callee >= root:
            return
        for node in range(callee, min(outline.ends[callee], callee + 3)):  # `it`, `it.only` or `it.each(rows)`
            if self._strings[outline.names[node]] in TEST_CALLEES:
                nodes["name"][0] = outline.names[node]

    def _mark_uses(self, nodes: NDArray[np.void], members: list[int], found: Locals, wider: _Wider) -> list[int]:
        """Give targets, outer names and attributes their use, and return the positions of all reads and targets."""
        uses = dict(zip(found.positions, found.uses, strict=True))
        for position in wider.outer:
            is_read = self._outline.occurrences[members[position]][1] is Mode.READ
            uses[position] = Use.READ if is_read else Use.WRITE
        variable_slots = []
        for position, use in uses.items():
            if use is Use.READ:
                variable_slots.append(position)
            elif use is Use.WRITE and members[position] in self._assigned:
                uses[position] = Use.TARGET
                variable_slots.append(position)
        for position in wider.attributes:
            uses[position] = Use.ATTRIBUTE_WRITE if members[position] in self._assigned else Use.ATTRIBUTE_READ
        nodes["use"][list(uses)] = np.frombuffer(bytes(uses.values()), np.uint8)
        return sorted(variable_slots)

    def _outer_entries(self, members: list[int], written: list[int], wider: _Wider) -> dict[int, int]:
        """Return the table's entry for each outer name that the unit gets."""
        if members[0] == MODULE:
            return _entries(self._outer.pool, written, [])
        first_node, last_node = members[1], members[-1]
        unread = self._outer.never_read.nearest(first_node, last_node, 2 * UNREAD_OUTER_NAMES)
        for name, reads_inside in wider.outer_reads.items():
            if name in self._outer.declarations and reads_inside == self._outer.reads[name]:
                unread.append(name)

        def distance(name: int) -> tuple[int, int]:
            node = self._outer.declarations[name]
            return max(first_node - node, node - last_node), node

        nearest = self._outer.pool.nearest(first_node, last_node, NEAR_OUTER_NAMES)
        return _entries(self._outer.pool, written, nearest + nsmallest(UNREAD_OUTER_NAMES, unread, key=distance))

    def _owner_entries(self, members: list[int], names: list[int], wider: _Wider) -> dict[Owner, dict[int, int]]:
        """Return, for each owner, the table's entry for each attribute that it gets."""
        written = defaultdict(list)
        for position, owner in wider.attributes.items():
            written[owner].append(names[position])
        entries = {}
        for owner, own_names in written.items():
            pool = self._attributes.pools[owner]
            entries[owner] = _entries(pool, own_names, pool.nearest(members[1], members[-1], NEAR_ATTRIBUTES))
        return entries

    def _number_attributes(
        self, members: list[int], found: Locals, owner_entries: dict[Owner, dict[int, int]], outer_count: int
    ) -> tuple[dict[int, int], list[int]]:
        """Return each attribute's variable, and the attributes that need one of their own.

        An attribute that is spelled like one of the unit's locals shares its variable, as in `self.width = width`.
        """
        local_numbers: dict[int, int] = {}
        for number, variable in enumerate(found.variables):
            if members[1] <= variable.node <= members[-1]:
                local_numbers.setdefault(variable.name, number)
        attributes: set[int] = set()
        for entries in owner_entries.values():
            attributes.update(entries)
        own = sorted(attributes.difference(local_numbers), key=self._attributes.first_nodes.__getitem__)
        numbers = {name: local_numbers[name] for name in attributes.intersection(local_numbers)}
        numbers.update((name, number) for number, name in enumerate(own, len(found.variables) + outer_count))
        return numbers, own

    def _with_wider_variables(
        self, unit: PlacedUnit, outer_names: list[int], attributes: list[int], wider: _Wider
    ) -> PlacedUnit:
        reads_elsewhere = [self._outer.reads[name] - wider.outer_reads.get(name, 0) for name in outer_names]

        locals_end = len(unit.variables)
        outer_end = locals_end + len(outer_names)
        variables = np.zeros(outer_end + len(attributes), VARIABLE)
        variables[:locals_end] = unit.variables
        variables["name"][locals_end:] = outer_names + attributes
        variables["origin"][outer_end:] = Origin.ATTRIBUTE.value
        outer = variables[locals_end:outer_end]
        outer["origin"] = Origin.OUTER.value
        outer["captured"] = [self._outer.is_module_variable(name) for name in outer_names]
        outer["elsewhere"] = np.minimum(reads_elsewhere, LARGEST_BYTE)

        first_nodes = [self._outer.first_node(name) for name in outer_names]
        first_nodes += [self._attributes.first_nodes[name] for name in attributes]
        declarations = unit.declarations + self._offsets[first_nodes].tolist()
        return replace(unit, variables=variables, declarations=declarations)


def _entries(pool: Pool, written: list[int], offered: list[int]) -> dict[int, int]:
    """Return the table's entry for each name that is written, offered, or a sibling of a written one."""
    names = set(offered)
    for name in set(written):
        names.update(pool.siblings(name))
    known = pool.counts
    entries = {name: known[name] for name in names}
    for name in written:
        entries[name] -= 1
    for name, outside in entries.items():
        entries[name] = _VISIBLE_AND_KNOWN[outside if outside < MOST_KNOWN else MOST_KNOWN]
    for name in offered:
        entries[name] |= OFFERED
    return entries


def wide_units(parsed: Parsed) -> list[PlacedUnit]:
    """Return a file's wide units."""
    encoder = partial(WideEncoder, is_whole=parsed.error is None)
    units = []
    for outline, start in parsed.outlines:
        units += [moved(unit, start) if start else unit for unit in split(outline, parsed.language, encoder)]
    return units
