"""The cheap first pass of mining: small commits in which a line changed by one word."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from varmisuse.git import git
from varmisuse.training.corpus.objects import blob_sizes
from varmisuse.training.corpus.sources import LARGEST_FILE

MOST_FILES = 3
MOST_BYTES_GROWN = 200
MOST_LINES = 12
_WORD = re.compile(rb"([A-Za-z_$][\w$]*)")
_STARTS_NAME = re.compile(rb"(?<![\w$.'\"])")
_ENDS_DECLARATION = re.compile(rb" *[=,):;?}\]]| (?:in|of) ")
_CONSTANTS = frozenset(b"true false null undefined this let const var string number any void boolean".split())
_NOT_A_FIX = re.compile(r"renam|refactor|clean ?-?up|revert|simplif|readab|cosmetic|style|\bnits?\b|tidy", re.I)


class Edit(NamedTuple):
    """One file's change in one commit. `before` and `after` name blobs."""

    parent: str
    commit: str
    subject: str
    path: str
    before: str
    after: str


class Swap(NamedTuple):
    """One word of an edit's old text that became another. Lines count from 1."""

    line: int
    byte_column: int
    wrong: str
    right: str
    other_lines: list[int]  # where else the edit changed code


def small_edits(clone: Path, wanted: Callable[[str], object]) -> list[Edit]:
    """Return the edits, on every ref of the clone, that are small enough to be a one-word fix."""
    edits = {(edit.before, edit.after): edit for edit in _small_commits(clone, wanted)}.values()
    sizes = blob_sizes(clone, {blob for edit in edits for blob in (edit.before, edit.after)})
    small = [
        edit
        for edit in edits
        if 0 < sizes.get(edit.before, 0) <= LARGEST_FILE
        and abs(sizes.get(edit.after, 0) - sizes[edit.before]) <= MOST_BYTES_GROWN
    ]
    # Versions of one file are deltas of each other, so reading them together hits git's cache.
    return sorted(small, key=lambda edit: edit.path)


def _small_commits(clone: Path, wanted: Callable[[str], object]) -> Iterator[Edit]:
    options = ("--all", "--min-parents=1", "--no-merges", "--raw", "--no-renames", "--no-abbrev")
    log = git(clone, "log", *options, "--format=%x00%P %H %s").decode(errors="replace")
    for entry in log.split("\0")[1:]:
        header, *lines = entry.split("\n")
        parent, commit, subject = header.split(" ", 2)
        if len(lines) > 2 * MOST_FILES + 2 or _NOT_A_FIX.search(subject):
            continue
        rows = [line.replace("\t", " ", 1).split(" ", 5) for line in lines if line.startswith(":")]
        changed = [row for row in rows if wanted(row[5])]
        if len(changed) <= MOST_FILES:
            yield from (Edit(parent, commit, subject, row[5], row[2], row[3]) for row in changed if row[4] == "M")


def swaps(before: bytes, after: bytes) -> Iterator[Swap]:
    """Yield the lines in which one likely variable became another and nothing else changed."""
    old, new = before.splitlines(), after.splitlines()
    if len(old) == len(new):
        changed = [i for i in range(len(old)) if old[i] != new[i]]
        pairs = [(i, i) for i in changed]
    elif len(set(old).symmetric_difference(new)) <= MOST_LINES:
        hunks = _hunks(old, new)
        pairs = [(i, j) for removed, added in hunks for i in removed for j in added]
        changed = [removed.start for removed, added in hunks for j in added[len(removed) :] if _is_code(new[j])]
        changed += [i for removed, _ in hunks for i in removed]
    else:
        return
    if len(changed) > MOST_LINES:
        return
    for i, j in pairs:
        a, b = _WORD.split(old[i]), _WORD.split(new[j])
        differing = [k for k in range(len(a)) if a[k] != b[k]] if len(a) == len(b) else []
        if len(differing) == 1 and (k := differing[0]) % 2 and not a[k - 1].endswith(b".") and _is_code(old[i]):
            above = b"\n".join(old[max(0, i - 250) : i + 1])
            if _looks_declared(a[k], above) and _looks_declared(b[k], above):
                others = [line + 1 for line in changed if line >= len(old) or _is_code(old[line])]
                if i + 1 in others:
                    others.remove(i + 1)
                yield Swap(i + 1, sum(map(len, a[:k])), a[k].decode(), b[k].decode(), others)


def _hunks(old: list[bytes], new: list[bytes]) -> list[tuple[range, range]]:
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    steps = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail]).get_opcodes()
    return [(range(head + a, head + b), range(head + c, head + d)) for tag, a, b, c, d in steps if tag != "equal"]


def _is_code(line: bytes) -> bool:
    return line.strip()[:1] not in (b"", b"#", b"/", b"*")


def _looks_declared(word: bytes, above: bytes) -> bool:
    """Spare the parser constants, classes, keywords, prose and functions from elsewhere."""
    if word in _CONSTANTS or (word[:1].isupper() and len(word) > 3):
        return False
    start = -1
    while (start := above.find(word, start + 1)) >= 0:
        if _STARTS_NAME.match(above, start) and _ENDS_DECLARATION.match(above, start + len(word)):
            return True
    return False
