"""Everything that follows the loop: the ranker, the thresholds, and figures on held-out code."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.pipeline import logit_of, rank
from varmisuse.detect.ranker.names import fitted_names
from varmisuse.detect.rivals import merge_rivals
from varmisuse.errors import VarmisuseError
from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.detector import DetectorDescription
from varmisuse.runtime.levels import LEVELS
from varmisuse.training.corpus.fixes import Fix, by_source
from varmisuse.training.corpus.shards import Shard
from varmisuse.training.detector.thresholds import WarningCurve
from varmisuse.training.evaluation.pointers import Tally
from varmisuse.training.evaluation.synthetic import tally_synthetic
from varmisuse.training.export import write_arrays, write_model
from varmisuse.training.ranker.fit import train_ranker, with_handicap
from varmisuse.training.ranker.samples import (
    Sample,
    can_have_ranker,
    in_fixed_functions,
    in_held_out,
    in_injected,
    kinds_of,
)
from varmisuse.training.rates import ENOUGH_LINES

NO_BUG_ACCURACY = 0.945  # on held-out functions of the paper's sizes
FEWEST_FIXES = 100
_SYNTHETIC_FUNCTIONS = 5000  # that get a bug, for the figures
_LOWEST_LOGIT = -20  # stands in for minus infinity, which has no quantile

Figures = dict[str, float | None]


class Calibration(NamedTuple):
    """How the thresholds were set, and what was measured."""

    note: str
    before: Figures  # of the model that was adapted, if any
    after: Figures

    def worse(self) -> list[str]:
        """Return the figures that moved the wrong way."""
        names = []
        for name, old in self.before.items():
            rise = (self.after[name] or 0) - (old or 0)
            gain = -rise if name.startswith("warnings") else rise
            if gain < 0:
                names.append(name)
        return names


def calibrate(
    folder: Path, shards: Sequence[Shard], fixes: Sequence[Fix], repos: Path | None, base: Path | None
) -> Calibration:
    """Complete the model in `folder`, which so far has its base's ranker and thresholds, or none."""
    model = Model(folder)
    description = model.description
    parts = layout.read_parts(folder, description)

    samples = _mature_samples(model, shards)
    if fixes:
        samples += _buggy_samples(model, shards, fixes, repos)
        trained = train_ranker(samples, description.settings.hidden)
        handicap = WarningCurve(samples, trained.logits).handicap()
        ranker_arrays, logits = with_handicap(trained, samples, handicap, description.settings.hidden)
        parts[layout.RANKER] = write_arrays(ranker_arrays)
        description = description.with_ranker(fitted_names(description.settings.hidden))
    else:
        logits = [rank(sample.suspects, model.ranker) for sample in samples]
    curve = WarningCurve(samples, logits)
    tally = _synthetic_tally(model, shards)

    if base and not fixes and curve.lines < ENOUGH_LINES:
        note = f"Thresholds are inherited: {curve.lines:,} held-out lines are under the {ENOUGH_LINES:,} needed."
    else:
        description = _with_thresholds(description, curve, tally)
        how = "set on" if curve.lines >= ENOUGH_LINES else "extrapolated from only"
        note = f"Thresholds were {how} {curve.lines:,} held-out lines."
    write_model(folder, description, parts)

    before = _measure(Model(base), shards) if base else {}
    after = _figures(description, tally, curve)
    if fixes:
        for level, rate in LEVELS.items():
            after[f"share of mined fixes found at {level}"] = _recall(samples, logits, curve.logit(rate))
    return Calibration(note, before, after)


def _with_held_out_code(shards: Sequence[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.about["held_out_lines"]]


def _mature_samples(model: Model, shards: Sequence[Shard]) -> list[Sample]:
    return [in_held_out(model, shard) for shard in _with_held_out_code(shards)]


def _buggy_samples(model: Model, shards: Sequence[Shard], fixes: Sequence[Fix], repos: Path | None) -> list[Sample]:
    """Return the ranker's examples of bugs: the real ones, and a few synthetic ones."""
    kinds = kinds_of(model)
    fixes = [fix for fix in fixes if fix.kind in kinds]
    samples = [in_fixed_functions(model, source, own_fixes) for source, own_fixes in by_source(fixes, repos)]
    held_out = _with_held_out_code(shards)
    samples += [in_injected(model, shard, len(fixes) / len(held_out)) for shard in held_out]
    suspected = sum(np.count_nonzero(sample.is_fix) for sample in samples)
    if not can_have_ranker(model) or suspected < FEWEST_FIXES:
        raise VarmisuseError(f"a ranker needs the slots objective, and {FEWEST_FIXES} fixes that it suspects")
    return samples


def _with_thresholds(description: DetectorDescription, curve: WarningCurve, tally: Tally) -> DetectorDescription:
    scale = curve.scale()
    description = description.with_levels(scale.confidence_offset, scale.thresholds)
    if tally.clean and description.settings.objective == "slots":  # the paper's no-bug logit is learned
        no_bug_offset = np.quantile(np.maximum(tally.clean, _LOWEST_LOGIT), NO_BUG_ACCURACY)
        description = description.with_no_bug_offset(float(no_bug_offset))
    return description


def _synthetic_tally(model: Model, shards: Sequence[Shard]) -> Tally:
    return tally_synthetic(model, shards, held_out_only=True, paper_filters=True, most=_SYNTHETIC_FUNCTIONS)


def _measure(model: Model, shards: Sequence[Shard]) -> Figures:
    """Return the figures of a model as it is."""
    samples = _mature_samples(model, shards)
    logits = [rank(sample.suspects, model.ranker) for sample in samples]
    return _figures(model.description, _synthetic_tally(model, shards), WarningCurve(samples, logits))


def _figures(description: DetectorDescription, tally: Tally, curve: WarningCurve) -> Figures:
    synthetic = tally.figures(description.no_bug_offset)
    figures: Figures = {
        "injected bugs found and repaired": synthetic["joint"],
        "clean functions left alone": synthetic["no_bug"],
    }
    for level, confidence in description.thresholds.items():
        logit = logit_of(confidence, description.confidence_offset)
        figures[f"warnings per 100,000 lines at {level}"] = curve.rate(logit)
    return figures


def _recall(samples: Sequence[Sample], logits: Sequence[Floats], least_logit: float) -> float:
    """Return the share of the real bugs that a scan would report, with their repair."""
    found = 0
    for sample, own_logits in zip(samples, logits, strict=True):
        if sample.bugs:
            rows = merge_rivals(sample.suspects, own_logits)
            is_reported = own_logits[rows] >= least_logit
            found += int(np.count_nonzero(sample.is_fix[rows] & is_reported))
    return found / max(1, sum(sample.bugs for sample in samples))
