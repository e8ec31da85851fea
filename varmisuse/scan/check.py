"""Checking one file with the bundled kind of model. This is all that a worker process runs."""

import codecs

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.digests import digest_of
from varmisuse.errors import VarmisuseError
from varmisuse.runtime.folder import ModelError
from varmisuse.scan.describe import describe
from varmisuse.scan.opening import Code, Skipped, open_code
from varmisuse.scan.outcome import Outcome, Task
from varmisuse.scan.silencing import directives


def check(task: Task) -> Outcome:
    """Return what a file holds. What is wrong with the file is a value; only a bad model raises."""
    try:
        data = task.read()
    except OSError as error:
        return Outcome("", problem=f"cannot be read: {error.strerror}")
    outcome = Outcome(digest_of(data))
    try:
        outcome = _checked(task, open_code(task, data), outcome)
    except Skipped as skipped:
        return outcome._replace(skipped=skipped.kind)
    except ModelError:
        raise
    except VarmisuseError as error:
        outcome = outcome._replace(problem=str(error))
    if outcome.problem:
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
        outcome = outcome._replace(problem_digest=digest_of(b"\n".join(lines)))
    return outcome


def _checked(task: Task, code: Code, outcome: Outcome) -> Outcome:
    document, parsed = code
    is_ignored = any(directive.is_for_file for directive in directives(parsed))
    if is_ignored and not task.audits_comments:
        return outcome

    detections = []
    if len(parsed.outline.types) > 1 or parsed.error is not None:  # an empty file needs no model
        folder = dict(task.models.detectors)[document.language.family]
        detector = task.detector or detect
        detections = detector(parsed, Model.load(folder))
    if not is_ignored:
        outcome = outcome._replace(problem=document.problem(parsed))
    return with_detections(task, code, outcome._replace(is_parsed=True, is_final=parsed.is_final), detections)


def with_detections(task: Task, code: Code, outcome: Outcome, detections: list[Detection]) -> Outcome:
    """Return the outcome with the findings that these detections make, once ignore comments have had their say."""
    document, parsed = code
    wanted = [detection for detection in detections if detection.level or task.keeps_faint]
    comments = directives(parsed)
    is_ignored = any(comment.is_for_file for comment in comments)
    silenced_lines = {comment.line for comment in comments}

    spoken = []
    used_lines: set[int] = set()
    for detection in wanted:
        # A comment at either half of a swap silences it.
        lines = {parsed.line_at(detection.offset), parsed.line_at(detection.second_offset or detection.offset)}
        used_lines |= lines
        if not is_ignored and lines.isdisjoint(silenced_lines):
            spoken.append(detection)

    unused = []
    if parsed.error is None:  # otherwise a comment may be for code that was left out
        for comment in comments:
            is_used = bool(wanted) if comment.is_for_file else comment.line in used_lines
            if not is_used:
                unused.append(document.place(*parsed.position(comment.offset)))
    findings = describe(document, parsed, spoken)
    return outcome._replace(detections=tuple(detections), findings=tuple(findings), unused_comments=tuple(unused))
