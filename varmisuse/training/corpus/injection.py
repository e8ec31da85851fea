"""Synthetic bugs. A wrong read of a local is made as in section 4 of the paper, and the other kinds likewise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.subtrees import Subtrees, siblings
from varmisuse.errors import VarmisuseError
from varmisuse.findings.edits import Replacement, apply_replacements, new_text
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.source import decode, is_source
from varmisuse.syntax.tree.units import Origin, PlacedUnit, Unit, Use, can_be_slot, with_variable_at
from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.corpus.fixes import Kind
from varmisuse.training.corpus.shards import Shard

PAPER_MOST_NODES = 250
PAPER_FEWEST_VARIABLES = 3
_Flags = NDArray[np.bool_]


class Bug(NamedTuple):
    """A name whose variable was replaced. Numbers count within the unit."""

    node: int
    wrong: int
    right: int


class Change(NamedTuple):
    """One name that was replaced in a file."""

    line: int
    column: int
    old: str
    new: str


def inject(unit: Unit, random: np.random.Generator, kind: Kind = "read") -> tuple[Unit, Bug] | None:
    """Give a random name the variable of another random position, or return None if no name can take one."""
    nodes = unit.nodes
    can_be_wrong, can_lend = _places(unit, kind)
    variables = nodes["variable"][can_lend]  # [position]
    for node in random.permutation(np.flatnonzero(can_be_wrong)).tolist():
        right = int(nodes["variable"][node])
        is_visible = unit.visible[nodes["scope"][node], variables] > 0
        others = variables[is_visible & (variables != right)]
        # The fix pointer needs another occurrence of the right variable to point at.
        stands_elsewhere = kind == "outer" or np.count_nonzero(variables == right) > 1
        if len(others) and stands_elsewhere:
            wrong = int(others[random.integers(len(others))])
            return with_variable_at(unit, node, wrong), Bug(node, wrong, right)
    return None


def inject_copy(unit: Unit, random: np.random.Generator) -> tuple[Unit, Bug] | None:
    """Leave one name as it is in a sibling of the same shape, as when a line is pasted and not wholly edited."""
    nodes = unit.nodes
    ends = nodes["end"].astype(np.int64)
    shapes = Subtrees(nodes["type"].astype(np.uint64), nodes["name"].astype(np.uint64), ends).shapes
    previous, _ = siblings(nodes["parent"].astype(np.int64), ends)
    is_twin = (previous >= 0) & (shapes[previous] == shapes) & (ends - np.arange(len(ends)) > 1)
    is_name = can_be_slot(nodes["use"])
    for twin in random.permutation(np.flatnonzero(is_twin)).tolist():
        for node in random.permutation(np.arange(twin, ends[twin])).tolist():
            original = node - twin + previous[twin]
            if not is_name[node] or nodes["use"][original] != nodes["use"][node]:
                continue
            wrong, right = int(nodes["variable"][original]), int(nodes["variable"][node])
            if wrong != right and unit.visible[nodes["scope"][node], wrong]:
                return with_variable_at(unit, node, wrong), Bug(node, wrong, right)
    return None


def _places(unit: Unit, kind: Kind) -> tuple[_Flags, _Flags]:
    """Return which nodes can get a bug of some kind, and which can lend it their variable."""
    use = unit.nodes["use"]
    is_read = use == Use.READ
    is_write = (use == Use.WRITE) | (use == Use.TARGET)
    is_outer = unit.variables["origin"][unit.nodes["variable"]] == Origin.OUTER
    if kind == "attribute":
        return use >= Use.ATTRIBUTE_READ, use >= Use.ATTRIBUTE_READ
    if kind == "store":
        return use == Use.TARGET, is_write
    if kind == "outer":
        return is_read & is_outer, is_read & is_outer
    return is_read & ~is_outer, (is_read | is_write) & ~is_outer


def inject_into_file(name: str, data: bytes, seed: int | None, kind: Kind = "read") -> tuple[bytes, list[Change]]:
    """Return a file's content with a bug in one random function, and the changes that made it."""
    language = language_of(name, data)
    if not language or not is_source(data):
        raise VarmisuseError("it is not Python, JavaScript or TypeScript source")
    parsed = parse(decode(data, language), language)
    units = parsed.units if kind == "read" else wide_units(parsed)
    random = np.random.default_rng(seed)
    for number in random.permutation(len(units)):
        unit = units[number]
        if kind == "swap":
            bugs = _swap(unit, random)
        else:
            injected = inject(unit, random, kind)
            bugs = [injected[1]] if injected else []
        if bugs:
            changes, replacements = zip(*(_in_file(parsed, unit, bug) for bug in bugs), strict=True)
            return apply_replacements(data, language.encoding(data), replacements), list(changes)
    raise VarmisuseError(f"it has no function with two {'variables' if kind == 'read' else 'such names'} to confuse")


def _swap(unit: Unit, random: np.random.Generator) -> list[Bug]:
    """Return the two halves of an exchange of neighbouring reads, such as two arguments, or nothing."""
    nodes = unit.nodes
    first, second = nodes[:-1], nodes[1:]
    are_reads = (first["use"] == Use.READ) & (second["use"] == Use.READ)
    are_alike = (first["parent"] == second["parent"]) & (first["role"] == second["role"])
    choices = np.flatnonzero(are_reads & are_alike & (first["variable"] != second["variable"]))
    if not len(choices):
        return []
    node = int(random.choice(choices))
    left, right = nodes["variable"][node : node + 2].tolist()
    return [Bug(node, wrong=right, right=left), Bug(node + 1, wrong=left, right=right)]


def _in_file(parsed: Parsed, unit: PlacedUnit, bug: Bug) -> tuple[Change, Replacement]:
    offset = int(unit.offsets[bug.node])
    line, column = parsed.position(offset)
    right = parsed.strings[unit.variables["name"][bug.right]]
    wrong = parsed.strings[unit.variables["name"][bug.wrong]]
    text = new_text(right, wrong, is_shorthand=offset in parsed.shorthands)
    return Change(line, column, right, wrong), Replacement(line, column, right, text)


def passes_paper_filters(shard: Shard) -> NDArray[np.bool_]:
    """Return which units are top-level functions or methods of at most 250 nodes, with three variables or more."""
    index = shard.index
    is_short = index["nodes"] <= PAPER_MOST_NODES
    is_local = shard.variables["origin"] < Origin.OUTER
    has_variables = np.add.reduceat(is_local, index["variable"], dtype=np.int64) >= PAPER_FEWEST_VARIABLES
    is_nested = np.logical_or.reduceat(is_local & (shard.variables["captured"] > 0), index["variable"])
    # A module's first child is a statement; a function's is a parameter or its body.
    is_module = shard.nodes["statement"][index["node"] + 1] == 1
    return np.asarray(is_short & has_variables & ~is_nested & ~is_module)
