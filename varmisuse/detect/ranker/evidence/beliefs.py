"""What the network's scores say: at the suspect, elsewhere in its function, and beside the other suspects.

The *surprise* at a slot is minus the log probability of the variable that it holds.
"""

import numpy as np

from varmisuse.detect.network.columns import Columns, with_default
from varmisuse.detect.network.scores import Scores
from varmisuse.detect.ranker.evidence.sides import Sides


def beliefs(scores: Scores, sides: Sides) -> Columns:
    """Return columns of [suspect]: how sure the network is here, and how well it does on the rest of the function."""
    return _at_slot(scores, sides) | _surprise_elsewhere(scores, sides) | _confusions(scores, sides)


def rivals(scores: Scores, sides: Sides) -> Columns:
    """Return columns of [suspect]: how it compares with the others in its function, or with its variables."""
    odds = scores.log_odds[sides.suggested.pair]
    groupings = {"unit": sides.unit, "found": sides.found.variable, "suggested": sides.suggested.variable}
    columns: Columns = {}
    for name, group in groupings.items():
        group_size = np.bincount(group)
        best_in_group = np.zeros(len(group_size), np.float32)
        np.maximum.at(best_in_group, group, odds)
        best = best_in_group[group]
        columns[f"behind_best_with_same_{name}"] = best - odds
        columns[f"is_best_with_same_{name}"] = best == odds
        columns[f"log_suspects_with_same_{name}"] = np.log(group_size[group])
    return columns


def _at_slot(scores: Scores, sides: Sides) -> Columns:
    first_pair = scores.batch.first_pair
    entropy_terms = -np.exp(scores.log_probability) * scores.log_probability  # [pair]
    entropy = np.add.reduceat(entropy_terms, first_pair)  # [slot]
    better_candidates = np.add.reduceat(scores.log_odds > 0, first_pair, dtype=np.int64)  # [slot]

    odds = scores.log_odds[sides.suggested.pair]
    log_probability = scores.log_probability[sides.suggested.pair]
    return {
        "odds": odds,
        "log_of_odds": np.log1p(odds),
        "log_probability": log_probability,
        "log_doubt": np.log(1e-4 - log_probability),
        "suggested_logit": scores.logits[sides.suggested.pair],
        "found_logit": scores.logits[sides.found.pair],
        "entropy": entropy[sides.slot],
        "log_better_candidates": np.log1p(better_candidates[sides.slot]),
    }


def _surprise_elsewhere(scores: Scores, sides: Sides) -> Columns:
    """The mean surprise at the other slots of the unit, and at those of each variable. Constants smooth each mean."""
    batch = scores.batch
    # [slot]
    surprise = -scores.log_probability[scores.written]
    unit = batch.unit[batch.slots]
    held = batch.candidate[scores.written]
    # [variable]
    slots_of_variable = np.bincount(held, minlength=len(batch.variables))
    surprise_of_variable = np.bincount(held, surprise, len(batch.variables))
    # [suspect]
    found = sides.found.variable
    suggested = sides.suggested.variable
    own = surprise[sides.slot]
    slots_in_unit = np.bincount(unit)[sides.unit]
    in_unit = np.bincount(unit, surprise)[sides.unit] - own
    at_found = surprise_of_variable[found] - own
    at_suggested = surprise_of_variable[suggested]
    return {
        "log_slots_in_unit": np.log(slots_in_unit),
        "log_surprise_in_unit": np.log((in_unit + 0.5) / (slots_in_unit + 1)),
        "log_surprise_at_found": np.log((at_found + 0.2) / slots_of_variable[found]),
        "log_surprise_at_suggested": np.log((at_suggested + 0.2) / (slots_of_variable[suggested] + 1)),
    }


def _confusions(scores: Scores, sides: Sides) -> Columns:
    """Two variables that the network mixes up wherever they stand are aliases, or too alike to judge.

    A *couple* is a written variable with a candidate, at any slot.
    """
    batch = scores.batch
    width = len(batch.variables)
    held = batch.candidate[scores.written][batch.slot]  # [pair]
    is_involved = np.zeros(width, np.bool_)  # [variable]
    is_involved[sides.found.variable] = True
    is_involved[sides.suggested.variable] = True
    pairs = np.flatnonzero(is_involved[held] & is_involved[batch.candidate])  # from here on, only these
    own_pair = np.searchsorted(pairs, sides.suggested.pair)  # [suspect]

    couples, couple_of_pair = np.unique(held[pairs] * width + batch.candidate[pairs], return_inverse=True)
    confusion = np.exp(-np.logaddexp(0, -scores.log_odds[pairs]))  # the candidate's share of the two's probability
    # [couple]
    totals = with_default(np.bincount(couple_of_pair, confusion), 0)
    chances = with_default(np.bincount(couple_of_pair), 0)

    same = couple_of_pair[own_pair]
    same_total = totals[same] - confusion[own_pair]
    same_chances = chances[same] - 1

    reversed_couple = sides.suggested.variable * width + sides.found.variable
    reverse = np.searchsorted(couples, reversed_couple)
    is_missing = with_default(couples, -1)[reverse] != reversed_couple
    reverse[is_missing] = -1
    return {
        "log_same_confusions": np.log1p(np.maximum(same_total, 0)),
        "same_confusion_rate": (same_total + 0.1) / (same_chances + 1),
        "log_reverse_confusions": np.log1p(totals[reverse]),
        "reverse_confusion_rate": (totals[reverse] + 0.1) / (chances[reverse] + 1),
    }
