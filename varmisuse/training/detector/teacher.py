"""Keeping a widened network as good at locals as the narrow one that it came from.

Training on wide slots alone makes it forget: the narrow one read more code, for longer. So where a local is read, it
is asked mostly for the narrow one's probabilities, and only in part for the written variable.
"""

from collections.abc import Sequence

import numpy as np
import torch

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import VISIBLE, Origin, Unit, Use
from varmisuse.training.detector.network import Detector
from varmisuse.training.hardware import Hardware

TEACHER_SHARE = 0.75
# What a node that names a local does in a narrow unit, by its `Use` in a wide one.
_NARROW_USES = np.array([Use.NONE, Use.READ, Use.WRITE, Use.MENTION, Use.WRITE, Use.MENTION, Use.MENTION], np.uint8)


class Teacher:
    """A narrow network, which is not trained."""

    def __init__(self, network: Detector, hardware: Hardware) -> None:
        self._network = network.requires_grad_(False).to(hardware.device)
        self._hardware = hardware

    def shares(self, batch: Batch, units: Sequence[Unit]) -> Floats:
        """Return [pair]: the probability that the pupil should give it. `units` are those of the batch."""
        shares = batch.written.astype(np.float32)
        narrow = Batch([narrowed(unit) for unit in units], batch.words, batch.first_words)
        if not len(narrow.slots):
            return shares
        taught = np.exp(self._score(narrow).log_probability)

        _, pairs, narrow_pairs = np.intersect1d(_keys(batch), _keys(narrow), assume_unique=True, return_indices=True)
        holds_local = batch.is_local[batch.variable[batch.slots]]  # [slot]
        is_taught = holds_local[batch.slot[pairs]]
        pairs, narrow_pairs = pairs[is_taught], narrow_pairs[is_taught]
        lent = TEACHER_SHARE * taught[narrow_pairs]
        shares[batch.written] -= np.bincount(batch.slot[pairs], lent, len(batch.slots))
        shares[pairs] += lent
        return shares

    def _score(self, batch: Batch) -> Scores:
        arrays = network_inputs(batch, self._network.settings)
        inputs = {name: torch.tensor(array, device=self._hardware.device) for name, array in arrays.items()}
        with torch.no_grad(), self._hardware.autocast():
            logits, _ = self._network(inputs)
        nothing = np.empty((0, 0), np.float32)
        return Scores(batch, logits.float().cpu().numpy(), hidden=nothing, features=nothing)


def narrowed(unit: Unit) -> Unit:
    """Return a wide unit as a narrow network reads it. Its locals come first, and so keep their numbers."""
    locals_end = np.count_nonzero(unit.variables["origin"] < Origin.OUTER)
    nodes = unit.nodes.copy()
    names_local = nodes["variable"] < locals_end
    nodes["use"] = np.where(names_local, _NARROW_USES[nodes["use"]], Use.NONE)
    nodes["variable"][~names_local] = -1
    return Unit(nodes, unit.variables[:locals_end], (unit.visible[:, :locals_end] & VISIBLE) > 0)


def _keys(batch: Batch) -> Index:
    """Return [pair]: a number that says which node and which of its unit's variables it joins."""
    node = batch.slots[batch.slot]
    variable_in_unit = batch.candidate - batch.first_variable[batch.unit[node]]
    return variable_in_unit * len(batch.nodes) + node
