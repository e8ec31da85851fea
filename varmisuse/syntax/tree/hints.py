"""Context from elsewhere in the file: what a function is called, its class, and its callees' parameters."""

from collections.abc import Iterator

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.walk import Outline


def name_functions(outline: Outline) -> dict[int, tuple[int, int]]:
    """Return each function's name and its class's. An anonymous one takes the name that it is assigned to."""
    result = {}
    for function in outline.functions:
        parent = outline.parents[function]
        name = outline.names[function] or outline.names[parent]
        target = parent + 1
        if not name and target < function and outline.ends[target] == function:
            name = 0 if outline.occurrences.get(target, (None, None))[1] is Mode.READ else outline.names[target]
        owner = outline.parents[outline.parents[outline.statements[function]]]
        result[function] = (name, outline.names[owner] if owner in outline.classes else 0)
    return result


def parameter_hints(outline: Outline, titles: dict[int, tuple[int, int]], language: Language) -> dict[int, int]:
    """Return, for each positional argument of a callee defined in the file, the name of its parameter."""
    strings = outline.strings
    receivers = {strings.get(receiver) for receiver in language.receivers}
    signatures: dict[int, list[int]] = {}
    for function, (name, owner) in titles.items():
        parameters = [_bound_name(outline, node) for node in _children(outline, function, "parameters")]
        if parameters and parameters[0] in receivers:
            del parameters[0]
        callee = owner if name == strings.get(language.constructor) else name
        if callee and signatures.setdefault(callee, parameters) != parameters:
            signatures[callee] = []  # two callees share the name
    hints: dict[int, int] = {}
    for call in outline.calls:
        if call + 1 < outline.ends[call] and (signature := signatures.get(outline.names[call + 1])):
            hints.update(zip(_children(outline, call, "arguments"), signature, strict=False))
    return hints


def _children(outline: Outline, parent: int, role: str) -> Iterator[int]:
    wanted = outline.strings.get(role)
    child = parent + 1
    while child < outline.ends[parent]:
        if outline.roles[child] == wanted:
            yield child
        child = outline.ends[child]


def _bound_name(outline: Outline, parameter: int) -> int:
    """Look through a default value or a splat."""
    return outline.names[parameter + 1 if outline.ends[parameter] > parameter + 1 else parameter]
