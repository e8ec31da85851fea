"""The terms in which a language is described to the walker."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.syntax.lexicon import Lexicon
from varmisuse.syntax.mending.patches import Patch
from varmisuse.syntax.mending.search import Guesser


class Mode(Enum):
    """What a name does where it stands."""

    READ = auto()
    ASSIGN = auto()  # writes a variable that is declared elsewhere
    LOCAL = auto()  # declares in the innermost scope
    HOISTED = auto()  # declares in the innermost function: `var`, `:=`
    PARAMETER = auto()
    DEFINITION = auto()  # declares a function, a class or an import
    GLOBAL = auto()
    NONLOCAL = auto()


class Shape(IntEnum):
    """What becomes of a kind of syntax node."""

    NODE = auto()  # a node, followed by its children
    NAME = auto()  # a leaf that may be a variable
    SHORTHAND = auto()  # `{a}`, encoded as `{a: a}`
    LITERAL = auto()  # a leaf that carries the first words of its text
    LABEL = auto()  # no node: its text becomes its parent's name
    TRANSPARENT = auto()  # no node: its children take its place
    DROPPED = auto()


class Opens(Enum):
    """The kinds of scope."""

    MODULE = auto()
    FUNCTION = auto()
    CLASS = auto()  # Python's: nested scopes do not see into it
    BLOCK = auto()  # comprehensions too


class Edge(NamedTuple):
    """How a parent treats one of its children."""

    mode: Mode | None = None
    shape: Shape | None = None  # with LABEL and a mode, the parent itself is the variable's occurrence
    outer: bool = False  # evaluated in the scope around the current one
    role: str = ""  # replaces the grammar's field name


@dataclass(frozen=True, slots=True, eq=False)
class Treatment:
    """How to encode one kind of syntax node."""

    shape: Shape = Shape.NODE
    edges: Mapping[str, Edge] = field(default_factory=dict)  # by field name, or by kind for a child without one
    first: Edge | None = None  # for the first child, ahead of `edges`
    rest: Edge | None = None  # for a child that nothing else matches
    alias: str = ""  # the type that the network sees, where two spellings mean the same
    pattern: bool = False  # children inherit the mode; elsewhere they start as reads
    opens: Opens | None = None
    block: bool = False  # children are statements
    operators: bool = False  # operator tokens join the type, which may select another treatment
    call: bool = False
    is_class: bool = False
    refine: Callable[[Node], str] | None = None  # picks another treatment, where the grammar says too little


class Gaps(NamedTuple):
    """How to help a language's grammars. Each is given a file's bytes."""

    precautions: Callable[[bytes], Iterable[Patch]]  # for every file: against misreading, and against slowness
    masks: Callable[[bytes], Iterable[Patch]]  # for a file that the grammars reject, all at once
    guesser: Callable[[bytes, Lexicon], Guesser] | None = None  # for the errors that remain, one by one


@dataclass(frozen=True, eq=False)
class Language:
    """Everything that the front end knows about one language."""

    name: str
    family: str  # languages of one family share a model
    suffixes: tuple[str, ...]
    interpreters: str  # a pattern for the program in a shebang
    grammars: tuple[Callable[[], object], ...]  # tried in turn
    treatments: Mapping[str, Treatment]
    lexicon: Lexicon
    encoding: Callable[[bytes], str]  # of a file, given its content
    constructor: str
    gaps: Gaps
    builtins: Set[str]  # the names that any file may read without declaring them
    receivers: tuple[str, ...] = ()  # first parameters that a call does not pass
    # A second parser, in this process, for code that the grammar still rejects.
    is_valid: Callable[[str], bool] | None = None
    # Has the last word, on any number of texts with one process. None stands for a text that it did not get to.
    judge: Callable[[Sequence[str]], list[bool | None]] | None = None
    # Raises unless repaired code parses, and the names on the given lines resolve.
    confirm_reads: Callable[[str, Set[tuple[int, str]]], None] | None = None
    # Matches the first line of a function that can be parsed out of context, capturing its `indent` and `name`.
    function_header: bytes = b""


READ = Edge(Mode.READ)
ASSIGN = Edge(Mode.ASSIGN)
LOCAL = Edge(Mode.LOCAL)
HOISTED = Edge(Mode.HOISTED)
PARAMETER = Edge(Mode.PARAMETER)
DEFINITION = Edge(Mode.DEFINITION)
KEEP = Edge()
LABEL = Edge(shape=Shape.LABEL)
DROP = Edge(shape=Shape.DROPPED)
DECLARES_PARENT = Edge(Mode.DEFINITION, Shape.LABEL, outer=True)


def each(kinds: str, treatment: Treatment) -> dict[str, Treatment]:
    """Give one treatment to several kinds, separated by white space."""
    return dict.fromkeys(kinds.split(), treatment)
