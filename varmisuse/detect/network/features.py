"""Facts about each pair of a slot and a candidate that are cheap to compute and slow to learn.

None of them may depend on the variable that the slot holds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.syntax.tree.units import Origin, Use

PAIR_FEATURES = 72
MIX = np.uint64(0x9E3779B97F4A7C15)
_Columns = Iterator[NDArray[Any]]


def pair_features(batch: Batch) -> NDArray[np.float32]:
    """Return [feature, pair]."""
    features = np.empty((PAIR_FEATURES, len(batch.slot)), np.float32)
    columns = (*_usage(batch), *_structure(batch), *_repeats(batch), *_spelling(batch))
    for row, column in zip(features, columns, strict=True):
        row[:] = column
    return features


def _surroundings(batch: Batch) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Return two hashes of each node's place, a narrow and a wide one, with the names of variables hidden."""
    hashes = batch.words["hash"]
    kind, role = hashes[batch.type].astype(np.uint64), hashes[batch.role]
    blind = kind * MIX + np.where(batch.use == Use.READ, 0, hashes[batch.name])
    parent = batch.parent
    place = (blind * MIX + role + batch.nodes["ordinal"]) * MIX
    narrow = (place + blind[parent]) * MIX + blind[np.minimum(parent + 1, batch.last)]
    wide = (narrow * MIX + narrow[parent]) * MIX + blind[np.minimum(np.arange(len(kind)) + 1, batch.last)]
    return narrow, wide


def _log(counts: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(np.log1p(counts, dtype=np.float32) * np.float32(0.4))


def _usage(batch: Batch) -> _Columns:
    """How near and how often the candidate is read and written, on either side."""
    uses = batch.use[batch.occurrences]
    first = batch.first_occurrence[batch.candidate]
    resumes, stop = batch.split + batch.written, first + batch.counts[batch.candidate]
    for distance, occurrence in ((batch.back, batch.before), (batch.ahead, batch.after)):
        use = np.where(occurrence >= 0, uses[occurrence], 0)
        yield from (_log(distance) - 1.5, distance.astype(np.float32) ** -0.5)
        yield from (use == Use.READ, use == Use.WRITE, use == Use.MENTION)
    reads, writes = (np.append(0, np.cumsum(uses == use)) for use in (Use.READ, Use.WRITE))
    for count in (
        reads[batch.split] - reads[first],
        reads[stop] - reads[resumes],
        reads[batch.split] - reads[np.maximum(batch.last_write, first)],
        writes[batch.split] - writes[first],
        writes[stop] - writes[resumes],
        batch.variables["elsewhere"][batch.candidate],
    ):
        yield from (count == 0, _log(count))
    yield _log(batch.sizes)[batch.slot]
    origin = batch.variables["origin"][batch.candidate]
    yield from (origin == Origin.PARAMETER, origin == Origin.DEFINITION, batch.variables["captured"][batch.candidate])


def _structure(batch: Batch) -> _Columns:
    """Where the candidate's occurrences stand in the tree: in this statement, around it, or in another branch."""
    node = batch.slots[batch.slot]
    statement = batch.statement[node]
    statements = batch.statement[batch.occurrences]
    blocks = batch.parent[statements]
    first = np.where(batch.before >= 0, batch.first_occurrence[batch.candidate], -1)
    for occurrence in (batch.before, batch.last_write, first):
        yield np.append(statements, -1)[occurrence] == statement
        yield np.append(batch.end[statements], 0)[occurrence] > node
        yield np.append(batch.end[blocks], 0)[occurrence] > node
    block = batch.parent[statement]
    yield np.append(statements, -1)[batch.after] == statement
    yield node + batch.ahead < batch.end[statement]
    yield node + batch.ahead < batch.end[block]
    yield node - batch.back > batch.parent[block]
    yield np.append(batch.end[batch.parent[batch.occurrences]], 0)[batch.last_write] > node
    yield np.where(batch.last_write >= 0, _log(np.abs(node - batch.occurrences[batch.last_write])) - 1.5, 0)


def _repeats(batch: Batch) -> _Columns:
    """How often the candidate stands in a place like this one, or next to the same variable, elsewhere."""
    nodes = batch.in_order
    unit, variable = batch.unit[nodes], batch.variable[nodes]
    local = variable - batch.first_variable[unit]
    here = np.searchsorted(nodes, batch.slots)[batch.slot]
    column = batch.candidate - batch.first_variable[unit[here]]
    narrow, wide = (hashes[nodes] for hashes in _surroundings(batch))
    previous, following = (
        np.where(unit[other] == unit, local[other] + 1, 0).astype(np.uint64) * (other != np.arange(len(nodes)))
        for other in (np.clip(np.arange(len(nodes)) + step, 0, len(nodes) - 1) for step in (-1, 1))
    )
    # With each key, the neighbour whose own key holds the slot's variable and so must not be counted.
    for key, tainted in ((narrow, 0), (wide, 0), (previous, 1), (following, -1), (narrow * MIX + previous, 1)):
        _, members, group = np.unique(key * MIX + unit.astype(np.uint64), return_index=True, return_inverse=True)
        widths = batch.widths[unit[members]]
        row = (np.cumsum(widths) - widths)[group]
        cell, wanted = row + local, row[here] + column
        count = np.bincount(cell, minlength=widths.sum())[wanted] - batch.written
        if tainted:
            count -= np.append(cell, -1)[here + tainted] == wanted
        yield from (count > 0, _log(count))


def _spelling(batch: Batch) -> _Columns:
    """How much of the candidate's name the names around the slot share."""
    signatures = batch.words["signature"]
    slots, parent = batch.slots, batch.parent[batch.slots]
    root, last = batch.root[slots], batch.last[slots]
    of_node = signatures[batch.name]
    named = np.flatnonzero(of_node)
    nearby = np.append(named, [-1] * 3)[np.searchsorted(named, slots) + np.array([[-3], [-2], [-1], [1], [2]])]
    others = np.vstack([nearby, parent, batch.parent[parent], batch.statement[slots] + 1, root])
    usable = (others != slots) & (others >= root) & (others <= last)
    neighbours = np.vstack([of_node[np.minimum(others, last)] * usable, signatures[batch.hint[slots]]])
    own = signatures[batch.variable_name][batch.candidate]
    around = np.repeat(neighbours, batch.sizes, axis=1)
    yield from np.bitwise_count(around & own) / np.maximum(np.bitwise_count(own), 1).astype(np.float32)
    yield from around == own
    yield _log(np.bitwise_count(own))
