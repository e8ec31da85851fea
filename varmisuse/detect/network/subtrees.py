"""Hashes of whole subtrees, and the siblings of nodes.

A subtree's hash is the sum of its nodes' hashes, the k-th of them multiplied by MIX to the power of k. A subtree is a
stretch of nodes, so that sum is the difference of two running sums, scaled back to start at the power of 0.
"""

from functools import cached_property

import numpy as np

from varmisuse.detect.network.hashing import MIX, MIX_INVERSE, Hashes
from varmisuse.runtime.lanes import Index


class Subtrees:
    """The subtrees of flattened nodes. Every array is [node]."""

    def __init__(self, type_hash: Hashes, name_hash: Hashes, ends: Index) -> None:
        self._ends = ends
        self._type_hash = type_hash << 32
        self._name_hash = name_hash
        self._powers = np.cumprod(np.full(len(ends), MIX))
        self._inverse_powers = np.cumprod(np.full(len(ends), MIX_INVERSE))
        self.hashes = self._summed(self._type_hash + name_hash)

    @cached_property
    def shapes(self) -> Hashes:
        """Return hashes that leave the names out."""
        return self._summed(self._type_hash + np.uint64(1))

    def renamed(self, ancestor: Index, node: Index, new_name_hash: Hashes) -> Hashes:
        """Return the hash that each ancestor's subtree would have if one of its nodes had another name."""
        change_of_sum = (new_name_hash - self._name_hash[node]) * self._powers[node]
        return np.asarray(self.hashes[ancestor] + change_of_sum * self._inverse_powers[ancestor], np.uint64)

    def _summed(self, node_hash: Hashes) -> Hashes:
        running_sum = np.append(np.uint64(0), np.cumsum(node_hash * self._powers))
        over_subtree: Hashes = running_sum[self._ends] - running_sum[:-1]
        return np.asarray(over_subtree * self._inverse_powers, np.uint64)


def siblings(parents: Index, ends: Index) -> tuple[Index, Index]:
    """Return each node's previous sibling and its next one, or -1."""
    has_next = ends < ends[parents]
    following = np.where(has_next, ends, -1)
    previous = np.full(len(ends), -1)
    previous[ends[has_next]] = np.flatnonzero(has_next)
    return previous, following
