"""Packing sequences of any lengths into one rectangle, so that a fused LSTM reads almost no padding.

Sequences follow each other along a lane, longest first, with one empty step between them that resets the LSTM.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_LANES = 32
Index = NDArray[np.int64]


class Lanes(NamedTuple):
    """Items are numbered through all sequences. The number after the last stands for an empty step."""

    forward: Index  # [steps, lanes]: the item read at each step
    backward: Index  # the same, with each sequence reversed in place
    forward_step: Index  # [items]: where each item is in the flattened rectangle
    backward_step: Index

    def named(self, prefix: str) -> dict[str, Index]:
        """Return the arrays as a network's inputs."""
        return {f"{prefix}_{name}": array for name, array in self._asdict().items()}


def ramp(lengths: Index) -> Index:
    """Count from 0 within each of several runs: lengths 2, 3 give 0, 1, 0, 1, 2."""
    starts = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) - np.repeat(starts, lengths)


def pack(lengths: Index) -> Lanes:
    """Lay out sequences, none of them empty."""
    order = np.argsort(-lengths, kind="stable")
    filled = [0, *np.cumsum(lengths[order] + 1).tolist()]
    room = max(filled[1], -(-filled[-1] // MOST_LANES))
    lane, step = np.empty_like(lengths), np.empty_like(lengths)
    starts = np.array(filled[:-1])
    first, last, lanes = 0, len(lengths), 0
    while first < last:
        # As many of the longest as fit, topped up with the shortest.
        long = bisect_right(filled, filled[first] + room, first, last + 1) - 1
        used = filled[long] - filled[first]
        short = bisect_left(filled, filled[last] - (room - used), long, last)
        lane[order[first:long]] = lane[order[short:last]] = lanes
        step[order[first:long]] = starts[first:long] - filled[first]
        step[order[short:last]] = starts[short:last] - filled[short] + used
        first, last, lanes = long, short, lanes + 1
    return _laid_out(lengths, lane, step, (room - 1, lanes))


def one_per_lane(lengths: Index) -> Lanes:
    """Lay out sequences for an encoder that cannot be reset on the way."""
    return _laid_out(lengths, np.arange(len(lengths)), np.zeros_like(lengths), (int(lengths.max()), len(lengths)))


def _laid_out(lengths: Index, lane: Index, step: Index, shape: tuple[int, int]) -> Lanes:
    steps, lanes = shape
    within = ramp(lengths)
    forward_step = np.repeat(step * lanes + lane, lengths) + within * lanes
    backward_step = np.repeat((step + lengths - 1) * lanes + lane, lengths) - within * lanes
    grids = np.full((2, steps * lanes), len(within))
    grids[0, forward_step] = grids[1, backward_step] = np.arange(len(within))
    forward, backward = grids.reshape(2, steps, lanes)
    return Lanes(forward, backward, forward_step, backward_step)
