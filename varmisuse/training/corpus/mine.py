"""Real fixes: commits that repaired a function by reading one variable in place of another."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import language_by_name
from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.source import decode, is_machine_made
from varmisuse.syntax.tree.units import PlacedUnit, Use
from varmisuse.training.corpus.history import Edit, Swap, small_edits, swaps
from varmisuse.training.corpus.objects import blob_reader
from varmisuse.training.corpus.sources import Source, from_row, own_language, read_rows

# A commit that says so may change more of the function.
_SAYS_FIX = re.compile(r"fix|bug|typo|wrong|correct|mistake|oops|crash", re.IGNORECASE)


@dataclass(frozen=True)
class Fix:
    """One bug. `commit` holds it; `line` and `column` count from 1, in characters."""

    repo: str
    commit: str
    fix_commit: str
    path: str
    line: int
    column: int
    wrong: str
    right: str


def read_fixes(path: Path) -> list[Fix]:
    """Read what `corpus mine` wrote."""
    keys = [field.name for field in fields(Fix)]
    return [Fix(*(row[key] for key in keys)) for row in read_rows(path, *keys)]


def by_source(fixes: Iterable[Fix], repos: Path | None) -> list[tuple[Source, list[Fix]]]:
    """Group fixes by the repository that they are read from."""
    groups: dict[str, list[Fix]] = {}
    for fix in fixes:
        groups.setdefault(fix.repo, []).append(fix)
    return [(from_row(asdict(group[0]), repos), group) for group in groups.values()]


def mine(source: Source, family: str | None) -> list[Fix]:
    """Return the fixes in a repository's whole history."""
    with source.fetched(history=True) as clone:
        return confirm(source.name, clone, small_edits(clone, lambda path: own_language(path, family)))


def confirm(repo: str, clone: Path, edits: Iterable[Edit]) -> list[Fix]:
    """Keep the edits in which the front end sees a fix. Rebased copies count once, and reverted ones not at all."""
    found: dict[tuple[bytes, str, str], Fix | None] = {}
    with blob_reader(clone) as read:
        for edit in edits:
            before = read(edit.before)
            for swap in swaps(before, read(edit.after)):
                line = before.splitlines()[swap.line - 1]
                around = line[: swap.byte_column].strip() + b"\0" + line[swap.byte_column + len(swap.wrong) :].strip()
                key = (around, swap.wrong, swap.right)
                if key not in found:
                    found[key] = _as_fix(repo, edit, swap, before)
    return [fix for (around, wrong, right), fix in found.items() if fix and not found.get((around, right, wrong))]


def buggy_units(clone: Path, fixes: Iterable[Fix]) -> Iterator[tuple[Fix, Parsed, PlacedUnit, int]]:
    """Yield each fix with its buggy file, unit and node, passing over those that the clone lacks."""
    with blob_reader(clone) as read:
        for fix in fixes:
            parsed = _parse(fix.path, read(f"{fix.commit}:{fix.path}"))
            if not parsed or not 0 < fix.line <= parsed.line_at(len(parsed.source)):
                continue
            if place := _read_at(parsed, fix.line, len(parsed.line(fix.line)[: fix.column - 1].encode())):
                yield fix, parsed, *place


def _parse(path: str, data: bytes) -> Parsed | None:
    with suppress(VarmisuseError):
        if data and (language := language_by_name(path)) and not is_machine_made(text := decode(data, language)):
            return parse(text, language, thorough=False)
    return None


def _read_at(parsed: Parsed, line: int, byte_column: int) -> tuple[PlacedUnit, int] | None:
    offset = parsed.line_start(line) + byte_column
    for unit in parsed.units:
        if unit.span[0] <= offset < unit.span[1]:
            for node in np.flatnonzero((unit.offsets == offset) & (unit.nodes["use"] == Use.READ)):
                return unit, int(node)
    return None


def _as_fix(repo: str, edit: Edit, swap: Swap, before: bytes) -> Fix | None:
    if any(abs(line - swap.line) < (2 if _SAYS_FIX.search(edit.subject) else 4) for line in swap.other_lines):
        return None
    parsed = _parse(edit.path, before)
    place = parsed and _read_at(parsed, swap.line, swap.byte_column)
    if not parsed or not place:
        return None
    unit, node = place
    first, last = (parsed.position(int(offset))[0] for offset in (unit.offsets[1], unit.offsets[-1]))
    visible = unit.variables["name"][unit.visible[unit.nodes["scope"][node]]]
    offset = int(unit.offsets[node])
    if (
        (any(first <= line <= last for line in swap.other_lines) and not _SAYS_FIX.search(edit.subject))
        or offset in parsed.shorthands
        or swap.right not in (parsed.strings[name] for name in visible)
    ):
        return None
    return Fix(repo, edit.parent, edit.commit, edit.path, *parsed.position(offset), swap.wrong, swap.right)
