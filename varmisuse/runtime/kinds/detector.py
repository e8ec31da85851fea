"""A detector's settings and description."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self

from msgspec.structs import replace

from varmisuse.runtime.folder import DETECTOR, RANKER
from varmisuse.runtime.kinds.common import Count, Description, EncoderSettings, Size
from varmisuse.runtime.levels import LEVELS

# Logits that no suspect reaches. A level that starts beyond them reports nothing, or everything.
UNREACHED_BY_RANKER = 30.0
UNREACHED_BY_ODDS = 60.0


class DetectorSettings(EncoderSettings, frozen=True):
    """The `[network]` table of a detector's recipe."""

    objective: Literal["slots", "pointer"] = "slots"
    slots: Literal["locals", "names"] = "locals"  # reads of locals; or attributes, outer names and targets too
    # The sizes of the slots objective's layers
    query: Size = 384
    match: Size = 128
    hidden: Size = 64
    glance: Count = 0  # the size of a small first scorer, which spares most pairs those layers; 0 for none
    eight_bits: bool = False  # of the stored LSTMs and name pieces

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.anonymized and self.objective == "slots":
            raise ValueError("anonymized needs objective pointer: slots read names")
        is_as_bundled = (self.encoder, self.objective) == ("layered", "slots")
        if (self.is_wide or self.glance or self.eight_bits) and not is_as_bundled:
            raise ValueError("slots = names, glance and eight-bits need encoder layered and objective slots")

    @property
    def is_wide(self) -> bool:
        """Return whether the network reads wide units."""
        return self.slots == "names"

    @property
    def view(self) -> str:
        """Return which of `syntax.views` the network reads."""
        return "names" if self.is_wide else "functions"


class DetectorDescription(Description, frozen=True, kw_only=True):
    """What a detector's `model.json` holds."""

    kind: ClassVar[str] = DETECTOR

    settings: DetectorSettings
    thresholds: Mapping[str, float]  # the confidence at which each level starts
    confidence_offset: float = 0.0  # subtracted from a suspect's logit
    no_bug_offset: float = 0.0  # added to the no-bug logit
    capped_rules: tuple[str, ...] = ()  # those that are right too seldom to be reported at `high`
    ranker_inputs: tuple[str, ...] = ()  # in the order in which the ranker reads them; none without a ranker

    @property
    def files(self) -> tuple[str, ...]:
        """Return the network's files, and the ranker's if there is one."""
        return (*super().files, RANKER) if self.ranker_inputs else super().files

    @property
    def is_optimized(self) -> bool:
        """Return whether the graph was stored as it is to be run."""
        return self.settings.eight_bits

    def check(self) -> None:
        """Also raise ValueError unless each level can report some suspects, and the stricter ones fewer."""
        super().check()
        if self.thresholds.keys() != LEVELS.keys():
            raise ValueError(f"thresholds must name {', '.join(LEVELS)}")
        strictest_first = [self.thresholds[level] for level in LEVELS]
        if not all(0 <= threshold < 1 for threshold in strictest_first):
            raise ValueError(f"each threshold must be at least 0 and under 1, not {strictest_first}")
        if strictest_first != sorted(strictest_first, reverse=True):
            raise ValueError(f"thresholds must not rise from high to low, as {strictest_first} do")
        if not math.isfinite(self.no_bug_offset):
            raise ValueError(f"no_bug_offset is {self.no_bug_offset}")
        if not abs(self.confidence_offset) <= self._unreached:
            raise ValueError(f"confidence_offset is {self.confidence_offset}, which no suspect's logit comes near")
        highest_confidence = 1 / (1 + math.exp(self.confidence_offset - self._unreached))
        if strictest_first[0] > highest_confidence:
            raise ValueError(f"with this confidence_offset, no suspect reaches the threshold {strictest_first[0]}")

    def with_levels(self, offset: float, thresholds: Mapping[str, float]) -> Self:
        """Return a copy with new levels. An offset that was extrapolated from little code is kept within reach."""
        reachable = min(max(offset, -self._unreached), self._unreached)
        return replace(self, confidence_offset=reachable, thresholds=thresholds)

    def with_no_bug_offset(self, offset: float) -> Self:
        """Return a copy with another no-bug offset."""
        return replace(self, no_bug_offset=offset)

    def with_ranker(self, inputs: Sequence[str]) -> Self:
        """Return a copy for a folder whose ranker reads these inputs."""
        return replace(self, ranker_inputs=tuple(inputs))

    @property
    def _unreached(self) -> float:
        return UNREACHED_BY_RANKER if self.ranker_inputs else UNREACHED_BY_ODDS
