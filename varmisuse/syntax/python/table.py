"""Python, versions 2 and 3."""

from tokenize import detect_encoding

import tree_sitter_python
from tree_sitter import Node

from varmisuse.syntax.python import gaps, judge, tokens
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
    Rule,
    Shape,
    each,
)

_OUTER_READ = Edge(Mode.READ, outer=True)


def _encoding(data: bytes) -> str:
    return detect_encoding(iter(data.splitlines(keepends=True)[:2]).__next__)[0]


def _dotted_name(node: Node) -> str:
    """`case a.b` reads `a`, while `case a` and `import a.b` bind it."""
    is_value = node.named_child_count > 1 and node.parent and node.parent.type != "import_statement"
    return "dotted_value" if is_value else "dotted_name"


def _for_in_clause(node: Node) -> str:
    """A comprehension's first iterable is evaluated outside it."""
    siblings = node.parent.named_children if node.parent else [node]
    return "first_for_clause" if node == next(s for s in siblings if s.type == node.type) else "for_in_clause"


def _except_clause(node: Node) -> str:
    """`except A, b` binds `b` in Python 2 and lists two classes in 3.14. Only the spelling tells them apart."""
    values = node.children_by_field_name("value")
    return "except_comma" if len(values) == 2 and (values[1].text or b"")[:1].islower() else "except_clause"


_RULES = {
    "identifier": Rule(Shape.NAME),
    **each("integer float", Rule(Shape.LITERAL, alias="number")),
    "type": Rule(Shape.LITERAL),
    "string_content": Rule(Shape.LABEL),
    **each(
        "comment line_continuation string_start string_end type_conversion type_parameter future_import_statement",
        Rule(Shape.DROPPED),
    ),
    **each(
        """parenthesized_expression argument_list with_clause with_item interpolation format_specifier
        format_expression decorated_definition parameters lambda_parameters as_pattern_target case_pattern""",
        Rule(Shape.TRANSPARENT, pattern=True),
    ),
    "expression_statement": Rule(Shape.TRANSPARENT, {"string": DROP}),
    **each("module block", Rule(block=True)),
    **each("binary_operator boolean_operator comparison_operator unary_operator", Rule(operators=True)),
    "call": Rule(call=True),
    "attribute": Rule(edges={"attribute": LABEL}),
    "keyword_argument": Rule(edges={"name": LABEL}),
    # Scopes
    "function_definition": Rule(edges={"name": DECLARES_PARENT, "parameters": PARAMETER}, opens=Opens.FUNCTION),
    "lambda": Rule(edges={"parameters": PARAMETER}, opens=Opens.FUNCTION),
    "class_definition": Rule(
        edges={"name": DECLARES_PARENT, "superclasses": _OUTER_READ}, opens=Opens.CLASS, is_class=True
    ),
    **each(
        "list_comprehension set_comprehension dictionary_comprehension generator_expression", Rule(opens=Opens.BLOCK)
    ),
    "global_statement": Rule(rest=Edge(Mode.GLOBAL)),
    "nonlocal_statement": Rule(rest=Edge(Mode.NONLOCAL)),
    # Bindings
    "typed_parameter": Rule(Shape.TRANSPARENT, {"type": Edge(role="type")}, pattern=True),
    **each(
        "default_parameter typed_default_parameter",
        Rule(edges={"value": _OUTER_READ}, alias="default_parameter", pattern=True),
    ),
    **each("assignment for_statement", Rule(edges={"left": LOCAL})),
    "augmented_assignment": Rule(edges={"left": LOCAL}, operators=True),
    "for_in_clause": Rule(edges={"left": LOCAL}, refine=_for_in_clause),
    "first_for_clause": Rule(edges={"left": LOCAL, "right": _OUTER_READ}, alias="for_in_clause"),
    "named_expression": Rule(edges={"name": HOISTED}),
    "as_pattern": Rule(edges={"alias": LOCAL}, pattern=True),
    "except_clause": Rule(refine=_except_clause),
    "except_comma": Rule(edges={"value": LOCAL}, first=READ),
    "delete_statement": Rule(rest=LOCAL),
    **each("tuple expression_list pattern_list tuple_pattern", Rule(alias="tuple", pattern=True)),
    **each("list list_pattern list_splat list_splat_pattern dictionary_splat_pattern", Rule(pattern=True)),
    "import_statement": Rule(rest=DEFINITION),
    "import_from_statement": Rule(edges={"module_name": LABEL}, rest=DEFINITION),
    "aliased_import": Rule(edges={"name": LABEL}, pattern=True),
    "dotted_name": Rule(Shape.TRANSPARENT, first=KEEP, rest=DROP, pattern=True, refine=_dotted_name),
    "dotted_value": Rule(first=READ, rest=LABEL, alias="attribute"),
    "case_clause": Rule(edges={"case_pattern": LOCAL}),
    "class_pattern": Rule(first=READ, pattern=True),
    "keyword_pattern": Rule(first=LABEL, pattern=True),
    **each("union_pattern dict_pattern splat_pattern", Rule(pattern=True)),
}

PYTHON = Language(
    name="Python",
    family="python",
    suffixes=(".py", ".pyw"),
    interpreters=r"python[\d.]*|pypy[\d.]*|uv",
    grammars=(tree_sitter_python.language,),
    rules=_RULES,
    lexicon=tokens.LEXICON,
    encoding=_encoding,
    constructor="__init__",
    receivers=("self", "cls"),
    gaps=gaps.GAPS,
    is_valid=judge.interpreter_accepts,
    judge=judge.libcst_accepts,
    confirm_reads=judge.confirm_reads,
    function_header=rb"^(?P<indent>[ \t]*)(?:async +)?def +(?P<name>[\w\x80-\xff]+)",
)
