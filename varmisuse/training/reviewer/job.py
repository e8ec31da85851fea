"""Training a reviewer."""

import math
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from varmisuse.detect.reviewer import folder as layout
from varmisuse.detect.reviewer.api import load_reviewer
from varmisuse.detect.reviewer.folder import Description
from varmisuse.detect.reviewer.weights import read_update
from varmisuse.errors import VarmisuseError
from varmisuse.runtime.folder import DESCRIPTION, ModelError
from varmisuse.runtime.lanes import Index
from varmisuse.training.card import Card, results_text
from varmisuse.training.checkpoint import Progress
from varmisuse.training.job import Job, Run
from varmisuse.training.kinds import is_bundled
from varmisuse.training.loop import Loss
from varmisuse.training.rates import ENOUGH_LINES
from varmisuse.training.reviewer.base import LOCAL_BASE, choose_base, load_base
from varmisuse.training.reviewer.building import gather_texts
from varmisuse.training.reviewer.data import WindowData
from varmisuse.training.reviewer.export import write_reviewer
from varmisuse.training.reviewer.levels import calibrated, held_out_files
from varmisuse.training.reviewer.network import ReviewerNetwork
from varmisuse.training.reviewer.objective import any_bug_loss, joined, pointer_loss, real_bug_loss
from varmisuse.training.reviewer.settings import ReviewerSettings

FEWEST_WINDOWS = 20
_HELD_OUT_BATCHES = 4


