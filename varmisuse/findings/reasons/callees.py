"""Finding the parameter that takes an argument, where the callee is surely one that the file defines."""

from tree_sitter import Node

from varmisuse.findings.code.members import RECEIVERS
from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import CLASSES, FUNCTIONS, MEMBERS, Ancestry, field, kinds, parts, up_to
from varmisuse.findings.reasons.slip import Slip

_SPREADS = kinds(
    """list_splat dictionary_splat spread_element list_splat_pattern dictionary_splat_pattern rest_pattern
    keyword_separator"""
)
_MOST_ARGUMENTS = 50
_HARMLESS_DECORATORS = ("@staticmethod", "@classmethod")


def parameter_for(slip: Slip, argument: Ancestry) -> Node | None:
    """Return the name of the parameter that takes a positional argument."""
    node, arguments, call = argument[:3]
    if arguments.named_child_count > _MOST_ARGUMENTS or call.type in CLASSES:
        return None
    passed = parts(arguments)
    position = passed.index(node)
    if node.type == "keyword_argument" or any(other.type in _SPREADS for other in passed[: position + 1]):
        return None
    parameters = _parameters(slip, field(call, "function") or field(call, "constructor"))
    names = [_name_of(parameter) for parameter in parameters[: position + 1]]
    if len(names) <= position or any(name.type in _SPREADS for name in names):
        return None
    return names[-1] if names[-1].type == "identifier" else None


def _parameters(slip: Slip, callee: Node | None) -> list[Node]:
    """Return the parameters that a call's arguments fill."""
    code = slip.code
    if callee is None:
        return []
    if callee.type in MEMBERS:
        name = parts(callee)[-1]
        owner = slip.usage.members.own_class(code.ancestry(name.start_byte))
        function = _method(slip, owner, code.text(name)) if owner else []
        is_bound = True
    else:
        function = _definition(slip, callee)
        is_bound = bool(function) and function[0].type in CLASSES
        if is_bound and not _decorators(code, function):
            function = _method(slip, function[0], code.parsed.language.constructor)
    if not function or function[0].type not in FUNCTIONS:
        return []
    decorators = _decorators(code, function)
    if any(decorator not in _HARMLESS_DECORATORS for decorator in decorators):
        return []
    listed = field(function[0], "parameters")
    parameters = [node for node in (parts(listed) if listed else []) if node.type != "positional_separator"]
    first = code.text(_name_of(parameters[0])) if parameters else ""
    if code.is_python and is_bound and "@staticmethod" not in decorators:
        is_through_class = callee.type in MEMBERS and code.text(parts(callee)[0]) == "cls" and not decorators
        return parameters[1:] if first in RECEIVERS and not is_through_class else []
    return parameters[1:] if first == "this" and not code.is_python else parameters


def _definition(slip: Slip, callee: Node) -> Ancestry:
    """Return the function or class that a name stands for, if the name is given no other value."""
    code, name = slip.code, slip.code.text(callee) if callee.type == "identifier" else ""
    occurrence = code.occurrence(callee.start_byte, name)
    variable = code.resolve(occurrence.scope, name) if occurrence else None
    stores = slip.usage.stores(name, variable) if variable else []
    if len(stores) != 1:
        return []
    leaf, *around = code.ancestry(stores[0])
    if leaf != field(around[0], "name"):
        return []
    value = field(around[0], "value") if around[0].type == "variable_declarator" else None
    return [value, *around] if value else around


def _method(slip: Slip, owner: Node, name: str) -> Ancestry:
    member = slip.usage.members.of(owner, name)
    if len(member.definitions) != 1 or member.stores:
        return []
    leaf, *around = slip.code.ancestry(member.definitions[0])
    is_accessor = any(child.type in ("get", "set") for child in around[0].children)
    is_own = leaf == field(around[0], "name") and up_to(around, CLASSES)[0] == owner
    return around if is_own and not is_accessor else []


def _decorators(code: Code, definition: Ancestry) -> list[str]:
    holder = definition[1] if definition[1].type == "decorated_definition" else definition[0]
    return [code.text(child) for child in holder.named_children if child.type == "decorator"]


def _name_of(parameter: Node) -> Node:
    """Return a parameter without its type and its default."""
    if parameter.type.endswith("parameter") or parameter.type == "assignment_pattern":
        return field(parameter, "pattern") or parts(parameter)[0]
    return parameter
