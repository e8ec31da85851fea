"""Facts from nearby code that has the same shape as the code around a finding."""

from itertools import islice

from varmisuse.findings.code.nodes import field, frame_of
from varmisuse.findings.reasons.shapes import Comparison, Twin, compare
from varmisuse.findings.reasons.slip import Fact, Slip
from varmisuse.findings.reasons.spelling import difference, telling_word, words_of

_NEIGHBOURING = 3  # lines
_FEWEST_WORDS = 3  # with fewer, shapes agree by chance
_VALUE_FIELDS = ("right", "value", "condition")


def from_twins(slip: Slip) -> list[Fact]:
    """Return the best of each kind of fact, the strongest kind first."""
    comparisons = list(compare(slip))[::-1]  # the widest expression says most
    facts: list[Fact] = []
    for finder in (_parallel, _already_there, _as_repaired, _odd_one_out):
        found = (finder(slip, comparison) for comparison in comparisons)
        facts += islice(filter(None, found), 1)
    return facts


def _parallel(slip: Slip, comparison: Comparison) -> Fact | None:
    """Say: "line 7 has the same shape, with `width` throughout"."""
    repaired, slot = comparison.repaired, comparison.slots[0]
    if len(repaired) < _FEWEST_WORDS and slip.second_offset is None:
        return None
    for twin in comparison.twins:
        changed = [index for index, word in enumerate(twin.words) if word != repaired[index]]
        if slot not in changed:
            continue
        is_swap = slip.second_offset is not None
        ending = _same_order(comparison, twin) if is_swap else _throughout(comparison, twin, changed)
        if ending:
            return Fact(f"{_where(slip, twin)} has the same shape, {ending}", (twin.node.byte_range,))
    return None


def _throughout(comparison: Comparison, twin: Twin, changed: list[int]) -> str | None:
    """Say what the twin has in place of the suggested name, if it has the same at another place too."""
    repaired, slot = comparison.repaired, comparison.slots[0]
    theirs, ours = difference(twin.words[slot], repaired[slot])
    alike = [index for index in changed if difference(twin.words[index], repaired[index]) == (theirs, ours)]
    unrelated = len(changed) - len(alike)
    if len(alike) < 2 or 2 * unrelated > len(repaired) - len(alike) + 1:
        return None
    if len({twin.words[index] for index in alike}) == 1:
        return None if repaired[slot] in twin.words else f"with `{twin.words[slot]}` throughout"
    is_mixed = any(ours in words_of(word) for word in twin.words)
    if theirs and " " not in theirs and not is_mixed:
        return f"with `{theirs}` throughout"
    other = next(index for index in alike if twin.words[index] != twin.words[slot])
    return f"and pairs `{twin.words[other]}` with `{twin.words[slot]}`"


def _same_order(comparison: Comparison, twin: Twin) -> str | None:
    """For a swap: say which two names the twin has, if they resemble ours in the other order."""
    first, second = comparison.slots
    ours = comparison.repaired
    is_first_alike = telling_word(twin.words[first], ours[first], ours[second])
    is_second_alike = telling_word(twin.words[second], ours[second], ours[first])
    return f"with `{twin.words[first]}` before `{twin.words[second]}`" if is_first_alike and is_second_alike else None


def _already_there(slip: Slip, comparison: Comparison) -> Fact | None:
    """Say: "line 6 has the very same `a.x + 1`", as after copying a line and changing too little."""
    node, parent = comparison.node, comparison.parent
    is_statement = parent.type == "expression_statement" or node.type == "assert_statement"
    is_value = any(node == field(parent, name) for name in _VALUE_FIELDS) and "operator" not in parent.type
    if not (is_statement or is_value) or parent.type == "binary_expression" or slip.second_offset is not None:
        return None
    line_at = slip.code.parsed.line_at
    for twin in comparison.twins:
        distance = line_at(twin.node.start_byte) - line_at(node.start_byte)
        around = slip.code.ancestry_of(twin.node)
        is_rival_test = node == field(parent, "condition") and frame_of(around)[0] == frame_of(slip.ancestry)[0]
        reach = 4 * _NEIGHBOURING if is_rival_test else _NEIGHBOURING
        is_copy = slip.code.text(twin.node) == slip.code.text(node)
        if is_copy and 0 < abs(distance) <= reach and around[1].type == parent.type:
            what = slip.quote(node) or "code"
            return Fact(f"{_where(slip, twin)} has the very same {what}", (twin.node.byte_range,))
    return None


def _as_repaired(slip: Slip, comparison: Comparison) -> Fact | None:
    """Say: "line 9 has `resize(image, height)`", and no code near by has what stands here."""
    if any(twin.words == comparison.words for twin in comparison.twins):
        return None
    # Nearly any attribute of an object stands somewhere, and nearly any variable is returned somewhere.
    is_bare_return = comparison.node.type == "return_statement" and len(comparison.words) < _FEWEST_WORDS
    is_slight = comparison.node == slip.ancestry[0] or is_bare_return
    twin = next((twin for twin in comparison.twins if twin.words == comparison.repaired), None)
    if twin is None or is_slight or len(comparison.words) < 2:
        return None
    if len(comparison.slots) > 1:
        text = f"{_where(slip, twin)} has the same names in the other order"
    elif quote := slip.quote(twin.node):
        text = f"{_where(slip, twin)} has {quote}"
    else:
        text = f"{_where(slip, twin)} has the same, with `{slip.suggested}`"
    return Fact(text, (twin.node.byte_range,))


def _odd_one_out(slip: Slip, comparison: Comparison) -> Fact | None:
    """Say: "line 3 and line 4 have the same shape, with `command` at this place"."""
    slot, twins = comparison.slots[0], comparison.twins[:_NEIGHBOURING]
    is_slight = len(comparison.words) < _FEWEST_WORDS
    if is_slight or len(twins) < 2 or any(twin.words[slot] != comparison.repaired[slot] for twin in twins):
        return None
    if slip.second_offset is not None or any(twin.words == comparison.repaired for twin in twins):
        return None
    first, second = sorted(twins[:2], key=lambda twin: twin.node.start_byte)
    lines = _where(slip, first), _where(slip, second)
    if lines[0] == lines[1]:
        return None
    text = (
        f"{_where(slip, first)} and {_where(slip, second)} have the same shape, with `{slip.suggested}` at this place"
    )
    return Fact(text, (first.node.byte_range, second.node.byte_range))


def _where(slip: Slip, twin: Twin) -> str:
    line = slip.line_of(twin.node.start_byte)
    if line == "this line":
        return "another part of this line"
    return f"the code from {line}" if b"\n" in slip.code.source[slice(*twin.node.byte_range)] else line
