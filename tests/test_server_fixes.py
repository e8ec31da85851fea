"""Quick fixes in awkward places. Angle quotes mark the name that a finding is about."""

import ast

import pytest
from editor import edited, span
from lsprotocol import types

from varmisuse.detect.detection import Detection
from varmisuse.findings.rules import SWAPPED_NAMES, VARIABLE_MISUSE
from varmisuse.scan.check import with_detections
from varmisuse.scan.opening import Code
from varmisuse.scan.outcome import Models, Outcome, Task
from varmisuse.server.checking import Result
from varmisuse.server.fixes import quick_fixes
from varmisuse.server.snapshot import Snapshot
from varmisuse.server.text import Text


def result_of(name, source, before, *, rule=VARIABLE_MISUSE, suggested="h"):
    """Return what the checker makes of a detection of the `w` that has so many others before it."""
    text = Text.opened(types.TextDocumentItem(f"file:///{name}", "python", 7, source), "utf-16")
    snapshot = Snapshot(text.uri, (text,), is_notebook=name.endswith(".ipynb"))
    document = snapshot.content().open()
    code = Code(document, document.parse(ask_judge=False))
    data = code.parsed.source
    offset = [index for index, byte in enumerate(data) if byte == ord("w")][before]
    second = data.index(b"h", offset) if rule == SWAPPED_NAMES else None
    detection = Detection(rule, offset, "w", suggested, 0.9, "high", data.index(suggested.encode()), second)
    outcome = with_detections(Task(name, Models(()), True), code, Outcome(""), [detection])
    return Result(snapshot, list(outcome.findings), code.parsed)


def fixes(name, marked, **options):
    """Return each fix's title, and the text after it."""
    source = marked.replace("‹w›", "w")
    result = result_of(name, source, marked.partition("‹")[0].count("w"), **options)
    texts = {}
    for action in quick_fixes(result, result.snapshot.uri, span(0, 0, 0, end_line=99), with_versions=False):
        texts[action.title] = source
        for edit in reversed(action.edit.changes[result.snapshot.uri]):
            texts[action.title] = edited(texts[action.title], edit.range, edit.new_text, "utf-16")
    return texts


def ignored(name, marked):
    """Return the text with the comment, having checked that it silences the finding."""
    text = fixes(name, marked).get("Ignore this line (varmisuse)")
    if text is not None:
        assert result_of(name, text, marked.partition("‹")[0].count("w")).findings == []
    return text


END = "  # varmisuse: ignore"
ABOVE = "    # varmisuse: ignore-next-line\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("    f(‹w›)\n", f"    f(w){END}\n"),
        ("    f(‹w›)", f"    f(w){END}"),
        ("    f(‹w›, '😀')  # noqa: E501\n", f"    f(w, '😀')  # noqa: E501{END}\n"),
        ("    f(‹w›,\n      1)\n", f"    f(w,{END}\n      1)\n"),
        ("    x = ‹w› + \\\n    1\n", f"{ABOVE}    x = w + \\\n    1\n"),
        ("    x = 1 + \\\n    ‹w›\n", f"    x = 1 + \\\n    w{END}\n"),
        ("    x = 1 \\\n    + ‹w› \\\n    + 2\n", None),
        ('    f(‹w›, """a\n    b""")\n', f'{ABOVE}    f(w, """a\n    b""")\n'),
        ('    x = f"""a\n    {‹w›}"""\n', f'    x = f"""a\n    {{w}}"""{END}\n'),
        ('    x = f"""a\n    {‹w›}\n    """\n', None),
        ('    x = f"""a {\n    ‹w›\n    }"""\n', None),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_ignoring_a_line_of_python(body, expected, line_end):
    def whole(part):
        return f"def g(w, h):\n{part}".replace("\n", line_end)

    text = ignored("a.py", whole(body))
    assert text == (expected and whole(expected))
    if text:
        assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(whole(body).replace("‹w›", "w")))


@pytest.mark.parametrize("name", ["a.py", "a.ipynb"])
def test_ignoring_a_line_beside_broken_code(name):
    marked = "def g(w, h):\n    f(‹w›)\ndef k(:\n"
    assert ignored(name, marked) == marked.replace("‹w›)", f"w){END}")


@pytest.mark.parametrize("name", ["a.js", "a.tsx"])
@pytest.mark.parametrize(
    ("body", "is_at_end"),
    [
        ("f(‹w›);\n", True),
        ("f(‹w›); // eslint-disable-line no-undef\n", False),
        ("f(‹w›); /* goes\n on */\n", False),
        ("return <p>\n{‹w›}\n</p>;\n", False),
        ("return <p>\n<b x={‹w›} />\n{h}</p>;\n", False),
        ("return <p>\n{‹w›} text\n</p>;\n", False),
        ("return <p\n x={‹w›}\n/>;\n", True),
        ("return `a\n${‹w›}\nb`;\n", False),
        ("return f(‹w›, 'a\\\nb');\n", False),
    ],
)
def test_ignoring_a_line_of_javascript(name, body, is_at_end):
    marked = f"function g(w, h) {{\n{body}}}\n"
    before, after = marked.split("‹w›")
    at_end = before + "w" + after.replace("\n", " // varmisuse: ignore\n", 1)
    assert ignored(name, marked) == (at_end if is_at_end else f"{before}w /* varmisuse: ignore */{after}")


@pytest.mark.parametrize("name", ["a.vue", "a.svelte"])
def test_ignoring_a_line_of_a_component(name):
    on_one_line = "<p>😀</p><script>function g(w, h) { f(‹w›) }</script>\n"
    assert ignored(name, on_one_line) == on_one_line.replace("‹w›", "w /* varmisuse: ignore */")
    apart = '<script lang="ts">\nfunction g(w, h) { f(‹w›) }\n</script>\n'
    assert ignored(name, apart) == apart.replace("‹w›) }", "w) } // varmisuse: ignore")


def test_a_swap_is_one_fix():
    texts = fixes("a.py", "def g(w, h):\n    f(‹w›,\n      h)\n", rule=SWAPPED_NAMES)
    assert texts["Exchange `w` and `h`"] == "def g(w, h):\n    f(h,\n      w)\n"


def test_a_shorthand_keeps_its_key():
    assert fixes("a.js", "function g(w, h) { f({‹w›}) }")["Replace `w` with `h`"] == "function g(w, h) { f({w: h}) }"


def test_a_repair_that_is_not_safe_is_not_offered():
    assert list(fixes("a.py", "def g(w):\n    f(‹w›)\n    h = 1\n")) == ["Ignore this line (varmisuse)"]
