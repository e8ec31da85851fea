"""Context from elsewhere in the file: what a function is called, its class, and its callees' parameters.

Names are indices into the outline's strings, where 0 is no name. A node's first child is the node after it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tree.walk import Outline


class Title(NamedTuple):
    """What a function is called."""

    name: int
    class_name: int

    def text(self, strings: Sequence[str]) -> str:
        """Return `Class.function`, or as much of it as there is."""
        return ".".join([strings[name] for name in (self.class_name, self.name) if name])


def name_functions(outline: Outline) -> dict[int, Title]:
    """Return the title of each function, by its node."""
    titles = {}
    for function in outline.functions:
        class_body = outline.parents[outline.statements[function]]
        owner = outline.parents[class_body]
        class_name = outline.names[owner] if owner in outline.classes else 0
        titles[function] = Title(_function_name(outline, function), class_name)
    return titles


def _function_name(outline: Outline, function: int) -> int:
    """An anonymous function takes the name of its key, or of what it is assigned to."""
    parent = outline.parents[function]
    name = outline.names[function] or outline.names[parent]
    if name:
        return name
    target = parent + 1
    is_second_child = target < function and outline.ends[target] == function
    if not is_second_child:
        return 0
    _, mode = outline.occurrences.get(target, (None, None))
    return 0 if mode is Mode.READ else outline.names[target]


def parameter_hints(outline: Outline, titles: dict[int, Title], language: Language) -> dict[int, int]:
    """Return, for each positional argument of a callee defined in the file, the name of its parameter."""
    signatures = _signatures(outline, titles, language)
    hints: dict[int, int] = {}
    for call in outline.calls:
        callee = call + 1
        if callee >= outline.ends[call]:
            continue
        parameters = signatures.get(outline.names[callee])
        if parameters:
            arguments = _children(outline, call, "arguments")
            hints.update(zip(arguments, parameters, strict=False))
    return hints


def _signatures(outline: Outline, titles: dict[int, Title], language: Language) -> dict[int, list[int]]:
    """Return the parameters that a call passes, by the name that it calls."""
    receivers = {outline.strings.get(receiver) for receiver in language.receivers}
    constructor = outline.strings.get(language.constructor)
    signatures: dict[int, list[int]] = {}
    for function, title in titles.items():
        callee = title.class_name if title.name == constructor else title.name
        if not callee:
            continue
        parameters = [_bound_name(outline, node) for node in _children(outline, function, "parameters")]
        if parameters and parameters[0] in receivers:
            del parameters[0]
        if signatures.setdefault(callee, parameters) != parameters:
            signatures[callee] = []  # two callees share the name
    return signatures


def _children(outline: Outline, parent: int, role: str) -> Iterator[int]:
    wanted = outline.strings.get(role)
    child = parent + 1
    while child < outline.ends[parent]:
        if outline.roles[child] == wanted:
            yield child
        child = outline.ends[child]


def _bound_name(outline: Outline, parameter: int) -> int:
    """Look through a default value or a splat."""
    first_child = parameter + 1
    has_children = first_child < outline.ends[parameter]
    return outline.names[first_child if has_children else parameter]
