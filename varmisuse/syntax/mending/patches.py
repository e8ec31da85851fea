"""Changing what the parser sees, without moving a byte.

Names and positions are always taken from the file itself, so a patch can only change the shape of the tree.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node, Parser, Tree

Span = tuple[int, int]  # in bytes, the end not included
Landing = Callable[[Sequence[Node]], bool]  # tests the nodes around a patch, from the root inwards

_MOST_SETTLING_ROUNDS = 4
_MOST_EDITS = 50  # one edit may visit the whole of a tree with errors, so more are given as one
_NO_POINT = (0, 0)  # these grammars never ask for a row or a column


class Patch(NamedTuple):
    """Bytes to put in place of as many others. The tree that results says whether that was harmless."""

    start: int
    text: bytes
    is_harmless: Landing | None = None  # None for a patch that is harmless anywhere

    @property
    def end(self) -> int:
        """The offset after the last byte."""
        return self.start + len(self.text)

    def holds_in(self, tree: Tree) -> bool:
        """Return whether the patch has landed where it was meant to."""
        return self.is_harmless is None or self.is_harmless(nodes_around(tree, self.start, self.end))


class Reading(NamedTuple):
    """A syntax tree, and the bytes that the parser saw."""

    tree: Tree
    source: bytes
    earlier: "Reading | None" = None  # before the first patch that may have blanked a comment

    @property
    def has_error(self) -> bool:
        """Whether the grammar rejects any of it."""
        return self.tree.root_node.has_error

    def patched(self, patches: Sequence[Patch]) -> "Reading":
        """Return the reading with some patches applied. What they do not touch is not parsed again."""
        if not patches:
            return self
        spans = [(patch.start, patch.end) for patch in patches]
        if len(spans) > _MOST_EDITS:
            spans = [(min(start for start, _ in spans), max(end for _, end in spans))]
        edited = self.tree.copy()
        for start, end in spans:
            edited.edit(start, end, end, _NO_POINT, _NO_POINT, _NO_POINT)
        source = apply(self.source, patches)
        return Reading(Parser(self.tree.language).parse(source, edited), source, self.earlier or self)

    def is_comment(self, offset: int) -> bool:
        """Return whether the letter at an offset is in a comment."""
        if self.earlier and self.earlier.source[offset] != self.source[offset]:
            return self.earlier.is_comment(offset)
        node = self.tree.root_node.descendant_for_byte_range(offset, offset + 1)
        return node is not None and node.type == "comment"

    def errors(self) -> list[Span]:
        """Return what the parser skipped, and where it made up a token, in order."""
        spans = []
        pending = [self.tree.root_node] if self.has_error else []
        while pending:
            node = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or not faulty:
                spans.append(node.byte_range)
            pending += faulty
        return sorted(set(spans))

    def first_error(self) -> int | None:
        """Return the offset of the first thing that could not be parsed, if there is one."""
        if not self.has_error:
            return None
        node = self.tree.root_node
        while faulty := next((child for child in node.children if child.has_error), None):
            node = faulty
        return node.start_byte


def apply(source: bytes, patches: Iterable[Patch]) -> bytes:
    """Return the source with the patches in place."""
    result = bytearray(source)
    for patch in patches:
        result[patch.start : patch.end] = patch.text
    return bytes(result)


def settle(parser: Parser, source: bytes, patches: Sequence[Patch]) -> Reading:
    """Parse the source with those of the patches that prove harmless.

    So a pattern may propose patches all over a file, without knowing code from strings or comments.
    """
    for _ in range(_MOST_SETTLING_ROUNDS):
        if not patches:
            break
        patched = apply(source, patches)
        tree = parser.parse(patched)
        harmless = [patch for patch in patches if patch.holds_in(tree)]
        if len(harmless) == len(patches):
            return Reading(tree, patched)
        patches = harmless
    return Reading(parser.parse(source), source)


def nodes_around(tree: Tree, start: int, end: int) -> list[Node]:
    """Return the nodes that hold a stretch of bytes, from the root inwards."""
    nodes = [tree.root_node]
    innermost = tree.root_node.descendant_for_byte_range(start, end)
    while innermost is not None and nodes[-1] != innermost:
        child = nodes[-1].child_with_descendant(innermost)
        if child is None:
            break
        nodes.append(child)
    return nodes


def lands_on(kinds: str) -> Landing:
    """Return the test that the innermost node around a patch is of one of these kinds, separated by white space."""
    wanted = frozenset(kinds.split())
    return lambda nodes: nodes[-1].type in wanted


def lands_within(kinds: str) -> Landing:
    """Return the test that some node around a patch is of one of these kinds, with no error in between."""
    wanted = frozenset(kinds.split())

    def test(nodes: Sequence[Node]) -> bool:
        for node in reversed(nodes):
            if node.is_error:
                return False
            if node.type in wanted:
                return True
        return False

    return test
