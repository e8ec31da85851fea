"""The arrays that a detector takes, by name. Training and scanning both build them here.

An index one past the end of what it points into means "none".
"""

from __future__ import annotations  # naming `np.random` would import it

from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.features import pair_features
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.lanes import Index, one_per_lane, pack
from varmisuse.runtime.nodes import Nodes
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, NO_VALUE
from varmisuse.syntax.tree.units import Use

Inputs = dict[str, NDArray[Any]]
PLACES = 4 * 6 * 4 * 3  # the values of `_places`
ORIGINS = 1 + 3 * 2
AROUND = 5
PLACEHOLDERS = 1000  # K in section 5.1 of the paper


def network_inputs(batch: Batch, architecture: Architecture) -> Inputs:
    """Return what the architecture's encoder and objective need."""
    root = batch.root[batch.slots]
    wanted = (batch.name, batch.variable_name, batch.hint[batch.slots], batch.hint[root])
    names, numbers = np.unique(np.concatenate(wanted), return_inverse=True)
    name, variable_name, hint, owner = np.split(numbers, np.cumsum([len(part) for part in wanted[:-1]]))
    occurrence = batch.index_in(batch.occurrences)
    inputs = {
        "type": batch.words["symbol"][batch.type].astype(np.int64),
        "occurrence_node": batch.occurrences,
        "occurrence": occurrence,
        "name": name,
        "variable_name": variable_name,
        "slot_node": batch.slots,
        "slot_context": np.stack([hint, owner, name[root]], axis=1),
    }
    if architecture.encoder == "layered":
        inputs |= _layered(batch, names, name)
    else:
        inputs |= paper_inputs(batch, names, architecture.anonymized)
    return inputs | (_slots(batch, occurrence) if architecture.objective == "slots" else {})


def _layered(batch: Batch, names: Index, name: Index) -> Inputs:
    occurrences = batch.occurrences
    origin = np.append(1 + batch.variables["origin"].astype(np.int64) * 2 + batch.variables["captured"], 0)
    parent = batch.parent[occurrences]
    around = np.stack([parent, batch.parent[parent], parent + 1, occurrences + 1, occurrences + 2], axis=1)
    return {
        "pieces": batch.words["pieces"][names].astype(np.int64),
        "role": batch.words["symbol"][batch.role].astype(np.int64),
        "place": _places(batch),
        "blind_name": np.where(batch.use == Use.READ, len(names), name),
        "origin": origin[batch.variable],
        "around": np.where(around <= batch.last[occurrences, None], around, len(batch.nodes)),
        **pack(batch.lengths).named("node"),
        **pack(batch.counts[batch.counts > 0]).named("variable"),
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


def paper_inputs(batch: Nodes, names: Index, anonymized: bool) -> Inputs:
    """Return what the paper encoder needs. A cell holds its value's embedding."""
    values = batch.words["value"]
    first, cell = batch.cells
    value = values[batch.name[first]].astype(np.int64)
    if anonymized:
        # Placeholders are numbered in order of appearance, so no trace of a name is left.
        rank = np.argsort(np.argsort(first))
        placeholder = (rank - rank[cell[batch.root[first]]]) % PLACEHOLDERS
        value = np.where(value == NO_VALUE, NO_VALUE, FIRST_KNOWN_VALUE + placeholder)
    return {
        "use": np.where(batch.use == Use.MENTION, 0, batch.use).astype(np.int64),
        "cell": np.append(cell, len(first)),  # padding has a cell of its own
        "cell_value": np.append(value, NO_VALUE),
        "name_value": values[names].astype(np.int64),
        **one_per_lane(batch.lengths).named("node"),
    }


def shuffle_placeholders(cell_value: Index, random: np.random.Generator) -> None:
    """Give anonymized values a random choice of placeholders, in place."""
    named = cell_value >= FIRST_KNOWN_VALUE
    cell_value[named] = FIRST_KNOWN_VALUE + random.permutation(PLACEHOLDERS)[cell_value[named] - FIRST_KNOWN_VALUE]


def _slots(batch: Batch, occurrence: Index) -> Inputs:
    occurrences, slots = batch.occurrences, batch.slots
    # The node at which a write's value is complete, if that comes before the slot.
    last_write = batch.last_write
    writes = np.flatnonzero(batch.use[occurrences] == Use.WRITE)
    complete = batch.end[batch.statement[occurrences]] - 1
    is_complete = (last_write >= 0) & (complete[last_write] < slots[batch.slot])
    return {
        "write_end": np.append(complete[writes], 0),
        # Per slot
        "slot_left": slots - 1,
        "slot_right": np.where(slots < batch.last[slots], slots + 1, len(batch.nodes)),
        "slot_parent": batch.parent[slots],
        "slot_occurrence": occurrence[slots],
        # Per pair
        "slot": batch.slot,
        "candidate": batch.candidate,
        "before": np.where(batch.before >= 0, batch.before, len(occurrences)),
        "after": np.where(batch.after >= 0, batch.after, len(occurrences)),
        "write": np.where(is_complete, np.searchsorted(writes, last_write), len(writes) + 1),
        "features": pair_features(batch),
    }
