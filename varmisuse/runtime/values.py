"""The inputs of the paper encoder, which embeds whole values. Detectors and completion models both use it."""

from __future__ import annotations  # naming `np.random` would import it

import numpy as np

from varmisuse.runtime.lanes import Index, one_per_lane
from varmisuse.runtime.nodes import Inputs, Nodes
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, NO_VALUE
from varmisuse.syntax.tree.units import Use

PLACEHOLDERS = 1000  # K in section 5.1 of the paper


def paper_inputs(batch: Nodes, names: Index, anonymized: bool) -> Inputs:
    """`names` are the batch's distinct names."""
    cells = batch.cells
    cell_value = batch.rows_for("value", batch.name[cells.first_node])
    if anonymized:
        cell_value = np.where(cell_value == NO_VALUE, NO_VALUE, FIRST_KNOWN_VALUE + _placeholders(batch))
    use = np.where(batch.use == Use.MENTION, Use.NONE, batch.use)
    return {
        "use": use.astype(np.int64),  # [node]
        "cell": np.append(cells.of_node, len(cell_value)),  # [node + 1]: padding has a cell of its own
        "cell_value": np.append(cell_value, NO_VALUE),  # [cell + 1]
        "name_value": batch.rows_for("value", names),  # [name]
        **one_per_lane(batch.lengths).named("node"),
    }


def shuffle_placeholders(cell_value: Index, random: np.random.Generator) -> None:
    """Give anonymized values a random choice of placeholders, in place."""
    is_named = cell_value >= FIRST_KNOWN_VALUE
    placeholders = cell_value[is_named] - FIRST_KNOWN_VALUE
    cell_value[is_named] = FIRST_KNOWN_VALUE + random.permutation(PLACEHOLDERS)[placeholders]


def _placeholders(batch: Nodes) -> Index:
    """Number each unit's cells in order of appearance, so that no trace of a name is left."""
    cells = batch.cells
    rank = np.argsort(np.argsort(cells.first_node))  # [cell], through the whole batch
    cell_of_root = cells.of_node[batch.root[cells.first_node]]
    rank_in_unit: Index = rank - rank[cell_of_root]
    return rank_in_unit % PLACEHOLDERS
