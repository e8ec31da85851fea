"""How long a run lasts and how fast it learns: the `[training]` table of a recipe."""

from typing import Annotated, Literal

from msgspec import Meta

from varmisuse.runtime.kinds.common import Count, Size, Table

Positive = Annotated[float, Meta(gt=0, description="a positive number")]
Amount = Annotated[float, Meta(ge=0, description="a number, 0 or more")]

WARM_UP_STEPS, WARM_UP_SHARE = 40, 0.1  # whichever ends first
DECAY_SHARE = 0.8  # of the run, over which the learning rate falls to zero


class Schedule(Table, frozen=True):
    """docs/training.md explains each field."""

    epochs: Positive = 3.0
    nodes: Count = 0  # if set, the length of the run in place of `epochs`
    minutes: Amount = 0.0  # the same, by the clock, in place of both
    batch_nodes: Size = 12_000
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: Positive = 6e-3
    table_rate: Positive = 2e-2  # for the embedding tables
    weight_decay: Amount = 0.04
    name_dropout: Amount = 0.08
    epoch_decay: Amount = 0.0  # if set, multiplies the rate after each epoch, in place of a linear decay to zero
    paper_filters: bool = False  # only top-level functions of the paper's sizes
    longest: Count = 0  # if set, only units of at most this many nodes
    seed: Count = 0

    def rate_factor(self, step: int, epoch: int, done: float) -> float:
        """Return what the learning rates are multiplied by, when the share `done` of the run is over."""
        warm_up = min(1, max((step + 1) / WARM_UP_STEPS, done / WARM_UP_SHARE))
        decay = self.epoch_decay**epoch if self.epoch_decay else min(1, (1 - done) / DECAY_SHARE)
        return decay * warm_up


# Small steps, since the weights are already good and the code is scarce.
ADAPTING = Schedule(epochs=4.0, batch_nodes=4000, learning_rate=4e-4, table_rate=3e-3, weight_decay=0.0)
