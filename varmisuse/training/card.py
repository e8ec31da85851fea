"""The card that a model folder describes itself with."""

from collections.abc import Sequence

from varmisuse.runtime.architecture import Architecture
from varmisuse.training.checkpoint import Progress
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.detector.calibration import Calibration
from varmisuse.training.networks.base import Network

_DETECTOR_LIMITS = "A finding is a guess from one function's code."
_COMPLETION_LIMITS = "A suggestion is a guess from the text before the cursor."


def command_for(architecture: Architecture) -> str:
    """Return the command that takes a model."""
    return {"functions": "scan", "prefix": "complete", "tree": "evaluate completion"}[architecture.view]


def results_table(calibration: Calibration, loss_before: float | None, loss: float) -> str:
    """Return the figures on held-out code as a Markdown table, which also reads well in a terminal."""
    columns = {"value" if loss_before is None else "after": {"loss": loss, **calibration.after}}
    if loss_before is not None:
        columns = {"before": {"loss": loss_before, **calibration.before}, **columns}
    rows = [f"| {'On held-out code':<38} |" + "".join(f" {name:>8} |" for name in columns)]
    rows.append(f"|{'-' * 40}|" + f"{'-' * 9}:|" * len(columns))
    for name in ("loss", *calibration.after):
        values = (column.get(name) for column in columns.values())
        digits = 1 if name.startswith("warnings") else 3
        rows.append(f"| {name:<38} |" + "".join(f" {'-' if v is None else f'{v:.{digits}f}':>8} |" for v in values))
    return "\n".join(rows)


def card(language: str, network: Network, shards: Sequence[Shard], progress: Progress, start: str, results: str) -> str:
    """Return the text of the folder's README. It names no source, since a model may be shared more widely."""
    architecture = network.architecture
    trained = [shard for shard in shards if not shard.index["held_out"].all()]
    nodes = sum(int(shard.index["nodes"][~shard.index["held_out"]].sum()) for shard in trained)
    limits = _COMPLETION_LIMITS if architecture.completes else _DETECTOR_LIMITS
    return f"""# A varmisuse model for {language}

Use it with `varmisuse {command_for(architecture)} --model` and this folder.

| | |
|---|---|
| Network | `{architecture.encoder}` encoder, `{architecture.objective}` objective, \
{sum(p.numel() for p in network.parameters()):,} parameters |
| Start | {start} |
| Data | {nodes:,} nodes from {len(trained)} sources; {len(shards) - len(trained)} more were held out whole |
| Compute | {progress.step:,} steps over {progress.nodes:,} nodes, {progress.cpu_seconds / 60:.1f} CPU minutes |

{results}

## Limits

{limits} The model knows nothing of types or of other files.
`vocabulary.json` holds words from the code that it was first trained on.
"""
