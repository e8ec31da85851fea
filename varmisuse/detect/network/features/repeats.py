"""How often the candidate stands elsewhere in a place like the slot's, or next to the same variable.

Each occurrence gets a *key* that describes its place. The feature is the number of the candidate's other occurrences
whose key is the slot's. In this module, occurrences are taken in order of position.
"""

import numpy as np

from varmisuse.detect.network.batch import Batch, Flags
from varmisuse.detect.network.columns import Columns, scaled_log, with_default
from varmisuse.detect.network.hashing import MIX, Hashes
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import Use

_PREVIOUS, _NEXT = -1, 1


def repeats(batch: Batch) -> Columns:
    """Return columns of [pair]."""
    tally = _Tally(batch)
    narrow, wide = _places(batch)
    previous = tally.neighbour(_PREVIOUS)
    following = tally.neighbour(_NEXT)
    # Where a key names the previous variable, it is the next occurrence whose key gives the slot's variable away.
    counts = {
        "seen_in_narrow_place": tally.count(narrow),
        "seen_in_wide_place": tally.count(wide),
        "seen_after_same_variable": tally.count(previous, without=_NEXT),
        "seen_before_same_variable": tally.count(following, without=_PREVIOUS),
        "seen_in_place_after_same_variable": tally.count(narrow * MIX + previous, without=_NEXT),
    }
    columns: Columns = {}
    for name, count in counts.items():
        columns[name] = count > 0
        columns[f"log_{name}"] = scaled_log(count)
    return columns


def _places(batch: Batch) -> tuple[Hashes, Hashes]:
    """Return two keys of [occurrence] that hash the nodes around it, with all names of its own sort hidden."""
    narrow, wide = _hashed(batch, is_hidden=batch.full_use == Use.READ)
    for is_of_sort in (batch.is_attribute, batch.full_use == Use.TARGET):
        chosen = is_of_sort[batch.in_order]
        if chosen.any():
            own_narrow, own_wide = _hashed(batch, is_hidden=is_of_sort)
            narrow[chosen] = own_narrow[chosen]
            wide[chosen] = own_wide[chosen]
    return narrow, wide


def _hashed(batch: Batch, is_hidden: Flags) -> tuple[Hashes, Hashes]:
    hashes = batch.words["hash"]
    name = np.where(is_hidden, 0, hashes[batch.name])
    # [node]
    content = hashes[batch.type].astype(np.uint64) * MIX + name
    in_parent = content * MIX + hashes[batch.role] + batch.nodes["ordinal"]
    first_sibling = np.minimum(batch.parent + 1, batch.last)
    with_parent = in_parent * MIX + content[batch.parent]
    narrow = with_parent * MIX + content[first_sibling]
    # [occurrence]
    node = batch.in_order
    next_node = np.minimum(node + 1, batch.last[node])
    with_grandparent = narrow[node] * MIX + narrow[batch.parent[node]]
    wide = with_grandparent * MIX + content[next_node]
    return narrow[node], wide


class _Tally:
    """Counts occurrences in a table with a row for each key in each unit, and a column for each of its variables."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        # [occurrence]
        self._unit = batch.unit[batch.in_order]
        self._column = batch.variable[batch.in_order] - batch.first_variable[self._unit]
        # [pair]
        self._slot_occurrence = np.searchsorted(batch.in_order, batch.slots)[batch.slot]
        self._candidate_column = batch.candidate - batch.first_variable[self._unit[self._slot_occurrence]]

    def neighbour(self, step: int) -> Hashes:
        """Return a key of [occurrence]: the previous or the next occurrence's variable, from 1, or 0 for none."""
        own = np.arange(len(self._unit))
        other = np.clip(own + step, 0, len(own) - 1)
        exists = (other != own) & (self._unit[other] == self._unit)
        return np.where(exists, self._column[other] + 1, 0).astype(np.uint64)

    def count(self, key: Hashes, without: int = 0) -> Index:
        """Return [pair]: the candidate's occurrences that have the slot's key.

        The slot itself does not count, nor does the neighbour of the slot that `without` names.
        """
        key_in_unit = key * MIX + self._unit.astype(np.uint64)
        keys, row = np.unique(key_in_unit, return_inverse=True)
        widths = np.empty(len(keys), np.int64)  # [row]; the rows lie end to end
        widths[row] = self._batch.widths[self._unit]
        row_start = (np.cumsum(widths) - widths)[row]  # [occurrence]
        cell = row_start + self._column
        table = np.bincount(cell, minlength=widths.sum())

        wanted_cell = row_start[self._slot_occurrence] + self._candidate_column  # [pair]
        count: Index = table[wanted_cell] - self._batch.written
        if without:
            neighbour_cell = with_default(cell, -1)[self._slot_occurrence + without]
            is_neighbour_counted = neighbour_cell == wanted_cell
            count -= is_neighbour_counted
        return count
