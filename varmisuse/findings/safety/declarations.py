"""What kind of thing a JavaScript or TypeScript declaration makes, and from where on it can be used."""

from enum import Enum

from tree_sitter import Node

from varmisuse.findings.code.nodes import (
    CLASSES,
    FUNCTIONS,
    Ancestry,
    field,
    fields,
    has_keyword,
    holds,
    kinds,
    up_to,
)
from varmisuse.findings.code.roles import whole_target


class Kind(Enum):
    """Each value completes the sentence "`x` is ..."."""

    VAR = "a `var`"
    LET = "a `let`"
    PARAMETER = "a parameter"
    CONST = "a constant"
    FUNCTION = "a function"
    CLASS = "a class"
    ENUM = "an enum"
    IMPORT = "an import"
    TYPE = "imported only as a type"


ASSIGNABLE = (Kind.VAR, Kind.LET, Kind.PARAMETER)
_KEYWORDS = {"var": Kind.VAR, "let": Kind.LET}
_DEFAULTS = kinds("assignment_pattern object_assignment_pattern required_parameter optional_parameter")
_CASES = kinds("switch_case switch_default")


def kind_of(declaration: Ancestry) -> Kind:
    """Return what the name that a declaration introduces stands for."""
    importer = up_to(declaration, kinds("import_statement"))
    if importer:
        is_type = has_keyword(importer[0], "type") or has_keyword(declaration[1], "type")
        return Kind.TYPE if is_type else Kind.IMPORT
    target, owner, statement = [*whole_target(declaration), declaration[-1]][:3]
    if owner.type == "variable_declarator":
        return _KEYWORDS.get(statement.children[0].type, Kind.CONST)
    if owner.type == "for_in_statement":
        keywords = fields(owner, "kind")
        return _KEYWORDS.get(keywords[0].type, Kind.CONST) if keywords else Kind.VAR
    if owner.type in CLASSES:
        return Kind.CLASS
    if owner.type == "enum_declaration":
        return Kind.ENUM
    if owner.type in FUNCTIONS and target == field(owner, "name"):
        return Kind.FUNCTION
    return Kind.PARAMETER


def is_initialized(declaration: Ancestry, kind: Kind, offset: int) -> bool:
    """Return whether the declaring function is past a name's temporal dead zone when it comes to an offset."""
    if kind in (Kind.VAR, Kind.FUNCTION, Kind.IMPORT):
        return True
    target, owner = whole_target(declaration)[:2]
    case = case_of(declaration)
    if case and not holds(case, offset) and offset < declaration[declaration.index(case) + 1].end_byte:
        return False  # the `switch` may jump past the declaration
    if kind is Kind.PARAMETER or holds(target, offset):
        # Each element of a pattern is ready once its default has been worked out.
        pattern = declaration[: declaration.index(owner) + 1]
        elements = [declaration[0], *(node for node in pattern if node.type in _DEFAULTS)]
        return offset >= elements[-1].end_byte
    if owner.type == "for_in_statement":
        return holds(field(owner, "body"), offset)
    return offset >= owner.end_byte


def case_of(declaration: Ancestry) -> Node | None:
    """Return the `case` that holds a declaration with no block around it."""
    for node in whole_target(declaration)[1:4]:
        if node.type in _CASES:
            return node
        if node.type not in ("variable_declarator", "lexical_declaration", "class_declaration", "enum_declaration"):
            break
    return None
