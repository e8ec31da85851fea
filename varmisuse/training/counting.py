"""Choosing a vocabulary."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from varmisuse.runtime.kinds.common import EncoderSettings
from varmisuse.runtime.vocabulary import Vocabulary, split_name
from varmisuse.training.corpus.shards import Shard

FEWEST_SOURCES = 5
_SAMPLE = 250_000  # nodes of each shard that are counted


class _Counts:
    """How often strings occur, and in how many sources."""

    def __init__(self, *, damped: bool) -> None:
        """If `damped`, each source adds only the logarithm of its count."""
        self.damped = damped
        self.sources: Counter[str] = Counter()
        self.weights: Counter[str] = Counter()

    def add_source(self, counts: Mapping[str, int]) -> None:
        for text, count in counts.items():
            self.sources[text] += 1
            self.weights[text] += count.bit_length() if self.damped else count

    def commonest(self, most: int, fewest_sources: int) -> list[str]:
        ranked = sorted(self.weights, key=lambda text: (-self.weights[text], text))
        return [text for text in ranked if self.sources[text] >= fewest_sources][:most]


def build_vocabulary(shards: Sequence[Shard], settings: EncoderSettings, *, with_values: bool) -> Vocabulary:
    """Count what the network embeds, on training code only. `with_values` says whether it knows whole values.

    With the layered encoder, a name or piece must be in five sources, if there are that many: rarer ones would learn
    one project's habits. The paper encoder takes the commonest values, as the papers do.
    """
    is_layered = settings.encoder == "layered"
    symbols: set[str] = set()
    pieces = _Counts(damped=True)
    values = _Counts(damped=is_layered)
    for shard in shards:
        is_trained = np.repeat(~shard.index["held_out"], shard.index["nodes"])[:_SAMPLE]
        if not is_trained.any():
            continue
        strings = shard.strings()
        nodes = shard.nodes[:_SAMPLE][is_trained]
        symbols.update(strings[symbol] for symbol in np.union1d(nodes["type"], nodes["role"]))
        numbers, counts = np.unique(nodes["name"][nodes["name"] > 0], return_counts=True)
        names = [strings[number] for number in numbers]
        if is_layered:
            pieces.add_source(Counter(piece for name in names for piece in split_name(name)))
        if with_values and not settings.anonymized:
            values.add_source(dict(zip(names, counts.tolist(), strict=True)))
    fewest = min(FEWEST_SOURCES, len(shards) // 4) if is_layered else 0
    return Vocabulary(
        sorted(symbols), pieces.commonest(settings.pieces, fewest), values.commonest(settings.values, fewest)
    )
