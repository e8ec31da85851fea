"""The completion models of Chirkova, "Neural Code Completion with Anonymized Variable Names", section 2.

They are the model of Li, Wang, Lyu and King (2018), with static or dynamic embeddings.
"""

import torch
from torch import Tensor, nn

from varmisuse.complete.network.inputs import SPAN, value_count
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import UNKNOWN_VALUE, Vocabulary
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.layers import NEVER, Inputs, against_keys, rows, rows_or_zero, surprise
from varmisuse.training.networks.paper import Direction, ValuedNodes


class NextValueNetwork(Network, ValuedNodes):
    """S counts slots. K is the most occurrences in one unit."""

    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__(sizes, vocabulary)
        self.add_tables(sizes, vocabulary)
        self.values = value_count(sizes, vocabulary)
        self.left_to_right = Direction(sizes, "forward", chunk=SPAN)
        self.combine = nn.Linear((2 if sizes.memory == "none" else 3) * sizes.main, sizes.dynamic)
        if sizes.memory != "none":
            self.attend_from = nn.Linear(sizes.main, sizes.hidden)
            self.attend_to = nn.Linear(sizes.main, sizes.hidden, bias=False)
            self.attend = nn.Linear(sizes.hidden, 1, bias=False)
        if sizes.memory == "pointer":
            self.switcher = nn.Linear(2 * sizes.main, 1)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the probabilities of the values [S, values], and of the occurrences and the span [S, K + SPAN].

        A value with a dynamic embedding has its probability at its latest occurrence, and none among the values.
        """
        sizes = self.architecture
        states, embeddings = self.left_to_right(inputs, *self.embed(inputs))
        state, span = rows(states, inputs["slot_left"]), inputs["span"]
        view = [state, rows(states, inputs["slot_parent"])]
        attention = torch.zeros_like(span, dtype=torch.float32)  # l_i, [S, SPAN]
        if sizes.memory != "none":
            mixed = rows_or_zero(self.attend_to(states), span) + self.attend_from(state)[:, None]
            scores = self.attend(mixed.tanh())[:, :, 0].float()
            attention = scores.masked_fill(span == states.shape[0], NEVER).softmax(1)
            view.append((attention[:, None].to(states.dtype) @ rows_or_zero(states, span))[:, 0])
        combined = self.combine(torch.cat([part.to(state.dtype) for part in view], 1)).tanh()  # ĥ_i

        # y_{v,i} = e_{v,i} · ĥ_i, where e_{v,i} is the initial embedding until v has occurred.
        logits = (combined @ self.initial(torch.arange(self.values, device=span.device)).T).float()
        if sizes.static:
            known = logits.softmax(1)
            dynamic = rows(torch.zeros_like(inputs["latest"], dtype=torch.float32).flatten(0, 1), inputs["slot_place"])
        else:
            dynamic = against_keys(combined, embeddings, inputs).float().masked_fill(~inputs["latest"], NEVER)
            dynamic = rows(dynamic.flatten(0, 1), inputs["slot_place"])
            shares = torch.cat([logits.masked_fill(inputs["seen"], NEVER), dynamic], 1).softmax(1)  # w_i
            known, dynamic = shares[:, : self.values], shares[:, self.values :]
        if sizes.memory != "pointer":
            return known, torch.cat([dynamic, attention * 0], 1)
        switch = self.switcher(torch.cat([state, view[2].to(state.dtype)], 1)).float().sigmoid()  # s_i
        return switch * known, torch.cat([switch * dynamic, (1 - switch) * attention], 1)

    def loss(self, inputs: Inputs, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """Appendix A.1. An unknown value counts only where the pointer can reach it."""
        known, copied = outputs
        right = copied * inputs["is_copy"]
        by_value = surprise(known.gather(1, inputs["target"][:, None])[:, 0] + right[:, :-SPAN].sum(1))
        by_pointer = surprise(right[:, -SPAN:].sum(1))
        is_known = inputs["target"] != UNKNOWN_VALUE
        can_point = inputs["is_copy"][:, -SPAN:].any(1) & (self.architecture.memory == "pointer")
        prefers_pointer = {
            "vocabulary": torch.zeros_like(is_known),
            "pointer": torch.ones_like(is_known),
            "minimum": by_pointer < by_value,
            "random": inputs["coin"],
        }[self.architecture.pointer_loss]
        return torch.where(can_point & (prefers_pointer | ~is_known), by_pointer, by_value * is_known).sum()
