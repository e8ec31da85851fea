"""From text to units, getting as much as possible out of code that does not parse."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter

from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.hints import name_functions
from varmisuse.syntax.tree.split import split
from varmisuse.syntax.tree.units import PlacedUnit
from varmisuse.syntax.tree.walk import Outline, Strings, walk

# Stand-ins in `Parsed.left_out`
ANONYMOUS = "an anonymous function"
MODULE_LEVEL = "module-level code"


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
    # The titles of the functions that a syntax error kept from being checked, in order, and their spans in bytes.
    # MODULE_LEVEL comes last, and its span is the whole file.
    left_out: list[str]
    left_out_spans: list[tuple[int, int]]
    is_final: bool  # False if the judge gave no verdict, so that another try may find no error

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


class Verdict(NamedTuple):
    """Whether a text is valid."""

    error: int | None  # offset in the UTF-8 text of the first thing that could not be parsed
    is_final: bool = True  # False if the judge gave no verdict


def parse(text: str, language: Language, *, thorough: bool = True, ask_judge: bool = True) -> Parsed:
    """Encode text that has `\\n` line ends.

    Unless `thorough`, no time is spent on code with errors. Unless `ask_judge`, no process is started.
    """
    source, strings = text.encode(errors="replace"), Strings()
    reading, error = _read(source, language)
    is_final = True
    if thorough:
        ((error, is_final),) = _second_opinions([text], [error], language, ask_judge=ask_judge)
    outline = walk(reading.tree, source, language, strings)
    if error is None:
        outline.broken.clear()
    units, shorthands = list(split(outline, language)), outline.shorthands
    left_out: dict[tuple[int, int], str] = {}
    if error is not None:
        names = list(strings)
        for function, title in name_functions(outline).items():
            if function and function in outline.broken:
                left_out[outline.spans[function]] = ".".join(names[n] for n in title[::-1] if n) or ANONYMOUS
    if error is not None and thorough:
        for span, name, piece in _lost_functions(source, language, outline):
            known = [other for other in left_out if span[0] <= other[0] < source.find(b"(", span[0])]
            if piece is None:
                if not known:
                    left_out[span] = name or ANONYMOUS
                continue
            for other in known:
                del left_out[other]
            shorthands.update(span[0] + offset for offset in piece.shorthands)
            units += [_moved(unit, span[0]) for unit in split(piece, language)]
    left_out = dict(sorted(left_out.items()))
    titles, spans = list(left_out.values()), list(left_out)
    if error is not None:
        titles.append(MODULE_LEVEL)
        spans.append((0, len(source)))
    return Parsed(source, units, list(strings), shorthands, error, reading, language, outline, titles, spans, is_final)


def verdicts(texts: Sequence[str], language: Language, *, ask_judge: bool = True) -> list[Verdict]:
    """Judge any number of texts. That takes one process at most, and none unless `ask_judge`."""
    errors = [_read(text.encode(errors="replace"), language)[1] for text in texts]
    return _second_opinions(texts, errors, language, ask_judge=ask_judge)


def _second_opinions(
    texts: Sequence[str], errors: Sequence[int | None], language: Language, *, ask_judge: bool
) -> list[Verdict]:
    results = [Verdict(error) for error in errors]
    doubted = []
    for index, error in enumerate(errors):
        if error is None:
            continue
        if language.is_valid and language.is_valid(texts[index]):
            results[index] = Verdict(None)
        else:
            doubted.append(index)
    if doubted and language.judge:
        answers = language.judge([texts[index] for index in doubted]) if ask_judge else [None] * len(doubted)
        for index, is_valid in zip(doubted, answers, strict=True):
            results[index] = Verdict(None if is_valid else errors[index], is_final=is_valid is not None)
    return results


def outline_of(text: str, language: Language) -> Outline:
    """Return the whole of a file, flattened."""
    source = text.encode(errors="replace")
    return walk(_read(source, language)[0].tree, source, language, Strings())


def first_error_line(text: str, language: Language) -> int | None:
    """Return the first line that cannot be parsed, if there is one."""
    source = text.encode(errors="replace")
    error = verdicts([text], language)[0].error
    return None if error is None else source.count(b"\n", 0, error) + 1


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())


def _readings(source: bytes, language: Language) -> Iterator[_Reading]:
    yield from (_Reading(tree_sitter.Parser(_grammar(load)).parse(source), source) for load in language.grammars)
    if language.mask and (masked := language.mask(source)) != source:
        yield from (_Reading(tree_sitter.Parser(_grammar(load)).parse(masked), masked) for load in language.grammars)


def _read(source: bytes, language: Language) -> tuple[_Reading, int | None]:
    """Return the first reading without an error, or else the one that gets furthest, and how far that is."""
    failed = []
    for reading in _readings(source, language):
        if not reading.tree.root_node.has_error:
            return reading, None
        failed.append((reading, _first_error(reading.tree.root_node)))
    return max(failed, key=lambda pair: pair[1])


def _first_error(node: tree_sitter.Node) -> int:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node.start_byte


def _lost_functions(
    source: bytes, language: Language, outline: Outline
) -> Iterator[tuple[tuple[int, int], str, Outline | None]]:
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
        reading, error = _read(piece, language)
        span, name = (start, start + len(piece)), header["name"].decode()
        if error is None:
            covered = span[1]
            yield span, name, walk(reading.tree, piece, language, outline.strings)
        else:
            yield span, name, None


def _moved(unit: PlacedUnit, by: int) -> PlacedUnit:
    declarations = [offset + by for offset in unit.declarations]
    return replace(
        unit, offsets=unit.offsets + by, declarations=declarations, span=(unit.span[0] + by, unit.span[1] + by)
    )
