"""What the whole file says of a suspect's two names: whether anything defines them, and whether anything reads them."""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.syntax.tree.units import BUILTIN, HAS_NAMESAKE, ONCE, UNDEFINED, UNREAD, Use

_RECEIVERS = ("self", "cls", "this")


def traits(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    is_attribute = batch.is_attribute[sides.node]
    is_target = batch.full_use[sides.node] == Use.TARGET
    owner = np.minimum(sides.node + 1, batch.last[sides.node])
    has_name = batch.nodes["name"][owner] > 0
    owner_words = np.where(has_name, batch.name[owner], batch.type[owner])  # `this` is a type of node
    is_own_attribute = is_attribute & np.array([strings[word] in _RECEIVERS for word in owner_words.tolist()])
    reads = np.bincount(batch.variable[batch.use == Use.READ], minlength=len(batch.variables))

    columns: Columns = {"is_own_attribute": is_own_attribute}
    for name, side in (("found", sides.found), ("suggested", sides.suggested)):
        entry = batch.entry[side.pair]
        is_undefined = (entry & UNDEFINED) > 0
        is_builtin = (entry & BUILTIN) > 0
        has_namesake = (entry & HAS_NAMESAKE) > 0
        is_never_read = (reads[side.variable] == 0) & (batch.variables["elsewhere"][side.variable] == 0)
        is_outer = ~is_attribute & ~batch.is_local[side.variable]
        own = {
            "is_undefined_name": is_undefined & ~is_attribute,
            "is_out_of_scope": is_undefined & has_namesake,
            "is_builtin": is_builtin,
            "is_builtin_with_namesake": is_builtin & has_namesake,
            "is_outer_with_namesake": has_namesake & ~is_builtin & ~is_undefined,
            "is_unread_outer": is_outer & is_never_read,
            "is_unread_target": is_target & is_never_read,
            "is_undefined_attribute": is_undefined & is_attribute,
            "is_undefined_own_attribute": is_undefined & is_own_attribute,
            "is_unread_attribute": (entry & UNREAD) > 0,
            "is_attribute_once": (entry & ONCE) > 0,
        }
        columns |= {f"{name}_{trait}": column for trait, column in own.items()}
    is_lone = batch.is_lone[sides.found.pair]
    columns["is_lone_attribute"] = is_lone & is_attribute
    columns["is_lone_target"] = is_lone & is_target
    columns["is_lone_read"] = is_lone & ~is_attribute & ~is_target
    return columns
