"""Facts about a name that stands twice where two different ones are expected."""

from itertools import pairwise

from tree_sitter import Node

from varmisuse.findings.code.nodes import (
    ARGUMENTS,
    ASSIGNMENTS,
    BLOCKS,
    FUNCTIONS,
    field,
    fields,
    kinds,
    operator_of,
    parts,
    without_parentheses,
)
from varmisuse.findings.reasons.slip import Fact, Slip

_OPERATIONS = kinds("binary_operator boolean_operator comparison_operator binary_expression")
# `x * x` and `x + x` mean something, so they are not here.
_POINTLESS = kinds("== != === !== < > <= >= - / // % & | ^ && || ?? and or is in instanceof") | {"is not", "not in"}
_CHAINS = kinds("&& || ?? and or | &")
_LISTS = ARGUMENTS | kinds("tuple list set array expression_list pattern_list tuple_pattern array_pattern")
_LABELLED = kinds("keyword_argument pair")
_SUBSTITUTIONS = kinds("interpolation template_substitution")
_MOST_NEIGHBOURS = 20
_LONGEST = 400  # bytes of an expression that is compared


def same_twice(slip: Slip) -> Fact | None:
    """Say: "both sides of `===` are the same", and its like for branches, assignments, arguments and elements."""
    for index, (node, parent) in enumerate(pairwise(slip.ancestry)):
        if parent.type in BLOCKS or parent.type in FUNCTIONS or node.end_byte - node.start_byte > _LONGEST:
            break
        fact = _operands(slip, index) or _branches(slip, node, parent) or _items(slip, index)
        if fact:
            return fact
    return None


def _operands(slip: Slip, index: int) -> Fact | None:
    node, parent = slip.ancestry[index : index + 2]
    is_assignment = parent.type in ASSIGNMENTS
    if not is_assignment and parent.type not in _OPERATIONS:
        return None
    operator = "=" if is_assignment else operator_of(parent)
    sides = fields(parent, "left", "right") or parts(parent)
    if not is_assignment and operator not in _POINTLESS:
        return None
    if len(sides) == 2 and _is_same(slip, *sides):
        return Fact(f"both sides of `{operator}` are the same", tuple(side.byte_range for side in sides))
    if operator not in _CHAINS:
        return None
    top = parent
    for ancestor in slip.ancestry[index + 2 : index + _MOST_NEIGHBOURS]:
        if ancestor.type != parent.type or operator_of(ancestor) != operator:
            break
        top = ancestor
    other = _double(slip, node, _chain(top, operator))
    what = slip.quote(node) or "the same operand"
    return other and Fact(f"{what} stands twice in this chain of `{operator}`", (other.byte_range,))


def _chain(node: Node, operator: str) -> list[Node]:
    operands: list[Node] = []
    while node.type in _OPERATIONS and operator_of(node) == operator and len(operands) < _MOST_NEIGHBOURS:
        operands += fields(node, "right")
        node = fields(node, "left")[0]
    return [*operands, node]


def _branches(slip: Slip, node: Node, parent: Node) -> Fact | None:
    if parent.type not in ("conditional_expression", "ternary_expression"):
        return None
    branches = fields(parent, "consequence", "alternative") or parts(parent)[::2]
    if node not in branches or not _is_same(slip, *branches):
        return None
    return Fact("both branches are the same", tuple(branch.byte_range for branch in branches))


def _items(slip: Slip, index: int) -> Fact | None:
    node, holder = slip.ancestry[index : index + 2]
    if holder.type in _LABELLED and node == field(holder, "value"):
        holder = slip.ancestry[index + 2]
    elif holder.type in _SUBSTITUTIONS:
        node, holder = holder, slip.ancestry[index + 2]
    elif holder.type not in _LISTS:
        return None
    if holder.named_child_count > _MOST_NEIGHBOURS:
        return None
    items = [(item.type in _LABELLED and field(item, "value")) or item for item in parts(holder)]
    other = _double(slip, node, items)
    if other is None:
        return None
    what = slip.quote(node) or "the same expression"
    where = "is passed twice in this call" if holder.type in ARGUMENTS else "is listed twice"
    if node.type in _SUBSTITUTIONS:
        where = "stands twice in this text"
    return Fact(f"{what} {where}", (other.byte_range,))


def _double(slip: Slip, node: Node, candidates: list[Node]) -> Node | None:
    """Return another of the candidates that is written as a node is."""
    return next((other for other in candidates if other != node and _is_same(slip, node, other)), None)


def _is_same(slip: Slip, first: Node, second: Node) -> bool:
    first, second = without_parentheses(first), without_parentheses(second)
    has_same_size = first.end_byte - first.start_byte == second.end_byte - second.start_byte
    return has_same_size and slip.code.text(first) == slip.code.text(second)
