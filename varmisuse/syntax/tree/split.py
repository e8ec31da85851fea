"""Cutting a file's outline into units: which nodes go together."""

import math
from collections.abc import Callable, Iterator

from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.drafts import MODULE
from varmisuse.syntax.tree.encoding import UnitEncoder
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


def unit_members(outline: Outline) -> Iterator[list[int]]:
    """Yield the nodes of each unit, its root first."""
    for root, inner_roots in _roots(outline).items():
        if root in outline.broken:
            continue
        body = _body(outline, root, inner_roots)
        for start, stop in equal_windows(len(body), LONGEST_UNIT):
            yield [root, *body[start:stop]]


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


def _body(outline: Outline, root: int, inner_roots: list[int]) -> list[int]:
    """Return the nodes below a root. A unit that is cut out leaves its root behind, so its definition is still seen."""
    nodes: list[int] = []
    start = root + 1
    for inner_root in inner_roots:
        nodes.extend(range(start, inner_root + 1))
        start = outline.ends[inner_root]
    nodes.extend(range(start, outline.ends[root]))
    return nodes


def equal_windows(length: int, longest: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the stop of the fewest equal stretches that cover a length."""
    count = math.ceil(length / longest)
    for number in range(count):
        yield length * number // count, length * (number + 1) // count
