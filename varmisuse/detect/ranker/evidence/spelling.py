"""How a suspect's two names are spelled, and how alike they are."""

import struct
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.detect.ranker.names import NAMING, SPELLING
from varmisuse.runtime.vocabulary import split_name

LONGEST_NAME = 40  # characters that are compared
_FACTS = (*SPELLING, *NAMING)
_ROW = struct.Struct(f"{len(_FACTS)}d")
_RECEIVERS = ("self", "cls", "that", "me", "_this")


def spelling(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    found_names = batch.variable_name[sides.found.variable].tolist()
    suggested_names = batch.variable_name[sides.suggested.variable].tolist()
    rows = []
    for found, suggested in zip(found_names, suggested_names, strict=True):
        rows.append(_row(strings[found], strings[suggested]))
    table = np.frombuffer(b"".join(rows)).reshape(-1, len(_FACTS))
    return dict(zip(_FACTS, table.T, strict=True))


@lru_cache(10_000)
def _row(found_name: str, suggested_name: str) -> bytes:
    """Return the facts about two names, in the order of `_FACTS`."""
    found = found_name.lower()[:LONGEST_NAME]
    suggested = suggested_name.lower()[:LONGEST_NAME]
    facts = _pieces(split_name(found_name), split_name(suggested_name))
    facts |= _case(found_name, suggested_name)
    facts |= _letters(found, suggested)
    facts |= _one_name("found", found, suggested)
    facts |= _one_name("suggested", suggested, found)
    return _ROW.pack(*map(facts.__getitem__, _FACTS))


def _pieces(found: list[str], suggested: list[str]) -> dict[str, float]:
    found_pieces, suggested_pieces = set(found), set(suggested)
    shared = len(found_pieces & suggested_pieces)
    return {
        "shared_pieces_of_found": shared / len(found),
        "shared_pieces_of_suggested": shared / len(suggested),
        "differ_in_one_piece": len(found) == len(suggested) == shared + 1,
        "have_same_pieces": found_pieces == suggested_pieces,
        "suggested_adds_pieces": found_pieces < suggested_pieces,
        "found_adds_pieces": found_pieces > suggested_pieces,
        "have_same_last_piece": found[-1] == suggested[-1],
    }


def _case(found: str, suggested: str) -> dict[str, float]:
    return {
        "found_is_upper_case": len(found) > 1 and found.isupper(),
        "suggested_is_upper_case": len(suggested) > 1 and suggested.isupper(),
        "found_is_capitalized": found[0].isupper(),
        "suggested_is_capitalized": suggested[0].isupper(),
        "differ_in_capital": found[0].isupper() != suggested[0].isupper(),
    }


def _letters(found: str, suggested: str) -> dict[str, float]:
    found_bigrams = _bigrams(found)
    suggested_bigrams = _bigrams(suggested)
    longer = max(len(found), len(suggested))
    return {
        "shared_bigrams": len(found_bigrams & suggested_bigrams) / len(found_bigrams | suggested_bigrams),
        "shared_start": _shared_start(found, suggested) / longer,
        "shared_end": _shared_start(found[::-1], suggested[::-1]) / longer,
        "have_same_length": len(found) == len(suggested),
    }


def _shared_start(first: str, second: str) -> int:
    shorter = min(len(first), len(second))
    for index in range(shorter):
        if first[index] != second[index]:
            return index
    return shorter


@lru_cache(10_000)
def _bigrams(name: str) -> set[str]:
    padded = f" {name} "
    return {padded[start : start + 2] for start in range(len(padded) - 1)}


def _one_name(side: str, name: str, other: str) -> dict[str, float]:
    plurals = (name + "s", name + "es", name[:-1] + "ies")
    return {
        f"{side}_root_of_length": len(name) ** 0.5,
        f"{side}_is_one_letter": len(name) == 1,
        f"{side}_is_part_of_other": name in other,
        f"{side}_is_singular_of_other": other in plurals,
        f"{side}_ends_in_digit": name[-1].isdigit(),
        f"{side}_is_receiver": name in _RECEIVERS,
        f"{side}_is_private": name.startswith("_"),
        f"{side}_is_only_underscores": not name.strip("_"),
    }
