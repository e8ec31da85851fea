"""Whether the expression around a suspect stands elsewhere in its unit too, as written or as repaired.

A subtree's hash is the sum of its nodes' hashes, the k-th of them multiplied by MIX to the power of k. A subtree is a
stretch of nodes, so that sum is the difference of two running sums, scaled back to start at the power of 0.
"""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.network.hashing import MIX, MIX_INVERSE, Hashes
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.runtime.lanes import Index


def repetition(batch: Batch, sides: Sides) -> Columns:
    """Return columns of [suspect]."""
    hashes = batch.words["hash"]
    # [node]
    name_hash = hashes[batch.name].astype(np.uint64)
    type_hash = hashes[batch.type].astype(np.uint64)
    node_hash = (type_hash << 32) + name_hash
    powers = np.cumprod(np.full(len(node_hash), MIX))
    inverse_powers = np.cumprod(np.full(len(node_hash), MIX_INVERSE))
    running_sum = np.append(np.uint64(0), np.cumsum(node_hash * powers))
    over_subtree = running_sum[batch.end] - running_sum[:-1]
    subtree_hash = over_subtree * inverse_powers + batch.unit.astype(np.uint64)  # no two units share one
    all_hashes = np.sort(subtree_hash)

    # [suspect]
    node = sides.node
    suggested_hash = hashes[batch.variable_name[sides.suggested.variable]].astype(np.uint64)
    change_of_sum = (suggested_hash - name_hash[node]) * powers[node]
    parent = batch.parent[node]
    ancestors = {"parent": parent, "grandparent": batch.parent[parent], "statement": batch.statement[node]}
    columns: Columns = {}
    for name, ancestor in ancestors.items():
        as_written = subtree_hash[ancestor]
        as_repaired = as_written + change_of_sum * inverse_powers[ancestor]
        columns[f"log_copies_of_{name}"] = np.log1p(_copies(as_written, all_hashes))
        columns[f"log_copies_of_repaired_{name}"] = np.log1p(_copies(as_repaired, all_hashes))
        columns[f"log_size_of_{name}"] = np.log(batch.end[ancestor] - ancestor)
    return columns


def _copies(wanted: Hashes, sorted_hashes: Hashes) -> Index:
    return np.searchsorted(sorted_hashes, wanted, "right") - np.searchsorted(sorted_hashes, wanted, "left")
