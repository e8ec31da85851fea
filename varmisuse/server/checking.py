"""Checking one snapshot. This runs beside the event loop, and tells the editor nothing itself."""

from collections.abc import Set
from dataclasses import dataclass, field, replace

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.scan.checker import Subject
from varmisuse.server.haste import hurried
from varmisuse.server.project import Project
from varmisuse.server.quiet import is_wanted
from varmisuse.server.review.carrying import Review, carry_over
from varmisuse.server.review.orders import Manner, manner_of
from varmisuse.server.snapshot import Snapshot
from varmisuse.syntax.parse import Parsed


@dataclass
class Result:
    """What a snapshot holds."""

    snapshot: Snapshot
    findings: list[Finding] = field(default_factory=list)
    parsed: Parsed | None = None  # None if there was nothing for a model to read
    manner: Manner | None = None  # if the settings ask for the reviewer
    unreviewed: set[int] = field(default_factory=set)  # the offsets of the findings that then still wait for it
    why_skipped: str = ""  # for the log
    problem: str = ""  # about the code that does not parse; for the log
    is_provisional: bool = False  # without haste, more of the code might have parsed, or more be reported
    undefined_names: set[str] = field(default_factory=set)  # that are reported, and that nothing in the file defines
    complaints: list[str] = field(default_factory=list)  # for the user to see


def check(
    snapshot: Snapshot, project: Project, review: Review | None, *, in_haste: bool, undefined_names: Set[str]
) -> Result:
    """Check with the quick model. `review` is of an earlier snapshot, and holds for the code that is still the same.

    A name that nothing defines may only be half typed. In haste it is passed over, unless it is one of
    `undefined_names`, which were reported before.
    """
    result = Result(snapshot)
    content = snapshot.content()
    try:
        document = content.open()
    except VarmisuseError as error:
        return replace(result, why_skipped=str(error))
    if document is None:
        return replace(result, why_skipped="it holds no Python, JavaScript or TypeScript")

    terms = project.terms_for(content.path, is_file=snapshot.file is not None)
    if terms.skip:
        return replace(result, why_skipped=terms.skip.reason)
    if terms.complaint:
        result.complaints.append(terms.complaint)

    thorough_language = document.language
    if in_haste:
        document.language = hurried(document.language)
    result.manner = manner_of(terms.settings)
    least = terms.settings.min_confidence

    def detector(parsed: Parsed, model: Model) -> list[Detection]:
        result.parsed = parsed
        quick = project.quiet_units.detect(parsed, model, least)
        if in_haste:
            settled = [each for each in quick if not each.is_undefined or each.found in undefined_names]
            result.is_provisional = len(settled) < len(quick)
            quick = settled
        result.undefined_names = {each.found for each in quick if each.is_undefined}
        reviewed: list[Detection] = []
        if review and review.manner == result.manner:
            reviewed, quick = carry_over(review, parsed, quick)
        if result.manner:
            result.unreviewed = {detection.offset for detection in quick}
        return quick + [detection for detection in reviewed if is_wanted(detection, least)]

    settings = replace(terms.settings, depth="quick")
    subject = Subject(content.path, settings, even_if_generated=False, buffer=document, detector=detector)
    try:
        file, verdict = project.checker.verdict_on(subject)
    except VarmisuseError as error:  # a bad model, for which no other may stand in
        result.complaints.append(f"{error}. Until that is put right, nothing is checked.")
        return result
    result.findings = verdict.findings
    result.why_skipped = f"it is {file.outcome.skipped}" if file.outcome.skipped else ""
    result.problem = file.outcome.problem
    result.is_provisional |= bool(result.problem) and document.language is not thorough_language
    return result
