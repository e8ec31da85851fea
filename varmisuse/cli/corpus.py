"""`varmisuse corpus`."""

from functools import partial
from pathlib import Path

import click

from varmisuse.cli.terminal import counted, jobs_option, language_option, progress_bar, repos_option, tell
from varmisuse.files import replacing

_sources = click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
_PATH = click.Path(path_type=Path)


@click.group()
def corpus() -> None:
    """Prepare training data from folders, git URLs and manifests."""


@corpus.command()
@_sources
@click.option("--output", required=True, type=_PATH, metavar="DIR", help="The corpus. Its finished shards are kept.")
@click.option("--fixes", type=_PATH, metavar="FILE", help="Leave out the functions that these mined fixes repaired.")
@click.option(
    "--snapshots", type=click.IntRange(1), default=1, show_default=True, help="Commits to read of each history."
)
@click.option(
    "--view",
    type=click.Choice(["functions", "names", "prefix", "tree", "text"]),
    help="For narrow detectors, wide ones, completion, the papers' tables, or reviewers. [default: the first two]",
)
@language_option
@repos_option
@jobs_option
def build(
    *,
    sources: tuple[str, ...],
    output: Path,
    fixes: Path | None,
    snapshots: int,
    view: str | None,
    language: str | None,
    repos: Path | None,
    jobs: int,
) -> None:
    """Encode sources into shards that `train` and `evaluate synthetic` read."""
    from varmisuse.training.corpus.fixes import read_fixes
    from varmisuse.training.corpus.gather import gather

    mined = read_fixes(fixes) if fixes else []
    if view == "text":
        from varmisuse.training.reviewer.building import gather_texts

        with progress_bar("Reading") as update:
            texts = gather_texts(
                sources, language, output, repos=repos, jobs=jobs, fixes=mined, snapshots=snapshots, on_progress=update
            )
        tell(f"{output} holds {texts.summary()}.")
        return
    # The bundled detectors are wide, and one that is trained from nothing is narrow unless its recipe says otherwise.
    for each_view in [view] if view else ["functions", "names"]:
        with progress_bar("Encoding") as update:
            language, shards = gather(
                sources,
                language,
                output,
                repos=repos,
                jobs=jobs,
                fixes=mined,
                snapshots=snapshots,
                view=each_view,
                on_progress=update,
            )
    units = sum(len(shard.index) for shard in shards)
    nodes = sum(len(shard.nodes) for shard in shards)
    tell(f"{output} holds {units:,} {language} units, {nodes:,} nodes, from {counted(len(shards), 'source')}.")


@corpus.command()
@_sources
@click.option("--output", required=True, type=_PATH, metavar="FILE", help="The fixes, as JSON lines.")
@language_option
@repos_option
@jobs_option
def mine(sources: tuple[str, ...], output: Path, language: str | None, repos: Path | None, jobs: int) -> None:
    """Find real fixes of one name, or of two swapped ones, in git history."""
    from varmisuse.training.corpus.manifests import as_line
    from varmisuse.training.corpus.mining.mine import mine as mine_one
    from varmisuse.training.corpus.sources import resolve
    from varmisuse.workers import map_unordered

    resolved = resolve(sources, repos)
    fixes_by_source = {}
    with replacing(output) as file, progress_bar("Mining") as update:
        for number, fixes in map_unordered(partial(mine_one, family=language), resolved, jobs):
            fixes_by_source[number] = fixes
            update(len(fixes_by_source), len(resolved))
        for number in range(len(resolved)):
            file.writelines(map(as_line, fixes_by_source[number]))
    total = sum(map(len, fixes_by_source.values()))
    tell(f"Fixes found in {counted(len(resolved), 'source')}: {total:,}.")
