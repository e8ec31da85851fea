"""The ways in which a file becomes units. A network is trained on one of them."""

import numpy as np

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.parse import outline_of, parse
from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tokens import tokenize
from varmisuse.syntax.tree.split import equal_windows
from varmisuse.syntax.tree.units import NODE, Unit, Use, without_variables
from varmisuse.syntax.tree.wide import wide_units

LONGEST_WINDOW = 4000  # tokens; the cost of training grows with its square
LONGEST_TREE = 30_000  # characters, as in the papers


def encode(text: str, language: Language, view: str) -> tuple[list[Unit], list[str]]:
    """Return a file's units, and the strings that they refer to."""
    try:
        return _VIEWS[view](text, language)
    except VarmisuseError:  # past a limit
        return [], [""]


def _functions(text: str, language: Language) -> tuple[list[Unit], list[str]]:
    parsed = parse(text, language, thorough=False)
    return list(parsed.units), parsed.strings


def _names(text: str, language: Language) -> tuple[list[Unit], list[str]]:
    parsed = parse(text, language, thorough=False)
    return list(wide_units(parsed)), parsed.strings


def _prefix(text: str, language: Language) -> tuple[list[Unit], list[str]]:
    tokens = tokenize(text, language)
    units = []
    for start, stop in equal_windows(len(tokens.types), LONGEST_WINDOW):
        unit = tokens.window(start, stop)
        has_name_to_predict = unit.nodes["name"][1:].any()
        if has_name_to_predict:
            units.append(unit)
    return units, list(tokens.strings)


def _tree(text: str, language: Language) -> tuple[list[Unit], list[str]]:
    if len(text) > LONGEST_TREE:
        return [], [""]
    outline = outline_of(text, language)
    has_name_to_predict = any(outline.names[1:])
    if outline.broken or not has_name_to_predict or len(outline.types) > LONGEST_TREE:
        return [], [""]
    nodes = np.zeros(len(outline.types), NODE)
    nodes["type"] = outline.types
    nodes["role"] = outline.roles
    nodes["name"] = outline.names
    nodes["parent"] = outline.parents
    uses = nodes["use"]
    for node, (_, mode) in outline.occurrences.items():
        if mode is not None:
            uses[node] = Use.READ if mode is Mode.READ else Use.WRITE
    return [without_variables(nodes)], list(outline.strings)


_VIEWS = {"functions": _functions, "names": _names, "prefix": _prefix, "tree": _tree}
