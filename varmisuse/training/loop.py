"""The resumable training loop. It takes batches and a loss, and knows no kind of model."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.lanes import Index
from varmisuse.training import checkpoint
from varmisuse.training.checkpoint import Progress
from varmisuse.training.hardware import Hardware
from varmisuse.training.optimizers import new_optimizers
from varmisuse.training.schedule import Schedule

CHECKPOINT_SECONDS = 30
VALIDATIONS = 10  # in a run, and one after each epoch
PATIENCE = 10  # epochs without a better held-out loss, after which a run ends early
LARGEST_GRADIENT = 1.0  # its norm


class Loss(NamedTuple):
    """A batch's loss, as a sum, so that processes can add theirs up."""

    total: Tensor
    predictions: float


class Task(ABC):
    """A network and what it learns from. A *batch* is an array with the numbers of some examples."""

    network: nn.Module

    @property
    @abstractmethod
    def epoch_nodes(self) -> int:
        """Return the size of all training examples together."""

    @abstractmethod
    def nodes(self, batch: Index) -> int:
        """Return a batch's size."""

    @abstractmethod
    def training_batches(self, random: np.random.Generator) -> list[Index]:
        """Deal out one epoch."""

    @abstractmethod
    def held_out_batches(self) -> list[Index]:
        """Return the batches to validate on, the same each time."""

    @abstractmethod
    def loss(self, network: nn.Module, batch: Index, random: np.random.Generator, *, is_training: bool) -> Loss:
        """Run `network`, which is the task's own or a wrapper that shares its gradients, on a batch."""


@dataclass(frozen=True)
class Status:
    """What the loop reports after each step."""

    progress: Progress
    done: float  # share of the run
    loss: float
    held_out_loss: float | None


class Trainer:
    """Trains a task's network in place, keeping its state in a folder."""

    def __init__(self, task: Task, schedule: Schedule, folder: Path, hardware: Hardware) -> None:
        self.task = task
        self.schedule = schedule
        self.hardware = hardware
        self.network = task.network.to(hardware.device)
        self.optimizers = new_optimizers(self.network, schedule, hardware.bfloat16)
        self.latest = folder / checkpoint.LATEST
        self.best = folder / checkpoint.BEST
        self.progress = Progress()
        if self.latest.exists():
            self.progress = checkpoint.load(self.latest, self.network, self.optimizers)
        self._groups = [group for optimizer in self.optimizers for group in optimizer.param_groups]
        self._full_rates = [group["lr"] for group in self._groups]
        self._planned_nodes = schedule.nodes or schedule.epochs * task.epoch_nodes

    def run(self, report: Callable[[Status], None]) -> None:
        """Train to the end of the schedule, and leave the network with the weights that did best on held-out code."""
        progress = self.progress
        shared = self.hardware.shared(self.network)
        if not progress.step:
            progress.first_loss = self._validate()  # so that adapting can never end worse than it began
        last_saved = time.monotonic()
        batches = self._batches()
        while self._done() < 1 and progress.epoch <= progress.best_epoch + PATIENCE:
            stage = self._stage()
            loss = self._step(shared, next(batches))
            is_milestone = self._stage() != stage
            held_out_loss = self._validate() if is_milestone else None
            report(Status(progress, min(self._done(), 1), loss, held_out_loss))
            is_due = is_milestone or time.monotonic() - last_saved > CHECKPOINT_SECONDS
            if is_due and self.hardware.is_first:
                checkpoint.save(self.latest, self.network, self.optimizers, progress)
                last_saved = time.monotonic()
        if self.hardware.is_first:
            checkpoint.load(self.best, self.network, ())

    def _done(self) -> float:
        if self.schedule.minutes:
            return self.progress.seconds / (60 * self.schedule.minutes)
        return self.progress.nodes / self._planned_nodes

    def _stage(self) -> tuple[int, int]:
        """A validation follows each change of this."""
        return self.progress.epoch, int(self._done() * VALIDATIONS)

    def _batches(self) -> Iterator[Index]:
        """Yield this process's share of each batch, from where the run stopped."""
        progress, hardware = self.progress, self.hardware
        while True:
            random = np.random.default_rng([self.schedule.seed, progress.epoch])
            for batch in self.task.training_batches(random)[progress.batch :]:
                progress.batch += 1
                one_for_each = np.resize(batch, max(len(batch), hardware.processes))  # repeating, if it must
                yield one_for_each[hardware.rank :: hardware.processes]
            progress.epoch += 1
            progress.batch = 0

    def _step(self, shared: nn.Module, batch: Index) -> float:
        """Learn from one batch, and return its mean loss."""
        progress, hardware = self.progress, self.hardware
        started, cpu_started = time.monotonic(), time.process_time()
        factor = self.schedule.rate_factor(progress.step, progress.epoch, self._done())
        for group, full_rate in zip(self._groups, self._full_rates, strict=True):
            group["lr"] = full_rate * factor

        random = np.random.default_rng([self.schedule.seed, progress.step, hardware.rank])
        loss = self.task.loss(shared, batch, random, is_training=True)
        total, predictions, nodes = hardware.total(loss.total.item(), loss.predictions, self.task.nodes(batch))
        if not math.isfinite(total):
            raise VarmisuseError(f"the loss stopped being finite at step {progress.step}; lower the learning rate")
        predictions = max(predictions, 1)
        torch.autograd.backward(loss.total * hardware.processes / predictions)  # their gradients are averaged
        nn.utils.clip_grad_norm_(self.network.parameters(), LARGEST_GRADIENT)
        for optimizer in self.optimizers:
            optimizer.step()
            optimizer.zero_grad()

        # All processes must agree on when the run ends, so they share one clock.
        seconds, cpu_seconds = hardware.total(time.monotonic() - started, time.process_time() - cpu_started)
        progress.seconds += seconds / hardware.processes
        progress.cpu_seconds += cpu_seconds
        progress.nodes += int(nodes)
        progress.step += 1
        return total / predictions

    def _validate(self) -> float:
        """Return the mean loss on held-out code, and keep the weights if it is the best so far."""
        progress, hardware = self.progress, self.hardware
        batches = self.task.held_out_batches()
        total = predictions = 0.0
        with torch.no_grad():
            for number in range(hardware.rank, len(batches), hardware.processes):
                loss = self.task.loss(self.network, batches[number], np.random.default_rng([number]), is_training=False)
                total += loss.total.item()
                predictions += loss.predictions
        total, predictions = hardware.total(total, predictions)
        mean = total / max(predictions, 1)
        if mean < progress.best_loss:
            progress.best_loss = mean
            progress.best_epoch = progress.epoch
            if hardware.is_first:
                checkpoint.save(self.best, self.network, (), progress)
        return mean
