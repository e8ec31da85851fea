"""Running a model folder's graph on onnxruntime."""

import io
import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from varmisuse.runtime import folder as layout
from varmisuse.runtime.vocabulary import Vocabulary


def read_arrays(data: bytes) -> dict[str, NDArray[np.float32]]:
    """Read an `.npz` of weights. numpy refuses pickles unless it is asked for them."""
    with np.load(io.BytesIO(data)) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


class Runtime:
    """A loaded model folder. It computes on one thread; a scan runs one for each core."""

    completes: ClassVar[bool]

    def __init__(self, folder: Path) -> None:
        self.description = layout.read_description(folder, completes=self.completes)
        parts = layout.read_parts(folder, self.description)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it is planned for each shape, and ours never repeat
        options.log_severity_level = 4
        try:
            self.vocabulary = Vocabulary(**json.loads(parts[layout.VOCABULARY]))
            self.ranker_arrays = read_arrays(parts[layout.RANKER]) if layout.RANKER in parts else None
            weights = read_arrays(parts[layout.WEIGHTS])
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), values)
            self._session = onnxruntime.InferenceSession(parts[layout.GRAPH], options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's own have no other base class
            raise layout.ModelError(folder, error) from error
        self._input_names = [item.name for item in self._session.get_inputs()]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load a model once for each process, and again if it has been replaced."""
        try:
            return cls._cached(folder, (folder / layout.DESCRIPTION).read_bytes())
        except OSError as error:
            raise layout.ModelError(folder, f"{layout.DESCRIPTION}: {error.strerror}") from error

    @classmethod
    @lru_cache(8)
    def _cached(cls, folder: Path, _description: bytes) -> Self:
        return cls(folder)

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[np.float32]]:
        """Return the network's two outputs."""
        return list(self._session.run(None, {name: inputs[name] for name in self._input_names}))
