"""Checking one snapshot. This runs beside the event loop, and tells the editor nothing itself."""

from dataclasses import dataclass, field, replace
from functools import cache

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.project.settings import Settings
from varmisuse.scan.check import with_detections
from varmisuse.scan.checker import Subject
from varmisuse.scan.opening import Code
from varmisuse.server.project import Project
from varmisuse.server.review.carrying import Review, carry_over
from varmisuse.server.review.orders import Manner, manner_of
from varmisuse.server.snapshot import Snapshot


@dataclass
class Result:
    """What a snapshot holds."""

    snapshot: Snapshot
    findings: list[Finding] = field(default_factory=list)
    code: Code | None = None  # None if it was not checked
    manner: Manner | None = None  # if the settings ask for the reviewer
    unreviewed: set[int] = field(default_factory=set)  # the offsets of the findings that then still wait for it
    why_skipped: str = ""  # for the log
    problem: str = ""  # about the code that does not parse; for the log
    complaints: list[str] = field(default_factory=list)  # for the user to see


def check(snapshot: Snapshot, project: Project, review: Review | None) -> Result:
    """Check with the quick model. `review` is of an earlier snapshot, and holds for the code that is still the same."""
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

    # The checker does not hand out its parse, which reviews and quick fixes need too.
    document.parse = cache(document.parse)  # type: ignore[method-assign]
    subject = Subject(content.path, replace(terms.settings, depth="quick"), even_if_generated=False, buffer=document)
    try:
        _add_findings(result, subject, terms.settings, project, review)
    except VarmisuseError as error:  # a bad model, for which no other may stand in
        result.complaints.append(f"{error}. Until that is put right, nothing is checked.")
    return result


def _add_findings(
    result: Result, subject: Subject, settings: Settings, project: Project, review: Review | None
) -> None:
    (file,) = project.checker.check([subject])
    if file.outcome.skipped:
        result.why_skipped = f"it is {file.outcome.skipped}"
        return
    result.problem = file.outcome.problem
    if not file.outcome.is_parsed:
        return
    result.code = file.reopen()
    result.manner = manner_of(settings)

    reviewed_offsets: set[int] = set()
    if review and review.manner == result.manner:
        reviewed, quick = carry_over(review, result.code.parsed, file.outcome.detections)
        reviewed_offsets = {detection.offset for detection in reviewed}
        file.outcome = with_detections(file.task, result.code, file.outcome, reviewed + quick)
    result.findings = project.checker.sift(file, subject.path).findings
    if result.manner:
        result.unreviewed = {finding.detail.offset for finding in result.findings} - reviewed_offsets
