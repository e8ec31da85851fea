"""The ranker's inputs. Unlike the network's, they see the written variable, and how it relates to its rival.

`names.py` gives their order.
"""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.columns import stacked
from varmisuse.detect.network.feature_names import PAIR_FEATURE_NAMES
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.detect.ranker import names
from varmisuse.detect.ranker.evidence.beliefs import beliefs, rivals
from varmisuse.detect.ranker.evidence.data_flow import data_flow
from varmisuse.detect.ranker.evidence.manner import manner
from varmisuse.detect.ranker.evidence.renaming import renaming
from varmisuse.detect.ranker.evidence.repetition import repetition, subtrees_of, twins
from varmisuse.detect.ranker.evidence.setting import setting
from varmisuse.detect.ranker.evidence.sides import sides_of
from varmisuse.detect.ranker.evidence.sorts import company, sorts
from varmisuse.detect.ranker.evidence.spelling import spelling
from varmisuse.detect.ranker.evidence.traits import traits
from varmisuse.runtime.lanes import Index


def evidence(scores: Scores, pairs: Index, strings: Sequence[str]) -> Floats:
    """Return [suspect, input], for pairs that suggest another variable than the written one."""
    batch = scores.batch
    sides = sides_of(scores, pairs)
    columns = beliefs(scores, sides)
    columns |= rivals(scores, sides)
    columns |= data_flow(batch, sides, strings)
    subtrees = subtrees_of(batch)
    columns |= repetition(batch, sides, subtrees)
    columns |= twins(batch, sides, subtrees, strings)
    columns |= renaming(batch, sides, subtrees)
    columns |= spelling(batch, sides, strings)
    columns |= manner(batch, sides, strings)
    columns |= company(batch, sides)
    columns |= sorts(batch, sides, columns)
    columns |= traits(batch, sides, strings)
    columns |= setting(batch, sides, strings)
    borrowed_features = scores.features[: len(PAIR_FEATURE_NAMES)]
    parts = [
        stacked(columns, names.BEFORE_BORROWED).T,
        borrowed_features[:, sides.suggested.pair].T,
        borrowed_features[:, sides.found.pair].T,
        scores.hidden_of(sides.suggested.pair),
        scores.hidden_of(sides.found.pair),
        stacked(columns, names.AFTER_BORROWED).T,
    ]
    return np.hstack(parts, dtype=np.float32)
