"""Putting a suspect in the terms of its file: a rule, offsets, and names as they are spelled."""

import re
from functools import cached_property

from varmisuse.detect.detection import Detection
from varmisuse.detect.suspects import Suspects
from varmisuse.findings.rules import ATTRIBUTE_MISUSE, SWAPPED_NAMES, VARIABLE_MISUSE, WRONG_TARGET
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import UNDEFINED, PlacedUnit, Use

_RULES: dict[int, str] = {
    Use.READ: VARIABLE_MISUSE,
    Use.TARGET: WRONG_TARGET,
    Use.ATTRIBUTE_READ: ATTRIBUTE_MISUSE,
    Use.ATTRIBUTE_WRITE: ATTRIBUTE_MISUSE,
}
_ATTRIBUTE = re.compile(rb"\.(#?[\w$\x80-\xff]+)")


class Wording:
    """Makes the detections of one file."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed

    def detection(
        self,
        unit: PlacedUnit,
        suspects: Suspects,
        row: int,
        other_half: int | None,
        confidence: float,
        level: str | None,
    ) -> Detection | None:
        """Return the detection for a row, or for a swap's two rows. None means that there is nothing to repair."""
        second_offset = None
        if other_half is not None:
            row, other_half = sorted((row, other_half), key=lambda each: unit.offsets[suspects.node[each]])
            second_offset = int(unit.offsets[suspects.node[other_half]])
        node = suspects.node[row]
        offset = int(unit.offsets[node])
        rule = _RULES[unit.nodes["use"][node]]
        names = unit.variables["name"]
        found = self._parsed.strings[names[suspects.found[row]]]
        suggested = self._parsed.strings[names[suspects.suggested[row]]]
        definition = unit.declarations[suspects.suggested[row]]

        if rule == ATTRIBUTE_MISUSE:
            # The network knows a private name without its `#`, and an attribute may share a local's variable.
            is_private = self._parsed.source.startswith(b"#", offset)
            found = "#" * is_private + found
            spellings = (f"#{suggested}", suggested) if is_private else (suggested, f"#{suggested}")
            suggested = next((each for each in spellings if each in self._first_attributes), suggested)
            definition = self._first_attributes.get(suggested, definition)
        if found == suggested or not self._parsed.source.startswith(found.encode(), offset):
            return None
        rule = rule if second_offset is None else SWAPPED_NAMES
        entry = unit.visible[unit.nodes["scope"][node], suspects.found[row]]
        is_undefined = bool(int(entry) & UNDEFINED)
        return Detection(rule, offset, found, suggested, confidence, level, definition, second_offset, is_undefined)

    @cached_property
    def _first_attributes(self) -> dict[str, int]:
        """Return where each attribute first stands, by its spelling."""
        first: dict[str, int] = {}
        source = self._parsed.source
        for outline, start in self._parsed.outlines:
            for offset in outline.label_offsets.values():
                attribute = _ATTRIBUTE.match(source, start + offset - 1)
                if attribute:
                    first.setdefault(attribute[1].decode(errors="replace"), attribute.start(1))
        return first
