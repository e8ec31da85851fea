"""A detector, ready to score units."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from varmisuse.detect.network.batch import Batch, Purpose
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.detect.network.scores import PointerScores, Scores
from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.ranker.names import columns_of
from varmisuse.runtime.folder import RANKER, ModelError
from varmisuse.runtime.kinds.detector import UNREACHED_BY_RANKER, DetectorDescription
from varmisuse.runtime.session import Runtime, Weights, read_weights
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import PlacedUnit, Unit
from varmisuse.syntax.tree.wide import wide_units

BATCH_NODES = 12_000  # with more, the arrays leave the processor's cache
_FEWEST_LANES = 12  # unless they would be too few for the LSTMs to run well
LARGEST_BATCH = 40_000  # nodes, weighted by their unit's variables, since memory goes with the pairs
_DOUBLING_VARIABLES = 48  # so many make a node count twice


class Model(Runtime[DetectorDescription]):
    """A loaded model that finds bugs."""

    description_type = DetectorDescription

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.ranker = self._read_ranker() if self.description.ranker_inputs else None

    def units_of(self, parsed: Parsed) -> list[PlacedUnit]:
        """Return a file's units, as this network reads them."""
        return wide_units(parsed) if self.description.settings.is_wide else parsed.units

    def score(self, batch: Batch) -> Scores:
        """Run the network on a batch that has at least one slot."""
        inputs = network_inputs(batch, self.description.settings)
        first, second, *chosen = self.run(inputs)
        if self.description.settings.objective == "pointer":
            return PointerScores(batch, first, second)
        return Scores(batch, first, second, inputs["features"], *chosen)

    def score_units(
        self,
        units: Sequence[Unit],
        strings: Sequence[str],
        purpose: Purpose = Purpose.SCAN,
        first_strings: Sequence[int] | None = None,
    ) -> Iterator[tuple[list[int], Scores]]:
        """Score units in batches of similar lengths, and yield the numbers of each batch's units with its scores.

        If several files' tables of strings are joined, `first_strings` says where each unit's starts.
        """
        if not units:
            return
        words = self.vocabulary.lookup(strings)
        first_words = np.zeros(len(units), np.int64) if first_strings is None else np.array(first_strings)
        for members in _batches(units):
            batch = Batch([units[number] for number in members], words, first_words[members], purpose)
            if len(batch.slots):
                yield members, self.score(batch)

    def _read_ranker(self) -> Ranker:
        arrays = read_weights(self.folder, RANKER, self.read(RANKER))
        try:
            columns = columns_of(self.description.ranker_inputs, self.description.settings.hidden)
            _check_ranker(arrays, len(self.description.ranker_inputs))
        except KeyError as error:
            raise ModelError(self.folder, f"{RANKER} lacks {error}") from error
        except ValueError as error:
            raise ModelError(self.folder, error) from error
        return Ranker(arrays, columns)


def joined_strings(tables: Iterable[Sequence[str]]) -> tuple[list[str], list[int]]:
    """Join each unit's table of strings, and return where each starts. Neighbours with the same table share it."""
    strings: list[str] = []
    first_strings = []
    previous = None
    start = 0
    for table in tables:
        if table is not previous:
            previous = table
            start = len(strings)
            strings += table
        first_strings.append(start)
    return strings, first_strings


def _batches(units: Sequence[Unit]) -> Iterator[list[int]]:
    """Group the numbers of units, from the longest unit down."""
    lengths = [len(unit.nodes) for unit in units]
    members: list[int] = []
    nodes = size = 0
    for number in sorted(range(len(units)), key=lengths.__getitem__, reverse=True):
        members.append(number)
        nodes += lengths[number]
        size += lengths[number] * (_DOUBLING_VARIABLES + len(units[number].variables)) // _DOUBLING_VARIABLES
        fills_lanes = nodes >= max(BATCH_NODES, _FEWEST_LANES * lengths[members[0]])
        if fills_lanes or size >= LARGEST_BATCH:
            yield members
            members = []
            nodes = size = 0
    if members:
        yield members


def _check_ranker(arrays: Weights, named_inputs: int) -> None:
    inputs, hidden = arrays["mean"].size, arrays["bias"].size
    shapes = {
        "mean": (inputs,),
        "scale": (inputs,),
        "linear": (inputs,),
        "first": (inputs, hidden),
        "bias": (hidden,),
        "second": (hidden,),
        "offset": (1,),
    }
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise ValueError(f"{name} in {RANKER} has the shape {arrays[name].shape}, not {shape}")
    if inputs > named_inputs:
        raise ValueError(f"its ranker reads {inputs} inputs, and only {named_inputs} have names")
    if not (arrays["scale"] > 0).all():
        raise ValueError(f"a scale in {RANKER} is not positive")
    if abs(arrays["offset"][0]) > UNREACHED_BY_RANKER:
        raise ValueError(f"the offset in {RANKER} outweighs all evidence")
