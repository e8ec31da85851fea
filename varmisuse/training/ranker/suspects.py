"""The network's suspects in held-out code and in functions with real bugs: what calibration works on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.model import Model
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.detect.pipeline import suspects, without_rivals
from varmisuse.detect.ranker.evidence import evidence
from varmisuse.runtime.lanes import Index
from varmisuse.training.corpus.injection import inject
from varmisuse.training.corpus.mine import Fix, buggy_units
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.corpus.sources import Source


@dataclass
class Suspects:
    """One source's suspects, by row."""

    source: str
    lines: int  # of mature code; 0 where the functions are buggy
    bugs: int  # real ones
    evidence: Floats
    log_odds: Floats
    found: Index  # variables, numbered through the source
    suggested: Index
    is_fix: NDArray[np.bool_]

    def findings(self, logits: Floats) -> Index:
        """Return the rows that a scan would report at some confidence."""
        return np.array(without_rivals(logits, self.found, self.suggested), np.int64)


def in_held_out(model: Model, shard: Shard) -> Suspects:
    """Return the alarms on a shard's held-out code, which is taken to be correct."""
    units, strings = [shard.unit(number) for number in np.flatnonzero(shard.index["held_out"])], shard.strings()
    scored = ((scores, strings, None) for _, scores in model.score_units(units, strings))
    return Suspects(shard.about["repo"], shard.about["held_out_lines"], 0, *_columns(scored))


def in_fixed_functions(model: Model, source: Source, fixes: Sequence[Fix]) -> Suspects:
    """Return the alarms on functions as they were before their fix."""
    with source.fetched(fix.commit for fix in fixes) as clone:
        scored = (
            (scores, parsed.strings, (node, fix.right))
            for fix, parsed, unit, node in buggy_units(clone, fixes)
            for _, scores in model.score_units([unit], parsed.strings)
        )
        return Suspects(source.name, 0, len(fixes), *_columns(scored))


def in_injected(model: Model, shard: Shard, count: int) -> Suspects:
    """Return the alarms on held-out functions with a synthetic bug.

    History has few blatant bugs, since they are seldom committed. A ranker that saw none would doubt them.
    """
    random, strings = np.random.default_rng(0), shard.strings()
    words = model.vocabulary.lookup(strings)
    chosen = random.permutation(np.flatnonzero(shard.index["held_out"]))[:count]
    scored = (
        (model.score(batch), strings, (bug.node, strings[unit.variables["name"][bug.right]]))
        for unit, bug in filter(None, (inject(shard.unit(number), random) for number in chosen))
        if len((batch := Batch([unit], words)).slots)
    )
    return Suspects(shard.about["repo"], 0, 0, *_columns(scored))


def _columns(scored: Iterable[tuple[Scores, list[str], tuple[int, str] | None]]) -> list[NDArray[Any]]:
    rows, variables = [], 0
    for scores, strings, fix in scored:
        batch, pairs = scores.batch, suspects(scores)
        if len(pairs):
            nodes, suggested = batch.slots[batch.slot[pairs]], batch.candidate[pairs]
            names = (strings[name] for name in batch.variable_name[suggested])
            is_fix = np.array([repair == fix for repair in zip(nodes.tolist(), names, strict=True)])
            # The pointer objective has no hidden vectors, and so no ranker.
            facts = evidence(scores, pairs, strings) if scores.hidden.size else np.empty((len(pairs), 0), np.float32)
            rows.append(
                (facts, scores.log_odds[pairs], batch.variable[nodes] + variables, suggested + variables, is_fix)
            )
            variables += len(batch.variables)
    return [np.concatenate(column) for column in zip(*rows, strict=True)] or [np.empty(0, np.int64)] * 5
