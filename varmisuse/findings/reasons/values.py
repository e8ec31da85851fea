"""Facts about where a value comes from and whether anything reads it."""

import re
from bisect import bisect_left

from varmisuse.findings.code.names import BUILTINS
from varmisuse.findings.code.nodes import (
    ASSIGNMENTS,
    BLOCKS,
    COMPREHENSIONS,
    LOOPS,
    Ancestry,
    field,
    frame_of,
    holds,
)
from varmisuse.findings.code.roles import Role, whole_target
from varmisuse.findings.reasons.slip import Fact, Slip, span_of
from varmisuse.syntax.tree.scopes import Variable

_GIVERS = ASSIGNMENTS | {"variable_declarator"}
_REPEATERS = LOOPS | COMPREHENSIONS
_START = re.compile(r"""-?\d{1,9}(?:\.0*)?|None|True|False|null|undefined|true|false|""|''""")


def never_read(slip: Slip) -> Fact | None:
    """Say: "`height` is never read"."""
    name, variable = slip.suggested, slip.suggested_variable
    if slip.is_attribute:
        store = slip.usage.unread_attribute(name)
        text = f"`.{name}` is set, but never read in this file"
        return None if store is None else Fact(text, (span_of(store, name),))
    if variable is None or slip.usage.reads(name, variable) != []:
        return None
    text = f"`{name}` is never read" + (" in this file" if variable.scope.parent is None else "")
    return Fact(text, (span_of(slip.code.declaration(variable), name),))


def unread_value(slip: Slip) -> Fact | None:
    """Say: "the value that line 5 gives `height` is never read", though earlier ones are."""
    name, variable = slip.suggested, slip.suggested_variable
    if variable is None or not slip.usage.reads(name, variable):
        return None
    store = _last_store(slip, name, variable)
    if store is None or not _is_dead(slip, name, variable, store):
        return None
    offset = store[0].start_byte
    return Fact(f"the value that {slip.line_of(offset)} gives `{name}` is never read", (span_of(offset, name),))


def computed_from_found(slip: Slip) -> Fact | None:
    """Say: "line 4 computes `clean` from `raw`", and the code has used `clean` ever since."""
    found, suggested = slip.found_variable, slip.suggested_variable
    store = _last_store(slip, slip.suggested, suggested) if suggested else None
    if found is None or store is None:
        return None
    giver = whole_target(store)[1]
    value = field(giver, "right") or field(giver, "value")
    if giver.type not in _GIVERS or value is None or value.end_byte > slip.offset:
        return None
    later_reads = slip.usage.reads_in(slip.found, found, value.end_byte, slip.code.root.end_byte)
    source = slip.code.first_use(slip.found, found, value)
    if source is None or later_reads != 1:
        return None
    text = (
        f"{slip.line_of(giver.start_byte)} computes `{slip.suggested}` from `{slip.found}`, "
        f"and below it only this place reads `{slip.found}`"
    )
    return Fact(text, (span_of(store[0].start_byte, slip.suggested), span_of(source, slip.found)))


def undefined(slip: Slip) -> Fact | None:
    """Say: "`apk` is not defined here", or "`total` gets its first value on line 9"."""
    code, name, variable = slip.code, slip.found, slip.found_variable
    if slip.place is None:
        return None
    if variable is None:
        return _unresolved(slip)
    stores = slip.usage.stores(name, variable)
    if not stores or stores[0] <= slip.offset or variable.scope.is_class or variable.scope.parent is None:
        return None
    first = code.ancestry(stores[0])
    is_hoisted = first[1].type.endswith("function_declaration")
    if is_hoisted or slip.usage.is_captured(name, variable) or _repeats(slip.ancestry):
        return None
    if whole_target(first)[1].type == "named_expression" and code.parsed.line_at(stores[0]) <= _last_line(slip):
        return None  # `a if (a := f()) else b` runs its later part first
    return Fact(f"`{name}` has no value yet: {slip.line_of(stores[0])} gives it its first", (span_of(stores[0], name),))


