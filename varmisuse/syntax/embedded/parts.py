"""Code that comes in parts, such as cells or script blocks. They share their variables, but not their mistakes."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.parse import Parsed, parse, verdicts

WORD = re.compile(r"[^\W\d]\w*")


class Part(NamedTuple):
    """A stretch of a document's text that must be valid by itself. Offsets count characters."""

    start: int
    end: int
    may_be_foreign: bool = False  # then if it does not parse, it is in another language, and that is no problem


class BrokenPart(NamedTuple):
    """A part that was parsed alone."""

    start: int  # in bytes of the whole text; the offsets in `parsed` count from here
    parsed: Parsed


@dataclass(frozen=True)
class ParsedInParts(Parsed):
    """The source and the units cover the broken parts too. The tree and the outline cover only the sound ones."""

    broken_parts: Sequence[BrokenPart] = field(default=(), kw_only=True)

    def broken_part_at(self, offset: int) -> BrokenPart | None:
        """Return the broken part that holds an offset, if one does."""
        index = bisect_right(self.broken_parts, offset, key=lambda part: part.start) - 1
        if index < 0:
            return None
        part = self.broken_parts[index]
        return part if offset < part.start + len(part.parsed.source) else None

    def is_comment(self, offset: int) -> bool:
        """Return whether the letter at an offset is in a comment."""
        part = self.broken_part_at(offset)
        if part is None:
            return super().is_comment(offset)
        return part.parsed.is_comment(offset - part.start)


@dataclass
class DocumentInParts(Document):
    """The sound parts are parsed as one module, and each broken one alone."""

    parts: Sequence[Part] = ()
    used_outside: frozenset[str] = frozenset()  # the names in code that `text` does not hold

    def parse(self, *, ask_judge: bool = True) -> Parsed:
        """Return the units of the code. The judge is asked about all parts at once."""
        broken, is_final = self._broken(ask_judge=ask_judge)
        used_outside = set(self.used_outside)
        for part in broken:
            used_outside.update(WORD.findall(self.text, part.start, part.end))
        sound = parse(self._without(broken), self.language, ask_judge=ask_judge, used_outside=frozenset(used_outside))
        if not broken:
            return sound

        parsed_alone = []
        characters_before = bytes_before = 0
        for part in broken:
            bytes_before += _size(self.text[characters_before : part.start])
            characters_before = part.start
            if not part.may_be_foreign:
                code = self.text[part.start : part.end]
                alone = parse(code, self.language, ask_judge=False, strings=sound.outline.strings)
                parsed_alone.append(BrokenPart(bytes_before, alone))
        whole = replace(sound, source=self.text.encode(errors="replace"), is_final=sound.is_final and is_final)
        return _merged(whole, parsed_alone)

    def sound_text(self) -> str:
        """Return `text` without the broken parts. Every line keeps its number."""
        broken, _ = self._broken(ask_judge=True)
        return self._without(broken)

    def _errors(self, parsed: Parsed) -> list[int]:
        if isinstance(parsed, ParsedInParts) and parsed.broken_parts:
            return [part.start + (part.parsed.error or 0) for part in parsed.broken_parts]
        return super()._errors(parsed)

    def _broken(self, *, ask_judge: bool) -> tuple[list[Part], bool]:
        """Return the parts that do not parse, and whether that is the last word on all of them."""
        texts = [self.text[part.start : part.end] for part in self.parts]
        results = verdicts(texts, self.language, ask_judge=ask_judge)
        broken = [part for part, verdict in zip(self.parts, results, strict=True) if verdict.error is not None]
        return broken, all(verdict.is_final for verdict in results)

    def _without(self, parts: Sequence[Part]) -> str:
        """Return `text` with a space for each byte of the parts, so that all else keeps its offset."""
        pieces = []
        position = 0
        for part in parts:
            lines = self.text[part.start : part.end].split("\n")
            pieces.append(self.text[position : part.start])
            pieces.append("\n".join(" " * _size(line) for line in lines))
            position = part.end
        pieces.append(self.text[position:])
        return "".join(pieces)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _merged(sound: Parsed, broken_parts: Sequence[BrokenPart]) -> ParsedInParts:
    """Add what the broken parts hold to the reading of the sound ones."""
    outlines = list(sound.outlines)
    shorthands = set(sound.shorthands)
    left_out = list(sound.left_out)
    left_out_spans = list(sound.left_out_spans)
    errors = [] if sound.error is None else [sound.error]
    for start, part in broken_parts:
        outlines += [(outline, start + offset) for outline, offset in part.outlines]
        shorthands.update(start + offset for offset in part.shorthands)
        left_out += part.left_out
        left_out_spans += [(start + first, start + last) for first, last in part.left_out_spans]
        errors.append(start + (part.error or 0))

    values = {member.name: getattr(sound, member.name) for member in fields(sound)}
    values.update(
        outlines=outlines,
        shorthands=shorthands,
        error=min(errors, default=None),
        left_out=left_out,
        left_out_spans=left_out_spans,
    )
    return ParsedInParts(**values, broken_parts=broken_parts)