class ReviewerJob(Job):
    """One reviewer serves every language. Each window counts as its full size in tokens."""

    network: ReviewerNetwork
    counted = "tokens"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        plan, recipe = run.plan, run.plan.recipe
        if recipe.training.paper_filters or recipe.training.longest:
            raise VarmisuseError("paper-filters and longest choose units, and a reviewer reads text")
        self.base_folder = Path(recipe.reviewer_base) if recipe.reviewer_base else None
        # The bundled reviewer also lends a new one its formulas.
        parent_folder = Path(plan.start) if plan.start and not is_bundled(plan.start) else layout.bundled_folder()
        self.parent = layout.read_description(parent_folder)
        if plan.start:
            self.base, self.sizes = self.parent.base, self.parent.sizes
        else:
            assert isinstance(recipe.network, ReviewerSettings)
            self.base, self.sizes = choose_base(self.base_folder, recipe.network)
        pretrained = load_base(self.base, self.base_folder, run.tell)
        self.network = ReviewerNetwork(self.sizes, pretrained.weights)
        if plan.start:
            _load_update(self.network, parent_folder, self.parent)

        run.tell("Reading the sources.")
        self.texts = gather_texts(
            plan.sources,
            recipe.language or None,
            run.work / "corpus",
            repos=plan.repos,
            jobs=plan.jobs,
            fixes=run.fixes,
            snapshots=recipe.snapshots,
        )
        self.data = WindowData(self.texts, pretrained.lexer, self.sizes.window)
        self._windows_in_batch = max(1, round(recipe.training.batch_nodes / self.sizes.window))
        self._check_amount()

    @property
    def command(self) -> str:
        if self.base.name == LOCAL_BASE:
            return f"scan --depth review --reviewer-base {self.base_folder}"
        return "scan --depth review"

    @property
    def epoch_nodes(self) -> int:
        return len(self.data.training) * self.sizes.window

    def nodes(self, batch: Index) -> int:
        return len(batch) * self.sizes.window

    def training_batches(self, random: np.random.Generator) -> list[Index]:
        return self._dealt(self.data.training, random)

    def held_out_batches(self) -> list[Index]:
        return self._dealt(self.data.held_out, np.random.default_rng(0))[:_HELD_OUT_BATCHES]

    def loss(self, network: nn.Module, batch: Index, random: np.random.Generator, *, is_training: bool) -> Loss:
        hardware = self.run.hardware
        windows = joined([self.data.example(number, random) for number in batch.tolist()], hardware.device)
        with hardware.autocast():
            outputs = network(windows.ids, windows.lengths, windows.first, windows.last)
        any_bug, real_bug = outputs.wrong.unbind(2)
        total = pointer_loss(outputs, windows) + any_bug_loss(any_bug, windows)
        # With no real bugs to learn from, the second logit keeps what it knows, or else learns what the first does.
        if self.data.real_bugs:
            total = total + real_bug_loss(real_bug, windows)
        elif not self.run.plan.start:
            total = total + any_bug_loss(real_bug, windows)
        return Loss(total, predictions=len(batch))

    def finish(self, folder: Path, progress: Progress) -> str:
        update = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        description = write_reviewer(folder, self.base, self.sizes, update, self.parent.calibration, compact=False)
        notes = self._set_levels(folder, description)
        results = results_text(progress, before={} if self.run.plan.start else None, after={}, notes=notes)
        self._card().write(folder, progress, results, unit=self.counted)
        return results

    def _set_levels(self, folder: Path, description: Description) -> list[str]:
        """Replace the inherited levels where there is held-out code to set them on, and say what was done."""
        plan = self.run.plan
        origin = "the reviewer that was adapted" if plan.start else "the bundled reviewer"
        calibration = dict(description.calibration)
        notes = []
        for family in description.calibration:
            files = held_out_files(self.texts.by_family.get(family, []))
            lines = sum(file.lines for file in files)
            if not lines or (plan.start and lines < ENOUGH_LINES):
                why = f"{lines:,} held-out lines are under the {ENOUGH_LINES:,} needed"
                notes.append(f"Levels for {family} are inherited from {origin}: {why}.")
                continue
            self.run.tell(f"Setting levels on {lines:,} held-out lines of {family}.")
            reviewer = load_reviewer(folder, self.base_folder, plan.jobs, self.run.tell)
            calibration[family], unset = calibrated(reviewer, family, files)
            if calibration[family] == description.calibration[family]:
                why = f"it doubts too few names in {lines:,} held-out lines"
                notes.append(f"Levels for {family} are inherited from {origin}: {why}.")
                continue
            how = "set on" if lines >= ENOUGH_LINES else "extrapolated from only"
            notes.append(f"Levels for {family} were {how} {lines:,} held-out lines.")
            if unset:
                notes.append(f"Those of its formulas {', '.join(unset)} had too few doubts, and are inherited.")
        (folder / DESCRIPTION).write_bytes(replace(description, calibration=calibration).to_json())
        return notes

    def _card(self) -> Card:
        parameters = sum(parameter.numel() for parameter in self.network.parameters())
        is_local = self.base.name == LOCAL_BASE
        return Card(
            title="A varmisuse reviewer",
            command="scan --depth review --reviewer-base BASE" if is_local else self.command,
            network=f"An update of rank {self.sizes.rank} to {self.sizes.layers} layers of {self.base.name}, "
            f"and a head: {parameters:,} parameters",
            start="Adapted from another reviewer" if self.run.plan.start else "The base",
            data=f"{len(self.data.training):,} windows, with {self.data.real_bugs:,} real bugs and their repairs",
            limits=f"A finding is a guess from {self.sizes.window} tokens of one file. "
            "The base is not in this folder, and has its own licence.",
        )

    def _dealt(self, examples: list[int], random: np.random.Generator) -> list[Index]:
        return np.array_split(random.permutation(examples), math.ceil(len(examples) / self._windows_in_batch))

    def _check_amount(self) -> None:
        training, held_out = len(self.data.training), len(self.data.held_out)
        if training < FEWEST_WINDOWS or not held_out:
            raise VarmisuseError(
                f"too little code: {training} windows to train on and {held_out} to hold out, "
                f"where {FEWEST_WINDOWS} and 1, in different files, are the least"
            )
        real = f"{self.data.real_bugs:,} of them with a real bug"
        self.run.tell(f"Training on {training:,} windows, {real}, and holding out {held_out:,}.")


def _load_update(network: ReviewerNetwork, folder: Path, description: Description) -> None:
    update = read_update(layout.read_part(folder, description, layout.UPDATE))
    if not all(np.isfinite(array).all() for array in update.values()):
        raise ModelError(folder, f"{layout.UPDATE} holds NaN or infinite weights")
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in update.items()})
    except RuntimeError as error:
        raise ModelError(folder, f"its update does not fit its sizes: {error}") from error
