"""`varmisuse train`, from sources to a finished model folder."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from varmisuse.corpus.gather import gather
from varmisuse.corpus.mine import Fix, read_fixes
from varmisuse.corpus.shards import Shard
from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.inference import folder as layout
from varmisuse.inference.architecture import Architecture
from varmisuse.inference.folder import LEVELS, Description
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.networks.base import Network
from varmisuse.networks.choice import new_network
from varmisuse.networks.detector import Detector
from varmisuse.training.calibration import Calibration, calibrate
from varmisuse.training.card import card, command_for, results_table
from varmisuse.training.checkpoint import Progress
from varmisuse.training.counting import build_vocabulary
from varmisuse.training.data import Dataset
from varmisuse.training.export import load_network, network_parts, write_model
from varmisuse.training.hardware import set_up
from varmisuse.training.loop import Trainer
from varmisuse.training.monitor import Monitor
from varmisuse.training.recipe import Recipe
from varmisuse.training.workspace import Workspace

FEWEST_UNITS, FEWEST_FILES = 50, 5


@dataclass(frozen=True)
class Request:
    """What to train."""

    sources: Sequence[str]
    output: Path
    recipe: Recipe
    start: str | None = None  # a model folder, or "bundled"
    repos: Path | None = None
    overwrite: bool = False
    jobs: int = 1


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
        language, shards, base, network, data = _prepare(request, work, fixes, tell)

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


def _prepare(
    request: Request, work: Path, fixes: list[Fix], tell: Callable[[str], None]
) -> tuple[str, list[Shard], Path | None, Network, Dataset]:
    recipe, language = request.recipe, request.recipe.language or None
    architecture = recipe.network
    if request.start and request.start != "bundled":
        own = layout.read_description(Path(request.start))
        if language not in (None, own.language):
            raise VarmisuseError(f"the model in {request.start} is for {own.language}, not {language}")
        language, architecture = own.language, own.architecture
    elif request.start:
        architecture = Architecture(objective="copy" if architecture.completes else "slots")
    if architecture.completes and (fixes or recipe.training.paper_filters):
        raise VarmisuseError("fixes and paper-filters are for detectors, and this is a completion model")
    tell("Encoding the sources.")
    language, shards = gather(
        request.sources,
        language,
        work / "corpus",
        repos=request.repos,
        jobs=request.jobs,
        fixes=fixes,
        snapshots=recipe.snapshots,
        view=architecture.view,
    )
    base = Path(request.start) if request.start else None
    if request.start == "bundled":
        base = layout.bundled(language, completes=architecture.completes)

    torch.manual_seed(recipe.training.seed)
    if base:
        network = load_network(base)
        if isinstance(network, Detector) and layout.RANKER in layout.read_description(base).checksums and not fixes:
            # The ranker reads the hidden vector, whose units must keep their meaning.
            network.objective.requires_grad_(False)
    else:
        if not (stored := work / layout.VOCABULARY).exists():
            with replacing(stored) as file:
                file.write(json.dumps(build_vocabulary(shards, recipe.network).to_json()).encode())
        network = new_network(recipe.network, Vocabulary(**json.loads(stored.read_bytes())))
    data = Dataset(shards, network.vocabulary, work, recipe.training)
    noun, fewest = ("files", FEWEST_FILES) if architecture.completes else ("functions", FEWEST_UNITS)
    if len(data.training) < fewest or not len(data.held_out):
        raise VarmisuseError(
            f"too little {language} code: {len(data.training)} distinct {noun} to train on and "
            f"{len(data.held_out)} to hold out, where {fewest} and 1, in different files, are the least"
        )
    tell(f"Training on {len(data.training):,} {language} {noun}, and holding out {len(data.held_out):,}.")
    return language, shards, base, network, data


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
    description, parts = (
        Description(language, network.architecture, dict.fromkeys(() if completes else LEVELS, 0.5)),
        {},
    )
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
