"""Carrying the reviewer's verdicts from the text that it read to the text as it is now.

They hold for each function whose text is the same, wherever it has moved, and for each such line outside functions.
That goes for silence too: what the reviewer dismissed stays dismissed. Elsewhere the quick model speaks.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from varmisuse.detect.detection import Detection
from varmisuse.digests import digest_of
from varmisuse.scan.statements import functions_of
from varmisuse.server.review.orders import Manner
from varmisuse.syntax.parse import Parsed

_MODULE_LEVEL = ""


class Review(NamedTuple):
    """What the reviewer made of one text."""

    manner: Manner
    parsed: Parsed
    detections: Sequence[Detection]


class Carried(NamedTuple):
    """The detections of the present text, by who made them."""

    reviewed: list[Detection]
    quick: list[Detection]


class _Identity(NamedTuple):
    """What a line is known by, in any version of its file."""

    function: str  # a digest of the innermost function around it
    text: bytes
    twins_before: int


def carry_over(review: Review, parsed: Parsed, quick: Sequence[Detection]) -> Carried:
    """Return the reviewer's detections that still hold, at their new offsets, and the quick ones for the rest."""
    moves = _Moves(review.parsed, parsed)
    judged_lines = set(moves.new_lines.values())
    reviewed = []
    for detection in review.detections:
        moved = moves.moved(detection)
        if moved:
            reviewed.append(moved)
    unjudged = [detection for detection in quick if parsed.line_at(detection.offset) not in judged_lines]
    return Carried(reviewed, unjudged)


class _Moves:
    """Where the untouched lines of one text stand in a later one."""

    def __init__(self, old: Parsed, new: Parsed) -> None:
        self._old = old
        self._new = new
        old_lines = _lines_by_identity(old)
        new_lines = _lines_by_identity(new)
        self.new_lines = {old_lines[each]: new_lines[each] for each in old_lines.keys() & new_lines.keys()}

    def moved(self, detection: Detection) -> Detection | None:
        """Return a detection at its new offsets, unless its code was edited."""
        offset = self._offset(detection.offset)
        if offset is None:
            return None
        second_offset = None
        if detection.second_offset is not None:
            second_offset = self._offset(detection.second_offset)
            if second_offset is None:
                return None
        definition = self._definition(detection)
        if definition is None:
            return None
        return replace(detection, offset=offset, second_offset=second_offset, definition=definition)

    def _offset(self, offset: int) -> int | None:
        old_line = self._old.line_at(offset)
        if old_line not in self.new_lines:
            return None
        return self._new.line_start(self.new_lines[old_line]) + offset - self._old.line_start(old_line)

    def _definition(self, detection: Detection) -> int | None:
        """The suggested name may be defined in other code, which may have been edited without touching it."""
        offset = self._offset(detection.definition)
        if offset is not None:
            return offset
        name_end = detection.definition + len(detection.suggested.encode())
        line_start = self._old.line_start(self._old.line_at(detection.definition))
        # The line up to the name, and the byte after it, which shows that the name has not grown.
        beginning = self._old.source[line_start : name_end + 1]
        new_start = (b"\n" + self._new.source).find(b"\n" + beginning)
        return None if new_start < 0 else new_start + detection.definition - line_start


def _lines_by_identity(parsed: Parsed) -> dict[_Identity, int]:
    """Return the number of each line that a model can read."""
    texts = parsed.source.split(b"\n")
    owners: list[str | None] = [_MODULE_LEVEL] * len(texts)

    def assign(start: int, end: int, owner: str | None) -> None:
        first = parsed.line_at(start) - 1
        last = parsed.line_at(max(end - 1, start)) - 1
        owners[first : last + 1] = [owner] * (last + 1 - first)

    for start, end in parsed.left_out_spans:
        assign(start, end, None)
    left_out = set(parsed.left_out_spans)
    for function in functions_of(parsed):  # an inner one comes after the one around it
        if (function.start, function.end) not in left_out:
            assign(function.start, function.end, digest_of(parsed.source[function.start : function.end]))

    lines = {}
    seen: Counter[tuple[str, bytes]] = Counter()
    for number, (owner, text) in enumerate(zip(owners, texts, strict=True), 1):
        if owner is not None:
            lines[_Identity(owner, text, seen[owner, text])] = number
            seen[owner, text] += 1
    return lines
