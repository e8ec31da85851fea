"""From the base and our update to the arrays that the graphs take.

The update's arrays are named as the trainer names them:

    down.3_attn_Wqkv  [rank, inputs]    a layer's matrix becomes `base + up @ down`
    up.3_attn_Wqkv    [outputs, rank]
    norm.3_mlp_norm   [width]           replaces the layer's own
    head.query.weight [head, width]     and the head's other weights and biases
"""

import io
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.reviewer.folder import Sizes

Floats = NDArray[np.float32]
Arrays = dict[str, NDArray[Any]]

# Each of a layer's matrices in the base, and the equal parts in which the graphs take it.
MATRICES = {
    "attn.Wqkv": ("query", "key", "value"),
    "attn.Wo": ("attended",),
    "mlp.Wi": ("signal", "gate"),
    "mlp.Wo": ("fed",),
}
EMBEDDINGS = "embeddings"  # [token, width]; looked up outside the graphs
SCALE = ".scale"  # ends the name of the factors that turn an array of integers back into weights


def read_update(data: bytes) -> dict[str, Floats]:
    """Read `update.npz`, whose matrices are stored as small integers with a scale for each row or column."""
    update = {}
    with np.load(io.BytesIO(data)) as stored:
        for name in stored.files:
            if name.endswith(SCALE):
                continue
            update[name] = stored[name].astype(np.float32)
            if name + SCALE in stored:
                update[name] *= stored[name + SCALE]
    return update


def rotation(sizes: Sizes) -> Floats:
    """Return the Hadamard matrix [block, block] that turns each block of a layer's inputs before they are rounded.

    A few inputs are far larger than the rest, and would leave those only a bit or two of the eight. The rotation
    spreads them over their block. The weights are turned the same way, so the product does not change.
    """
    block = math.gcd(32, sizes.width, sizes.inner)
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < block:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(math.sqrt(block))


def merged(base: Callable[[str], Floats], update: Mapping[str, Floats], sizes: Sizes, *, eight_bit: bool) -> Arrays:
    """Return the weights of one of the two graphs, and the embeddings. `base` reads one array of the base."""
    arrays: Arrays = {
        EMBEDDINGS: base("model.embeddings.tok_embeddings.weight").astype(np.float16),
        "norm.embeddings": base("model.embeddings.norm.weight"),
    }
    for name, array in update.items():
        if name.startswith(("norm.", "head.")):
            arrays[name] = array
    for name, matrix in _matrices(base, update, sizes):
        if eight_bit:
            arrays[name], arrays[name + SCALE] = _in_eight_bits(matrix, sizes)
        else:
            arrays[name] = np.ascontiguousarray(matrix.T)
    return arrays


def _matrices(
    base: Callable[[str], Floats], update: Mapping[str, Floats], sizes: Sizes
) -> Iterator[tuple[str, Floats]]:
    """Yield each updated part [outputs, inputs] under its name in the graphs."""
    for layer in range(sizes.layers):
        for name, parts in MATRICES.items():
            key = f"{layer}_{name.replace('.', '_')}"
            whole = base(f"model.layers.{layer}.{name}.weight") + update[f"up.{key}"] @ update[f"down.{key}"]
            for part, matrix in zip(parts, np.split(whole, len(parts)), strict=True):
                yield f"{layer}.{part}", matrix


def _in_eight_bits(matrix: Floats, sizes: Sizes) -> tuple[NDArray[np.int8], Floats]:
    """Return the turned matrix as integers [inputs, outputs], and its scales [outputs].

    A processor without VNNI multiplies two neighbouring weights by inputs of up to 255, and adds them in 16 bits.
    So the scale keeps the sum of each such pair within ±128 too, and every processor gets the same product.
    """
    turn = rotation(sizes)
    turned = (matrix.reshape(-1, len(turn)) @ turn).reshape(matrix.shape)
    pair_sums = turned[:, 0::2] + turned[:, 1::2]
    peaks = np.maximum(np.abs(turned).max(axis=1), np.abs(pair_sums).max(axis=1))
    integers, scales = rounded(turned, peaks[:, None], largest=127)
    return np.ascontiguousarray(integers.T), scales.ravel()


def rounded(matrix: Floats, peaks: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Return integers in which a peak becomes `largest`, and the scales that restore the matrix."""
    scales = np.maximum(peaks, np.float32(1e-20)) / np.float32(largest)
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)
