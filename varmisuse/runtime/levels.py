"""The levels of confidence, which every model and every rule share."""

from collections.abc import Mapping

# Strictest first, each with its warnings per 100,000 lines of mature code.
LEVELS = {"high": 5, "medium": 25, "low": 100}
DEFAULT_LEVEL = "high"
# A level's rate is of reads of locals. With the other kinds of name it may grow by this factor, and no more.
WITH_OTHER_KINDS = 1.3


def level_of(confidence: float, thresholds: Mapping[str, float]) -> str | None:
    """Return the strictest level that reports a confidence, given the confidence at which each level starts."""
    for level in LEVELS:
        if confidence >= thresholds[level]:
            return level
    return None


def reaches(level: str | None, confidence: float, least: str | float | None) -> bool:
    """Return whether something of this level and confidence is reported.

    `least` is a level's name, a confidence, or None for the default level.
    """
    if isinstance(least, int | float):
        return confidence >= least
    return level is not None and LEVELS[level] <= LEVELS[least or DEFAULT_LEVEL]
