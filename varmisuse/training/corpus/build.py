"""Encoding sources into shards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.tree.units import Unit
from varmisuse.syntax.tree.walk import Strings
from varmisuse.syntax.views import encode
from varmisuse.training.corpus.mine import Fix, buggy_units
from varmisuse.training.corpus.shards import Entry, shard_folder, write_shard
from varmisuse.training.corpus.similarity import RUN, fingerprint, hash_strings, shingles
from varmisuse.training.corpus.sources import Source, own_files
from varmisuse.workers import map_unordered

HELD_OUT_PERCENT = 14
MANY_SOURCES = 20  # from here on, whole repositories are held out
# From one repository of many, by view: the most nodes to train on, and the most lines to hold out.
_LIMITS = {"functions": (900_000, 120_000), "prefix": (250_000, 10_000), "tree": (100_000, 10_000)}
TEST_SHARE = 0.35  # tests repeat themselves, so a repository of many may fill only this much with them
_TEST = re.compile(r"(^|[/_.-])(tests?|specs?|testing|e2e)([/_.-]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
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
        return shard_folder(self.corpus, self.family, self.view) / self.source.name.replace("/", "+").lstrip(".")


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
    planned = [
        Job(source, family, corpus, by_repository, [fix for fix in fixes if fix.repo == source.name], snapshots, view)
        for source in sources
    ]
    missing = [job for job in planned if not job.folder.exists()]
    for done, _ in enumerate(map_unordered(build, missing, jobs), 1):
        on_progress(done, len(missing))


def build(job: Job) -> None:
    """Write the job's shard."""
    source, strings, entries = job.source, Strings(), []
    all_held_out = job.by_repository and is_held_out(source.name)
    files = lines = held_out_lines = 0
    most_nodes, most_held_out_lines = _LIMITS[job.view]
    snapshots = 1 if all_held_out else job.snapshots
    with source.fetched((fix.commit for fix in job.fixes), history=snapshots > 1) as folder:
        chooser = _Chooser(folder, job)
        for path, text, language in own_files(source, folder, job.family, snapshots, chooser.has_room):
            units, own_strings = encode(text, language, job.view)
            # Held-out code stays as it is, repeats and all, because warnings are counted on it.
            # The second file is always held out, so that even a few have something to be measured on.
            held_out = all_held_out if job.by_repository else is_held_out(path) or files == 1
            files += bool(units)
            hashes = hash_strings(own_strings)
            numbers = np.array([strings[string] for string in own_strings], np.int32)
            for unit in units:
                runs = shingles(unit, hashes)
                mark = fingerprint(runs)
                if held_out or chooser.takes(path, runs, mark):
                    entries.append(Entry(_renumbered(unit, numbers), mark, held_out))
            lines += (count := text.count("\n"))
            held_out_lines += held_out * count
            if job.by_repository and (chooser.nodes >= most_nodes or held_out_lines >= most_held_out_lines):
                break
    about = {"repo": source.name, "commit": source.commit, "licence": source.licence}
    write_shard(job.folder, entries, list(strings), about | {"lines": lines, "held_out_lines": held_out_lines})


class _Chooser:
    """Decides what one source adds to the training code."""

    def __init__(self, folder: Path, job: Job) -> None:
        self.job = job
        self.fixed = _FixedCode(folder, job.fixes)
        self.seen: set[int] = set()
        self.nodes = self.test_nodes = 0

    def has_room(self, path: str) -> bool:
        """Return whether a file is worth parsing."""
        return not self._is_test(path) or self.test_nodes <= TEST_SHARE * self.nodes + 10_000

    def takes(self, path: str, runs: NDArray[np.uint64], mark: int) -> bool:
        """Refuse near-duplicates, and anything like a function that was fixed."""
        # An earlier version of a function may share too few runs with it to share its fingerprint.
        sample = set(runs[runs >> 62 == 0].tolist()) if self.job.snapshots > 1 else set()
        if mark in self.seen or len(sample & self.seen) > 0.6 * len(sample) or self.fixed.resembles(runs):
            return False
        self.seen.update(sample, [mark])
        self.nodes += len(runs) + RUN - 1
        self.test_nodes += self._is_test(path) * (len(runs) + RUN - 1)
        return True

    def _is_test(self, path: str) -> bool:
        return self.job.by_repository and bool(_TEST.search(path))


def _renumbered(unit: Unit, numbers: NDArray[np.int32]) -> Unit:
    for column in ("type", "role", "name", "hint"):
        unit.nodes[column] = numbers[unit.nodes[column]]
    unit.variables["name"] = numbers[unit.variables["name"]]
    return Unit(unit.nodes, unit.variables, unit.visible)


class _FixedCode:
    """The functions that mined fixes repaired. A network that knew them would find those bugs too easily."""

    def __init__(self, clone: Path, fixes: Sequence[Fix]) -> None:
        self.sites: dict[int, list[set[int]]] = {}
        for _, parsed, unit, node in buggy_units(clone, fixes) if fixes else ():
            runs = shingles(unit, hash_strings(parsed.strings))
            around = set(runs[max(0, node - 8 * RUN) : node + 7 * RUN].tolist())
            for run in around:
                self.sites.setdefault(run, []).append(around)

    def resembles(self, runs: NDArray[np.uint64]) -> bool:
        """Return whether a unit shares a good part of the code around some bug."""
        shared = self.sites.keys() & runs.tolist() if self.sites else ()
        sites = {id(site): site for run in shared for site in self.sites[run]}
        return any(len(site.intersection(shared)) > 0.3 * len(site) for site in sites.values())
