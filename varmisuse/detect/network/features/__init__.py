"""Facts about each pair of a slot and a candidate that are cheap to compute and slow to learn.

None of them may depend on the variable that the slot holds. `feature_names.py` gives their order.
"""

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import stacked
from varmisuse.detect.network.feature_names import pair_feature_names
from varmisuse.detect.network.features.repeats import repeats
from varmisuse.detect.network.features.sorts import sorts
from varmisuse.detect.network.features.spelling import spelling
from varmisuse.detect.network.features.structure import structure
from varmisuse.detect.network.features.usage import usage


def pair_features(batch: Batch, *, is_wide: bool) -> NDArray[np.float32]:
    """Return [feature, pair]."""
    columns = usage(batch) | structure(batch) | repeats(batch) | spelling(batch)
    if is_wide:
        columns |= sorts(batch)
    return stacked(columns, pair_feature_names(is_wide=is_wide))
