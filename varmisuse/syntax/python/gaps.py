"""Valid Python that the tree-sitter grammar rejects."""

import re

_TOKEN = re.compile(
    rb"""(?P<string>\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\Z) | '''(?:\\.|[^\\])*?(?:'''|\Z)
                  | "(?:\\.|[^\\"\n])*+"? | '(?:\\.|[^\\'\n])*+'?)
      | (?P<layout>\#[^\n]* | \\?\n)
      | (?P<lazy>\blazy(?=[ \t]+(?:import|from)\b))
      | (?P<generic>\b(?:def|class|type)[ \t]+\w+[ \t]*\[)
      | (?P<open>[(\[{]) | (?P<close>[)\]}])""",
    re.VERBOSE | re.DOTALL,
)


def mask(source: bytes) -> bytes:
    """Blank out line breaks inside brackets, type parameters and `lazy`. Every other byte keeps its offset."""
    masked = bytearray(source)
    opened: list[re.Match[bytes]] = []
    for token in _TOKEN.finditer(source):
        start, end = token.span()
        kind = token.lastgroup
        if kind in ("open", "generic"):
            opened.append(token)
        elif kind == "close" and opened:
            opening = opened.pop()
            if opening.lastgroup == "generic" and not opened:
                masked[opening.end() - 1 : end] = b" " * (end - opening.end() + 1)
        elif kind == "layout" and opened:
            masked[start:end] = b" " * (end - start)
        elif kind == "lazy":
            masked[start:end] = b"0  ;"  # blanks would change the indentation
    return source if opened else bytes(masked)


def logical_line_end(source: bytes, start: int) -> int:
    """Return the offset after the next line break that no bracket, string or backslash holds open."""
    depth = 0
    for token in _TOKEN.finditer(source, start):
        depth += (token.lastgroup in ("open", "generic")) - (token.lastgroup == "close")
        if token[0] == b"\n" and depth <= 0:
            return token.end()
    return len(source)
