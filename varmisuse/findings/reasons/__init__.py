"""Facts that argue for a finding. Each is computed from the code, and a reader can check it at the places it marks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from varmisuse.findings.code.nodes import TooDeep
from varmisuse.findings.code.pieces import Piece, pieces_of
from varmisuse.findings.code.roles import Role
from varmisuse.findings.reasons import conditions, labels, loops, order, repeats, targets, twins, undefined, values
from varmisuse.findings.reasons.slip import Fact, Slip
from varmisuse.findings.reasons.usage import Usage
from varmisuse.findings.rules import SWAPPED_NAMES
from varmisuse.syntax.parse import Parsed

__all__ = ["Fact", "Reasons"]

MOST_FACTS = 3
_Finder = Callable[[Slip], Fact | None]

# The most persuasive come first. The facts from twins go between each pair of lists.
_OF_READS: tuple[list[_Finder], list[_Finder]] = (
    [
        undefined.unresolved,
        undefined.without_value,
        repeats.same_twice,
        values.never_read,
        values.unread_value,
        loops.ignored_loop_variable,
        values.only_filled,
        loops.ended_loop,
        loops.untested_counter,
        conditions.known_to_be_absent,
        labels.named_receiver,
    ],
    [
        conditions.tested_but_unused,
        conditions.used_but_untested,
        loops.whole_for_element,
        labels.named_in_text,
        values.computed_from_found,
        values.newer_value,
    ],
)
_OF_TARGETS: tuple[list[_Finder], list[_Finder]] = (
    [
        repeats.same_twice,
        targets.overwritten,
        targets.never_changed,
        targets.unread_target,
        loops.untested_counter,
        labels.named_receiver,
    ],
    [conditions.tested_but_unused],
)


class Reasons:
    """Finds the facts for one file's findings. Offsets count bytes of `Parsed.source`.

    `name_line` names the line of an offset as users know it: "line 7", or "line 2 of cell 3".
    """

    def __init__(self, parsed: Parsed, name_line: Callable[[int], str]) -> None:
        self._pieces = pieces_of(parsed)
        self._name_line = name_line
        self._used_outside = parsed.used_outside
        self._usages: dict[Piece, Usage] = {}

    def of(self, rule: str, offset: int, found: str, suggested: str, second_offset: int | None = None) -> list[Fact]:
        """Return up to three facts, the most persuasive first."""
        piece = self._pieces.at(offset)
        if piece is None:
            return []
        code, start = piece
        if piece not in self._usages:
            self._usages[piece] = Usage(code, self._used_outside)
        second = second_offset - start if rule == SWAPPED_NAMES and second_offset is not None else None
        slip = Slip(
            code, self._usages[piece], lambda at: self._name_line(at + start), offset - start, found, suggested, second
        )
        try:
            facts = list(islice(filter(None, _search(slip)), MOST_FACTS))
        except TooDeep:
            return []
        return [Fact(text, tuple((first + start, end + start) for first, end in spans)) for text, spans in facts]


def _search(slip: Slip) -> Iterator[Fact | None]:
    """Yield what each finder comes up with. They are asked only until there are enough facts."""
    if not slip.is_name:
        return
    if slip.second_offset is not None:
        yield from _search_swap(slip, slip.second_offset)
        return
    first, last = _OF_READS if slip.role is Role.READ else _OF_TARGETS
    yield from (finder(slip) for finder in first)
    yield from twins.from_twins(slip)
    yield from (finder(slip) for finder in last)


def _search_swap(slip: Slip, second_offset: int) -> Iterator[Fact | None]:
    mirror = replace(slip, offset=second_offset, second_offset=slip.offset, found=slip.suggested, suggested=slip.found)
    if not mirror.is_name or second_offset == slip.offset:
        return
    yield labels.named_in_swap(slip)
    yield labels.named_in_swap(mirror)
    facts = twins.from_twins(slip)
    yield from facts
    if not facts:  # or it would say the same again
        yield order.listed_the_other_way(slip)
