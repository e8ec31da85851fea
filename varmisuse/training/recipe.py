"""Recipes: TOML files that say what to train and for how long."""

import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from varmisuse.errors import VarmisuseError
from varmisuse.inference.architecture import Architecture

T = TypeVar("T", "Schedule", Architecture, "Recipe")


@dataclass(frozen=True)
class Schedule:
    """The `[training]` table."""

    epochs: float = 3.0
    minutes: float = 0.0  # if set, the learning rate follows the clock and `epochs` is not a limit
    batch_nodes: int = 8000
    optimizer: str = "muon"  # Muon for the weight matrices and AdamW for the rest, or "adam" for all
    learning_rate: float = 4e-3
    table_rate: float = 1.5e-2  # for the embedding tables
    weight_decay: float = 0.03
    epoch_decay: float = 0.0  # if set, multiplies the rate after each epoch, in place of a linear decay to zero
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """Paths are relative to the recipe's file."""

    language: str = ""
    fixes: str = ""  # what `corpus mine` wrote, to train the ranker on
    network: Architecture = Architecture()  # noqa: RUF009
    training: Schedule = Schedule()


def read_recipe(path: Path) -> Recipe:
    """Read and check a recipe."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise VarmisuseError(f"cannot read the recipe {path}: {error}") from error
    if isinstance(table.get("fixes"), str):
        table["fixes"] = str(path.parent / table["fixes"])
    return _checked(Recipe, table, f"{path}: ")


def _checked(kind: type[T], table: dict[str, Any], where: str) -> T:
    defaults = {field.name.replace("_", "-"): field.default for field in fields(kind)}
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in defaults:
            raise VarmisuseError(f"{where}{key} is not a known key; choose from {', '.join(defaults)}")
        default, name = defaults[key], key.replace("-", "_")
        if isinstance(default, Schedule | Architecture) and isinstance(value, dict):
            values[name] = _checked(type(default), value, f"{where}{key}.")  # type: ignore[type-var]
        elif type(value) is not type(default) and (type(value), type(default)) != (int, float):
            raise VarmisuseError(f"{where}{key} must be like {default!r}, not {value!r}")
        elif type(default) in (int, float) and not (value > 0 or (value == 0 and (not default or "decay" in key))):
            raise VarmisuseError(f"{where}{key} must be positive, not {value!r}")
        else:
            values[name] = value
    return kind(**values)
