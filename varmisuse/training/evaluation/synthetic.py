"""Accuracy on injected bugs: each function is scored once as it is, and once with a bug."""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.training.corpus.injection import inject, passes_paper_filters
from varmisuse.training.corpus.shards import Shard, distinct_units
from varmisuse.training.evaluation.pointers import Tally, verdicts


def tally_synthetic(
    model: Model, shards: Sequence[Shard], *, held_out_only: bool, paper_filters: bool, most: int, seed: int = 0
) -> Tally:
    """Score a random sample of at most `most` functions. The sample and its bugs do not depend on the model."""
    usable = [
        distinct & (shard.index["held_out"] | (not held_out_only)) & (not paper_filters or passes_paper_filters(shard))
        for shard, distinct in zip(shards, distinct_units(shards), strict=True)
    ]
    random, tally = np.random.default_rng(seed), Tally()
    share = most / max(1, sum(map(np.count_nonzero, usable)))
    for shard, is_usable in zip(shards, usable, strict=True):
        units = [shard.unit(number) for number in np.flatnonzero(is_usable) if random.random() < share]
        pairs = [(unit, *injected) for unit in units if (injected := inject(unit, random))]
        if not pairs:
            continue
        scored = verdicts(model, [unit for pair in pairs for unit in pair[:2]], shard.strings())
        verdict_of = {id(unit): verdict for unit, verdict in scored}
        for original, changed, bug in pairs:
            clean, buggy = verdict_of.get(id(original)), verdict_of.get(id(changed))
            tally.clean.append(clean.logit if clean else -np.inf)
            tally.buggy.append(buggy.logit if buggy and buggy[1:] == (bug.node, bug.right) else -np.inf)
    return tally
