"""Running the reviewer on onnxruntime."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from varmisuse.detect.reviewer import folder as layout
from varmisuse.detect.reviewer.answers import Answer, answer_from
from varmisuse.detect.reviewer.inputs import graph_inputs
from varmisuse.detect.reviewer.prepared import PREPARATION, TOKENIZER, prepared_weights
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.detect.reviewer.weights import EMBEDDINGS, Arrays, Floats
from varmisuse.detect.reviewer.windows import Window
from varmisuse.runtime.folder import ModelError

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"


class Network:
    """One copy of the weights. Any number of threads may read windows with it at once, each on its own core."""

    def __init__(self, folder: Path, base: Path | None, on_note: Callable[[str], None], *, provider: str) -> None:
        self.description = layout.read_description(folder)
        self._folder = folder
        eight_bit = provider == CPU
        graph = layout.read_part(folder, self.description, layout.GRAPH if eight_bit else layout.FLOAT_GRAPH)
        arrays = prepared_weights(folder, self.description, base, on_note, eight_bit=eight_bit)
        self.digest = f"{layout.network_digest(self.description)} {PREPARATION} {provider}"
        try:
            self._embeddings = arrays.pop(EMBEDDINGS)
            self.lexer = Lexer(arrays.pop(TOKENIZER).tobytes().decode())
            self._session = open_session(graph, arrays, provider)
        except Exception as error:  # onnxruntime's own have no other base class
            raise ModelError(folder, error) from error
        self.uses_provider = provider in self._session.get_providers()

    def outputs(self, window: Window, options: onnxruntime.RunOptions | None = None) -> tuple[Floats, Floats]:
        """Return the pointer's logits [site, site], and the two logits of being wrong [site, 2]."""
        try:
            inputs = graph_inputs(self._embeddings[window.ids], window.first, window.last, self.description.sizes)
            pointer, wrong = self._session.run(["pointer", "wrong"], inputs, options)
        except Exception as error:
            raise ModelError(self._folder, error) from error
        if not (np.isfinite(pointer).all() and np.isfinite(wrong).all()):
            raise ModelError(self._folder, "its outputs are not numbers")
        return pointer, wrong

    def answer(self, window: Window, options: onnxruntime.RunOptions) -> Answer:
        """Read a window. Setting `options.terminate` from another thread stops it."""
        return answer_from(window, *self.outputs(window, options))


def load_network(folder: Path, base: Path | None, on_note: Callable[[str], None]) -> Network:
    """Load a reviewer onto the GPU if onnxruntime has one, and otherwise for the processor."""
    if CUDA in onnxruntime.get_available_providers():
        network = Network(folder, base, on_note, provider=CUDA)
        if network.uses_provider:
            return network
        on_note("onnxruntime cannot use CUDA here, so the reviewer runs on the processor")
    return Network(folder, base, on_note, provider=CPU)


def open_session(graph: bytes, weights: Arrays, provider: str) -> onnxruntime.InferenceSession:
    """Load a graph with its weights. Each run of it uses only the thread that calls it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it is planned for each shape, and ours seldom repeat
    options.log_severity_level = 4
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, list(dict.fromkeys([provider, CPU])))
