"""Batches for training, drawn from shards without loading them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.corpus.injection import passes_paper_filters
from varmisuse.corpus.shards import Shard, distinct_units
from varmisuse.files import replacing
from varmisuse.inference.architecture import Architecture
from varmisuse.inference.batch import Batch
from varmisuse.inference.lanes import Index
from varmisuse.inference.vocabulary import WORD, Vocabulary, split_name
from varmisuse.syntax.units import Unit

_SAMPLE = 200_000  # nodes of each shard that the vocabulary is counted on
_POOL = 128  # batches that are sorted by length together


def build_vocabulary(shards: Sequence[Shard], architecture: Architecture) -> Vocabulary:
    """Count what the encoder embeds, on training code only.

    A piece must be in five sources, if there are that many: rarer ones would learn one project's habits.
    """
    symbols: set[str] = set()
    sources: Counter[str] = Counter()
    weights: Counter[str] = Counter()
    for shard in shards:
        is_trained = np.repeat(~shard.index["held_out"], shard.index["nodes"])[:_SAMPLE]
        if not is_trained.any():
            continue
        strings, nodes = shard.strings(), shard.nodes[:_SAMPLE][is_trained]
        symbols.update(strings[i] for i in np.union1d(nodes["type"], nodes["role"]))
        names, counts = np.unique(nodes["name"][nodes["name"] > 0], return_counts=True)
        if architecture.encoder == "paper":
            weights.update({strings[name]: count for name, count in zip(names, counts.tolist(), strict=True)})
        else:
            own = Counter(piece for name in names for piece in split_name(strings[name]))
            sources.update(own.keys())
            weights.update({piece: count.bit_length() for piece, count in own.items()})
    fewest = min(5, len(shards) // 4)
    ranked = sorted(weights, key=lambda text: (-weights[text], text))
    if architecture.encoder == "paper":
        return Vocabulary(sorted(symbols), [], [] if architecture.anonymized else ranked[: architecture.values])
    return Vocabulary(sorted(symbols), [piece for piece in ranked if sources[piece] >= fewest][: architecture.pieces])


class Dataset:
    """The distinct units of a corpus, split into training and held-out ones."""

    def __init__(self, shards: Sequence[Shard], vocabulary: Vocabulary, cache: Path, paper_filters: bool) -> None:
        """The folder `cache` keeps the vocabulary's view of the shards' strings."""
        self.shards = shards
        index = np.concatenate([shard.index for shard in shards])
        sizes = np.array([len(shard.index) for shard in shards])
        self.shard = np.repeat(np.arange(len(shards)), sizes)
        self.number = np.arange(len(index)) - (np.cumsum(sizes) - sizes)[self.shard]
        self.lengths = index["nodes"].astype(np.int64)

        usable = np.concatenate(distinct_units(shards))
        if paper_filters:
            usable &= np.concatenate([passes_paper_filters(shard) for shard in shards])
        distinct = np.flatnonzero(usable)
        self.training, self.held_out = distinct[~index["held_out"][distinct]], distinct[index["held_out"][distinct]]

        identity = crc32(index.tobytes() + "".join(shard.folder.name for shard in shards).encode(errors="replace"))
        words_file = cache / f"words-{identity}"
        starts_file = words_file.with_suffix(".starts.npy")
        if not starts_file.exists():
            with replacing(words_file) as file:
                counts = np.array([file.write(vocabulary.lookup(s.strings()).tobytes()) for s in shards])
            with replacing(starts_file) as file:
                np.save(file, (np.cumsum(counts) - counts) // WORD.itemsize)
        self.first_words: Index = np.load(starts_file)
        self.words: NDArray[np.void] = np.asarray(np.memmap(words_file, WORD, "r"))

    def units(self, members: Index) -> list[Unit]:
        """Return some units."""
        places = zip(self.shard[members].tolist(), self.number[members].tolist(), strict=True)
        return [self.shards[shard].unit(number) for shard, number in places]

    def batch(self, members: Index, units: Sequence[Unit]) -> Batch:
        """Join those units, or changed copies of them."""
        return Batch(units, self.words, self.first_words[self.shard[members]])

    def epoch(self, members: Index, nodes: int, random: np.random.Generator, mixed: int) -> list[Index]:
        """Deal the given units into shuffled batches of about `nodes` nodes and similar lengths.

        Units of up to `mixed` nodes stay in random order.
        """
        batches = [
            batch
            for pool in self._runs(random.permutation(members), _POOL * nodes)
            for batch in self._runs(pool[np.argsort(np.maximum(self.lengths[pool], mixed), kind="stable")], nodes)
        ]
        return [batches[i] for i in random.permutation(len(batches))]

    def _runs(self, members: Index, nodes: int) -> Iterator[Index]:
        ends = np.cumsum(self.lengths[members])
        count = max(1, round(int(ends[-1]) / nodes))
        cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count)
        return (run for run in np.split(members, cuts) if len(run))
