"""The card that a model folder describes itself with."""

from collections.abc import Sequence

from varmisuse.corpus.shards import Shard
from varmisuse.networks.detector import Detector
from varmisuse.training.calibration import Calibration
from varmisuse.training.checkpoint import Progress


def results_table(calibration: Calibration, losses: tuple[float, float]) -> str:
    """Return the figures on held-out code as a Markdown table, which also reads well in a terminal."""
    columns = {"after" if calibration.before else "value": {"loss": losses[1], **calibration.after}}
    if calibration.before:
        columns = {"before": {"loss": losses[0], **calibration.before}, **columns}
    rows = [f"| {'On held-out code':<38} |" + "".join(f" {name:>8} |" for name in columns)]
    rows.append(f"|{'-' * 40}|" + f"{'-' * 9}:|" * len(columns))
    for name in ("loss", *calibration.after):
        values = (column.get(name) for column in columns.values())
        digits = 1 if name.startswith("warnings") else 3
        rows.append(f"| {name:<38} |" + "".join(f" {'-' if v is None else f'{v:.{digits}f}':>8} |" for v in values))
    return "\n".join(rows)


def card(
    language: str, network: Detector, shards: Sequence[Shard], progress: Progress, start: str, results: str
) -> str:
    """Return the text of the folder's README. It names no source, since a model may be shared more widely."""
    architecture = network.architecture
    trained = [shard for shard in shards if not shard.index["held_out"].all()]
    nodes = sum(int(shard.index["nodes"][~shard.index["held_out"]].sum()) for shard in trained)
    return f"""# A varmisuse model for {language}

Use it with `varmisuse scan --model` and this folder.

| | |
|---|---|
| Network | `{architecture.encoder}` encoder, `{architecture.objective}` objective, \
{sum(p.numel() for p in network.parameters()):,} parameters |
| Start | {start} |
| Data | {nodes:,} nodes from {len(trained)} sources; {len(shards) - len(trained)} more were held out whole |
| Compute | {progress.step:,} steps over {progress.nodes:,} nodes, {progress.cpu_seconds / 60:.1f} CPU minutes |

{results}

## Limits

A finding is a guess from one function's code. The model knows nothing of types or of other files.
`vocabulary.json` holds words from the code that it was first trained on.
"""
