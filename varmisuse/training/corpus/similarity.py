"""Near-duplicate functions, found through hashes of short runs of nodes."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.tree.units import Unit

RUN = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_strings(strings: Sequence[str]) -> NDArray[np.uint64]:
    """Return a hash of each string that is the same in every process."""
    return np.array([crc32(text.encode()) for text in strings], np.uint64)


def shingles(unit: Unit, hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return a hash of each run of nodes, by where the run starts."""
    nodes = hashes[unit.nodes["type"]] * _MULTIPLIER + hashes[unit.nodes["name"]]
    count = max(1, len(nodes) - RUN + 1)
    result = np.zeros(count, np.uint64)
    for start in range(min(RUN, len(nodes))):
        result = (result + nodes[start : start + count]) * _MULTIPLIER
    return result


def fingerprint(runs: NDArray[np.uint64]) -> int:
    """Return a number that functions are likely to share when most of their runs are the same."""
    return int(np.bitwise_xor.reduce(np.unique(runs)[:3]))
