"""From detections to findings: positions as users know them, reasons, and edits that are safe to make."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from varmisuse.detect.detection import Detection
from varmisuse.findings.edits import new_text
from varmisuse.findings.finding import Detail, Edit, Excerpt, Finding, Related, Span
from varmisuse.findings.rules import ATTRIBUTE_MISUSE
from varmisuse.runtime.levels import reaches
from varmisuse.scan.statements import Statements
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.parse import Parsed

if TYPE_CHECKING:
    from varmisuse.findings.reasons import Reasons
    from varmisuse.findings.safety import Safety

_EXCERPT = 100  # characters that are kept before a span, and twice as many from its start


def describe(
    document: Document, parsed: Parsed, detections: Sequence[Detection], least: str | float | None = 0.0
) -> list[Finding]:
    """Return a finding for each detection, in order of position and with an empty path.

    Those below `least` are only counted and matched with a baseline, so they stay bare.
    """
    if not detections:
        return []
    describer = _Describer(document, parsed, detections)
    findings = []
    for detection in sorted(detections, key=lambda each: each.offset):
        finding = describer.bare(detection)
        if reaches(detection.level, detection.confidence, least):
            finding = describer.explained(finding, detection)
        findings.append(finding)
    return findings


class _Describer:
    """Holds what the findings of one file share. Most files have none to explain, and need not import what does."""

    def __init__(self, document: Document, parsed: Parsed, detections: Sequence[Detection]) -> None:
        self.document = document
        self.parsed = parsed
        self.detections = detections
        self.statements = Statements(parsed)

    def bare(self, detection: Detection) -> Finding:
        """Say where a detection stands."""
        span = self._name(detection.offset, detection.found)
        function, statement = self.statements.whereabouts(detection.offset)
        return Finding(
            path="",
            line=span.place.line,
            column=span.place.column,
            cell=span.place.cell,
            rule=detection.rule,
            found=detection.found,
            suggested=detection.suggested,
            confidence=detection.confidence,
            level=detection.level,
            function=function,
            definition=self.document.place(*self.parsed.position(detection.definition)),
            reasons=(),
            edits=(),
            related=(),
            detail=Detail(span, detection.offset, statement, objection="", is_bare=True),
        )

    def explained(self, bare: Finding, detection: Detection) -> Finding:
        """Add the reasons, the places that they speak of, and the edits."""
        edits = [self._edit(detection.offset, detection.found, detection.suggested)]
        if detection.second_offset is None:
            definition = self._name(detection.definition, detection.suggested)
            related = [Related(definition, f"`{detection.suggested}` {_definition_label(detection)}")]
            objection = self._safety.objection(detection.offset, detection.suggested)
        else:
            other_half = self._name(detection.second_offset, detection.suggested)
            related = [Related(other_half, f"`{detection.found}` may be meant here")]
            objection = self._safety.swap_objection(detection.offset, detection.second_offset)
            edits.append(self._edit(detection.second_offset, detection.suggested, detection.found))

        facts = self._reasons.of(
            detection.rule, detection.offset, detection.found, detection.suggested, detection.second_offset
        )
        for number, fact in enumerate(facts, 1):
            related += [Related(self._span(start, end), fact.text, number) for start, end in fact.spans]
        return replace(
            bare,
            reasons=tuple(fact.text for fact in facts),
            edits=() if objection else tuple(edits),
            related=tuple(related),
            detail=bare.detail._replace(objection=objection or "", is_bare=False),
        )

    @cached_property
    def _reasons(self) -> "Reasons":
        from varmisuse.findings.reasons import Reasons

        return Reasons(self.parsed, self._name_line)

    @cached_property
    def _safety(self) -> "Safety":
        from varmisuse.findings.safety import Safety

        # A faint detection has no say here, or asking for faint ones would change the edits of the others.
        planned = {}
        for detection in self.detections:
            if detection.level:
                planned[detection.offset] = detection.suggested
            if detection.level and detection.second_offset is not None:
                planned[detection.second_offset] = detection.found
        return Safety(self.parsed, planned)

    def _edit(self, offset: int, old: str, new: str) -> Edit:
        text = new_text(old, new, is_shorthand=offset in self.parsed.shorthands)
        return Edit(self._name(offset, old), text)

    def _name(self, offset: int, name: str) -> Span:
        return self._span(offset, offset + len(name.encode()))

    def _span(self, start: int, end: int) -> Span:
        """Return the span of some bytes, cut off at the end of their first line and of the excerpt."""
        line, column = self.parsed.position(start)
        line_text = self.parsed.line(line)
        first = max(0, column - 1 - _EXCERPT)
        excerpt = Excerpt(line_text[first : column + 2 * _EXCERPT], column - 1 - first)
        text = self.parsed.source[start:end].partition(b"\n")[0].decode(errors="replace")
        stored = self.document.stored_place(line, column, line_text)
        return Span(self.document.place(line, column), text, excerpt, stored.line, stored.column, stored.utf16_column)

    def _name_line(self, offset: int) -> str:
        place = self.document.place(self.parsed.line_at(offset), 1)
        return f"line {place.line} of cell {place.cell}" if place.cell else f"line {place.line}"


def _definition_label(detection: Detection) -> str:
    return "first stands here" if detection.rule == ATTRIBUTE_MISUSE else "is defined here"
