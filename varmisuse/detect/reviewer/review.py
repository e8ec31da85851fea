"""One file's review: raise doubts, gather what is known about each, and keep one detection for each bug."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from varmisuse.detect.detection import Detection
from varmisuse.detect.pipeline import logit_of
from varmisuse.detect.reviewer.answers import LEAST_DOUBT
from varmisuse.detect.reviewer.confidence import LEAST_READ, THRESHOLDS, confidence_from, formula_for, score_of
from varmisuse.detect.reviewer.doubts import Doubt, own_doubt, read_masked, read_partners, read_shown, suspect_doubt
from varmisuse.detect.reviewer.folder import Calibration
from varmisuse.detect.reviewer.jobs import Job
from varmisuse.detect.reviewer.roles import Roles
from varmisuse.detect.reviewer.schedule import Rounds
from varmisuse.detect.reviewer.sites import Sites, sites_with
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.detect.reviewer.windows import Text
from varmisuse.findings.rules import SWAPPED_NAMES
from varmisuse.runtime.levels import level_of
from varmisuse.syntax.parse import Parsed

_FARTHEST_RIVAL = 30  # lines


class Region:
    """The part of a file that is to be judged: some spans, or all of it."""

    def __init__(self, spans: Sequence[tuple[int, int]] | None, length: int) -> None:
        self.starts: list[int] = []
        self.stops: list[int] = []
        for start, stop in sorted([(0, length)] if spans is None else spans):
            if self.stops and start < self.stops[-1]:
                self.stops[-1] = max(self.stops[-1], stop)
            else:
                self.starts.append(start)
                self.stops.append(stop)

    def span_at(self, offset: int) -> int | None:
        """Return the number of the span that holds an offset, counting spans that overlap as one."""
        number = bisect_right(self.starts, offset) - 1
        return number if number >= 0 and offset < self.stops[number] else None

    def __contains__(self, offset: int) -> bool:
        return self.span_at(offset) is not None


def review_file(job: Job, lexer: Lexer, window_size: int, calibration: Calibration) -> Rounds[list[Detection]]:
    """Return the detections that replace the job's, in order of position."""
    region = Region(job.spans, len(job.parsed.source))
    suspects = [detection for detection in job.detections if detection.offset in region]
    unread = [
        replace(suspect, confidence=suspect.confidence * LEAST_READ) for suspect in suspects if suspect.level is None
    ]
    if not job.full and len(unread) == len(suspects):
        return unread
    sites, doubts = yield from gather_doubts(job, region, lexer, window_size, calibration.least_shown)
    read = [_detection(doubt, sites, calibration) for doubt in doubts]
    kept = _without_rivals([*read, *unread], job)
    return sorted(kept, key=lambda detection: detection.offset)


def gather_doubts(
    job: Job, region: Region, lexer: Lexer, window_size: int, least_shown: float
) -> Rounds[tuple[Sites, list[Doubt]]]:
    """Return the file's sites, and the doubts in the region with all that the reviewer can say about them."""
    parsed = job.parsed
    suspects = [detection for detection in job.detections if detection.offset in region]
    reread = [suspect for suspect in suspects if suspect.level]
    sites = sites_with(parsed, reread)
    text = Text(parsed.source, sites, lexer, window_size)
    roles = Roles(parsed, sites)
    doubts = [suspect_doubt(suspect, sites, roles) for suspect in reread]
    if job.full:
        doubts = yield from _with_own_doubts(doubts, region, text, roles, least_shown)
    confidences = {(suspect.offset, suspect.suggested): suspect.confidence for suspect in suspects}
    for doubt in doubts:
        confidence = confidences.get((int(sites.starts[doubt.site]), doubt.suggested))
        doubt.suspect = None if confidence is None else logit_of(confidence, offset=0)
    yield from read_masked(text, doubts)
    yield from read_partners(text, roles, doubts)
    return sites, doubts


def _with_own_doubts(
    reread: list[Doubt], region: Region, text: Text, roles: Roles, least_shown: float
) -> Rounds[list[Doubt]]:
    """Read every passage that has a name in the region, and add the doubts that this raises."""
    is_judged = [start in region for start in text.sites.starts.tolist()]
    passages = [span for span in text.passages() if any(is_judged[site] for site in text.sites.starting_in(*span))]
    shown = yield from read_shown(text, passages)
    doubts = {(doubt.site, doubt.suggested): doubt for doubt in reread}
    for site, scores in shown.items():
        doubt = own_doubt(site, scores, roles, least_shown) if is_judged[site] else None
        if doubt:
            doubts.setdefault((site, doubt.suggested), doubt)
    for doubt in doubts.values():
        doubt.shown = shown.get(doubt.site, {}).get(doubt.suggested, LEAST_DOUBT)
    return list(doubts.values())


def _detection(doubt: Doubt, sites: Sites, calibration: Calibration) -> Detection:
    formula = formula_for(doubt, calibration)
    confidence = confidence_from(score_of(doubt, formula), formula.starts)
    level = level_of(confidence, THRESHOLDS.by_level())
    if doubt.partner is None:
        offset = int(sites.starts[doubt.site])
        return Detection(
            doubt.rule, offset, sites.names[doubt.site], doubt.suggested, confidence, level, doubt.definition
        )
    first, second = sorted((doubt.site, doubt.partner.site))
    return Detection(
        rule=SWAPPED_NAMES,
        offset=int(sites.starts[first]),
        found=sites.names[first],
        suggested=sites.names[second],
        confidence=confidence,
        level=level,
        definition=doubt.definition if first == doubt.site else doubt.partner.definition,
        second_offset=int(sites.starts[second]),
    )


def _without_rivals(detections: list[Detection], job: Job) -> list[Detection]:
    """Keep the most confident of those that stand near each other in one function and share a name.

    One wrong name makes its neighbours look odd too, and repairing two of them would undo the repair.
    """
    functions = _outermost_functions(job.parsed)
    taken: dict[tuple[int | None, str], list[int]] = defaultdict(list)  # lines, by function and name
    kept = []
    for detection in sorted(detections, key=lambda detection: (-detection.confidence, detection.offset)):
        function = functions.span_at(detection.offset)
        line = job.parsed.line_at(detection.offset)
        claims = [taken[function, name] for name in (detection.found, detection.suggested)]
        if any(abs(line - other) <= _FARTHEST_RIVAL for lines in claims for other in lines):
            continue
        for lines in claims:
            lines.append(line)
        kept.append(detection)
    return kept


def _outermost_functions(parsed: Parsed) -> Region:
    spans = [span for node, span in parsed.outline.spans.items() if node]
    return Region(spans, len(parsed.source))
