"""From the network's scores to one explanation for each suspected bug."""

from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.detect.ranker.evidence import evidence
from varmisuse.detect.ranker.model import Ranker
from varmisuse.runtime.lanes import Index, ramp

MOST_PER_SLOT = 2
LEAST_PROBABILITY = 0.1


class Alarm(NamedTuple):
    """A read that may be wrong. `node` and `variable` are numbered within the batch's unit `unit`."""

    unit: int
    node: int
    variable: int
    logit: float


def suspects(scores: Scores) -> Index:
    """Return the pairs worth ranking: the best few candidates that beat the written variable."""
    pairs = np.flatnonzero((scores.log_odds > 0) & (scores.log_probability > np.log(LEAST_PROBABILITY)))
    slots = scores.batch.slot[pairs]
    pairs = pairs[np.lexsort((-scores.logits[pairs], slots))]
    return pairs[ramp(np.bincount(slots)) < MOST_PER_SLOT]


def alarms(scores: Scores, strings: list[str], ranker: Ranker | None) -> list[Alarm]:
    """Rank the suspects, by log-odds where there is no ranker, and merge rivals."""
    batch, pairs = scores.batch, suspects(scores)
    if not len(pairs):
        return []
    logits = ranker(evidence(scores, pairs, strings)) if ranker else scores.log_odds[pairs]
    nodes, suggested = batch.slots[batch.slot[pairs]], batch.candidate[pairs]
    units = batch.unit[nodes]
    node, variable = nodes - batch.root[nodes], suggested - batch.first_variable[units]
    return [
        Alarm(int(units[i]), int(node[i]), int(variable[i]), float(logits[i]))
        for i in without_rivals(logits, batch.variable[nodes], suggested)
    ]


def without_rivals(logits: Floats, found: Index, suggested: Index) -> list[int]:
    """Return the best of the suspects that share a variable: one wrong read makes its neighbours look odd too."""
    taken: set[int] = set()
    kept = []
    for i in np.argsort(-logits, kind="stable").tolist():
        variables = {int(found[i]), int(suggested[i])}
        if taken.isdisjoint(variables):
            taken |= variables
            kept.append(i)
    return kept
