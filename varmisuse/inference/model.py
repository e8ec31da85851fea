"""Running a model folder on onnxruntime."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from varmisuse.inference import folder as layout
from varmisuse.inference.batch import Batch
from varmisuse.inference.inputs import network_inputs
from varmisuse.inference.ranker import Ranker
from varmisuse.inference.scores import PointerScores, Scores
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.syntax.units import Unit

BATCH_SIZE = 10_000  # nodes, weighted by their unit's variables, since memory goes with the pairs
U = TypeVar("U", bound=Unit)


def read_arrays(data: bytes) -> dict[str, NDArray[np.float32]]:
    """Read an `.npz` of weights. numpy refuses pickles unless it is asked for them."""
    with np.load(io.BytesIO(data)) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


class Model:
    """A loaded model folder. It computes on one thread; a scan runs one for each core."""

    def __init__(self, folder: Path) -> None:
        self.description = layout.read_description(folder)
        parts = layout.read_parts(folder, self.description)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it is planned for each shape, and ours never repeat
        options.log_severity_level = 4
        try:
            self.vocabulary = Vocabulary(**json.loads(parts[layout.VOCABULARY]))
            self.ranker = Ranker(read_arrays(parts[layout.RANKER])) if layout.RANKER in parts else None
            weights = read_arrays(parts[layout.WEIGHTS])
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), values)
            self._session = onnxruntime.InferenceSession(parts[layout.GRAPH], options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's own have no other base class
            raise layout.ModelError(folder, error) from error
        self._input_names = [item.name for item in self._session.get_inputs()]

    def score(self, batch: Batch) -> Scores:
        """Run the network on a batch that has at least one slot."""
        inputs = network_inputs(batch, self.description.architecture)
        first, second = self._session.run(None, {name: inputs[name] for name in self._input_names})
        if self.description.architecture.objective == "pointer":
            return PointerScores(batch, first, second)
        return Scores(batch, first, second, inputs["features"])

    def score_units(self, units: Sequence[U], strings: Sequence[str]) -> Iterator[tuple[list[U], Scores]]:
        """Score units that share a table of strings, in batches of similar lengths.

        A scan passes one file at a time, so not even rounding depends on what else is scanned.
        """
        words = self.vocabulary.lookup(strings if units else ())
        waiting = sorted(units, key=lambda unit: len(unit.nodes))
        while waiting:
            members, size = [], 0
            while waiting and size < BATCH_SIZE:
                members.append(waiting.pop())
                size += len(members[-1].nodes) * (16 + len(members[-1].variables)) // 16
            batch = Batch(members, words)
            if len(batch.slots):
                yield members, self.score(batch)
