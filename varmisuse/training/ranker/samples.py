"""The network's suspects in held-out code and in functions with known bugs: what calibration works on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.model import Model, joined_strings
from varmisuse.detect.pipeline import suspects_in
from varmisuse.detect.suspects import Suspects, joined
from varmisuse.syntax.tree.units import Unit
from varmisuse.training.corpus.fixes import Fix, Kind, buggy_code
from varmisuse.training.corpus.injection import Bug, inject, inject_copy
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.corpus.sources import Source

# Synthetic bugs for each real one: a random name, and one that is left as it was in a copied line.
RANDOM_SHARE = 0.02
COPIED_SHARE = 0.08


@dataclass(frozen=True)
class Sample:
    """One source's suspects, and which of them are the repair of a known bug."""

    source: str
    suspects: Suspects
    is_fix: NDArray[np.bool_]  # [suspect]
    lines: int = 0  # of mature code; 0 where the functions are buggy
    bugs: int = 0  # real ones, suspected or not


class _KnownBug(NamedTuple):
    unit: Unit
    strings: Sequence[str]
    node: int
    right: str


def in_held_out(model: Model, shard: Shard) -> Sample:
    """Return the suspects in a shard's held-out code, which is taken to be correct."""
    units = [shard.unit(number) for number in np.flatnonzero(shard.index["held_out"])]
    batches = suspects_in(units, shard.strings(), model, with_evidence=can_have_ranker(model))
    suspects = joined([suspects for _, suspects in batches])
    is_fix = np.zeros(len(suspects), np.bool_)
    return Sample(shard.about["repo"], suspects, is_fix, lines=shard.about["held_out_lines"])


def in_fixed_functions(model: Model, source: Source, fixes: Sequence[Fix]) -> Sample:
    """Return the suspects in functions as they were before their fix."""
    with source.fetched(fix.commit for fix in fixes) as clone:
        bugs = [
            _KnownBug(site.unit, parsed.strings, site.node, fix.right)
            for fix, parsed, site in buggy_code(clone, fixes, model.units_of)
        ]
    suspects, is_fix = _labelled(model, bugs)
    return Sample(source.name, suspects, is_fix, bugs=len(bugs))


def in_injected(model: Model, shard: Shard, real_bugs: float) -> Sample:
    """Return the suspects in held-out functions with a synthetic bug. Their number goes with that of the real ones.

    History has few blatant bugs, since they are seldom committed. A ranker that saw none would doubt them.
    """
    random = np.random.default_rng(0)
    strings = shard.strings()
    kinds = cycle(kinds_of(model))
    ways: list[tuple[float, Callable[[Unit], tuple[Unit, Bug] | None]]] = [
        (RANDOM_SHARE, lambda unit: inject(unit, random, next(kinds))),
        (COPIED_SHARE, lambda unit: inject_copy(unit, random)),
    ]
    bugs = []
    for share, way in ways:
        clean = map(shard.unit, random.permutation(np.flatnonzero(shard.index["held_out"])))
        for unit, bug in islice(filter(None, map(way, clean)), math.ceil(share * real_bugs)):
            right = strings[unit.variables["name"][bug.right]]
            bugs.append(_KnownBug(unit, strings, bug.node, right))
    suspects, is_fix = _labelled(model, bugs)
    return Sample(shard.about["repo"], suspects, is_fix)


def kinds_of(model: Model) -> tuple[Kind, ...]:
    """Return the kinds of bug that a model has slots for."""
    return ("read", "attribute", "outer", "store") if model.description.settings.is_wide else ("read",)


def can_have_ranker(model: Model) -> bool:
    """The pointer objective has no hidden vectors, and so no ranker."""
    return model.description.settings.objective == "slots"


def _labelled(model: Model, bugs: Sequence[_KnownBug]) -> tuple[Suspects, NDArray[np.bool_]]:
    """Return the suspects in each bug's unit, and whether each is its repair."""
    strings, first_strings = joined_strings(bug.strings for bug in bugs)
    groups = []
    is_fix = []
    units = [bug.unit for bug in bugs]
    batches = suspects_in(units, strings, model, with_evidence=can_have_ranker(model), first_strings=first_strings)
    for members, suspects in batches:
        groups.append(suspects)
        for member, node, suggested in zip(suspects.unit, suspects.node, suspects.suggested, strict=True):
            bug = bugs[members[member]]
            name = bug.strings[bug.unit.variables["name"][suggested]]
            is_fix.append(node == bug.node and name == bug.right)
    return joined(groups), np.array(is_fix, np.bool_)
