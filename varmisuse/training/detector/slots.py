"""The `slots` objective: at every slot, predict the variable from all that does not see that slot."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from varmisuse.detect.network.batch import MOST_CANDIDATES
from varmisuse.detect.network.feature_names import pair_feature_names
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.training.networks.encoder import Encoding
from varmisuse.training.networks.layers import NEVER, Tensors, rows, rows_or_zero


class SlotsObjective(nn.Module):
    """Softmax over a slot's candidates is the fix pointer. How far the written one trails is the bug pointer."""

    def __init__(self, sizes: DetectorSettings) -> None:
        super().__init__()
        self.query = nn.Linear(3 * sizes.main + 2 * sizes.embedding, sizes.query)
        self.query_gate = nn.Linear(sizes.query, sizes.match)
        self.query_bias = nn.Linear(sizes.query, sizes.match)
        self.context_gates = nn.Parameter(torch.randn(3, sizes.embedding) * 0.3)
        self.before = nn.Linear(sizes.dynamic + sizes.main, sizes.match)
        self.after = nn.Linear(sizes.dynamic + sizes.main, sizes.match)
        self.write = nn.Linear(sizes.main, sizes.match)
        self.name = nn.Linear(sizes.embedding, sizes.match)
        self.features = nn.Linear(len(pair_feature_names(is_wide=sizes.is_wide)), sizes.match)
        self.mix_products = nn.Linear(sizes.match, sizes.hidden)
        self.mix_sums = nn.Linear(sizes.match, sizes.hidden, bias=False)
        self.score = nn.Linear(sizes.hidden, 1, bias=False)

    def forward(self, inputs: Tensors, encoding: Encoding) -> tuple[Tensor, Tensor]:
        """Return each pair's logit [P] and the hidden vector behind it [P, hidden]."""
        query = self._query(inputs, encoding)
        key = self._key(inputs, encoding)
        products = key * rows(self.query_gate(query), inputs["slot"])  # [P, match]
        sums = (key + rows(self.query_bias(query), inputs["slot"])).relu()
        hidden = (self.mix_products(products) + self.mix_sums(sums)).relu()
        # With a single column, onnxruntime would round a pair's logit by where it stands in the batch.
        logit_twice = nn.functional.linear(hidden, self.score.weight.expand(2, -1))
        return logit_twice[:, 0], hidden

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """Return the loss, summed over slots."""
        return slots_loss(inputs, outputs[0])

    def _query(self, inputs: Tensors, encoding: Encoding) -> Tensor:
        """Return [S, query]: what stands around each slot."""
        context_names = rows(encoding.names, inputs["slot_context"])  # [S, 3, embedding]
        context = (context_names * self.context_gates).sum(1).to(encoding.names.dtype)
        view = [
            rows(encoding.forward.states, inputs["slot_left"]),
            rows(encoding.forward.states, inputs["slot_parent"]),
            rows_or_zero(encoding.backward.states, inputs["slot_right"]),
            rows(encoding.places, inputs["slot_occurrence"]),
            context,
        ]
        query: Tensor = self.query(torch.cat(view, 1))
        return query.relu()

    def _key(self, inputs: Tensors, encoding: Encoding) -> Tensor:
        """Return [P, match]: each candidate as it is on both sides of the slot, with its last write and its name."""
        forward, backward = encoding.forward, encoding.backward
        node = inputs["occurrence_node"]
        before = self.before(torch.cat([forward.embeddings, rows(forward.states, node)], 1))  # [O, match]
        after = self.after(torch.cat([backward.embeddings, rows(backward.states, node)], 1))
        key = rows_or_zero(before, inputs["before"]) + rows_or_zero(after, inputs["after"])

        writes = self.write(rows(forward.states, inputs["write_end"]))
        key = key + rows_or_zero(writes, inputs["write"])
        names = self.name(rows(encoding.names, inputs["variable_name"]))
        key = key + rows(names, inputs["candidate"])
        # The features come as [feature, P], and the product is smaller to turn round than they are.
        features = torch.addmm(self.features.bias[:, None], self.features.weight, inputs["features"])
        return key + features.T


def slots_loss(inputs: Tensors, logits: Tensor) -> Tensor:
    """Return the cross-entropy of the pairs' logits [P] against their wanted shares, summed over slots."""
    table = logits.new_full((len(inputs["target"]), MOST_CANDIDATES), NEVER, dtype=torch.float32)  # [S, candidate]
    table[inputs["slot"], inputs["column"]] = logits.float()
    log_probability = table.log_softmax(1)[inputs["slot"], inputs["column"]]
    return -(inputs["share"] * log_probability).sum()
