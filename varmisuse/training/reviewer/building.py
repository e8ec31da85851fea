"""From sources and mined fixes to text shards. Files are chosen and held out as they are for the other models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from varmisuse.detect.reviewer.sites import Sites
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import FAMILIES
from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.corpus.build import is_held_out, splits_by_repository
from varmisuse.training.corpus.choosing import Chooser, FixedCode
from varmisuse.training.corpus.files import is_of_family, own_files
from varmisuse.training.corpus.fixes import Fix, buggy_code, by_source
from varmisuse.training.corpus.shards import is_corpus
from varmisuse.training.corpus.similarity import fingerprint, hash_strings, shingles
from varmisuse.training.corpus.sources import Source, resolve
from varmisuse.training.reviewer.labelling import repairs_of, stored_text
from varmisuse.training.reviewer.texts import (
    StoredText,
    TextShard,
    has_texts,
    open_texts,
    text_folder,
    write_texts,
)
from varmisuse.workers import map_unordered

MOST_TRAINING_BYTES = 4_000_000  # of one repository of many
MOST_HELD_OUT_LINES = 20_000
_FIXES = "fixes"  # the group of shards with real bugs


class Texts(NamedTuple):
    """All that a reviewer learns from."""

    by_family: dict[str, list[TextShard]]
    fixes: list[TextShard]

    def summary(self) -> str:
        """Say how many files of each family there are, and how many with a real bug."""
        groups = {**self.by_family, "buggy": self.fixes}
        counts = {name: sum(len(shard.entries) for shard in shards) for name, shards in groups.items()}
        return "the text of these files: " + ", ".join(f"{count:,} {name}" for name, count in counts.items())


@dataclass(frozen=True)
class _TextPlan:
    """One shard to build: a source's files of one family, or else its files with real bugs."""

    source: Source
    group: str
    corpus: Path
    by_repository: bool
    snapshots: int = 1
    fixes: Sequence[Fix] = ()

    @property
    def folder(self) -> Path:
        return text_folder(self.corpus, self.group) / self.source.name.replace("/", "+").lstrip(".")


def gather_texts(
    arguments: Sequence[str],
    language: str | None,
    scratch: Path,
    *,
    repos: Path | None,
    jobs: int,
    fixes: Sequence[Fix] = (),
    snapshots: int = 1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Texts:
    """Open built corpora, and build the other sources and the fixes in `scratch`. Without a language, take all."""
    corpora = [Path(argument) for argument in arguments if has_texts(Path(argument))]
    others = [argument for argument in arguments if Path(argument) not in corpora]
    for argument in others:
        if is_corpus(Path(argument)):
            raise VarmisuseError(f"{argument} holds no code built with --view text, which a reviewer needs")
    sources = resolve(others, repos)
    families = [language] if language else FAMILIES
    by_repository = splits_by_repository(sources)

    plans = []
    for family in families:
        plans += [_TextPlan(source, family, scratch, by_repository, snapshots) for source in sources]
    wanted_fixes = [fix for fix in fixes if is_of_family(fix.path, language)]
    for source, own_fixes in by_source(wanted_fixes, repos):
        # A built corpus is likely to hold out whole repositories, so their fixes must not be trained on either.
        plans.append(_TextPlan(source, _FIXES, scratch, by_repository or bool(corpora), fixes=own_fixes))
    missing = [plan for plan in plans if not plan.folder.exists()]
    for done, _ in enumerate(map_unordered(_build, missing, jobs), 1):
        on_progress(done, len(missing))

    def shards_of(group: str) -> list[TextShard]:
        return [shard for folder in dict.fromkeys([*corpora, scratch]) for shard in open_texts(folder, group)]

    by_family = {family: shards_of(family) for family in families}
    if not any(by_family.values()):
        raise VarmisuseError(f"found no supported files with {language or 'Python, JavaScript or TypeScript'} code")
    return Texts(by_family, shards_of(_FIXES))


def _build(plan: _TextPlan) -> None:
    commits = [fix.commit for fix in plan.fixes]
    with plan.source.fetched(commits, history=plan.snapshots > 1) as clone:
        texts = _buggy_texts(plan, clone) if plan.fixes else _correct_texts(plan, clone)
    write_texts(plan.folder, texts)


def _correct_texts(plan: _TextPlan, clone: Path) -> list[StoredText]:
    is_all_held_out = plan.by_repository and is_held_out(plan.source.name)
    snapshots = 1 if is_all_held_out else plan.snapshots
    chooser = Chooser(FixedCode(clone, ()), caps_tests=plan.by_repository, has_versions=snapshots > 1)
    texts: list[StoredText] = []
    size = lines = 0
    for file in own_files(plan.source, clone, plan.group, snapshots, chooser.has_room):
        parsed = parse(file.text, file.language, thorough=False)
        # The second file is always held out, so that even a few have something to be measured on.
        held_out = is_all_held_out if plan.by_repository else is_held_out(file.path) or len(texts) == 1
        if not parsed.units or not (held_out or _is_mostly_new(file.path, parsed, chooser)):
            continue
        text = stored_text(file.path, parsed, Sites(parsed.source, parsed.reading.tree), held_out, repairs={})
        texts.append(text)
        size += text.entry.size
        lines += text.entry.lines
        is_full = lines >= MOST_HELD_OUT_LINES if is_all_held_out else size >= MOST_TRAINING_BYTES
        if plan.by_repository and is_full:
            break
    return texts


def _is_mostly_new(path: str, parsed: Parsed, chooser: Chooser) -> bool:
    """Return whether at least half of a file's units are no near-duplicates of those that were taken."""
    hashes = hash_strings(parsed.strings)
    new = 0
    for unit in parsed.units:
        runs = shingles(unit, hashes)
        new += chooser.takes(path, runs, fingerprint(runs))
    return 2 * new >= len(parsed.units)


def _buggy_texts(plan: _TextPlan, clone: Path) -> list[StoredText]:
    held_out = plan.by_repository and is_held_out(plan.source.name)
    texts = []
    for fix, parsed, _ in buggy_code(clone, plan.fixes, wide_units):
        sites = Sites(parsed.source, parsed.reading.tree)
        repairs = repairs_of(fix, parsed, sites)
        if repairs:
            texts.append(stored_text(fix.path, parsed, sites, held_out, repairs))
    return texts
