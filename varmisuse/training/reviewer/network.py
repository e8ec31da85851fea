"""The reviewer as a torch module: a frozen ModernBERT, a low-rank update to each matrix, and a head on the names.

Shapes are named W windows, T tokens and S sites. The module's state is the update, under the names that
`detect/reviewer/weights.py` lists.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from varmisuse.detect.reviewer.folder import Sizes
from varmisuse.errors import VarmisuseError

_MOST_STORED_TOKENS = 4000  # in a larger batch, each layer is computed again in the backward pass, to save memory
_FIRST_DOUBT = -5.0  # the logit of being wrong that every name starts with


class Outputs(NamedTuple):
    """Site 0 is the opening token, which stands for a name that the window does not hold."""

    pointer: Tensor  # [W, S, S]: the logit that each site means the name at each other site
    wrong: Tensor  # [W, S, 2]: the logits of any bug, and of a real one


class _Sight(NamedTuple):
    """What the attention of one kind of layer needs."""

    cos: Tensor  # [T, half an attention head]: of the rotary positions
    sin: Tensor
    sees: Tensor  # [W, 1, T, T]


class Head(nn.Module):
    """Reads each site from its first and last token."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(sizes.width)
        self.query = nn.Linear(sizes.width, sizes.head)
        self.key = nn.Linear(sizes.width, sizes.head)
        self.hidden = nn.Linear(sizes.width, sizes.head)
        self.wrong = nn.Linear(sizes.head, 2)
        nn.init.constant_(self.wrong.bias, _FIRST_DOUBT)

    def forward(self, states: Tensor, first: Tensor, last: Tensor) -> Outputs:
        """`states` is [W, T, width], and the other two are [W, S]."""
        at_first = self.norm(states.take_along_dim(first[:, :, None], 1))
        at_last = self.norm(states.take_along_dim(last[:, :, None], 1))
        sites = (at_first + at_last) / 2  # [W, S, width]
        pointer = self.query(sites) @ self.key(sites).transpose(1, 2) * self.key.out_features**-0.5
        wrong = self.wrong(functional.gelu(self.hidden(sites)))
        return Outputs(pointer.float(), wrong.float())


