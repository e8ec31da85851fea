"""Whether a changed word is the fix of an attribute, an outer variable, an assignment's target or a swap.

Such changes are often not fixes, so more is asked of their commits than of one that changes a read.
"""

import re

from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Mode
from varmisuse.training.corpus.fixes import Kind
from varmisuse.training.corpus.mining.commits import says_fix
from varmisuse.training.corpus.mining.lines import Lines, Word, WordChange, is_code, words_in

MOST_CHANGED_LINES = 3  # in the file
NEARBY = 60  # lines on either side
_NAME_TYPES = ("identifier", "property_identifier", "private_property_identifier")
_STORING = (Mode.ASSIGN, Mode.LOCAL, Mode.HOISTED)
_FALSE_FRIENDS = re.compile(r"fixture|prefix|suffix|debug", re.IGNORECASE)
_ONLY_TIDIES = re.compile(r"lint|flake8|pep ?8|naming|shadow|deprecat", re.IGNORECASE)
# A constant in the place of a name is a mistake of another sort.
_CONSTANTS = frozenset(b"True False None true false null undefined this".split())


def may_fix_other_kind(change: WordChange, old: Lines, new: Lines, subject: str) -> bool:
    """Decide from the bytes and the commit's subject alone whether the file is worth parsing."""
    wrong = change.wrong
    if not says_fix(_FALSE_FRIENDS.sub("", subject)) or _ONLY_TIDIES.search(subject):
        return False
    if len(change.other_lines) >= MOST_CHANGED_LINES:
        return False
    if wrong.text in _CONSTANTS or change.right in _CONSTANTS or _is_called(wrong):
        return False
    if change.second:
        return wrong.follows_dot == change.second.follows_dot and not _is_called(change.second)

    # The right name was there already and the wrong one stays. Otherwise this mends a misspelling, or renames.
    nearby = slice(max(0, change.line - 1 - NEARBY), change.line + NEARBY)
    was_there = any(word.follows_dot == wrong.follows_dot for word in _occurrences(change.right, old[nearby]))
    stays = bool(_occurrences(wrong.text, new[nearby]))
    return was_there and stays


def kind_at(word: Word, parsed: Parsed, offset: int) -> Kind | None:
    """Return the kind of a change to a word, given that it is not one local variable read for another.

    There is none for text, keywords, keys, keyword arguments, parameters, imports and definitions.
    """
    syntax_node = parsed.reading.tree.root_node.descendant_for_byte_range(offset, offset + 1)
    if syntax_node is None or syntax_node.type not in _NAME_TYPES:
        return None
    if word.follows_dot:
        parent = syntax_node.parent
        is_module_path = parent is not None and parent.type == "dotted_name"
        return None if is_module_path else "attribute"
    outline = parsed.outline
    for node, (_, mode) in outline.occurrences.items():
        if outline.offsets[node] != offset:
            continue
        if mode is Mode.READ:
            return "outer"
        if mode in _STORING:
            return "store"
    return None


def _is_called(word: Word) -> bool:
    return word.after.lstrip().startswith(b"(")


def _occurrences(text: bytes, lines: Lines) -> list[Word]:
    found = []
    for line in lines:
        if text in line and is_code(line):
            found += [word for word in words_in(line) if word.text == text]
    return found
