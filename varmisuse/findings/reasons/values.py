"""Facts about the suggested name's value: where it comes from, and that nothing reads it."""

import re

from varmisuse.findings.code.nodes import GIVERS, MEMBERS, SUBSCRIPTS, Ancestry, field, kinds, value_of
from varmisuse.findings.code.roles import Role, role_of
from varmisuse.findings.reasons.slip import Fact, Slip, span_of
from varmisuse.findings.reasons.spelling import words_of
from varmisuse.findings.reasons.stores import giver_of, is_dead, last_store, runs_before, statement_of

_FILLERS = kinds("append appendleft extend add update insert push unshift set")
_FRESH = re.compile(r"[\[{]|(?:new )?(?:list|dict|set|defaultdict|OrderedDict|deque|Map|Set|Array)\b")
_MOST_READS = 20
_NEAR = 10  # lines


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
    store = last_store(slip, name, variable)
    if not store or not is_dead(slip, name, variable, store):
        return None
    offset = store[0].start_byte
    return Fact(f"the value that {slip.line_of(offset)} gives `{name}` is never read", (span_of(offset, name),))


def only_filled(slip: Slip) -> Fact | None:
    """Say: "`results` is only added to, and nothing uses what it holds"."""
    code, name, variable = slip.code, slip.suggested, slip.suggested_variable
    if variable is None or variable.scope.parent is None:
        return None
    reads, stores = slip.usage.reads(name, variable), slip.usage.stores(name, variable)
    if not reads or len(reads) > _MOST_READS or not 0 < len(stores) <= _MOST_READS:
        return None
    for offset in stores:  # an object that came from elsewhere may be used there
        store = code.ancestry(offset)
        value = value_of(store[1]) if statement_of(store) and store[1].type in GIVERS else None
        is_fresh = value is not None and value.type not in MEMBERS | SUBSCRIPTS and _FRESH.match(code.text(value))
        if not is_fresh and offset not in reads:
            return None
    if not all(_only_adds(slip, code.ancestry(offset)) for offset in reads):
        return None
    return Fact(f"`{name}` is only added to, and nothing uses what it holds", (span_of(reads[0], name),))


def computed_from_found(slip: Slip) -> Fact | None:
    """Say: "line 4 computes `clean_path` from `path`", where the new name seems to take over from the old."""
    found = slip.found_variable
    store = last_store(slip, slip.suggested, slip.suggested_variable)
    if found is None or not store or giver_of(store).type not in GIVERS or not runs_before(store, slip):
        return None
    value = value_of(giver_of(store))
    source = slip.code.first_use(slip.found, found, value) if value else None
    if value is None or source is None:
        return None
    text = f"{slip.line_of(store[0].start_byte)} computes `{slip.suggested}` from `{slip.found}`"
    spans = (span_of(store[0].start_byte, slip.suggested), span_of(source, slip.found))
    if slip.usage.reads_in(slip.found, found, value.end_byte, slip.code.root.end_byte) == 1:
        return Fact(f"{text}, and below it only this place reads `{slip.found}`", spans)
    is_successor = set(words_of(slip.found)) < set(words_of(slip.suggested))
    return Fact(text, spans) if is_successor else None


def newer_value(slip: Slip) -> Fact | None:
    """Say that the suggested name has just been set. The two ways of saying so would repeat each other."""
    return _just_computed(slip) or _newer_sibling(slip)


def _newer_sibling(slip: Slip) -> Fact | None:
    """Say: "line 4 sets `new_layer`, and the code from there to here uses it, and not `layer`"."""
    name, variable, found = slip.suggested, slip.suggested_variable, slip.found_variable
    store = last_store(slip, name, variable)
    if variable is None or found is None or not store or not set(words_of(name)) & set(words_of(slip.found)):
        return None
    giver, line_at = giver_of(store), slip.code.parsed.line_at
    is_near = line_at(slip.offset) - line_at(giver.end_byte) <= _NEAR
    if giver.type not in GIVERS or not is_near or not runs_before(store, slip):
        return None
    found_store = last_store(slip, slip.found, found)
    is_as_fresh = not found_store or found_store[0].start_byte >= giver.start_byte
    if is_as_fresh or slip.usage.reads_in(slip.found, found, giver.end_byte, slip.offset) != 0:
        return None
    reads = slip.usage.reads_in(name, variable, giver.end_byte, slip.offset)
    if reads is None:
        return None
    ending = f"uses it, and not `{slip.found}`" if reads else "does not use it"
    text = f"{slip.line_of(store[0].start_byte)} sets `{name}`, and the code from there to here {ending}"
    return Fact(text, (span_of(store[0].start_byte, name),))


def _just_computed(slip: Slip) -> Fact | None:
    """Say: "the statement just above sets `height`, and this one does not use it"."""
    name, variable = slip.suggested, slip.suggested_variable
    store = last_store(slip, name, variable)
    above = statement_of(store) if store else []
    if variable is None or not above or above[1] not in slip.ancestry or not runs_before(store, slip):
        return None
    statement = slip.ancestry[slip.ancestry.index(above[1]) - 1]
    before = statement.prev_named_sibling
    while before and before.is_extra and before.start_byte > above[0].end_byte:
        before = before.prev_named_sibling
    head = field(statement, "condition") or statement
    if before != above[0] or not head.start_byte <= slip.offset < head.end_byte:
        return None
    found_store = last_store(slip, slip.found, slip.found_variable)
    is_as_fresh = bool(found_store) and found_store[0].start_byte >= above[0].start_byte
    if is_as_fresh or slip.usage.reads_in(name, variable, above[0].end_byte, head.end_byte) != 0:
        return None
    what = "this one" if head == statement else "this test"
    text = f"the statement just above sets `{name}`, and {what} does not use it"
    return Fact(text, (span_of(store[0].start_byte, name),))


def _only_adds(slip: Slip, read: Ancestry) -> bool:
    """Return whether a read is that in the statement `a.append(b)`, `a[b] = c` or `a += b`."""
    if len(read) < 4:
        return False
    name, user, call, statement = read[:4]
    if user.type in SUBSCRIPTS or user.type in MEMBERS:
        is_object = name == user.named_child(0)
        if role_of(read[1:]) is Role.STORE:
            return is_object
        method = slip.code.text(user.named_child(user.named_child_count - 1))
        is_called = user.type in MEMBERS and user == field(call, "function")
        is_unused = statement.type == "expression_statement"
        return is_object and is_called and is_unused and method in _FILLERS
    return role_of(read) is Role.UPDATE and call.type == "expression_statement"
