"""Choosing among suspects that cannot all be bugs. One wrong name makes its neighbours look odd too."""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.batch import Purpose
from varmisuse.detect.network.model import Model
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.suspects import Suspects
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import Unit, with_variable_at

MOST_CONTENDERS = 3
CONTENDER_MARGIN = 3.0  # the most that a contender's logit may trail the best one's
SWAP_MARGIN = 2.0  # the same, for the other half of a swap
FIT_WEIGHT = 0.2  # of the function's log-likelihood once repaired, against the ranker's logit


def merge_rivals(suspects: Suspects, logits: Floats) -> Index:
    """Return the rows that outlast their rivals, best first. Suspects are rivals if they share a variable."""
    units = suspects.unit.tolist()
    found = suspects.found.tolist()
    suggested = suspects.suggested.tolist()
    taken: set[tuple[int, int]] = set()
    kept = []
    for row in np.argsort(-logits, kind="stable").tolist():
        variables = {(units[row], found[row]), (units[row], suggested[row])}
        if taken.isdisjoint(variables):
            taken |= variables
            kept.append(row)
    return np.array(kept, np.int64)


def by_explanation(
    model: Model, unit: Unit, strings: Sequence[str], suspects: Suspects, logits: Floats, row: int
) -> list[int]:
    """Return a row and its close rivals, led by the one whose repair leaves the whole function most natural.

    Of two copied lines, either can be blamed. The right repair also makes the other line look right.
    """
    contenders = contenders_of(suspects, logits, row)
    if len(contenders) < 2:
        return [row]
    merits = logits[contenders] + FIT_WEIGHT * fits(model, unit, strings, suspects, contenders)
    return list(contenders[np.argsort(-merits, kind="stable")].tolist())


def other_half_of_swap(unit: Unit, suspects: Suspects, logits: Floats, row: int) -> int | None:
    """Return the row that wants the same two names the other way round in the same statement, if it is as sure."""
    is_reverse = (suspects.found == suspects.suggested[row]) & (suspects.suggested == suspects.found[row])
    is_close = logits > logits[row] - SWAP_MARGIN
    own = unit.nodes[suspects.node[row]]
    for other in np.flatnonzero((suspects.unit == suspects.unit[row]) & is_reverse & is_close).tolist():
        node = unit.nodes[suspects.node[other]]
        if (node["statement"], node["use"]) == (own["statement"], own["use"]):
            return int(other)
    return None


def contenders_of(suspects: Suspects, logits: Floats, row: int) -> Index:
    """Return the best few rows that would bring in the same variable, or exchange the same two."""
    found, suggested = suspects.found[row], suspects.suggested[row]
    is_reverse = (suspects.found == suggested) & (suspects.suggested == found)
    is_rival = (suspects.unit == suspects.unit[row]) & ((suspects.suggested == suggested) | is_reverse)
    is_close = (logits <= logits[row]) & (logits > logits[row] - CONTENDER_MARGIN)
    rows = np.flatnonzero(is_rival & is_close)
    return rows[np.argsort(-logits[rows], kind="stable")][:MOST_CONTENDERS]


def fits(model: Model, unit: Unit, strings: Sequence[str], suspects: Suspects, rows: Index) -> Floats:
    """Return [row]: the log-likelihood of all the names in the unit, with that row's repair made."""
    repaired = [with_variable_at(unit, suspects.node[row], suspects.suggested[row]) for row in rows]
    totals = np.zeros(len(rows), np.float32)
    for members, scores in model.score_units(repaired, strings, Purpose.TRAINING):
        unit_of_slot = scores.batch.unit[scores.batch.slots]
        totals[members] = np.bincount(unit_of_slot, scores.log_probability[scores.written], len(members))
    return totals
