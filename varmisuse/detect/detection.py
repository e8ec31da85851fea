"""What the pipeline hands to a scan."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Detection:
    """A suspect that has its confidence and has outlasted its rivals. Offsets count bytes of `Parsed.source`."""

    rule: str
    offset: int  # of the bare name
    found: str
    suggested: str
    confidence: float
    level: str | None  # the strictest level that reports it
    definition: int  # the suggested name's declaration, or else its first occurrence
    second_offset: int | None = None  # in a swap, where `suggested` stands
    is_undefined: bool = False  # nothing in the file defines `found`
