"""How early a nested function may run. It matters when the function reads a name that gets its value below it."""

import re
from itertools import pairwise

from tree_sitter import Node

from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import (
    ARGUMENTS,
    ASSIGNMENTS,
    CLASSES,
    FIELDS,
    HOISTED,
    MEMBERS,
    WRAPPERS,
    Ancestry,
    field,
    frame_of,
    holds,
    kinds,
    parts,
    up_to,
)

NEVER = 1 << 62  # later than any offset
_DEFINITIONS = HOISTED | CLASSES | {"function_definition"}
_CONTAINERS = WRAPPERS | FIELDS | kinds("object array pair dictionary list tuple class_body")
# These keep a function for later, and never call it before they return.
_SCHEDULERS = re.compile(
    r"(?:^|\.)(?:set(?:Timeout|Interval|Immediate)|requestAnimationFrame|queueMicrotask|nextTick|addEventListener"
    r"|then|catch|finally|on|once|useEffect|useLayoutEffect)$"
)
_EXPORTS = re.compile(r"(?:module\.)?exports\b")


def closure_under(ancestry: Ancestry, frame: Node) -> Ancestry:
    """Return the ancestry of the outermost function around a node that lies inside `frame`. It may be empty."""
    closure: Ancestry = []
    around = frame_of(ancestry)
    while around[0] != frame and len(around) > 1:
        closure = around
        around = frame_of(around)
    return closure


class Closures:
    """Follows functions through the names that hold them."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._first_runs: dict[Node, int] = {}

    def first_run(self, closure: Ancestry) -> int:
        """Return the first offset at which the code around a function may call it, directly or through others."""
        if closure[0] not in self._first_runs:
            self._first_runs[closure[0]] = self._search(closure)
        return self._first_runs[closure[0]]

    def _search(self, start: Ancestry) -> int:
        frame = frame_of(start)[0]
        first, waiting, seen = NEVER, [start], {start[0]}
        while waiting:
            closure = waiting.pop()
            if closure[0] in self._first_runs:
                first = min(first, self._first_runs[closure[0]])
                continue
            holders = self._holders(closure)
            if holders is None:
                first = min(first, closure[0].start_byte)
                continue
            for mention in self._mentions(holders):
                if not holds(frame, mention[0].start_byte):
                    continue
                caller = closure_under(mention, frame)
                if not caller and not self._only_stores(mention):
                    first = min(first, mention[0].start_byte)
                elif caller and caller[0] not in seen:
                    seen.add(caller[0])
                    waiting.append(caller)
        if first == NEVER:  # then none of its callers runs either, and they need no search of their own
            self._first_runs.update(dict.fromkeys(seen, NEVER))
        return first

    def _holders(self, closure: Ancestry) -> list[Node] | None:
        """Return the names through which a function can be reached, or None if it may be called where it stands."""
        holders: list[Node] = []
        for node, parent in pairwise(closure):
            name = field(node, "name")
            if node.type in _DEFINITIONS and name:
                holders.append(name)
            if parent.type in _CONTAINERS or parent.type in CLASSES:
                continue
            if self._code.is_python and _is_in_class_body(closure, parent):
                continue
            if parent.type == "decorated_definition":
                return holders if node.type in CLASSES else None
            if holders and node.type != "class":
                return holders
            target = self._target(node, parent)
            if target:
                return [*holders, target]
            is_kept = parent.type in ("return_statement", "export_statement") or self._is_scheduled(closure, parent)
            return holders if is_kept else None
        return None

    def _target(self, value: Node, parent: Node) -> Node | None:
        """Return the variable that a value is stored in, itself or as an attribute."""
        if parent.type not in ASSIGNMENTS and parent.type != "variable_declarator":
            return None
        target = field(parent, "left") or field(parent, "name")
        while target and target.type in MEMBERS:
            target = field(target, "object")
        return target if target and target.type == "identifier" and target != value else None

    def _is_scheduled(self, closure: Ancestry, parent: Node) -> bool:
        if self._code.is_python or parent.type not in ARGUMENTS:
            return False
        callee = parts(closure[closure.index(parent) + 1])[0]
        return bool(_SCHEDULERS.search(self._code.text(field(callee, "property") or callee)))

    def _mentions(self, holders: list[Node]) -> list[Ancestry]:
        code, found = self._code, []
        for holder in holders:
            name = code.text(holder)
            occurrence = code.occurrence(holder.start_byte, name)
            if occurrence:
                uses = code.uses(name, code.resolve(occurrence.scope, name))
                found += [code.ancestry(use.offset) for use in uses if use.offset != holder.start_byte]
        return found

    def _only_stores(self, mention: Ancestry) -> bool:
        """Return whether a name is only being added to, as in `A.prototype.f = g`, or exported."""
        index = 1
        while mention[index].type in MEMBERS or mention[index].type in _CONTAINERS:
            index += 1
        user = mention[index]
        if user.type not in ASSIGNMENTS:
            return user.type == "export_statement"
        target = field(user, "left")
        return target == mention[index - 1] or bool(_EXPORTS.match(self._code.text(target)))


def _is_in_class_body(closure: Ancestry, node: Node) -> bool:
    """Return whether one of a Python function's ancestors is a class's body, or a decorator's statement in one."""
    if node.type not in ("block", "decorated_definition"):
        return False
    block = up_to(closure[closure.index(node) :], kinds("block"))
    return len(block) > 1 and block[1].type == "class_definition"
