"""Between torch modules and the folders of detectors and completion models."""

import io
import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import onnx
import torch
from msgspec.structs import replace
from numpy.typing import ArrayLike
from torch import Tensor, nn

from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.common import Description
from varmisuse.runtime.session import Runtime, read_weights
from varmisuse.training.networks.base import Network

_PARAMETER_PREFIX = "network."  # of the exported inputs that stand for `_Positional.network`'s parameters


class _Positional(nn.Module):
    """The exporter wants one argument for each input."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        outputs: tuple[Tensor, Tensor] = self.network(dict(zip(self.names, inputs, strict=True)))
        return outputs


def write_arrays(arrays: Mapping[str, ArrayLike]) -> bytes:
    """Return an `.npz` in half precision."""
    halves = {name: np.asarray(array, np.float16) for name, array in arrays.items()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **halves)
    return file.getvalue()


def network_parts(network: Network) -> dict[str, bytes]:
    """Return the graph, the weights and the vocabulary. The graph names its weights and holds none."""
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    model = _traced(network)
    _bind_weights(model.graph, {name: array.shape for name, array in weights.items()})
    return {
        layout.GRAPH: model.SerializeToString(),
        layout.WEIGHTS: write_arrays(weights),
        layout.VOCABULARY: json.dumps(network.vocabulary.to_json(), separators=(",", ":")).encode(),
    }


def write_model(folder: Path, description: Description, parts: Mapping[str, bytes]) -> None:
    """Write a model's files into a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in parts.items():
        (folder / name).write_bytes(data)
    checksums = {name: crc32(data) for name, data in parts.items()}
    (folder / layout.DESCRIPTION).write_text(replace(description, checksums=checksums).to_json(), "utf-8")


def load_weights(network: Network, model: Runtime[Any]) -> None:
    """Give a torch module the same weights that a loaded model runs with."""
    weights = read_weights(model.folder, layout.WEIGHTS, model.read(layout.WEIGHTS))
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise layout.ModelError(model.folder, f"its weights do not fit its settings: {error}") from error


def _traced(network: Network) -> onnx.ModelProto:
    """Return the network's graph, in which each parameter is an input."""
    inputs = network.sample_inputs()
    twin = type(network)(network.settings, network.vocabulary)
    for parameter in twin.parameters():
        nn.init.normal_(parameter, std=0.1)  # the exporter would merge parameters that happen to be equal
    any_size = {}
    for name, array in inputs.items():
        any_size[name] = {axis: f"{name}_{axis}" for axis in range(array.ndim)}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Positional(twin, list(inputs)),
            tuple(map(torch.tensor, inputs.values())),
            file,  # type: ignore[arg-type]
            dynamo=False,  # the newer exporter fixes an LSTM's length
            export_params=False,
            do_constant_folding=False,
            opset_version=17,
            input_names=list(inputs),
            dynamic_axes=any_size,
        )
    return onnx.load_from_string(file.getvalue())


def _bind_weights(graph: onnx.GraphProto, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Turn the inputs that stand for parameters into constants that onnxruntime is handed at load time."""
    parameters = [item for item in graph.input if item.name.startswith(_PARAMETER_PREFIX)]
    for item in parameters:
        name = item.name.removeprefix(_PARAMETER_PREFIX)
        constant = graph.initializer.add(name=name, dims=shapes[name], data_type=onnx.TensorProto.FLOAT)
        constant.data_location = onnx.TensorProto.EXTERNAL
        constant.external_data.add(key="location", value=layout.WEIGHTS)
        graph.node.insert(0, onnx.helper.make_node("Identity", [name], [item.name]))
        graph.input.remove(item)
