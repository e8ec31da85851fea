"""The `slots` objective: at every read, predict the variable from all that does not see that read."""

import torch
from torch import Tensor, nn

from varmisuse.detect.network.batch import MOST_CANDIDATES
from varmisuse.detect.network.features import PAIR_FEATURES
from varmisuse.runtime.architecture import Architecture
from varmisuse.training.networks.encoder import Encoding
from varmisuse.training.networks.layers import NEVER, Inputs, rows, rows_or_zero


class SlotsObjective(nn.Module):
    """Softmax over a slot's candidates is the fix pointer. How far the written one trails is the bug pointer."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.query = nn.Linear(3 * sizes.main + 2 * sizes.embedding, sizes.query)
        self.query_gate = nn.Linear(sizes.query, sizes.match)
        self.query_bias = nn.Linear(sizes.query, sizes.match)
        self.context_gates = nn.Parameter(torch.randn(3, sizes.embedding) * 0.3)
        self.before = nn.Linear(sizes.dynamic + sizes.main, sizes.match)
        self.after = nn.Linear(sizes.dynamic + sizes.main, sizes.match)
        self.write = nn.Linear(sizes.main, sizes.match)
        self.name = nn.Linear(sizes.embedding, sizes.match)
        self.features = nn.Linear(PAIR_FEATURES, sizes.match)
        self.mix_products = nn.Linear(sizes.match, sizes.hidden)
        self.mix_sums = nn.Linear(sizes.match, sizes.hidden, bias=False)
        self.score = nn.Linear(sizes.hidden, 1, bias=False)

    def forward(self, inputs: Inputs, encoding: Encoding) -> tuple[Tensor, Tensor]:
        """Return each pair's logit [P] and the hidden vector behind it [P, hidden]."""
        forward, backward, names, places = encoding
        context = (rows(names, inputs["slot_context"]) * self.context_gates).sum(1).to(names.dtype)
        view = [
            rows(forward.states, inputs["slot_left"]),
            rows(forward.states, inputs["slot_parent"]),
            rows_or_zero(backward.states, inputs["slot_right"]),
            rows(places, inputs["slot_occurrence"]),
            context,
        ]
        query = self.query(torch.cat(view, 1)).relu()  # [S, query]

        node = inputs["occurrence_node"]
        before = self.before(torch.cat([forward.embeddings, rows(forward.states, node)], 1))  # [O, match]
        after = self.after(torch.cat([backward.embeddings, rows(backward.states, node)], 1))
        key = (  # [P, match]
            rows_or_zero(before, inputs["before"])
            + rows_or_zero(after, inputs["after"])
            + rows_or_zero(self.write(rows(forward.states, inputs["write_end"])), inputs["write"])
            + rows(self.name(rows(names, inputs["variable_name"])), inputs["candidate"])
            + self.features(inputs["features"].T)
        )
        products = key * rows(self.query_gate(query), inputs["slot"])
        sums = (key + rows(self.query_bias(query), inputs["slot"])).relu()
        hidden = (self.mix_products(products) + self.mix_sums(sums)).relu()
        return self.score(hidden)[:, 0], hidden

    def loss(self, inputs: Inputs, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """Return the cross-entropy of the written variables, summed over slots."""
        logits = outputs[0].float()
        table = logits.new_full((len(inputs["target"]), MOST_CANDIDATES), NEVER)
        table[inputs["slot"], inputs["column"]] = logits
        return nn.functional.cross_entropy(table, inputs["target"], reduction="sum")
