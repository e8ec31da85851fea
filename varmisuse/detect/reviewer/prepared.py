"""The base merged with our update, stored so that only the first run pays for it."""

import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from varmisuse.detect.reviewer import folder as layout
from varmisuse.detect.reviewer.base import check_sizes, locate_base
from varmisuse.detect.reviewer.folder import Description
from varmisuse.detect.reviewer.weights import Arrays, Floats, merged, read_update
from varmisuse.files import cache_folder, replacing
from varmisuse.runtime.folder import ModelError

TOKENIZER = "tokenizer"  # the bytes of `tokenizer.json`, so that the base is not needed again
PREPARATION = 2  # change it with anything that changes the prepared weights

_UNUSED_SECONDS = 30 * 24 * 3600  # after which other reviewers' files are deleted


def prepared_weights(
    folder: Path, description: Description, base: Path | None, on_note: Callable[[str], None], *, eight_bit: bool
) -> Arrays:
    """Return a graph's weights, the embeddings and the tokenizer, from the cache if they are there and intact."""
    update = layout.read_part(folder, description, layout.UPDATE)
    if base is not None:
        check_sizes(description.base, base)
    precision = "int8" if eight_bit else "float"
    path = cache_folder() / "reviewer" / f"{layout.network_digest(description)[:20]}-{precision}-{PREPARATION}.npz"
    arrays = _read(path)
    if arrays is not None:
        return arrays

    files = locate_base(description.base, base, on_note)
    try:
        arrays = _merge(files, update, description, eight_bit=eight_bit)
    except (SafetensorError, KeyError, ValueError, TypeError, zipfile.BadZipFile) as error:
        raise ModelError(folder, f"its update does not fit its base ({error})") from error
    try:
        _write(path, arrays)
    except OSError as error:
        on_note(f"cannot store the reviewer's weights in {path.parent} ({error.strerror}); each run prepares them anew")
    return arrays


def _merge(files: dict[str, Path], update: bytes, description: Description, *, eight_bit: bool) -> Arrays:
    with safe_open(files[layout.BASE_WEIGHTS], "numpy") as stored:

        def base_array(name: str) -> Floats:
            return np.asarray(stored.get_tensor(name), np.float32)

        arrays = merged(base_array, read_update(update), description.sizes, eight_bit=eight_bit)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a weight is not a number")
    arrays[TOKENIZER] = np.fromfile(files[layout.BASE_TOKENIZER], np.uint8)
    return arrays


def _read(path: Path) -> Arrays | None:
    """Return the stored arrays, or None if they are missing or damaged. The archive has a checksum for each."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = {name: stored[name] for name in stored.files}
    except Exception:  # damage shows as an error of zipfile, of numpy or of Python's own tokenizer
        return None
    with suppress(OSError):
        path.touch()
    return arrays


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)
    for other in path.parent.glob("*-*-*.npz"):
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                other.unlink()
