"""Choosing a vocabulary."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary, split_name
from varmisuse.training.corpus.shards import Shard

FEWEST_SOURCES = 5
_SAMPLE = 250_000  # nodes of each shard that are counted


class _Tally:
    """How often strings occur, and in how many sources."""

    def __init__(self) -> None:
        self.sources: Counter[str] = Counter()
        self.weights: Counter[str] = Counter()

    def add(self, counts: dict[str, int], *, damped: bool) -> None:
        self.sources.update(counts.keys())
        self.weights.update({text: count.bit_length() for text, count in counts.items()} if damped else counts)

    def commonest(self, count: int, fewest: int) -> list[str]:
        ranked = sorted(self.weights, key=lambda text: (-self.weights[text], text))
        return [text for text in ranked if self.sources[text] >= fewest][:count]


def build_vocabulary(shards: Sequence[Shard], architecture: Architecture) -> Vocabulary:
    """Count what the network embeds, on training code only.

    With the layered encoder, a name or piece must be in five sources, if there are that many: rarer ones would learn
    one project's habits. The paper encoder takes the commonest values, as the papers do.
    """
    is_paper = architecture.encoder == "paper"
    symbols: set[str] = set()
    pieces, values = _Tally(), _Tally()
    for shard in shards:
        is_trained = np.repeat(~shard.index["held_out"], shard.index["nodes"])[:_SAMPLE]
        if not is_trained.any():
            continue
        strings, nodes = shard.strings(), shard.nodes[:_SAMPLE][is_trained]
        symbols.update(strings[i] for i in np.union1d(nodes["type"], nodes["role"]))
        names, counts = np.unique(nodes["name"][nodes["name"] > 0], return_counts=True)
        if not is_paper:
            pieces.add(Counter(piece for name in names for piece in split_name(strings[name])), damped=True)
        if (is_paper or architecture.completes) and not architecture.anonymized:
            values.add(
                {strings[i]: count for i, count in zip(names, counts.tolist(), strict=True)}, damped=not is_paper
            )
    fewest = 0 if is_paper else min(FEWEST_SOURCES, len(shards) // 4)
    return Vocabulary(
        sorted(symbols), pieces.commonest(architecture.pieces, fewest), values.commonest(architecture.values, fewest)
    )
