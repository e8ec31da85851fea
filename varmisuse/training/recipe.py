"""Recipes: TOML files that say what to train and for how long."""

import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.architecture import Architecture
from varmisuse.syntax.languages import FAMILIES

T = TypeVar("T", "Schedule", Architecture, "Recipe")


@dataclass(frozen=True)
class Schedule:
    """The `[training]` table."""

    epochs: float = 3.0
    nodes: int = 0  # if set, the length of the run in place of `epochs`
    minutes: float = 0.0  # the same, by the clock, in place of both
    batch_nodes: int = 12_000
    optimizer: str = "muon"  # Muon for the weight matrices and AdamW for the rest, or "adam" for all
    learning_rate: float = 6e-3
    table_rate: float = 2e-2  # for the embedding tables
    weight_decay: float = 0.04
    name_dropout: float = 0.08
    epoch_decay: float = 0.0  # if set, multiplies the rate after each epoch, in place of a linear decay to zero
    paper_filters: bool = False  # only top-level functions of the paper's sizes
    longest: int = 0  # if set, only units of at most this many nodes
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """Paths are relative to the recipe's file."""

    language: str = ""
    fixes: str = ""  # what `corpus mine` wrote, to train the ranker on
    snapshots: int = 1  # commits of each repository's history that are read
    network: Architecture = Architecture()  # noqa: RUF009
    training: Schedule = Schedule()


# Small steps, since the weights are already good and the code is scarce.
ADAPTING = Schedule(epochs=4.0, batch_nodes=4000, learning_rate=4e-4, table_rate=3e-3, weight_decay=0.0)


def read_recipe(path: Path, defaults: Recipe) -> Recipe:
    """Read and check a recipe."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise VarmisuseError(f"cannot read the recipe {path}: {error}") from error
    if isinstance(table.get("fixes"), str):
        table["fixes"] = str(path.parent / table["fixes"])
    try:
        recipe = _checked(defaults, table, "")
        if recipe.language not in ("", *FAMILIES):
            raise VarmisuseError(f"language must be one of {', '.join(FAMILIES)}")
    except VarmisuseError as error:
        raise VarmisuseError(f"{path}: {error}") from error
    return recipe


def _checked(base: T, table: dict[str, Any], where: str) -> T:
    defaults = {field.name.replace("_", "-"): getattr(base, field.name) for field in fields(base)}
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in defaults:
            raise VarmisuseError(f"{where}{key} is not a known key; choose from {', '.join(defaults)}")
        default, name = defaults[key], key.replace("-", "_")
        if isinstance(default, Schedule | Architecture) and isinstance(value, dict):
            values[name] = _checked(default, value, f"{where}{key}.")  # type: ignore[type-var]
        elif type(value) is not type(default) and (type(value), type(default)) != (int, float):
            raise VarmisuseError(f"{where}{key} must be like {default!r}, not {value!r}")
        elif type(default) in (int, float) and not (
            value > 0 or (value == 0 and (not default or key.endswith(("decay", "dropout", "values"))))
        ):
            raise VarmisuseError(f"{where}{key} must be positive, not {value!r}")
        else:
            values[name] = value
    return replace(base, **values)
