"""Packing sequences of any lengths into one rectangle, so that a fused LSTM reads almost no padding.

Sequences follow each other along lanes of about equal length, with one empty step between them that resets the LSTM.
"""

from heapq import heapreplace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_LANES = 32
_STEP_COST = 2  # what a step costs besides its lanes, in lanes
_MOST_SHARERS = 5  # of a lane, beyond which sequences are short enough to even out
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
    """Lay out sequences, none of them empty. Longest first, each joins the lane that is shortest so far."""
    longest_first = np.argsort(-lengths, kind="stable")
    sizes = (lengths[longest_first] + 1).tolist()  # with the empty step that follows
    lane_ends = [(0, lane) for lane in range(_lane_count(sizes))]  # a heap
    starts, chosen_lanes = [], []
    for size in sizes:
        start, lane = lane_ends[0]
        heapreplace(lane_ends, (start + size, lane))
        starts.append(start)
        chosen_lanes.append(lane)

    first_step = np.empty(len(sizes), np.int64)
    first_step[longest_first] = starts
    lane_of = np.empty(len(sizes), np.int64)
    lane_of[longest_first] = chosen_lanes
    longest_lane, _ = max(lane_ends)
    return _laid_out(lengths, lane_of, first_step, steps=longest_lane - 1, lanes=len(lane_ends))


def one_per_lane(lengths: Index) -> Lanes:
    """Lay out sequences for an encoder that cannot be reset on the way."""
    lane_of = np.arange(len(lengths))
    return _laid_out(lengths, lane_of, np.zeros_like(lengths), steps=int(lengths.max()), lanes=len(lengths))


def _lane_count(sizes: list[int]) -> int:
    """Choose how many lanes to use for sizes in falling order."""
    total, longest = sum(sizes), sizes[0]

    def cost(lanes: int) -> float:
        steps = max(longest, total / lanes)
        # Of one more than `lanes` sequences, two share a lane; of one more than twice as many, three; and so on.
        for others in range(1, min(_MOST_SHARERS, (len(sizes) - 1) // lanes + 1)):
            last = others * lanes
            steps = max(steps, sum(sizes[last - others : last + 1]))
        return steps * (lanes + _STEP_COST)

    fitting = min(total // longest, MOST_LANES)
    most = min(2 * fitting, len(sizes), MOST_LANES)
    return min(range(max(fitting // 2, 1), most + 1), key=cost)


def _laid_out(lengths: Index, lane_of: Index, first_step: Index, *, steps: int, lanes: int) -> Lanes:
    """`lengths`, `lane_of` and `first_step` are per sequence."""
    first_place = first_step * lanes + lane_of
    last_place = first_place + (lengths - 1) * lanes
    stride = ramp(lengths) * lanes  # [items]
    forward_step = np.repeat(first_place, lengths) + stride
    backward_step = np.repeat(last_place, lengths) - stride

    items = np.arange(len(stride))
    forward = np.full(steps * lanes, len(items))
    forward[forward_step] = items
    backward = np.full(steps * lanes, len(items))
    backward[backward_step] = items
    return Lanes(forward.reshape(steps, lanes), backward.reshape(steps, lanes), forward_step, backward_step)
