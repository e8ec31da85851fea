"""A cheap first look at every pair. At most slots the written name is plainly right, and nothing more is needed."""

import torch
from msgspec.structs import replace
from torch import Tensor

from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.training.detector.slots import SlotsObjective
from varmisuse.training.networks.encoder import Encoding, Pass
from varmisuse.training.networks.layers import Tensors, rows

_BY_SLOT = ("slot_left", "slot_right", "slot_parent", "slot_occurrence", "slot_context")
_BY_PAIR = ("candidate", "before", "after", "write")
_PADDING = 2  # rows that are scored for nothing, since onnxruntime rounds a single row differently


def new_glance(settings: DetectorSettings) -> SlotsObjective:
    """Return the objective's layers in small."""
    return SlotsObjective(replace(settings, query=2 * settings.glance, match=settings.glance, hidden=settings.glance))


def detached(encoding: Encoding) -> Encoding:
    """Return an encoding that learns nothing from what reads it."""
    forward, backward, names, places = encoding
    passes = [Pass(each.states.detach(), each.embeddings.detach()) for each in (forward, backward)]
    return Encoding(passes[0], passes[1], names.detach(), places.detach())


def after_a_glance(
    glance: SlotsObjective, objective: SlotsObjective, inputs: Tensors, encoding: Encoding
) -> tuple[Tensor, Tensor, Tensor]:
    """Return each pair's logit [P], and the hidden vectors [K, hidden] of the pairs [K] that were looked at closely.

    Those are the ones that trail the written variable by less than `margin` at a glance. Others keep their distance.
    """
    slot, written = inputs["slot"], inputs["written"]  # [P], and the pair of each slot [S]
    padded = {name: torch.cat([inputs[name], inputs[name][:1]]) for name in _BY_SLOT}
    rough, _ = glance(inputs | padded, encoding)
    lead = rough - rows(rows(rough, written), slot)
    is_close = lead > -inputs["margin"]

    close_pairs = torch.zeros_like(written).scatter_add(0, slot, is_close.long())  # [S]: the written one is among them
    is_open = close_pairs > 1
    open_slots = is_open.nonzero()[:, 0]
    kept = (is_close & rows(is_open, slot)).nonzero()[:, 0]

    few = dict(inputs)
    few |= {name: rows(inputs[name], _padded(open_slots)) for name in _BY_SLOT}
    few |= {name: rows(inputs[name], _padded(kept)) for name in _BY_PAIR}
    number_among_open = is_open.long().cumsum(0) + (_PADDING - 1)  # [S]
    few["slot"] = _padded(rows(number_among_open, rows(slot, kept)))
    columns = _padded(kept).expand(inputs["features"].shape[0], -1)
    few["features"] = inputs["features"].gather(1, columns)  # exported, `index_select` takes twice as long
    exact, hidden = (output[_PADDING:] for output in objective(few, encoding))

    written_logit = rows(rough.scatter(0, kept, exact), written)
    logits = (lead + rows(written_logit, slot)).scatter(0, kept, exact)
    return logits, hidden, kept


def _padded(index: Tensor) -> Tensor:
    return torch.cat([index.new_zeros(_PADDING), index])
