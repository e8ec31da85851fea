"""What the walk does with a node, given its kind and its parent's. Each combination is worked out only once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import tree_sitter

from varmisuse.syntax.table import KEEP, Language, Mode, Shape, Treatment

PLAIN = Treatment()
_ERROR_KIND = 0xFFFF  # the largest id


@dataclass(frozen=True, slots=True)
class Plan:
    """A node's own treatment, combined with how its parent treats it."""

    shape: Shape
    type: str  # as the network sees it
    field: str  # the grammar's name for its place in the parent; may be empty
    role: str  # from the parent's treatment; may be empty
    mode: Mode | None  # None to inherit it, in a pattern
    is_outer: bool  # evaluated in the scope around the current one
    is_code: bool  # for a label: it is a name, and not the content of a string
    treatment: Treatment
    refine: Callable[[tree_sitter.Node], str] | None  # names the kind whose plan holds in place of this one
    children: Plans


class Plans(dict[tuple[int | str, int | None], Plan]):
    """The plans for a parent's first child, or for its others.

    A key is the child's kind and the id of its field. A kind is given by its id, or by its name once it is refined.
    """

    __slots__ = ("_parent", "for_next_child", "is_first", "planner", "takes_operators")

    def __init__(self, planner: Planner, parent: Treatment, *, is_first: bool) -> None:
        self.planner = planner
        self._parent = parent
        self.is_first = is_first
        self.takes_operators = parent.operators
        self.for_next_child: Plans = planner.under(parent, is_first=False) if is_first else self

    def __missing__(self, key: tuple[int | str, int | None]) -> Plan:
        kind, field_id = key
        planner, parent = self.planner, self._parent
        name = kind if isinstance(kind, str) else planner.kind_names[kind]
        field = planner.field_name(field_id)
        treatment = planner.treatment_of(name)

        first_edge = parent.first if self.is_first else None
        edge = first_edge or parent.edges.get(field or name) or parent.rest or KEEP
        shape = edge.shape or treatment.shape
        starts_as_read = not parent.pattern and shape is not Shape.LABEL
        self[key] = Plan(
            shape=shape,
            type="identifier" if shape is Shape.NAME else treatment.alias or name,
            field=field,
            role=edge.role,
            mode=edge.mode or (Mode.READ if starts_as_read else None),
            is_outer=edge.outer,
            is_code=edge.shape is Shape.LABEL,
            treatment=treatment,
            refine=None if isinstance(kind, str) else treatment.refine,
            children=planner.under(treatment),
        )
        return self[key]


class Planner:
    """Makes the plans for one grammar of a language."""

    def __init__(self, grammar: tree_sitter.Language, language: Language) -> None:
        self._grammar = grammar
        self._treatments = language.treatments
        self._plans: dict[tuple[Treatment, bool], Plans] = {}
        # By id. Keywords and punctuation have no name, and are not kept.
        self.kind_names = {_ERROR_KIND: "ERROR"}
        for kind in range(grammar.node_kind_count):
            if grammar.node_kind_is_named(kind):
                self.kind_names[kind] = grammar.node_kind_for_id(kind) or ""
        self.is_kept = [False] * (_ERROR_KIND + 1)
        for kind, name in self.kind_names.items():
            self.is_kept[kind] = self.treatment_of(name).shape is not Shape.DROPPED

    def under(self, parent: Treatment, *, is_first: bool = True) -> Plans:
        """Return the plans for a node's first child, or for its others."""
        key = (parent, is_first)
        if key not in self._plans:
            self._plans[key] = Plans(self, parent, is_first=is_first)
        return self._plans[key]

    def treatment_of(self, kind: str) -> Treatment:
        """Return how the language's table treats a kind of node."""
        return self._treatments.get(kind, PLAIN)

    def field_name(self, field_id: int | None) -> str:
        """Return a field's name, which is empty for a child that has none."""
        return (field_id and self._grammar.field_name_for_id(field_id)) or ""


@cache
def planner_for(grammar: tree_sitter.Language, language: Language) -> Planner:
    """Return the one planner of a grammar."""
    return Planner(grammar, language)
