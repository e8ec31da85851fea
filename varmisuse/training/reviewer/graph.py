"""The reviewer's network as an ONNX graph without weights, written by hand so that it can be fast.

`detect/reviewer/inputs.py` makes its inputs, and `detect/reviewer/weights.py` its weights.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from varmisuse.detect.reviewer.folder import Sizes
from varmisuse.detect.reviewer.weights import SCALE, rotation

_FUSED = "com.microsoft"  # onnxruntime's own operators
_FLOAT, _INDEX = TensorProto.FLOAT, TensorProto.INT64
_INPUTS = {
    **dict.fromkeys(["embedded", "global.cos", "global.sin", "local.cos", "local.sin", "band.sight"], _FLOAT),
    **dict.fromkeys(["kept", "first", "last", "positions", "band.queries", "band.keys"], _INDEX),
}


class _Graph:
    """Collects nodes. A value is known by its name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Add a node with one output."""
        return self.apply_many(1, operator, *inputs, **attributes)[0]

    def apply_many(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        """Add a node with several outputs."""
        outputs = [f"{len(self.nodes)}:{number}" for number in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def constant(self, name: str, value: np.ndarray[Any, Any]) -> str:
        """Add an array that is stored in the graph."""
        self.initializers[name] = numpy_helper.from_array(value, name)
        return name

    def number(self, value: float) -> str:
        """Add a scalar."""
        return self.constant(str(value), np.array(value, np.float32))

    def weight(self, name: str, shape: Sequence[int], data_type: int = _FLOAT) -> str:
        """Add an array that is supplied when the graph is loaded."""
        tensor = TensorProto(name=name, dims=shape, data_type=data_type, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="-")
        self.initializers[name] = tensor
        return name

    def reshape(self, value: str, *shape: int) -> str:
        """Give a value another shape. A size of 0 stays as it is."""
        return self.apply("Reshape", value, self.constant(str(shape), np.array(shape, np.int64)))


class NetworkGraph(_Graph):
    """ModernBERT's layers and our head. Values are [token, width] unless a comment says otherwise."""

    def __init__(self, sizes: Sizes, *, eight_bit: bool) -> None:
        super().__init__()
        self.sizes = sizes
        self.eight_bit = eight_bit
        self.head_width = sizes.width // sizes.attention_heads

    def states(self) -> str:
        """Return the last layer's output at the kept tokens."""
        states = self.norm("embedded", "norm.embeddings")
        for layer in range(self.sizes.layers):
            states = self.attention(states, layer)
            states = self.apply("Add", states, self.feed_forward(states, layer))
        return states

    def attention(self, states: str, layer: int) -> str:
        """Return the states with a layer's attention added. The last layer drops all but the kept tokens."""
        width = self.sizes.width
        normed = self.norm(states, f"norm.{layer}_attn_norm") if layer else states
        query, key, value = self.project(normed, layer, ("query", "key", "value"), width, width)
        reach = "local" if layer % self.sizes.global_every else "global"
        query, key = self.positioned(query, reach), self.positioned(key, reach)
        attend = self.attend_nearby if reach == "local" else self.attend_everywhere
        if layer < self.sizes.layers - 1:
            attended = attend(query, key, value)
        elif reach == "global":
            attended = attend(self.apply("Gather", query, "kept", axis=1), key, value)
            states = self.apply("Gather", states, "kept")
        else:
            attended = self.apply("Gather", attend(query, key, value), "kept")
            states = self.apply("Gather", states, "kept")
        (change,) = self.project(attended, layer, ("attended",), width, width)
        return self.apply("Add", states, change)

    def positioned(self, value: str, reach: str) -> str:
        """Apply the rotary positions. The result is [1, token, width]."""
        batched = self.reshape(value, 1, -1, self.sizes.width)
        positions = self.reshape("positions", 1, -1)
        return self.apply("RotaryEmbedding", batched, positions, f"{reach}.cos", f"{reach}.sin", domain=_FUSED)

    def attend_everywhere(self, query: str, key: str, value: str) -> str:
        """Attend to every token, with the fused kernel."""
        value = self.reshape(value, 1, -1, self.sizes.width)
        heads = self.sizes.attention_heads
        attended = self.apply("MultiHeadAttention", query, key, value, num_heads=heads, domain=_FUSED)
        return self.reshape(attended, -1, self.sizes.width)

    def attend_nearby(self, query: str, key: str, value: str) -> str:
        """Attend within the radius, one band of tokens at a time."""
        query = self.banded(query, "band.queries")  # [head, band, query, head width]
        key = self.banded(key, "band.keys")  # [head, band, key, head width]
        value = self.banded(value, "band.keys")
        logits = self.apply("FusedMatMul", query, key, transB=1, alpha=self.head_width**-0.5, domain=_FUSED)
        shares = self.apply("Softmax", self.apply("Add", logits, "band.sight"))  # [head, band, query, key]
        attended = self.apply("MatMul", shares, value)  # [head, band, query, head width]
        by_head = self.reshape(attended, self.sizes.attention_heads, -1, self.head_width)
        return self.by_token(self.apply("Gather", by_head, "positions", axis=1))

    def banded(self, value: str, tokens: str) -> str:
        """Return [head, band, token of the band, head width]."""
        return self.apply("Gather", self.by_head(value), tokens, axis=1)

    def by_head(self, value: str) -> str:
        """Turn [token, width] into [head, token, head width]."""
        apart = self.reshape(value, -1, self.sizes.attention_heads, self.head_width)
        return self.apply("Transpose", apart, perm=[1, 0, 2])

    def by_token(self, value: str) -> str:
        """Undo `by_head`."""
        return self.reshape(self.apply("Transpose", value, perm=[1, 0, 2]), -1, self.sizes.width)

    def feed_forward(self, states: str, layer: int) -> str:
        """Return what a layer's gated part adds."""
        width, inner = self.sizes.width, self.sizes.inner
        normed = self.norm(states, f"norm.{layer}_mlp_norm")
        signal, gate = self.project(normed, layer, ("signal", "gate"), width, inner)
        gated = self.apply("Mul", self.apply("Gelu", signal, domain=_FUSED), gate)  # [token, inner]
        return self.project(gated, layer, ("fed",), inner, width)[0]

    def project(self, value: str, layer: int, parts: Sequence[str], inputs: int, outputs: int) -> list[str]:
        """Multiply [token, inputs] by each of several matrices, giving [token, outputs] for each."""
        names = [f"{layer}.{part}" for part in parts]
        if not self.eight_bit:
            return [self.apply("MatMul", value, self.weight(name, [inputs, outputs])) for name in names]
        integers, steps, zero = self.in_eight_bits(value, inputs)
        products = []
        for name in names:
            matrix = self.weight(name, [inputs, outputs], TensorProto.INT8)
            scales = self.weight(name + SCALE, [outputs])
            products.append(self.apply("MatMulIntegerToFloat", integers, matrix, steps, scales, zero, domain=_FUSED))
        return products

    def in_eight_bits(self, value: str, inputs: int) -> tuple[str, str, str]:
        """Turn and round [token, inputs]. Return the bytes, each token's step [token, 1], and the byte that means 0.

        Tokens differ in size a thousandfold, so each has a step of its own.
        """
        turn = rotation(self.sizes)
        blocks = self.reshape(value, -1, len(turn))
        turned = self.reshape(self.apply("MatMul", blocks, self.constant("rotation", turn)), -1, inputs)
        peaks = self.apply("ReduceMax", self.apply("Abs", turned), axes=[1])
        peaks = self.apply("Max", peaks, self.number(1e-20))
        steps = self.apply("Div", peaks, self.number(127))
        zero = self.constant("zero", np.array(128, np.uint8))
        integers = self.apply("QuantizeLinear", self.apply("Div", turned, steps), self.number(1), zero)
        return integers, steps, zero

    def norm(self, value: str, *weights: str) -> str:
        """Apply a layer norm, given the name of its gain and perhaps of its bias."""
        return self.apply("LayerNormalization", value, *(self.weight(name, [self.sizes.width]) for name in weights))

    def head(self, states: str) -> dict[str, str]:
        """Return `pointer` [site, site] and `wrong` [site, 2]."""
        width, head = self.sizes.width, self.sizes.head
        normed = self.norm(states, "head.norm.weight", "head.norm.bias")
        ends = [self.apply("Gather", normed, end) for end in ("first", "last")]
        sites = self.apply("Mul", self.apply("Add", *ends), self.number(0.5))
        query, key, hidden = (self.linear(sites, name, width, head) for name in ("query", "key", "hidden"))
        return {
            "pointer": self.apply("Gemm", query, key, transB=1, alpha=head**-0.5),
            "wrong": self.linear(self.apply("Gelu", hidden, domain=_FUSED), "wrong", head, 2),
        }

    def linear(self, value: str, name: str, inputs: int, outputs: int) -> str:
        """Apply one of the head's layers."""
        matrix = self.weight(f"head.{name}.weight", [outputs, inputs])
        return self.apply("Gemm", value, matrix, self.weight(f"head.{name}.bias", [outputs]), transB=1)

    def serialized(self) -> bytes:
        """Build the graph, and return its file's content."""
        results = self.head(self.states())
        self.nodes += [helper.make_node("Identity", [value], [name]) for name, value in results.items()]
        inputs = [helper.make_tensor_value_info(name, data_type, None) for name, data_type in _INPUTS.items()]
        outputs = [helper.make_tensor_value_info(name, _FLOAT, None) for name in results]
        graph = helper.make_graph(self.nodes, "reviewer", inputs, outputs, list(self.initializers.values()))
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())
