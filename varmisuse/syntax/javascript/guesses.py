"""What to try at an error in JavaScript, TypeScript or Flow.

This knows which words may be names, and where code holds no read: in types, text, imports and exports. It guesses
freely, because the tree that follows a patch has to confirm that it landed in such a place.
"""

import re
from collections.abc import Iterator

from varmisuse.syntax.javascript import landings
from varmisuse.syntax.javascript.type_shapes import PRIMITIVES, SOFT_KEYWORDS, could_be_type
from varmisuse.syntax.lexicon import Lexicon
from varmisuse.syntax.mending.brackets import Layout, Word, spans_around, unclosed_angles
from varmisuse.syntax.mending.patches import Patch, Span

_LEVELS_OF_BRACKETS = 4
_MOST_BRACKETS = 8  # for one error
_LONGEST_IMPORT = 200  # tokens, before an error in it

_MODIFIERS = frozenset("abstract accessor declare defer opaque override readonly static type typeof".split())
_MARKS_IN_TYPES = frozenset(("?", "+", "-", "*", "...", "asserts"))
_OPERAND = re.compile(rb"[ \t]+(?!(?:as|in|instanceof|is|of|satisfies)\b)[a-zA-Z_$]")  # which cannot follow a name
_AFTER_MODIFIER = re.compile(rb"[ \t]+[\w$#*{\[]")
_IMPORT_OR_EXPORT = re.compile(
    rb"""(?:import|export) (?:\ +(?:type|typeof|defer|source)\b)? \s*+ (?:[\w$]+\s*,\s*)?
         (?: (?P<names>\{[^{}();=]*+\}) | \*(?:\s*as\s+\S+)? | [\w$]+\ )
         \s*+ from \s*+ (?:"[^"\n]*"|'[^'\n]*')
         (?:[ \t]*+ (?:with|assert) \s*+ \{[^{}();=]*+\})?
       | export (?=\s+import\b)""",
    re.VERBOSE,
)
# Nothing in it can end the text that it stands in, or start code.
_ONLY_TEXT = re.compile(rb"""(?:\\.|[^{}<"'`$\\\n])+""")


class Guesser:
    """Proposes patches for the errors of one file."""

    def __init__(self, source: bytes, lexicon: Lexicon) -> None:
        self.source = source
        self.keywords = lexicon.keywords
        self.layout = Layout(source, lexicon)
        self.patches_by_brackets: dict[Span, list[Patch]] = {}

    def __call__(self, error: Span) -> Iterator[Patch]:
        words = self.layout.words_near(error)
        skipped = _ONLY_TEXT.match(self.source, *error)
        if skipped and skipped[0].startswith((b">", b"&", b"\\")) and not self.source.startswith(b"/>", error[0] - 1):
            yield Patch(error[0], b"_" * len(skipped[0]), landings.IS_TEXT)
        for word in words:
            yield from self._for_word(word)
        # The parser may have taken a comparison for the start of type arguments.
        for start in sorted({start for word in words for start in unclosed_angles(word, _LEVELS_OF_BRACKETS)}):
            yield Patch(start, b">", landings.is_comparison)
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
            yield Patch(start, blank, landings.IS_AMONG_MODIFIERS)
        if text in ("await", "yield"):
            yield Patch(start, b"_" * len(text), landings.is_name_outside_coroutine)
        elif (text in SOFT_KEYWORDS or text in PRIMITIVES) and not _OPERAND.match(self.source, start + len(text)):
            yield Patch(start, b"_" * len(text), landings.IS_NAME)
        elif text in self.keywords and self.source.startswith((b":", b"?:", b"."), start + len(text)):
            is_import = text == "import"  # as in `import.defer(...)`
            yield Patch(start, b"_" * len(text), landings.IS_NAME if is_import else landings.IS_KEY)
        elif text.startswith("in") and text not in self.keywords and not text.isalpha():
            yield Patch(start, b"_" * len(text), landings.IS_NAME)  # the scanner sees the operator in `in_stock`
        if text in _MARKS_IN_TYPES:
            yield Patch(start, blank, landings.IS_IN_TYPE)
        if text == "using":
            yield Patch(start, b"const", landings.IS_CONST)
            (previous,) = self.layout.words_before(start, 1) or [word]
            if previous.text == "await":
                yield Patch(previous.start, b"const".ljust(start + len(text) - previous.start), landings.IS_LOOP)

    def _for_brackets(self, start: int, end: int) -> Iterator[Patch]:
        """Empty a pair of brackets, or put a plain name in its place."""
        before = self.layout.words_before(start, 3)
        opener, closer = self.source[start : start + 1], self.source[end - 1 : end]
        emptied = opener + (b"_" if opener == b"<" else b" ") * (end - start - 2) + closer
        if any(word.text == "declare" for word in before):
            yield Patch(start, emptied, landings.IS_DECLARED)
        if not could_be_type(self.layout.words_within(start, end)):
            return
        if opener == b"<" and self.source.startswith((b"`", b"?.("), end):
            yield Patch(start, b" " * (end - start), landings.IS_IN_CALL)
        if before and before[-1].text == "import":
            start = before[-1].start
        else:
            yield Patch(start, emptied, landings.is_in_type_and_no_body)
        if opener != b"<":
            yield Patch(start, b"_" * (end - start), landings.is_in_type_and_no_body)

    def _for_import(self, error: Span) -> Iterator[Patch]:
        """Drop a whole statement that imports or exports from another module."""
        for word in reversed(self.layout.words_before(error[0] + 1, _LONGEST_IMPORT)):
            statement = _IMPORT_OR_EXPORT.match(self.source, word.start)
            if not statement:
                continue
            if could_be_type(self.layout.words_within(*statement.span("names"))):  # a list of names has that shape
                yield Patch(word.start, b";".ljust(len(statement[0])), landings.IS_STATEMENT)
            return
