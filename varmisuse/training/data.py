"""Batches for training, drawn from shards without loading them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from varmisuse.corpus.shards import Shard
from varmisuse.inference.batch import Batch
from varmisuse.inference.lanes import Index
from varmisuse.inference.vocabulary import WORD, Vocabulary, split_name

_SAMPLE = 200_000  # nodes of each shard that the vocabulary is counted on
_POOL = 128  # batches that are sorted by length together


def build_vocabulary(shards: Sequence[Shard], pieces: int) -> Vocabulary:
    """Choose the pieces that the most sources use. Rarer ones would learn one project's habits, or leak its names."""
    symbols: set[str] = set()
    sources: Counter[str] = Counter()
    weights: Counter[str] = Counter()
    for shard in shards:
        strings, nodes = shard.strings(), shard.nodes[:_SAMPLE]
        if shard.index["held_out"].all():
            continue
        symbols.update(strings[i] for i in np.union1d(nodes["type"], nodes["role"]))
        own = Counter(piece for i in np.unique(nodes["name"]) for piece in split_name(strings[i]))
        sources.update(own.keys())
        weights.update({piece: count.bit_length() for piece, count in own.items()})
    fewest = min(5, max(sources.values(), default=0))
    ranked = sorted((piece for piece in sources if sources[piece] >= fewest), key=lambda p: (-weights[p], p))
    return Vocabulary(sorted(symbols), ranked[:pieces])


class Dataset:
    """The distinct units of a corpus, split into training and held-out ones."""

    def __init__(self, shards: Sequence[Shard], vocabulary: Vocabulary, words_file: Path) -> None:
        """`words_file` caches the vocabulary's view of the shards' strings."""
        self.shards = shards
        index = np.concatenate([shard.index for shard in shards])
        sizes = np.array([len(shard.index) for shard in shards])
        self.shard = np.repeat(np.arange(len(shards)), sizes)
        self.number = np.arange(len(index)) - (np.cumsum(sizes) - sizes)[self.shard]
        self.lengths = index["nodes"].astype(np.int64)

        # Of near-duplicates only one stays, and never a held-out one whose twin is trained on.
        order = np.argsort(index["held_out"], kind="stable")
        distinct = np.sort(order[np.unique(index["fingerprint"][order], return_index=True)[1]])
        self.training, self.held_out = distinct[~index["held_out"][distinct]], distinct[index["held_out"][distinct]]

        starts_file = words_file.with_suffix(".starts.npy")
        if not starts_file.exists():
            with words_file.open("wb") as file:
                counts = np.array([file.write(vocabulary.lookup(s.strings()).tobytes()) for s in shards])
            np.save(starts_file, (np.cumsum(counts) - counts) // WORD.itemsize)
        self.first_words: Index = np.load(starts_file)
        self.words: NDArray[np.void] = np.asarray(np.memmap(words_file, WORD, "r"))

    def batch(self, members: Index) -> Batch:
        """Join some units."""
        shards = self.shard[members]
        units = [self.shards[s].unit(n) for s, n in zip(shards.tolist(), self.number[members].tolist(), strict=True)]
        return Batch(units, self.words, self.first_words[shards])

    def epoch(self, members: Index, nodes: int, random: np.random.Generator) -> list[Index]:
        """Deal the given units into shuffled batches of about `nodes` nodes and similar lengths."""
        batches = [
            batch
            for pool in self._runs(random.permutation(members), _POOL * nodes)
            # Short units stay mixed, since they pack well in any order.
            for batch in self._runs(pool[np.argsort(np.maximum(self.lengths[pool], 200), kind="stable")], nodes)
        ]
        return [batches[i] for i in random.permutation(len(batches))]

    def _runs(self, members: Index, nodes: int) -> Iterator[Index]:
        ends = np.cumsum(self.lengths[members])
        count = max(1, round(int(ends[-1]) / nodes))
        cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count)
        return (run for run in np.split(members, cuts) if len(run))
