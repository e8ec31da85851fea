"""Findings as an editor shows them."""

from lsprotocol import types

from varmisuse.findings.finding import Finding
from varmisuse.findings.rules import RULES
from varmisuse.server.checking import Result

_UNREVIEWED = "(The reviewer has not read this yet.)"


def diagnostics_by_uri(result: Result) -> dict[str, list[types.Diagnostic]]:
    """Return the diagnostics of each of a snapshot's texts, also of those that have none."""
    by_uri: dict[str, list[types.Diagnostic]] = {text.uri: [] for text in result.snapshot.texts}
    for finding in result.findings:
        text = result.snapshot.text_at(finding.detail.span.place)
        by_uri[text.uri].append(diagnostic_of(finding, result))
    return by_uri


def diagnostic_of(finding: Finding, result: Result) -> types.Diagnostic:
    """Return one finding, with a line of its message for each reason."""
    snapshot = result.snapshot
    lines = [finding.message, *finding.reasons]
    if finding.detail.offset in result.unreviewed:
        lines.append(_UNREVIEWED)
    related = []
    for span, label, _ in finding.related:
        related.append(types.DiagnosticRelatedInformation(snapshot.location(span), label))
    is_high = finding.level == "high"
    return types.Diagnostic(
        range=snapshot.location(finding.detail.span).range,
        message="\n".join(lines),
        severity=types.DiagnosticSeverity.Warning if is_high else types.DiagnosticSeverity.Information,
        code=finding.rule,
        code_description=types.CodeDescription(RULES[finding.rule].help_uri),
        source="varmisuse",
        related_information=related,
        data={
            "found": finding.found,
            "suggested": finding.suggested,
            "confidence": finding.confidence,
            "reasons": list(finding.reasons),
        },
    )
