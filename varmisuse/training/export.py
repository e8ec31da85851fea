"""Between torch modules and the folders of detectors and completion models."""

import io
import json
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import onnx
import onnxruntime
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor, nn

from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.common import Description
from varmisuse.runtime.session import Runtime, read_weights
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.eight_bits import restored, round_weights
from varmisuse.training.networks.loops import make_loops

_PARAMETER_PREFIX = "network."  # of the exported inputs that stand for `_Positional.network`'s parameters


class _Positional(nn.Module):
    """The exporter wants one argument for each input."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs: tuple[Tensor, ...] = self.network(dict(zip(self.names, inputs, strict=True)))
        return outputs


def write_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Return an `.npz` in half precision, where the arrays are not in eight bits."""
    small = {name: array if array.dtype == np.int8 else array.astype(np.float16) for name, array in arrays.items()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **small)
    return file.getvalue()


def network_parts(network: Network) -> dict[str, bytes]:
    """Return the graph, the weights and the vocabulary. The graph names its weights and holds none."""
    stored = _as_stored(network, network.state_dict())
    weights = {name: tensor.numpy() for name, tensor in stored.state_dict().items()}
    model = _optimized(_traced(network)) if network.eight_bits else _traced(network)
    _bind_weights(model.graph, weights)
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
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    try:
        network.load_state_dict(restored(tensors) if network.eight_bits else tensors)
    except (RuntimeError, KeyError, IndexError) as error:
        raise layout.ModelError(model.folder, f"its weights do not fit its settings: {error}") from error


def _as_stored(network: Network, weights: Mapping[str, Tensor]) -> Network:
    """Return a network of the same shape on the processor, with the given weights as a folder holds them."""
    twin = type(network)(network.settings, network.vocabulary)
    twin.load_state_dict(weights)
    if network.eight_bits:
        round_weights(twin)
    return twin


def _traced(network: Network) -> onnx.ModelProto:
    """Return the network's graph, in which each parameter is an input."""
    inputs = network.sample_inputs()
    # The exporter would merge parameters that happen to be equal, as the scales of small weights are.
    distinct = {name: torch.randn(weight.shape) for name, weight in network.state_dict().items()}
    twin = _as_stored(network, distinct)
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
    model = onnx.load_from_string(file.getvalue())
    make_loops(model)
    return model


def _optimized(model: onnx.ModelProto) -> onnx.ModelProto:
    """Do now what onnxruntime would do at every start. It suits a graph whose weights need no rearranging."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # the same on any processor
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder) / layout.GRAPH)
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        optimized = onnx.load(options.optimized_model_filepath)
    # It names every set of operators that this onnxruntime has, and an earlier one would refuse those.
    del optimized.opset_import[:]
    optimized.opset_import.extend(model.opset_import)
    del optimized.graph.value_info[:]
    return optimized


def _bind_weights(graph: onnx.GraphProto, weights: Mapping[str, NDArray[Any]]) -> None:
    """Turn the inputs that stand for parameters into constants that onnxruntime is handed at load time."""
    parameters = [item for item in graph.input if item.name.startswith(_PARAMETER_PREFIX)]
    for item in parameters:
        name = item.name.removeprefix(_PARAMETER_PREFIX)
        data_type = onnx.helper.np_dtype_to_tensor_dtype(weights[name].dtype)
        constant = graph.initializer.add(name=name, dims=weights[name].shape, data_type=data_type)
        constant.data_location = onnx.TensorProto.EXTERNAL
        constant.external_data.add(key="location", value=layout.WEIGHTS)
        graph.input.remove(item)
    _drop_prefix(graph)


def _drop_prefix(graph: onnx.GraphProto) -> None:
    """Let the nodes call the weights by their stored names, in the bodies of loops too."""
    for node in graph.node:
        node.input[:] = [name.removeprefix(_PARAMETER_PREFIX) for name in node.input]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _drop_prefix(attribute.g)
