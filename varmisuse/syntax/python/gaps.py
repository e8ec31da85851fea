"""Valid Python that the tree-sitter grammar rejects or misreads. The judge decides on whatever is left."""

import re
from collections.abc import Iterator

from varmisuse.syntax.lexicon import CLOSERS, LINE, NAME, OPENERS, scan
from varmisuse.syntax.mending.comments import joined_comments, run_of
from varmisuse.syntax.mending.patches import Patch, lands_on
from varmisuse.syntax.python.tokens import LEXICON
from varmisuse.syntax.table import Gaps

_COMMENT_RUN = run_of(rb"#[^\n]*+")
_TYPE_AND_BRACKET = re.compile(rb"type[ \t]*[(\[]")
_PADDED_FIELD = re.compile(rb"\{\w+:=")
_ESCAPE = re.compile(rb"(?<!\\)(?:\\\\)*+\\(?=[uUx]|N(?!\{[\w -]+\}))")
_BETWEEN_TOKENS = re.compile(r"(?:#[^\n]*|\\)?\n")
_IS_TEXT = lands_on("string_content")
_IS_FORMAT = lands_on("format_specifier")


def _precautions(source: bytes) -> Iterator[Patch]:
    yield from joined_comments(source, _COMMENT_RUN, b"#")
    # `type(x).a = b` would be read as a type alias.
    for match in _TYPE_AND_BRACKET.finditer(source):
        before = source[max(0, match.start() - 200) : match.start()].rstrip(b" \t\f")
        if not before or before.endswith((b"\n", b";", b":")):
            yield Patch(match.start(), b"T")
    # `f"{x:=10}"` would be read as an assignment.
    for match in _PADDED_FIELD.finditer(source):
        yield Patch(match.end() - 1, b">", _IS_FORMAT)


def _masks(source: bytes) -> Iterator[Patch]:
    text = source.decode("latin-1")  # a character for each byte, so the offsets count bytes
    tokens = list(scan(text, LEXICON))
    types = [token_type for token_type, _, _ in tokens]
    patches = []
    opened: list[int] = []  # indices of tokens
    for index, (token_type, word, start) in enumerate(tokens):
        following = types[index + 1] if index + 1 < len(types) else LINE
        if token_type in OPENERS:
            opened.append(index)
        elif token_type in CLOSERS and opened:
            opener = opened.pop()
            is_generic = opener >= 2 and tokens[opener - 2][1] in ("def", "class", "type") and types[opener - 1] is NAME
            if is_generic and token_type == "]" and not opened:
                patches.append(_blank(tokens[opener][2], start + 1))
        elif token_type is LINE and index:
            _, previous_word, previous_start = tokens[index - 1]
            gap = _BETWEEN_TOKENS.search(text, previous_start + len(previous_word), start + 1)
            if gap and opened:
                patches.append(_blank(*gap.span()))
            elif gap and gap[0].startswith("#") and types[index - 1] is LINE:
                patches.append(_blank(gap.start(), gap.end() - 1))
        elif word == "lazy" and following in ("import", "from"):
            patches.append(Patch(start, b"0  ;"))  # blanks would change the indentation
        elif word == "*" and text.startswith(("(", "["), start + 1) and not opened_call(index, types):
            patches.append(Patch(start, text[start + 1].encode() + b" "))
    if not opened:
        yield from patches
    for match in _ESCAPE.finditer(source):
        yield Patch(match.end() - 1, b"_", _IS_TEXT)


def opened_call(index, types):
    return index and types[index - 1] not in (LINE, ",", "=", "[", "return", "yield", "in")


def _blank(start: int, end: int) -> Patch:
    return Patch(start, b" " * (end - start))


GAPS = Gaps(_precautions, _masks)


def logical_line_end(source: bytes, start: int) -> int:
    """Return the offset after the next line break that no bracket, string or backslash holds open."""
    depth = 0
    for token_type, _, offset in scan(source.decode("latin-1"), LEXICON, start):
        depth += (token_type in OPENERS) - (token_type in CLOSERS)
        if token_type is LINE and depth <= 0 and source[offset - 1 : offset] != b"\\":
            return offset + 1
    return len(source)
