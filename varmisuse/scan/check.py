"""Checking files with the bundled kind of model. This is all that a worker process runs."""

import codecs
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from varmisuse.detect.detection import Detection
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import Reading, detect_all
from varmisuse.digests import digest_of
from varmisuse.errors import VarmisuseError
from varmisuse.scan.describe import describe
from varmisuse.scan.opening import Code, Skipped, open_code
from varmisuse.scan.outcome import Outcome, Task
from varmisuse.scan.silencing import directives


class _Opened(NamedTuple):
    """A file whose code is waiting for its model."""

    code: Code
    reading: Reading
    model: Model


def check_all(tasks: Sequence[Task]) -> list[Outcome]:
    """Return what each file holds. What is wrong with a file is a value; only a bad model raises."""
    outcomes = []
    waiting: defaultdict[Model, dict[int, _Opened]] = defaultdict(dict)  # by the number of the task
    loaded = cache(Model.load)  # which would read each model's description again for every file
    for number, task in enumerate(tasks):
        outcome, opened = _open(task, loaded)
        if opened and task.detector:
            outcome = with_detections(task, opened.code, outcome, task.detector(opened.code.parsed, opened.model))
        elif opened:
            waiting[opened.model][number] = opened
        outcomes.append(outcome)

    for model, files in waiting.items():
        found = detect_all([opened.reading for opened in files.values()], model)
        for (number, opened), detections in zip(files.items(), found, strict=True):
            outcomes[number] = with_detections(tasks[number], opened.code, outcomes[number], detections)
    return outcomes


def _open(task: Task, loaded: Callable[[Path], Model]) -> tuple[Outcome, _Opened | None]:
    """Return all of a file's outcome but its findings, and its code if a model is to read that."""
    try:
        data = task.read()
    except OSError as error:
        return Outcome("", problem=f"cannot be read: {error.strerror}"), None
    outcome = Outcome(digest_of(data))
    try:
        code = open_code(task, data)
    except Skipped as skipped:
        return outcome._replace(skipped=skipped.kind), None
    except VarmisuseError as error:
        return _with_problem(outcome, str(error), data), None

    document, parsed = code
    is_ignored = any(directive.is_for_file for directive in directives(parsed))
    if is_ignored and not task.audits_comments:
        return outcome, None
    outcome = outcome._replace(is_parsed=True, is_final=parsed.is_final)
    if not is_ignored:
        outcome = _with_problem(outcome, document.problem(parsed), data)
    if len(parsed.outline.types) <= 1 and parsed.error is None:  # an empty file needs no model
        return with_detections(task, code, outcome, []), None

    model = loaded(dict(task.models.detectors)[document.language.family])
    units = [] if task.detector else model.units_of(parsed)
    return outcome, _Opened(code, Reading(parsed, units, task.keeps_faint), model)


def _with_problem(outcome: Outcome, problem: str, data: bytes) -> Outcome:
    if not problem:
        return outcome
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    return outcome._replace(problem=problem, problem_digest=digest_of(b"\n".join(lines)))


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
    findings = describe(document, parsed, spoken, task.least)
    return outcome._replace(detections=tuple(detections), findings=tuple(findings), unused_comments=tuple(unused))
