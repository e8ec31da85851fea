"""Recipes: TOML files that say what to train and for how long."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
import tomli
from msgspec.structs import FieldInfo, asdict, fields, replace

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.kinds.common import Size, Table
from varmisuse.syntax.languages import FAMILIES
from varmisuse.training.kinds import COMPLETION, DETECTOR, KINDS, Kind, kind_of_start
from varmisuse.training.schedule import Schedule

T = TypeVar("T", bound=Table)
# A detector's recipe may hold these, so that changing `objective` is enough to change the kind.
_UNUSED_BY_DETECTORS = ("input", "memory", "pointer-loss")


class Recipe(Table, frozen=True):
    """Paths are relative to the recipe's file."""

    language: str = ""
    fixes: Annotated[tuple[str, ...], msgspec.Meta(description="a path or a list of paths")] = ()  # of `corpus mine`
    reviewer_base: str = ""  # a folder, in place of a download
    snapshots: Size = 1  # commits of each repository's history that are read
    network: Table = DETECTOR.settings  # of any kind
    training: Schedule = DETECTOR.schedule

    def __post_init__(self) -> None:
        if self.language not in ("", *FAMILIES):
            raise ValueError(f"language must be one of {', '.join(FAMILIES)}")


def read_recipe(path: Path | None, start: str | None = None) -> Recipe:
    """Read and check a recipe, if any. The defaults depend on the kind of model, and on whether `start` is adapted."""
    adapted_kind = kind_of_start(start) if start else None
    if path is None:
        return _recipe({}, adapted_kind)
    try:
        table = tomli.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise VarmisuseError(f"cannot read the recipe {path}: {error}") from error
    try:
        recipe = _recipe(table, adapted_kind)
    except ValueError as error:
        raise VarmisuseError(f"{path}: {error}") from error
    fixes = tuple(str(path.parent / name) for name in recipe.fixes if name)
    base = str(path.parent / recipe.reviewer_base) if recipe.reviewer_base else ""
    return replace(recipe, fixes=fixes, reviewer_base=base)


def _recipe(table: dict[str, Any], adapted_kind: Kind | None) -> Recipe:
    if isinstance(table.get("fixes"), str):
        table["fixes"] = [table["fixes"]]
    network = _take_table(table, "network")
    training = _take_table(table, "training")
    kind = _kind_of_objective(network.get("objective", DETECTOR.objectives[0]))
    if kind is DETECTOR:
        unused = {key: network.pop(key) for key in _UNUSED_BY_DETECTORS if key in network}
        _over(COMPLETION.settings, unused, "network.")  # they must still be valid
    settings = _over(kind.settings, network, "network.")
    schedule = _over(adapted_kind.adapting if adapted_kind else kind.schedule, training, "training.")
    return _over(Recipe(network=settings, training=schedule), table, "")


def _take_table(table: dict[str, Any], key: str) -> dict[str, Any]:
    inner = table.pop(key, {})
    if not isinstance(inner, dict):
        raise ValueError(f"{key} must be a table, not {inner!r}")
    return inner


def _kind_of_objective(objective: object) -> Kind:
    choices: list[str] = []
    for kind in KINDS:
        if objective in kind.objectives:
            return kind
        choices += kind.objectives
    raise ValueError(f"network.objective must be {' or '.join(choices)}, not {objective!r}")


def _over(defaults: T, table: dict[str, Any], prefix: str) -> T:
    """Return the defaults with a table's values in their place. `prefix` names the table in messages."""
    known = {field.encode_name: field for field in fields(defaults)}
    values = asdict(defaults)
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"{prefix}{key} is not a known key; choose from {', '.join(known)}")
        field = known[key]
        try:
            values[field.name] = msgspec.convert(value, field.type)
        except msgspec.ValidationError as error:
            raise ValueError(f"{prefix}{key} must be {_in_words(field)}, not {value!r}") from error
    return type(defaults)(**values)


def _in_words(field: FieldInfo) -> str:
    """Say what a field's value may be."""
    if get_origin(field.type) is Literal:
        return " or ".join(get_args(field.type))
    if get_origin(field.type) is Annotated:
        _, constraint = get_args(field.type)
        return str(constraint.description)
    return "true or false" if field.type is bool else "a string"
