"""Synthetic bugs, made as in section 4 of the paper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.errors import VarmisuseError
from varmisuse.findings.edits import Edit, apply_edits
from varmisuse.syntax.languages import language_by_name, language_by_shebang
from varmisuse.syntax.parse import parse
from varmisuse.syntax.source import decode, is_source
from varmisuse.syntax.tree.units import Unit, Use
from varmisuse.training.corpus.shards import Shard

PAPER_MOST_NODES = 250
PAPER_FEWEST_VARIABLES = 3


class Bug(NamedTuple):
    """A read whose variable was replaced. Numbers count within the unit."""

    node: int
    wrong: int
    right: int


def inject(unit: Unit, random: np.random.Generator) -> tuple[Unit, Bug] | None:
    """Give a random read the variable of another random position, or return None if no read can take one."""
    nodes = unit.nodes
    positions = np.flatnonzero((nodes["use"] == Use.READ) | (nodes["use"] == Use.WRITE))
    variables = nodes["variable"][positions]
    for node in random.permutation(positions[nodes["use"][positions] == Use.READ]).tolist():
        right = int(nodes["variable"][node])
        others = variables[(variables != right) & unit.visible[nodes["scope"][node], variables]]
        # The fix pointer needs another occurrence of the right variable to point at.
        if len(others) and np.count_nonzero(variables == right) > 1:
            wrong = int(others[random.integers(len(others))])
            changed = nodes.copy()
            changed["variable"][node], changed["name"][node] = wrong, unit.variables["name"][wrong]
            return Unit(changed, unit.variables, unit.visible), Bug(node, wrong, right)
    return None


def inject_into_file(name: str, data: bytes, seed: int | None) -> tuple[bytes, Edit]:
    """Return a file's content with a bug in one random function, and the edit that made it."""
    language = language_by_name(name) or language_by_shebang(data)
    if not language or not is_source(data):
        raise VarmisuseError("it is not Python, JavaScript or TypeScript source")
    parsed, random = parse(decode(data, language), language), np.random.default_rng(seed)
    for unit in (parsed.units[number] for number in random.permutation(len(parsed.units))):
        if injected := inject(unit, random):
            bug = injected[1]
            offset = int(unit.offsets[bug.node])
            right, wrong = (parsed.strings[unit.variables["name"][variable]] for variable in (bug.right, bug.wrong))
            edit = Edit(*parsed.position(offset), right, wrong, offset in parsed.shorthands)
            return apply_edits(data, language.encoding(data), [edit]), edit
    raise VarmisuseError("it has no function with two variables to confuse")


def passes_paper_filters(shard: Shard) -> NDArray[np.bool_]:
    """Return which units are top-level functions or methods of at most 250 nodes, with three variables or more."""
    index = shard.index
    is_nested = np.logical_or.reduceat(shard.variables["captured"] > 0, index["variable"])
    # A module's first child is a statement; a function's is a parameter or its body.
    is_module = shard.nodes["statement"][index["node"] + 1] == 1
    return np.asarray(
        (index["nodes"] <= PAPER_MOST_NODES) & (index["variables"] >= PAPER_FEWEST_VARIABLES) & ~is_nested & ~is_module
    )
