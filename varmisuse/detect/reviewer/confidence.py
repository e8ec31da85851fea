"""One scale of confidence for every rule and every depth."""

import math

import numpy as np

from varmisuse.detect.pipeline import confidence_of, logit_of
from varmisuse.detect.reviewer.doubts import Doubt
from varmisuse.detect.reviewer.folder import Calibration, Formula, Starts

# The confidence at which each level starts, close to where the bundled detectors have them.
THRESHOLDS = Starts(high=0.5, medium=0.2, low=0.06)
# What the reviewer has read lies above this, and the suspects that it has not read lie below.
LEAST_READ = THRESHOLDS.low / 2

_LARGEST_LOG_ODDS = 12.0
_LEAST_SUSPECT = -4.0  # a logit; it also stands for a doubt that the first model does not have
_LOGITS = [logit_of(threshold, offset=0) for threshold in (THRESHOLDS.low, THRESHOLDS.medium, THRESHOLDS.high)]


def formula_for(doubt: Doubt, calibration: Calibration) -> Formula:
    """Return the formula that scores a doubt."""
    if doubt.shown is None:
        return calibration.reread
    if doubt.partner is not None:
        return calibration.swap
    return calibration.local if doubt.is_local else calibration.other


def score_of(doubt: Doubt, formula: Formula) -> float:
    """Return the weighted sum of what is known about a doubt."""
    masked = float(np.clip(doubt.masked + doubt.partner_masked, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
    suspect = _LEAST_SUSPECT if doubt.suspect is None else max(doubt.suspect, _LEAST_SUSPECT)
    shown = doubt.shown or 0.0
    return formula.suspect * suspect + formula.masked * masked + formula.shown * shown


def confidence_from(score: float, starts: Starts) -> float:
    """Return the confidence of a score. It rises with the score, and meets each level's threshold at its start."""
    if score < starts.low:
        return LEAST_READ + (THRESHOLDS.low - LEAST_READ) * math.exp(score - starts.low)
    if score < starts.high:
        logit = float(np.interp(score, [starts.low, starts.medium, starts.high], _LOGITS))
    else:
        slope = (_LOGITS[2] - _LOGITS[1]) / (starts.high - starts.medium)
        logit = slope * (score - starts.high)
    return confidence_of(logit, offset=0)
