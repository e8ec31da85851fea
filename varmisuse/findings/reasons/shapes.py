"""Finding nearby code that has the same shape as the code around a finding.

Two expressions have the same shape, and are twins, if they are the same kind of node and differ only in their words.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.findings.code.names import WORD
from varmisuse.findings.code.nodes import BLOCKS, FUNCTIONS
from varmisuse.findings.reasons.slip import Slip

_REACH = 1500  # bytes on either side of the finding
_LONGEST = 300  # bytes of an expression that is compared
_MOST_TWINS = 12  # of one expression, the nearest first
_SPACE = b" \t\n\r\f\v"
_TOKEN = re.compile(rb"(?:[\w$\x80-\xff]+|\S)\s*")


class Twin(NamedTuple):
    """A node of the same shape, and its names, keywords and numbers in order."""

    node: Node
    words: list[str]


class Comparison(NamedTuple):
    """One expression around the finding, and those of its shape."""

    node: Node
    parent: Node
    words: list[str]
    repaired: list[str]
    slots: list[int]  # the indices of the words that the repair changes
    twins: list[Twin]


def compare(slip: Slip) -> Iterator[Comparison]:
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
        has_all_edits = all(start <= offset < end for offset in edits)
        if node.child_count == 0 or node.type in BLOCKS or (start, end) in seen or not has_all_edits:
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
            yield Comparison(node, parent, words, repaired, slots, window.twins(node))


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

    def twins(self, node: Node) -> list[Twin]:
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

    def _twin(self, model: Node, first: int, last: int) -> Twin | None:
        start, end = self._starts[first], self._starts[last] + len(self._tokens[last].rstrip(_SPACE))
        node = self._code.root.named_descendant_for_byte_range(start, end)
        if node is None or node.byte_range != (start, end) or node.child_count == 0:
            return None
        if node.type != model.type and not (model.named_child_count == 1 and node.type == model.named_children[0].type):
            return None
        return Twin(node, [word.decode(errors="replace") for word in WORD.findall(self._code.source, start, end)])
