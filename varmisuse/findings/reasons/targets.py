"""Facts about the target of an assignment."""

import re
from bisect import bisect_left

from varmisuse.findings.code.nodes import GIVERS, value_of
from varmisuse.findings.code.roles import Role
from varmisuse.findings.reasons.slip import Fact, Slip, span_of
from varmisuse.findings.reasons.stores import is_dead, statement_of

_STARTING_VALUE = re.compile(r"""-?\d{1,9}(?:\.0*)?|None|True|False|null|undefined|true|false|""|''""")


def overwritten(slip: Slip) -> Fact | None:
    """Say: "line 4 also sets `lowest`, and nothing in between reads it"."""
    name, variable = slip.found, slip.found_variable
    if variable is None or slip.role is not Role.STORE or slip.usage.is_captured(name, variable):
        return None
    statement = statement_of(slip.ancestry)
    stores = slip.usage.stores(name, variable)
    index = bisect_left(stores, slip.offset)
    for offset in stores[max(index - 1, 0) : index] + stores[index + 1 : index + 2]:
        other = statement_of(slip.code.ancestry(offset))
        if not statement or not other or other[1] != statement[1]:
            continue
        first, second = sorted((statement[0], other[0]), key=lambda node: node.start_byte)
        start = first.end_byte if first != second else first.start_byte
        if slip.usage.reads_in(name, variable, start, second.end_byte) == 0:
            text = f"{slip.line_of(offset)} also sets `{name}`, and nothing in between reads it"
            return Fact(text, (span_of(offset, name),))
    return None


def unread_target(slip: Slip) -> Fact | None:
    """Say: "the value that `lowest` gets here is never read"."""
    name, variable = slip.found, slip.found_variable
    if slip.role is not Role.STORE:
        return None
    if slip.is_attribute and slip.usage.unread_attribute(name) is not None:
        return Fact(f"`.{name}` is never read in this file", ())
    if variable and is_dead(slip, name, variable, slip.ancestry):
        return Fact(f"the value that `{name}` gets here is never read", ())
    return None


def never_changed(slip: Slip) -> Fact | None:
    """Say: "`highest` is only ever set to `0`, on line 2"."""
    name, variable = slip.suggested, slip.suggested_variable
    if variable is None or variable.scope.parent is None or slip.usage.reads(name, variable) is None:
        return None
    stores = slip.usage.stores(name, variable)
    if not stores:
        return Fact(f"`{name}` is never given a value", (span_of(slip.code.declaration(variable), name),))
    giver = slip.code.ancestry(stores[0])[1]
    if len(stores) > 1 or giver.type not in GIVERS:
        return None
    value = slip.code.text(value_of(giver))
    if not _STARTING_VALUE.fullmatch(value):
        return None
    text = f"`{name}` is only ever set to `{value}`, on {slip.line_of(stores[0])}"
    return Fact(text, (span_of(stores[0], name),))
