"""The arrays that the graphs take for one window."""

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.reviewer.folder import Sizes
from varmisuse.detect.reviewer.weights import Arrays

Index = NDArray[np.int64]

BAND = 32  # tokens that share one set of keys in a local layer
_HIDDEN = np.float32(-1e9)  # added to the attention logit of a key that is out of sight


def graph_inputs(embedded: NDArray[np.float16], first: Index, last: Index, sizes: Sizes) -> Arrays:
    """Return the inputs, given the embeddings [token, width] and each site's first and last token."""
    length = len(embedded)
    kept, among_kept = np.unique(np.concatenate([first, last]), return_inverse=True)
    return {
        "embedded": embedded.astype(np.float32),
        "kept": kept,  # the tokens that the last layer computes
        "first": among_kept[: len(first)],
        "last": among_kept[len(first) :],
        "positions": np.arange(length, dtype=np.int64),
        **_angles("global", length, sizes.global_theta, sizes),
        **_angles("local", length, sizes.local_theta, sizes),
        **_bands(length, sizes.radius),
    }


def _angles(name: str, length: int, theta: float, sizes: Sizes) -> Arrays:
    """Return the cosines and sines [token, half an attention head] of the rotary positions."""
    half = sizes.width // sizes.attention_heads // 2
    frequencies = theta ** -(np.arange(half) / half)
    angles = np.outer(np.arange(length), frequencies)
    return {f"{name}.cos": np.cos(angles).astype(np.float32), f"{name}.sin": np.sin(angles).astype(np.float32)}


def _bands(length: int, radius: int) -> Arrays:
    """Cut the tokens into bands, so that a local layer compares each only with the keys near it."""
    starts = np.arange(0, length, BAND, dtype=np.int64)[:, None]
    queries = starts + np.arange(BAND)  # [band, query]
    keys = starts + np.arange(-radius, BAND + radius)  # [band, key]
    exists = (keys >= 0) & (keys < length)
    is_near = np.abs(queries[:, :, None] - keys[:, None, :]) <= radius  # [band, query, key]
    return {
        "band.queries": queries.clip(0, length - 1),
        "band.keys": keys.clip(0, length - 1),
        "band.sight": np.where(is_near & exists[:, None, :], np.float32(0), _HIDDEN),
    }
