"""From text to units, getting as much as possible out of code that does not parse."""

import re
from bisect import bisect_right
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from varmisuse.syntax.mending.patches import Reading, Span
from varmisuse.syntax.mending.reading import read
from varmisuse.syntax.recovery import ANONYMOUS, Recovered, broken_functions, recover
from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.split import split
from varmisuse.syntax.tree.units import PlacedUnit, moved
from varmisuse.syntax.tree.walk import Outline, Strings, walk

__all__ = ["ANONYMOUS", "MODULE_LEVEL", "Parsed", "Verdict", "outline_of", "parse", "verdicts"]

MODULE_LEVEL = "module-level code"  # like ANONYMOUS, a stand-in for a title


@dataclass(frozen=True)
class Parsed:
    """One file's units, and the strings that they refer to."""

    source: bytes  # UTF-8, with `\n` line ends
    outlines: list[tuple[Outline, int]]  # all that units come from, each with the offset at which its code starts
    strings: list[str]
    shorthands: set[int]  # offsets of the names written `{a}`
    error: int | None  # offset of the first thing that could not be parsed
    reading: Reading  # perhaps patched, so take a node's text and line from `source`, by its offsets
    language: Language
    outline: Outline  # of the whole file; functions that were parsed alone are not in it
    # The titles of the functions that a syntax error kept from being checked, in order, and their spans.
    # MODULE_LEVEL comes last, and its span is the whole file.
    left_out: list[str]
    left_out_spans: list[Span]
    is_final: bool  # False if the judge gave no verdict, so that another try may find no error
    used_outside: Set[str] = frozenset()  # names that code elsewhere uses, such as a component's template

    @cached_property
    def units(self) -> list[PlacedUnit]:
        """The functions, and the module-level code, that are free of errors and have something to check."""
        units = []
        for outline, start in self.outlines:
            units += [moved(unit, start) if start else unit for unit in split(outline, self.language)]
        return units

    def line_at(self, offset: int) -> int:
        """Return the number of the line, from 1."""
        return bisect_right(self._line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column, from 1 and in characters."""
        line = self.line_at(offset)
        before = self.source[self.line_start(line) : offset]
        return line, len(before.decode(errors="replace")) + 1

    def line_start(self, number: int) -> int:
        """Return the offset at which a line starts."""
        return self._line_starts[number - 1]

    def line(self, number: int) -> str:
        """Return one line without its end."""
        return self.source[self.line_start(number) : self._line_starts[number] - 1].decode()

    def is_comment(self, offset: int) -> bool:
        """Return whether the letter at an offset is in a comment."""
        return self.reading.is_comment(offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        after_line_ends = [line_end.end() for line_end in re.finditer(b"\n", self.source)]
        return [0, *after_line_ends, len(self.source) + 1]


class Verdict(NamedTuple):
    """Whether a text is valid."""

    error: int | None  # offset in the UTF-8 text of the first thing that could not be parsed
    is_final: bool = True  # False if the judge gave no verdict


def parse(
    text: str,
    language: Language,
    *,
    thorough: bool = True,
    ask_judge: bool = True,
    strings: Strings | None = None,
    used_outside: Set[str] = frozenset(),
) -> Parsed:
    """Encode text that has `\\n` line ends.

    Unless `thorough`, an error gets no second opinion and no recovery. Unless `ask_judge`, no process is started.
    Texts whose units will be read together must share their `strings`.
    """
    source = text.encode(errors="replace")
    strings = Strings() if strings is None else strings
    reading = read(source, language)
    verdict = Verdict(reading.first_error())
    if thorough:
        (verdict,) = _second_opinions([text], [verdict], language, ask_judge=ask_judge)

    outline = walk(reading.tree, source, language, strings)
    outline.used_outside = {strings[name] for name in used_outside if name in strings}
    if verdict.error is None:
        outline.broken.clear()
        recovered = Recovered()
    elif thorough:
        recovered = recover(source, language, outline)
    else:
        recovered = Recovered(left_out=broken_functions(outline))

    left_out = sorted(recovered.left_out.items())
    if verdict.error is not None:
        left_out.append(((0, len(source)), MODULE_LEVEL))
    return Parsed(
        source=source,
        outlines=[(outline, 0), *recovered.outlines],
        strings=strings.texts,
        shorthands=outline.shorthands | recovered.shorthands,
        error=verdict.error,
        reading=reading,
        language=language,
        outline=outline,
        left_out=[title for _, title in left_out],
        left_out_spans=[span for span, _ in left_out],
        is_final=verdict.is_final,
        used_outside=used_outside,
    )


def verdicts(texts: Sequence[str], language: Language, *, ask_judge: bool = True) -> list[Verdict]:
    """Judge any number of texts. That takes one process at most, and none unless `ask_judge`."""
    readings = (read(text.encode(errors="replace"), language) for text in texts)
    first_opinions = [Verdict(reading.first_error()) for reading in readings]
    return _second_opinions(texts, first_opinions, language, ask_judge=ask_judge)


def outline_of(text: str, language: Language) -> Outline:
    """Return the whole of a file, flattened."""
    source = text.encode(errors="replace")
    return walk(read(source, language).tree, source, language, Strings())


def _second_opinions(
    texts: Sequence[str], first_opinions: Sequence[Verdict], language: Language, *, ask_judge: bool
) -> list[Verdict]:
    """Overrule the grammar where another parser accepts a text."""
    results = list(first_opinions)
    doubted = []
    for index, verdict in enumerate(first_opinions):
        if verdict.error is None:
            continue
        if language.is_valid and language.is_valid(texts[index]):
            results[index] = Verdict(None)
        else:
            doubted.append(index)
    if not doubted or not language.judge:
        return results

    answers = language.judge([texts[index] for index in doubted]) if ask_judge else [None] * len(doubted)
    for index, is_valid in zip(doubted, answers, strict=True):
        if is_valid:
            results[index] = Verdict(None)
        elif is_valid is None:
            results[index] = results[index]._replace(is_final=False)
    return results
