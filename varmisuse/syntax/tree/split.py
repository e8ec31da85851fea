"""Cutting a file's outline into units: which nodes go together."""

import math
from collections.abc import Callable, Iterator

from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.drafts import MODULE
from varmisuse.syntax.tree.encoding import UnitEncoder
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.units import PlacedUnit
from varmisuse.syntax.tree.walk import Outline

LARGE_FUNCTION = 1000  # nodes; its nested functions become units of their own
SMALL_FUNCTION = 40  # except ones this small, which say little out of context
LONGEST_UNIT = 1500  # longer code is read in equal windows, which keeps the cost linear


def split(
    outline: Outline, language: Language, new_encoder: Callable[[Outline, Language], UnitEncoder] = UnitEncoder
) -> list[PlacedUnit]:
    """Return every unit that is free of syntax errors and has a name with something to confuse it with."""
    if not outline.functions:
        return []
    return new_encoder(outline, language).encode(unit_members(outline))


def unit_members(outline: Outline) -> Iterator[Members]:
    """Yield the nodes of each unit."""
    for root, inner_roots in _roots(outline).items():
        if root not in outline.broken:
            for window in _windows(_body(outline, root, inner_roots)):
                yield Members(root, window)


def _roots(outline: Outline) -> dict[int, list[int]]:
    """Return the root of each unit, with the roots of the units cut out of it."""
    roots: dict[int, list[int]] = {MODULE: []}
    roots_around = [MODULE]
    for function in outline.functions:
        if function == MODULE:
            continue
        while outline.ends[roots_around[-1]] <= function:
            roots_around.pop()
        outer = roots_around[-1]
        if _stands_alone(outline, function, outer):
            roots[outer].append(function)
            roots[function] = []
            roots_around.append(function)
    return roots


def _stands_alone(outline: Outline, function: int, outer: int) -> bool:
    """Return whether a function is cut out of the unit around it."""
    if outer == MODULE or outer in outline.broken:
        return True
    outer_size = outline.ends[outer] - outer
    own_size = outline.ends[function] - function
    return outer_size > LARGE_FUNCTION and own_size > SMALL_FUNCTION


def _body(outline: Outline, root: int, inner_roots: list[int]) -> list[range]:
    """Return the nodes below a root. A unit that is cut out leaves its root behind, so its definition is still seen."""
    stretches = []
    start = root + 1
    for inner_root in inner_roots:
        stretches.append(range(start, inner_root + 1))
        start = outline.ends[inner_root]
    stretches.append(range(start, outline.ends[root]))
    return stretches


def _windows(body: list[range]) -> Iterator[list[range]]:
    """Cut a body into equal windows, none of whose stretches is empty."""
    stretches = iter(body)
    rest = range(0)
    for start, stop in equal_windows(sum(map(len, body)), LONGEST_UNIT):
        window = []
        missing = stop - start
        while missing:
            rest = rest or next(stretches)
            taken, rest = rest[:missing], rest[missing:]
            window.append(taken)
            missing -= len(taken)
        yield window


def equal_windows(length: int, longest: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the stop of the fewest equal stretches that cover a length."""
    count = math.ceil(length / longest)
    for number in range(count):
        yield length * number // count, length * (number + 1) // count
