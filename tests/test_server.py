"""The server through a real client. One process serves all these tests."""

import json
from pathlib import Path

import pytest
from editor import named, running, span
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, write
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

import varmisuse

BUG = (4, "second_start", "second_end")
JAVASCRIPT_BUG = (4, "width", "height")


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    yield from running(tmp_path_factory)


@pytest.fixture
def editor(process):
    yield process
    process.start_afresh()


def said(lines, words):
    return [line for line in lines if words in line]


# Diagnostics


def test_an_unsaved_buffer_gets_what_a_scan_of_its_text_finds(editor):
    uri = editor.open(write("a.py", FIXED_PYTHON), PYTHON)
    (diagnostic,) = editor.diagnostics(uri)
    (finding,) = varmisuse.scan_text(PYTHON).findings
    assert diagnostic.range == span(4, 25, 37)
    assert (diagnostic.code, diagnostic.source) == ("variable-misuse", "varmisuse")
    assert diagnostic.severity == types.DiagnosticSeverity.Warning
    assert diagnostic.code_description.href.endswith("rules.md#variable-misuse")
    assert finding.reasons
    assert diagnostic.message.split("\n") == [finding.message, *finding.reasons]
    related = [(editor.text_in(uri, each.location.range), each.message) for each in diagnostic.related_information]
    assert related == [(each.span.text, each.label) for each in finding.related]


def test_diagnostics_follow_edits_and_go_with_the_document(editor):
    uri = editor.open("a.py", PYTHON)
    editor.edit(uri, (span(0, 0), "\n\n"))
    assert named(editor.diagnostics(uri)) == [(6, *BUG[1:])]
    editor.edit(uri, (span(6, 32, 37), "end"))
    assert editor.diagnostics(uri) == []
    editor.edit(uri, (None, PYTHON))
    assert named(editor.diagnostics(uri)) == [BUG]
    editor.close(uri)
    editor.until(lambda: not editor.published[uri][-1].diagnostics)


