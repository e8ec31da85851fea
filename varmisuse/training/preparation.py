"""Everything before the first step: the corpus, the network and its batches."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.runtime import folder as layout
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.corpus.gather import gather
from varmisuse.training.corpus.mine import Fix
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.counting import build_vocabulary
from varmisuse.training.data import Dataset
from varmisuse.training.export import load_network
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.choice import new_network
from varmisuse.training.networks.detector import Detector
from varmisuse.training.recipe import Recipe

FEWEST_UNITS, FEWEST_FILES = 50, 5
_BUNDLED = {"bundled": Architecture(), "bundled-completion": Architecture(objective="copy")}  # their kinds


@dataclass(frozen=True)
class Request:
    """What to train."""

    sources: Sequence[str]
    output: Path
    recipe: Recipe
    start: str | None = None  # a model folder, or a bundled model
    repos: Path | None = None
    overwrite: bool = False
    jobs: int = 1


def prepare(
    request: Request, work: Path, fixes: list[Fix], tell: Callable[[str], None]
) -> tuple[str, list[Shard], Path | None, Network, Dataset]:
    """Return the language, the shards, the model that is adapted (if any), the network and its data."""
    recipe = request.recipe
    language, architecture = _starting_point(request)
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
    if request.start in _BUNDLED:
        base = layout.bundled(language, completes=architecture.completes)

    torch.manual_seed(recipe.training.seed)
    network = _adaptable(base, bool(fixes)) if base else _untrained(architecture, shards, work / layout.VOCABULARY)
    data = Dataset(shards, network.vocabulary, work, recipe.training)
    noun, fewest = ("files", FEWEST_FILES) if architecture.completes else ("functions", FEWEST_UNITS)
    if len(data.training) < fewest or not len(data.held_out):
        raise VarmisuseError(
            f"too little {language} code: {len(data.training)} distinct {noun} to train on and "
            f"{len(data.held_out)} to hold out, where {fewest} and 1, in different files, are the least"
        )
    tell(f"Training on {len(data.training):,} {language} {noun}, and holding out {len(data.held_out):,}.")
    return language, shards, base, network, data


def _starting_point(request: Request) -> tuple[str | None, Architecture]:
    language = request.recipe.language or None
    if not request.start or request.start in _BUNDLED:
        return language, _BUNDLED.get(request.start or "", request.recipe.network)
    own = layout.read_description(Path(request.start))
    if language not in (None, own.language):
        raise VarmisuseError(f"the model in {request.start} is for {own.language}, not {language}")
    return own.language, own.architecture


def _adaptable(base: Path, trains_ranker: bool) -> Network:
    network = load_network(base)
    if isinstance(network, Detector) and layout.RANKER in layout.read_description(base).checksums and not trains_ranker:
        # The ranker reads the hidden vector, whose units must keep their meaning.
        network.objective.requires_grad_(False)
    return network


def _untrained(architecture: Architecture, shards: Sequence[Shard], vocabulary: Path) -> Network:
    if not vocabulary.exists():
        with replacing(vocabulary) as file:
            file.write(json.dumps(build_vocabulary(shards, architecture).to_json()).encode())
    return new_network(architecture, Vocabulary(**json.loads(vocabulary.read_bytes())))
