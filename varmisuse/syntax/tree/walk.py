"""One depth-first pass over a syntax tree, steered by a language's table."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

import tree_sitter

from varmisuse.syntax.table import KEEP, Language, Mode, Opens, Rule, Shape
from varmisuse.syntax.tree.scopes import Scope

MOST_WORDS = 5
_PLAIN = Rule()
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_WORD_OR_COMMENT = re.compile(rb"(?:#|//)[^\n]*|/\*.*?\*/|([\w$\x80-\xff]+)", re.DOTALL)


class Strings(dict[str, int]):
    """Numbers each string on first sight. The empty string is 0."""

    def __init__(self) -> None:
        super().__init__({"": 0})

    def __missing__(self, text: str) -> int:
        self[text] = index = len(self)
        return index


@dataclass
class Outline:
    """A whole file, flattened."""

    strings: Strings

    # By node
    types: list[int] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)
    names: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # one past the last descendant
    depths: list[int] = field(default_factory=list)
    statements: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)

    # Every name that could be a variable, with its scope. Attributes, keys and strings have no mode.
    occurrences: dict[int, tuple[Scope, Mode | None]] = field(default_factory=dict)
    functions: dict[int, Scope] = field(default_factory=dict)
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)  # of functions, in bytes
    broken: set[int] = field(default_factory=set)  # functions, and the root, that hold a syntax error
    classes: set[int] = field(default_factory=set)
    calls: list[int] = field(default_factory=list)
    shorthands: set[int] = field(default_factory=set)  # offsets
    used_outside: set[int] = field(default_factory=set)  # names that code elsewhere uses


@cache
def _kinds(grammar: tree_sitter.Language, language: Language) -> dict[int, tuple[str, Rule]]:
    named = [kind for kind in range(grammar.node_kind_count) if grammar.node_kind_is_named(kind)]
    kinds = {kind: grammar.node_kind_for_id(kind) or "" for kind in named} | {0xFFFF: "ERROR"}
    return {kind: (name, language.rules.get(name, _PLAIN)) for kind, name in kinds.items()}


def _words(source: bytes, start: int, end: int, *, is_code: bool) -> str:
    """Reduce a label or a literal to text that quoting and layout do not change."""
    if end - start < 64 and (
        (text := source[start:end].decode(errors="replace")).isidentifier() or (len(text) < 3 and not is_code)
    ):
        return text
    if is_code:
        words = (match[1] for match in _WORD_OR_COMMENT.finditer(source, start, end) if match[1])
    else:
        words = (match[0] for match in _WORD.finditer(source, start, end))
    return b" ".join(islice(words, MOST_WORDS)).decode(errors="replace")[:80]


def walk(tree: tree_sitter.Tree, source: bytes, language: Language, strings: Strings) -> Outline:
    """Flatten a tree. This is the front end's hot loop, hence one function and plain locals."""
    out = Outline(strings)
    types, roles, names, parents, ends = out.types, out.roles, out.names, out.parents, out.ends
    depths, statements, offsets = out.depths, out.statements, out.offsets
    occurrences, rules = out.occurrences, language.rules
    kinds = _kinds(tree.language, language)
    read, name_shape, node_shape = Mode.READ, Shape.NAME, Shape.NODE
    transparent, label, dropped = Shape.TRANSPARENT, Shape.LABEL, Shape.DROPPED
    identifier = strings["identifier"]
    cursor = tree.walk()

    # The state of the syntax node whose children are being visited.
    rule, kind, scope, mode = _PLAIN, "", Scope(Opens.MODULE), read
    parent, statement, depth = 0, -1, 0  # a statement of -1 makes each child a statement of its own
    inherited_role, is_first = "", True
    stack = []

    while True:
        node = cursor.node
        assert node is not None
        known = kinds.get(node.kind_id)
        if known is None:
            if rule.operators and cursor.field_name and kind.count(" ") < 3:
                kind = f"{kind} {node.type}"
                types[parent] = strings[kind]
                rule = rules.get(kind, rule)
        elif known[1].shape is not dropped:
            own_kind, own = known
            if own.refine:
                own_kind = own.refine(node)
                own = rules[own_kind]
            field_name = cursor.field_name
            edge = (is_first and rule.first) or rule.edges.get(field_name or own_kind) or rule.rest or KEEP
            is_first = False
            own_mode, shape, outer, role = edge
            shape = shape or own.shape
            own_scope = (scope.parent or scope) if outer else scope
            index = len(types)

            if shape is label:
                if not names[parent]:
                    is_code = edge.shape is label
                    names[parent] = name = strings[_words(source, node.start_byte, node.end_byte, is_code=is_code)]
                    occurrences[parent] = (own_scope, own_mode)
                    if own_mode:
                        offsets[parent] = node.start_byte
                        own_scope.bind(name, own_mode, parent)
            elif shape is not dropped:
                own_mode = own_mode or (mode if rule.pattern else read)
                role = role or inherited_role or field_name or ""
                if shape is transparent and index:
                    if cursor.goto_first_child():
                        stack.append((rule, kind, scope, mode, parent, statement, depth, inherited_role))
                        rule, scope, mode, inherited_role, is_first = own, own_scope, own_mode, role, True
                        continue
                else:
                    start = node.start_byte
                    own_statement = index if statement < 0 else statement
                    roles.append(strings[role])
                    parents.append(parent)
                    ends.append(index + 1)
                    depths.append(depth)
                    statements.append(own_statement)
                    offsets.append(start)
                    if shape is name_shape:
                        types.append(identifier)
                    else:
                        own_kind = own.alias or own_kind
                        types.append(strings[own_kind])

                    if shape is node_shape:
                        names.append(0)
                        if cursor.goto_first_child():
                            stack.append((rule, kind, scope, mode, parent, statement, depth, inherited_role))
                            rule, kind, mode, inherited_role, is_first = own, own_kind, own_mode, "", True
                            scope = Scope(own.opens, own_scope) if own.opens else own_scope
                            parent, statement, depth = index, -1 if own.block else own_statement, depth + 1
                            if own.call:
                                out.calls.append(index)
                            elif own.is_class:
                                out.classes.add(index)
                            elif own.opens is Opens.FUNCTION or not index:
                                out.functions[index], out.spans[index] = scope, node.byte_range
                                if node.has_error:
                                    out.broken.add(index)
                            continue
                    elif shape is Shape.LITERAL:
                        names.append(strings[_words(source, start, node.end_byte, is_code=True)])
                    else:
                        name = strings[source[start : node.end_byte].decode(errors="replace")]
                        names.append(name)
                        if shape is Shape.SHORTHAND:
                            occurrences[index] = (own_scope, None)
                            index = _add_value_to_shorthand(out)
                        occurrences[index] = (own_scope, own_mode)
                        if own_mode is not read:
                            own_scope.bind(name, own_mode, index)

        while not cursor.goto_next_sibling():
            if not stack:
                return out
            cursor.goto_parent()
            ends[parent] = len(types)
            rule, kind, scope, mode, parent, statement, depth, inherited_role = stack.pop()
            is_first = False


def _add_value_to_shorthand(out: Outline) -> int:
    key = len(out.types) - 1
    out.shorthands.add(out.offsets[key])
    out.types.append(out.strings["identifier"])
    out.roles.append(out.strings["value"])
    out.parents.append(key)
    out.depths.append(out.depths[key] + 1)
    out.ends[key] = key + 2
    for column in (out.names, out.ends, out.statements, out.offsets):
        column.append(column[key])
    return key + 1
