"""Batches for training, drawn from shards without loading them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.sequences import Sequences
from varmisuse.detect.network.batch import Batch
from varmisuse.files import replacing
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.vocabulary import WORD, Vocabulary
from varmisuse.syntax.tree.units import Unit
from varmisuse.training.corpus.injection import passes_paper_filters
from varmisuse.training.corpus.shards import Shard, distinct_units
from varmisuse.training.recipe import Schedule

_POOL = 128  # batches that are sorted by length together


class Dataset:
    """The distinct units of a corpus, split into training and held-out ones."""

    def __init__(self, shards: Sequence[Shard], vocabulary: Vocabulary, cache: Path, schedule: Schedule) -> None:
        """The folder `cache` keeps the vocabulary's view of the shards' strings."""
        self.shards, self.vocabulary = shards, vocabulary
        index = np.concatenate([shard.index for shard in shards])
        sizes = np.array([len(shard.index) for shard in shards])
        self.shard = np.repeat(np.arange(len(shards)), sizes)
        self.number = np.arange(len(index)) - (np.cumsum(sizes) - sizes)[self.shard]
        self.lengths = index["nodes"].astype(np.int64)

        usable = np.concatenate(distinct_units(shards))
        if schedule.longest:
            usable &= self.lengths <= schedule.longest
        if schedule.paper_filters:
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

    def sequences(self, members: Index, slots: str) -> Sequences:
        """Join those units for completion."""
        return Sequences(self.units(members), self.words, self.first_words[self.shard[members]], slots)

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
