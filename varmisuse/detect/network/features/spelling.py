"""How much of the candidate's name the names around the slot share.

A name's *signature* has two bits set for each of its pieces, so the bits that two names share measure their overlap.
"""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, scaled_log
from varmisuse.detect.network.feature_names import NEIGHBOURS
from varmisuse.detect.network.hashing import Hashes

# Among the nodes that have a name, from the slot: the first five of NEIGHBOURS.
_STEPS = np.array([[-3], [-2], [-1], [1], [2]])


def spelling(batch: Batch) -> Columns:
    """Return columns of [pair]."""
    signatures = batch.words["signature"]
    own = signatures[batch.variable_name][batch.candidate]  # [pair]
    own_bits = np.bitwise_count(own)
    whole = np.maximum(own_bits, 1).astype(np.float32)

    columns: Columns = {"log_name_size": scaled_log(own_bits)}
    for neighbour, by_slot in zip(NEIGHBOURS, _neighbours(batch), strict=True):
        theirs = by_slot.repeat(batch.sizes)  # [pair]
        columns[f"overlaps_{neighbour}"] = np.bitwise_count(theirs & own) / whole
        columns[f"spelled_as_{neighbour}"] = theirs == own
    return columns


def _neighbours(batch: Batch) -> Hashes:
    """Return the signatures of [neighbour, slot], in the order of NEIGHBOURS. One that does not exist has 0."""
    signatures = batch.words["signature"]
    signature_of_node = signatures[batch.name]
    slots = batch.slots
    root = batch.root[slots]
    last = batch.last[slots]

    named = np.flatnonzero(signature_of_node)
    padded = np.append(named, [-1] * 3)  # a step past either end finds these
    nearby = padded[np.searchsorted(named, slots) + _STEPS]
    parent = batch.parent[slots]
    grandparent = batch.parent[parent]
    statement_start = batch.statement[slots] + 1
    nodes = np.vstack([nearby, parent, grandparent, statement_start, root])

    exists = (nodes != slots) & (nodes >= root) & (nodes <= last)
    of_nodes = signature_of_node[np.minimum(nodes, last)] * exists
    of_hint = signatures[batch.hint[slots]]
    return np.vstack([of_nodes, of_hint])
