"""From drafts to the arrays of units. A file's units are made together, since each call of numpy costs many nodes."""

import struct
from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from varmisuse.syntax.tree.hints import Title
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.units import NODE, VARIABLE, PlacedUnit
from varmisuse.syntax.tree.walk import Outline

MODULE = 0  # the outline's root
LARGEST_BYTE = 255
_DEEPEST = 30_000  # fits 16 bits

_Numbers = NDArray[np.int64]
VariableRow = tuple[int, int, bool, bool, int]  # the fields of VARIABLE
_VARIABLE_ROW = struct.Struct("<iBBBB")


class Draft(NamedTuple):
    """A unit in plain lists. Nodes are numbered as in the outline."""

    members: Members
    name: int  # that the root is given
    # The nodes that name a variable, and for each, which one and how it is used
    named: list[int]
    numbers: list[int]
    uses: list[int]
    # The nodes that can be slots, and the row of `visible` for each
    slots: list[int]
    rows: list[int]
    # By variable
    variables: list[VariableRow]
    declarations: list[int]  # nodes
    visible: "array[int]"  # row after row


class FileNodes:
    """What is the same about a file's nodes, in whichever unit they land."""

    def __init__(self, outline: Outline, titles: dict[int, Title], hints: dict[int, int]) -> None:
        self._outline = outline
        self._titles = titles
        self.links = _array(outline.parents + outline.statements + outline.ends).reshape(3, -1)  # [3, node]
        self.offsets = _array(outline.offsets).astype(np.int32)
        self._depths = _array(outline.depths)

        nodes = self.nodes = np.zeros(len(outline.types), NODE)
        nodes["type"] = _array(outline.types)
        nodes["role"] = _array(outline.roles)
        nodes["name"] = _array(outline.names)
        nodes["variable"] = -1
        nodes["hint"][list(hints)] = list(hints.values())
        ordinals = _ordinals(parents=self.links[0], roles=nodes["role"])
        nodes["ordinal"] = np.minimum(ordinals, LARGEST_BYTE)

    def units(self, drafts: Sequence[Draft], visible_type: DTypeLike) -> list[PlacedUnit]:
        """Return the unit of each draft."""
        if not drafts:
            return []
        members = _numbers_in([stretch for draft in drafts for stretch in draft.members.stretches])
        sizes = [sum(map(len, draft.members.stretches)) for draft in drafts]
        nodes = self._nodes_of(drafts, members, np.array(sizes))
        offsets = self.offsets[members]
        variable_rows = chain.from_iterable(draft.variables for draft in drafts)
        variables = np.frombuffer(bytearray().join(starmap(_VARIABLE_ROW.pack, variable_rows)), VARIABLE)
        declarations = self.offsets[_joined(draft.declarations for draft in drafts)].tolist()
        visible = np.frombuffer(b"".join([draft.visible for draft in drafts]), np.uint16).astype(visible_type)

        units = []
        node_spans = _spans(sizes)
        variable_spans = _spans(len(draft.variables) for draft in drafts)
        visible_spans = _spans(len(draft.visible) for draft in drafts)
        for draft, own, own_variables, table in zip(drafts, node_spans, variable_spans, visible_spans, strict=True):
            root = draft.members.root
            unit = PlacedUnit(
                nodes=nodes[own],
                variables=variables[own_variables],
                visible=visible[table].reshape(-1, len(draft.variables)),
                offsets=offsets[own],
                declarations=declarations[own_variables],
                title=self._titles[root].text(self._outline.strings.texts),
                span=self._outline.spans[root],
                is_module=root == MODULE,
            )
            units.append(unit)
        return units

    def _nodes_of(self, drafts: Sequence[Draft], members: _Numbers, sizes: _Numbers) -> NDArray[np.void]:
        """Return the nodes of all the drafts end to end, with their links counted within each."""
        roots = sizes.cumsum() - sizes  # [draft]
        root = roots.repeat(sizes)  # [member]
        # A function's first node is in two units. Shifted by its draft, every member is distinct, and all are in order.
        shifts = np.arange(len(drafts)) * (len(self.nodes) + 1)  # [draft]
        shift = shifts.repeat(sizes)
        shifted = members + shift

        def places_of(groups: list[list[int]]) -> _Numbers:
            return shifted.searchsorted(_joined(groups) + shifts.repeat(list(map(len, groups))))

        nodes = self.nodes.take(members)  # for records, several times as fast as indexing
        links = self.links.take(members, axis=1) + shift  # [3, member]: the parent, the statement and the end
        places = shifted.searchsorted(links)
        is_in_unit = shifted[places[:2]] == links[:2]
        nodes["parent"], nodes["statement"] = (places[:2] - root) * is_in_unit  # or else the root stands in
        nodes["end"] = places[2] - root
        depths = self._depths[members]
        nodes["depth"] = np.minimum(depths - depths[root], _DEEPEST)

        named = places_of([draft.named for draft in drafts])
        nodes["variable"][named] = _joined(draft.numbers for draft in drafts)
        nodes["use"][named] = _joined(draft.uses for draft in drafts)
        nodes["scope"][places_of([draft.slots for draft in drafts])] = _joined(draft.rows for draft in drafts)

        # Where a function stands in its file must not change its findings.
        nodes["role"][roots] = 0
        nodes["ordinal"][roots] = 0
        nodes["name"][roots] = [draft.name for draft in drafts]
        nodes["hint"][roots] = [self._titles[draft.members.root].class_name for draft in drafts]
        return nodes


def _array(numbers: list[int]) -> _Numbers:
    """This is nearly three times as fast as `np.array`."""
    return np.frombuffer(struct.pack(f"{len(numbers)}q", *numbers), np.int64)


def _joined(groups: Iterable[list[int]]) -> _Numbers:
    return _array(list(chain.from_iterable(groups)))


def _numbers_in(stretches: list[range]) -> _Numbers:
    return np.concatenate([np.arange(stretch.start, stretch.stop) for stretch in stretches])


def _spans(sizes: Iterable[int]) -> list[slice]:
    """Return where each group lies, when groups of these sizes lie end to end."""
    ends = accumulate(sizes, initial=0)
    return [slice(start, stop) for start, stop in pairwise(ends)]


def _ordinals(parents: _Numbers, roles: NDArray[np.int32]) -> _Numbers:
    """Return [node]: how many of its earlier siblings have its role."""
    group = (parents << 32) + roles
    order = group.argsort(kind="stable")  # so that each group stays in order
    in_order = group[order]
    ordinals = np.empty_like(order)
    ordinals[order] = np.arange(len(order)) - in_order.searchsorted(in_order)
    return ordinals
