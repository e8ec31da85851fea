"""Running a model folder's graph on onnxruntime."""

import io
import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from varmisuse.runtime import folder as layout
from varmisuse.runtime.folder import ModelError
from varmisuse.runtime.kinds.common import Description
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.tree.units import ENCODING_VERSION

D = TypeVar("D", bound=Description)
Weights = dict[str, NDArray[Any]]  # float32, or int8
_LARGEST_WEIGHT = 65504.0  # of half precision, in which weights are stored


def read_weights(folder: Path, name: str, data: bytes) -> Weights:
    """Read the content of a folder's `.npz` file. numpy refuses pickles unless it is asked for them."""
    try:
        with np.load(io.BytesIO(data)) as stored:
            weights = {key: _as_computed(stored[key]) for key in stored.files}
    except Exception as error:  # of zipfile, zlib or numpy
        raise ModelError(folder, f"{name}: {error}") from error
    for key, array in weights.items():
        # A comparison with NaN is false.
        if not (array.min(initial=0) >= -_LARGEST_WEIGHT and array.max(initial=0) <= _LARGEST_WEIGHT):
            raise ModelError(folder, f"{name} holds NaN or infinite weights, in {key}")
    return weights


def _as_computed(stored: NDArray[Any]) -> NDArray[Any]:
    return stored if stored.dtype == np.int8 else stored.astype(np.float32)


def read_vocabulary(folder: Path, data: bytes) -> Vocabulary:
    """Read the content of a folder's vocabulary file."""
    try:
        return Vocabulary(**json.loads(data))
    except (ValueError, TypeError) as error:
        raise ModelError(folder, f"{layout.VOCABULARY}: {error}") from error


def check_encoding(folder: Path, description: Description) -> None:
    """Refuse a network that was trained on another encoded form of code."""
    if description.encoding != ENCODING_VERSION:
        reason = f"it reads encoding {description.encoding}, and this varmisuse makes encoding {ENCODING_VERSION}"
        raise ModelError(folder, reason)


class Runtime(Generic[D]):
    """A loaded model folder. It computes on one thread; a scan runs one for each core."""

    description_type: type[D]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.description = layout.read_as(folder, self.description_type)
        check_encoding(folder, self.description)
        self.vocabulary = read_vocabulary(folder, self.read(layout.VOCABULARY))
        weights = read_weights(folder, layout.WEIGHTS, self.read(layout.WEIGHTS))
        graph = self.read(layout.GRAPH)
        try:
            self._session = _new_session(graph, weights, is_optimized=self.description.is_optimized)
        except Exception as error:  # onnxruntime's own have no other base class
            raise ModelError(folder, error) from error
        self._input_names = [item.name for item in self._session.get_inputs()]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load a model once for each process, and again if it has been replaced."""
        return cls._cached(folder, layout.read_file(folder, layout.DESCRIPTION))

    @classmethod
    @lru_cache(8)
    def _cached(cls, folder: Path, _description: bytes) -> Self:
        return cls(folder)

    def read(self, name: str) -> bytes:
        """Read one of the model's files."""
        return layout.read_checked(self.folder, name, self.description.checksums)

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Return the network's outputs."""
        wanted = {name: inputs[name] for name in self._input_names}
        outputs = list(self._session.run(None, wanted))
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(self.folder, "its scores come out NaN or infinite")
        return outputs


def _new_session(graph: bytes, weights: Weights, *, is_optimized: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it is planned for each shape, and ours never repeat
    if is_optimized:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
