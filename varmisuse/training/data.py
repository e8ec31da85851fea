"""Batches of units for training, drawn from shards without loading them."""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.files import replacing
from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.vocabulary import WORD, Vocabulary
from varmisuse.syntax.tree.units import Unit
from varmisuse.training.corpus.injection import passes_paper_filters
from varmisuse.training.corpus.shards import Shard, distinct_units
from varmisuse.training.schedule import Schedule

_POOL = 128  # batches that are sorted by length together


class Dataset:
    """The distinct units of a corpus, split into training and held-out ones. Units are numbered through all shards."""

    def __init__(self, shards: Sequence[Shard], vocabulary: Vocabulary, cache: Path, schedule: Schedule) -> None:
        """The folder `cache` keeps the vocabulary's view of the shards' strings."""
        self.shards = shards
        index = np.concatenate([shard.index for shard in shards])
        shard_sizes = np.array([len(shard.index) for shard in shards])
        # Per unit
        self.shard = np.repeat(np.arange(len(shards)), shard_sizes)
        self.number_in_shard = ramp(shard_sizes)
        self.lengths = index["nodes"].astype(np.int64)
        self.is_held_out = index["held_out"]

        is_usable = np.concatenate(distinct_units(shards))
        if schedule.longest:
            is_usable &= self.lengths <= schedule.longest
        if schedule.paper_filters:
            is_usable &= np.concatenate([passes_paper_filters(shard) for shard in shards])
        self.training = np.flatnonzero(is_usable & ~index["held_out"])
        self.held_out = np.flatnonzero(is_usable & index["held_out"])

        shard_names = "".join(shard.folder.name for shard in shards).encode(errors="replace")
        identity = crc32(index.tobytes() + shard_names)
        self.words, self._first_words = _stored_words(shards, vocabulary, cache / f"words-{identity}")

    def units(self, members: Index) -> list[Unit]:
        """Return some units."""
        places = zip(self.shard[members].tolist(), self.number_in_shard[members].tolist(), strict=True)
        return [self.shards[shard].unit(number) for shard, number in places]

    def first_words(self, members: Index) -> Index:
        """Return where each of those units' strings start in `words`."""
        return self._first_words[self.shard[members]]

    def epoch(self, members: Index, nodes: int, random: np.random.Generator, mixed: int) -> list[Index]:
        """Deal the given units into shuffled batches of about `nodes` nodes and similar lengths.

        Units of up to `mixed` nodes stay in random order.
        """
        batches = []
        for pool in self._runs(random.permutation(members), _POOL * nodes):
            by_length = np.argsort(np.maximum(self.lengths[pool], mixed), kind="stable")
            batches += self._runs(pool[by_length], nodes)
        return [batches[number] for number in random.permutation(len(batches))]

    def _runs(self, members: Index, nodes: int) -> list[Index]:
        """Cut a list of units into runs of equal size, about `nodes` each."""
        ends = np.cumsum(self.lengths[members])
        count = max(1, round(int(ends[-1]) / nodes))
        cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count)
        return [run for run in np.split(members, cuts) if len(run)]


def _stored_words(shards: Sequence[Shard], vocabulary: Vocabulary, path: Path) -> tuple[NDArray[np.void], Index]:
    """Return a WORD for every string of every shard, mapped from a file, and where each shard's words start."""
    starts_file = path.with_suffix(".starts.npy")
    if not starts_file.exists():
        counts = np.zeros(len(shards), np.int64)
        with replacing(path) as file:
            for number, shard in enumerate(shards):
                words = vocabulary.lookup(shard.strings())
                file.write(words.tobytes())
                counts[number] = len(words)
        with replacing(starts_file) as file:
            np.save(file, np.cumsum(counts) - counts)
    return np.asarray(np.memmap(path, WORD, "r")), np.load(starts_file)
