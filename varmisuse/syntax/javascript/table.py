"""JavaScript with JSX, and TypeScript. One table serves their three grammars."""

from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from varmisuse.syntax.javascript import gaps, tokens
from varmisuse.syntax.javascript.builtin_names import BUILTINS
from varmisuse.syntax.table import (
    ASSIGN,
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

_SIGNATURE = {"parameters": PARAMETER, "parameter": Edge(Mode.PARAMETER, role="parameters")}


def _import_specifier(node: Node) -> str:
    return "aliased_import" if node.child_by_field_name("alias") else "import_specifier"


def _loop(left: Edge) -> Treatment:
    return Treatment(edges={"left": left}, opens=Opens.BLOCK, operators=True)


_TREATMENTS = {
    "identifier": Treatment(Shape.NAME),
    "shorthand_property_identifier": Treatment(Shape.SHORTHAND, alias="pair"),
    "shorthand_property_identifier_pattern": Treatment(Shape.SHORTHAND, alias="pair_pattern"),
    **each("number regex type_annotation", Treatment(Shape.LITERAL)),
    **each(
        "property_identifier private_property_identifier string_fragment jsx_namespace_name",
        Treatment(Shape.LABEL),
    ),
    **each(
        """comment html_comment hash_bang_line empty_statement escape_sequence statement_identifier optional_chain
        jsx_text html_character_reference jsx_closing_element export_clause namespace_export import_attribute
        type_arguments type_parameters type_predicate_annotation asserts_annotation accessibility_modifier
        override_modifier implements_clause interface_declaration type_alias_declaration ambient_declaration
        function_signature method_signature abstract_method_signature index_signature import_alias""",
        Treatment(Shape.DROPPED),
    ),
    **each(
        """expression_statement parenthesized_expression arguments formal_parameters template_substitution
        jsx_expression non_null_expression type_assertion class_heritage import_clause named_imports
        namespace_import import_require_clause export_statement labeled_statement""",
        Treatment(Shape.TRANSPARENT, pattern=True),
    ),
    **each("as_expression satisfies_expression", Treatment(Shape.TRANSPARENT, first=KEEP, rest=DROP, pattern=True)),
    **each("program class_body switch_case switch_default", Treatment(block=True)),
    **each(
        "binary_expression unary_expression update_expression augmented_assignment_expression",
        Treatment(operators=True),
    ),
    **each("call_expression new_expression", Treatment(call=True)),
    # A tag cannot be repaired without its closing twin, so it is a name and no read.
    **each("jsx_opening_element jsx_self_closing_element", Treatment(edges={"name": LABEL})),
    **each("field_definition public_field_definition", Treatment(alias="field_definition")),
    # Scopes
    **each(
        "function_declaration generator_function_declaration",
        Treatment(edges={**_SIGNATURE, "name": DECLARES_PARENT}, opens=Opens.FUNCTION),
    ),
    **each(
        "function_expression generator_function",
        Treatment(edges={**_SIGNATURE, "name": Edge(Mode.DEFINITION, Shape.LABEL)}, opens=Opens.FUNCTION),
    ),
    "arrow_function": Treatment(edges=_SIGNATURE, opens=Opens.FUNCTION),
    "method_definition": Treatment(edges={**_SIGNATURE, "name": Edge(outer=True)}, opens=Opens.FUNCTION),
    "class_static_block": Treatment(opens=Opens.FUNCTION),
    **each("internal_module module", Treatment(edges={"name": LABEL}, opens=Opens.FUNCTION)),
    **each(
        "class_declaration abstract_class_declaration enum_declaration",
        Treatment(edges={"name": Edge(Mode.DEFINITION, Shape.LABEL)}, is_class=True),
    ),
    "class": Treatment(edges={"name": Edge(Mode.DEFINITION, Shape.LABEL)}, opens=Opens.BLOCK, is_class=True),
    "statement_block": Treatment(opens=Opens.BLOCK, block=True),
    **each("for_statement switch_body", Treatment(opens=Opens.BLOCK)),
    "catch_clause": Treatment(edges={"parameter": LOCAL}, opens=Opens.BLOCK),
    "for_in_statement": _loop(ASSIGN),
    "for_in_statement var": _loop(HOISTED),
    **{f"for_in_statement {kind}": _loop(LOCAL) for kind in ("let", "const", "using", "await")},
    # Bindings
    "variable_declaration": Treatment(Shape.TRANSPARENT, rest=HOISTED),
    **each("lexical_declaration using_declaration", Treatment(Shape.TRANSPARENT, rest=LOCAL)),
    "variable_declarator": Treatment(edges={"value": READ}, pattern=True),
    "assignment_expression": Treatment(edges={"left": ASSIGN}),
    **each(
        "required_parameter optional_parameter",
        Treatment(
            Shape.TRANSPARENT,
            {"value": Edge(Mode.READ, role="right"), "type": Edge(role="type"), "decorator": DROP},
            pattern=True,
        ),
    ),
    **each("assignment_pattern object_assignment_pattern", Treatment(edges={"right": READ}, pattern=True)),
    **each("object_pattern array_pattern pair_pattern rest_pattern", Treatment(pattern=True)),
    "import_statement": Treatment(rest=DEFINITION),
    "import_specifier": Treatment(Shape.TRANSPARENT, pattern=True, refine=_import_specifier),
    "aliased_import": Treatment(edges={"name": LABEL}, pattern=True),
}

JAVASCRIPT = Language(
    name="JavaScript",
    family="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    interpreters=r"node(js)?|bun|zx",
    # The TSX grammar also reads Flow annotations.
    grammars=(tree_sitter_javascript.language, tree_sitter_typescript.language_tsx),
    treatments=_TREATMENTS,
    lexicon=tokens.WITH_JSX,
    encoding=lambda _: "utf-8-sig",
    constructor="constructor",
    builtins=BUILTINS,
    gaps=gaps.GAPS,
    function_header=(
        rb"^(?P<indent>[ \t]*)(?:export +(?:default +)?)?"
        rb"(?:(?:async +)?function\b[ *]*|const +(?=[\w$]+ *= *(?:async *)?\())(?P<name>[\w$\x80-\xff]*)"
    ),
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="TypeScript",
    suffixes=(".ts", ".mts", ".cts"),
    interpreters=r"ts-node|tsx|deno",
    grammars=(tree_sitter_typescript.language_typescript, tree_sitter_typescript.language_tsx),
    lexicon=tokens.WITHOUT_JSX,
)
TSX = replace(
    TYPESCRIPT,
    name="TSX",
    suffixes=(".tsx",),
    grammars=(tree_sitter_typescript.language_tsx,),
    lexicon=tokens.WITH_JSX,
)
