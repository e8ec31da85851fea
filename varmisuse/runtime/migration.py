"""Bringing the `model.json` of an earlier release up to date as it is read. No other code knows the old formats.

Versions 1 and 2 had one layout for both kinds of model, and named neither the kind, the encoding nor the ranker's
inputs. Version 1 had no completion models.
"""

import json
from pathlib import Path
from typing import Any

from varmisuse.runtime.folder import COMPLETION, DETECTOR, RANKER

_RANKER_INPUTS = Path(__file__).with_name("ranker-inputs-2.json")
_COMPLETION_SETTINGS = ("input", "memory", "pointer-loss")
_DETECTOR_FIELDS = ("thresholds", "confidence_offset", "no_bug_offset")


def to_version_3(old: dict[str, Any]) -> dict[str, Any]:
    """Return the values of a version 1 or 2 description as version 3 has them."""
    values: dict[str, Any] = old | {"version": 3, "encoding": 1}
    settings = {name.replace("_", "-"): value for name, value in values.pop("architecture").items()}
    if settings["objective"] in ("copy", "next-value"):
        return _without(values, _DETECTOR_FIELDS) | {"kind": COMPLETION, "settings": settings}
    values |= {"kind": DETECTOR, "settings": _without(settings, _COMPLETION_SETTINGS)}
    if RANKER in values["checksums"]:
        values["ranker_inputs"] = _ranker_inputs(settings["hidden"])
    return values


def _ranker_inputs(hidden_size: int) -> list[str]:
    """A ranker that was fitted for version 1 stops before the last group, in a folder of either version."""
    stored = json.loads(_RANKER_INPUTS.read_bytes())
    names = list(stored["before the hidden vectors"])
    for side in ("suggested", "found"):
        names += [f"{side}_hidden_{number}" for number in range(hidden_size)]
    return [*names, *stored["after the hidden vectors"]]


def _without(values: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
