"""Setting a trained reviewer's levels, by running it over held-out code as a scan at `full` does."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.detect.reviewer.api import Job, Reviewer
from varmisuse.detect.reviewer.confidence import formula_for, score_of
from varmisuse.detect.reviewer.doubts import Doubt
from varmisuse.detect.reviewer.folder import Calibration, Starts
from varmisuse.detect.reviewer.review import Region, gather_doubts
from varmisuse.detect.reviewer.schedule import Rounds, Schedule
from varmisuse.runtime.folder import bundled
from varmisuse.runtime.levels import LEVELS, WITH_OTHER_KINDS
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.training.rates import ENOUGH_LINES, RateCurve, Warnings
from varmisuse.training.reviewer.texts import TextShard

# For each formula, its share of a level's warnings. Rereading is all that `review` does, so it has what `quick` has.
_SHARES = {"reread": WITH_OTHER_KINDS, "local": 0.25, "other": 0.75, "swap": 0.25}
_FEWEST_DOUBTS = 5  # from which a formula's levels are set
_SMALLEST_GAP = 0.01  # between two levels


class HeldOutFile(NamedTuple):
    """A file of a shard."""

    shard: TextShard
    number: int

    @property
    def lines(self) -> int:
        """Return its length."""
        return self.shard.entries[self.number].lines


class _NoStore:
    """No window is read twice."""

    def get(self, key: str) -> None:
        return None

    def put(self, key: str, value: bytes) -> None:
        pass


def held_out_files(shards: Sequence[TextShard]) -> list[HeldOutFile]:
    """Return held-out files from each source in turn, until they have enough lines."""
    by_source = []
    for shard in shards:
        by_source.append([HeldOutFile(shard, number) for number, entry in enumerate(shard.entries) if entry.held_out])
    files: list[HeldOutFile] = []
    lines = 0
    for turn in zip_longest(*by_source):
        for file in filter(None, turn):
            if lines >= ENOUGH_LINES:
                return files
            files.append(file)
            lines += file.lines
    return files


def calibrated(reviewer: Reviewer, family: str, files: Sequence[HeldOutFile]) -> tuple[Calibration, list[str]]:
    """Return the reviewer's calibration with new levels, and the formulas that raised too few doubts to get any.

    The weights of each formula stay as they are.
    """
    calibration = reviewer.network.description.calibration[family]
    detector = Model.load(bundled(family))
    schedule: Schedule[list[Doubt]] = Schedule(reviewer.network, reviewer.threads, _NoStore())
    rounds = (_doubts_in(file, detector, reviewer, calibration) for file in files)
    doubts = [doubt for own in schedule.run(rounds, lambda done, total: None) for doubt in own]
    lines = sum(file.lines for file in files)

    formulas, unset = {}, []
    for name, share in _SHARES.items():
        formula = getattr(calibration, name)
        scores = [score_of(doubt, formula) for doubt in doubts if formula_for(doubt, calibration) is formula]
        if len(scores) < _FEWEST_DOUBTS:
            unset.append(name)
            continue
        curve = RateCurve([Warnings(lines, np.array(scores, np.float32))], most_lines=lines)
        formulas[name] = replace(formula, starts=_starts(curve, share))
    return replace(calibration, **formulas), unset


def _doubts_in(file: HeldOutFile, detector: Model, reviewer: Reviewer, calibration: Calibration) -> Rounds[list[Doubt]]:
    stored = file.shard.text(file.number)
    language = language_of(stored.entry.path)
    assert language is not None
    parsed = parse(stored.source.decode(), language, thorough=False)
    job = Job(parsed, detect(parsed, detector), full=True)
    network = reviewer.network
    everywhere = Region(None, len(parsed.source))
    window = network.description.sizes.window
    _, doubts = yield from gather_doubts(job, everywhere, network.lexer, window, calibration.least_shown)
    return doubts


def _starts(curve: RateCurve, share: float) -> Starts:
    high = curve.logit(share * LEVELS["high"])
    medium = min(curve.logit(share * LEVELS["medium"]), high - _SMALLEST_GAP)
    low = min(curve.logit(share * LEVELS["low"]), medium - _SMALLEST_GAP)
    return Starts(high, medium, low)
