"""A detector, ready to score units."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.detect.network.scores import PointerScores, Scores
from varmisuse.detect.ranker.model import Ranker
from varmisuse.runtime.session import Runtime
from varmisuse.syntax.tree.units import Unit

BATCH_SIZE = 10_000  # nodes, weighted by their unit's variables, since memory goes with the pairs
U = TypeVar("U", bound=Unit)


class Model(Runtime):
    """A loaded model that finds bugs."""

    completes = False

    @cached_property
    def ranker(self) -> Ranker | None:
        """The folder's ranker, if it has one."""
        return Ranker(self.ranker_arrays) if self.ranker_arrays else None

    def score(self, batch: Batch) -> Scores:
        """Run the network on a batch that has at least one slot."""
        inputs = network_inputs(batch, self.description.architecture)
        first, second = self.run(inputs)
        if self.description.architecture.objective == "pointer":
            return PointerScores(batch, first, second)
        return Scores(batch, first, second, inputs["features"])

    def score_units(self, units: Sequence[U], strings: Sequence[str]) -> Iterator[tuple[list[U], Scores]]:
        """Score units that share a table of strings, in batches of similar lengths.

        A scan passes one file at a time, so not even rounding depends on what else is scanned.
        """
        words = self.vocabulary.lookup(strings if units else ())
        waiting = sorted(units, key=lambda unit: len(unit.nodes))
        while waiting:
            members, size = [], 0
            while waiting and size < BATCH_SIZE:
                members.append(waiting.pop())
                size += len(members[-1].nodes) * (16 + len(members[-1].variables)) // 16
            batch = Batch(members, words)
            if len(batch.slots):
                yield members, self.score(batch)
