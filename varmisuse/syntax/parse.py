"""From text to units, getting as much as possible out of code that does not parse."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter

from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.split import split
from varmisuse.syntax.tree.units import PlacedUnit
from varmisuse.syntax.tree.walk import Outline, Strings, walk


class _Reading(NamedTuple):
    tree: tree_sitter.Tree
    source: bytes  # as the parser saw it, perhaps masked


@dataclass(frozen=True)
class Parsed:
    """One file's units, and the strings that they refer to."""

    source: bytes  # UTF-8, with `\n` line ends
    units: list[PlacedUnit]
    strings: list[str]
    shorthands: set[int]  # offsets of the names written `{a}`
    error: int | None  # offset of the first thing that could not be parsed
    reading: _Reading
    language: Language
    outline: Outline  # of the whole file; functions that were parsed alone are not in it

    def line_at(self, offset: int) -> int:
        """Return the number of the line, from 1."""
        return bisect_right(self._line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column, from 1 and in characters."""
        line = self.line_at(offset)
        return line, len(self.source[self.line_start(line) : offset].decode(errors="replace")) + 1

    def line_start(self, number: int) -> int:
        """Return the offset at which a line starts."""
        return self._line_starts[number - 1]

    def line(self, number: int) -> str:
        """Return one line without its end."""
        return self.source[self.line_start(number) : self._line_starts[number] - 1].decode()

    def is_comment(self, offset: int) -> bool:
        """Return whether the letter at an offset is in a comment."""
        node = self.reading.tree.root_node.descendant_for_byte_range(offset, offset + 1)
        return self.reading.source[offset] != self.source[offset] or bool(node and node.type == "comment")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.source)), len(self.source) + 1]


def parse(text: str, language: Language, *, thorough: bool = True) -> Parsed:
    """Encode text that has `\\n` line ends. Unless `thorough`, no time is spent on code with errors."""
    source, strings = text.encode(errors="replace"), Strings()
    reading, error = _read(source, language, ask_judge=thorough)
    outline = walk(reading.tree, source, language, strings)
    if error is None:
        outline.broken.clear()
    units, shorthands = list(split(outline, language)), outline.shorthands
    if error is not None and thorough:
        for start, piece in _lost_functions(source, language, outline):
            shorthands.update(start + offset for offset in piece.shorthands)
            units += [_moved(unit, start) for unit in split(piece, language)]
    return Parsed(source, units, list(strings), shorthands, error, reading, language, outline)


def outline_of(text: str, language: Language) -> Outline:
    """Return the whole of a file, flattened."""
    source = text.encode(errors="replace")
    return walk(_read(source, language, ask_judge=False)[0].tree, source, language, Strings())


def first_error_line(text: str, language: Language) -> int | None:
    """Return the first line that cannot be parsed, if there is one."""
    source = text.encode(errors="replace")
    error = _read(source, language, ask_judge=True)[1]
    return None if error is None else source.count(b"\n", 0, error) + 1


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())


def _readings(source: bytes, language: Language) -> Iterator[_Reading]:
    yield from (_Reading(tree_sitter.Parser(_grammar(load)).parse(source), source) for load in language.grammars)
    if language.mask and (masked := language.mask(source)) != source:
        yield from (_Reading(tree_sitter.Parser(_grammar(load)).parse(masked), masked) for load in language.grammars)


def _read(source: bytes, language: Language, *, ask_judge: bool) -> tuple[_Reading, int | None]:
    """Return the first reading without an error, or else the one that gets furthest, and how far that is."""
    failed = []
    for reading in _readings(source, language):
        if not reading.tree.root_node.has_error:
            return reading, None
        failed.append((reading, _first_error(reading.tree.root_node)))
    reading, error = max(failed, key=lambda pair: pair[1])
    return reading, None if ask_judge and language.is_valid and language.is_valid(source.decode()) else error


def _first_error(node: tree_sitter.Node) -> int:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node.start_byte


def _lost_functions(source: bytes, language: Language, outline: Outline) -> Iterator[tuple[int, Outline]]:
    """An unclosed bracket or string can swallow what follows. Find functions by indentation and parse each alone."""
    sound = sorted(span for node, span in outline.spans.items() if node and node not in outline.broken)
    seen = covered = 0
    for header in re.finditer(language.function_header, source, re.MULTILINE):
        start, indent = header.start(), len(header[1])
        while seen < len(sound) and sound[seen][0] <= header.end():
            covered, seen = max(covered, sound[seen][1]), seen + 1
        if header.end() < covered:
            continue
        after = re.compile(rb"\n[ \t]{0,%d}[^\s#)\]}]" % indent).search(source, header.end())
        piece = source[start : after.start() if after else None]
        reading, error = _read(piece, language, ask_judge=False)
        if error is None:
            covered = start + len(piece)
            yield start, walk(reading.tree, piece, language, outline.strings)


def _moved(unit: PlacedUnit, by: int) -> PlacedUnit:
    declarations = [offset + by for offset in unit.declarations]
    return replace(
        unit, offsets=unit.offsets + by, declarations=declarations, span=(unit.span[0] + by, unit.span[1] + by)
    )
