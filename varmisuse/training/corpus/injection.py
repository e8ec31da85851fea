"""Synthetic bugs, made as in section 4 of the paper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.errors import VarmisuseError
from varmisuse.findings.edits import Replacement, apply_replacements, new_text
from varmisuse.syntax.languages import language_of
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
    is_read = nodes["use"] == Use.READ
    is_write = nodes["use"] == Use.WRITE
    variables = nodes["variable"][is_read | is_write]  # [position]
    for node in random.permutation(np.flatnonzero(is_read)).tolist():
        right = int(nodes["variable"][node])
        is_visible = unit.visible[nodes["scope"][node], variables]
        others = variables[is_visible & (variables != right)]
        # The fix pointer needs another occurrence of the right variable to point at.
        stands_elsewhere = np.count_nonzero(variables == right) > 1
        if len(others) and stands_elsewhere:
            wrong = int(others[random.integers(len(others))])
            changed = nodes.copy()
            changed["variable"][node] = wrong
            changed["name"][node] = unit.variables["name"][wrong]
            return Unit(changed, unit.variables, unit.visible), Bug(node, wrong, right)
    return None


def inject_into_file(name: str, data: bytes, seed: int | None) -> tuple[bytes, Replacement]:
    """Return a file's content with a bug in one random function, and the place and the two names."""
    language = language_of(name, data)
    if not language or not is_source(data):
        raise VarmisuseError("it is not Python, JavaScript or TypeScript source")
    parsed = parse(decode(data, language), language)
    random = np.random.default_rng(seed)
    for number in random.permutation(len(parsed.units)):
        unit = parsed.units[number]
        injected = inject(unit, random)
        if not injected:
            continue
        _, bug = injected
        offset = int(unit.offsets[bug.node])
        line, column = parsed.position(offset)
        right = parsed.strings[unit.variables["name"][bug.right]]
        wrong = parsed.strings[unit.variables["name"][bug.wrong]]
        text = new_text(right, wrong, is_shorthand=offset in parsed.shorthands)
        changed = apply_replacements(data, language.encoding(data), [Replacement(line, column, right, text)])
        return changed, Replacement(line, column, right, wrong)
    raise VarmisuseError("it has no function with two variables to confuse")


def passes_paper_filters(shard: Shard) -> NDArray[np.bool_]:
    """Return which units are top-level functions or methods of at most 250 nodes, with three variables or more."""
    index = shard.index
    is_short = index["nodes"] <= PAPER_MOST_NODES
    has_variables = index["variables"] >= PAPER_FEWEST_VARIABLES
    is_nested = np.logical_or.reduceat(shard.variables["captured"] > 0, index["variable"])
    # A module's first child is a statement; a function's is a parameter or its body.
    is_module = shard.nodes["statement"][index["node"] + 1] == 1
    return np.asarray(is_short & has_variables & ~is_nested & ~is_module)
