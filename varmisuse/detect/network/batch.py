"""The slots of some units, and each slot's candidate variables."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.occurrences import Occurrences, run_starts
from varmisuse.runtime.lanes import Index, ramp
from varmisuse.syntax.tree.pools import SIBLINGS
from varmisuse.syntax.tree.units import (
    BUILTIN,
    HAS_NAMESAKE,
    KNOWN_SHIFT,
    MOST_KNOWN,
    OFFERED,
    UNDEFINED,
    Unit,
    Use,
    can_be_slot,
)

MOST_CANDIDATES = 32
FAR = 4096  # the distance to an occurrence that does not exist
_AHEAD_WEIGHT = 3  # in choosing the nearest candidates, an occurrence after the slot counts as this many times as far
# In a scan, how many of its nearest attributes or outer names a slot keeps. One that holds a local keeps fewer.
_NEAREST_WIDER = 8
_NEAREST_WIDER_FOR_LOCAL = 2
_HIDDEN_BUILTIN = BUILTIN | HAS_NAMESAKE  # such as `id` or `type`, if some function declares it
Flags = NDArray[np.bool_]


class Purpose(Enum):
    """What pairs are chosen for. In narrow units it makes no difference."""

    # Nothing depends on the written variable, or the network would learn to spot it.
    TRAINING = auto()
    # A pair's score does not depend on the other pairs. So a scan may add the written name's siblings, and leave out
    # candidates that are seldom meant.
    SCAN = auto()
    # Only reads of locals, among locals: the task of the papers and of GREAT.
    LOCALS = auto()


class _Visible(NamedTuple):
    """Every name that could be a slot, with every variable that could stand there. Each is [pair]."""

    name: Index  # counts the names
    node: Index
    candidate: Index
    entry: NDArray[np.uint16]  # of `Unit.visible`
    written: Flags


class Batch(Occurrences):
    """A *slot* is a name that could have been another variable. A *pair* is a slot with one of its candidates.

    Pairs are sorted by slot. Nothing about a pair depends on which variable its slot holds, except `written`.
    """

    # [slot]
    slots: Index  # its node
    sizes: Index  # how many pairs it has
    training_sizes: Index  # how many it has in training
    first_pair: Index
    # [pair]
    slot: Index
    candidate: Index  # a variable
    written: Flags  # whether the slot holds the candidate
    entry: NDArray[np.uint16]  # of `Unit.visible`, for the candidate's traits
    is_lone: Flags  # only the slot itself makes it a candidate. Training has no such pair.
    known_outside: NDArray[np.uint16]  # how often the rest of the file has an outer name, or this owner's attribute
    split: Index  # where the slot is, or would be, among the candidate's occurrences
    before: Index  # the candidate's last occurrence before the slot, or -1
    after: Index  # its first one after the slot, or -1
    back: Index  # the distance to `before` in nodes, or FAR
    ahead: Index  # the same to `after`

    def __init__(
        self,
        units: Sequence[Unit],
        words: NDArray[np.void],
        first_words: Index | None = None,
        purpose: Purpose = Purpose.TRAINING,
    ) -> None:
        super().__init__(units, words, first_words)
        self.purpose = purpose
        self.can_be_slot = can_be_slot(self.full_use)  # [node]
        names = np.flatnonzero(self.can_be_slot)
        if purpose is Purpose.LOCALS:
            names = names[(self.full_use[names] == Use.READ) & self.is_local[self.variable[names]]]
        self._choose_pairs(names, self._visible_pairs(units, names), purpose)

    @cached_property
    def last_write(self) -> Index:
        """Return [pair]: the occurrence that last wrote the candidate before the slot, or -1."""
        is_write = self.use[self.occurrences] == Use.WRITE
        writes = np.where(is_write, np.arange(len(is_write)), -1)
        latest = np.maximum.accumulate(writes)[self.before]  # of this variable, or else of one sorted before it
        is_candidates_own = (self.before >= 0) & (latest >= self.first_occurrence[self.candidate])
        return np.where(is_candidates_own, latest, -1)

    def _choose_pairs(self, names: Index, pairs: _Visible, purpose: Purpose) -> None:
        """Narrow the visible pairs down. A name is a slot if it keeps its own variable and another."""
        start = self.first_occurrence[pairs.candidate]
        stop = start + self.counts[pairs.candidate]
        split = self.first_from(pairs.candidate, pairs.node)
        resume = split + pairs.written
        before = np.where(split > start, split - 1, -1)
        after = np.where(resume < stop, resume, -1)
        back = np.where(before >= 0, pairs.node - self.occurrences[before], FAR)
        ahead = np.where(after >= 0, self.occurrences[after] - pairs.node, FAR)
        distance = np.minimum(back, _AHEAD_WEIGHT * ahead)

        is_fair = self._is_fair(pairs)
        is_kept = _nearest(is_fair, pairs.name, distance, room=np.full(len(names), MOST_CANDIDATES))
        training_sizes = np.bincount(pairs.name[is_kept], minlength=len(names))
        if purpose is Purpose.LOCALS:
            is_kept &= self.is_local[pairs.candidate]
        elif purpose is Purpose.SCAN:
            is_kept = self._for_scan(names, pairs, is_kept, distance)

        sizes = np.bincount(pairs.name[is_kept], minlength=len(names))
        keeps_written = np.bincount(pairs.name[is_kept & pairs.written], minlength=len(names)) > 0
        is_slot = keeps_written & (sizes > 1)
        kept = np.flatnonzero(is_kept & is_slot[pairs.name])

        self.slots = names[is_slot]
        self.sizes = sizes[is_slot]
        self.training_sizes = training_sizes[is_slot]
        self.first_pair = run_starts(self.sizes)
        self.slot = np.repeat(np.arange(len(self.slots)), self.sizes)
        self.candidate = pairs.candidate[kept]
        self.written = pairs.written[kept]
        self.entry = pairs.entry[kept]
        self.known_outside = _known(self.entry)
        self.is_lone = ~is_fair[kept] & (self.known_outside == 0)
        self.split = split[kept]
        self.before = before[kept]
        self.after = after[kept]
        self.back = back[kept]
        self.ahead = ahead[kept]

    def _is_fair(self, pairs: _Visible) -> Flags:
        """Return [pair]: whether the candidate would be one whatever the slot held.

        A variable that only this very name brought into the unit would give the answer away.
        """
        width = len(self.variables)
        attributes = np.bincount(self.variable[self.is_attribute], minlength=width)
        writes = np.bincount(self.variable[(self.use == Use.WRITE) & ~self.is_attribute], minlength=width)
        # An attribute must stand elsewhere as an attribute, a target as a write, and a read in any way but those.
        counts = np.stack([self.counts - attributes, writes, attributes, attributes])  # [use, variable]
        row = np.maximum(self.full_use[pairs.node].astype(np.int64) - Use.MENTION, 0)
        stands_elsewhere = counts[row, pairs.candidate] > pairs.written

        is_near = self.variables["near"][pairs.candidate] > 0
        is_offered = (pairs.entry & OFFERED) > 0
        is_target = row == Use.TARGET - Use.MENTION
        is_module_variable = self.variables["captured"][pairs.candidate] > 0
        fair: Flags = stands_elsewhere | is_near | (is_offered & (is_module_variable | ~is_target))
        return fair

    def _for_scan(self, names: Index, pairs: _Visible, is_fair: Flags, distance: Index) -> Flags:
        """Return [pair]: every fair local, the nearest wider candidates, and the written name with its siblings."""
        held = self.variable[pairs.node]
        is_attribute = self.is_attribute[pairs.node]
        is_wider = is_attribute | ~self.is_local[pairs.candidate]
        holds_wider = self.is_attribute[names] | ~self.is_local[self.variable[names]]  # [name]
        # An outer name that nothing else reads is likely to have been meant somewhere.
        is_unread = ~is_attribute & (self.variables["elsewhere"][pairs.candidate] == 0)
        is_unread &= self.counts[pairs.candidate] == 0
        room = np.where(holds_wider, _NEAREST_WIDER, _NEAREST_WIDER_FOR_LOCAL)
        is_nearest = _nearest(is_fair & is_wider, pairs.name, distance, room)

        # Wider variables are listed in the order in which the file first has them.
        is_sibling = np.abs(pairs.candidate - held) <= SIBLINGS
        signatures = self.words["signature"][self.variable_name]
        shares_piece = np.bitwise_count(signatures[pairs.candidate] & signatures[held]) >= 2
        is_known = is_fair | (_known(pairs.entry) > 0)
        is_akin = is_wider & is_known & ((is_sibling & holds_wider[pairs.name]) | shares_piece)
        is_akin &= is_fair | (self.full_use[pairs.node] != Use.TARGET)
        kept: Flags = (is_fair & (~is_wider | is_unread)) | is_nearest | is_akin

        has_akin = np.zeros(len(names), np.bool_)
        has_akin[pairs.name[kept & shares_piece & ~pairs.written]] = True
        written = np.flatnonzero(pairs.written)
        own_pairs = _Visible._make(column[written] for column in pairs)
        kept[written] |= self._is_odd(own_pairs, has_akin[own_pairs.name])
        return kept

    def _is_odd(self, pairs: _Visible, has_akin: Flags) -> Flags:
        """Return [pair]: whether the candidate deserves a slot where it stands, even if it stands nowhere else.

        Most names that stand once are right, and a network that expects a name it has seen would suspect them all.
        """
        use = self.full_use[pairs.node]
        is_undefined = (pairs.entry & UNDEFINED) > 0
        is_hidden_elsewhere = (pairs.entry & _HIDDEN_BUILTIN) == _HIDDEN_BUILTIN
        is_unused = (self.counts[pairs.candidate] == 1) & (self.variables["elsewhere"][pairs.candidate] == 0)
        is_odd_read = (use == Use.READ) & (is_undefined | is_hidden_elsewhere)
        is_odd_target = (use == Use.TARGET) & (is_unused | has_akin)
        odd: Flags = is_odd_read | is_odd_target | (self.is_attribute[pairs.node] & has_akin)
        return odd

    def _visible_pairs(self, units: Sequence[Unit], names: Index) -> _Visible:
        tables = np.concatenate([unit.visible.ravel() for unit in units], dtype=np.uint16)  # row by row
        table_start = run_starts(np.array([unit.visible.size for unit in units]))

        unit = self.unit[names]
        widths = self.widths[unit]
        row_start = table_start[unit] + self.nodes["scope"][names] * widths

        name = np.repeat(np.arange(len(names)), widths)
        column = ramp(widths)
        entry = tables[row_start[name] + column]
        visible = np.flatnonzero(entry)
        name = name[visible]
        node = names[name]
        candidate = column[visible] + self.first_variable[unit][name]
        return _Visible(name, node, candidate, entry[visible], self.variable[node] == candidate)


def _known(entry: NDArray[np.uint16]) -> NDArray[np.uint16]:
    return np.asarray((entry >> KNOWN_SHIFT) & MOST_KNOWN, np.uint16)


def _nearest(is_chosen: Flags, name: Index, distance: Index, room: Index) -> Flags:
    """Keep the nearest of each name's chosen pairs. `room` is [name] and says how many; the rest are [pair]."""
    chosen = np.flatnonzero(is_chosen)
    sizes = np.bincount(name[chosen], minlength=len(room))
    crowded = chosen[(sizes > room)[name[chosen]]]
    if not len(crowded):
        return is_chosen
    nearest_first = crowded[np.argsort(name[crowded] * 2 * FAR + distance[crowded], kind="stable")]
    rank = ramp(sizes[sizes > room])
    is_kept = is_chosen.copy()
    is_kept[nearest_first[rank >= room[name[nearest_first]]]] = False
    return is_kept
