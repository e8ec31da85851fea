"""Packing sequences of any lengths into one rectangle, so that a fused LSTM reads almost no padding.

Sequences follow each other along lanes of about equal length, with one empty step between them that resets the LSTM.
"""

from heapq import heapreplace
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
    sizes = (lengths[order] + 1).tolist()
    total = sum(sizes)
    # A lane fewer than would fit can save padding. A step costs about one lane's work besides its own.
    fewer = min(total // sizes[0], MOST_LANES - 1)
    count = min(fewer, fewer + 1, key=lambda lanes: max(sizes[0], total / lanes) * (lanes + 1))
    ends = [(0, lane) for lane in range(min(count, len(sizes)))]
    places = [heapreplace(ends, (ends[0][0] + size, ends[0][1])) for size in sizes]  # each joins the shortest lane
    step, lane = np.empty((2, len(sizes)), np.int64)
    step[order], lane[order] = zip(*places, strict=True)
    return _laid_out(lengths, lane, step, (max(ends)[0] - 1, len(ends)))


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
