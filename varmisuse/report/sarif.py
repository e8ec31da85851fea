"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from varmisuse import __version__
from varmisuse.findings.finding import Edit, Span
from varmisuse.findings.rules import RULES, Rule
from varmisuse.report.common import Hosted, hosted, hosted_message, repository_paths
from varmisuse.report.escaping import inert_json
from varmisuse.scan.results import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_Object = dict[str, object]


def write(report: Report, stream: TextIO) -> None:
    """Write one run."""
    paths = repository_paths(problem.path for problem in report.problems)
    notifications = []
    for problem in report.problems:
        location = {"physicalLocation": {"artifactLocation": _artifact(paths[problem.path])}}
        # An `error` would say that the whole run failed.
        notifications.append({"level": "warning", "message": _message(problem.reason), "locations": [location]})
    driver = {"name": "varmisuse", "semanticVersion": __version__, "rules": [_rule(rule) for rule in RULES.values()]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "utf16CodeUnits",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(each) for each in hosted(report.findings)],
    }
    stream.write(inert_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}))


def _rule(rule: Rule) -> _Object:
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.help, "markdown": rule.help},
        "helpUri": rule.help_uri,
    }


def _result(each: Hosted) -> _Object:
    finding, path, fingerprint = each
    sentences = [hosted_message(finding), *finding.reasons]
    related = []
    for number, (span, label, _) in enumerate(finding.related, 1):
        related.append({"id": number, **_location(path, span), "message": _message(label)})
    result: _Object = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": "warning" if finding.level == "high" else "note",
        "message": _message(".\n".join(sentences)),
        "locations": [_location(path, finding.detail.span)],
        "relatedLocations": related,
        "partialFingerprints": {"varmisuse/v1": fingerprint},
        "properties": {
            "confidence": finding.confidence,
            "found": finding.found,
            "suggested": finding.suggested,
            "reasons": finding.reasons,
        },
    }
    # A name that a notebook stores with escapes is longer there than its region says.
    if finding.edits and (finding.cell is None or all(edit.span.text.isascii() for edit in finding.edits)):
        change = {"artifactLocation": _artifact(path), "replacements": [_replacement(edit) for edit in finding.edits]}
        result["fixes"] = [{"description": _message(finding.repair), "artifactChanges": [change]}]
    return result


def _replacement(edit: Edit) -> _Object:
    return {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}


def _message(text: str) -> _Object:
    """Quoted code stays text: in SARIF a single brace starts a placeholder, and `[a](b)` is a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(path: str, span: Span) -> _Object:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(span)}}


def _artifact(path: str) -> _Object:
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))}


def _region(span: Span) -> _Object:
    width = len(span.text.encode("utf-16-le")) // 2
    return {
        "startLine": span.stored_line,
        "startColumn": span.stored_utf16_column,
        "endLine": span.stored_line,
        "endColumn": span.stored_utf16_column + width,
    }
