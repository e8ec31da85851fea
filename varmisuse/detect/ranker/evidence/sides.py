"""Where a batch's suspects stand, and their two variables. Every array here is [suspect], numbered as in the batch."""

from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.scores import Scores
from varmisuse.runtime.lanes import Index


class Side(NamedTuple):
    """One of a suspect's two variables."""

    pair: Index
    variable: Index


class Sides(NamedTuple):
    """The variable that each suspect reads, and the one that the network prefers."""

    slot: Index
    node: Index
    unit: Index
    found: Side
    suggested: Side


def sides_of(scores: Scores, pairs: Index) -> Sides:
    """Look up the suspects, given the pair of each one's suggested variable."""
    batch = scores.batch
    slot = batch.slot[pairs]
    node = batch.slots[slot]
    written = scores.written[slot]
    found = Side(written, batch.candidate[written])
    suggested = Side(pairs, batch.candidate[pairs])
    return Sides(slot, node, batch.unit[node], found, suggested)


def lineage(batch: Batch, node: Index, length: int) -> Index:
    """Return [length, suspect]: each node, its parent, and so on up. A unit's root is its own parent."""
    chain = [node]
    for _ in range(length - 1):
        chain.append(batch.parent[chain[-1]])
    return np.stack(chain)
