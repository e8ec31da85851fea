"""Ranking the names that fit a cursor, by the network's chances and by what the rest of the file says."""

from collections.abc import Mapping
from heapq import nsmallest
from typing import NamedTuple

from varmisuse.complete.cursor import Cursor

# Chosen for top-1 accuracy on repositories outside the benchmark.
OUT_OF_SCOPE = 0.001  # multiplies the chance of a name that the cursor cannot see
OTHER_CASE = 0.03  # multiplies that of a name that fits the typed letters only if case is ignored
LATER_SHARE = 0.3  # of the chance of an unknown name, which the names defined later divide among them
LATER_BOOST = 10  # multiplies what chance such a name has as a common word


class Suggestion(NamedTuple):
    """A name for the cursor."""

    text: str
    probability: float  # its share of all the names that could be offered


def ranked(chances: Mapping[str, float], cursor: Cursor, top: int) -> list[Suggestion]:
    """Return the names that go on from the typed letters, best first."""
    weights = _fitting(_with_later_names(chances, cursor), cursor)
    for name in cursor.surroundings.out_of_scope & weights.keys():
        weights[name] *= OUT_OF_SCOPE
    total = sum(weights.values())
    best = nsmallest(top, [(-weight, name) for name, weight in weights.items()])
    return [Suggestion(name, weights[name] / total if total else 1 / len(weights)) for _, name in best]


def _with_later_names(chances: Mapping[str, float], cursor: Cursor) -> Mapping[str, float]:
    """Add the names that the network has not met, because they are defined after the cursor."""
    unmet = [name for name in cursor.surroundings.defined_later if name not in cursor.tokens.strings]
    if not unmet:
        return chances
    unknown_chance = max(1 - sum(chances.values()), 0)
    share_of_each = LATER_SHARE * unknown_chance / len(unmet)
    widened = dict(chances)
    for name in unmet:
        widened[name] = LATER_BOOST * chances.get(name, 0) + share_of_each
    return widened


def _fitting(chances: Mapping[str, float], cursor: Cursor) -> dict[str, float]:
    """Return the names that could be meant by the typed letters, with their weights."""
    typed = cursor.typed
    folded = typed.casefold()
    weights = {}
    for name, chance in chances.items():
        if name.casefold().startswith(folded) and name not in cursor.reserved and _is_name(name):
            weights[name] = chance if name.startswith(typed) else chance * OTHER_CASE
    return weights


def _is_name(word: str) -> bool:
    return word.isidentifier() or word.removeprefix("#").replace("$", "_").isidentifier()
