"""The card that a model folder describes itself with, and the table of results in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from varmisuse.runtime.folder import CARD
from varmisuse.training.checkpoint import Progress

Figures = Mapping[str, float | None]
NOT_IMPROVED = "Adapting did not help on the held-out code, so the weights are unchanged."
_NAME_WIDTH, _VALUE_WIDTH = 38, 8


@dataclass(frozen=True)
class Card:
    """It names no source, since a model may be shared more widely than its code."""

    title: str
    command: str
    network: str
    start: str
    data: str
    limits: str

    def write(self, folder: Path, progress: Progress, results: str, unit: str = "nodes") -> None:
        """Write the folder's README. `unit` is what the run counted."""
        compute = f"{progress.step:,} steps over {progress.nodes:,} {unit}, {progress.cpu_seconds / 60:.1f} CPU minutes"
        text = f"""# {self.title}

Use it with `varmisuse {self.command} --model` and this folder.

| | |
|---|---|
| Network | {self.network} |
| Start | {self.start} |
| Data | {self.data} |
| Compute | {compute} |

{results}

## Limits

{self.limits}
"""
        (folder / CARD).write_text(text, "utf-8")


def results_text(progress: Progress, before: Figures | None, after: Figures, notes: list[str]) -> str:
    """Return the figures on held-out code as a Markdown table, which also reads well in a terminal, and the notes.

    `before` has those of the model that was adapted, if any.
    """
    last = {"loss": progress.best_loss, **after}
    if before is None:
        columns = {"value": last}
    else:
        columns = {"before": {"loss": progress.first_loss, **before}, "after": last}
        if not has_improved(progress):
            notes = [*notes, NOT_IMPROVED]
    rule = "|" + "-" * (_NAME_WIDTH + 2) + "|" + ("-" * (_VALUE_WIDTH + 1) + ":|") * len(columns)
    rows = [_row("On held-out code", list(columns)), rule]
    for name in last:
        rows.append(_row(name, [_figure(name, column.get(name)) for column in columns.values()]))
    return "\n".join([*rows, "", " ".join(notes)]).strip()


def has_improved(progress: Progress) -> bool:
    """Return whether a run ended with other weights than it began with."""
    return progress.best_loss < progress.first_loss


def _row(name: str, values: list[str]) -> str:
    cells = [name.ljust(_NAME_WIDTH), *(value.rjust(_VALUE_WIDTH) for value in values)]
    return f"| {' | '.join(cells)} |"


def _figure(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    digits = 1 if name.startswith("warnings") else 3
    return f"{value:.{digits}f}"
