"""Encoding one source into a shard."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from varmisuse.corpus.mine import Fix, buggy_units
from varmisuse.corpus.shards import Entry, write_shard
from varmisuse.corpus.similarity import RUN, fingerprint, hash_strings, shingles
from varmisuse.corpus.sources import Source, own_files
from varmisuse.syntax.parse import parse
from varmisuse.syntax.units import Unit
from varmisuse.syntax.walk import Strings

HELD_OUT_PERCENT = 14
MOST_NODES = 900_000  # from one repository of many: about 250,000 lines
MOST_HELD_OUT_NODES = 60_000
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

    @property
    def folder(self) -> Path:
        """Return where the shard goes."""
        return self.corpus / self.family / self.source.name.replace("/", "+").lstrip(".")


def is_held_out(name: str) -> bool:
    """Decide by name alone, so that adding sources never moves one across the split."""
    return crc32(name.lower().encode(errors="replace")) % 100 < HELD_OUT_PERCENT


def build(job: Job) -> None:
    """Write the job's shard, leaving out near-duplicates and anything like a function that was fixed."""
    source = job.source
    held_out = job.by_repository and is_held_out(source.name)
    most = (MOST_HELD_OUT_NODES if held_out else MOST_NODES) if job.by_repository else np.inf
    strings, entries, seen = Strings(), [], set()
    lines = nodes = test_nodes = 0
    with source.fetched(history=bool(job.fixes)) as folder:
        fixed = _FixedCode(folder, job.fixes)
        for path, text, language in own_files(source, folder, job.family):
            is_test = job.by_repository and bool(_TEST.search(path))
            if is_test and test_nodes > TEST_SHARE * nodes + 10_000:
                continue
            parsed = parse(text, language, thorough=False)
            hashes = hash_strings(parsed.strings)
            numbers = np.array([strings[text] for text in parsed.strings], np.int32)
            lines += text.count("\n")
            for unit in parsed.units:
                runs = shingles(unit, hashes)
                mark = fingerprint(runs)
                if mark not in seen and not fixed.resembles(runs):
                    seen.add(mark)
                    keep_out = held_out if job.by_repository else is_held_out(path)
                    entries.append(Entry(_renumbered(unit, numbers), mark, keep_out))
                    nodes += len(unit.nodes)
                    test_nodes += is_test * len(unit.nodes)
            if nodes >= most:
                break
    about = {"repo": source.name, "commit": source.commit, "licence": source.licence, "lines": lines}
    write_shard(job.folder, entries, list(strings), about)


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
