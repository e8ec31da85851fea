"""Everything that follows the loop: the ranker, the thresholds, and figures on held-out code."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.detect.network.scores import Floats
from varmisuse.errors import VarmisuseError
from varmisuse.runtime import folder as layout
from varmisuse.runtime.folder import LEVELS, Description
from varmisuse.training.corpus.mine import Fix, by_source
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.detector.thresholds import ENOUGH_LINES, WarningCurve
from varmisuse.training.evaluation.pointers import Tally
from varmisuse.training.evaluation.synthetic import tally_synthetic
from varmisuse.training.export import write_arrays, write_model
from varmisuse.training.ranker.fit import train_ranker
from varmisuse.training.ranker.suspects import Suspects, in_fixed_functions, in_held_out, in_injected

NO_BUG_ACCURACY = 0.945  # on held-out functions of the paper's sizes
FEWEST_FIXES = 100
INJECTED_SHARE = 0.06  # synthetic bugs for each real one
_SAMPLE = 5000  # functions that get a synthetic bug

Figures = dict[str, float | None]


class Calibration(NamedTuple):
    """How the thresholds were set, and what was measured."""

    note: str
    before: Figures  # of the model that was adapted, if any
    after: Figures

    def worse(self) -> list[str]:
        """Return the figures that moved the wrong way."""
        changes = {name: (self.after[name] or 0) - (old or 0) for name, old in self.before.items()}
        return [name for name, change in changes.items() if (change > 0 if name.startswith("warnings") else change < 0)]


def calibrate(
    folder: Path, shards: Sequence[Shard], fixes: Sequence[Fix], repos: Path | None, base: Path | None
) -> Calibration:
    """Complete the model in `folder`, which so far has its base's ranker and thresholds, or none."""
    model = Model(folder)
    description, parts = model.description, layout.read_parts(folder, model.description)
    sources = _held_out(model, shards)
    logits = _logits(model, sources)
    recall: Figures = {}
    if fixes:
        sources += [in_fixed_functions(model, *group) for group in by_source(fixes, repos)]
        held_out = [shard for shard in shards if shard.about["held_out_lines"]]
        sources += [
            in_injected(model, shard, math.ceil(INJECTED_SHARE * len(fixes) / len(held_out))) for shard in held_out
        ]
        usable = [source for source in sources if len(source.is_fix)]
        if sum(source.is_fix.sum() for source in usable if source.evidence.size) < FEWEST_FIXES:
            raise VarmisuseError(f"a ranker needs the slots objective, and {FEWEST_FIXES} fixes that it suspects")
        ranker, held_out_logits = train_ranker(usable)
        parts[layout.RANKER] = write_arrays(ranker)
        remaining = iter(held_out_logits)
        logits = [next(remaining) if len(source.is_fix) else source.log_odds for source in sources]
    curve = WarningCurve(sources, logits)
    if fixes:
        recall = {
            f"share of mined fixes found at {n}": _recall(sources, logits, curve.logit(r)) for n, r in LEVELS.items()
        }

    tally = _tally(model, shards)
    if base and not fixes and curve.lines < ENOUGH_LINES:
        note = f"Thresholds are inherited: {curve.lines:,} held-out lines are under the {ENOUGH_LINES:,} needed."
    else:
        offset, thresholds = curve.levels()
        description = replace(description, confidence_offset=offset, thresholds=thresholds)
        how = "set on" if curve.lines >= ENOUGH_LINES else "extrapolated from only"
        note = f"Thresholds were {how} {curve.lines:,} held-out lines."
        if tally.clean and description.architecture.objective == "slots":  # the paper's no-bug logit is learned
            no_bug_offset = np.quantile(np.maximum(tally.clean, -20), NO_BUG_ACCURACY)
            description = replace(description, no_bug_offset=float(no_bug_offset))
    write_model(folder, description, parts)
    return Calibration(
        note, _measure(Model(base), shards) if base else {}, _figures(description, tally, curve) | recall
    )


def _held_out(model: Model, shards: Sequence[Shard]) -> list[Suspects]:
    return [in_held_out(model, shard) for shard in shards if shard.about["held_out_lines"]]


def _logits(model: Model, sources: Sequence[Suspects]) -> list[Floats]:
    return [model.ranker(s.evidence) if model.ranker and len(s.evidence) else s.log_odds for s in sources]


def _tally(model: Model, shards: Sequence[Shard]) -> Tally:
    return tally_synthetic(model, shards, held_out_only=True, paper_filters=True, most=_SAMPLE)


def _measure(model: Model, shards: Sequence[Shard]) -> Figures:
    sources = _held_out(model, shards)
    return _figures(model.description, _tally(model, shards), WarningCurve(sources, _logits(model, sources)))


def _figures(description: Description, tally: Tally, curve: WarningCurve) -> Figures:
    synthetic = tally.figures(description.no_bug_offset)
    figures: Figures = {
        "injected bugs found and repaired": synthetic["joint"],
        "clean functions left alone": synthetic["no_bug"],
    }
    for level, confidence in description.thresholds.items():
        odds = max(confidence, 1e-300) / max(1 - confidence, 1e-300)
        figures[f"warnings per 100,000 lines at {level}"] = curve.rate(description.confidence_offset + math.log(odds))
    return figures


def _recall(sources: Sequence[Suspects], logits: Sequence[Floats], least: float) -> float:
    found = 0
    for source, own in zip(sources, logits, strict=True):
        if source.bugs:
            rows = source.findings(own)
            found += int(np.count_nonzero(source.is_fix[rows] & (own[rows] >= least)))
    return found / sum(source.bugs for source in sources)
