"""`varmisuse train`, from sources to a finished model folder."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec
import torch

from varmisuse.training.corpus.fixes import read_fixes
from varmisuse.training.hardware import set_up
from varmisuse.training.job import Plan, Run
from varmisuse.training.kinds import kind_of_settings, kind_of_start
from varmisuse.training.loop import Trainer
from varmisuse.training.monitor import Monitor
from varmisuse.training.workspace import LOGS, Workspace


def train(plan: Plan, tell: Callable[[str], None]) -> str | None:
    """Train, or go on with an interrupted run. The first process returns the results."""
    recipe = plan.recipe
    kind = kind_of_start(plan.start) if plan.start else kind_of_settings(recipe.network)
    job_class = kind.job_class()
    hardware = set_up()
    workspace = Workspace(plan.output, plan.overwrite)
    fixes = [fix for name in recipe.fixes for fix in read_fixes(Path(name))]

    with hardware.in_turn():
        if hardware.is_first:
            workspace.open(_identity(plan))
        torch.manual_seed(recipe.training.seed)
        job = job_class(Run(plan, fixes, workspace.folder, hardware, tell if hardware.is_first else _ignore))

    trainer = Trainer(job, recipe.training, workspace.folder, hardware)
    if not hardware.is_first:
        trainer.run(_ignore)
        return None
    if trainer.progress.step:
        tell(f"Resuming from step {trainer.progress.step}.")
    with closing(Monitor(workspace.folder / LOGS, tell, job.counted)) as monitor:
        trainer.run(monitor)

    model = workspace.folder / "model"
    results = job.finish(model, trainer.progress)
    shutil.copytree(workspace.folder / LOGS, model / LOGS, dirs_exist_ok=True)
    workspace.publish(model)
    tell(f"Done. Use it with: varmisuse {job.command} --model {plan.output}")
    return results


def _identity(plan: Plan) -> object:
    """Return what must stay the same for a run to go on. The schedule may change, to lengthen it or slow it down."""
    recipe = plan.recipe
    settings = msgspec.to_builtins(recipe.network)
    return [list(plan.sources), plan.start, recipe.language, settings, recipe.reviewer_base, recipe.training.seed]


def _ignore(_news: object) -> None:
    """Only the first process reports."""
