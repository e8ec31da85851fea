"""The arrays that a detector takes, by name. Training and scanning both build them here.

An index one past the end of what it points into means "none". A *name* is numbered among the batch's distinct ones.
"""

import numpy as np

from varmisuse.detect.network.batch import Batch, Purpose
from varmisuse.detect.network.features import pair_features
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.runtime.lanes import Index, pack
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.values import paper_inputs
from varmisuse.syntax.tree.units import Origin, Use

# A node's place is one number, made of four digits with these bases.
_ORDINALS, _CLOSINGS, _USES, _ENDINGS = 4, 6, 4, 3
PLACES = _ORDINALS * _CLOSINGS * _USES * _ENDINGS
# The use that a node shows, by `Use`. An attribute shows none, since it depends on the name whether it shares a local.
_SHOWN_USES = np.array([Use.NONE, Use.READ, Use.WRITE, Use.MENTION, Use.WRITE, Use.NONE, Use.NONE])
GLANCE_MARGIN = 3.0  # a candidate whose logit trails by more at a glance is not looked at again
AROUND = 5  # the nodes around an occurrence that its dynamic embedding sees


def origin_rows(*, is_wide: bool) -> int:
    """Return how many values `origin` can take: no variable, or an origin inside or outside the unit."""
    return 1 + 2 * (len(Origin) if is_wide else Origin.OUTER)


def network_inputs(batch: Batch, settings: DetectorSettings) -> Inputs:
    """Return what the encoder and the objective need."""
    slot_root = batch.root[batch.slots]
    groups = (batch.name, batch.variable_name, batch.hint[batch.slots], batch.hint[slot_root])
    names, numbers = np.unique(np.concatenate(groups), return_inverse=True)
    group_ends = np.cumsum([len(group) for group in groups])
    node_name, variable_name, parameter_name, class_name = np.split(numbers, group_ends[:-1])
    function_name = node_name[slot_root]

    occurrence = batch.index_in(batch.occurrences)
    inputs = {
        "type": batch.rows_for("symbol", batch.type),  # [node]
        "occurrence_node": batch.occurrences,  # [occurrence]
        "occurrence": occurrence,  # [node]
        "name": node_name,  # [node]
        "variable_name": variable_name,  # [variable]
        "slot_node": batch.slots,  # [slot]
        "slot_context": np.stack([parameter_name, class_name, function_name], axis=1),  # [slot, 3]
    }
    if settings.encoder == "layered":
        inputs |= _layered_inputs(batch, names, node_name)
    else:
        inputs |= paper_inputs(batch, names, settings.anonymized)
    if settings.objective == "slots":
        inputs |= _slot_inputs(batch, occurrence)
        inputs["features"] = pair_features(batch, is_wide=settings.is_wide)  # [feature, pair]
    if settings.glance:
        inputs["written"] = np.flatnonzero(batch.written)  # [slot]: only to choose what gets a closer look
        inputs["margin"] = np.array([GLANCE_MARGIN if batch.purpose is Purpose.SCAN else np.inf], np.float32)
    return inputs


def _layered_inputs(batch: Batch, names: Index, node_name: Index) -> Inputs:
    variable_origin = 1 + batch.variables["origin"].astype(np.int64) * 2 + batch.variables["captured"]
    return {
        "pieces": batch.rows_for("pieces", names),  # [name, PIECES]
        "role": batch.rows_for("symbol", batch.role),  # [node]
        "place": _places(batch),  # [node]
        "blind_name": np.where(batch.can_be_slot, len(names), node_name),  # [node]
        "origin": np.append(variable_origin, 0)[batch.variable],  # [node]: variable -1 takes the 0
        "around": _around(batch),  # [occurrence, AROUND]
        **pack(batch.lengths).named("node"),
        **pack(batch.counts[batch.counts > 0]).named("variable"),
    }


def _around(batch: Batch) -> Index:
    """Return each occurrence's parent, grandparent and first sibling, and the two nodes after it."""
    node = batch.occurrences
    parent = batch.parent[node]
    around = np.stack([parent, batch.parent[parent], parent + 1, node + 1, node + 2], axis=1)
    is_in_unit = around <= batch.last[node, None]
    return np.where(is_in_unit, around, len(batch.nodes))


def _places(batch: Batch) -> Index:
    """Stand in for the closing brackets: how many subtrees end at each node, and which sibling it is."""
    depth = batch.nodes["depth"].astype(np.int64)
    next_depth = np.append(depth[1:], 0)
    closings = np.clip(depth + 1 - next_depth, 0, _CLOSINGS - 1)
    closings[batch.last] = _CLOSINGS - 1

    # 0 before the last sibling; then 1 for a leaf and 2 for a larger subtree.
    subtree_size = batch.end - np.arange(len(depth))
    is_last_sibling = batch.end == batch.end[batch.parent]
    ending = np.where(is_last_sibling, np.minimum(subtree_size, _ENDINGS - 1), 0)

    ordinal = np.minimum(batch.nodes["ordinal"], _ORDINALS - 1)
    place = ordinal * _CLOSINGS + closings
    place = place * _USES + _SHOWN_USES[batch.full_use]
    places: Index = place * _ENDINGS + ending
    return places


def _slot_inputs(batch: Batch, occurrence: Index) -> Inputs:
    slots = batch.slots
    no_occurrence = len(batch.occurrences)

    # A write's value is complete at the last node of its statement. It counts only if that comes before the slot.
    writes = np.flatnonzero(batch.use[batch.occurrences] == Use.WRITE)
    statement_end = batch.end[batch.statement[batch.occurrences]] - 1  # [occurrence]
    write_end = np.append(statement_end[writes], 0)  # never empty
    is_complete = (batch.last_write >= 0) & (statement_end[batch.last_write] < slots[batch.slot])  # [pair]
    return {
        "write_end": write_end,
        # Per slot
        "slot_left": slots - 1,
        "slot_right": np.where(slots < batch.last[slots], slots + 1, len(batch.nodes)),
        "slot_parent": batch.parent[slots],
        "slot_occurrence": occurrence[slots],
        # Per pair
        "slot": batch.slot,
        "candidate": batch.candidate,
        "before": np.where(batch.before >= 0, batch.before, no_occurrence),
        "after": np.where(batch.after >= 0, batch.after, no_occurrence),
        "write": np.where(is_complete, np.searchsorted(writes, batch.last_write), len(write_end)),
    }
