"""Time one window of the reviewer on one core, against the same network in plain full precision.

    python benchmarks/reviewer_speed.py [FILE...]

The plain network has dense attention, and computes every layer at every token. It also gives the error of the logits.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from varmisuse.detect.reviewer.api import load_reviewer
from varmisuse.detect.reviewer.folder import Sizes, bundled_folder
from varmisuse.detect.reviewer.inputs import graph_inputs
from varmisuse.detect.reviewer.network import CPU, Network, open_session
from varmisuse.detect.reviewer.prepared import TOKENIZER, prepared_weights
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.weights import EMBEDDINGS
from varmisuse.detect.reviewer.windows import Text, Window
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.training.reviewer.graph import NetworkGraph

TOKENS = 730


class PlainGraph(NetworkGraph):
    """Attention as its definition has it. `band.sight` is then the mask [token, token] of a local layer."""

    def attend_everywhere(self, query: str, key: str, value: str) -> str:
        return self.attend(query, key, value, is_local=False)

    def attend_nearby(self, query: str, key: str, value: str) -> str:
        return self.attend(query, key, value, is_local=True)

    def attend(self, query: str, key: str, value: str, *, is_local: bool) -> str:
        query, key, value = (self.by_head(each) for each in (query, key, value))
        logits = self.apply("MatMul", query, self.apply("Transpose", key, perm=[0, 2, 1]))
        logits = self.apply("Mul", logits, self.number(self.head_width**-0.5))
        if is_local:
            logits = self.apply("Add", logits, "band.sight")
        return self.by_token(self.apply("MatMul", self.apply("Softmax", logits), value))


def plain_inputs(embedded: np.ndarray, window: Window, sizes: Sizes) -> dict[str, np.ndarray]:
    steps = np.arange(len(window.ids))
    mask = np.where(np.abs(steps[:, None] - steps) <= sizes.radius, 0, -1e9).astype(np.float32)
    inputs = graph_inputs(embedded, window.first, window.last, sizes)
    return inputs | {"band.sight": mask, "kept": steps, "first": window.first, "last": window.last}


def full_windows(path: Path, network: Network) -> Iterator[Window]:
    parsed = parse(path.read_text(encoding="utf-8"), language_of(path))
    text = Text(parsed.source, Sites(parsed.source, parsed.reading.tree), network.lexer, TOKENS + 5)
    for passage in text.passages()[::3]:
        window = text.window(text.around(passage), {})
        if len(window.names) > 80:
            yield window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[Path(argparse.__file__)])
    parser.add_argument("--windows", type=int, default=8, help="from each file")
    arguments = parser.parse_args()

    network = load_reviewer(None, None, 1, print).network
    sizes = network.description.sizes
    weights = prepared_weights(bundled_folder(), network.description, None, print, eight_bit=False)
    embeddings = weights.pop(EMBEDDINGS)
    del weights[TOKENIZER]
    plain = open_session(PlainGraph(sizes, eight_bit=False).serialized(), weights, CPU)

    lengths, our_seconds, plain_seconds, errors = [], [], [], []
    for path in arguments.files:
        for window in list(full_windows(path, network))[: arguments.windows]:
            start = time.process_time()
            _, ours = network.outputs(window)
            middle = time.process_time()
            (exact,) = plain.run(["wrong"], plain_inputs(embeddings[window.ids], window, sizes))
            plain_seconds.append(time.process_time() - middle)
            our_seconds.append(middle - start)
            lengths.append(len(window.ids))
            errors.append(float(np.abs(ours - exact).mean()))
    our_median, plain_median = statistics.median(our_seconds), statistics.median(plain_seconds)
    print(f"{len(lengths)} windows of {statistics.mean(lengths):.0f} tokens")
    print(f"{our_median:.2f} s against {plain_median:.2f} s: {plain_median / our_median:.2f} times as fast")
    print(f"mean error of a logit: {statistics.mean(errors):.3f}")


if __name__ == "__main__":
    main()
