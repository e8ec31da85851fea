"""What can be set, and how one layer of settings goes over another."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from varmisuse.findings.rules import RULES
from varmisuse.project.patterns import Patterns, matcher_of
from varmisuse.runtime.levels import LEVELS

Depth = Literal["quick", "review", "full"]
DEPTHS: tuple[Depth, ...] = get_args(Depth)
ALL_RULES = "ALL"
CONFIDENCES = f"{', '.join(LEVELS)} or a number from 0 to 1"


class PerFile(NamedTuple):
    """What differs for the files that one pattern matches."""

    folder: str
    glob: str
    min_confidence: str | float | None = None
    ignore: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        """Return whether the pattern matches a file or a folder above it. A leading `!` turns the answer round."""
        matcher = matcher_of(Patterns(self.folder, (self.glob.removeprefix("!"),)))
        matches = bool(matcher.verdict(path, is_folder=False))
        return matches != self.glob.startswith("!")


@dataclass(frozen=True)
class Settings:
    """None means not set."""

    min_confidence: str | float | None = None
    exclude: Patterns | None = None
    models: tuple[Path, ...] | None = None
    baseline: Path | None = None
    extend_exclude: tuple[Patterns, ...] = ()  # one for each file or option that adds some
    depth: Depth | None = None
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    reviewer_base: Path | None = None
    per_file: tuple[PerFile, ...] = ()

    @property
    def rules(self) -> frozenset[str]:
        """The names of the rules in force."""
        selected = RULES if self.select is None else self.select
        return frozenset(selected).difference(self.ignore)

    def over(self, base: "Settings") -> "Settings":
        """Return `base` with what is set here in its place. Lists that only add to something are joined."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        given = {name: value for name, value in values.items() if value is not None}
        given["extend_exclude"] = base.extend_exclude + self.extend_exclude
        given["per_file"] = base.per_file + self.per_file
        if self.select is None:  # as in ruff, a new selection starts afresh
            given["ignore"] = base.ignore + self.ignore
        return replace(base, **given)


def parse_confidence(value: object) -> str | float:
    """Return a level's name or a number, or raise ValueError."""
    if isinstance(value, str) and value in LEVELS:
        return value
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            number = float(value)
            if 0 <= number <= 1:
                return number
    raise ValueError(f"must be {CONFIDENCES}, not {value!r}")


def parse_depth(value: object) -> Depth:
    """Return a depth's name, or raise ValueError."""
    for depth in DEPTHS:
        if value == depth:
            return depth
    raise ValueError(f"must be one of {', '.join(DEPTHS)}, not {value!r}")


def parse_rules(values: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Return the rules that some strings name, or raise ValueError. A string may hold several, with commas."""
    text = values if isinstance(values, str) else ",".join(values)
    rules: list[str] = []
    for name in text.replace(",", " ").split():
        if name == ALL_RULES:
            rules += RULES
        elif name in RULES:
            rules.append(name)
        else:
            raise ValueError(f"names {name!r}, which is not a rule; choose from {', '.join(RULES)} or {ALL_RULES}")
    return tuple(rules)
