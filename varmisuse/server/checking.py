"""Checking one snapshot. This runs beside the event loop, and tells the editor nothing itself."""

from dataclasses import dataclass, field, replace

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Finding
from varmisuse.project.settings import Settings
from varmisuse.scan.check import with_detections
from varmisuse.scan.checked import Checked
from varmisuse.scan.opening import Code, Skipped, open_code
from varmisuse.scan.outcome import Outcome, Task
from varmisuse.server.haste import hurried
from varmisuse.server.project import Project
from varmisuse.server.quiet import is_wanted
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
    is_provisional: bool = False  # without haste, more of the code might have parsed
    complaints: list[str] = field(default_factory=list)  # for the user to see


def check(snapshot: Snapshot, project: Project, review: Review | None, *, in_haste: bool) -> Result:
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

    thorough_language = document.language
    if in_haste:
        document.language = hurried(document.language)
    try:
        models = project.checker.models_of(terms.settings)
        task = Task(content.path, models, even_if_generated=False, buffer=document)
        _add_findings(result, task, terms.settings, project, review)
    except Skipped as skipped:
        result.why_skipped = f"it is {skipped.kind}"
    except VarmisuseError as error:  # a bad model, for which no other may stand in
        result.complaints.append(f"{error}. Until that is put right, nothing is checked.")
    result.is_provisional = bool(result.problem) and document.language is not thorough_language
    return result


def _add_findings(result: Result, task: Task, settings: Settings, project: Project, review: Review | None) -> None:
    """Take the checker's steps, with a detector that remembers, and with the reviewer's earlier verdicts."""
    document, parsed = result.code = open_code(task, task.read())
    model = Model.load(dict(task.models.detectors)[document.language.family])
    quick = project.quiet_units.detect(parsed, model, settings.min_confidence)
    reviewed: list[Detection] = []
    result.manner = manner_of(settings)
    if review and review.manner == result.manner:
        reviewed, quick = carry_over(review, parsed, quick)
        reviewed = [each for each in reviewed if is_wanted(each, settings.min_confidence)]
    if result.manner:
        result.unreviewed = {detection.offset for detection in quick}

    result.problem = document.problem(parsed)
    outcome = with_detections(task, result.code, Outcome("", problem=result.problem), reviewed + quick)
    result.findings = project.checker.sift(Checked(task, settings, outcome), task.path).findings
