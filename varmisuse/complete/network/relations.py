"""How a slot relates to each earlier name, in ways that are cheap to compute and slow to learn.

Each relation is a small number for every [unit, slot, occurrence]. None depends on the slot's own name, or on
anything after it.
"""

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.sequences import Sequences
from varmisuse.detect.network.hashing import MIX
from varmisuse.runtime.lanes import Index

_MATCHES = (1, 2, 3, 5, 9)  # lengths of the runs of tokens that are compared
_DISTANCES = (4, 8, 16, 40, 100, 300, 1000)
_LEVELS = 4
_CONTEXTS = (len(_MATCHES) + 1) * 2**4
_PLACES = (len(_DISTANCES) + 1) * (_LEVELS + 2)
RELATIONS = _CONTEXTS + _PLACES + 8  # also the number that marks a name as not there yet
Codes = NDArray[np.uint8]


def earlier_names(batch: Sequences) -> Index:
    """Return [3, node]: the last name before each node, the one before that, and the last before its parent."""
    position = np.arange(len(batch.nodes))
    latest = np.maximum.accumulate(np.where(batch.nodes["name"] > 0, position, batch.root))
    previous = np.maximum(np.append(0, latest[:-1]), batch.root)
    return np.stack([previous, previous[previous], latest[batch.parent]])


def relations(batch: Sequences, names: Index) -> Codes:
    """Return [3, unit, slot, occurrence], given `earlier_names`. The three relations use different numbers."""
    codes = np.stack([_context(batch, names), _place(batch) + _CONTEXTS, _spelling(batch, names) + _CONTEXTS + _PLACES])
    np.copyto(codes[2], RELATIONS, where=~batch.is_earlier)
    return codes


def _agree(batch: Sequences, hashes: NDArray[np.uint64]) -> Codes:
    short = np.unique(hashes, return_inverse=True)[1].astype(np.int32)
    same: NDArray[np.bool_] = batch.at_slots(short) == batch.at_keys(short)
    return same.view(np.uint8)


def _context(batch: Sequences, names: Index) -> Codes:
    """How many tokens before the two agree, and whether the names, the callee and the syntax before them do."""
    kind, role, name = (
        batch.words["hash"][column].astype(np.uint64) for column in (batch.type, batch.role, batch.name)
    )
    position = np.arange(len(kind))
    code = np.zeros(batch.is_earlier.shape, np.uint8)
    run = shape = role
    for length in range(1, _MATCHES[-1] + 1):
        back = np.maximum(position - length, batch.root)
        run, shape = (run + kind[back] * MIX + name[back]) * MIX, (shape + kind[back]) * MIX
        if length in _MATCHES:
            code += _agree(batch, run)
    for hashes in (*name[names], shape):
        code += code + _agree(batch, hashes)
    return code


def _place(batch: Sequences) -> Codes:
    """How far back the name is, and how many of the blocks around the slot hold it too, with its line as the last."""
    here, there = batch.at_slots(batch.position), batch.at_keys(batch.position)
    code = np.zeros(batch.is_earlier.shape, np.uint8)
    for distance in _DISTANCES:
        code += there < here - distance
    code *= _LEVELS + 2
    depth, line = batch.nodes["depth"], batch.nodes["statement"]
    for level in range(_LEVELS):
        header = np.maximum.accumulate(np.where(depth == level, batch.statement, batch.root)) - batch.root
        code += there >= batch.at_slots(np.where(depth > level, header, line).astype(np.int16))
    code += there >= batch.at_slots(line)
    return code


def _spelling(batch: Sequences, names: Index) -> Codes:
    """Whether the name is the last before the slot, shares a piece with it, or shares one with the line's first."""
    signature, cell = batch.words["signature"][batch.name], batch.cell.astype(np.int32)
    # In `self.size = …` the name that matters is the third token.
    target = names[0][np.minimum(batch.statement + 3, np.arange(len(cell)))]
    code: Codes = (batch.at_slots(cell[names[0]]) == batch.at_keys(cell)).view(np.uint8)
    for other in (names[0], target):
        code += code + (np.bitwise_count(batch.at_slots(signature[other]) & batch.at_keys(signature)) > 1)
    return code
