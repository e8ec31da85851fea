"""Questions about the assignments to one variable."""

from bisect import bisect_left

from tree_sitter import Node

from varmisuse.findings.code.nodes import BLOCKS, COMPREHENSIONS, GIVERS, LOOPS, Ancestry, frame_of, value_of
from varmisuse.findings.code.roles import whole_target
from varmisuse.findings.reasons.slip import Slip
from varmisuse.syntax.tree.scopes import Variable

REPEATERS = LOOPS | COMPREHENSIONS


def last_store(slip: Slip, name: str, variable: Variable | None) -> Ancestry:
    """Return the ancestry of the last target with a variable's name before the finding's own statement, or nothing."""
    stores = slip.usage.stores(name, variable) if variable else []
    index = bisect_left(stores, slip.offset)
    for offset in reversed(stores[max(index - 2, 0) : index]):
        store = slip.code.ancestry(offset)
        giver = giver_of(store)
        if giver.type not in GIVERS or giver.end_byte <= slip.offset:
            return store
    return []


def giver_of(store: Ancestry) -> Node:
    """Return the assignment, loop or other construct that has a name among its targets."""
    return whole_target(store)[1]


def statement_of(store: Ancestry) -> Ancestry:
    """Return the ancestry of the statement that a plain assignment stands directly in, or nothing."""
    giver = whole_target(store)[1:]
    is_plain = giver[0].type in GIVERS and len(giver) > 2 and giver[2].type in BLOCKS
    return giver[1:] if is_plain else []


def is_dead(slip: Slip, name: str, variable: Variable, store: Ancestry) -> bool:
    """Return whether no read can follow an assignment to a local variable."""
    giver = giver_of(store)
    if variable.scope.parent is None or slip.usage.is_captured(name, variable):
        return False
    if giver.type not in GIVERS and giver.type not in LOOPS:
        return False
    # In a loop, a pattern or a chain of `=`, a read within the construct itself may come after the name is set.
    value = value_of(giver)
    is_simple = giver.type in GIVERS and store[1] == giver and value is not None and value.type != "assignment"
    start = giver.end_byte if is_simple else store[0].start_byte
    home = frame_of(store)[0]
    for loop in store[: store.index(home)]:
        if loop.type in REPEATERS and loop != giver:
            start = loop.start_byte
    return slip.usage.reads_in(name, variable, start, home.end_byte) == 0


def runs_before(earlier: Ancestry, slip: Slip) -> bool:
    """Return whether a node is in a statement above the finding's, in the same function and not in another branch."""
    common = next(node for node in earlier if node in slip.ancestry)
    is_above = earlier[0].end_byte <= slip.offset
    return is_above and common.type in BLOCKS and frame_of(earlier)[0] == frame_of(slip.ancestry)[0]
