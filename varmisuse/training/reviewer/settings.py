"""What a recipe can say about a reviewer. This module needs no extra."""

from typing import Annotated, Literal

from msgspec import Meta

from varmisuse.runtime.kinds.common import Count, Size, Table
from varmisuse.training.schedule import Schedule

# For a reviewer, a schedule's nodes are tokens.
SCHEDULE = Schedule(epochs=1.0, batch_nodes=48_000, optimizer="adam", learning_rate=8e-4, weight_decay=0.0)
ADAPTING = Schedule(epochs=1.0, batch_nodes=3000, optimizer="adam", learning_rate=1e-4, weight_decay=0.0)


class ReviewerSettings(Table, frozen=True):
    """The `[network]` table of a reviewer's recipe. The other sizes are the base's."""

    objective: Literal["review"] = "review"
    layers: Count = 0  # of the base that are read; 0 for all
    rank: Size = 32
    head: Size = 256
    window: Annotated[int, Meta(ge=32, le=8190, description="a whole number from 32 to 8190")] = 750
