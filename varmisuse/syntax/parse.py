"""From text to units, getting as much as possible out of code that does not parse."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import tree_sitter

from varmisuse.syntax.split import split
from varmisuse.syntax.table import Language
from varmisuse.syntax.units import PlacedUnit
from varmisuse.syntax.walk import walk


@dataclass(frozen=True)
class Parsed:
    """One file's units, and the strings that they refer to."""

    source: bytes  # UTF-8, with `\n` line ends
    units: list[PlacedUnit]
    strings: list[str]
    shorthands: set[int]  # offsets of the names written `{a}`
    error: int | None  # offset of the first thing that could not be parsed

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column, from 1 and in characters."""
        line = bisect_right(self._line_starts, offset)
        return line, len(self.source[self._line_starts[line - 1] : offset].decode(errors="replace")) + 1

    def line_start(self, number: int) -> int:
        """Return the offset at which a line starts."""
        return self._line_starts[number - 1]

    def line(self, number: int) -> str:
        """Return one line without its end."""
        return self.source[self._line_starts[number - 1] : self._line_starts[number] - 1].decode()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.source)), len(self.source) + 1]


def parse(text: str, language: Language, *, thorough: bool = True) -> Parsed:
    """Encode text that has `\\n` line ends. Unless `thorough`, no time is spent on code with errors."""
    source = text.encode(errors="replace")
    tree = _best_tree(source, language)
    error = _first_error(tree.root_node) if tree.root_node.has_error else None
    if error is not None and thorough and language.is_valid and language.is_valid(text):
        error = None
    outline = walk(tree, source, language)
    if error is None:
        outline.broken.clear()
    units = list(split(outline, language))
    return Parsed(source, units, list(outline.strings), outline.shorthands, error)


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())


def _trees(source: bytes, language: Language) -> Iterator[tree_sitter.Tree]:
    parsers = [tree_sitter.Parser(_grammar(load)) for load in language.grammars]
    yield from (parser.parse(source) for parser in parsers)
    if language.mask and (masked := language.mask(source)) != source:
        yield from (parser.parse(masked) for parser in parsers)


def _best_tree(source: bytes, language: Language) -> tree_sitter.Tree:
    """Return the first reading without an error, or else the one that gets furthest."""
    failed = []
    for tree in _trees(source, language):
        if not tree.root_node.has_error:
            return tree
        failed.append(tree)
    return max(failed, key=lambda tree: _first_error(tree.root_node))


def _first_error(node: tree_sitter.Node) -> int:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node.start_byte
