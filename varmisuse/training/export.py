"""Between torch modules and model folders."""

import io
import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from varmisuse.complete.network.inputs import completion_inputs
from varmisuse.complete.network.sequences import Sequences
from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.inputs import Inputs, network_inputs
from varmisuse.runtime import folder as layout
from varmisuse.runtime.folder import Description
from varmisuse.runtime.session import read_arrays
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.views import encode
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.choice import new_network

_TRACED = "def f(a, b):\n    c = a + b\n    return c, a\n\ndef g(d, e):\n    return d[e]\n"


class _Positional(nn.Module):
    """The exporter wants one argument for each input."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        outputs: tuple[Tensor, Tensor] = self.network(dict(zip(self.names, inputs, strict=True)))
        return outputs


def write_arrays(arrays: Mapping[str, ArrayLike]) -> bytes:
    """Return an `.npz` in half precision."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **{name: np.asarray(array, np.float16) for name, array in arrays.items()})
    return file.getvalue()


def network_parts(network: Network) -> dict[str, bytes]:
    """Return the graph, the weights and the vocabulary. The graph names its weights and holds none."""
    network = network.cpu()
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    inputs = _traced_inputs(network)
    traced = new_network(network.architecture, network.vocabulary)
    for parameter in traced.parameters():
        nn.init.normal_(parameter, std=0.1)  # the exporter would merge parameters that happen to be equal
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Positional(traced, list(inputs)),
            tuple(map(torch.tensor, inputs.values())),
            file,  # type: ignore[arg-type]
            dynamo=False,  # the newer exporter fixes an LSTM's length
            export_params=False,
            do_constant_folding=False,
            opset_version=17,
            input_names=list(inputs),
            dynamic_axes={name: {i: f"{name}_{i}" for i in range(array.ndim)} for name, array in inputs.items()},
        )
    model = onnx.load_from_string(file.getvalue())
    _bind_weights(model.graph, {name: array.shape for name, array in weights.items()})
    return {
        layout.GRAPH: model.SerializeToString(),
        layout.WEIGHTS: write_arrays(weights),
        layout.VOCABULARY: json.dumps(network.vocabulary.to_json(), separators=(",", ":")).encode(),
    }


def _traced_inputs(network: Network) -> Inputs:
    architecture = network.architecture
    units, strings = encode(_TRACED, PYTHON, architecture.view)
    words = network.vocabulary.lookup(strings)
    if not architecture.completes:
        return network_inputs(Batch(units, words), architecture)
    return completion_inputs(Sequences(units * 2, words, None, "names"), architecture, network.vocabulary)


def _bind_weights(graph: onnx.GraphProto, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Turn the inputs that stand for parameters into constants that onnxruntime is handed at load time."""
    for item in [item for item in graph.input if item.name.startswith("network.")]:
        name = item.name.removeprefix("network.")
        constant = graph.initializer.add(name=name, dims=shapes[name], data_type=onnx.TensorProto.FLOAT)
        constant.data_location = onnx.TensorProto.EXTERNAL
        constant.external_data.add(key="location", value=layout.WEIGHTS)
        graph.node.insert(0, onnx.helper.make_node("Identity", [name], [item.name]))
        graph.input.remove(item)


def write_model(folder: Path, description: Description, parts: Mapping[str, bytes]) -> None:
    """Write a model's files into a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in parts.items():
        (folder / name).write_bytes(data)
    checksums = {name: crc32(data) for name, data in parts.items()}
    (folder / layout.DESCRIPTION).write_text(replace(description, checksums=checksums).to_json())


def load_network(folder: Path) -> Network:
    """Rebuild the torch module from the same weights that a scan reads."""
    description = layout.read_description(folder)
    parts = layout.read_parts(folder, description)
    network = new_network(description.architecture, Vocabulary(**json.loads(parts[layout.VOCABULARY])))
    network.load_state_dict({name: torch.tensor(array) for name, array in read_arrays(parts[layout.WEIGHTS]).items()})
    return network
