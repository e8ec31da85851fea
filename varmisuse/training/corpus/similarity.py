"""Near-duplicate functions, found through hashes of short runs of nodes."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from varmisuse.detect.network.hashing import MIX, Hashes
from varmisuse.syntax.tree.units import Unit

RUN = 6  # nodes


def hash_strings(strings: Sequence[str]) -> Hashes:
    """Return a hash of each string that is the same in every process."""
    return np.array([crc32(text.encode()) for text in strings], np.uint64)


def shingles(unit: Unit, hashes: Hashes) -> Hashes:
    """Return a hash of each run of nodes, by where the run starts."""
    nodes = hashes[unit.nodes["type"]] * MIX + hashes[unit.nodes["name"]]
    count = max(1, len(nodes) - RUN + 1)
    result = np.zeros(count, np.uint64)
    for start in range(min(RUN, len(nodes))):
        result = (result + nodes[start : start + count]) * MIX
    return result


def fingerprint(runs: Hashes) -> int:
    """Return a number that functions are likely to share when most of their runs are the same."""
    smallest = np.unique(runs)[:3]
    return int(np.bitwise_xor.reduce(smallest))
