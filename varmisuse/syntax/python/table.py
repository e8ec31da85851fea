"""Python, versions 2 and 3."""

from tokenize import detect_encoding

import tree_sitter_python
from tree_sitter import Node

from varmisuse.syntax.python import gaps, judge, tokens
from varmisuse.syntax.python.builtin_names import BUILTINS
from varmisuse.syntax.table import (
    DECLARES_PARENT,
    DEFINITION,
    DROP,
    HOISTED,
    KEEP,
    LABEL,
    LOCAL,
    PARAMETER,
    READ,
    Edge,
    Language,
    Mode,
    Opens,
    Shape,
    Treatment,
    each,
)

_OUTER_READ = Edge(Mode.READ, outer=True)


def _encoding(data: bytes) -> str:
    first_lines = iter(data.splitlines(keepends=True)[:2])
    encoding, _ = detect_encoding(lambda: next(first_lines))
    return encoding


def _dotted_name(node: Node) -> str:
    """`case a.b` reads `a`, while `case a` and `import a.b` bind it."""
    is_value = node.named_child_count > 1 and node.parent and node.parent.type != "import_statement"
    return "dotted_value" if is_value else "dotted_name"


def _for_in_clause(node: Node) -> str:
    """A comprehension's first iterable is evaluated outside it."""
    earlier = node.prev_named_sibling
    while earlier and earlier.type != node.type:
        earlier = earlier.prev_named_sibling
    return "for_in_clause" if earlier else "first_for_clause"


def _except_clause(node: Node) -> str:
    """`except A, b` binds `b` in Python 2 and lists two classes in 3.14. Only the spelling tells them apart."""
    values = node.children_by_field_name("value")
    if len(values) != 2:
        return "except_clause"
    second = values[1].text or b""
    return "except_comma" if second[:1].islower() else "except_clause"


def _string(node: Node) -> str:
    """A string that stands alone is dropped as prose, unless it has a field, which reads."""
    count = node.child_count  # its quotes, and between them text and fields in turn
    middle = node.child(1) if count == 3 else None
    has_field = count > 3 or (middle is not None and middle.type == "interpolation")
    return "string_with_field" if has_field else "string"


_TREATMENTS = {
    "identifier": Treatment(Shape.NAME),
    **each("integer float", Treatment(Shape.LITERAL, alias="number")),
    "type": Treatment(Shape.LITERAL),
    "string": Treatment(refine=_string),
    "string_with_field": Treatment(alias="string"),
    "string_content": Treatment(Shape.LABEL),
    **each(
        "comment line_continuation string_start string_end type_conversion type_parameter future_import_statement",
        Treatment(Shape.DROPPED),
    ),
    **each(
        """parenthesized_expression argument_list with_clause with_item interpolation format_specifier
        format_expression decorated_definition parameters lambda_parameters as_pattern_target case_pattern""",
        Treatment(Shape.TRANSPARENT, pattern=True),
    ),
    "expression_statement": Treatment(Shape.TRANSPARENT, {"string": DROP}),
    **each("module block", Treatment(block=True)),
    **each("binary_operator boolean_operator comparison_operator unary_operator", Treatment(operators=True)),
    "call": Treatment(call=True),
    "attribute": Treatment(edges={"attribute": LABEL}),
    "keyword_argument": Treatment(edges={"name": LABEL}),
    # Scopes
    "function_definition": Treatment(edges={"name": DECLARES_PARENT, "parameters": PARAMETER}, opens=Opens.FUNCTION),
    "lambda": Treatment(edges={"parameters": PARAMETER}, opens=Opens.FUNCTION),
    "class_definition": Treatment(
        edges={"name": DECLARES_PARENT, "superclasses": _OUTER_READ}, opens=Opens.CLASS, is_class=True
    ),
    **each(
        "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        Treatment(opens=Opens.BLOCK),
    ),
    "global_statement": Treatment(rest=Edge(Mode.GLOBAL)),
    "nonlocal_statement": Treatment(rest=Edge(Mode.NONLOCAL)),
    # Bindings
    "typed_parameter": Treatment(Shape.TRANSPARENT, {"type": Edge(role="type")}, pattern=True),
    **each(
        "default_parameter typed_default_parameter",
        Treatment(edges={"value": _OUTER_READ}, alias="default_parameter", pattern=True),
    ),
    **each("assignment for_statement", Treatment(edges={"left": LOCAL})),
    "augmented_assignment": Treatment(edges={"left": LOCAL}, operators=True),
    "for_in_clause": Treatment(edges={"left": LOCAL}, refine=_for_in_clause),
    "first_for_clause": Treatment(edges={"left": LOCAL, "right": _OUTER_READ}, alias="for_in_clause"),
    "named_expression": Treatment(edges={"name": HOISTED}),
    "as_pattern": Treatment(edges={"alias": LOCAL}, pattern=True),
    "except_clause": Treatment(refine=_except_clause),
    "except_comma": Treatment(edges={"value": LOCAL}, first=READ),
    "delete_statement": Treatment(rest=LOCAL),
    **each("tuple expression_list pattern_list tuple_pattern", Treatment(alias="tuple", pattern=True)),
    **each("list list_pattern list_splat list_splat_pattern dictionary_splat_pattern", Treatment(pattern=True)),
    "import_statement": Treatment(rest=DEFINITION),
    "import_from_statement": Treatment(edges={"module_name": LABEL}, rest=DEFINITION),
    "aliased_import": Treatment(edges={"name": LABEL}, pattern=True),
    "dotted_name": Treatment(Shape.TRANSPARENT, first=KEEP, rest=DROP, pattern=True, refine=_dotted_name),
    "dotted_value": Treatment(first=READ, rest=LABEL, alias="attribute"),
    "case_clause": Treatment(edges={"case_pattern": LOCAL}),
    "class_pattern": Treatment(first=READ, pattern=True),
    "keyword_pattern": Treatment(first=LABEL, pattern=True),
    **each("union_pattern dict_pattern splat_pattern", Treatment(pattern=True)),
}

PYTHON = Language(
    name="Python",
    family="python",
    suffixes=(".py", ".pyw"),
    interpreters=r"python[\d.]*|pypy[\d.]*|uv",
    grammars=(tree_sitter_python.language,),
    treatments=_TREATMENTS,
    lexicon=tokens.LEXICON,
    encoding=_encoding,
    constructor="__init__",
    builtins=BUILTINS,
    receivers=("self", "cls"),
    gaps=gaps.GAPS,
    is_valid=judge.interpreter_accepts,
    judge=judge.libcst_accepts,
    confirm_reads=judge.confirm_reads,
    function_header=rb"^(?P<indent>[ \t]*)(?:async +)?def +(?P<name>[\w\x80-\xff]+)",
)
