"""Whether a changed word is the fix of a read: one local variable in place of another."""

import re

from varmisuse.syntax.parse import Parsed
from varmisuse.training.corpus.fixes import Site
from varmisuse.training.corpus.mining.commits import says_fix
from varmisuse.training.corpus.mining.lines import Lines, WordChange

LINES_ABOVE = 250  # in which a declaration is looked for
_STARTS_NAME = re.compile(rb"(?<![\w$.'\"])")
_ENDS_DECLARATION = re.compile(rb" *[=,):;?}\]]| (?:in|of) ")
_CONSTANTS = frozenset(b"true false null undefined this let const var string number any void boolean".split())


def may_fix_read(change: WordChange, old: Lines, subject: str) -> bool:
    """Decide from the bytes alone whether the file is worth parsing."""
    if change.second or change.wrong.before.endswith(b"."):
        return False
    least_gap = 2 if says_fix(subject) else 4
    if any(abs(line - change.line) < least_gap for line in change.other_lines):
        return False
    above = b"\n".join(old[max(0, change.line - 1 - LINES_ABOVE) : change.line])
    return _looks_declared(change.wrong.text, above) and _looks_declared(change.right, above)


def is_visible(name: str, read: Site, parsed: Parsed) -> bool:
    """Return whether a name would be one of the unit's variables at a read."""
    scope = read.unit.nodes["scope"][read.node]
    visible_names = read.unit.variables["name"][read.unit.visible[scope]]
    return any(parsed.strings[visible] == name for visible in visible_names)


def changes_rest_of_unit(change: WordChange, read: Site, parsed: Parsed) -> bool:
    """Return whether another line of the read's unit changed too."""
    first_line = parsed.line_at(int(read.unit.offsets[1]))
    last_line = parsed.line_at(int(read.unit.offsets[-1]))
    return any(first_line <= line <= last_line for line in change.other_lines)


def _looks_declared(word: bytes, above: bytes) -> bool:
    """Spare the parser constants, classes, keywords, prose and functions from elsewhere."""
    is_class_or_constant = word[:1].isupper() and len(word) > 3
    if word in _CONSTANTS or is_class_or_constant:
        return False
    start = above.find(word)
    while start >= 0:
        if _STARTS_NAME.match(above, start) and _ENDS_DECLARATION.match(above, start + len(word)):
            return True
        start = above.find(word, start + 1)
    return False
