"""Twins of the largest layers that store their weights in eight bits. They are exported, and never run or trained.

onnxruntime rounds an LSTM's inputs and states to eight bits too, on a scale that it takes from their extremes over all
lanes. One lane more holds those extremes fixed, so that a sequence's result does not depend on what lies beside it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from varmisuse.training.networks.cells import EMPTY, EXTRA, Cells, appended, cells_of
from varmisuse.training.networks.encoder import Pass
from varmisuse.training.networks.layered import Direction
from varmisuse.training.networks.layers import LaneLSTM, Tensors, rows, with_zero_row
from varmisuse.training.networks.loops import looped, of_rank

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

    def forward(self, read: Callable[[Tensor], list[Tensor]], cells: Cells) -> Tensor:
        """Return [cell, size]: twice the states. `read` maps items to the parts of their inputs, and no item to 0."""
        # An empty step shuts every gate. The extra lane's steps open them all, so its states stay at 1 and -1.
        channels = torch.zeros(3, _SHUTTING_CHANNELS + 1)
        channels[EMPTY, :-1] = LARGEST_INPUT
        channels[EXTRA, :-1] = -LARGEST_INPUT
        channels[EXTRA, -1] = LARGEST_INPUT
        channels_by_sort = _constant(channels)
        signs = torch.ones(1, 1, self.size)
        signs[..., 0] = -1
        start = torch.cat([self.bias.new_zeros((1, cells.lanes, self.size)), _constant(signs)], 1)
        weights = (self.input_weight, self.state_weight, self.bias, self.input_weight_scale, self.state_weight_scale)

        def some_steps(state: Tensor, cell: Tensor, block: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            parts = [*read(rows(cells.item, block)), rows(channels_by_sort, rows(cells.sort, block))]
            clipped = torch.cat(parts, 1).clamp(-LARGEST_INPUT, LARGEST_INPUT)
            packed = clipped.reshape(-1, cells.lanes + 1, self.input_weight.shape[1])
            arguments = (packed, state, cell, self.size, *weights)
            states, state, cell = _Operator.apply(*arguments)  # type: ignore[no-untyped-call]
            return state, cell, 2 * states

        return looped(some_steps, [start, start * _SATURATED], cells.blocks).reshape(-1, self.size)


class EightBitDirection(nn.Module):
    """A `Direction` whose LSTMs look up their inputs as they go, so that no large array is made in between."""

    def __init__(self, original: Direction) -> None:
        super().__init__()
        self.direction = original.direction
        self.context = EightBitLSTM(original.context)
        self.dynamic = EightBitLSTM(original.dynamic)
        self.main = EightBitLSTM(original.main)

    def forward(self, inputs: Tensors, nodes: Tensor, places: Tensor) -> Pass:
        """As `Direction.forward`."""
        along_nodes = cells_of(inputs[f"node_{self.direction}"], inputs[f"node_{self.direction}_step"])
        along_variables = cells_of(inputs[f"variable_{self.direction}"], inputs[f"variable_{self.direction}_step"])
        # One past the last node is no node, and likewise for occurrences.
        nodes, places = with_zero_row(nodes), with_zero_row(places)
        node_of = appended(inputs["occurrence_node"], along_nodes.items)
        occurrence_of = appended(inputs["occurrence"], along_variables.items)

        context_states = self.context(lambda node: [rows(nodes, node)], along_nodes)

        def context(node: Tensor) -> Tensor:
            return rows(context_states, rows(along_nodes.of_item, node)) + 0.5 * rows(nodes, node)

        def seen(occurrence: Tensor) -> list[Tensor]:
            return [context(rows(node_of, occurrence)), rows(places, occurrence)]

        embeddings = self.dynamic(seen, along_variables)
        embedding_of = rows(along_variables.of_item, occurrence_of)

        def read(node: Tensor) -> list[Tensor]:
            return [context(node), rows(embeddings, rows(embedding_of, node))]

        states = self.main(read, along_nodes)
        return Pass(rows(states, along_nodes.of_item[:-1]), rows(embeddings, along_variables.of_item[:-1]))


def _constant(values: Tensor) -> Tensor:
    """Hide from the exporter how some values were made."""
    return torch.tensor(values.tolist())


class _Operator(torch.autograd.Function):
    """Stands for onnxruntime's operator while the graph is traced."""

    @staticmethod
    def forward(
        _context: Any, packed: Tensor, state: Tensor, cell: Tensor, size: int, *_weights: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return packed.new_zeros((packed.shape[0], 1, packed.shape[1], size)), state.clone(), cell.clone()

    @staticmethod
    def symbolic(graph: Any, packed: Any, state: Any, cell: Any, size: int, *weights: Any) -> Any:
        input_weight, state_weight, bias, input_scale, state_scale = weights
        absent = graph.op("prim::Constant")
        absent.setType(torch._C.OptionalType.ofTensor())
        zero = graph.op("Constant", value_t=torch.zeros(1, 4 * size, dtype=torch.int8))
        inputs = (packed, input_weight, state_weight, bias, absent, state, cell, absent)
        scales = (input_scale, zero, state_scale, zero)
        outputs = graph.op("com.microsoft::DynamicQuantizeLSTM", *inputs, *scales, hidden_size_i=size, outputs=3)
        states, last_state, last_cell = outputs
        return of_rank(states, packed, more=1), of_rank(last_state, state), of_rank(last_cell, cell)


def round_weights(network: nn.Module) -> None:
    """Put the twins in place of a network's LSTMs and tables of name pieces."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, Direction):
                setattr(module, name, EightBitDirection(child))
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