def overwritten(slip: Slip) -> Fact | None:
    """Say: "line 4 has just set `lowest`, and nothing reads it in between"."""
    name, variable = slip.found, slip.found_variable
    if variable is None or slip.role is not Role.STORE or slip.usage.is_captured(name, variable):
        return None
    statement = _statement(slip.ancestry)
    stores = slip.usage.stores(name, variable)
    index = bisect_left(stores, slip.offset)
    for offset in stores[max(index - 1, 0) : index] + stores[index + 1 : index + 2]:
        other = _statement(slip.code.ancestry(offset))
        if not statement or not other or other[1] != statement[1]:
            continue
        first, second = sorted((statement[0], other[0]), key=lambda node: node.start_byte)
        start = first.end_byte if first != second else first.start_byte
        if slip.usage.reads_in(name, variable, start, second.end_byte) == 0:
            text = f"{slip.line_of(offset)} also sets `{name}`, and nothing reads it in between"
            return Fact(text, (span_of(offset, name),))
    return None


def unread_target(slip: Slip) -> Fact | None:
    """Say: "the value that `lowest` gets here is never read"."""
    variable = slip.found_variable
    if variable is None or slip.role is not Role.STORE or not _is_dead(slip, slip.found, variable, slip.ancestry):
        return None
    return Fact(f"the value that `{slip.found}` gets here is never read", ())


def never_changed(slip: Slip) -> Fact | None:
    """Say: "`highest` keeps the value that line 2 gives it", which is only a start such as `0` or `None`."""
    name, variable = slip.suggested, slip.suggested_variable
    if variable is None or variable.scope.parent is None or slip.usage.reads(name, variable) is None:
        return None
    stores = slip.usage.stores(name, variable)
    declaration = slip.code.declaration(variable)
    if not stores:
        return Fact(f"`{name}` is never given a value", (span_of(declaration, name),))
    giver = slip.code.ancestry(stores[0])[1]
    value = field(giver, "right") or field(giver, "value")
    start = slip.code.text(value)
    if len(stores) > 1 or giver.type not in _GIVERS or not _START.fullmatch(start):
        return None
    return Fact(f"`{name}` is always `{start}`: only {slip.line_of(stores[0])} sets it", (span_of(stores[0], name),))


def _unresolved(slip: Slip) -> Fact | None:
    """JavaScript's environment may supply any name, so there the fact is only told of one that is out of scope."""
    code, name = slip.code, slip.found
    uses = code.uses(name, None)
    if not code.is_complete or name in BUILTINS or any(code.role(use) is not Role.READ for use in uses[:50]):
        return None
    if code.is_python and code.has_star_import:
        return None
    others = [code.declaration(variable) for variable in code.variables(name)[:50]]
    if others:
        nearest = min(others, key=lambda offset: abs(offset - slip.offset))
        text = f"the `{name}` of {slip.line_of(nearest)} is out of scope here"
        return Fact(text, (span_of(nearest, name),))
    if len(slip.usage.words.find(name, code.root)) == 1:
        return Fact(f"`{name}` stands nowhere else in this file", ())
    return None


def _last_store(slip: Slip, name: str, variable: Variable) -> Ancestry | None:
    """Return the last assignment to a variable that stands before the finding."""
    stores = slip.usage.stores(name, variable)
    index = bisect_left(stores, slip.offset)
    return slip.code.ancestry(stores[index - 1]) if index else None


def _is_dead(slip: Slip, name: str, variable: Variable, store: Ancestry) -> bool:
    """Return whether no read can follow an assignment to a local variable."""
    if variable.scope.parent is None or slip.usage.is_captured(name, variable):
        return False
    giver = whole_target(store)[1]
    if giver.type in _GIVERS:
        start = giver.end_byte
    elif giver.type in LOOPS:
        start = store[0].start_byte
    else:
        return False
    home = frame_of(store)[0]
    for loop in store[: store.index(home)]:
        if loop.type in _REPEATERS and loop != giver:
            start = loop.start_byte
    if giver.type in _GIVERS and len(whole_target(store)) < len(store):
        start = min(start, store[0].start_byte)  # a later part of the pattern may read it
    return slip.usage.reads_in(name, variable, start, home.end_byte) == 0


def _repeats(ancestry: Ancestry) -> bool:
    return any(node.type in _REPEATERS for node in ancestry)


def _last_line(slip: Slip) -> int:
    statement = next((node for node in slip.ancestry if node.type.endswith("statement")), slip.ancestry[-1])
    return slip.code.parsed.line_at(statement.end_byte)


def _statement(store: Ancestry) -> Ancestry:
    """Return the ancestry of the statement that a plain assignment is the whole of. It is empty for any other."""
    giver = whole_target(store)[1:]
    is_plain = giver[0].type in _GIVERS and len(giver) > 2 and giver[2].type in BLOCKS
    return giver[1:] if is_plain and not holds(field(giver[0], "right"), store[0].start_byte) else []
