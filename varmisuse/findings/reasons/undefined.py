"""Facts that the found name has no value where it stands."""

from varmisuse.findings.code.names import BUILTINS
from varmisuse.findings.code.nodes import GIVERS, HOISTED, holds, value_of
from varmisuse.findings.code.roles import Role, handler_of
from varmisuse.findings.reasons.slip import Fact, Slip, span_of
from varmisuse.findings.reasons.stores import REPEATERS, giver_of
from varmisuse.syntax.table import Mode

_MOST_NAMESAKES = 50


def without_value(slip: Slip) -> Fact | None:
    """Say: "`total` has no value yet: it is first set on line 9"."""
    code, name, variable = slip.code, slip.found, slip.found_variable
    if variable is None or variable.scope.is_class or variable.scope.parent is None:
        return None
    if variable.mode is Mode.PARAMETER:
        return None
    stores = slip.usage.stores(name, variable)
    if stores and _is_plainly_before(slip, stores[0]):
        return None
    if not stores or slip.usage.is_captured(name, variable) or slip.usage.reads(name, variable) is None:
        return None
    first = code.ancestry(stores[0])
    handler = handler_of(first)
    spans = (span_of(stores[0], name),)
    if handler and len(stores) == 1 and not holds(handler, slip.offset):
        return Fact(f"`{name}` has a value only inside the `except` on {slip.line_of(stores[0])}", spans)
    giver = giver_of(first)
    if giver.type not in GIVERS or any(node.type in REPEATERS for node in slip.ancestry):
        return None
    if any(code.ancestry(offset)[1].type in (*HOISTED, "named_expression") for offset in stores[:_MOST_NAMESAKES]):
        return None  # these may run before code that stands above them
    is_own_value = holds(value_of(giver), slip.offset) and not any(offset < slip.offset for offset in stores[1:2])
    if slip.offset < giver.start_byte or is_own_value:
        return Fact(f"`{name}` has no value yet: it is first set on {slip.line_of(stores[0])}", spans)
    return None


def _is_plainly_before(slip: Slip, offset: int) -> bool:
    """Return whether an assignment ends above the finding. Most do, and this spares them the dearer questions."""
    store = slip.code.ancestry(offset)
    return giver_of(store).end_byte <= slip.offset and not handler_of(store)


def unresolved(slip: Slip) -> Fact | None:
    """Say: "the `size` of line 3 is out of scope here", or "`size` stands nowhere else in this file"."""
    code, name = slip.code, slip.found
    if slip.place is None or slip.found_variable or not code.is_complete or code.has_star_import:
        return None
    is_set_somewhere = any(code.role(use) is not Role.READ for use in code.uses(name, None)[:_MOST_NAMESAKES])
    if is_set_somewhere or (code.is_python and name in BUILTINS):
        return None
    others = [code.declaration(variable) for variable in code.variables(name)[:_MOST_NAMESAKES]]
    if others:
        nearest = min(others, key=lambda offset: abs(offset - slip.offset))
        if code.ancestry(nearest)[1].type in HOISTED:  # outside strict mode it leaks out of its block
            return None
        return Fact(f"the `{name}` of {slip.line_of(nearest)} is out of scope here", (span_of(nearest, name),))
    if len(slip.usage.words.find(name, code.root)) == 1 and name not in slip.usage.used_outside:
        return Fact(f"`{name}` stands nowhere else in this file", ())
    return None
