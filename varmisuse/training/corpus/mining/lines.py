"""Mining's second pass, on bytes: the lines in which one word changed, or two changed places."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

MOST_LINES = 12  # that a change may touch in its file
_WORD = re.compile(rb"([A-Za-z_$\x80-\xff][\w$\x80-\xff]*)")

Lines = Sequence[bytes]


class Word(NamedTuple):
    """A word in a line of the old text."""

    text: bytes
    before: bytes  # the rest of the line, on either side
    after: bytes

    @property
    def follows_dot(self) -> bool:
        """Return whether the word is an attribute. A spread's three dots do not make it one."""
        before = self.before.removesuffix(b"#")
        return before.endswith(b".") and not before.endswith(b"...")


class WordChange(NamedTuple):
    """A line in which `wrong` became `right`. Lines count from 1, in the old text."""

    line: int
    wrong: Word
    right: bytes
    second: Word | None  # where `right` stood, if the two changed places
    other_lines: list[int]  # where else the file's code changed


class _Difference(NamedTuple):
    """Lines count from 0 here."""

    changed: list[int]  # old lines; an added line counts at the place where it goes
    pairs: list[tuple[int, int]]  # an old line, and a new one that it may have become


def word_changes(old: Lines, new: Lines) -> Iterator[WordChange]:
    """Yield the lines of code in which nothing changed but one word, or the places of two."""
    difference = _difference(old, new)
    if len(difference.changed) > MOST_LINES:
        return
    changed_code = [index + 1 for index in difference.changed if index >= len(old) or is_code(old[index])]
    for old_index, new_index in difference.pairs:
        if not is_code(old[old_index]):
            continue
        line = old_index + 1
        other_lines = changed_code.copy()
        other_lines.remove(line)
        match _replaced_words(old[old_index], new[new_index]):
            case [(wrong, right)]:
                yield WordChange(line, wrong, right, None, other_lines)
            case [(wrong, right), (second, second_right)] if (right, second_right) == (second.text, wrong.text):
                yield WordChange(line, wrong, right, second, other_lines)


def words_in(line: bytes) -> Iterator[Word]:
    """Yield a line's words."""
    for match in _WORD.finditer(line):
        yield Word(match[0], line[: match.start()], line[match.end() :])


def is_code(line: bytes) -> bool:
    """Return whether a line is neither blank nor, by its first character, a comment."""
    return line.strip()[:1] not in (b"", b"#", b"/", b"*")


def _replaced_words(old_line: bytes, new_line: bytes) -> list[tuple[Word, bytes]]:
    """Return each changed word with what it became, or nothing unless only one or two words changed."""
    old_parts = _WORD.split(old_line)  # words have the odd indices, and what is between them the even ones
    new_parts = _WORD.split(new_line)
    if old_parts[::2] != new_parts[::2]:
        return []
    indices = [index for index in range(1, len(old_parts), 2) if old_parts[index] != new_parts[index]]
    if len(indices) > 2:
        return []
    replaced = []
    for index in indices:
        word = Word(old_parts[index], b"".join(old_parts[:index]), b"".join(old_parts[index + 1 :]))
        replaced.append((word, new_parts[index]))
    return replaced


def _difference(old: Lines, new: Lines) -> _Difference:
    """Compare two versions. Where they are plainly far apart, return no difference and save the work."""
    if len(old) == len(new):
        changed = [index for index in range(len(old)) if old[index] != new[index]]
        return _Difference(changed, [(index, index) for index in changed])
    difference = _Difference([], [])
    if len(set(old).symmetric_difference(new)) > MOST_LINES:
        return difference
    for removed, added in _hunks(old, new):
        difference.changed.extend(removed)
        for new_index in added[len(removed) :]:
            if is_code(new[new_index]):
                difference.changed.append(removed.start)
        for old_index in removed:
            difference.pairs.extend((old_index, new_index) for new_index in added)
    return difference


def _hunks(old: Lines, new: Lines) -> list[tuple[range, range]]:
    """Return each run of old lines with the new ones that replace it, or none if no line kept its punctuation."""
    # The matcher is slow, so it gets only what lies between the equal lines at either end.
    head = _equal_lines(old, new)
    tail = _equal_lines(old[head:][::-1], new[head:][::-1])
    old_middle = old[head : len(old) - tail]
    new_middle = new[head : len(new) - tail]
    if _punctuation_of_surplus(old_middle, new_middle).isdisjoint(_punctuation_of_surplus(new_middle, old_middle)):
        return []
    matcher = SequenceMatcher(None, old_middle, new_middle)
    hunks = []
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if tag != "equal":
            hunks.append((range(head + old_start, head + old_stop), range(head + new_start, head + new_stop)))
    return hunks


def _punctuation_of_surplus(lines: Lines, others: Lines) -> set[bytes]:
    """Return the lines that `others` has fewer of, with their words taken out."""
    surplus = Counter(lines) - Counter(others)
    return {_WORD.sub(b"", line) for line in surplus}


def _equal_lines(old: Lines, new: Lines) -> int:
    """Return how many lines are the same at the start."""
    for index, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return index
    return min(len(old), len(new))
