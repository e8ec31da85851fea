"""The code that `evaluate real` reads: files with a known bug, and a fixed sample of mature repositories."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.project.foreign import NOT_MATURE
from varmisuse.syntax.languages import BY_LOWERCASE_NAME
from varmisuse.training.corpus.files import committed_files, is_of_family
from varmisuse.training.corpus.fixes import Fix, by_source, read_fixes
from varmisuse.training.corpus.manifests import PinnedRepository, read_rows
from varmisuse.training.corpus.objects import blob_reader
from varmisuse.training.corpus.sources import Source, pinned_source

MATURE_LINES = 40_000  # from each repository
LONGEST_FILE = 5_000  # lines
LONGEST_MEAN_LINE = 100  # bytes


class Benchmark(NamedTuple):
    """The part of some manifests that is in one family of languages."""

    bugs: list[tuple[Source, list[Fix]]]
    mature: list[Source]


def read_benchmark(bug_files: Sequence[Path], mature_file: Path, family: str, repos: Path | None) -> Benchmark:
    """Return one family's bugs, by repository, and its mature repositories."""
    bugs = []
    for file in bug_files:
        bugs += [fix for fix in read_fixes(file) if is_of_family(fix.path, family)]
    if not bugs:
        raise VarmisuseError(f"the manifests list no bugs in {family}, which is the model's language")
    mature = []
    for row in read_rows(mature_file, PinnedRepository):
        language = BY_LOWERCASE_NAME.get(row.language or "")
        if language is None or language.family == family:
            mature.append(pinned_source(row, repos))
    return Benchmark(by_source(bugs, repos), mature)


def buggy_files(source: Source, fixes: Sequence[Fix]) -> Iterator[tuple[Fix, bytes]]:
    """Yield each bug's file as it was. A missing one is an error, since figures without it would be of another set."""
    with source.fetched(fix.commit for fix in fixes) as clone, blob_reader(clone) as read:
        for fix in fixes:
            data = read(f"{fix.commit}:{fix.path}")
            if not data:
                raise VarmisuseError(
                    f"the clone of {fix.repo} lacks {fix.path} at commit {fix.commit}; "
                    "fetch that commit, or clone with `git clone --mirror`"
                )
            yield fix, data


def mature_files(source: Source, family: str, lines: int) -> Iterator[tuple[str, bytes]]:
    """Yield a fixed pseudo-random sample of a repository's own files, until they hold so many lines."""

    def is_wanted(path: str) -> bool:
        return is_of_family(path, family) and not NOT_MATURE.covers(path)

    total = 0
    with source.fetched() as clone:
        for path, data in committed_files(clone, [source.commit], is_wanted):
            own_lines = data.count(b"\n")
            if 0 < own_lines <= LONGEST_FILE and len(data) < LONGEST_MEAN_LINE * own_lines:
                yield path, data
                total += own_lines
                if total >= lines:
                    return
