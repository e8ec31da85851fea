"""How a slot relates to each earlier name, in ways that are cheap to compute and slow to learn.

Each relation is a small number for every [unit, slot, occurrence]. None depends on the slot's own name, or on
anything after it. In training these arrays are large, so they hold bytes and are changed in place.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.sequences import Sequences
from varmisuse.detect.network.hashing import MIX
from varmisuse.runtime.lanes import Index

_MATCHES = (1, 2, 3, 5, 9)  # lengths of the runs of tokens that are compared
_DISTANCES = (4, 8, 16, 40, 100, 300, 1000)
_BLOCKS = 4  # levels of indentation that are told apart

# How many numbers each of the three relations has.
_CONTEXTS = (len(_MATCHES) + 1) * 2**4
_PLACES = (len(_DISTANCES) + 1) * (_BLOCKS + 2)
_SPELLINGS = 2**3
RELATIONS = _CONTEXTS + _PLACES + _SPELLINGS  # also the number that marks a name as not there yet

Codes = NDArray[np.uint8]


class EarlierNames(NamedTuple):
    """Per node, three nodes with a name. The unit's first node stands in where there is none."""

    last: Index
    second_last: Index
    at_parent: Index  # the last one up to its parent: for an argument, the callee


def earlier_names(batch: Sequences) -> EarlierNames:
    """Find the names that precede each node."""
    node = np.arange(len(batch.nodes))
    up_to_here = np.maximum.accumulate(np.where(batch.nodes["name"] > 0, node, batch.root))
    last = np.maximum(np.append(0, up_to_here[:-1]), batch.root)
    return EarlierNames(last, last[last], up_to_here[batch.parent])


def relations(batch: Sequences, earlier: EarlierNames) -> Codes:
    """Return [3, unit, slot, occurrence]. The three relations use different numbers."""
    context = _context(batch, earlier)
    place = _place(batch)
    place += _CONTEXTS
    spelling = _spelling(batch, earlier)
    spelling += _CONTEXTS + _PLACES
    np.copyto(spelling, RELATIONS, where=~batch.is_earlier)
    return np.stack([context, place, spelling])


def _agree(batch: Sequences, hashes: NDArray[np.uint64]) -> Codes:
    """Return 1 where a slot and an occurrence have the same hash, which is per node."""
    _, numbers = np.unique(hashes, return_inverse=True)
    short = numbers.astype(np.int32)
    same: NDArray[np.bool_] = batch.at_slots(short) == batch.at_keys(short)
    return same.view(np.uint8)


def _append_bit(code: Codes, bit: Codes) -> None:
    code += code
    code += bit


def _context(batch: Sequences, earlier: EarlierNames) -> Codes:
    """How many tokens before the two agree, and whether the names, the callee and the syntax before them do."""
    hashes = batch.words["hash"]
    token_type = hashes[batch.type].astype(np.uint64)
    name = hashes[batch.name].astype(np.uint64)
    node = np.arange(len(batch.nodes))

    # Per node, hashes of the tokens before it, with and without their names. Both start from its own indentation.
    run = hashes[batch.role].astype(np.uint64)
    syntax = run
    code = np.zeros(batch.is_earlier.shape, np.uint8)
    for length in range(1, _MATCHES[-1] + 1):
        back = np.maximum(node - length, batch.root)
        run = (run + token_type[back] * MIX + name[back]) * MIX
        syntax = (syntax + token_type[back]) * MIX
        if length in _MATCHES:
            code += _agree(batch, run)

    for other in earlier:
        _append_bit(code, _agree(batch, name[other]))
    _append_bit(code, _agree(batch, syntax))
    return code


def _place(batch: Sequences) -> Codes:
    """How far back the name is, and how many of the blocks around the slot hold it too, with its line as the last."""
    here = batch.at_slots(batch.position)
    there = batch.at_keys(batch.position)
    code = np.zeros(batch.is_earlier.shape, np.uint8)
    for distance in _DISTANCES:
        code += there < here - distance

    code *= _BLOCKS + 2
    depth = batch.nodes["depth"]
    line_start = batch.nodes["statement"]  # [node]: a position, as the next two are
    for level in range(_BLOCKS):
        header = np.maximum.accumulate(np.where(depth == level, batch.statement, batch.root)) - batch.root
        block_start = np.where(depth > level, header, line_start).astype(np.int16)
        code += there >= batch.at_slots(block_start)
    code += there >= batch.at_slots(line_start)
    return code


def _spelling(batch: Sequences, earlier: EarlierNames) -> Codes:
    """Whether the name is the last before the slot, shares a piece with it, or shares one with the line's first."""
    cell = batch.cell.astype(np.int32)
    is_last_name = batch.at_slots(cell[earlier.last]) == batch.at_keys(cell)
    code: Codes = is_last_name.view(np.uint8)

    # In `self.size = …` the name that matters is the third token.
    after_third_token = np.minimum(batch.statement + 3, np.arange(len(cell)))
    target = earlier.last[after_third_token]
    signature = batch.words["signature"][batch.name]
    for other in (earlier.last, target):
        shared_bits = np.bitwise_count(batch.at_slots(signature[other]) & batch.at_keys(signature))
        shares_a_piece = shared_bits > 1
        _append_bit(code, shares_a_piece.view(np.uint8))
    return code
