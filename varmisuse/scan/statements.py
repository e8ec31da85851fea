"""Telling which function and statement a name stands in, in a way that outlasts moving and reformatting."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from varmisuse.digests import digest_of
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.hints import name_functions
from varmisuse.syntax.tree.units import PlacedUnit, Use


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
    for node, names in name_functions(outline).items():
        if node and node >= outer_end:
            outer_end = outline.ends[node]
            title = ".".join(parsed.strings[name] for name in reversed(names) if name)
            titles.setdefault(outline.spans[node], title)
    return sorted(Function(start, end, title) for (start, end), title in titles.items())


class Statements:
    """Finds the whereabouts of names in one file."""

    def __init__(self, parsed: Parsed, offsets: Iterable[int]) -> None:
        """`offsets` are those of the names that will be asked for."""
        self._parsed = parsed
        self._reads: dict[int, tuple[PlacedUnit, int]] = {}
        wanted = set(offsets)
        for unit in parsed.units:
            reads = np.flatnonzero(unit.nodes["use"] == Use.READ)
            for node, offset in zip(reads.tolist(), unit.offsets[reads].tolist(), strict=True):
                if offset in wanted:
                    self._reads[offset] = (unit, node)
        self._outline_statements: dict[int, tuple[list[int], str]] = {}

    def whereabouts(self, offset: int) -> Whereabouts:
        """Return the whereabouts of the name that starts at an offset."""
        if offset in self._reads:
            return self._in_unit(*self._reads[offset])
        return self._in_outline(offset)

    def _in_unit(self, unit: PlacedUnit, node: int) -> Whereabouts:
        members = np.flatnonzero(unit.nodes["statement"] == unit.nodes["statement"][node])
        digest = structure_digest(self._parsed, unit.nodes[members][["type", "name"]].tolist())
        return Whereabouts(unit.title, f"{digest} {members.searchsorted(node)}")

    def _in_outline(self, offset: int) -> Whereabouts:
        """An attribute has no node of its own, so it goes by the last node that starts before it."""
        outline = self._parsed.outline
        node = max(bisect_right(self._latest_offsets, offset) - 1, 0)
        statement = outline.statements[node]
        if statement not in self._outline_statements:
            inside = range(statement, outline.ends[statement])
            members = [member for member in inside if outline.statements[member] == statement]
            nodes = [(outline.types[member], outline.names[member]) for member in members]
            self._outline_statements[statement] = (members, structure_digest(self._parsed, nodes))
        members, digest = self._outline_statements[statement]
        return Whereabouts(self._title_at(offset), f"{digest} {bisect_left(members, node)}")

    def _title_at(self, offset: int) -> str:
        """Return the title of the outermost function around an offset."""
        index = bisect_right(self._outermost, offset, key=lambda function: function.start) - 1
        if index >= 0 and offset < self._outermost[index].end:
            return self._outermost[index].title
        return ""

    @cached_property
    def _outermost(self) -> list[Function]:
        outermost: list[Function] = []
        for function in functions_of(self._parsed):
            if not outermost or function.start >= outermost[-1].end:
                outermost.append(function)
        return outermost

    @cached_property
    def _latest_offsets(self) -> list[int]:
        """Per node, the largest offset up to it. A definition's offset is that of its name, after its decorators."""
        return list(accumulate(self._parsed.outline.offsets, max))
