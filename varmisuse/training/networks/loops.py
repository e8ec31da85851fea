"""Loops in an exported graph, around an operator that only onnxruntime knows.

torch's exporter cannot make those. So the traced code handles one block between two markers, and `make_loops`
then moves all that lies between them into an ONNX `Scan`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import onnx
import torch
from torch import Tensor

_DOMAIN = "varmisuse"
_START, _END = "BlockStart", "BlockEnd"

Body = Callable[..., Sequence[Tensor]]


def looped(body: Body, states: Sequence[Tensor], blocks: Tensor) -> Tensor:
    """Trace a loop over the first dimension of `blocks`, and return what the rounds give, stacked.

    `body` takes the states, of which there is at least one, and a block. It returns the next states and its result.
    """
    started = _Start.apply(*states, blocks)  # type: ignore[no-untyped-call]
    stacked: Tensor = _End.apply(blocks, *body(*started))  # type: ignore[no-untyped-call]
    return stacked


def of_rank(value: Any, like: Any, more: int = 0) -> Any:
    """Tell the exporter that a node's output has the type of another, and `more` dimensions, of unknown sizes."""
    return value.setType(like.type().with_sizes([None] * (like.type().dim() + more)))


class _Start(torch.autograd.Function):
    @staticmethod
    def forward(_context: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
        *states, blocks = inputs
        return *[state.clone() for state in states], blocks[0].clone()

    @staticmethod
    def symbolic(graph: Any, *inputs: Any) -> tuple[Any, ...]:
        *states, block = graph.op(f"{_DOMAIN}::{_START}", *inputs, outputs=len(inputs))
        return *map(of_rank, states, inputs), of_rank(block, inputs[-1], more=-1)


class _End(torch.autograd.Function):
    @staticmethod
    def forward(_context: Any, blocks: Tensor, *results: Tensor) -> Tensor:
        return torch.stack([results[-1]] * len(blocks))

    @staticmethod
    def symbolic(graph: Any, _blocks: Any, *results: Any) -> Any:
        return of_rank(graph.op(f"{_DOMAIN}::{_END}", *results), results[-1], more=1)


def make_loops(model: onnx.ModelProto) -> None:
    """Replace each pair of markers with a loop. What does not depend on the block stays outside it."""
    kept = []
    bodies: dict[str, list[onnx.NodeProto]] = {}  # by each value that is made in one; it starts with its marker
    for node in model.graph.node:
        body = next((bodies[name] for name in node.input if name in bodies), None)
        if node.op_type == _START:
            body = []
        if body is None:
            kept.append(node)
        elif node.op_type == _END:
            kept.append(_scan(body[0], body[1:], node))
        else:
            body.append(node)
            bodies.update(dict.fromkeys(node.output, body))
    model.graph.ClearField("node")
    model.graph.node.extend(kept)
    standard = [operators for operators in model.opset_import if operators.domain != _DOMAIN]
    model.ClearField("opset_import")
    model.opset_import.extend(standard)


def _scan(start: onnx.NodeProto, nodes: list[onnx.NodeProto], end: onnx.NodeProto) -> onnx.NodeProto:
    (stacked,) = end.output
    body = onnx.helper.make_graph(nodes, stacked, _untyped(start.output), _untyped(end.input))
    last_states = [f"{state}/last" for state in end.input[:-1]]
    return onnx.helper.make_node("Scan", start.input, [*last_states, stacked], end.name, body=body, num_scan_inputs=1)


def _untyped(names: Iterable[str]) -> list[onnx.ValueInfoProto]:
    return [onnx.ValueInfoProto(name=name) for name in names]
