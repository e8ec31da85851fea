"""The resumable training loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.lanes import Index
from varmisuse.training import checkpoint
from varmisuse.training.checkpoint import Progress
from varmisuse.training.data import Dataset
from varmisuse.training.examples import example
from varmisuse.training.hardware import Hardware
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.layers import Inputs
from varmisuse.training.recipe import Schedule

CHECKPOINT_SECONDS = 30
VALIDATIONS = 10  # in a run, and one after each epoch
PATIENCE = 10  # epochs without a better held-out loss, after which a run ends early
VALIDATION_BATCHES = 20
WARM_UP_STEPS, WARM_UP_SHARE = 40, 0.1  # whichever ends first
DECAY_SHARE = 0.8  # of the run, over which the learning rate falls to zero


@dataclass(frozen=True)
class Status:
    """What the loop reports after each step."""

    progress: Progress
    done: float  # share of the run
    loss: float
    held_out_loss: float | None


class Trainer:
    """Trains a network in place, keeping its state in a folder."""

    def __init__(self, network: Network, data: Dataset, schedule: Schedule, folder: Path, hardware: Hardware) -> None:
        self.network = network.to(hardware.device)
        self.data, self.schedule, self.hardware = data, schedule, hardware
        self.latest, self.best = folder / "checkpoint.npz", folder / "best.npz"
        self.optimizers = _optimizers(network, schedule)
        self.progress = checkpoint.load(self.latest, network, self.optimizers) if self.latest.exists() else Progress()
        self.groups = [group for optimizer in self.optimizers for group in optimizer.param_groups]
        self.rates = [group["lr"] for group in self.groups]
        # Only the layered detector packs short units together.
        self.mixed = 200 if network.architecture.encoder == "layered" and not network.architecture.completes else 0
        self.epoch_nodes = int(data.lengths[data.training].sum())

    def run(self, report: Callable[[Status], None]) -> None:
        """Train to the end of the schedule, and leave the network with the weights that did best on held-out code."""
        progress, shared = self.progress, self.hardware.shared(self.network)
        if not progress.step:
            progress.first_loss = self._validate()  # so that adapting can never end worse than it began
        saved = time.monotonic()
        batches = self._batches()
        while (done := self._done()) < 1 and progress.epoch <= progress.best_epoch + PATIENCE:
            epoch = progress.epoch
            loss = self._step(shared, next(batches), done)
            is_milestone = int(self._done() * VALIDATIONS) > int(done * VALIDATIONS) or progress.epoch > epoch
            report(Status(progress, min(self._done(), 1), loss, self._validate() if is_milestone else None))
            if not self.hardware.rank and (is_milestone or time.monotonic() - saved > CHECKPOINT_SECONDS):
                checkpoint.save(self.latest, self.network, self.optimizers, progress)
                saved = time.monotonic()
        if not self.hardware.rank:
            checkpoint.load(self.best, self.network, ())

    def _done(self) -> float:
        if self.schedule.minutes:
            return self.progress.seconds / (60 * self.schedule.minutes)
        return self.progress.nodes / (self.schedule.nodes or self.schedule.epochs * self.epoch_nodes)

    def _batches(self) -> Iterator[Index]:
        """Yield this process's share of each batch, from where the run stopped."""
        progress, hardware = self.progress, self.hardware
        while True:
            random = np.random.default_rng([self.schedule.seed, progress.epoch])
            for members in self.data.epoch(self.data.training, self.schedule.batch_nodes, random, self.mixed)[
                progress.batch :
            ]:
                progress.batch += 1
                yield np.resize(members, max(len(members), hardware.processes))[hardware.rank :: hardware.processes]
            progress.epoch, progress.batch = progress.epoch + 1, 0

    def _step(self, shared: torch.nn.Module, members: Index, done: float) -> float:
        progress, schedule, hardware = self.progress, self.schedule, self.hardware
        started, cpu_started = time.monotonic(), time.process_time()
        decay = schedule.epoch_decay**progress.epoch if schedule.epoch_decay else min(1, (1 - done) / DECAY_SHARE)
        for group, rate in zip(self.groups, self.rates, strict=True):
            group["lr"] = rate * decay * min(1, max((progress.step + 1) / WARM_UP_STEPS, done / WARM_UP_SHARE))
        loss, count = self._loss(shared, members, [schedule.seed, progress.step, hardware.rank])
        total, count, nodes = hardware.total(loss.item(), count, self.data.lengths[members].sum())
        if not math.isfinite(total):
            raise VarmisuseError(f"the loss stopped being finite at step {progress.step}; lower the learning rate")
        torch.autograd.backward(loss * hardware.processes / max(count, 1))
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self.optimizers:
            optimizer.step()
            optimizer.zero_grad()
        # All processes must agree on when the run ends, so they share one clock.
        seconds, cpu_seconds = hardware.total(time.monotonic() - started, time.process_time() - cpu_started)
        progress.seconds += seconds / hardware.processes
        progress.cpu_seconds += cpu_seconds
        progress.nodes += int(nodes)
        progress.step += 1
        return total / max(count, 1)

    def _loss(self, network: torch.nn.Module, members: Index, seed: list[int]) -> tuple[torch.Tensor, float]:
        dropout = self.schedule.name_dropout if torch.is_grad_enabled() else 0
        arrays = example(self.data, members, self.network.architecture, np.random.default_rng(seed), dropout)
        inputs: Inputs = {name: torch.tensor(array, device=self.hardware.device) for name, array in arrays.items()}
        with self.hardware.autocast(self.network.architecture):
            outputs = network(inputs)
        return self.network.loss(inputs, outputs), len(inputs["target"])

    def _validate(self) -> float:
        batches = self.data.epoch(self.data.held_out, 8000, np.random.default_rng(0), self.mixed)[:VALIDATION_BATCHES]
        own = list(enumerate(batches))[self.hardware.rank :: self.hardware.processes]
        with torch.no_grad():
            results = [self._loss(self.network, members, [number]) for number, members in own]
        total, count = self.hardware.total(sum(total.item() for total, _ in results), sum(n for _, n in results))
        loss = total / max(1, count)
        if loss < self.progress.best_loss:
            self.progress.best_loss, self.progress.best_epoch = loss, self.progress.epoch
            if not self.hardware.rank:
                checkpoint.save(self.best, self.network, (), self.progress)
        return loss


def _optimizers(network: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    if schedule.optimizer not in ("muon", "adam"):
        raise VarmisuseError(f"unknown optimizer {schedule.optimizer!r}; choose from muon, adam")
    tables, matrices, rest = [], [], []
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        if name.endswith("_table"):
            tables.append(parameter)
        elif schedule.optimizer == "muon" and parameter.dim() == 2 and min(parameter.shape) >= 8:
            matrices.append(parameter)
        else:
            rest.append(parameter)
    rate, decay = schedule.learning_rate, schedule.weight_decay
    groups: list[dict[str, Any]] = [
        {"params": tables, "lr": schedule.table_rate, "weight_decay": decay / 3},
        {"params": rest},
    ]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, rate, (0.9, 0.99), weight_decay=0, fused=True)]
    if matrices:
        optimizers.append(torch.optim.Muon(matrices, rate, decay, momentum=0.92, adjust_lr_fn="match_rms_adamw"))
    return optimizers
