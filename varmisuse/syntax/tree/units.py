"""The encoded form that networks read. Changing it invalidates every model and corpus."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

ENCODING_VERSION = 1


class Use(IntEnum):
    """What a node does with its variable."""

    NONE = 0
    READ = 1
    WRITE = 2
    MENTION = 3  # an attribute, key, keyword or string that is spelled like the variable
    # Only in wide units
    TARGET = 4  # a write that could have gone to another variable
    ATTRIBUTE_READ = 5
    ATTRIBUTE_WRITE = 6


class Origin(IntEnum):
    """How a variable was first declared."""

    LOCAL = 0
    PARAMETER = 1
    DEFINITION = 2
    # Only in wide units
    OUTER = 3  # a name from outside every function: a module's variable, an import, a builtin
    ATTRIBUTE = 4


# The bits of an entry of `Unit.visible`. A narrow unit has only the first.
VISIBLE = 1  # the name could stand there
OFFERED = 2  # it is a candidate there even if the unit has it nowhere else
KNOWN_SHIFT = 2  # the next six bits count its uses of this kind outside the unit
MOST_KNOWN = 63
# The rest are a name's *traits* in the whole file. They can give a slot's name away, so only the ranker reads them.
UNDEFINED = 1 << 8  # nothing in the file gives the outer name or the attribute a value
BUILTIN = 1 << 9
HAS_NAMESAKE = 1 << 10  # of an outer name: some function has a local that is spelled alike
UNREAD = 1 << 11  # of an attribute: the file never reads it
ONCE = 1 << 12  # of an attribute: its name stands only once in the file


# The fields of 32 bits are indices into a table of strings, so a vocabulary can be chosen after encoding.
NODE = np.dtype(
    [
        ("type", "<i4"),
        ("role", "<i4"),  # in its parent
        ("name", "<i4"),  # the whole value: an identifier, an attribute, or a literal's first words
        ("hint", "<i4"),  # on an argument, the callee's parameter; on the root, the class
        ("parent", "<i2"),
        ("end", "<i2"),  # one past its last descendant
        ("statement", "<i2"),
        ("depth", "<i2"),
        ("variable", "<i2"),  # -1 for none
        ("scope", "<i2"),  # for a name that can be a slot, its row of `Unit.visible`
        ("use", "u1"),
        ("ordinal", "u1"),  # among the siblings with its role
    ]
)
VARIABLE = np.dtype(
    [
        ("name", "<i4"),
        ("origin", "u1"),
        ("captured", "u1"),  # declared outside the unit
        ("near", "u1"),  # a candidate even where the unit does not mention it
        ("elsewhere", "u1"),  # occurrences outside the unit
    ]
)


@dataclass(frozen=True, slots=True)
class Unit:
    """A function with its nested functions, or module-level code, flattened depth first.

    In a *narrow* unit only local variables and parameters are variables. `wide.py` makes the other kind.
    """

    nodes: NDArray[np.void]  # NODE
    variables: NDArray[np.void]  # VARIABLE, in order of declaration
    # [scope, variable]: whether the variable's name resolves to it there. In a wide unit, the 16 bits above.
    visible: NDArray[Any]


@dataclass(frozen=True, slots=True)
class PlacedUnit(Unit):
    """A unit, and where its parts stand in the file. Offsets count bytes of the UTF-8 text."""

    offsets: NDArray[np.int32]  # per node
    declarations: list[int]  # per variable
    title: str  # `Class.function`; empty at module level
    span: tuple[int, int]  # of the whole function
    is_module: bool


def without_variables(nodes: NDArray[np.void]) -> Unit:
    """Return a unit for completion, which tells names apart by their spelling alone."""
    return Unit(nodes, np.empty(0, VARIABLE), np.empty((0, 0), np.bool_))


def moved(unit: PlacedUnit, by: int) -> PlacedUnit:
    """Return a unit that was parsed alone, as it stands `by` bytes into a file."""
    start, end = unit.span
    declarations = [offset + by for offset in unit.declarations]
    return replace(unit, offsets=unit.offsets + by, declarations=declarations, span=(start + by, end + by))


def with_variable_at(unit: Unit, node: int, variable: int) -> Unit:
    """Return a copy of a unit in which a node names another of its variables."""
    nodes = unit.nodes.copy()
    nodes["variable"][node] = variable
    nodes["name"][node] = unit.variables["name"][variable]
    return Unit(nodes, unit.variables, unit.visible)


def can_be_slot(uses: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Return which nodes, by their `Use`, hold a name that a network may be asked about."""
    return np.asarray((uses == Use.READ) | (uses >= Use.TARGET))
