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

from varmisuse.inference import folder as layout
from varmisuse.inference.batch import Batch
from varmisuse.inference.folder import Description
from varmisuse.inference.inputs import network_inputs
from varmisuse.inference.model import read_arrays
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.networks.detector import Detector
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python import PYTHON

_TRACED = "def f(a, b):\n    c = a + b\n    return c, a\n\ndef g(d, e):\n    return d[e]\n"


class _Positional(nn.Module):
    """The exporter wants one argument for each input."""

    def __init__(self, network: Detector, names: list[str]) -> None:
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


def network_parts(network: Detector) -> dict[str, bytes]:
    """Return the graph, the weights and the vocabulary. The graph names its weights and holds none."""
    network = network.cpu()
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    parsed = parse(_TRACED, PYTHON)
    inputs = network_inputs(Batch(parsed.units, network.vocabulary.lookup(parsed.strings)), network.architecture)
    traced = Detector(network.architecture, network.vocabulary)
    for parameter in traced.parameters():
        nn.init.normal_(parameter, std=0.1)  # the exporter would merge parameters that happen to be equal
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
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


def load_network(folder: Path) -> Detector:
    """Rebuild the torch module from the same weights that a scan reads."""
    description = layout.read_description(folder)
    parts = layout.read_parts(folder, description)
    network = Detector(description.architecture, Vocabulary(**json.loads(parts[layout.VOCABULARY])))
    network.load_state_dict({name: torch.tensor(array) for name, array in read_arrays(parts[layout.WEIGHTS]).items()})
    return network
