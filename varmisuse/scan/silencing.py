"""`varmisuse: ignore` comments."""

import re
from typing import NamedTuple

from varmisuse.syntax.parse import Parsed

# A pattern that starts with plain letters is sought many times as fast, so the word's boundary is tested afterwards.
_DIRECTIVE = re.compile(rb"varmisuse(?<=\bvarmisuse): *ignore(?P<reach>-next-line|-file)?(?![\w-])")
_BLOCK_COMMENT = rb"/\*(?:[^*]++|\*(?!/))*+\*/"
_JSX_COMMENT = rb"\{\s*+" + _BLOCK_COMMENT + rb"\s*+\}"
# Other tools' next-line comments may stand between ours and the code.
_NO_CODE = {
    "python": re.compile(rb"(?:\s++|#[^\n]*+)*+"),
    "javascript": re.compile(rb"(?:\s++|//[^\n]*+|%b|%b)*+" % (_BLOCK_COMMENT, _JSX_COMMENT)),
}
_REST_OF_LINE = re.compile(rb"[^\n]*+")


class Directive(NamedTuple):
    """One ignore comment."""

    offset: int  # of the word `varmisuse`
    line: int | None  # the line that it silences; None if it is for the file, or no code follows
    is_for_file: bool


def directives(parsed: Parsed) -> list[Directive]:
    """Return the ignore comments, in order."""
    found = []
    # A run of comments shares its next line of code, which is sought once.
    code_line: int | None = 0
    for match in _DIRECTIVE.finditer(parsed.source):
        offset = match.start()
        if not parsed.is_comment(offset):
            continue
        own_line = parsed.line_at(offset)
        if match["reach"] == b"-file":
            found.append(Directive(offset, None, is_for_file=True))
        elif match["reach"] == b"-next-line":
            if code_line is not None and code_line <= own_line:
                code_line = _next_line_of_code(parsed, offset)
            found.append(Directive(offset, code_line, is_for_file=False))
        else:
            found.append(Directive(offset, own_line, is_for_file=False))
    return found


def _next_line_of_code(parsed: Parsed, offset: int) -> int | None:
    """Return the first line with code below the comment at an offset."""
    source = parsed.source
    family = parsed.language.family
    position = _after(_REST_OF_LINE, source, offset)
    # A line break lies in a comment only if that is a block comment, which then goes on.
    while family == "javascript" and position < len(source) and parsed.is_comment(position):
        comment_end = source.find(b"*/", position)
        if comment_end < 0:
            break
        position = _after(_REST_OF_LINE, source, comment_end)
    position = _after(_NO_CODE[family], source, position)
    return parsed.line_at(position) if position < len(source) else None


def _after(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    """Return where a pattern that can be empty ends."""
    match = pattern.match(source, start)
    assert match is not None
    return match.end()
