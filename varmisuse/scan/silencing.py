"""`varmisuse: ignore` comments."""

import re
from collections.abc import Container

from varmisuse.syntax.parse import Parsed

_DIRECTIVE = re.compile(rb"\bvarmisuse: *ignore(-next-line|-file)?(?![\w-])")
_CODE = re.compile(rb"^(?![ \t\f]*(?:#|//|\*/|\{?/\*.*\*/\}?[ \t]*$|$))", re.MULTILINE)


def silenced_lines(parsed: Parsed) -> Container[int] | None:
    """Return the lines on which nothing is reported, or None if that is the whole file."""
    lines = set()
    for directive in _DIRECTIVE.finditer(parsed.source):
        if not parsed.is_comment(directive.start()):
            continue
        if directive[1] == b"-file":
            return None
        # Other tools' next-line comments may stand between ours and the code.
        target = _CODE.search(parsed.source, directive.end()) if directive[1] else directive
        if target:
            lines.add(parsed.line_at(target.start()))
    return lines
