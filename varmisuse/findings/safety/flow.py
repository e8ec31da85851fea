"""Definite assignment: whether one name surely has a value at a place.

The analysis follows the nesting of the code, and visits only the statements that mention the name. It is sound, and
gives up (with "not surely") where being exact would cost too much.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import BLOCKS, HOISTED, LOOPS, Ancestry, alternatives, field, fields, parts
from varmisuse.findings.safety import order

_MOST_STATEMENTS = 64  # that are tried in one block
_DEEPEST_QUESTION = 60  # levels of nesting; each takes up to seven of Python's own frames


class Flow:
    """One name's course through a function.

    `mentions` are the offsets of the name, in order. `proves` says whether it has a value once a mention has run, as
    after an assignment or a read that succeeded. `kills` are the offsets at which it loses its value, in order.
    """

    def __init__(
        self, code: Code, mentions: Sequence[int], proves: Callable[[int], bool], kills: Sequence[int] = ()
    ) -> None:
        self._code = code
        self._mentions = mentions
        self._proves = proves
        self.kills = kills
        self._settled: dict[Node, bool] = {}
        self._depth = 0

    def is_bound(self, ancestry: Ancestry, within: Node) -> bool:
        """Return whether every way from the start of `within` to the first node gives the name a value."""
        kills_before = bisect_left(self.kills, ancestry[0].start_byte + 1)
        earliest = self.kills[kills_before - 1] + 1 if kills_before else 0
        for child, parent in pairwise(ancestry):
            if child == within or child.type in HOISTED:
                break
            if parent.type in BLOCKS and child.type != "case_clause":
                earlier = list(self._children_that_mention(parent, earliest, child.start_byte))
            else:
                earlier = order.completed_before(parent, child)
            if parent.type in LOOPS and self._is_killed_in(parent) and child not in fields(parent, "right"):
                # The value may be lost in one round and missed in the next, so only this round counts.
                renewed = [node for node in earlier if node != field(parent, "right")]
                return any(node.start_byte >= earliest and self.settles(node) for node in renewed)
            if any(node.start_byte >= earliest and self._is_mentioned(node) and self.settles(node) for node in earlier):
                return True
        return False

    def settles(self, node: Node) -> bool:
        """Return whether the name has a value whenever a node completes. One that never completes does settle it."""
        if node not in self._settled:
            if self._depth > _DEEPEST_QUESTION:
                return False
            self._depth += 1
            try:
                self._settled[node] = not self._is_killed_in(node) and self._decide(node)
            finally:
                self._depth -= 1
        return self._settled[node]

    def _decide(self, node: Node) -> bool:
        kind = node.type
        if kind in BLOCKS:
            return self._settles_block(node)
        if kind == "if_statement":
            return self._settles_if(node)
        if kind in LOOPS:
            return self._settles_loop(node)
        if kind == "try_statement":
            return self._settles_try(node)
        if kind in ("switch_statement", "match_statement"):
            return self._settles_cases(node)
        if kind == "with_statement":
            head, body = parts(node)[0], parts(node)[-1]
            return self.settles(head) or (self.settles(body) and not order.may_swallow_errors(self._code, node))
        if kind in ("else_clause", "finally_clause", "except_clause", "catch_clause", "case_clause"):
            return self._any(parts(node))
        if kind.endswith("_statement") and order.never_completes(self._code, node):
            return True
        if not self._is_mentioned(node):
            return False
        if node.child_count == 0:
            return self._proves(node.start_byte)
        if kind == "ternary_expression" and self._all(fields(node, "consequence", "alternative")):
            return True
        sure = order.sure_parts(self._code, node)
        return self._any(list(self._children_that_mention(node, 0, node.end_byte)) if sure is None else sure)

    def _settles_block(self, block: Node) -> bool:
        if self._any(list(self._children_that_mention(block, 0, block.end_byte))):
            return True
        for index in reversed(range(block.named_child_count)):
            last = block.named_child(index)
            if last and not last.is_extra:
                return self.settles(last)
        return False

    def _settles_if(self, statement: Node) -> bool:
        """Go along the chain of `elif` or `else if` in a loop, since it may be very long."""
        waiting = [statement]
        while waiting:
            branch = waiting.pop()
            if branch.type == "else_clause":
                body = parts(branch)[0]
                if body.type != "if_statement":
                    return self.settles(body)
                branch = body
            if self._any(fields(branch, "condition")):
                return True
            taken = order.parts_if_true(fields(branch, "condition")[0]) + fields(branch, "consequence")
            if not self._any(taken):
                return False
            waiting += reversed(alternatives(branch))
        return False

    def _settles_loop(self, loop: Node) -> bool:
        is_do = loop.type == "do_statement"
        if not is_do and self._any(fields(loop, "initializer", "right", "condition")):
            return True
        last_to_run = fields(loop, "body") if is_do else fields(loop, "alternative")
        return (order.is_endless(self._code, loop) or self._any(last_to_run)) and self._is_bound_at_breaks(loop)

    def _settles_try(self, statement: Node) -> bool:
        clauses = parts(statement)
        handlers = [clause for clause in clauses if clause.type in ("except_clause", "catch_clause")]
        finals = [clause for clause in clauses if clause.type == "finally_clause"]
        without_error = [clause for clause in clauses if clause not in handlers]
        return self._any(finals) or (self._any(without_error) and self._all(handlers))

    def _settles_cases(self, statement: Node) -> bool:
        if self._any(fields(statement, "subject", "value")):
            return True
        cases = parts(fields(statement, "body")[0])
        if not cases:
            return False
        if statement.type == "match_statement":
            head = parts(cases[-1])[:-1]
            takes_all = len(head) == 1 and self._code.text(head[0]) == "_"
            return takes_all and self._all(cases)
        has_default = any(case.type == "switch_default" for case in cases)
        return has_default and self.settles(cases[-1]) and self._is_bound_at_breaks(statement)

    def _is_bound_at_breaks(self, statement: Node) -> bool:
        return all(self.is_bound(self._code.ancestry_of(jump), statement) for jump in order.breaks_of(statement))

    def _any(self, nodes: list[Node]) -> bool:
        return any(map(self.settles, nodes))

    def _all(self, nodes: list[Node]) -> bool:
        return all(map(self.settles, nodes))

    def _is_mentioned(self, node: Node) -> bool:
        return _has_offset_in(self._mentions, node)

    def _is_killed_in(self, node: Node) -> bool:
        return _has_offset_in(self.kills, node)

    def _children_that_mention(self, node: Node, start: int, stop: int) -> Iterator[Node]:
        """Yield the first children that mention the name between two offsets."""
        start = max(start, node.start_byte)
        for _ in range(_MOST_STATEMENTS):
            index = bisect_left(self._mentions, start)
            if index == len(self._mentions) or self._mentions[index] >= stop:
                return
            leaf = self._code.ancestry(self._mentions[index])[0]
            child = node.child_with_descendant(leaf)
            if child is None:
                return
            yield child
            start = child.end_byte


def _has_offset_in(offsets: Sequence[int], node: Node) -> bool:
    index = bisect_left(offsets, node.start_byte)
    return index < len(offsets) and offsets[index] < node.end_byte
