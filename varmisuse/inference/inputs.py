"""The arrays that a network takes, by name. Training and scanning both build them here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.inference.batch import Batch
from varmisuse.inference.features import last_writes, pair_features
from varmisuse.inference.lanes import Index, pack
from varmisuse.syntax.units import Use

Inputs = dict[str, NDArray[Any]]
PLACES = 4 * 6 * 4 * 3  # the values of `_places`
ORIGINS = 1 + 3 * 2
AROUND = 5


def network_inputs(batch: Batch) -> Inputs:
    """Return the inputs. An index one past the end of what it points into means "none"."""
    occurrences, slots = batch.occurrences, batch.slots
    symbols = batch.words["symbol"]
    root = batch.root[slots]
    wanted = (batch.name, batch.variable_name, batch.hint[slots], batch.hint[root])
    names, numbers = np.unique(np.concatenate(wanted), return_inverse=True)
    name, variable_name, hint, owner = np.split(numbers, np.cumsum([len(part) for part in wanted[:-1]]))

    occurrence = np.full(len(batch.nodes), len(occurrences))
    occurrence[occurrences] = np.arange(len(occurrences))
    origin = np.append(1 + batch.variables["origin"] * 2 + batch.variables["captured"], 0).astype(np.int64)
    parent = batch.parent[occurrences]
    around = np.stack([parent, batch.parent[parent], parent + 1, occurrences + 1, occurrences + 2], axis=1)

    # The node at which a write's value is complete, if that comes before the slot.
    last_write = last_writes(batch)
    writes = np.flatnonzero(batch.use[occurrences] == Use.WRITE)
    complete = batch.end[batch.statement[occurrences]] - 1
    is_complete = (last_write >= 0) & (complete[last_write] < slots[batch.slot])

    node_lanes, variable_lanes = pack(batch.lengths), pack(batch.counts[batch.counts > 0])
    return {
        "pieces": batch.words["pieces"][names].astype(np.int64),
        # Per node
        "type": symbols[batch.type].astype(np.int64),
        "role": symbols[batch.role].astype(np.int64),
        "place": _places(batch),
        "name": name,
        "blind_name": np.where(batch.use == Use.READ, len(names), name),
        "origin": origin[batch.variable],
        "occurrence": occurrence,
        **{f"node_{key}": value for key, value in node_lanes._asdict().items()},
        # Per occurrence
        "occurrence_node": occurrences,
        "around": np.where(around <= batch.last[occurrences, None], around, len(batch.nodes)),
        **{f"variable_{key}": value for key, value in variable_lanes._asdict().items()},
        "variable_name": variable_name,
        "write_end": np.append(complete[writes], 0),
        # Per slot
        "slot_left": slots - 1,
        "slot_right": np.where(slots < batch.last[slots], slots + 1, len(batch.nodes)),
        "slot_parent": batch.parent[slots],
        "slot_occurrence": occurrence[slots],
        "slot_context": np.stack([hint, owner, name[root]], axis=1),
        # Per pair
        "slot": batch.slot,
        "candidate": batch.candidate,
        "before": np.where(batch.before >= 0, batch.before, len(occurrences)),
        "after": np.where(batch.after >= 0, batch.after, len(occurrences)),
        "write": np.where(is_complete, np.searchsorted(writes, last_write), len(writes) + 1),
        "features": pair_features(batch, last_write),
    }


def _places(batch: Batch) -> Index:
    """Stand in for the closing brackets: how many subtrees end at each node, and which sibling it is."""
    depth = batch.nodes["depth"].astype(np.int64)
    closes = np.clip(depth + 1 - np.append(depth[1:], 0), 0, 5)
    closes[batch.last] = 5
    size = np.minimum(batch.end - np.arange(len(depth)), 2) - 1
    is_last = batch.end == batch.end[batch.parent]
    shape = np.where(is_last, size + 1, 0)
    places: Index = ((np.minimum(batch.nodes["ordinal"], 3) * 6 + closes) * 4 + batch.use) * 3 + shape
    return places
