"""Writing a reviewer's folder."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

import numpy as np

from varmisuse.detect.reviewer import folder as layout
from varmisuse.detect.reviewer.folder import Base, BaseFile, Calibration, Description, Sizes
from varmisuse.detect.reviewer.weights import SCALE, Arrays, Floats, rounded
from varmisuse.runtime.folder import DESCRIPTION
from varmisuse.training.reviewer.graph import NetworkGraph

# The low-rank factors bear six bits, at which they compress to little more than five. The head gets all eight.
_LARGEST_IN_FACTOR = 31
_LARGEST_IN_HEAD = 127


def describe_base(name: str, commit: str, folder: Path) -> Base:
    """Return the description of the base whose two files are in a folder."""
    weights = _describe_file(folder / layout.BASE_WEIGHTS)
    tokenizer = _describe_file(folder / layout.BASE_TOKENIZER)
    return Base(name, commit, weights, tokenizer)


def write_reviewer(
    folder: Path,
    base: Base,
    sizes: Sizes,
    update: Mapping[str, Floats],
    calibration: Mapping[str, Calibration],
    *,
    compact: bool = True,
) -> Description:
    """Write all of a reviewer's files but its card. `detect/reviewer/weights.py` lists the update's arrays.

    A `compact` update has a third of the size. Its rounding would undo much of a short run of adapting.
    """
    parts = {
        layout.UPDATE: _packed(update, compact),
        layout.GRAPH: NetworkGraph(sizes, eight_bit=True).serialized(),
        layout.FLOAT_GRAPH: NetworkGraph(sizes, eight_bit=False).serialized(),
    }
    description = Description(
        kind="reviewer",
        version=layout.VERSION,
        base=base,
        sizes=sizes,
        calibration=dict(calibration),
        checksums={name: crc32(data) for name, data in parts.items()},
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in parts.items():
        (folder / name).write_bytes(data)
    (folder / DESCRIPTION).write_bytes(description.to_json())
    return description


def _describe_file(path: Path) -> BaseFile:
    with path.open("rb") as file:
        return BaseFile(hashlib.file_digest(file, "sha256").hexdigest(), path.stat().st_size)


def _packed(update: Mapping[str, Floats], compact: bool) -> bytes:
    """Return the content of `update.npz`."""
    stored: Arrays = {}
    for name, array in sorted(update.items()):
        if array.ndim == 1 or not compact:
            stored[name] = array.astype(np.float16)
            continue
        largest = _LARGEST_IN_HEAD if name.startswith("head.") else _LARGEST_IN_FACTOR
        axis = 0 if name.startswith("up.") else 1  # either factor has one scale for each of its `rank` vectors
        peaks = np.abs(array).max(axis, keepdims=True)
        stored[name], stored[name + SCALE] = rounded(array, peaks, largest)
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **stored)
    return file.getvalue()
