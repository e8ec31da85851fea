"""The ranker's inputs. Unlike the network's, they see the written variable, and how it relates to its rival.

`names.py` gives their order.
"""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.columns import stacked
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.detect.ranker import names
from varmisuse.detect.ranker.evidence.beliefs import beliefs, rivals
from varmisuse.detect.ranker.evidence.data_flow import data_flow
from varmisuse.detect.ranker.evidence.manner import manner
from varmisuse.detect.ranker.evidence.repetition import repetition
from varmisuse.detect.ranker.evidence.sides import sides_of
from varmisuse.detect.ranker.evidence.spelling import spelling
from varmisuse.runtime.lanes import Index


def evidence(scores: Scores, pairs: Index, strings: Sequence[str]) -> Floats:
    """Return [suspect, input], for pairs that suggest another variable than the written one."""
    batch = scores.batch
    sides = sides_of(scores, pairs)
    columns = beliefs(scores, sides)
    columns |= rivals(scores, sides)
    columns |= data_flow(batch, sides)
    columns |= repetition(batch, sides)
    columns |= spelling(batch, sides, strings)
    columns |= manner(batch, sides, strings)
    parts = [
        stacked(columns, names.BEFORE_BORROWED).T,
        scores.features[:, sides.suggested.pair].T,
        scores.features[:, sides.found.pair].T,
        scores.hidden[sides.suggested.pair],
        scores.hidden[sides.found.pair],
        stacked(columns, names.MANNER).T,
    ]
    return np.hstack(parts, dtype=np.float32)
