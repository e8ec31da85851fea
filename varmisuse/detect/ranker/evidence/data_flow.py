"""Whether one of a suspect's variables was computed from the other, is its alias, or stands beside it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, running_count
from varmisuse.detect.ranker.evidence.sides import Side, Sides
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import Origin, Use


class _Reads:
    """Tells whether variables are read in stretches of nodes."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._count = running_count(batch.use[batch.occurrences] == Use.READ)

    def between(self, variable: Index, start: Index, stop: Index) -> NDArray[np.bool_]:
        """Return whether each variable is read at or after its `start`, and before its `stop`."""
        before_start = self._count[self._batch.first_from(variable, start)]
        before_stop = self._count[self._batch.first_from(variable, stop)]
        return before_stop > before_start


def data_flow(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    reads = _Reads(batch)
    columns = _two_writes(batch, sides) | _side_by_side(batch, sides)
    for side_name, own, other in (("suggested", sides.suggested, sides.found), ("found", sides.found, sides.suggested)):
        own_columns = _derivation(batch, reads, sides.node, own, other) | _around_slot(batch, reads, sides.node, own)
        own_columns |= _value(batch, sides.node, own, strings)
        for name, column in own_columns.items():
            columns[f"{side_name}_{name}"] = column
    return columns


def _last_write_node(batch: Batch, side: Side) -> Index:
    """Return the node that last wrote the variable before the slot, or -1."""
    occurrence = batch.last_write[side.pair]
    return np.where(occurrence >= 0, batch.occurrences[occurrence], -1)


def _derivation(batch: Batch, reads: _Reads, node: Index, own: Side, other: Side) -> Columns:
    """What the statement that last wrote `own` reads, from the write to its end or to the slot."""
    write = _last_write_node(batch, own)
    was_written = write >= 0
    write = np.where(was_written, write, node)  # any valid node will do where there is none
    statement = batch.statement[write]
    is_assigned = was_written & (statement != batch.root[node])  # and not a parameter
    statement_end = batch.end[statement]
    stop = np.minimum(statement_end, node)

    is_derived = is_assigned & reads.between(other.variable, write, stop)
    value = np.minimum(write + 1, batch.last[node])
    value_is_other = batch.variable[value] == other.variable
    size = np.maximum(stop - write, 0)
    return {
        "is_derived": is_derived,
        "is_being_derived": is_derived & (statement_end > node),
        "is_alias": is_derived & value_is_other,
        "log_derivation_size": is_derived * np.log1p(size),
        "is_updated": is_assigned & reads.between(own.variable, write, stop),
    }


def _value(batch: Batch, node: Index, own: Side, strings: Sequence[str]) -> Columns:
    """Whether the variable has its value from the head of a loop, or has none yet."""
    write = _last_write_node(batch, own)
    statement = batch.statement[write]
    is_loop = np.array([strings[kind].startswith("for_") for kind in batch.type[statement].tolist()])
    is_of_loop = is_loop & (write >= 0)
    is_open = batch.end[statement] > node

    variables = batch.variables[own.variable]
    is_plain_local = (variables["origin"] == Origin.LOCAL) & (variables["captured"] == 0)
    is_first_write = batch.last_write[own.pair] == batch.first_occurrence[own.variable]
    is_own_value = is_first_write & (batch.end[batch.parent[write]] > node) & ~is_loop
    is_in_one_scope = batch.nodes["scope"][node] == 0  # and not in a nested function, which may run later
    is_read = batch.full_use[node] == Use.READ
    return {
        "is_of_ended_loop": is_of_loop & ~is_open,
        "is_of_open_loop": is_of_loop & is_open,
        "has_no_value_yet": is_read & is_plain_local & is_in_one_scope & ((write < 0) | is_own_value),
    }


def _around_slot(batch: Batch, reads: _Reads, node: Index, own: Side) -> Columns:
    """Whether the variable is read in the slot's statement, or in the head of the one that holds its block."""
    statement = batch.statement[node]
    block = batch.parent[statement]
    guard = batch.statement[batch.parent[block]] + 1  # the condition of an `if`, say
    guard_end = batch.end[np.minimum(guard, node)]
    is_read_before = reads.between(own.variable, statement, node)
    is_read_after = reads.between(own.variable, node + 1, batch.end[statement])
    return {
        "is_read_in_guard": reads.between(own.variable, guard, np.minimum(guard_end, node)),
        "is_read_in_statement": is_read_before | is_read_after,
    }


def _two_writes(batch: Batch, sides: Sides) -> Columns:
    """Whether the two variables were last written together."""
    suggested = _last_write_node(batch, sides.suggested)
    found = _last_write_node(batch, sides.found)
    both = (suggested >= 0) & (found >= 0)
    return {
        "suggested_is_written_later": suggested > found,
        "log_distance_between_writes": both * np.log1p(np.abs(suggested - found)),
        "writes_share_parent": both & (batch.parent[suggested] == batch.parent[found]),
        "writes_share_statement": both & (batch.statement[suggested] == batch.statement[found]),
    }


def _side_by_side(batch: Batch, sides: Sides) -> Columns:
    """Whether the two follow each other under one parent anywhere, as in `a == b` and `f(a, b)`."""
    width = len(batch.variables)
    left = batch.in_order[:-1]
    right = batch.in_order[1:]
    are_siblings = batch.parent[left] == batch.parent[right]
    couples = set((batch.variable[left] * width + batch.variable[right])[are_siblings].tolist())

    def stands_before(first: Side, second: Side) -> NDArray[np.bool_]:
        wanted = first.variable * width + second.variable
        return np.array([couple in couples for couple in wanted.tolist()])

    return {
        "found_stands_before_suggested": stands_before(sides.found, sides.suggested),
        "suggested_stands_before_found": stands_before(sides.suggested, sides.found),
    }
