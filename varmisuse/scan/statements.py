"""Telling which function and statement a name stands in, in a way that outlasts moving and reformatting."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, count
from typing import NamedTuple

from varmisuse.digests import digest_of
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.drafts import MODULE
from varmisuse.syntax.tree.hints import Title, name_functions
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.split import unit_members
from varmisuse.syntax.tree.walk import Outline


class Whereabouts(NamedTuple):
    """Where a name stands."""

    function: str  # `Class.function`; empty at module level and for an anonymous function
    statement: str  # a digest of the statement, and the name's place in it


class Function(NamedTuple):
    """A function that is read as a whole, with the small ones nested in it. Offsets count bytes."""

    start: int
    end: int
    title: str


def structure_digest(parsed: Parsed, nodes: Iterable[tuple[int, int]]) -> str:
    """Return a digest of nodes, each given as its type and its name. Stored baselines depend on it."""
    words = []
    for kind, name in nodes:
        words += [parsed.strings[kind], parsed.strings[name]]
    return digest_of("\0".join(words).encode())


def functions_of(parsed: Parsed) -> list[Function]:
    """Return the outermost functions, and the nested ones that are units of their own, in order."""
    titles = {unit.span: unit.title for unit in parsed.units if not unit.is_module}
    outline = parsed.outline
    outer_end = 0
    for node, title in name_functions(outline).items():
        if node and node >= outer_end:
            outer_end = outline.ends[node]
            titles.setdefault(outline.spans[node], title.text(parsed.strings))
    return sorted(Function(start, end, title) for (start, end), title in titles.items())


class Statements:
    """Finds the whereabouts of names in one file."""

    def __init__(self, parsed: Parsed) -> None:
        self._main = _Part(parsed, parsed.outline)
        self._recovered = {start: _Part(parsed, outline) for outline, start in parsed.outlines[1:]}
        self._starts = sorted(self._recovered)

    def whereabouts(self, offset: int) -> Whereabouts:
        """Return the whereabouts of the name that starts at an offset."""
        index = bisect_right(self._starts, offset) - 1
        if index >= 0:
            start = self._starts[index]
            if offset - start < self._recovered[start].length:
                return self._recovered[start].whereabouts(offset - start)
        return self._main.whereabouts(offset)


class _Part:
    """The file's own outline, or that of a function that was parsed alone."""

    def __init__(self, parsed: Parsed, outline: Outline) -> None:
        self._parsed = parsed
        self._outline = outline
        _, self.length = outline.spans.get(MODULE, (0, 0))
        self._digests: dict[tuple[int, int], tuple[list[int], str]] = {}  # by unit and statement, with its nodes

    def whereabouts(self, offset: int) -> Whereabouts:
        node = self._node_at(offset)
        number = self._unit_of(node)
        if number is None:  # it is in a function with a syntax error
            return Whereabouts("", "")
        members = self._units[number]
        key = (number, self._statement(node, number))
        if key not in self._digests:
            self._digests[key] = self._digest(*key)
        nodes, digest = self._digests[key]
        title = self._titles[members.root].text(self._parsed.strings)
        return Whereabouts(title, f"{digest} {bisect_left(nodes, node)}")

    def _digest(self, number: int, statement: int) -> tuple[list[int], str]:
        """Return a statement's nodes in one unit, without those of the statements in it, and their digest."""
        outline = self._outline
        root = self._units[number].root
        inside: list[int] = []
        for stretch in self._units[number].body:
            inside += range(max(stretch.start, statement), min(stretch.stop, outline.ends[statement]))
        nodes = [node for node in inside if self._statement(node, number) == statement]
        words = [(outline.types[node], outline.names[node]) for node in nodes]
        if statement == root:
            nodes.insert(0, root)
            words.insert(0, (outline.types[root], self._titles[root].name))
        return nodes, structure_digest(self._parsed, words)

    def _statement(self, node: int, number: int) -> int:
        """The unit's root stands in for a statement that starts before the unit does."""
        statement = self._outline.statements[node]
        return statement if self._unit_of(statement) == number else self._units[number].root

    def _unit_of(self, node: int) -> int | None:
        """Return the number of a node's unit. A function's own node counts for the unit around it."""
        index = bisect_right(self._stretches, node, key=lambda entry: entry[0].start) - 1
        if index < 0:
            return None
        stretch, number = self._stretches[index]
        return number if node in stretch else None

    def _node_at(self, offset: int) -> int:
        """Return the innermost node that starts at an offset, or that a label there names; else the last before it."""
        if offset in self._nodes_by_offset:
            return self._nodes_by_offset[offset]
        return max(bisect_right(self._latest_offsets, offset) - 1, 0)

    @cached_property
    def _titles(self) -> dict[int, Title]:
        return name_functions(self._outline)

    @cached_property
    def _units(self) -> list[Members]:
        return list(unit_members(self._outline))

    @cached_property
    def _stretches(self) -> list[tuple[range, int]]:
        """The stretches of all units in order, each with its unit's number."""
        numbered = [(stretch, number) for number, members in enumerate(self._units) for stretch in members.body]
        return sorted(numbered, key=lambda entry: entry[0].start)

    @cached_property
    def _nodes_by_offset(self) -> dict[int, int]:
        outline = self._outline
        labelled = dict(zip(outline.label_offsets.values(), outline.label_offsets, strict=True))
        return labelled | dict(zip(outline.offsets, count()))

    @cached_property
    def _latest_offsets(self) -> list[int]:
        """Per node, the largest offset up to it. A definition's offset is that of its name, after its decorators."""
        return list(accumulate(self._outline.offsets, max))
