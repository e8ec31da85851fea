"""`varmisuse train`."""

from importlib.util import find_spec
from pathlib import Path

import click

from varmisuse.cli.terminal import jobs_option, language_option, repos_option, tell
from varmisuse.errors import VarmisuseError


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--output", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The new model folder.")
@click.option(
    "--from",
    "start",
    metavar="bundled|bundled-completion|bundled-reviewer|DIR",
    help="Adapt this model.",
)
@click.option("--recipe", "recipe_file", type=click.Path(path_type=Path), metavar="FILE", help="Sizes and schedule.")
@click.option("--minutes", type=click.FloatRange(0, 1e6, min_open=True), help="Train this long, instead of by epochs.")
@click.option("--reviewer-base", metavar="DIR", help="A reviewer's base model, in place of a download.")
@language_option
@click.option("--seed", type=click.IntRange(0), help="[default: the recipe's, or 0]")
@click.option("--overwrite", is_flag=True, help="Replace the model in the output folder.")
@repos_option
@jobs_option
def train(
    *,
    sources: tuple[str, ...],
    output: Path,
    start: str | None,
    recipe_file: Path | None,
    minutes: float | None,
    reviewer_base: str | None,
    language: str | None,
    seed: int | None,
    overwrite: bool,
    repos: Path | None,
    jobs: int,
) -> None:
    """Train a model on folders, git URLs, manifests or built corpora.

    An interrupted run goes on when the same command is given again.
    """
    missing = [name for name in ("torch", "onnx", "tensorboard") if not find_spec(name)]
    if missing:
        raise VarmisuseError(
            f"training needs {', '.join(missing)}: install the `train` extra, `pip install '.[train]'`"
        )
    from msgspec.structs import replace

    from varmisuse.training import pipeline
    from varmisuse.training.job import Plan
    from varmisuse.training.recipe import read_recipe

    recipe = read_recipe(recipe_file, start)
    schedule = recipe.training
    if minutes is not None:
        schedule = replace(schedule, minutes=minutes)
    if seed is not None:
        schedule = replace(schedule, seed=seed)
    recipe = replace(
        recipe,
        language=language or recipe.language,
        reviewer_base=reviewer_base or recipe.reviewer_base,
        training=schedule,
    )
    results = pipeline.train(Plan(sources, output, recipe, start, repos, overwrite, jobs), tell)
    if results:
        print(results)
