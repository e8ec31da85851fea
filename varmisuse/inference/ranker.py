"""The small network that turns the evidence about an alarm into a logit."""

from collections.abc import Mapping

import numpy as np

from varmisuse.inference.scores import Floats


class Ranker:
    """One hidden layer beside a linear term. An ensemble is stored as one wide layer."""

    def __init__(self, arrays: Mapping[str, Floats]) -> None:
        self.mean, self.scale, self.linear = arrays["mean"], arrays["scale"], arrays["linear"]
        self.first, self.bias, self.second = arrays["first"], arrays["bias"], arrays["second"]

    def __call__(self, evidence: Floats) -> Floats:
        """Map [alarm, input] to [alarm]."""
        inputs = np.clip((evidence - self.mean) / self.scale, -5, 5)
        logits: Floats = inputs @ self.linear + np.maximum(inputs @ self.first + self.bias, 0) @ self.second
        return logits
