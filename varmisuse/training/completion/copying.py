"""The bundled completion network: the layered encoder, and a pointer that reaches every earlier name.

One softmax ranges over the earlier occurrences and "a new name", which takes the place of the papers' switcher.
An occurrence scores by its surroundings and its relations to the slot. Its name's latest one also gets the papers'
logit, from the dynamic embedding itself. A new name is then chosen from the vocabulary.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from varmisuse.complete.network.inputs import DEPTHS, value_count
from varmisuse.complete.network.relations import RELATIONS
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.completion.network import CompletionNetwork
from varmisuse.training.networks.encoder import Pass
from varmisuse.training.networks.layered import Direction, NamedNodes
from varmisuse.training.networks.layers import (
    NEVER,
    Tensors,
    against_keys,
    embedding_table,
    rows,
    rows_or_zero,
    surprise,
)

_SCALE = 0.25  # of the products of queries and keys


class CopyNetwork(CompletionNetwork, NamedNodes):
    """S counts slots and O occurrences. K is the most occurrences in one unit."""

    def __init__(self, sizes: CompletionSettings, vocabulary: Vocabulary) -> None:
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

    def forward(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Return the probabilities of the vocabulary's values [asked, values] and of the occurrences [S, K]."""
        names, syntax = self.embed(inputs)
        nodes = syntax + rows(names, inputs["name"])
        if torch.is_autocast_enabled(nodes.device.type):
            names, nodes = names.bfloat16(), nodes.bfloat16()
        reading = self.left_to_right(inputs, nodes, rows(nodes, inputs["occurrence_node"]))
        query = self._query(inputs, reading.states, names)

        logits = self._pointer_logits(inputs, query, reading, names)
        shares = rows(logits.softmax(2).flatten(0, 1), inputs["slot_place"])  # [S, 1 + K]

        value_logits = self.to_values(rows(query, inputs["asked"])) @ self.value_table.T  # [asked, values]
        if_new = value_logits.float().masked_fill(inputs["seen"], NEVER).softmax(1)
        chance_of_new = rows(shares[:, :1], inputs["asked"])
        return if_new * chance_of_new, shares[:, 1:]

    def _query(self, inputs: Tensors, states: Tensor, names: Tensor) -> Tensor:
        """Return [S, query]: what precedes each slot."""
        layout = rows(self.role_table, inputs["slot_role"]) + rows(self.depth_table, inputs["slot_depth"])
        context = (rows(names, inputs["slot_context"]) * self.context_gates).sum(1)
        view = [rows(states, inputs["slot_left"]), rows(states, inputs["slot_parent"]), layout, context]
        query: Tensor = self.query(torch.cat([part.to(states.dtype) for part in view], 1))
        return query.relu()

    def _pointer_logits(self, inputs: Tensors, query: Tensor, reading: Pass, names: Tensor) -> Tensor:
        """Return [unit, slot, 1 + K]: the logit of a new name, then those of the occurrences."""
        node = inputs["occurrence_node"]
        embeddings = torch.cat([reading.embeddings, rows(names, inputs["name"][node])], 1)  # [O, dynamic + embedding]
        surroundings = [rows(reading.states, inputs["occurrence_left"]), rows(reading.states, node), embeddings]
        keys = self.key(torch.cat(surroundings, 1))  # [O, match]
        logits = against_keys(self.to_occurrences(query) * _SCALE, keys, inputs).float()  # [unit, slot, K]
        by_embedding = against_keys(self.to_embeddings(query) * _SCALE, embeddings, inputs)
        logits = logits + by_embedding * inputs["latest"]

        # Each slot has a weight for every number that a relation can take. The last shuts out later occurrences.
        by_slot = rows_or_zero(self.to_relations(query).float(), inputs["slot_grid"])  # [unit, slot, RELATIONS + 1]
        new_name = by_slot[:, :, RELATIONS:]
        weights = torch.cat([by_slot[:, :, :RELATIONS], torch.full_like(new_name, NEVER)], 2)
        for relation in range(3):
            logits = logits + weights.gather(2, inputs["relations"][relation].long())
        return torch.cat([new_name, logits], 2)

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """A name that has occurred may be copied from any of its occurrences. Only the others are asked for."""
        by_value, by_occurrence = outputs
        asked_target = rows(inputs["target"][:, None], inputs["asked"])
        as_new = by_value.gather(1, asked_target)[:, 0]  # [asked]
        as_copy = (by_occurrence * inputs["is_copy"]).sum(1)  # [S]
        return surprise(as_copy.index_add(0, inputs["asked"], as_new)).sum()
