"""The order in which Python and JavaScript run the parts of a construct. Whatever is not stated is not relied on."""

import re

from tree_sitter import Node

from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import (
    ASSIGNMENTS,
    BLOCKS,
    CALLS,
    CLASSES,
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    MEMBERS,
    SUBSCRIPTS,
    defers,
    field,
    fields,
    kinds,
    operator_of,
    parts,
    without_parentheses,
)

JUMPS = kinds("return_statement raise_statement throw_statement break_statement continue_statement")
# Of these, only the named fields are sure to run.
_SURE_FIELDS = {
    **dict.fromkeys(FUNCTIONS | CLASSES, ("name",)),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern", "boolean_operator"), ("left",)),
    **dict.fromkeys(("required_parameter", "optional_parameter"), ("pattern",)),
    "ternary_expression": ("condition",),
    "labeled_statement": (),  # a `break` may leave it from anywhere
    "assert_statement": (),  # `python -O` drops it
}
_SHORT_CIRCUITS = kinds("&& || ?? &&= ||= ??=")
_TWO_SIDED = kinds("binary_expression augmented_assignment_expression")
# These run their children in source order, and come to one only after all before it.
_IN_ORDER = kinds(
    """with_statement with_clause except_clause catch_clause case_clause match_statement switch_statement elif_clause
    sequence_expression variable_declaration lexical_declaration boolean_operator binary_expression"""
)
_LONGEST_SEQUENCE = 64  # children; going through more for every name would be quadratic
_EXITS = re.compile(rb"(?:(?:sys\.|os\._|process\.)?exit|quit)\(|assert (?:False|0)\s*(?:,|$)")
_SWALLOWS = re.compile(r"suppress|raises|ignor|catch|swallow|silen|ExitStack", re.IGNORECASE)


def sure_parts(code: Code, node: Node) -> list[Node] | None:
    """Return the children that run whenever an expression or simple statement completes, or None for all of them."""
    kind = node.type
    if kind in _SURE_FIELDS:
        return fields(node, *_SURE_FIELDS[kind])
    if kind in _TWO_SIDED and operator_of(node) in _SHORT_CIRCUITS:
        return fields(node, "left")
    if kind == "conditional_expression":
        return parts(node)[1:2]
    if kind == "comparison_operator":
        return parts(node)[:2]
    if kind in COMPREHENSIONS:
        return fields(parts(node)[1], "right")
    if not code.is_python and (kind in CALLS or kind in MEMBERS or kind in SUBSCRIPTS):
        # After a `?.` anywhere in the chain, the arguments and the index may be skipped.
        chain_end = node.children[1].end_byte if node.child_count > 1 else node.end_byte
        if code.source.find(b"?.", node.start_byte, chain_end) >= 0:
            return parts(node)[:1]
    return None


def parts_if_true(node: Node) -> list[Node]:
    """Return the parts of a condition that have all run when it is true."""
    found: list[Node] = []
    waiting = [node]
    while waiting and len(found) < _LONGEST_SEQUENCE:
        part = without_parentheses(waiting.pop())
        if operator_of(part) in ("and", "&&"):
            waiting += fields(part, "left", "right")
        else:
            found.append(part)
    return found


def completed_before(parent: Node, child: Node) -> list[Node]:
    """Return what has surely completed, within `parent`, when its child starts. Blocks are not covered."""
    kind = parent.type
    if kind in FUNCTIONS:
        return fields(parent, "parameters", "parameter") if child == field(parent, "body") else []
    if kind in ("if_statement", "elif_clause", "ternary_expression"):
        return _before_branch(parent, child)
    if kind in LOOPS:
        return _before_loop_part(parent, child)
    if kind == "try_statement":
        return fields(parent, "body") if child.type == "else_clause" else []
    if kind == "conditional_expression":
        condition = parts(parent)[1]
        if child == condition:
            return []
        return parts_if_true(condition) if child.start_byte < condition.start_byte else [condition]
    if kind in COMPREHENSIONS:
        body, *clauses = parts(parent)
        return [clause for clause in clauses if child == body or clause.end_byte <= child.start_byte]
    if kind in ASSIGNMENTS:
        return []
    if operator_of(parent) in ("and", "&&") and child == field(parent, "right"):
        return parts_if_true(parts(parent)[0])
    if kind in _IN_ORDER and parent.named_child_count <= _LONGEST_SEQUENCE:
        return [part for part in parts(parent) if part.end_byte <= child.start_byte]
    return []


def _before_branch(parent: Node, child: Node) -> list[Node]:
    conditions = fields(parent, "condition")
    if child in conditions:
        return []
    if child == field(parent, "consequence"):
        return parts_if_true(conditions[0])
    return conditions


def _before_loop_part(loop: Node, child: Node) -> list[Node]:
    start = fields(loop, "initializer", "right")
    conditions = [] if loop.type == "do_statement" else fields(loop, "condition")
    if child in start:
        return []
    if child == field(loop, "body"):
        tests = [part for condition in conditions for part in parts_if_true(condition)]
        return start + fields(loop, "left") + tests
    return start if child in conditions else start + conditions


def never_completes(code: Code, statement: Node) -> bool:
    """Return whether a simple statement always jumps away or ends the program."""
    return statement.type in JUMPS or bool(_EXITS.match(code.source, statement.start_byte, statement.end_byte))


def is_endless(code: Code, loop: Node) -> bool:
    """Return whether only a jump ends a loop."""
    condition = field(loop, "condition")
    if condition is None:
        return False
    return condition.type == "empty_statement" or code.text(without_parentheses(condition)) in ("True", "true", "1")


def may_swallow_errors(code: Code, statement: Node) -> bool:
    """Return whether a `with` statement may go on after an error: by its words, or as this file defines its manager."""
    clause = code.text(parts(statement)[0])
    if _SWALLOWS.search(clause):
        return True
    for callee in re.findall(r"(\w+)\(", clause):
        for variable in code.variables(callee):
            definition = code.ancestry(code.declaration(variable))[1]
            is_defined_here = definition.type in ("function_definition", "class_definition")
            if is_defined_here and re.search(r"\bexcept\b|__a?exit__", code.text(definition)):
                return True
    return False


def breaks_of(loop: Node) -> list[Node]:
    """Return the statements that may leave a loop or a `switch`, or skip to the test of a `do`."""
    wanted = ("break_statement", "continue_statement") if loop.type == "do_statement" else ("break_statement",)
    found, waiting = [], fields(loop, "body")
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in wanted:
            found.append(node)
        elif kind in LOOPS and loop.type != "do_statement":
            waiting += fields(node, "alternative")  # a `break` in its `else` belongs to the outer loop
        elif kind in BLOCKS or kind.endswith(("_statement", "_clause", "_body")):
            waiting += [child for child in node.named_children if not defers(node, child)]
    return found
