"""Quick fixes: the repair, and a comment that silences the line."""

from lsprotocol import types

from varmisuse.findings.finding import Finding
from varmisuse.server.checking import Result
from varmisuse.server.diagnostics import diagnostic_of
from varmisuse.server.ignoring import ignoring_edit
from varmisuse.server.text import Text

_MOST_IGNORED_LINES = 5  # in one selection, since each costs a parse
_Edits = list[tuple[Text, types.TextEdit]]


def quick_fixes(result: Result, uri: str, selection: types.Range, *, with_versions: bool) -> list[types.CodeAction]:
    """Return the fixes for the findings on the selected lines. `with_versions` lets the client refuse a stale one."""
    snapshot = result.snapshot
    index = snapshot.index_of(uri)
    if index is None or result.parsed is None:
        return []
    findings = [each for each in result.findings if _is_selected(each, snapshot.cell_number(index), selection)]

    def action(title: str, edits: _Edits, about: list[Finding], *, is_preferred: bool) -> types.CodeAction:
        return types.CodeAction(
            title=title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[diagnostic_of(finding, result) for finding in about],
            is_preferred=is_preferred,
            edit=_workspace_edit(edits, with_versions),
        )

    actions = []
    by_line: dict[int, list[Finding]] = {}
    for finding in findings:
        by_line.setdefault(finding.line, []).append(finding)
        repair: _Edits = []
        for span, new_text in finding.edits:
            repair.append((snapshot.text_at(span.place), types.TextEdit(snapshot.location(span).range, new_text)))
        if repair:
            actions.append(action(finding.repair, repair, [finding], is_preferred=True))

    for line, on_line in list(by_line.items())[:_MOST_IGNORED_LINES]:
        detail = on_line[0].detail
        edit = ignoring_edit(snapshot, result.parsed, detail.span, detail.offset)
        if edit:
            title = "Ignore this line (varmisuse)" if len(by_line) == 1 else f"Ignore line {line} (varmisuse)"
            actions.append(action(title, [(snapshot.text_at(detail.span.place), edit)], on_line, is_preferred=False))
    return actions


def _is_selected(finding: Finding, cell: int | None, selection: types.Range) -> bool:
    """Either half of a swap will do."""
    first = selection.start.line + 1
    last = selection.end.line + 1
    if last > first and selection.end.character == 0:  # a selection of whole lines ends at the start of the next
        last -= 1
    places = [finding.detail.span.place, *(edit.span.place for edit in finding.edits)]
    return any(place.cell == cell and first <= place.line <= last for place in places)


def _workspace_edit(edits: _Edits, with_versions: bool) -> types.WorkspaceEdit:
    by_uri: dict[str, list[types.TextEdit]] = {}
    versions = {}
    for text, edit in edits:
        by_uri.setdefault(text.uri, []).append(edit)
        versions[text.uri] = text.version
    if not with_versions:
        return types.WorkspaceEdit(changes=by_uri)
    changes = []
    for uri, text_edits in by_uri.items():
        document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=versions[uri])
        changes.append(types.TextDocumentEdit(document, text_edits))
    return types.WorkspaceEdit(document_changes=changes)
