"""Where the candidate's occurrences stand in the tree: in the slot's statement, around it, or in another branch."""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, scaled_log, with_default
from varmisuse.detect.network.features.usage import TYPICAL_LOG_DISTANCE


def structure(batch: Batch) -> Columns:
    """Return columns of [pair]."""
    # [occurrence], with defaults that fail every test below.
    statements = batch.statement[batch.occurrences]
    statement_of = with_default(statements, -1)
    statement_end = with_default(batch.end[statements], 0)
    block_end = with_default(batch.end[batch.parent[statements]], 0)
    parent_end = with_default(batch.end[batch.parent[batch.occurrences]], 0)

    # [pair]: where the slot is.
    node = batch.slots[batch.slot]
    statement = batch.statement[node]
    block = batch.parent[statement]
    block_owner = batch.parent[block]

    columns: Columns = {}
    first = np.where(batch.before >= 0, batch.first_occurrence[batch.candidate], -1)
    earlier = {"previous": batch.before, "last_write": batch.last_write, "first": first}
    for name, occurrence in earlier.items():
        columns[f"{name}_in_same_statement"] = statement_of[occurrence] == statement
        columns[f"{name}_in_open_statement"] = statement_end[occurrence] > node
        columns[f"{name}_in_open_block"] = block_end[occurrence] > node

    previous_node = node - batch.back
    next_node = node + batch.ahead
    columns["next_in_same_statement"] = statement_of[batch.after] == statement
    columns["next_within_statement"] = next_node < batch.end[statement]
    columns["next_within_block"] = next_node < batch.end[block]
    columns["previous_within_block_owner"] = previous_node > block_owner

    write_distance = np.abs(node - batch.occurrences[batch.last_write])
    log_write_distance = scaled_log(write_distance) - TYPICAL_LOG_DISTANCE
    columns["last_write_in_open_parent"] = parent_end[batch.last_write] > node
    columns["log_last_write_distance"] = np.where(batch.last_write >= 0, log_write_distance, 0)
    return columns