@pytest.mark.parametrize(
    ("name", "language_id", "text", "bug"),
    [
        ("untitled:Untitled-1", "python", PYTHON, BUG),
        ("untitled:Untitled-2", "typescriptreact", JAVASCRIPT, JAVASCRIPT_BUG),
        ("file://", "python", PYTHON, BUG),
        ("SConstruct", "python", PYTHON, BUG),
        ("run.cgi", "python", PYTHON, BUG),
        ("tool", "plaintext", "#!/usr/bin/env python\n" + PYTHON, (5, *BUG[1:])),
        ("with space é.js", "python", JAVASCRIPT, JAVASCRIPT_BUG),
        ("vscode-notebook-cell:/a.ipynb?1", "python", PYTHON, BUG),
        ("a.vue", "vue", f"<template><p/></template><script>{JAVASCRIPT}</script>", JAVASCRIPT_BUG),
        ("untitled:Untitled-3", "svelte", f'<script lang="ts">{JAVASCRIPT}</script><p/>', JAVASCRIPT_BUG),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_the_language_is_told_by_the_name_the_shebang_or_the_editor(editor, name, language_id, text, bug):
    assert named(editor.diagnostics(editor.open(name, text, language_id))) == [bug]


@pytest.mark.parametrize(
    ("name", "sound", "typed"),
    [
        ("a.py", PYTHON, 'def area(w, h):\n    return f"{w}" + [h]'),
        ("a.js", JAVASCRIPT, "function area(w, h) { return `${w}` + [h]; }"),
    ],
    ids=["python", "javascript"],
)
def test_half_written_code_is_no_error_and_hides_no_finding(editor, name, sound, typed):
    uri = editor.open(name, sound)
    before = named(editor.diagnostics(uri))
    assert before
    for length in range(1, len(typed), 2):
        editor.edit(uri, (None, sound + typed[:length]))
        assert named(editor.diagnostics(uri)) == before, typed[:length]
    assert editor.shown == editor.logged == []


def test_a_name_that_nothing_defines_is_reported_after_a_pause_and_then_stays(editor):
    uri = editor.open("a.py", "")
    editor.diagnostics(uri)
    editor.edit(uri, (None, "def area(width, height):\n    return width * heigh\n"))
    assert named(editor.diagnostics(uri, bool)) == [(1, "heigh", "height")]
    assert editor.published[uri][1].diagnostics == ()
    editor.edit(uri, (span(0, 0), "\n"))
    assert named(editor.diagnostics(uri)) == [(2, "heigh", "height")]


@pytest.mark.parametrize(
    ("name", "header"), [("a.js", "fit(image: ?Image, scale: number)"), ("a.ts", "fit<in out T>(image: T, scale)")]
)
def test_valid_code_that_the_grammar_rejects_is_checked_after_a_pause_and_then_at_once(editor, name, header):
    uri = editor.open(name, "")
    editor.diagnostics(uri)
    editor.edit(uri, (None, JAVASCRIPT.replace("fit(image, scale)", header)))
    assert named(editor.diagnostics(uri, bool)) == [JAVASCRIPT_BUG]
    assert editor.published[uri][1].diagnostics == ()  # so this is a test of the pause
    editor.edit(uri, (span(0, 0), "\n"))
    assert named(editor.diagnostics(uri)) == [(5, *JAVASCRIPT_BUG[1:])]


def test_only_the_last_of_a_burst_of_edits_is_published(editor):
    uri = editor.open("a.py", PYTHON + FIXED_PYTHON * 100)
    editor.diagnostics(uri)
    for _ in range(30):
        editor.edit(uri, (span(0, 0), "\n"))
    assert named(editor.diagnostics(uri)) == [(34, *BUG[1:])]
    assert len(editor.published[uri]) < 10
    for each in editor.published[uri]:
        assert each.diagnostics[0].range.start.line == 3 + each.version


def test_nothing_is_published_for_a_document_that_was_closed_during_its_check(editor):
    closed = editor.open("a.py", PYTHON * 100)
    editor.close(closed)
    editor.diagnostics(editor.open("b.py", PYTHON))
    assert not editor.published[closed] or not editor.published[closed][-1].diagnostics


# Quick fixes


def test_the_repair_is_offered_first_and_repairs(editor):
    uri = editor.open("a.py", PYTHON)
    repair, ignore = editor.actions(uri, span(4, 0))  # before the diagnostics have come
    assert (repair.title, repair.is_preferred) == ("Replace `second_start` with `second_end`", True)
    assert (ignore.kind, ignore.is_preferred) == ("quickfix", False)
    assert named(repair.diagnostics) == [BUG]
    assert editor.actions(uri, span(3, 0, 0, end_line=4)) == []
    assert editor.actions(uri, span(4, 0), only=["source.fixAll"]) == []
    editor.apply(repair, uri)
    assert editor.texts[uri] == FIXED_PYTHON


def test_a_comment_silences_the_finding(editor):
    uri = editor.open("a.js", JAVASCRIPT)
    editor.apply(editor.actions(uri, span(4, 35))[-1], uri)
    assert editor.texts[uri].split("\n")[4] == "  const scaledHeight = Math.round(width * scale); // varmisuse: ignore"
    assert editor.diagnostics(uri) == []


# Completion


def test_completion_keeps_the_order_of_the_api_in_broken_code(editor):
    text = PYTHON.partition("second_start)\n    return")[0] + "sec"
    uri = editor.open("a.py", text)
    items = editor.complete(uri, 4, 28)
    expected = [suggestion.text for suggestion in varmisuse.complete_text(text, 5, 29, top=20)]
    assert [item.label for item in sorted(items, key=lambda item: item.sort_text)] == expected
    assert items[0].label == "second_end"
    assert {editor.text_in(uri, item.text_edit.range) for item in items} == {"sec"}


def test_a_completion_is_of_the_text_that_it_was_asked_in(editor):
    uri = editor.open("a.js", "class A { #count = 0; next() { return this.#c")
    params = types.CompletionParams(types.TextDocumentIdentifier(uri), types.Position(0, 45))
    asked = editor.send_request(types.TEXT_DOCUMENT_COMPLETION, params)
    editor.edit(uri, (None, ""))
    first = editor.answer(asked).items[0]
    assert (first.label, first.text_edit.range) == ("#count", span(0, 43, 45))


def test_there_is_no_completion_in_a_comment_or_another_language(editor):
    assert editor.complete(editor.open("a.py", "width = 1  # wi"), 0, 15) == []
    assert editor.complete(editor.open("a.txt", "width = wi"), 0, 10) == []


# Notebooks


class Notebook:
    def __init__(self, editor, *cells):
        self.editor = editor
        self.uri = Path("a.ipynb").absolute().as_uri()
        self.made = 0
        listed, items = self.new_cells(cells)
        self.cells = [item.uri for item in items]
        document = types.NotebookDocument(self.uri, "jupyter-notebook", 1, listed)
        editor.notify(types.NOTEBOOK_DOCUMENT_DID_OPEN, types.DidOpenNotebookDocumentParams(document, items))

    def new_cells(self, cells):
        listed, items = [], []
        for language_id, text in cells:
            self.made += 1
            uri = f"vscode-notebook-cell:{self.uri.removeprefix('file://')}#W{self.made}%3D"
            kind = types.NotebookCellKind.Markup if language_id == "markdown" else types.NotebookCellKind.Code
            listed.append(types.NotebookCell(kind, uri))
            items.append(self.editor.item(uri, text, language_id))
        return listed, items

    def change(self, **changes):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
        params = types.DidChangeNotebookDocumentParams(types.VersionedNotebookDocumentIdentifier(2, self.uri), event)
        self.editor.notify(types.NOTEBOOK_DOCUMENT_DID_CHANGE, params)

    def edit(self, uri, *edits):
        self.change(text_content=[types.NotebookDocumentCellContentChanges(*self.editor.changes(uri, edits))])

    def splice(self, start, count, *cells):
        listed, items = self.new_cells(cells)
        closed = [types.TextDocumentIdentifier(uri) for uri in self.cells[start : start + count]]
        self.cells[start : start + count] = [item.uri for item in items]
        array = types.NotebookCellArrayChange(start, count, listed)
        self.change(structure=types.NotebookDocumentCellChangeStructure(array, items, closed))

    def close(self):
        cells = [types.TextDocumentIdentifier(uri) for uri in self.cells]
        params = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(self.uri), cells)
        self.editor.notify(types.NOTEBOOK_DOCUMENT_DID_CLOSE, params)


def test_a_notebook_is_checked_as_it_is_typed(editor):
    assert editor.capabilities.notebook_document_sync.save
    notebook = Notebook(editor, ("markdown", PYTHON), ("python", "%pip install x\nif ("), ("python", FIXED_PYTHON))
    prose, broken, code = notebook.cells
    assert editor.diagnostics(code) == editor.diagnostics(broken) == editor.diagnostics(prose) == []

    notebook.edit(code, (span(4, 32, 35), "start"))
    (diagnostic,) = editor.diagnostics(code)
    assert named([diagnostic]) == [BUG]
    assert {each.location.uri for each in diagnostic.related_information} == {code}
    assert len(editor.published[prose]) == 1

    repair, ignore = editor.actions(code, diagnostic.range)
    assert editor.edits_of(repair, code) == [(span(4, 25, 37), "second_end")]
    assert editor.actions(prose, diagnostic.range) == []
    notebook.edit(code, *editor.edits_of(ignore, code))
    assert editor.diagnostics(code) == []
    notebook.close()


def test_cells_come_and_go(editor):
    notebook = Notebook(editor, ("python", "import os"), ("python", PYTHON))
    old = notebook.cells[1]
    assert named(editor.diagnostics(old)) == [BUG]
    notebook.splice(1, 1)
    notebook.splice(0, 0, ("python", "# 😀\r\n" + PYTHON))
    new = notebook.cells[0]
    assert named(editor.diagnostics(new)) == [(5, *BUG[1:])]
    assert not editor.published[old][-1].diagnostics
    notebook.close()
    editor.until(lambda: not editor.published[new][-1].diagnostics)


def test_a_cell_is_completed_from_the_cells_before_it(editor):
    notebook = Notebook(editor, ("python", "quokka_weights = load()"), ("markdown", "quo"), ("python", "print(quo"))
    first = editor.complete(notebook.cells[2], 0, 9)[0]
    assert (first.label, first.text_edit.range) == ("quokka_weights", span(0, 6, 9))
    assert editor.complete(notebook.cells[1], 0, 3) == []
    notebook.close()


# Configuration, followed without the client's help


@pytest.mark.parametrize(
    "setting",
    [
        'exclude = ["src/"]',
        'extend-exclude = ["a.py"]',
        'ignore = ["variable-misuse"]',
        "min-confidence = 1",
        'per-file-ignores = {"src/**" = ["ALL"]}',
        'per-file-min-confidence = {"*.py" = 1}',
    ],
)
def test_the_configuration_is_honoured(editor, setting):
    write("pyproject.toml", f"[tool.varmisuse]\n{setting}")
    assert editor.diagnostics(editor.open("src/a.py", PYTHON)) == []
    assert editor.shown == []


def test_another_view_of_a_file_has_that_files_settings(editor, project):
    write("varmisuse.toml", 'exclude = ["old.py"]')
    assert editor.diagnostics(editor.open(f"git:{project.as_posix()}/old.py?HEAD", PYTHON, "python")) == []
    assert editor.diagnostics(editor.open(f"git:{project.as_posix()}/new.py?HEAD", PYTHON, "python"))


def test_what_a_scan_leaves_out_is_left_out_with_a_line_in_the_log(editor):
    assert editor.diagnostics(editor.open("node_modules/a.js", JAVASCRIPT)) == []
    assert editor.diagnostics(editor.open("b.py", "# @generated\n" + PYTHON)) == []
    assert len(said(editor.logged, "is not checked")) == 2


def test_a_configuration_that_appears_changes_and_goes_is_followed(editor):
    uri = editor.open("web/a.py", PYTHON)
    assert editor.diagnostics(uri)
    base = write("shared.toml", 'ignore = ["ALL"]')
    nearest = write("web/varmisuse.toml", 'extend = "../shared.toml"')
    editor.diagnostics(uri, lambda found: not found)

    write(base, "")
    editor.edit(uri, (span(0, 0), ""))
    assert editor.diagnostics(uri)  # the very next check has the new settings
    write(base, 'exclude = ["web"]')
    editor.save(uri)
    editor.diagnostics(uri, lambda found: not found)
    nearest.unlink()
    editor.diagnostics(uri, bool)


def test_the_baseline_is_honoured_and_followed(editor, cli):
    write("varmisuse.toml", 'baseline = "accepted.json"')
    uri = editor.open(write("a.py"), PYTHON)
    assert named(editor.diagnostics(uri)) == [BUG]
    editor.until(lambda: said(editor.shown, "there is no baseline"))

    cli("scan", "--update-baseline")
    editor.diagnostics(uri, lambda found: not found)
    editor.edit(uri, (span(6, 0), PYTHON.replace("overlap", "other") + "def broken(:\n"))
    assert named(editor.diagnostics(uri)) == [(10, *BUG[1:])]
    write("accepted.json", json.dumps({"version": 1, "findings": []}))
    editor.diagnostics(uri, lambda found: len(found) == 2)


# Bad input


def test_a_bad_configuration_is_shown_once_and_the_server_goes_on(editor):
    write("varmisuse.toml", "min-confidence = ")
    uri = editor.open("a.py", PYTHON)
    editor.diagnostics(uri)
    editor.edit(uri, (span(0, 0), ""))
    assert named(editor.diagnostics(uri)) == [BUG]
    (message,) = editor.shown
    assert "varmisuse.toml" in message
    assert "default settings" in message
    write("varmisuse.toml", "min-confidence = 1")
    editor.diagnostics(uri, lambda found: not found)


def test_no_other_model_stands_in_for_a_bad_one(editor):
    write("varmisuse.toml", 'model = "missing"')
    assert editor.diagnostics(editor.open("a.py", PYTHON)) == []
    editor.until(lambda: said(editor.shown, "missing"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x = 1\n" * 900_000, "larger than the limit"), ("\x7fELF\2\1" + "\0\3\xff" * 999, "holds no Python")],
    ids=["huge", "binary"],
)
def test_a_buffer_that_cannot_be_checked_is_logged(editor, text, cause):
    uri = editor.open("a.py", text)
    assert editor.diagnostics(uri) == []
    assert editor.complete(uri, 0, 1) == editor.actions(uri, span(0, 0)) == []
    assert len(said(editor.logged, cause)) == 1
    editor.edit(uri, (span(0, 0, 0, end_line=10**6), PYTHON))
    assert named(editor.diagnostics(uri)) == [BUG]


@pytest.mark.parametrize("name", ["a.py", "a.ts"])
def test_strange_text_is_no_error(editor, name):
    sound = PYTHON if name == "a.py" else JAVASCRIPT
    for strange in ("x = " + "(" * 3000, "x = " + "-" * 3000 + "y +", "x = '\ud83d' + \udcff", "x = 1\0"):
        uri = editor.open(name, f"{sound}\n{strange}")
        assert len(editor.diagnostics(uri)) == 1
        editor.complete(uri, sound.count("\n") + 1, 9999)
    assert editor.shown == []


def test_an_unknown_document_gets_an_error_or_a_line_in_the_log(editor):
    uri = write("a.py").absolute().as_uri()
    with pytest.raises(JsonRpcInvalidParams, match="is not open"):
        editor.complete(uri, 0, 0)
    with pytest.raises(JsonRpcInvalidParams, match="is not open"):
        editor.actions(uri, span(0, 0))
    editor.logged.clear()
    editor.item(uri, "", "python")
    editor.edit(uri, (span(0, 0), "x"))
    editor.save(uri)
    editor.close(uri)
    editor.until(lambda: len(said(editor.logged, "is not open")) == 3)
    assert editor.shown == []


def test_a_position_past_the_end(editor):
    uri = editor.open("a.py", "width = 1\nwi")
    with pytest.raises(JsonRpcInvalidParams, match="past the end"):
        editor.complete(uri, 2, 0)
    assert editor.complete(uri, 1, 99)[0].label == "width"  # as the protocol has it, that is the line's end
    assert editor.actions(uri, span(50, 50)) == []
    editor.edit(uri, (span(70, 7), "\n" + PYTHON))
    assert named(editor.diagnostics(uri))[-1] == (6, *BUG[1:])
    assert said(editor.logged, "an edit starts past the end")
