"""Showing a run's progress, and logging it for TensorBoard."""

import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from varmisuse.training.loop import Status

_EVERY_SECONDS = 10


class Monitor:
    """Prints a line now and then, which suits a terminal and a log file alike."""

    def __init__(self, logs: Path, tell: Callable[[str], None], counted: str) -> None:
        self._counted = counted
        self._writer = SummaryWriter(str(logs))
        self._tell = tell
        self._losses: list[float] = []
        self._shown = time.monotonic()

    def __call__(self, status: Status) -> None:
        """Take note of one step."""
        self._losses.append(status.loss)
        if status.held_out_loss is None and time.monotonic() - self._shown < _EVERY_SECONDS:
            return
        progress = status.progress
        loss = sum(self._losses) / len(self._losses)
        speed = progress.nodes / progress.seconds
        left = timedelta(seconds=round(progress.seconds * (1 - status.done) / status.done))
        line = f"{status.done:4.0%}  step {progress.step}  loss {loss:.4f}  {speed:,.0f} {self._counted}/s  {left} left"
        scalars = {"loss/training": loss, f"{self._counted}_per_second": speed}
        if status.held_out_loss is not None:
            scalars["loss/held_out"] = status.held_out_loss
            line += f"  held-out loss {status.held_out_loss:.4f}"
        for name, value in scalars.items():
            self._writer.add_scalar(name, value, progress.step)
        self._tell(line)
        self._losses = []
        self._shown = time.monotonic()

    def close(self) -> None:
        """Flush the log."""
        self._writer.close()
