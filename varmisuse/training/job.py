"""What each kind of model gives the pipeline."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from varmisuse.training.checkpoint import Progress
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.hardware import Hardware
from varmisuse.training.loop import Task
from varmisuse.training.recipe import Recipe


@dataclass(frozen=True)
class Plan:
    """What the user asked to train."""

    sources: Sequence[str]
    output: Path
    recipe: Recipe
    start: str | None = None  # a model folder, or a bundled model
    repos: Path | None = None
    overwrite: bool = False
    jobs: int = 1


@dataclass(frozen=True)
class Run:
    """A plan, and what the pipeline has set up for it."""

    plan: Plan
    fixes: Sequence[Fix]  # the recipe's
    work: Path  # a folder that lasts until the run is finished
    hardware: Hardware
    tell: Callable[[str], None]


class Job(Task):
    """The training of one model. Making it does all that comes before the first step."""

    counted = "nodes"  # what the size of a batch is measured in

    def __init__(self, run: Run) -> None:
        self.run = run

    @property
    @abstractmethod
    def command(self) -> str:
        """Return the command that takes the model, as far as `--model`."""

    @abstractmethod
    def finish(self, folder: Path, progress: Progress) -> str:
        """Write the trained network's model folder, and return its results as Markdown."""
