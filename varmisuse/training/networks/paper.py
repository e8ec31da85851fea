"""The encoder of Chirkova, "On the Embeddings of Variables in Recurrent Neural Networks for Source Code", 3.2."""

import torch
from torch import Tensor, nn

from varmisuse.runtime.kinds.common import EncoderSettings
from varmisuse.runtime.values import PLACEHOLDERS
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, Vocabulary
from varmisuse.training.networks.encoder import Encoder, Encoding, Pass
from varmisuse.training.networks.layers import LSTMWeights, Tensors, embedding_table, rows, rows_or_zero


def _lstm(weights: list[Tensor], inputs: Tensor, state: Tensor) -> Tensor:
    """One step. A state is the output and the memory, side by side."""
    input_weight, state_weight, bias = weights
    output, memory = state.chunk(2, 1)
    gates = nn.functional.linear(inputs, input_weight, bias) + nn.functional.linear(output, state_weight)
    write, keep, content, show = gates.chunk(4, 1)
    memory = keep.sigmoid() * memory + write.sigmoid() * content.tanh()
    return torch.cat([show.sigmoid() * memory.tanh(), memory], 1)


def _output(state: Tensor) -> Tensor:
    return state.chunk(2, 1)[0]


def _read(
    types: Tensor,  # [steps, lanes, embedding]
    cells: Tensor,  # [steps, lanes]: whose embedding each step reads
    table: Tensor,  # [cells, 2 * dynamic]: the state of every value's embedding
    is_dynamic: Tensor,  # [cells, 1]
    state: Tensor,  # [lanes, 2 * main]
    main: list[Tensor],
    dynamic: list[Tensor],
    is_static: bool,
    chunk: int,  # if set, states carry over from one chunk of steps to the next, and gradients do not
) -> Tensor:
    """Return [steps, lanes, main + dynamic]: each step's h_i, and its value's embedding after the step."""
    results = []
    for i in range(types.shape[0]):
        if chunk > 0 and i > 0 and i % chunk == 0:
            state = state.detach()
            if not is_static:  # a value that is yet to occur still has its initial embedding to learn
                has_occurred = torch.zeros_like(is_dynamic).index_fill(0, cells[:i].flatten(), True)
                table = torch.where(has_occurred & is_dynamic, table.detach(), table)
        cell = cells[i]
        node_type = types[i]
        previous = table.index_select(0, cell)
        updated = previous
        if not is_static:
            # Equation 1: LSTM_dyn updates the current value's embedding from h_{i-1} and the node's type.
            stepped = _lstm(dynamic, torch.cat([_output(state), node_type], 1), previous)
            updated = torch.where(is_dynamic.index_select(0, cell), stepped, previous)
            # Equation 2: every other value keeps its embedding.
            table = table.index_put((cell,), updated)
        # Equation 3: LSTM_main reads the embedding as it was before this step.
        state = _lstm(main, torch.cat([_output(previous), node_type], 1), state)
        results.append(torch.cat([_output(state), _output(updated)], 1))
    return torch.stack(results)


# A trace would fix the number of steps.
_read_as_loop = torch.jit.script_if_tracing(_read)  # type: ignore[no-untyped-call]


class Direction(nn.Module):
    """One direction's LSTM_main and LSTM_dyn."""

    def __init__(self, sizes: EncoderSettings, direction: str, chunk: int = 0) -> None:
        super().__init__()
        self.direction = direction
        self.sizes = sizes
        self.chunk = chunk
        self.start = nn.Parameter(torch.zeros(1, 2 * sizes.main))  # h_init
        self.main = LSTMWeights(sizes.dynamic + sizes.embedding, sizes.main)
        self.dynamic = None if sizes.static else LSTMWeights(sizes.main + sizes.embedding, sizes.dynamic)

    def forward(self, inputs: Tensors, types: Tensor, table: Tensor) -> Pass:
        """`types` is [N, embedding] and `table` [cells, 2 * dynamic]."""
        lanes = inputs[f"node_{self.direction}"]
        results = _read_as_loop(
            rows_or_zero(types, lanes),
            inputs["cell"][lanes],
            table,
            inputs["cell_value"][:, None] >= FIRST_KNOWN_VALUE,  # <EMPTY> and <UNK> stay static
            self.start.expand(lanes.shape[1], -1),
            self.main.all(),
            (self.dynamic or self.main).all(),  # the exporter takes no optional list
            self.sizes.static,
            self.chunk if torch.is_grad_enabled() else 0,
        )
        main = self.sizes.main
        by_step = results.reshape(-1, main + self.sizes.dynamic)
        by_node = rows(by_step, inputs[f"node_{self.direction}_step"])
        return Pass(states=by_node[:, :main], embeddings=rows(by_node[:, main:], inputs["occurrence_node"]))


class ValuedNodes(nn.Module):
    """The embeddings of types, and the initial embeddings of whole values."""

    def add_tables(self, sizes: EncoderSettings, vocabulary: Vocabulary) -> None:
        """Create the parameters."""
        if not sizes.anonymized:
            values = len(vocabulary.values)
        elif sizes.static:
            values = PLACEHOLDERS
        else:
            values = 1  # anonymized dynamic embeddings all start from one constant, e_init
        self.value_table = embedding_table(FIRST_KNOWN_VALUE + values, sizes.dynamic)
        self.type_table = embedding_table(1 + len(vocabulary.symbols), sizes.embedding)
        self.use_table = embedding_table(3, sizes.embedding)  # the paper's types tell NameLoad from NameStore

    def initial(self, values: Tensor) -> Tensor:
        """Return the embeddings that some values start with."""
        return rows(self.value_table, values.clamp(max=len(self.value_table) - 1))

    def embed(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Return each node's type embedding, and each cell's first state."""
        types = rows(self.type_table, inputs["type"]) + rows(self.use_table, inputs["use"])
        initial = self.initial(inputs["cell_value"])
        return types, torch.cat([initial, torch.zeros_like(initial)], 1)


class PaperEncoder(Encoder, ValuedNodes):
    """Static or dynamic embeddings, on full or anonymized data."""

    def __init__(self, sizes: EncoderSettings, vocabulary: Vocabulary, *, gives_names: bool) -> None:
        super().__init__()
        self.add_tables(sizes, vocabulary)
        self.as_name = nn.Linear(sizes.dynamic, sizes.embedding) if gives_names else None
        self.left_to_right = Direction(sizes, "forward")
        self.right_to_left = Direction(sizes, "backward")

    def forward(self, inputs: Tensors) -> Encoding:
        """Read a batch in both directions."""
        types, table = self.embed(inputs)
        names = self.as_name(rows(self.value_table, inputs["name_value"])) if self.as_name else types[:0]
        forward = self.left_to_right(inputs, types, table)
        backward = self.right_to_left(inputs, types, table)
        return Encoding(forward, backward, names, places=rows(types, inputs["occurrence_node"]))
