"""Encoding sources into shards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.tree.units import Unit
from varmisuse.syntax.tree.walk import Strings
from varmisuse.syntax.views import encode
from varmisuse.training.corpus.choosing import Chooser, FixedCode
from varmisuse.training.corpus.files import own_files
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.corpus.shards import About, StoredUnit, shard_folder, write_shard
from varmisuse.training.corpus.similarity import fingerprint, hash_strings, shingles
from varmisuse.training.corpus.sources import Source
from varmisuse.workers import map_unordered

HELD_OUT_PERCENT = 14
MANY_SOURCES = 20  # from here on, whole repositories are held out


class _Limits(NamedTuple):
    """The most that one repository of many may give."""

    training_nodes: int
    held_out_lines: int


_LIMITS_BY_VIEW = {
    "functions": _Limits(900_000, 120_000),
    "names": _Limits(350_000, 80_000),
    "prefix": _Limits(250_000, 10_000),
    "tree": _Limits(100_000, 10_000),
}


@dataclass(frozen=True)
class ShardPlan:
    """One shard to build."""

    source: Source
    family: str
    corpus: Path
    by_repository: bool  # hold out and cap whole repositories; otherwise hold out single files and cap nothing
    fixes: Sequence[Fix] = ()
    snapshots: int = 1  # more than one adds code that history has since rewritten or deleted
    view: str = "functions"

    @property
    def folder(self) -> Path:
        """Return where the shard goes."""
        name = self.source.name.replace("/", "+").lstrip(".")
        return shard_folder(self.corpus, self.family, self.view) / name


def is_held_out(name: str) -> bool:
    """Decide by name alone, so that adding sources never moves one across the split."""
    return crc32(name.lower().encode(errors="replace")) % 100 < HELD_OUT_PERCENT


def splits_by_repository(sources: Sequence[Source]) -> bool:
    """Return whether there are enough sources to hold some out whole. Otherwise single files are."""
    return len(sources) >= MANY_SOURCES and any(is_held_out(source.name) for source in sources)


def build_corpus(
    sources: Sequence[Source],
    family: str,
    corpus: Path,
    *,
    fixes: Sequence[Fix] = (),
    snapshots: int = 1,
    view: str = "functions",
    jobs: int = 1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Build the shards that the corpus does not have yet, so an interrupted build goes on where it stopped."""
    by_repository = splits_by_repository(sources)
    missing = []
    for source in sources:
        own_fixes = [fix for fix in fixes if fix.repo == source.name]
        plan = ShardPlan(source, family, corpus, by_repository, own_fixes, snapshots, view)
        if not plan.folder.exists():
            missing.append(plan)
    for done, _ in enumerate(map_unordered(build_shard, missing, jobs), 1):
        on_progress(done, len(missing))


def build_shard(plan: ShardPlan) -> None:
    """Encode one source and write its shard."""
    source = plan.source
    limits = _LIMITS_BY_VIEW[plan.view]
    is_all_held_out = plan.by_repository and is_held_out(source.name)
    snapshots = 1 if is_all_held_out else plan.snapshots
    strings = Strings()
    stored: list[StoredUnit] = []
    files_with_units = lines = held_out_lines = 0

    with source.fetched((fix.commit for fix in plan.fixes), history=snapshots > 1) as folder:
        fixed_code = FixedCode(folder, plan.fixes)
        chooser = Chooser(fixed_code, caps_tests=plan.by_repository, has_versions=plan.snapshots > 1)
        files = own_files(source, folder, plan.family, snapshots, chooser.has_room, with_notebooks=plan.view == "names")
        for file in files:
            # The second file is always held out, so that even a few have something to be measured on.
            is_held_out_alone = is_held_out(file.path) or files_with_units == 1
            held_out = is_all_held_out if plan.by_repository else is_held_out_alone

            units, own_strings = encode(file.text, file.language, plan.view)
            hashes = hash_strings(own_strings)
            numbers = np.array([strings[string] for string in own_strings], np.int32)
            for unit in units:
                runs = shingles(unit, hashes)
                mark = fingerprint(runs)
                # Held-out code stays as it is, repeats and all, because warnings are counted on it.
                if held_out or chooser.takes(file.path, runs, mark):
                    stored.append(StoredUnit(_renumbered(unit, numbers), mark, held_out))

            files_with_units += bool(units)
            own_lines = file.text.count("\n")
            lines += own_lines
            if held_out:
                held_out_lines += own_lines
            is_full = chooser.nodes >= limits.training_nodes or held_out_lines >= limits.held_out_lines
            if plan.by_repository and is_full:
                break

    about = About(
        repo=source.name, commit=source.commit, licence=source.licence, lines=lines, held_out_lines=held_out_lines
    )
    write_shard(plan.folder, stored, list(strings), about)


def _renumbered(unit: Unit, numbers: NDArray[np.int32]) -> Unit:
    """Point a unit, in place, at the shard's table of strings. `numbers` maps its file's table to that one."""
    for column in ("type", "role", "name", "hint"):
        unit.nodes[column] = numbers[unit.nodes[column]]
    unit.variables["name"] = numbers[unit.variables["name"]]
    return Unit(unit.nodes, unit.variables, unit.visible)
