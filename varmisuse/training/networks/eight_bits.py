"""Twins of the largest layers that store their weights in eight bits. They are exported, and never run or trained.

onnxruntime rounds an LSTM's inputs and states to eight bits too, on a scale that it takes from their extremes over all
lanes. One lane more holds those extremes fixed, so that a sequence's result does not depend on what lies beside it.
"""

from typing import Any

import torch
from torch import Tensor, nn

from varmisuse.training.networks.layers import LaneLSTM, Tensors, rows

LARGEST_INPUT = 4.0  # of an LSTM; the few that lie beyond are clipped
_LARGEST_WEIGHT = 63  # seven bits, since AVX2 adds two products in 16
_LARGEST_ENTRY = 127  # of a table, which is not multiplied
# A weight can be no larger than its neighbours, so it takes many input channels to shut a gate. One more is spare.
_SHUTTING_CHANNELS = 31
_LEAST_SHUTTING_WEIGHT = 0.4
_SATURATED = 1e7  # a cell state that no sequence is long enough to wear down
_GATE_ORDER = (0, 3, 1, 2)  # ONNX has input, output, forget and cell, where torch has input, forget, cell and output
_SCALE = "_scale"


def _rounded(weights: Tensor, largest: int, dim: int, least_range: float = 0.01) -> tuple[Tensor, Tensor]:
    """Return whole numbers, and the scale that they share along one dimension."""
    weight_range = weights.abs().amax(dim, keepdim=True).clamp(min=least_range)
    scale = (weight_range / largest).half().float()  # as it is stored
    return (weights / scale).round().clamp(-largest, largest).to(torch.int8), scale


def _gates_in_order(by_gate: Tensor, order: tuple[int, ...]) -> Tensor:
    """Rearrange the four blocks of rows."""
    blocks = by_gate.chunk(4)
    return torch.cat([blocks[gate] for gate in order])


class EightBitLSTM(nn.Module):
    """A `LaneLSTM`, with its weights as onnxruntime's `DynamicQuantizeLSTM` takes them."""

    input_weight: Tensor  # [1, inputs + channels, 4 * size]
    state_weight: Tensor  # [1, size, 4 * size]
    input_weight_scale: Tensor  # [1, 4 * size]
    state_weight_scale: Tensor
    bias: Tensor  # [1, 8 * size]: ONNX has two

    def __init__(self, lstm: LaneLSTM) -> None:
        super().__init__()
        input_weight, state_weight, bias = (_gates_in_order(each.detach(), _GATE_ORDER) for each in lstm.all())
        self.size = state_weight.shape[1]
        self.inputs = input_weight.shape[1]
        whole_inputs, input_scale = _rounded(input_weight.T, _LARGEST_WEIGHT, dim=0, least_range=_LEAST_SHUTTING_WEIGHT)
        whole_state, state_scale = _rounded(state_weight.T, _LARGEST_WEIGHT, dim=0)
        shutting = torch.full((_SHUTTING_CHANNELS, 4 * self.size), -_LARGEST_WEIGHT, dtype=torch.int8)
        spare = torch.zeros_like(shutting[:1])
        self.register_buffer("input_weight", torch.cat([whole_inputs, shutting, spare])[None].contiguous())
        self.register_buffer("state_weight", whole_state[None].contiguous())
        self.register_buffer("input_weight_scale", input_scale)
        self.register_buffer("state_weight_scale", state_scale)
        self.register_buffer("bias", torch.cat([bias, torch.zeros_like(bias)])[None])

    def forward(self, items: Tensor, lanes: Tensor, steps: Tensor) -> Tensor:
        """As `LaneLSTM.forward`."""
        # An empty step shuts every gate. The extra lane's steps open them all, so its states stay at 1 and -1.
        special = torch.zeros(2, self.inputs + _SHUTTING_CHANNELS + 1)
        special[0, self.inputs : -1] = LARGEST_INPUT
        special[1, self.inputs : -1] = -LARGEST_INPUT
        special[1, -1] = LARGEST_INPUT
        clipped = items.clamp(-LARGEST_INPUT, LARGEST_INPUT)
        padded = nn.functional.pad(clipped, (0, _SHUTTING_CHANNELS + 1))
        table = torch.cat([padded, _constant(special)])
        extra_lane = torch.zeros_like(lanes[:, :1]) + (items.shape[0] + 1)
        packed = rows(table, torch.cat([lanes, extra_lane], 1))  # [steps, lanes + 1, inputs + channels]

        signs = torch.ones(1, 1, self.size)
        signs[..., 0] = -1
        start = torch.cat([packed.new_zeros((1, lanes.shape[1], self.size)), _constant(signs)], 1)
        weights = (self.input_weight, self.state_weight, self.bias, self.input_weight_scale, self.state_weight_scale)
        arguments = (packed, start, start * _SATURATED, self.size, *weights)
        states: Tensor = _Operator.apply(*arguments)  # type: ignore[no-untyped-call]
        step = torch.div(
            steps, lanes.shape[1], rounding_mode="trunc"
        )  # each step has one lane more than `steps` counts
        return rows(states.reshape(-1, self.size), steps + step)


