"""Ranking the names that fit a cursor, by the network's chances and by what the rest of the file says."""

from collections.abc import Mapping
from heapq import nlargest
from itertools import filterfalse
from operator import attrgetter
from typing import NamedTuple

from varmisuse.complete.cursor import Cursor

# The factors were chosen on repositories outside the benchmark.
OUT_OF_SCOPE = 0.001  # multiplies the chance of a name that the cursor cannot see
MOST_OUT_OF_SCOPE = 0.05  # the probability of all such names together, however little else fits the typed letters
OTHER_CASE = 0.01  # multiplies the chance of a name that fits the typed letters only if case is ignored
LATER_SHARE = 0.3  # of the chance of an unknown name, which the names defined later divide among them
LATER_BOOST = 10  # multiplies what chance such a name has as a common word


class Suggestion(NamedTuple):
    """A name for the cursor."""

    text: str
    probability: float  # its share of all the names that could be offered


def ranked(chances: Mapping[str, float], cursor: Cursor, top: int) -> list[Suggestion]:
    """Return the names that go on from the typed letters, best first."""
    weights = _fitting(_with_later_names(chances, cursor), cursor)
    hidden = {name: weights.pop(name) for name in sorted(cursor.surroundings.out_of_scope & weights.keys())}

    visible_total = sum(weights.values())
    hidden_total = OUT_OF_SCOPE * sum(hidden.values())
    hidden_share = min(hidden_total / (visible_total + hidden_total), MOST_OUT_OF_SCOPE) if hidden_total else 0
    suggestions = [*_best(weights, 1 - hidden_share, top), *_best(hidden, hidden_share, top)]
    return nlargest(top, suggestions, key=attrgetter("probability"))


def _best(weights: Mapping[str, float], share: float, top: int) -> list[Suggestion]:
    """Divide a share of the probability among names, by their weights, and return the first few."""
    total = sum(weights.values())
    names = nlargest(top, weights, key=weights.__getitem__)
    if not total:
        return [Suggestion(name, share / len(weights)) for name in names]
    return [Suggestion(name, share * weights[name] / total) for name in names]


def _with_later_names(chances: Mapping[str, float], cursor: Cursor) -> Mapping[str, float]:
    """Add the names that the network has not met, because they are defined after the cursor."""
    unmet = sorted(name for name in cursor.surroundings.defined_later if name not in cursor.tokens.strings)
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
    weights = _starting_with(cursor.typed, chances) if cursor.typed else dict(chances)
    # There are some ten thousand words, so only the odd ones are looked at one by one.
    odd_words = filterfalse(str.isidentifier, weights)
    no_names = [word for word in odd_words if not word.removeprefix("#").replace("$", "_").isidentifier()]
    for word in (*no_names, *cursor.reserved):
        weights.pop(word, None)
    return weights


def _starting_with(typed: str, chances: Mapping[str, float]) -> dict[str, float]:
    folded = typed.casefold()
    weights = {}
    for name, chance in chances.items():
        if name.casefold().startswith(folded):
            weights[name] = chance if name.startswith(typed) else chance * OTHER_CASE
    return weights
