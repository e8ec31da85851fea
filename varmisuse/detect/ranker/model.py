"""The small network that turns the evidence about a suspect into a logit."""

from collections.abc import Mapping, Sequence

import numpy as np

from varmisuse.detect.network.scores import Floats

_DECIMALS = 4  # of a logit; the rest is the rounding of the network's arithmetic


def standardized(evidence: Floats, mean: Floats, scale: Floats) -> Floats:
    """Return the ranker's inputs. The bound is wide, since the plainest bugs lie far out."""
    return np.clip((evidence - mean) / scale, -12, 12)


class Ranker:
    """One hidden layer beside a linear term. An ensemble is stored as one wide layer."""

    def __init__(self, arrays: Mapping[str, Floats], columns: Sequence[int]) -> None:
        """`columns` says where its inputs stand in the evidence. One fitted for version 1 stops short of them."""
        self.columns = np.array(columns[: len(arrays["mean"])])
        self.mean, self.scale, self.linear = arrays["mean"], arrays["scale"], arrays["linear"]
        self.first, self.bias, self.second = arrays["first"], arrays["bias"], arrays["second"]
        self.offset = arrays["offset"]

    def __call__(self, evidence: Floats) -> Floats:
        """Map [suspect, input] to [suspect]."""
        # In single precision, the last digits of a sum would depend on how many suspects there are.
        inputs = standardized(evidence[:, self.columns], self.mean, self.scale).astype(np.float64)
        hidden = np.maximum(inputs @ self.first + self.bias, 0)
        logits = inputs @ self.linear + hidden @ self.second + self.offset
        return np.asarray(logits.round(_DECIMALS), np.float32)
