"""Named columns of numbers, and the small tools that most of them are made with."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from varmisuse.runtime.lanes import Index

Columns = dict[str, NDArray[Any]]  # all of one length, of any type of number
Scalar = TypeVar("Scalar", bound=np.generic)


def stacked(columns: Columns, names: Sequence[str]) -> NDArray[np.float32]:
    """Return [name, row]."""
    table = np.empty((len(names), len(columns[names[0]])), np.float32)
    for row, name in zip(table, names, strict=True):
        row[:] = columns[name]
    return table


def scaled_log(counts: NDArray[Any]) -> NDArray[np.float32]:
    """Bring counts and distances to about the size of the other features."""
    return np.asarray(np.log1p(counts, dtype=np.float32) * np.float32(0.4))


def with_default(values: NDArray[Scalar], default: int) -> NDArray[Scalar]:
    """Return the values with one more at the end, which is what the index -1, for "none", then finds."""
    extended = np.empty(len(values) + 1, values.dtype)
    extended[:-1] = values
    extended[-1] = default
    return extended


def running_count(is_counted: NDArray[np.bool_]) -> Index:
    """Return how many are counted before each index, so that `[stop] - [start]` counts a stretch."""
    counts = np.zeros(len(is_counted) + 1, np.int64)
    np.cumsum(is_counted, out=counts[1:])
    return counts
