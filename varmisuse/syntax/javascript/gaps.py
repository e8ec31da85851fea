"""Valid JavaScript, TypeScript and Flow that the tree-sitter grammars reject.

Nothing here knows a particular gap. It knows where code holds no read (types, text, imports and exports) and which
words may be names. The tree that follows a patch has to confirm that it landed in such a place.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from varmisuse.syntax.javascript.type_shapes import PRIMITIVES, SOFT_KEYWORDS, could_be_type
from varmisuse.syntax.lexicon import Lexicon
from varmisuse.syntax.mending.brackets import Layout, Word, spans_around
from varmisuse.syntax.mending.comments import joined_comments, run_of
from varmisuse.syntax.mending.patches import Patch, Span, lands_on, lands_within
from varmisuse.syntax.table import Gaps

_LEVELS_OF_BRACKETS = 4
_MOST_BRACKETS = 8  # for one error
_LONGEST_IMPORT = 200  # tokens, before an error in it

_COMMENT_RUN = run_of(rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
# What the grammars take for the start of an entity or an escape, and reject if it is none.
_ENTITY_OR_ESCAPE = re.compile(
    rb"(?P<entity>&+) | (?<!\\)(?:\\\\)*+ (?P<escape>\\) (?=u(?![\da-fA-F]{4}|\{[\da-fA-F]+\}) | x(?![\da-fA-F]{2}))",
    re.VERBOSE,
)
_QUESTION_AND_FRACTION = re.compile(rb"\?\.\d")

_MODIFIERS = frozenset("abstract accessor declare defer opaque override readonly static type typeof".split())
_MARKS_IN_TYPES = frozenset(("?", "+", "-", "*", "...", "asserts"))
_AFTER_MODIFIER = re.compile(rb"[ \t]+[\w$#*{\[]")
_IMPORT_OR_EXPORT = re.compile(
    rb"""(?:import|export) (?:\ +(?:type|typeof|defer|source)\b)? \s*+ (?:[\w$]+\s*,\s*)?
         (?: \{[^{}();=]*+\} | \*(?:\s*as\s+\S+)? | [\w$]+\ )
         \s*+ from \s*+ (?:"[^"\n]*"|'[^'\n]*')
         (?:[ \t]*+ (?:with|assert) \s*+ \{[^{}();=]*+\})?
       | export (?=\s+import\b)""",
    re.VERBOSE,
)
# Nothing in it can end the text that it stands in, or start code.
_ONLY_TEXT = re.compile(rb"""(?:\\.|[^{}<"'`$\\\n])+""")

_FUNCTIONS = frozenset(
    """arrow_function function_declaration function_expression generator_function generator_function_declaration
    method_definition""".split()
)
_IS_TEXT = lands_on("jsx_text string_fragment")
_IS_NAME = lands_on(
    """identifier property_identifier type_identifier statement_identifier shorthand_property_identifier
    shorthand_property_identifier_pattern"""
)
_IS_KEY = lands_on("property_identifier")
_IS_AMONG_MODIFIERS = lands_on(
    """class_body public_field_definition field_definition method_definition method_signature abstract_method_signature
    index_signature import_statement import_specifier named_imports export_statement export_clause"""
)
_IS_CONST = lands_on("const")
_IS_LOOP = lands_on("for_in_statement lexical_declaration")
_IS_STATEMENT = lands_on("program statement_block")
_IS_DECLARED = lands_within("ambient_declaration")
_IS_IN_TYPE = lands_within(
    """type_annotation type_arguments type_parameters type_alias_declaration interface_declaration ambient_declaration
    type_predicate_annotation asserts_annotation implements_clause type_identifier nested_type_identifier object_type
    tuple_type function_type constructor_type parenthesized_type type_query named_imports export_clause"""
)


def _precautions(source: bytes) -> Iterator[Patch]:
    return joined_comments(source, _COMMENT_RUN, b"/*", b"*/")


def _masks(source: bytes) -> Iterator[Patch]:
    """`|` is grammatical wherever `&` is, so trying it everywhere does not disturb the parser."""
    for match in _ENTITY_OR_ESCAPE.finditer(source):
        if match["entity"]:
            yield Patch(match.start(), b"|" * len(match[0]), _IS_TEXT)
        else:
            yield Patch(match.start("escape"), b"_", _IS_TEXT)
    for match in _QUESTION_AND_FRACTION.finditer(source):
        yield Patch(match.start(), b"? ")


class _Guesser:
    """Proposes patches for the errors of one file."""

    def __init__(self, source: bytes, lexicon: Lexicon) -> None:
        self.source = source
        self.keywords = lexicon.keywords
        self.layout = Layout(source, lexicon)
        self.patches_by_brackets: dict[Span, list[Patch]] = {}

    def __call__(self, error: Span) -> Iterator[Patch]:
        words = self.layout.words_near(error)
        skipped = _ONLY_TEXT.match(self.source, *error)
        if skipped and skipped[0].startswith((b">", b"\\")) and not self.source.startswith(b"/>", error[0] - 1):
            yield Patch(error[0], b"_" * len(skipped[0]), _IS_TEXT)
        for word in words:
            yield from self._for_word(word)
        brackets = {span for word in words for span in spans_around(word, _LEVELS_OF_BRACKETS)}
        for span in sorted(brackets, key=lambda span: (span[1] - span[0], span))[:_MOST_BRACKETS]:
            if span not in self.patches_by_brackets:
                self.patches_by_brackets[span] = list(self._for_brackets(*span))
            yield from self.patches_by_brackets[span]
        yield from self._for_import(error)

    def _for_word(self, word: Word) -> Iterator[Patch]:
        """Make a keyword a plain name, or drop a modifier."""
        text, start = word.text, word.start
        blank = b" " * len(text)
        if text in _MODIFIERS and _AFTER_MODIFIER.match(self.source, start + len(text)):
            yield Patch(start, blank, _IS_AMONG_MODIFIERS)
        if text in ("await", "yield"):
            yield Patch(start, b"_" * len(text), _is_name_outside_coroutine)
        elif text in SOFT_KEYWORDS or text in PRIMITIVES:
            yield Patch(start, b"_" * len(text), _IS_NAME)
        elif text in self.keywords and self.source.startswith((b":", b"?:", b"."), start + len(text)):
            is_import = text == "import"  # as in `import.defer(...)`
            yield Patch(start, b"_" * len(text), _IS_NAME if is_import else _IS_KEY)
        elif text.startswith("in") and text not in self.keywords and not text.isalpha():
            yield Patch(start, b"_" * len(text), _IS_NAME)  # the scanner sees the operator in `in_stock`
        if text in _MARKS_IN_TYPES:
            yield Patch(start, blank, _IS_IN_TYPE)
        if text == "using":
            yield Patch(start, b"const", _IS_CONST)
            (previous,) = self.layout.words_before(start, 1) or [word]
            if previous.text == "await":
                yield Patch(previous.start, b"const".ljust(start + len(text) - previous.start), _IS_LOOP)

    def _for_brackets(self, start: int, end: int) -> Iterator[Patch]:
        """Empty a pair of brackets, or put a plain name in its place."""
        before = self.layout.words_before(start, 3)
        opener, closer = self.source[start : start + 1], self.source[end - 1 : end]
        emptied = opener + (b"_" if opener == b"<" else b" ") * (end - start - 2) + closer
        if any(word.text == "declare" for word in before):
            yield Patch(start, emptied, _IS_DECLARED)
        if not could_be_type(self.layout.words_within(start, end)):
            return
        if opener == b"<" and self.source.startswith((b"`", b"?.("), end):
            yield Patch(start, b" " * (end - start), lands_on("call_expression"))
        if before and before[-1].text == "import":
            start = before[-1].start
        else:
            yield Patch(start, emptied, _is_in_type_and_no_body)
        if opener != b"<":
            yield Patch(start, b"_" * (end - start), _is_in_type_and_no_body)

    def _for_import(self, error: Span) -> Iterator[Patch]:
        """Drop a whole statement that imports or exports from another module."""
        for word in reversed(self.layout.words_before(error[0] + 1, _LONGEST_IMPORT)):
            statement = _IMPORT_OR_EXPORT.match(self.source, word.start)
            if statement:
                yield Patch(word.start, b";".ljust(len(statement[0])), _IS_STATEMENT)
                return


def _is_in_type_and_no_body(nodes: Sequence[Node]) -> bool:
    """In `function f(): { ... }`, which lacks its type, the parser takes the body for one."""
    last_kinds = " ".join(node.type for node in nodes[-5:])
    may_be_body = "function_signature type_annotation" in last_kinds
    may_be_body |= "class_body method_signature type_annotation" in last_kinds
    return _IS_DECLARED(nodes) if may_be_body else _IS_IN_TYPE(nodes)


def _is_name_outside_coroutine(nodes: Sequence[Node]) -> bool:
    """`await` and `yield` are names only where they cannot be operators."""
    is_in_coroutine = any(
        child.type in ("async", "*") for node in nodes if node.type in _FUNCTIONS for child in node.children
    )
    return _IS_NAME(nodes) and not is_in_coroutine


GAPS = Gaps(_precautions, _masks, _Guesser)
