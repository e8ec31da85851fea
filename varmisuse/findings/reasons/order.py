"""Facts about the order of two names, for a swap."""

import re

from varmisuse.findings.reasons.slip import Fact, Slip

_REACH = 3000  # bytes on either side of the finding
_COMMA = re.compile(rb"\s*,\s*")


def listed_the_other_way(slip: Slip) -> Fact | None:
    """Say: "line 1 lists `width` before `height`", side by side, and nothing near by but the finding has our order."""
    usual = _pairs(slip, slip.suggested, slip.found)
    if not usual or any(start != slip.offset for start, _ in _pairs(slip, slip.found, slip.suggested)):
        return None
    span = min(usual, key=lambda pair: abs(pair[0] - slip.offset))
    if slip.line_of(span[0]) == "this line":  # `a, b = b, a`
        return None
    return Fact(f"{slip.line(span[0])} lists `{slip.suggested}` before `{slip.found}`", (span,))


def _pairs(slip: Slip, first: str, second: str) -> list[tuple[int, int]]:
    """Return where the code near the finding has two names with only a comma between them."""
    code, pairs = slip.code, []
    for start in slip.usage.words.between(first, max(slip.offset - _REACH, 0), slip.offset + _REACH):
        comma = _COMMA.match(code.source, start + len(first.encode()))
        if comma and code.occurrence(start, first) and code.occurrence(comma.end(), second):
            pairs.append((start, comma.end() + len(second.encode())))
    return pairs
