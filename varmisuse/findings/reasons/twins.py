"""Facts from nearby code that has the same shape as the code around a finding.

Two expressions have the same shape if they are the same kind of node, and differ only in their words.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.findings.code.names import WORD
from varmisuse.findings.code.nodes import FUNCTIONS, field
from varmisuse.findings.reasons.slip import Fact, Slip
from varmisuse.findings.reasons.spelling import difference, telling_word, words_of

_REACH = 1500  # bytes on either side of the finding
_LONGEST = 300  # bytes of an expression that is compared
_MOST_TWINS = 12  # of one expression, the nearest first
_NEIGHBOURING = 3  # lines
_FEWEST_WORDS = 3  # with fewer, shapes agree by chance
_SPACE = b" \t\n\r\f\v"
_TOKEN = re.compile(rb"(?:[\w$\x80-\xff]+|\S)\s*")
_VALUE_FIELDS = ("right", "value", "condition")


class _Twin(NamedTuple):
    node: Node
    words: list[str]


class _Comparison(NamedTuple):
    """One expression around the finding, and those of its shape."""

    node: Node
    parent: Node
    words: list[str]
    repaired: list[str]
    slots: list[int]  # the indices of the words that the repair changes
    twins: list[_Twin]


def from_twins(slip: Slip) -> list[Fact]:
    """Return the best of each kind of fact, the strongest kind first."""
    comparisons = list(_comparisons(slip))[::-1]  # the widest expression says most
    facts: list[Fact] = []
    for finder in (_parallel, _already_there, _as_repaired, _odd_one_out):
        found = (finder(slip, comparison) for comparison in comparisons)
        facts += islice(filter(None, found), 1)
    return facts


def _parallel(slip: Slip, comparison: _Comparison) -> Fact | None:
    """Say: "line 7 has the same shape, with `width` throughout"."""
    repaired, slot = comparison.repaired, comparison.slots[0]
    for twin in comparison.twins:
        changed = [index for index, word in enumerate(twin.words) if word != repaired[index]]
        if slot not in changed:
            continue
        is_swap = slip.second_offset is not None
        ending = _same_order(comparison, twin) if is_swap else _throughout(comparison, twin, changed)
        if ending:
            return Fact(f"{_where(slip, twin)} has the same shape, {ending}", (twin.node.byte_range,))
    return None


def _throughout(comparison: _Comparison, twin: _Twin, changed: list[int]) -> str | None:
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


def _same_order(comparison: _Comparison, twin: _Twin) -> str | None:
    """For a swap: say which two names the twin has, if they resemble ours in the other order."""
    first, second = comparison.slots
    ours = comparison.repaired
    is_first_alike = telling_word(twin.words[first], ours[first], ours[second])
    is_second_alike = telling_word(twin.words[second], ours[second], ours[first])
    return f"with `{twin.words[first]}` before `{twin.words[second]}`" if is_first_alike and is_second_alike else None


def _already_there(slip: Slip, comparison: _Comparison) -> Fact | None:
    """Say: "line 6 has the very same `a.x + 1`", as after copying a line and changing too little."""
    node, parent = comparison.node, comparison.parent
    is_statement = parent.type == "expression_statement" or node.type == "assert_statement"
    is_value = any(node == field(parent, name) for name in _VALUE_FIELDS) and "operator" not in parent.type
    if not (is_statement or is_value) or parent.type == "binary_expression" or slip.second_offset is not None:
        return None
    for twin in comparison.twins:
        distance = twin.node.start_point.row - node.start_point.row
        reach = 4 * _NEIGHBOURING if node == field(parent, "condition") else _NEIGHBOURING
        is_copy = slip.code.text(twin.node) == slip.code.text(node)
        if is_copy and 0 < abs(distance) <= reach and slip.code.ancestry_of(twin.node)[1].type == parent.type:
            what = slip.quote(node) or "code"
            return Fact(f"{_where(slip, twin)} has the very same {what}", (twin.node.byte_range,))
    return None


def _as_repaired(slip: Slip, comparison: _Comparison) -> Fact | None:
    """Say: "line 9 has `resize(image, height)`", and no code near by has what stands here."""
    if any(twin.words == comparison.words for twin in comparison.twins):
        return None
    is_slight = comparison.node == slip.ancestry[0]  # any attribute of the object stands somewhere
    twin = next((twin for twin in comparison.twins if twin.words == comparison.repaired), None)
    if twin is None or is_slight or len(comparison.words) < 2:
        return None
    if len(comparison.slots) > 1:
        text = f"{_where(slip, twin)} has the same names in the other order"
    elif quote := slip.quote(twin.node):
        text = f"{_where(slip, twin)} has {quote}"
    else:
        text = f"{_where(slip, twin)} has the same code with `{slip.suggested}`"
    return Fact(text, (twin.node.byte_range,))


def _odd_one_out(slip: Slip, comparison: _Comparison) -> Fact | None:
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


def _where(slip: Slip, twin: _Twin) -> str:
    line = slip.line_of(twin.node.start_byte)
    return "another part of this line" if line == "this line" else line


def _comparisons(slip: Slip) -> Iterator[_Comparison]:
    """Yield the expressions and statements around the finding, from the narrowest."""
    window = _Window(slip)
    edits = {slip.offset: slip.suggested}
    if slip.second_offset is not None:
        edits[slip.second_offset] = slip.found
    seen = set()
    for node, parent in pairwise(slip.ancestry):
        start, end = node.byte_range
        if end - start > _LONGEST or node.type in FUNCTIONS:
            return
        if node.child_count == 0 or (start, end) in seen or not all(start <= offset < end for offset in edits):
            continue
        seen.add((start, end))
        matches = list(WORD.finditer(slip.code.source, start, end))
        words = [match[0].decode(errors="replace") for match in matches]
        repaired, slots = list(words), []
        for index, match in enumerate(matches):
            # A private name's word starts after its `#`.
            new = edits.get(match.start()) or (slip.found.startswith("#") and edits.get(match.start() - 1))
            if new:
                repaired[index] = new.lstrip("#")
                slots.append(index)
        if len(slots) == len(edits):
            yield _Comparison(node, parent, words, repaired, slots, window.twins(node))


class _Window:
    """The tokens around a finding. `shape` has one byte for each: `w` for any word, or else the token itself."""

    def __init__(self, slip: Slip) -> None:
        self._code = slip.code
        source = slip.code.source
        start = max(slip.offset - _REACH, 0)
        text = source[start : slip.offset + _REACH]
        stripped = text.lstrip(_SPACE)
        self._tokens: list[bytes] = _TOKEN.findall(stripped)
        self._starts = list(accumulate(map(len, self._tokens), initial=start + len(text) - len(stripped)))
        self._shape = WORD.sub(b"w", text).translate(None, _SPACE)

    def twins(self, node: Node) -> list[_Twin]:
        """Return the nearest other nodes of a node's shape."""
        first, stop = bisect_left(self._starts, node.start_byte), bisect_left(self._starts, node.end_byte)
        shape = self._shape[first:stop]
        places = []
        place = self._shape.find(shape)
        while place >= 0:
            if abs(place - first) >= len(shape):
                places.append(place)
            place = self._shape.find(shape, place + 1)
        places.sort(key=lambda other: abs(other - first))
        twins = (self._twin(node, place, place + len(shape) - 1) for place in places[: 4 * _MOST_TWINS])
        return list(islice(filter(None, twins), _MOST_TWINS))

    def _twin(self, model: Node, first: int, last: int) -> _Twin | None:
        start, end = self._starts[first], self._starts[last] + len(self._tokens[last].rstrip(_SPACE))
        node = self._code.root.named_descendant_for_byte_range(start, end)
        if node is None or node.byte_range != (start, end) or node.child_count == 0:
            return None
        if node.type != model.type and not (model.named_child_count == 1 and node.type == model.named_children[0].type):
            return None
        return _Twin(node, [word.decode(errors="replace") for word in WORD.findall(self._code.source, start, end)])
