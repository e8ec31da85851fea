"""What the walk does with a node, given its kind and its parent's. Each combination is worked out only once."""

from dataclasses import dataclass
from functools import cache

import tree_sitter

from varmisuse.syntax.table import KEEP, Language, Mode, Shape, Treatment

PLAIN = Treatment()
_ERROR_KIND = 0xFFFF


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    """A kind of syntax node."""

    name: str
    treatment: Treatment


@dataclass(frozen=True, slots=True)
class Plan:
    """A node's own treatment, combined with how its parent treats it."""

    shape: Shape
    type: str  # as the network sees it
    role: str  # from the parent's treatment; may be empty
    mode: Mode | None  # None to inherit it, in a pattern
    is_outer: bool  # evaluated in the scope around the current one
    is_code: bool  # for a label: it is a name, and not the content of a string
    treatment: Treatment


@cache
def kinds_of(grammar: tree_sitter.Language, language: Language) -> dict[int, Kind]:
    """Return the kinds that may become nodes, by their ids. Keywords and punctuation are not among them."""
    names = {_ERROR_KIND: "ERROR"}
    for kind_id in range(grammar.node_kind_count):
        if grammar.node_kind_is_named(kind_id):
            names[kind_id] = grammar.node_kind_for_id(kind_id) or ""
    return {kind_id: kind_named(name, language) for kind_id, name in names.items()}


@cache
def kind_named(name: str, language: Language) -> Kind:
    """Return the one record of a kind."""
    return Kind(name, language.treatments.get(name, PLAIN))


@cache
def plan_for(parent: Treatment, is_first: bool, field_name: str | None, kind: Kind) -> Plan:
    """Return the plan for a child."""
    first_edge = parent.first if is_first else None
    edge = first_edge or parent.edges.get(field_name or kind.name) or parent.rest or KEEP
    shape = edge.shape or kind.treatment.shape
    starts_as_read = not parent.pattern and shape is not Shape.LABEL
    return Plan(
        shape=shape,
        type="identifier" if shape is Shape.NAME else kind.treatment.alias or kind.name,
        role=edge.role,
        mode=edge.mode or (Mode.READ if starts_as_read else None),
        is_outer=edge.outer,
        is_code=edge.shape is Shape.LABEL,
        treatment=kind.treatment,
    )
