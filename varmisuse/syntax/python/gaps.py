"""Valid Python that the tree-sitter grammar rejects or misreads. The judge decides on whatever is left."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from varmisuse.syntax.lexicon import CLOSERS, LINE, NAME, OPENERS, scan
from varmisuse.syntax.mending.comments import joined_comments, run_of
from varmisuse.syntax.mending.patches import Patch, lands_on
from varmisuse.syntax.python.tokens import LEXICON
from varmisuse.syntax.table import Gaps

_COMMENT_RUN = run_of(rb"#[^\n]*+")
_CONTINUATIONS = re.compile(rb"\\\n[ \t]*+\\\n((?:[ \t]*+\\\n)++)")
_TYPE_AND_BRACKET = re.compile(rb"type[ \t]*[(\[]")
_PADDED_FIELD = re.compile(rb"\{\w+:=")
_ESCAPE = re.compile(rb"(?<!\\)(?:\\\\)*+\\(?=[uUx]|N(?!\{[\w -]+\}))")
_BEFORE_AN_ITEM = frozenset((",", "=", "[", "return", "yield", "in"))
_LINE_END = re.compile(r"(?:#[^\n]*|\\)?\n")
_IS_TEXT = lands_on("string_content")
_IS_FORMAT = lands_on("format_specifier")


class _Token(NamedTuple):
    type: str
    text: str
    start: int


def _precautions(source: bytes) -> Iterator[Patch]:
    yield from joined_comments(source, _COMMENT_RUN, b"#")
    # Lines that hold only a backslash are as slow as comments.
    for match in _CONTINUATIONS.finditer(source):
        yield _blank(*match.span(1))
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
    tokens = [_Token(*token) for token in scan(text, LEXICON)]
    openers = sum(token.type in OPENERS for token in tokens)
    closers = sum(token.type in CLOSERS for token in tokens)
    if openers <= closers:  # or else all the rest of the file would become one line
        yield from _plain_layout(text, tokens)
        yield from _older_syntax(tokens)
    for match in _ESCAPE.finditer(source):
        yield Patch(match.end() - 1, b"_", _IS_TEXT)


def _plain_layout(text: str, tokens: list[_Token]) -> Iterator[Patch]:
    """Blank the line breaks within brackets, and comments after a decorator. Their indentation can end a block."""
    depth = 0
    previous_end = 0
    line_start = LINE  # the type of the first token of the last logical line
    is_line_over = True
    for token in tokens:
        if is_line_over and token.type is not LINE:
            line_start = token.type
        is_line_over = token.type is LINE and not depth
        if token.type in OPENERS:
            depth += 1
        elif token.type in CLOSERS:
            depth = max(depth - 1, 0)
        elif token.type is LINE:
            line_end = _LINE_END.search(text, previous_end, token.start + 1)
            if line_end and depth:
                yield _blank(*line_end.span())
            elif line_end and line_end[0].startswith("#") and line_start == "@":
                yield _blank(line_end.start(), token.start)
        previous_end = token.start + len(token.text)


def _older_syntax(tokens: list[_Token]) -> Iterator[Patch]:
    """Blank type parameters, `lazy`, and the star of an unpacked bracket or string outside a call."""
    opened: list[int] = []  # indices of tokens
    for index, token in enumerate(tokens):
        previous = tokens[index - 1].type if index else LINE
        following = tokens[index + 1].text if index + 1 < len(tokens) else ""
        if token.type in OPENERS:
            opened.append(index)
        elif token.type in CLOSERS and opened:
            opener = opened.pop()
            if not opened and _opens_type_parameters(tokens, opener):
                yield _blank(tokens[opener].start, token.start + 1)
        elif token.text == "lazy" and following in ("import", "from") and previous in (LINE, ";", ":"):
            yield Patch(token.start, b"0  ;")  # blanks would change the indentation
        elif token.text == "*" and following.startswith(("(", "[", '"', "'")):
            is_in_call = bool(opened) and tokens[opened[-1]].type == "("
            starts_item = previous in _BEFORE_AN_ITEM or (previous is LINE and not opened)
            if starts_item and not is_in_call and tokens[index + 1].start == token.start + 1:
                # A blank in front could change the indentation.
                yield Patch(token.start, following.encode() + b" " if following in OPENERS else b"u")


def _opens_type_parameters(tokens: list[_Token], index: int) -> bool:
    if index < 2 or tokens[index].type != "[":
        return False
    return tokens[index - 2].text in ("def", "class", "type") and tokens[index - 1].type is NAME


def _blank(start: int, end: int) -> Patch:
    return Patch(start, b" " * (end - start))


GAPS = Gaps(_precautions, _masks)
