"""The bundled completion network: the layered encoder, and a pointer that reaches every earlier name.

One softmax ranges over the earlier occurrences and "a new name", which takes the place of the papers' switcher.
An occurrence scores by its surroundings and its relations to the slot. Its name's latest one also gets the papers'
logit, from the dynamic embedding itself. A new name is then chosen from the vocabulary.
"""

import torch
from torch import Tensor, nn

from varmisuse.complete.network.inputs import DEPTHS, value_count
from varmisuse.complete.network.relations import RELATIONS
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.layered import Direction, NamedNodes
from varmisuse.training.networks.layers import (
    NEVER,
    Inputs,
    against_keys,
    embedding_table,
    rows,
    rows_or_zero,
    surprise,
)


class CopyNetwork(Network, NamedNodes):
    """S counts slots and O occurrences. K is the most occurrences in one unit."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__(sizes, vocabulary)
        self.add_tables(sizes, vocabulary)
        self.depth_table = embedding_table(DEPTHS, sizes.embedding)
        self.context_gates = nn.Parameter(torch.randn(3, sizes.embedding) * 0.3)
        self.left_to_right = Direction(sizes, "forward")
        self.query = nn.Linear(2 * sizes.main + 2 * sizes.embedding, sizes.query)
        self.to_occurrences = nn.Linear(sizes.query, sizes.match)
        self.to_embeddings = nn.Linear(sizes.query, sizes.dynamic + sizes.embedding)
        self.to_relations = nn.Linear(sizes.query, RELATIONS + 1)  # the last is for a new name
        self.to_values = nn.Linear(sizes.query, sizes.hidden)
        self.key = nn.Linear(2 * sizes.main + sizes.dynamic + sizes.embedding, sizes.match)
        self.value_table = embedding_table(value_count(sizes, vocabulary), sizes.hidden)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the probabilities of the vocabulary's values [asked, values] and of the occurrences [S, K]."""
        names, syntax = self.embed(inputs)
        nodes = syntax + rows(names, inputs["name"])
        if torch.is_autocast_enabled(nodes.device.type):
            names, nodes = names.bfloat16(), nodes.bfloat16()
        at = inputs["occurrence_node"]
        states, embeddings = self.left_to_right(inputs, nodes, rows(nodes, at))

        layout = rows(self.role_table, inputs["slot_role"]) + rows(self.depth_table, inputs["slot_depth"])
        context = (rows(names, inputs["slot_context"]) * self.context_gates).sum(1)
        view = [rows(states, inputs["slot_left"]), rows(states, inputs["slot_parent"]), layout, context]
        query = self.query(torch.cat([part.to(states.dtype) for part in view], 1)).relu()  # [S, query]

        embeddings = torch.cat([embeddings, rows(names, inputs["name"][at])], 1)  # [O, dynamic + embedding]
        keys = self.key(torch.cat([rows(states, inputs["occurrence_left"]), rows(states, at), embeddings], 1))
        logits = against_keys(self.to_occurrences(query) * 0.25, keys, inputs).float()  # [unit, slot, K]
        logits = logits + against_keys(self.to_embeddings(query) * 0.25, embeddings, inputs) * inputs["latest"]
        weights = rows_or_zero(self.to_relations(query).float(), inputs["slot_grid"])
        weights, new = weights[:, :, :RELATIONS], weights[:, :, RELATIONS:]
        weights = torch.cat([weights, torch.full_like(new, NEVER)], 2)
        for relation in range(3):
            logits = logits + weights.gather(2, inputs["relations"][relation].long())
        shares = rows(torch.cat([new, logits], 2).softmax(2).flatten(0, 1), inputs["slot_place"])

        values = self.to_values(rows(query, inputs["asked"])) @ self.value_table.T
        known = values.float().masked_fill(inputs["seen"], NEVER).softmax(1)
        return known * rows(shares[:, :1], inputs["asked"]), shares[:, 1:]

    def loss(self, inputs: Inputs, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """A name that has occurred may be copied from any of its occurrences. Only the others are asked for."""
        known, copied = outputs
        right = known.gather(1, rows(inputs["target"][:, None], inputs["asked"]))[:, 0]
        return surprise((copied * inputs["is_copy"]).sum(1).index_add(0, inputs["asked"], right)).sum()