class ReviewerNetwork(nn.Module):
    """It starts as its base: each update is zero, and each norm is the base's own."""

    def __init__(self, sizes: Sizes, base: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.sizes = sizes
        self.down = nn.ParameterDict()
        self.up = nn.ParameterDict()
        self.norm = nn.ParameterDict()
        self.head = Head(sizes)

        width, inner = sizes.width, sizes.inner
        self._freeze("embeddings", _taken(base, "embeddings.tok_embeddings", width))
        self._freeze("embeddings_norm", _taken(base, "embeddings.norm", width))
        shapes = {
            "attn.Wqkv": (3 * width, width),
            "attn.Wo": (width, width),
            "mlp.Wi": (2 * inner, width),
            "mlp.Wo": (width, inner),
        }
        for layer in range(sizes.layers):
            norms = ("attn_norm", "mlp_norm") if layer else ("mlp_norm",)  # the embeddings' norm serves the first layer
            for name in norms:
                self.norm[f"{layer}_{name}"] = nn.Parameter(_taken(base, f"layers.{layer}.{name}", width).clone())
            for name, (outputs, inputs) in shapes.items():
                key = f"{layer}_{name.replace('.', '_')}"
                self._freeze(key, _taken(base, f"layers.{layer}.{name}", outputs, inputs))
                self.down[key] = nn.Parameter(torch.randn(sizes.rank, inputs) * inputs**-0.5)
                self.up[key] = nn.Parameter(torch.zeros(outputs, sizes.rank))

    def forward(self, ids: Tensor, lengths: Tensor, first: Tensor, last: Tensor) -> Outputs:
        """`ids` is [W, T], padded beyond `lengths` [W]. `first` and `last` [W, S] are each site's tokens."""
        sizes = self.sizes
        states = self._normed(self._frozen("embeddings")[ids], self._frozen("embeddings_norm"))  # [W, T, width]
        far = self._sight(ids, lengths, sizes.global_theta, radius=ids.shape[1])
        near = self._sight(ids, lengths, sizes.local_theta, radius=sizes.radius)
        recomputes = torch.is_grad_enabled() and ids.numel() > _MOST_STORED_TOKENS
        for layer in range(sizes.layers):
            sight = near if layer % sizes.global_every else far
            if recomputes:
                states = checkpoint(self._layer, states, layer, sight, use_reentrant=False)
            else:
                states = self._layer(states, layer, sight)
        outputs: Outputs = self.head(states, first, last)
        return outputs

    def _layer(self, states: Tensor, layer: int, sight: _Sight) -> Tensor:
        """Attention, then a gated feed-forward part. Each is added to the states."""
        inputs = self._normed(states, self.norm[f"{layer}_attn_norm"]) if layer else states
        projected = self._linear(inputs, f"{layer}_attn_Wqkv")  # [W, T, 3 * width]
        by_head = torch.unflatten(projected, 2, (3, self.sizes.attention_heads, -1))
        query, key, value = by_head.permute(2, 0, 3, 1, 4)  # each [W, attention head, T, its size]
        query, key = _turned(query, sight), _turned(key, sight)
        attended = functional.scaled_dot_product_attention(query, key, value, sight.sees)
        states = states + self._linear(attended.transpose(1, 2).flatten(2), f"{layer}_attn_Wo")

        inputs = self._normed(states, self.norm[f"{layer}_mlp_norm"])
        signal, gate = self._linear(inputs, f"{layer}_mlp_Wi").chunk(2, 2)  # each [W, T, inner]
        return states + self._linear(functional.gelu(signal) * gate, f"{layer}_mlp_Wo")

    def _linear(self, inputs: Tensor, key: str) -> Tensor:
        """Multiply by `base + up @ down`, without forming it: the gradient of a whole matrix is never needed."""
        change = functional.linear(functional.linear(inputs, self.down[key]), self.up[key])
        return functional.linear(inputs, self._frozen(key)) + change

    def _normed(self, states: Tensor, gain: Tensor) -> Tensor:
        return functional.layer_norm(states, (self.sizes.width,), gain)

    def _sight(self, ids: Tensor, lengths: Tensor, theta: float, radius: int) -> _Sight:
        position = torch.arange(ids.shape[1], device=ids.device)
        half = self.sizes.width // self.sizes.attention_heads // 2
        frequencies = theta ** -(torch.arange(half, device=ids.device) / half)
        angles = position[:, None] * frequencies
        distance = (position[:, None] - position).abs()  # [T, T]
        is_real = position < lengths[:, None, None, None]  # [W, 1, 1, T]
        sees = (is_real & (distance <= radius)) | (distance == 0)  # padding sees itself, so that it is never NaN
        return _Sight(angles.cos(), angles.sin(), sees)

    def _freeze(self, name: str, tensor: Tensor) -> None:
        """Keep a weight of the base, which moves to the module's device but is no part of its state."""
        self.register_buffer(f"base_{name}", tensor, persistent=False)

    def _frozen(self, name: str) -> Tensor:
        return self.get_buffer(f"base_{name}")


def _turned(vectors: Tensor, sight: _Sight) -> Tensor:
    """Apply the rotary positions, which turn each pair of a vector's two halves by its own angle."""
    first, second = vectors.chunk(2, -1)
    turned = [first * sight.cos - second * sight.sin, second * sight.cos + first * sight.sin]
    return torch.cat(turned, -1).to(vectors.dtype)


def _taken(base: Mapping[str, Tensor], name: str, *shape: int) -> Tensor:
    """Return one of the base's weights, whose shape must end as given."""
    tensor = base.get(f"model.{name}.weight")
    if tensor is None or tensor.shape[-len(shape) :] != shape:
        raise VarmisuseError(f"the reviewer's base does not fit its sizes: it has no model.{name}.weight of {shape}")
    return tensor.float()
