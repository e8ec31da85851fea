"""The kinds of model that can be trained. Each has a folder here, whose `job` module holds all that is its own."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from varmisuse.errors import VarmisuseError
from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.common import Table
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.training.reviewer import settings as reviewer
from varmisuse.training.schedule import ADAPTING, Schedule

if TYPE_CHECKING:
    from varmisuse.training.job import Job


@dataclass(frozen=True)
class Kind:
    """What a recipe and the command line need to know about a kind of model."""

    name: str  # as in `model.json`
    objectives: tuple[str, ...]  # by which a recipe chooses it
    bundled: str  # what `--from` calls its bundled model
    settings: Table  # the defaults of `[network]`
    schedule: Schedule  # those of `[training]`
    adapting: Schedule  # the same with `--from`
    job: str  # its class, by name, since kinds need different extras
    extra: str = ""  # that it needs besides `train`
    extra_modules: tuple[str, ...] = ()

    def job_class(self) -> "type[Job]":
        """Import the class."""
        missing = ", ".join(name for name in self.extra_modules if not find_spec(name))
        if missing:
            advice = f"install the `{self.extra}` extra, `pip install '.[train,{self.extra}]'`"
            raise VarmisuseError(f"training a {self.name} needs {missing}: {advice}")
        job: type[Job] = resolve_name(self.job)
        return job


DETECTOR = Kind(
    name=layout.DETECTOR,
    objectives=("slots", "pointer"),
    bundled="bundled",
    settings=DetectorSettings(),
    schedule=Schedule(),
    adapting=ADAPTING,
    job="varmisuse.training.detector.job:DetectorJob",
)
COMPLETION = Kind(
    name=layout.COMPLETION,
    objectives=("copy", "next-value"),
    bundled="bundled-completion",
    settings=CompletionSettings(),
    schedule=Schedule(),
    adapting=ADAPTING,
    job="varmisuse.training.completion.job:CompletionJob",
)
REVIEWER = Kind(
    name=layout.REVIEWER,
    objectives=("review",),
    bundled="bundled-reviewer",
    settings=reviewer.ReviewerSettings(),
    schedule=reviewer.SCHEDULE,
    adapting=reviewer.ADAPTING,
    job="varmisuse.training.reviewer.job:ReviewerJob",
    extra="review",
    extra_modules=("tokenizers", "safetensors", "huggingface_hub"),
)
KINDS = (DETECTOR, COMPLETION, REVIEWER)


def is_bundled(start: str) -> bool:
    """Return whether the value of `--from` names a bundled model, as opposed to a folder."""
    return any(start == kind.bundled for kind in KINDS)


def kind_of_start(start: str) -> Kind:
    """Return the kind of the model that `--from` names."""
    if is_bundled(start):
        return next(kind for kind in KINDS if kind.bundled == start)
    name = layout.kind_of(Path(start))
    return next(kind for kind in KINDS if kind.name == name)


def kind_of_settings(settings: Table) -> Kind:
    """Return the kind that a `[network]` table describes."""
    return next(kind for kind in KINDS if type(kind.settings) is type(settings))
