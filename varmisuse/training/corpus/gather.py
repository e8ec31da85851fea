"""From what users name on the command line to shards."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import FAMILIES
from varmisuse.training.corpus.build import build_corpus
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.corpus.shards import Shard, is_corpus, open_shards
from varmisuse.training.corpus.sources import resolve


def gather(
    arguments: Sequence[str],
    language: str | None,
    scratch: Path,
    *,
    repos: Path | None,
    jobs: int,
    fixes: Sequence[Fix] = (),
    snapshots: int = 1,
    view: str = "functions",
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[str, list[Shard]]:
    """Open built corpora, and build the other sources in `scratch`. Without a language, take the commonest."""
    corpora = [Path(argument) for argument in arguments if is_corpus(Path(argument))]
    sources = resolve([argument for argument in arguments if Path(argument) not in corpora], repos)
    folders = list(dict.fromkeys([*corpora, scratch]))
    shards: dict[str, list[Shard]] = {}
    sizes = Counter[str]()
    for family in [language] if language else FAMILIES:
        build_corpus(
            sources, family, scratch, fixes=fixes, snapshots=snapshots, view=view, jobs=jobs, on_progress=on_progress
        )
        shards[family] = []
        for folder in folders:
            own = open_shards(folder, family, view)
            if not own and view == "names":  # a narrow unit is a wide one with no slots but its locals
                own = open_shards(folder, family, "functions")
            shards[family] += own
        sizes[family] = sum(len(shard.nodes) for shard in shards[family])
    family, size = sizes.most_common(1)[0]
    if not size and corpora:
        raise VarmisuseError(f"{corpora[0]} holds no {language or 'code'} built with --view {view}")
    if not size:
        raise VarmisuseError(
            f"found no supported files with {language or 'Python, JavaScript or TypeScript'} functions"
        )
    return family, shards[family]
