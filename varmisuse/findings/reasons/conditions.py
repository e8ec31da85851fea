"""Facts about a condition and the code that it guards."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.findings.code.names import Span
from varmisuse.findings.code.nodes import FUNCTIONS, field, holds, kinds, operator_of, parts, without_parentheses
from varmisuse.findings.code.roles import Role
from varmisuse.findings.reasons.slip import Fact, Slip

_BRANCHES = kinds("if_statement elif_clause ternary_expression")
_OTHER_USERS = kinds("jsx_opening_element jsx_self_closing_element type_query")
_LONGEST = 2000  # bytes of guarded code that is searched
_NEAREST = 2  # conditions further out say little


class _Guard(NamedTuple):
    condition: Node
    body: Node  # runs when the condition is true
    is_assertion: bool  # then the body is the message, and runs when it is false

    @property
    def body_title(self) -> str:
        return "its message" if self.is_assertion else "the code that it guards"


def tested_but_unused(slip: Slip) -> Fact | None:
    """Say: "line 5 tests `height`, but the code that it guards never uses it"."""
    for guard in _guards(slip):
        if not holds(guard.body, slip.offset) or _mentions(slip, guard.condition, slip.found):
            continue
        tested = _mentions(slip, guard.condition, slip.suggested)
        is_absent = _is_absence(slip, guard.condition, slip.suggested)
        if tested and not is_absent and _lacks(slip, guard.body, slip.suggested):
            text = (
                f"{slip.line_of(tested[0][0])} tests {slip.spelled(slip.suggested)}, "
                f"but {guard.body_title} never uses it"
            )
            return Fact(text, (tested[0],))
    return None


def used_but_untested(slip: Slip) -> Fact | None:
    """Say: "the code that this test guards uses `height`, and never `width`"."""
    guard = next((guard for guard in _guards(slip) if holds(guard.condition, slip.offset)), None)
    if guard is None or _mentions(slip, guard.condition, slip.suggested) or not _lacks(slip, guard.body, slip.found):
        return None
    used = _mentions(slip, guard.body, slip.suggested)
    subject = "the message" if guard.is_assertion else "the code that this test guards"
    text = f"{subject} has {slip.spelled(slip.suggested)}, and not {slip.spelled(slip.found)}"
    return Fact(text, (used[0],)) if used else None


def known_to_be_absent(slip: Slip) -> Fact | None:
    """Say: "this runs only if `width is None`"."""
    for guard in _guards(slip):
        if guard.is_assertion or not holds(guard.body, slip.offset):
            continue
        if not _is_absence(slip, guard.condition, slip.found):
            continue
        mentions = _mentions(slip, guard.body, slip.found)
        is_first = bool(mentions) and mentions[0][1] == slip.ancestry[0].end_byte
        condition = without_parentheses(guard.condition)
        if is_first and slip.role is Role.READ and slip.quote(condition):
            return Fact(f"this runs only after {slip.quote(condition)} was found true", (condition.byte_range,))
    return None


def _guards(slip: Slip) -> Iterator[_Guard]:
    """Yield the nearest conditions that the finding is part of, or is guarded by."""
    count = 0
    for child, node in pairwise(slip.ancestry):
        if node.type in FUNCTIONS or count == _NEAREST:
            return
        if node.type in _BRANCHES:
            condition, body = field(node, "condition"), field(node, "consequence")
        elif node.type == "conditional_expression":
            body, condition = parts(node)[:2]
        elif node.type == "assert_statement" and len(parts(node)) == 2:  # its message is about its condition
            condition, body = parts(node)
        elif operator_of(node) in ("and", "&&") and child == field(node, "right"):
            condition, body = field(node, "left"), child
        else:
            continue
        if condition and body and child in (condition, body):
            count += 1
            yield _Guard(condition, body, node.type == "assert_statement")


def _is_absence(slip: Slip, condition: Node, name: str) -> bool:
    """Return whether a whole condition says that a name has nothing in it."""
    if condition.end_byte - condition.start_byte > _LONGEST:
        return False
    words = slip.code.text(without_parentheses(condition)).replace(slip.receiver + name, "\0")
    return re.fullmatch(r"(?:not |!)\0|\0 *(?:is|===?) *(?:None|null|undefined)", words) is not None


def _lacks(slip: Slip, node: Node, name: str) -> bool:
    return node.end_byte - node.start_byte <= _LONGEST and not _mentions(slip, node, name)


def _mentions(slip: Slip, node: Node, name: str) -> list[Span]:
    """Return where the start of a node has a variable's name, or an attribute's with the finding's receiver."""
    code, found = slip.code, []
    stop = min(node.end_byte, node.start_byte + _LONGEST)
    for offset in slip.usage.words.between(name.lstrip("#"), node.start_byte, stop):
        leaf, parent = code.ancestry(offset)[:2]
        if slip.is_attribute:
            is_mention = _bare(code.text(parent)) == _bare(slip.receiver + name)
        else:
            occurrence = code.occurrence(offset, name)
            variable = slip.found_variable if name == slip.found else slip.suggested_variable
            is_same = occurrence is not None and code.resolve(occurrence.scope, name) is variable
            is_mention = is_same or parent.type in _OTHER_USERS
        if is_mention:
            found.append((parent if slip.is_attribute else leaf).byte_range)
    return found


def _bare(member: str) -> str:
    """Return a member expression without the layout and marks that do not change what it names."""
    return re.sub(r"[\s?!]", "", member)
