"""The completion models of Chirkova, "Neural Code Completion with Anonymized Variable Names", section 2.

They are the model of Li, Wang, Lyu and King (2018), with static or dynamic embeddings.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from varmisuse.complete.network.inputs import SPAN, value_count
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.vocabulary import UNKNOWN_VALUE, Vocabulary
from varmisuse.training.completion.network import CompletionNetwork
from varmisuse.training.networks.layers import NEVER, Tensors, against_keys, rows, rows_or_zero, surprise
from varmisuse.training.networks.paper import Direction, ValuedNodes


class NextValueNetwork(CompletionNetwork, ValuedNodes):
    """S counts slots. K is the most occurrences in one unit."""

    def __init__(self, sizes: CompletionSettings, vocabulary: Vocabulary) -> None:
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

    def forward(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Return the probabilities of the values [S, values], and of the occurrences and the span [S, K + SPAN].

        A value with a dynamic embedding has its probability at its latest occurrence, and none among the values.
        """
        memory = self.settings.memory
        states, embeddings = self.left_to_right(inputs, *self.embed(inputs))
        state = rows(states, inputs["slot_left"])  # h_i, [S, main]
        view = [state, rows(states, inputs["slot_parent"])]
        attention = torch.zeros_like(inputs["span"], dtype=torch.float32)  # l_i, [S, SPAN]
        if memory != "none":
            attention, context = self._attend(states, state, inputs["span"])
            view.append(context)
        combined = self.combine(torch.cat([part.to(state.dtype) for part in view], 1)).tanh()  # ĥ_i, [S, dynamic]

        by_value, by_occurrence = self._value_shares(inputs, combined, embeddings)
        if memory != "pointer":
            return by_value, torch.cat([by_occurrence, attention * 0], 1)
        switch = self.switcher(torch.cat([state, context.to(state.dtype)], 1)).float().sigmoid()  # s_i, [S, 1]
        return switch * by_value, torch.cat([switch * by_occurrence, (1 - switch) * attention], 1)

    def _attend(self, states: Tensor, state: Tensor, span: Tensor) -> tuple[Tensor, Tensor]:
        """Return the attention over the span [S, SPAN], and the states that it averages [S, main]."""
        mixed = rows_or_zero(self.attend_to(states), span) + self.attend_from(state)[:, None]  # [S, SPAN, hidden]
        scores = self.attend(mixed.tanh())[:, :, 0].float()
        is_padding = span == states.shape[0]
        attention = scores.masked_fill(is_padding, NEVER).softmax(1)
        context = attention[:, None].to(states.dtype) @ rows_or_zero(states, span)
        return attention, context[:, 0]

    def _value_shares(self, inputs: Tensors, combined: Tensor, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """Return w_i, the softmax of y_{v,i} = e_{v,i} · ĥ_i, as [S, values] and [S, K].

        e_{v,i} is the initial embedding until v has occurred.
        """
        initial = self.initial(torch.arange(self.values, device=combined.device))
        value_logits = (combined @ initial.T).float()
        if self.settings.static:
            nothing = torch.zeros_like(inputs["latest"], dtype=torch.float32)
            return value_logits.softmax(1), rows(nothing.flatten(0, 1), inputs["slot_place"])
        in_grid = against_keys(combined, embeddings, inputs).float().masked_fill(~inputs["latest"], NEVER)
        occurrence_logits = rows(in_grid.flatten(0, 1), inputs["slot_place"])
        shares = torch.cat([value_logits.masked_fill(inputs["seen"], NEVER), occurrence_logits], 1).softmax(1)
        return shares[:, : self.values], shares[:, self.values :]

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """Appendix A.1. An unknown value counts only where the pointer can reach it."""
        by_value, by_entry = outputs
        right_entries = by_entry * inputs["is_copy"]  # [S, K + SPAN]
        right_value = by_value.gather(1, inputs["target"][:, None])[:, 0]
        value_loss = surprise(right_value + right_entries[:, :-SPAN].sum(1))
        pointer_loss = surprise(right_entries[:, -SPAN:].sum(1))

        is_known = inputs["target"] != UNKNOWN_VALUE
        can_point = inputs["is_copy"][:, -SPAN:].any(1) & (self.settings.memory == "pointer")
        preferences = {
            "vocabulary": torch.zeros_like(is_known),
            "pointer": torch.ones_like(is_known),
            "minimum": pointer_loss < value_loss,
            "random": inputs["coin"],
        }
        points = can_point & (preferences[self.settings.pointer_loss] | ~is_known)
        return torch.where(points, pointer_loss, value_loss * is_known).sum()
