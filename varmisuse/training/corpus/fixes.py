"""Real bugs, as `corpus mine` writes them and the benchmarks list them, and the way back to their code."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.tree.units import PlacedUnit, can_be_slot
from varmisuse.training.corpus.files import as_own_file
from varmisuse.training.corpus.manifests import Commit, PinnedRepository, read_rows
from varmisuse.training.corpus.objects import blob_reader
from varmisuse.training.corpus.sources import Source, pinned_source

# read: one local variable for another. outer: any other name that is read, such as a module's variable or an import.
# attribute: a name after a dot. store: an assignment's target. swap: two names in each other's places.
Kind = Literal["read", "outer", "attribute", "store", "swap"]
_FromOne = Annotated[int, msgspec.Meta(ge=1)]


class Fix(msgspec.Struct, frozen=True):
    """One bug. `commit` holds it; lines and columns count from 1, in characters."""

    repo: str
    commit: Commit
    fix_commit: str
    path: str
    line: _FromOne
    column: _FromOne
    wrong: str
    right: str
    kind: Kind = "read"
    second_column: _FromOne | None = None  # in a swap, where `right` stands on the same line


class Site(NamedTuple):
    """A node of a unit."""

    unit: PlacedUnit
    node: int


class BuggyCode(NamedTuple):
    """A bug in its file."""

    fix: Fix
    parsed: Parsed
    site: Site


def read_fixes(path: Path) -> list[Fix]:
    """Read what `corpus mine` wrote."""
    return read_rows(path, Fix)


def by_source(fixes: Iterable[Fix], repos: Path | None) -> list[tuple[Source, list[Fix]]]:
    """Group fixes by the repository that they are read from."""
    groups: dict[str, list[Fix]] = {}
    for fix in fixes:
        groups.setdefault(fix.repo, []).append(fix)
    return [(pinned_source(_repository_of(group[0]), repos), group) for group in groups.values()]


def buggy_code(
    clone: Path, fixes: Iterable[Fix], units_of: Callable[[Parsed], list[PlacedUnit]]
) -> Iterator[BuggyCode]:
    """Yield the code around each bug, passing over those that the clone lacks or that stand in no unit."""
    with blob_reader(clone) as read:
        for fix in fixes:
            parsed = parse_version(fix.path, read(f"{fix.commit}:{fix.path}"))
            if not parsed or fix.line > parsed.line_at(len(parsed.source)):
                continue
            offset = offset_of(parsed, fix.line, fix.column)
            units = _units_around(units_of(parsed), offset)
            site = _slot_at(units, offset) or _node_near(units, offset)
            if site:
                yield BuggyCode(fix, parsed, site)


def parse_version(path: str, data: bytes) -> Parsed | None:
    """Parse a file out of history, or return None if it is not code that people wrote."""
    file = as_own_file(path, data)
    return parse(file.text, file.language, thorough=False) if file else None


def offset_of(parsed: Parsed, line: int, column: int) -> int:
    """Return the offset in `parsed.source` of a line and a column."""
    before = parsed.line(line)[: column - 1]
    return parsed.line_start(line) + len(before.encode())


def read_at(parsed: Parsed, offset: int) -> Site | None:
    """Return the read of a unit's variable that starts at an offset, if there is one."""
    return _slot_at(_units_around(parsed.units, offset), offset)


def _slot_at(units: list[PlacedUnit], offset: int) -> Site | None:
    for unit in units:
        nodes = np.flatnonzero((unit.offsets == offset) & can_be_slot(unit.nodes["use"]))
        if len(nodes):
            return Site(unit, int(nodes[0]))
    return None


def _node_near(units: list[PlacedUnit], offset: int) -> Site | None:
    """Return the node that starts last at or before an offset, for a name that these units give no variable."""
    sites = []
    for unit in units:
        nodes = np.flatnonzero(unit.offsets <= offset)
        if len(nodes):
            sites.append(Site(unit, int(nodes[-1])))
    return max(sites, key=lambda site: site.unit.offsets[site.node], default=None)


def _units_around(units: list[PlacedUnit], offset: int) -> list[PlacedUnit]:
    return [unit for unit in units if unit.span[0] <= offset < unit.span[1]]


def _repository_of(fix: Fix) -> PinnedRepository:
    """A folder of any name can be mined, so the name is checked only here, where it has to lead to a clone."""
    try:
        return msgspec.convert({"repo": fix.repo, "commit": fix.commit}, PinnedRepository)
    except msgspec.ValidationError as error:
        raise VarmisuseError(f"not a repository's name: {fix.repo!r}") from error
