"""`varmisuse train`, from sources to a finished model folder."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from varmisuse.runtime import folder as layout
from varmisuse.runtime.folder import LEVELS, Description
from varmisuse.training.card import card, command_for, results_table
from varmisuse.training.checkpoint import Progress
from varmisuse.training.corpus.mine import Fix, read_fixes
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.detector.calibration import Calibration, calibrate
from varmisuse.training.export import network_parts, write_model
from varmisuse.training.hardware import set_up
from varmisuse.training.loop import Trainer
from varmisuse.training.monitor import Monitor
from varmisuse.training.networks.base import Network
from varmisuse.training.preparation import Request, prepare
from varmisuse.training.workspace import Workspace


def train(request: Request, tell: Callable[[str], None]) -> str | None:
    """Train, or go on with an interrupted run. The first process returns the results."""
    hardware, recipe = set_up(), request.recipe
    tell = (lambda line: None) if hardware.rank else tell
    workspace = Workspace(request.output, request.overwrite)
    fixes = read_fixes(Path(recipe.fixes)) if recipe.fixes else []
    # The schedule may change between attempts, so that a run can be lengthened or its learning rate lowered.
    identity = [list(request.sources), request.start, recipe.language, asdict(recipe.network), recipe.training.seed]
    with hardware.in_turn():
        work = workspace.folder if hardware.rank else workspace.open(identity)
        language, shards, base, network, data = prepare(request, work, fixes, tell)

    trainer = Trainer(network, data, recipe.training, work, hardware)
    if hardware.rank:
        trainer.run(lambda status: None)
        return None
    if trainer.progress.step:
        tell(f"Resuming from step {trainer.progress.step}.")
    with closing(Monitor(work / "logs", tell)) as monitor:
        trainer.run(monitor)

    if not network.architecture.completes:
        tell("Setting thresholds on held-out code.")
    results = finish(work / "model", language, network, shards, trainer.progress, fixes, request.repos, base)
    shutil.copytree(work / "logs", work / "model" / "logs", dirs_exist_ok=True)
    workspace.publish(work / "model")
    tell(f"Done. Use it with: varmisuse {command_for(network.architecture)} --model {request.output}")
    return results


def finish(
    folder: Path,
    language: str,
    network: Network,
    shards: Sequence[Shard],
    progress: Progress,
    fixes: Sequence[Fix],
    repos: Path | None,
    base: Path | None,
) -> str:
    """Write a trained network's model folder, and return its results."""
    completes = network.architecture.completes
    thresholds = {} if completes else dict.fromkeys(LEVELS, 0.5)
    description, parts = Description(language, network.architecture, thresholds), {}
    if base:
        description = layout.read_description(base)
        parts = layout.read_parts(base, description)
    write_model(folder, description, parts | network_parts(network))
    calibration = Calibration("", {}, {}) if completes else calibrate(folder, shards, fixes, repos, base)
    notes = [calibration.note]
    if base and progress.best_loss >= progress.first_loss:
        notes.append("Adapting did not help on the held-out code, so the weights are unchanged.")
    elif base and (worse := calibration.worse()):
        notes.append(f"Worse than before: {'; '.join(worse)}.")
    table = results_table(calibration, progress.first_loss if base else None, progress.best_loss)
    results = f"{table}\n\n{' '.join(notes).strip()}".strip()
    start = "Adapted from another model" if base else "Random weights"
    (folder / layout.CARD).write_text(card(language, network, shards, progress, start, results), "utf-8")
    return results
