"""`varmisuse evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from varmisuse.cli.terminal import (
    TerminalListener,
    figures_option,
    jobs_option,
    language_option,
    model_option,
    print_figures,
    repos_option,
    tell,
)
from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from varmisuse.project.settings import Depth

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def evaluate() -> None:
    """Measure a model."""


def _language_of(model: Path | None, language: str | None) -> str | None:
    from varmisuse.runtime.folder import read_description

    own = read_description(model).language if model else language
    if language and own != language:
        raise VarmisuseError(f"the model in {model} is for {own}, not {language}")
    return own


@evaluate.command()
@click.argument("files", nargs=-1, required=True, type=_FILE, metavar="FILE...")
@click.option("--outside", type=_FILE, metavar="MANIFEST", help="Leave out these repositories, under any owner.")
@model_option
@figures_option
def great(files: tuple[Path, ...], outside: Path | None, model: Path | None, output_format: str) -> None:
    """Score the network's own pointers on shards of the GREAT data set."""
    from varmisuse.detect.network.model import Model
    from varmisuse.runtime.folder import bundled
    from varmisuse.training.evaluation.great import Repositories, evaluate_great

    _language_of(model, "python")
    left_out = Repositories(outside)
    print_figures(evaluate_great(Model(model or bundled("python")), files, left_out), output_format)


@evaluate.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--held-out", is_flag=True, help="Only the part that training on these sources holds out.")
@click.option("--paper-filters", is_flag=True, help="Only top-level functions of the paper's sizes.")
@click.option(
    "--functions", type=click.IntRange(1), default=10_000, show_default=True, help="About how many to sample."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@model_option
@language_option
@repos_option
@jobs_option
@figures_option
def synthetic(
    *,
    sources: tuple[str, ...],
    held_out: bool,
    paper_filters: bool,
    functions: int,
    seed: int,
    model: Path | None,
    language: str | None,
    repos: Path | None,
    jobs: int,
    output_format: str,
) -> None:
    """Score the network's own pointers on functions with and without an injected bug."""
    from tempfile import TemporaryDirectory

    from varmisuse.detect.network.model import Model
    from varmisuse.runtime.folder import bundled
    from varmisuse.training.corpus.gather import gather
    from varmisuse.training.evaluation.synthetic import tally_synthetic

    with TemporaryDirectory(prefix="varmisuse-") as scratch:
        language = _language_of(model, language)
        view = Model.load(model or bundled(language or "python")).description.settings.view
        language, shards = gather(sources, language, Path(scratch), repos=repos, jobs=jobs, view=view)
        loaded = Model(model or bundled(language))
        tally = tally_synthetic(
            loaded, shards, held_out_only=held_out, paper_filters=paper_filters, most=functions, seed=seed
        )
    if not tally.buggy:
        raise VarmisuseError("none of the chosen functions can take a bug")
    print_figures(tally.figures(loaded.description.no_bug_offset), output_format)


@evaluate.command()
@click.argument("bugs", nargs=-1, required=True, type=_FILE)
@click.argument("mature", type=_FILE)
@click.option(
    "--show", type=click.IntRange(0), default=0, metavar="N", help="List the top N warnings on standard error."
)
@click.option("--depth", type=click.Choice(["quick", "review", "full"]), default="quick", show_default=True)
@click.option(
    "--pull-requests",
    type=click.IntRange(1),
    metavar="N",
    help="In place of MATURE's code, scan N bugs of each list, and their repairs, each as a commit's only change.",
)
@click.option("--reviewer-base", type=click.Path(path_type=Path), metavar="DIR", help="In place of a download.")
@model_option
@language_option
@repos_option
@jobs_option
@figures_option
def real(
    *,
    bugs: tuple[Path, ...],
    mature: Path,
    show: int,
    depth: "Depth",
    pull_requests: int | None,
    reviewer_base: Path | None,
    model: Path | None,
    language: str | None,
    repos: Path | None,
    jobs: int,
    output_format: str,
) -> None:
    """Count the real BUGS that a scan finds, against its warnings on the MATURE repositories."""
    from varmisuse.project.settings import Settings
    from varmisuse.runtime.folder import REVIEWER, bundled, kind_of
    from varmisuse.scan.checker import Checker
    from varmisuse.scan.run import ScanRequest
    from varmisuse.training.evaluation.benchmark import read_benchmark
    from varmisuse.training.evaluation.depths import measure_at_depth
    from varmisuse.training.evaluation.pull_requests import measure_pull_requests, pull_request_figures, sample_cases
    from varmisuse.training.evaluation.real import file_check, measure

    is_reviewer = model is not None and kind_of(model) == REVIEWER
    if is_reviewer and depth == "quick":
        raise VarmisuseError(f"the model in {model} is a reviewer; add --depth review or --depth full")
    family = _language_of(None if is_reviewer else model, language) or "python"
    settings = Settings(min_confidence=0.0, models=(model,) if model else (), depth=depth, reviewer_base=reviewer_base)
    if pull_requests:
        cases = sample_cases(bugs, family, pull_requests, repos)
        with TerminalListener() as listener:
            outcomes = measure_pull_requests(cases, ScanRequest([], settings, jobs=jobs), listener)
        print_figures(pull_request_figures(outcomes), output_format)
        return

    benchmark = read_benchmark(bugs, mature, family, repos)
    if depth == "quick":
        result = measure(benchmark, family, file_check(family, model or bundled(family)), jobs)
    else:
        with TerminalListener() as listener:
            result = measure_at_depth(benchmark, family, settings, Checker(jobs=jobs, listener=listener))
    for warning in result.warnings[:show]:
        place = f"{warning.path}:{warning.line}:{warning.column}"
        tell(f"{warning.confidence:.3f} {place} {warning.found} -> {warning.suggested}")
    print_figures(result.figures(), output_format)


@evaluate.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--held-out", is_flag=True, help="Only code that training on these sources holds out.")
@click.option("--files", type=click.IntRange(1), default=1000, show_default=True, help="The most files to read.")
@click.option("--positions", type=click.IntRange(1), default=1000, show_default=True, help="Cursors to draw from them.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Repeat for an ensemble of models that read trees.  [default: the bundled one]",
)
@language_option
@repos_option
@figures_option
def completion(
    *,
    sources: tuple[str, ...],
    held_out: bool,
    files: int,
    positions: int,
    seed: int,
    models: tuple[Path, ...],
    language: str | None,
    repos: Path | None,
    output_format: str,
) -> None:
    """Score completion at names that functions read, or, for models that read trees, at every node."""
    from varmisuse.complete.network.model import Completer
    from varmisuse.syntax.languages import FAMILIES
    from varmisuse.training.corpus.sources import resolve
    from varmisuse.training.evaluation.completion import at_cursors, on_trees, sample_files, sample_positions

    for folder in models:
        language = _language_of(folder, language)
    loaded = [Completer.load(folder) for folder in models]
    views = {model.description.settings.input for model in loaded}
    if len(models) > 1 and views != {"tree"}:
        raise VarmisuseError("only models that read trees can form an ensemble")
    resolved = resolve(sources, repos)
    families = [language] if language else FAMILIES
    samples = [sample_files(resolved, family, held_out, files) for family in families]
    chosen = max(samples, key=len)
    if views == {"tree"}:
        figures = on_trees(chosen, loaded)
    else:
        figures = at_cursors(sample_positions(chosen, positions, seed), models[0] if models else None)
    print_figures(figures, output_format)
