"""Hashing whole arrays at once, in 64 bits that wrap around."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

# A hash takes in a further value as `hash * MIX + value`. The number is odd, so that it has an inverse.
MIX = np.uint64(0x9E3779B97F4A7C15)
MIX_INVERSE = np.uint64(pow(int(MIX), -1, 2**64))
