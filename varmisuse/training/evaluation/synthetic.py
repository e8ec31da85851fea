"""Accuracy on injected bugs: each function is scored once as it is, and once with a bug."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.syntax.tree.units import Unit
from varmisuse.training.corpus.injection import Bug, inject, passes_paper_filters
from varmisuse.training.corpus.shards import Shard, distinct_units
from varmisuse.training.evaluation.pointers import Peak, Tally, peaks

_NO_PEAK = Peak(-np.inf, -1, -1)  # of a unit without slots


class _Example(NamedTuple):
    clean: Unit
    buggy: Unit
    bug: Bug


def tally_synthetic(
    model: Model, shards: Sequence[Shard], *, held_out_only: bool, paper_filters: bool, most: int, seed: int = 0
) -> Tally:
    """Score a random sample of at most `most` functions. The sample and its bugs do not depend on the model."""
    usable = []  # for each shard, [unit]
    for shard, is_usable in zip(shards, distinct_units(shards), strict=True):
        if held_out_only:
            is_usable &= shard.index["held_out"]
        if paper_filters:
            is_usable &= passes_paper_filters(shard)
        usable.append(is_usable)
    share = most / max(1, sum(map(np.count_nonzero, usable)))

    random = np.random.default_rng(seed)
    tally = Tally()
    for shard, is_usable in zip(shards, usable, strict=True):
        units = [shard.unit(number) for number in np.flatnonzero(is_usable) if random.random() < share]
        examples = []
        for unit in units:
            injected = inject(unit, random)
            if injected:
                examples.append(_Example(unit, *injected))
        if examples:
            _add(tally, model, examples, shard.strings())
    return tally


def _add(tally: Tally, model: Model, examples: Sequence[_Example], strings: Sequence[str]) -> None:
    units = []
    for example in examples:
        units += [example.clean, example.buggy]
    peak_of = {id(unit): peak for unit, peak in peaks(model, units, strings)}  # they come in another order
    for example in examples:
        clean = peak_of.get(id(example.clean), _NO_PEAK)
        buggy = peak_of.get(id(example.buggy), _NO_PEAK)
        is_right = buggy.node == example.bug.node and buggy.repair == example.bug.right
        tally.clean.append(clean.logit)
        tally.buggy.append(buggy.logit if is_right else -np.inf)
