"""The paper's two LSTMs, rearranged into three fused calls for each direction.

In equations 1 and 3 of the paper, LSTM_dyn and LSTM_main feed each other at every step. Here a context LSTM stands
in for LSTM_main as LSTM_dyn's input, so each of the three can run over its whole sequence at once.
"""

import torch
from torch import Tensor, nn

from varmisuse.detect.network.inputs import AROUND, PLACES, origin_rows
from varmisuse.runtime.kinds.common import EncoderSettings
from varmisuse.runtime.vocabulary import FIRST_KNOWN_PIECE, PIECES, Vocabulary
from varmisuse.training.networks.encoder import Encoder, Encoding, Pass
from varmisuse.training.networks.layers import LaneLSTM, Tensors, embedding_table, rows, rows_or_zero


class Direction(nn.Module):
    """One direction's three LSTMs."""

    def __init__(self, sizes: EncoderSettings, direction: str) -> None:
        super().__init__()
        self.direction = direction
        self.context = LaneLSTM(sizes.embedding, sizes.embedding)
        self.dynamic = LaneLSTM(2 * sizes.embedding, sizes.dynamic)
        self.main = LaneLSTM(sizes.embedding + sizes.dynamic, sizes.main)

    def forward(self, inputs: Tensors, nodes: Tensor, places: Tensor) -> Pass:
        """`nodes` is [N, embedding] and `places` [O, embedding]."""
        along_nodes = inputs[f"node_{self.direction}"], inputs[f"node_{self.direction}_step"]
        along_variables = inputs[f"variable_{self.direction}"], inputs[f"variable_{self.direction}_step"]
        context = 2 * self.context(nodes, *along_nodes) + 0.5 * nodes  # [N, embedding]

        # Equations 1 and 2: a variable's embedding changes at its own occurrences, and nowhere else.
        seen = torch.cat([rows(context, inputs["occurrence_node"]), places], 1)
        embeddings = 2 * self.dynamic(seen, *along_variables)  # [O, dynamic]

        # Equation 3: the main LSTM reads each node with its variable's embedding.
        read = torch.cat([context, rows_or_zero(embeddings, inputs["occurrence"])], 1)
        states = 2 * self.main(read, *along_nodes)  # [N, main]
        return Pass(states, embeddings)


class NamedNodes(nn.Module):
    """Static embeddings of nodes, with a name built from its pieces."""

    def add_tables(self, sizes: EncoderSettings, vocabulary: Vocabulary) -> None:
        """Create the parameters."""
        self.piece_table = embedding_table(FIRST_KNOWN_PIECE + len(vocabulary.pieces), sizes.embedding)
        self.type_table = embedding_table(1 + len(vocabulary.symbols), sizes.embedding)
        self.role_table = embedding_table(1 + len(vocabulary.symbols), sizes.embedding)
        self.piece_gates = nn.Parameter(0.6 + torch.randn(PIECES, sizes.embedding) * 0.1)

    def embed(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Return the embeddings of the batch's distinct names, and of each node's type and role."""
        pieces = rows(self.piece_table, inputs["pieces"])  # [names, PIECES, embedding]
        if pieces.dtype == torch.int8:
            pieces = pieces.float() * rows(self.get_buffer("piece_table_scale"), inputs["pieces"])
        names = (pieces * self.piece_gates).sum(1)
        syntax = rows(self.type_table, inputs["type"]) + rows(self.role_table, inputs["role"])  # [N, embedding]
        return names, syntax


class LayeredEncoder(Encoder, NamedNodes):
    """The encoder of the bundled detectors."""

    def __init__(self, sizes: EncoderSettings, vocabulary: Vocabulary, *, is_wide: bool) -> None:
        super().__init__()
        self.add_tables(sizes, vocabulary)
        self.place_table = embedding_table(PLACES, sizes.embedding)
        self.origin_table = embedding_table(origin_rows(is_wide=is_wide), sizes.embedding)
        self.around_gates = embedding_table(AROUND, sizes.embedding)
        self.left_to_right = Direction(sizes, "forward")
        self.right_to_left = Direction(sizes, "backward")

    def forward(self, inputs: Tensors) -> Encoding:
        """Read a batch in both directions."""
        names, syntax = self.embed(inputs)
        syntax = syntax + rows(self.place_table, inputs["place"])
        nodes = syntax + rows(names, inputs["name"]) + rows(self.origin_table, inputs["origin"])
        blind = syntax + rows_or_zero(names, inputs["blind_name"])  # the same without the names that can be slots
        if torch.is_autocast_enabled(nodes.device.type):
            names, nodes, blind = names.bfloat16(), nodes.bfloat16(), blind.bfloat16()

        # With this, a dynamic embedding also learns what lies just beyond an occurrence: the `Path` of `p = Path()`.
        around = rows_or_zero(blind, inputs["around"]) * self.around_gates.to(blind.dtype)  # [O, AROUND, embedding]
        places = around.sum(1).to(blind.dtype) + 0.5 * rows(blind, inputs["occurrence_node"])
        forward = self.left_to_right(inputs, nodes, places)
        backward = self.right_to_left(inputs, nodes, places)
        return Encoding(forward, backward, names, places)
