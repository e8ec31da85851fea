"""What a name, or an attribute, does where it stands."""

from enum import Enum, auto

from tree_sitter import Node

from varmisuse.findings.code.nodes import (
    ASSIGNMENTS,
    CALLS,
    MEMBERS,
    SUBSCRIPTS,
    WRAPPERS,
    Ancestry,
    field,
    kinds,
    operator_of,
    past_wrappers,
)


class Role(Enum):
    """The roles are finer than the outline's modes, which say only what decides a name's scope."""

    READ = auto()
    STORE = auto()  # gives it a value: assignments, loops, parameters, definitions and imports
    UPDATE = auto()  # reads and then stores: `+=`, `++`
    DELETE = auto()
    DECLARE = auto()  # gives it no value: `x: int`, `let x`, `global x`


_PATTERNS = WRAPPERS | kinds(
    """tuple list expression_list pattern_list tuple_pattern list_pattern list_splat list_splat_pattern
    array_pattern object_pattern rest_pattern"""
)
# Patterns that also hold a key or a default, and the field that is their target.
_PARTLY_PATTERNS = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_LOOP_HEADS = kinds("for_statement for_in_clause for_in_statement")
_UPDATES = kinds("augmented_assignment augmented_assignment_expression")


def whole_target(ancestry: Ancestry) -> Ancestry:
    """Return the ancestry of the widest pattern that would assign to the first node."""
    index = 0
    while True:
        child, parent = ancestry[index : index + 2]
        target_field = _PARTLY_PATTERNS.get(parent.type)
        is_part = child == field(parent, target_field) if target_field else parent.type in _PATTERNS
        if not is_part:
            return ancestry[index:]
        index += 1


def role_of(ancestry: Ancestry, *, is_binding: bool = False) -> Role:
    """Return the role of a name or a member expression. `is_binding` is whether the outline takes it for one."""
    target, owner = whole_target(ancestry)[:2]
    kind = owner.type
    is_left = target == field(owner, "left")
    if kind == "update_expression" or (kind in _UPDATES and is_left):
        return Role.UPDATE
    if kind == "delete_statement":
        return Role.DELETE
    if kind in ("global_statement", "nonlocal_statement"):
        return Role.DECLARE
    if kind in ASSIGNMENTS and is_left:
        return Role.STORE if field(owner, "right") else Role.DECLARE
    if kind == "variable_declarator" and target == field(owner, "name"):
        return Role.STORE if field(owner, "value") else Role.DECLARE
    if is_binding or kind == "as_pattern_target" or (kind in _LOOP_HEADS and is_left):
        return Role.STORE
    return Role.READ


def handler_of(ancestry: Ancestry) -> Node | None:
    """Return the `except` clause whose `as` binds a name."""
    is_alias = len(ancestry) > 3 and ancestry[1].type == "as_pattern_target"
    return ancestry[3] if is_alias and ancestry[3].type == "except_clause" else None


def needs_an_object(ancestry: Ancestry) -> bool:
    """Return whether JavaScript throws when the first node is `undefined`."""
    value, user = past_wrappers(ancestry)[:2]
    kind = user.type
    link = user.child(1) if user.child_count > 1 and kind in MEMBERS | SUBSCRIPTS | CALLS else None
    if link and link.type in ("optional_chain", "?."):
        return False
    if kind in MEMBERS or kind in SUBSCRIPTS:
        return value == field(user, "object")
    if kind in CALLS:
        return True
    if kind == "spread_element":
        return past_wrappers(ancestry)[2].type != "object"
    if kind in ("variable_declarator", "assignment_expression"):
        target = field(user, "name") or field(user, "left")
        return target is not None and target.type in ("array_pattern", "object_pattern")
    wanted = ("of",) if kind == "for_in_statement" else ("in", "instanceof")
    return operator_of(user) in wanted and value == field(user, "right")
