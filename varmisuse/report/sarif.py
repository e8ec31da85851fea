"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
from functools import cache
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

import sarif_om as om

from varmisuse import __version__
from varmisuse.findings.finding import RULE, Finding, Report
from varmisuse.report.common import hosted_message, repository_paths, with_identities
from varmisuse.report.escaping import inert_json

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULE = om.ReportingDescriptor(
    id=RULE,
    name="VariableMisuse",
    short_description=om.MultiformatMessageString(text="One variable is read where another may be meant."),
    full_description=om.MultiformatMessageString(
        text="A neural network finds another variable in scope much more likely at this place than the one written."
    ),
    help=om.MultiformatMessageString(
        text="Check whether the suggested variable was meant. It is a guess: if the code is right, "
        "add the comment `varmisuse: ignore` to the line."
    ),
)


def write(report: Report, stream: TextIO) -> None:
    """Write one run."""
    paths = repository_paths(problem.path for problem in report.problems)
    notifications = [
        om.Notification(level="error", message=om.Message(text=p.reason), locations=[_location(paths[p.path])])
        for p in report.problems
    ]
    run = om.Run(
        tool=om.Tool(driver=om.ToolComponent(name="varmisuse", semantic_version=__version__, rules=[_RULE])),
        column_kind="utf16CodeUnits",
        results=[_result(*row) for row in with_identities(report.findings)],
        invocations=[om.Invocation(execution_successful=True, tool_execution_notifications=notifications)],
    )
    stream.write(inert_json(_plain(om.SarifLog(schema_uri=_SCHEMA, version="2.1.0", runs=[run]))))


def _result(finding: Finding, path: str, fingerprint: str) -> om.Result:
    line, column = finding.detail.stored_line, finding.detail.stored_utf16_column
    end = column + len(finding.found.encode("utf-16-le")) // 2
    return om.Result(
        rule_id=RULE,
        rule_index=0,
        level="warning" if finding.level == "high" else "note",
        message=om.Message(text=hosted_message(finding)),
        locations=[_location(path, om.Region(start_line=line, start_column=column, end_line=line, end_column=end))],
        partial_fingerprints={"varmisuse/v1": fingerprint},
        properties={"confidence": finding.confidence, "found": finding.found, "suggested": finding.suggested},
    )


def _location(path: str, region: om.Region | None = None) -> om.Location:
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    physical = om.PhysicalLocation(artifact_location=om.ArtifactLocation(uri=uri), region=region)
    return om.Location(physical_location=physical)


@cache
def _fields(kind: Any) -> list[tuple[str, str, object]]:
    """Return each field's name, JSON name and unset value. `level` is always written, for readers that need it."""
    fields = getattr(kind, "__attrs_attrs__", ())
    defaults = [f.default.factory() if hasattr(f.default, "factory") else f.default for f in fields]
    return [
        (field.name, field.metadata["schema_property_name"], None if field.name == "level" else default)
        for field, default in zip(fields, defaults, strict=True)
    ]


def _plain(value: Any) -> object:
    """Serialize, which sarif-om leaves to its users."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not (fields := _fields(value.__class__)):
        return value
    return {key: _plain(item) for name, key, unset in fields if (item := getattr(value, name)) != unset}
