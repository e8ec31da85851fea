"""Facts about loops and their variables."""

from tree_sitter import Node

from varmisuse.findings.code.nodes import (
    COMPREHENSIONS,
    Ancestry,
    field,
    holds,
    kinds,
    parts,
    past_wrappers,
    up_to,
    without_parentheses,
)
from varmisuse.findings.code.roles import Role, whole_target
from varmisuse.findings.reasons.slip import Fact, Slip, span_of
from varmisuse.findings.reasons.stores import last_store, runs_before
from varmisuse.syntax.tree.scopes import Variable

_EACH_LOOPS = kinds("for_statement for_in_statement for_in_clause")
_MOST_CLAUSES = 20  # of a comprehension


def ended_loop(slip: Slip) -> Fact | None:
    """Say: "`c` is the variable of a loop that has ended"."""
    name, variable = slip.found, slip.found_variable
    store = last_store(slip, name, variable)
    loop = _loop_of(slip, store) if store else None
    if loop is None or not runs_before(store[store.index(loop) :], slip):
        return None
    return Fact(f"`{name}` is the variable of a loop that has ended", (span_of(store[0].start_byte, name),))


def untested_counter(slip: Slip) -> Fact | None:
    """Say: "the loop steps `j`, but its test does not use it", or the other way round."""
    loop = up_to(slip.ancestry, kinds("for_statement"))
    variable = slip.suggested_variable
    if not loop or variable is None:
        return None
    test, step = field(loop[0], "condition"), field(loop[0], "increment")
    if test is None or step is None:
        return None
    in_test = slip.code.first_use(slip.suggested, variable, test)
    in_step = slip.code.first_use(slip.suggested, variable, step)
    if holds(test, slip.offset) and in_test is None and in_step and _loop_of(slip, slip.code.ancestry(in_step)):
        return Fact(f"the loop steps `{slip.suggested}`, but its test does not use it", (step.byte_range,))
    if holds(step, slip.offset) and in_step is None and in_test and slip.role is not Role.READ:
        return Fact(f"the loop's test uses `{slip.suggested}`, but its step does not change it", (test.byte_range,))
    return None


def ignored_loop_variable(slip: Slip) -> Fact | None:
    """Say: "the loop on line 3 never reads its variable `item`", though other code reads a value of that name."""
    name, variable = slip.suggested, slip.suggested_variable
    if variable is None or not slip.usage.reads(name, variable):
        return None
    around = _loop_around(slip, variable)
    if around is None:
        return None
    loop, offset = around
    body = field(loop, "body")
    if body is None or slip.usage.reads_in(name, variable, body.start_byte, body.end_byte) != 0:
        return None
    text = f"the body of the loop on {slip.line_of(offset)} never reads its variable `{name}`"
    return Fact(text, (span_of(offset, name),))


def whole_for_element(slip: Slip) -> Fact | None:
    """Say: "`items` is what the loop goes through, and `item` is the loop's variable"."""
    variable = slip.suggested_variable
    around = _loop_around(slip, variable) if variable else None
    if around is None:
        return None
    loop, offset = around
    collection = field(loop, "right")
    if collection is None or (collection.end_byte > slip.offset and loop.type != "for_in_clause"):
        return None
    if slip.code.text(without_parentheses(collection)) != slip.found or holds(collection, slip.offset):
        return None
    if past_wrappers(slip.ancestry)[1].type in ("subscript", "subscript_expression"):
        return None  # `table[key]` in a loop over `table` is usual
    text = f"`{slip.found}` is what the loop goes through, and `{slip.suggested}` is the loop's variable"
    return Fact(text, (span_of(offset, slip.suggested), collection.byte_range))


def _loop_around(slip: Slip, variable: Variable) -> tuple[Node, int] | None:
    """Return the innermost loop around the finding that has the suggested variable as its own, and where it says so."""
    loops: list[Node] = []
    for node in slip.ancestry:
        if node.type in COMPREHENSIONS:
            loops += parts(node)[1:_MOST_CLAUSES]
        elif holds(field(node, "body"), slip.offset):
            loops.append(node)
    for loop in loops:
        head = (field(loop, "left") or field(loop, "initializer")) if loop.type in _EACH_LOOPS else None
        offset = slip.code.first_use(slip.suggested, variable, head) if head else None
        if offset is not None and _loop_of(slip, slip.code.ancestry(offset)) == loop:
            return loop, offset
    return None


def _loop_of(slip: Slip, store: Ancestry) -> Node | None:
    """Return the loop whose own variable an assignment sets or steps."""
    target, *around = whole_target(store)
    if around[0].type in _EACH_LOOPS and target == field(around[0], "left"):
        return around[0]
    loop = next((node for node in around[:4] if node.type == "for_statement"), None)
    if loop is None:
        return None
    # `for (i = 0, n = a.length; i < n; i++)` has only `i` as its variable.
    step = field(loop, "increment")
    steps = [step, *parts(step)] if step else []
    stepped = [slip.code.text(field(node, "argument") or field(node, "left")) for node in steps]
    is_stepped = slip.code.text(store[0]) in stepped
    return loop if is_stepped and not holds(field(loop, "body"), target.start_byte) else None