def _constant(values: Tensor) -> Tensor:
    """Hide from the exporter how some values were made."""
    return torch.tensor(values.tolist())


class _Operator(torch.autograd.Function):
    """Stands for onnxruntime's operator while the graph is traced."""

    @staticmethod
    def forward(_context: Any, packed: Tensor, _state: Tensor, _cell: Tensor, size: int, *_weights: Tensor) -> Tensor:
        return packed.new_zeros((packed.shape[0], 1, packed.shape[1], size))

    @staticmethod
    def symbolic(graph: Any, packed: Any, state: Any, cell: Any, size: int, *weights: Any) -> Any:
        input_weight, state_weight, bias, input_scale, state_scale = weights
        absent = graph.op("prim::Constant")
        absent.setType(torch._C.OptionalType.ofTensor())
        zero = graph.op("Constant", value_t=torch.zeros(1, 4 * size, dtype=torch.int8))
        inputs = (packed, input_weight, state_weight, bias, absent, state, cell, absent)
        scales = (input_scale, zero, state_scale, zero)
        states = graph.op("com.microsoft::DynamicQuantizeLSTM", *inputs, *scales, hidden_size_i=size)
        return states.setType(packed.type().with_sizes([None, 1, None, size]))


def round_weights(network: nn.Module) -> None:
    """Put the twins in place of a network's LSTMs and tables of name pieces."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, LaneLSTM):
                setattr(module, name, EightBitLSTM(child))
        table = getattr(module, "piece_table", None)
        if table is not None:
            whole, scale = _rounded(table.detach(), _LARGEST_ENTRY, dim=1)
            del module.piece_table
            module.register_buffer("piece_table", whole)
            module.register_buffer(f"piece_table{_SCALE}", scale)


def restored(weights: Tensors) -> Tensors:
    """Undo `round_weights` on a network's stored weights, as nearly as can be."""
    plain = {name: weight for name, weight in weights.items() if not name.endswith(_SCALE)}
    for name in plain:
        if name + _SCALE in weights:
            plain[name] = weights[name] * weights[name + _SCALE]
    torch_order = tuple(map(_GATE_ORDER.index, range(4)))
    for lstm in [name.removesuffix("state_weight") for name in plain if name.endswith("state_weight")]:
        input_weight = plain[f"{lstm}input_weight"][0, : -_SHUTTING_CHANNELS - 1].T
        state_weight = plain[f"{lstm}state_weight"][0].T
        bias, _ = plain[f"{lstm}bias"][0].chunk(2)
        for name, by_gate in (("input_weight", input_weight), ("state_weight", state_weight), ("bias", bias)):
            plain[lstm + name] = _gates_in_order(by_gate, torch_order)
    return plain
