"""Building blocks that export as plain ONNX operators."""

import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]  # a network's inputs, by name
NEVER = -1e4  # a logit whose probability is 0
# cuDNN's LSTM does so whichever type was asked for, and without loss scaling its small gradients would vanish.
AUTOCASTS_LSTM_TO_FLOAT16 = ("cuda",)


def rows(table: Tensor, index: Tensor) -> Tensor:
    """Return `table[index]`, with a faster backward pass than indexing has."""
    if index.dim() == 1:
        return table.index_select(0, index)
    flat = table.index_select(0, index.flatten())
    return flat.reshape(-1, index.shape[1], table.shape[1])


def rows_or_zero(table: Tensor, index: Tensor) -> Tensor:
    """The same, where an index one past the end gives zeros."""
    return rows(with_zero_row(table), index)


def with_zero_row(table: Tensor) -> Tensor:
    """Return the table with a row of zeros at its end."""
    return torch.cat([table, torch.zeros_like(table[:1])])


def against_keys(queries: Tensor, keys: Tensor, inputs: Tensors) -> Tensor:
    """Return [unit, slot, occurrence]: the product of each slot's query with each key of the same unit."""
    queries_by_unit = rows_or_zero(queries, inputs["slot_grid"])  # [unit, slot, size]
    keys_by_unit = rows_or_zero(keys, inputs["key_grid"])  # [unit, occurrence, size]
    return queries_by_unit @ keys_by_unit.transpose(1, 2)


def surprise(probability: Tensor) -> Tensor:
    """Return the negative logarithm, which stays finite at 0."""
    return -(probability + 1e-20).log()


def embedding_table(count: int, size: int) -> nn.Parameter:
    """Return a new table. Its attribute's name must end in `_table`, which gives it its own learning rate."""
    return nn.Parameter(torch.randn(count, size) * 0.3)


class LSTMWeights(nn.Module):
    """An LSTM's parameters, with the gates in torch's order."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.input_weight = nn.Parameter(torch.randn(4 * size, inputs) * 0.7 * inputs**-0.5)
        self.state_weight = nn.Parameter(torch.randn(4 * size, size) * 0.7 * size**-0.5)
        self.bias = nn.Parameter(torch.zeros(4 * size))
        with torch.no_grad():
            self.bias[size : 2 * size] = torch.linspace(0, 3, size)  # forget gates, from short memories to long

    def all(self) -> list[Tensor]:
        """Return the input weights, the state weights and the bias."""
        return [self.input_weight, self.state_weight, self.bias]


class LaneLSTM(LSTMWeights):
    """One fused LSTM call over sequences that are packed as in `runtime.lanes`.

    An extra input channel is 1 on empty steps. Its fixed weights shut every gate, so the next sequence in the lane
    starts from a zero state, as if it were alone.
    """

    shut: Tensor

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__(inputs, size)
        self.register_buffer("shut", torch.full((4 * size, 1), NEVER), persistent=False)

    def forward(self, items: Tensor, lanes: Tensor, steps: Tensor) -> Tensor:
        """Map [items, inputs] to [items, size]. `lanes` is [steps, lanes], and `steps` says where each item is."""
        empty_step = torch.cat([torch.zeros_like(items[:1]), torch.ones_like(items[:1, :1])], 1)
        with_channel = torch.cat([items, torch.zeros_like(items[:, :1])], 1)
        packed = rows(torch.cat([with_channel, empty_step]), lanes)  # [steps, lanes, inputs + 1]
        device = packed.device.type
        if device in AUTOCASTS_LSTM_TO_FLOAT16:
            with torch.autocast(device, enabled=False):
                states = self._read(packed.float()).to(packed.dtype)
        else:
            states = self._read(packed)
        return rows(states.reshape(-1, self.state_weight.shape[1]), steps)

    def _read(self, packed: Tensor) -> Tensor:
        """Return [steps, lanes, size]."""
        input_weight = torch.cat([self.input_weight, self.shut], 1)
        second_bias = self.bias * 0  # torch's LSTM has two
        weights = [input_weight, self.state_weight, self.bias, second_bias]
        start = packed.new_zeros((1, packed.shape[1], self.state_weight.shape[1]))
        states, _, _ = torch.lstm(
            packed,
            (start, start),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=False,
        )
        return states
