"""Getting the sound functions out of a file with a syntax error, and naming the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from varmisuse.syntax.mending.patches import Span
from varmisuse.syntax.mending.reading import read
from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.hints import name_functions
from varmisuse.syntax.tree.walk import Outline, walk

ANONYMOUS = "an anonymous function"


@dataclass
class Recovered:
    """What the whole file's tree did not give."""

    outlines: list[tuple[Outline, int]] = field(default_factory=list)  # each with the offset at which it starts
    shorthands: set[int] = field(default_factory=set)
    left_out: dict[Span, str] = field(default_factory=dict)  # the title of each function that stays unchecked


class _Piece(NamedTuple):
    """A function as its first line and its indentation show it."""

    start: int
    end: int
    first_line_end: int
    name: str


def broken_functions(outline: Outline) -> dict[Span, str]:
    """Return the title of each function that holds a syntax error."""
    strings = outline.strings.texts
    titles = {}
    for function, title in name_functions(outline).items():
        if function and function in outline.broken:
            titles[outline.spans[function]] = title.text(strings) if title.name else ANONYMOUS
    return titles


def recover(source: bytes, language: Language, outline: Outline) -> Recovered:
    """An unclosed bracket or string can swallow what follows. Find functions by indentation and parse each alone."""
    recovered = Recovered()
    broken = broken_functions(outline)
    unmatched = sorted(broken, reverse=True)
    recovered_until = 0
    for piece in _pieces_outside_sound_functions(source, language, outline):
        if piece.start < recovered_until:
            continue
        # The tree may have this function too, but its end there cannot be trusted.
        title = piece.name or ANONYMOUS
        while unmatched and unmatched[-1][0] < piece.start:
            unmatched.pop()
        is_in_tree = bool(unmatched) and unmatched[-1][0] <= piece.first_line_end
        if is_in_tree:
            title = broken.pop(unmatched.pop())

        code = source[piece.start : piece.end]
        alone = read(code, language, search=not is_in_tree)  # errors in the tree were searched already
        if alone.has_error:
            recovered.left_out[piece.start, piece.end] = title
            continue
        recovered_until = piece.end
        while unmatched and unmatched[-1][0] < piece.end:
            del broken[unmatched.pop()]
        piece_outline = walk(alone.tree, code, language, outline.strings)
        recovered.outlines.append((piece_outline, piece.start))
        recovered.shorthands.update(piece.start + offset for offset in piece_outline.shorthands)
    recovered.left_out.update(broken)
    return recovered


def _pieces_outside_sound_functions(source: bytes, language: Language, outline: Outline) -> Iterator[_Piece]:
    sound = [span for function, span in outline.spans.items() if function and function not in outline.broken]
    sound.sort(reverse=True)
    sound_until = 0
    for header in re.finditer(language.function_header, source, re.MULTILINE):
        while sound and sound[-1][0] <= header.end():
            sound_until = max(sound_until, sound.pop()[1])
        if header.end() < sound_until:
            continue
        no_deeper_line = re.compile(rb"\n[ \t]{0,%d}[^\s#)\]}]" % len(header["indent"]))
        after = no_deeper_line.search(source, header.end())
        end = after.start() if after else len(source)
        line_end = source.find(b"\n", header.end(), end)
        yield _Piece(header.start(), end, end if line_end < 0 else line_end, header["name"].decode(errors="replace"))
