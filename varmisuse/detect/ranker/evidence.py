"""The ranker's inputs. Unlike the network's, they see the written variable, and how it relates to its rival."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.features import MIX
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.vocabulary import split_name
from varmisuse.syntax.tree.units import Use

_Columns = Iterator[NDArray[Any]]


def evidence(scores: Scores, pairs: Index, strings: Sequence[str]) -> Floats:
    """Return [pair, input] for pairs that suggest another variable than the written one."""
    batch = scores.batch
    written = scores.written[batch.slot[pairs]]
    nodes = batch.slots[batch.slot[pairs]]
    found, suggested = (batch.variable_name[batch.candidate[side]].tolist() for side in (written, pairs))
    spelling = [_spelling(strings[a], strings[b]) for a, b in zip(found, suggested, strict=True)]
    in_test = [strings[name].lower().startswith(("test", "it")) for name in batch.name[batch.root[nodes]].tolist()]
    columns = [
        *_beliefs(scores, pairs, written),
        *_rivals(scores, pairs, written),
        *_data_flow(batch, pairs, written),
        *_repetition(batch, nodes, batch.candidate[pairs]),
        in_test,
    ]
    parts = [np.array(columns).T, np.array(spelling), scores.features[:, pairs].T, scores.features[:, written].T]
    manner = np.array(list(_manner(batch, pairs, nodes, strings))).T
    return np.hstack([*parts, scores.hidden[pairs], scores.hidden[written], manner], dtype=np.float32)


def _beliefs(scores: Scores, pairs: Index, written: Index) -> _Columns:
    """How sure the network is here, and how well it does on the rest of the function."""
    batch, log_p = scores.batch, scores.log_probability
    slot, unit = batch.slot[pairs], batch.unit[batch.slots]
    odds = scores.log_odds[pairs]
    yield from (odds, np.log1p(odds), log_p[pairs], np.log(1e-4 - log_p[pairs]))
    yield from (scores.logits[pairs], scores.logits[written])
    yield np.add.reduceat(-np.exp(log_p) * log_p, batch.first_pair)[slot]
    yield np.log1p(np.add.reduceat(scores.log_odds > 0, batch.first_pair, dtype=np.int64)[slot])
    surprise = -log_p[scores.written]
    count = np.bincount(unit)[unit[slot]]
    yield np.log(count)
    yield np.log((np.bincount(unit, surprise)[unit[slot]] - surprise[slot] + 0.5) / (count + 1))

    # Two variables that the network mixes up wherever they stand are aliases, or too alike to judge.
    holds = batch.candidate[scores.written]
    keys, group = np.unique(holds[batch.slot] * len(batch.variables) + batch.candidate, return_inverse=True)
    share = np.exp(-np.logaddexp(0, -scores.log_odds))
    totals, chances = np.append(np.bincount(group, share), 0), np.append(np.bincount(group), 0)
    wanted = batch.candidate[pairs] * len(batch.variables) + holds[slot]
    reverse = np.searchsorted(keys, wanted)
    reverse[np.append(keys, -1)[reverse] != wanted] = -1
    same = (totals[group[pairs]] - share[pairs], chances[group[pairs]] - 1)
    for total, chance in (same, (totals[reverse], chances[reverse])):
        yield from (np.log1p(np.maximum(total, 0)), (total + 0.1) / (chance + 1))
    reads = np.bincount(holds, minlength=len(batch.variables))
    surprises = np.bincount(holds, surprise, len(batch.variables))
    yield np.log((surprises[holds[slot]] - surprise[slot] + 0.2) / reads[holds[slot]])
    yield np.log((surprises[batch.candidate[pairs]] + 0.2) / (reads[batch.candidate[pairs]] + 1))


def _rivals(scores: Scores, pairs: Index, written: Index) -> _Columns:
    """How this suspect compares with the others that involve the same variables, or the same function."""
    batch, odds = scores.batch, scores.log_odds[pairs]
    found, suggested = batch.candidate[written], batch.candidate[pairs]
    for key in (batch.unit[batch.slots[batch.slot[pairs]]], found, suggested):
        group = np.unique(key, return_inverse=True)[1]
        best = np.zeros(len(pairs), np.float32)
        np.maximum.at(best, group, odds)
        yield from (best[group] - odds, best[group] == odds, np.log(np.bincount(group)[group]))


def _data_flow(batch: Batch, pairs: Index, written: Index) -> _Columns:
    """Whether one variable was computed from the other, is its alias, or was declared or compared with it."""
    reads = np.append(0, np.cumsum(batch.use[batch.occurrences] == Use.READ))

    def is_read(variable: Index, start: Index, stop: Index) -> NDArray[np.bool_]:
        first, last = (batch.first_from(variable, bound) for bound in (start, stop))
        return np.asarray(reads[last] > reads[first])

    node = batch.slots[batch.slot[pairs]]
    last_write = batch.last_write
    writes = []
    for side, other in ((pairs, written), (written, pairs)):
        known = last_write[side] >= 0
        write = np.where(known, batch.occurrences[last_write[side]], node)
        writes.append(np.where(known, write, -1))
        statement, variable = batch.statement[write], batch.candidate[other]
        stop = np.minimum(batch.end[statement], node)
        known &= statement != batch.root[node]
        derived = known & is_read(variable, write, stop)
        value = np.minimum(write + 1, batch.last[node])
        yield from (derived, derived & (batch.end[statement] > node), derived & (batch.variable[value] == variable))
        yield derived * np.log1p(np.maximum(stop - write, 0))
        yield known & is_read(batch.candidate[side], write, stop)
        # Around the slot: its own statement, and the head of the statement that holds its block.
        own, block = batch.statement[node], batch.parent[batch.statement[node]]
        guard = batch.statement[batch.parent[block]]
        yield is_read(batch.candidate[side], guard + 1, np.minimum(batch.end[np.minimum(guard + 1, node)], node))
        yield is_read(batch.candidate[side], own, node) | is_read(batch.candidate[side], node + 1, batch.end[own])
    both = (writes[0] >= 0) & (writes[1] >= 0)
    yield writes[0] > writes[1]
    yield both * np.log1p(np.abs(writes[0] - writes[1]))
    yield both & (batch.parent[writes[0]] == batch.parent[writes[1]])
    yield both & (batch.statement[writes[0]] == batch.statement[writes[1]])
    # `a == b` and `f(a, b)` leave the two side by side.
    found, suggested = batch.candidate[written], batch.candidate[pairs]
    ordered = batch.variable[batch.in_order]
    neighbours = ordered[:-1] * len(batch.variables) + ordered[1:]
    siblings = neighbours[batch.parent[batch.in_order[:-1]] == batch.parent[batch.in_order[1:]]]
    for first, second in ((found, suggested), (suggested, found)):
        yield np.isin(first * len(batch.variables) + second, siblings, kind="sort")


def _manner(batch: Batch, pairs: Index, nodes: Index, strings: Sequence[str]) -> _Columns:
    """What kind of code this is. Short names and unread variables mark samples and test cases, where anything goes."""
    unit, root = batch.unit[nodes], batch.root[nodes]
    lengths = np.array([len(strings[name]) for name in batch.variable_name.tolist()])
    is_unread = np.bincount(batch.variable[batch.use == Use.READ], minlength=len(lengths)) == 0
    is_unread &= batch.variables["elsewhere"] == 0
    short, length, unread = (
        np.add.reduceat(column, batch.first_variable, dtype=np.float32)[unit]
        for column in (lengths == 1, np.log1p(lengths), is_unread)
    )
    yield from (short / batch.widths[unit], length / batch.widths[unit], unread / batch.widths[unit], np.log1p(unread))
    yield batch.name[root] == 0
    yield from (batch.name[root] == name for name in (batch.name[nodes], batch.variable_name[batch.candidate[pairs]]))


def _repetition(batch: Batch, nodes: Index, suggested: Index) -> _Columns:
    """Whether the expression around the slot stands elsewhere too, as written or as repaired."""
    hashes = batch.words["hash"]
    names = hashes[batch.name].astype(np.uint64)
    # A polynomial hash of any subtree is a difference of prefix sums, scaled by the inverse of a power.
    powers = np.cumprod(np.full(len(names), MIX))
    inverses = np.cumprod(np.full(len(names), pow(int(MIX), -1, 2**64), np.uint64))
    sums = np.append(np.uint64(0), np.cumsum((names + (hashes[batch.type].astype(np.uint64) << 32)) * powers))
    subtrees = (sums[batch.end] - sums[:-1]) * inverses + batch.unit.astype(np.uint64)
    ordered = np.sort(subtrees)
    change = (hashes[batch.variable_name[suggested]].astype(np.uint64) - names[nodes]) * powers[nodes]
    for around in (batch.parent[nodes], batch.parent[batch.parent[nodes]], batch.statement[nodes]):
        for wanted in (subtrees[around], subtrees[around] + change * inverses[around]):
            yield np.log1p(np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted))
        yield np.log(batch.end[around] - around)


@lru_cache(10_000)
def _spelling(found: str, suggested: str) -> tuple[float, ...]:
    a, b = found.lower()[:40], suggested.lower()[:40]
    pieces_a, pieces_b = split_name(found), split_name(suggested)
    shared = len(set(pieces_a) & set(pieces_b))
    grams_a, grams_b = ({f" {name} "[i : i + 2] for i in range(len(name) + 1)} for name in (a, b))
    return (
        shared / len(pieces_a),
        shared / len(pieces_b),
        len(grams_a & grams_b) / len(grams_a | grams_b),
        _shared_start(a, b) / max(len(a), len(b)),
        _shared_start(a[::-1], b[::-1]) / max(len(a), len(b)),
        len(pieces_a) == len(pieces_b) == shared + 1,
        len(a) == len(b),
        *_one_way(a, b),
        *_one_way(b, a),
    )


def _shared_start(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _one_way(name: str, other: str) -> tuple[float, ...]:
    return (
        len(name) ** 0.5,
        len(name) == 1,
        name in other,
        other in (name + "s", name + "es", name[:-1] + "ies"),
        name[-1].isdigit(),
        name in ("self", "cls", "that", "me", "_this"),
        name.startswith("_"),
        not name.strip("_"),
    )
