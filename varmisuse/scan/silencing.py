"""`varmisuse: ignore` comments."""

import re
from collections.abc import Container
from typing import NamedTuple

from varmisuse.syntax.parse import Parsed

_DIRECTIVE = re.compile(rb"\bvarmisuse: *ignore(?P<reach>-next-line|-file)?(?![\w-])")
_CODE = re.compile(rb"^(?![ \t\f]*(?:#|//|\*/|\{?/\*.*\*/\}?[ \t]*$|$))", re.MULTILINE)


class Directive(NamedTuple):
    """One ignore comment."""

    offset: int  # of the word `varmisuse`
    line: int | None  # the line that it silences; None if it is for the file, or no code follows
    is_for_file: bool


def directives(parsed: Parsed) -> list[Directive]:
    """Return the ignore comments, in order."""
    found = []
    for match in _DIRECTIVE.finditer(parsed.source):
        if not parsed.is_comment(match.start()):
            continue
        if match["reach"] == b"-file":
            found.append(Directive(match.start(), None, is_for_file=True))
            continue
        target = _CODE.search(parsed.source, match.end()) if match["reach"] else match
        found.append(Directive(match.start(), target and parsed.line_at(target.start()), is_for_file=False))
    return found


def silenced_lines(parsed: Parsed) -> Container[int] | None:
    """Return the lines on which nothing is reported, or None if that is the whole file."""
    found = directives(parsed)
    if any(directive.is_for_file for directive in found):
        return None
    return {directive.line for directive in found}
