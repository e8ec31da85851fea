"""A network's inputs together with what it should answer."""

import numpy as np

from varmisuse.inference.architecture import Architecture
from varmisuse.inference.inputs import Inputs, network_inputs
from varmisuse.inference.lanes import Index, ramp
from varmisuse.training.data import Dataset


def example(data: Dataset, members: Index, architecture: Architecture, random: np.random.Generator) -> Inputs:
    """Return one batch. `target` has a row for each prediction."""
    batch = data.batch(members)
    column = ramp(batch.sizes)
    return {**network_inputs(batch), "column": column, "target": column[batch.written]}
