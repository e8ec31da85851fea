"""Mine the corpus for the fixes that train/*-fixes.jsonl lack, a repository at a time.

    python train/mine_more.py --repos DIR --work DIR [--merge-only]

Each repository of train/FAMILY.jsonl and train/FAMILY-more.jsonl that has a clone under `--repos` is mined: for every
kind if it has no fix yet, and otherwise for the kinds other than reads. Each one's fixes are kept in `--work`, so the
same command resumes a run. At the end they are merged into train/*-more-fixes.jsonl, and
train/*-more-fixes-sources.jsonl lists the repositories that those cover.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.syntax.languages import FAMILIES
from varmisuse.training.corpus.fixes import Fix, read_fixes
from varmisuse.training.corpus.manifests import PinnedRepository, as_line, read_rows
from varmisuse.training.corpus.mining.mine import mine
from varmisuse.training.corpus.sources import pinned_source

TRAIN = Path(__file__).parent


class Listed(NamedTuple):
    """A repository in one family's corpus."""

    family: str
    row: PinnedRepository

    def result(self, work: Path) -> Path:
        """Return the file that holds its fixes once it is mined."""
        return work / self.family / f"{self.row.repo.replace('/', '+')}.jsonl"


def listed(family: str) -> list[Listed]:
    """Return the repositories of a family's corpus."""
    rows = read_rows(TRAIN / f"{family}.jsonl", PinnedRepository)
    rows += read_rows(TRAIN / f"{family}-more.jsonl", PinnedRepository)
    return [Listed(family, row) for row in rows]


def write_rows(path: Path, rows: list[Fix] | list[PinnedRepository]) -> None:
    """Write a manifest, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.writelines(map(as_line, rows))


def first_fixes(family: str) -> list[Fix]:
    """Return the reads that were mined before the other kinds were."""
    return read_fixes(TRAIN / f"{family}-fixes.jsonl")


def mine_missing(repos: Path, work: Path) -> None:
    """Mine each repository that has no result yet, starting with those that have no reads either."""
    waiting = []
    have_reads = set()
    for family in FAMILIES:
        waiting += [item for item in listed(family) if not item.result(work).exists()]
        have_reads.update(fix.repo for fix in first_fixes(family))
    waiting.sort(key=lambda item: (item.row.repo in have_reads, item.row.repo))
    for item in waiting:
        try:
            source = pinned_source(item.row, repos)
            fixes = mine(source, item.family, with_reads=item.row.repo not in have_reads)
        except VarmisuseError as error:
            print(f"{item.row.repo} is left for a later run: {error}", file=sys.stderr)
            continue
        write_rows(item.result(work), fixes)
        print(f"{item.row.repo}: {len(fixes)}", flush=True)


def change_of(fix: Fix) -> tuple[str, ...]:
    """Return what the rebased copies of a fix share, of which two clones may have yielded different ones."""
    return fix.repo, fix.path, fix.wrong, fix.right


def merge(family: str, work: Path) -> None:
    """Update the family's two files. A repository that `work` has no result for keeps the rows that it has."""
    fixes_file = TRAIN / f"{family}-more-fixes.jsonl"
    sources_file = TRAIN / f"{family}-more-fixes-sources.jsonl"
    known = set(map(change_of, first_fixes(family)))
    earlier_fixes = read_fixes(fixes_file) if fixes_file.exists() else []
    earlier_sources = read_rows(sources_file, PinnedRepository) if sources_file.exists() else []
    earlier_names = {row.repo for row in earlier_sources}

    fixes, covered = [], []
    for item in listed(family):
        if item.result(work).exists():
            fixes += [fix for fix in read_fixes(item.result(work)) if change_of(fix) not in known]
            covered.append(item.row)
        elif item.row.repo in earlier_names:
            fixes += [fix for fix in earlier_fixes if fix.repo == item.row.repo]
            covered.append(item.row)
    write_rows(fixes_file, fixes)
    write_rows(sources_file, covered)
    print(f"{fixes_file.name}: {len(fixes):,} fixes from {len(covered)} repositories")


def main() -> None:
    """Mine, and then merge."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True, help="clones named owner+name")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--merge-only", action="store_true")
    options = parser.parse_args()
    if not options.merge_only:
        mine_missing(options.repos, options.work)
    for family in FAMILIES:
        merge(family, options.work)


if __name__ == "__main__":
    main()
