import json
import subprocess
import sys

import pytest
from helpers import COMMAND, write
from hypothesis import given
from hypothesis import strategies as st

from varmisuse import VarmisuseError, complete_file, complete_text
from varmisuse.complete.cursor import cursor_after
from varmisuse.complete.network.model import CONTEXT
from varmisuse.complete.suggest import suggest
from varmisuse.runtime.folder import bundled
from varmisuse.syntax.embedded.notebook import notebook_of_cells
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.place import Place

LOOP = "def total(invoices):\n    amount = 0\n    for invoice in "


def offered(text, filename="a.py", **options):
    """Complete at `‸`, or at the end."""
    lines = text.partition("‸")[0].split("\n")
    return [s.text for s in complete_text(text.replace("‸", ""), len(lines), len(lines[-1]) + 1, filename, **options)]


@pytest.mark.parametrize(
    ("filename", "text", "best"),
    [
        ("a.py", LOOP, "invoices"),
        ("a.py", LOOP + "‸:\n        amount += (", "invoices"),
        ("a.py", "import os\n\ndef f(folder, name):\n    return open(os.path.join(folder, ", "name"),
        ("a.py", "import os\n\ndef f(folder, name):\n    return os.path.j", "join"),
        ("a.py", "class A:\n    def __init__(self, qzx_wug):\n        self.qzx_wug = ", "qzx_wug"),
        (
            "a.py",
            "class A:\n    def set(self):\n        self.wug = 1\n\n    def get(self):\n        return self.",
            "wug",
        ),
        ("a.py", "def f(value):\n    if not isi", "isinstance"),
        ("a.py", "def greet(person):\n    return f'Hello {", "person"),
        ("a.js", "function f(rows) {\n  for (let i = 0; i < rows.", "length"),
        ("a.js", "function f(error) {\n  console.l", "log"),
        ("a.ts", "function f(wug: number): string {\n  return `size ${", "wug"),
        ("a.tsx", "const Hello = ({ person }) => {\n  return <p>Don't go, {", "person"),
    ],
)
def test_unfinished_code(filename, text, best):
    assert offered(text, filename)[0] == best


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.py", "name = 1  # the na"),
        ("a.py", "name = 'the na"),
        ("a.py", "name = '‸'"),
        ("a.py", 'name = """\nthe '),
        ("a.py", "name = f'{name} "),
        ("a.py", "name = 1."),
        ("a.js", "name // "),
        ("a.js", "name /* a\n b ‸*/"),
        ("a.js", "name = `${name} "),
        ("a.js", "name = /na"),
        ("a.jsx", "name = <p>the "),
    ],
)
def test_nothing_inside_comments_and_literals(filename, text):
    assert offered(text, filename) == []


def test_typed_letters_narrow_the_list_even_when_they_spell_a_keyword():
    names = offered("def f(index, other):\n    return other[in‸zzz", top=50)
    assert names[0] == "index"
    assert all(name.lower().startswith("in") and name not in ("in", "inzzz") for name in names)


def test_case_is_ignored_when_that_finds_more():
    assert offered("function f(userId) {\n  return userid", "a.js")[0] == "userId"
    assert offered("MAX_WUGS = 3\ndef f():\n    return max_w")[0] == "MAX_WUGS"
    both = "class Wug: pass\ndef f(wug):\n    return "
    assert offered(both + "wu")[:2] == ["wug", "Wug"]
    assert offered(both + "Wu")[0] == "Wug"


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.py", "def f(a):\n    return wu‸\n\ndef wug_count(b):\n    pass\n"),
        ("a.py", "def f(a):\n    return g(a, [wu‸\n\nasync def wug_count(b):\n    pass\n"),
        ("a.py", "def f(a):\n    return wu‸\n\nclass wug_count:\n    pass\n"),
        ("a.py", "class A:\n    def f(self):\n        self.wu‸\n\n    def wug_count(self):\n        pass\n"),
        ("a.js", "function f(a) {\n  return g(wu‸\n}\nexport function* wug_count(b) {}\n"),
        ("a.js", "function f(a) {\n  return new wu‸\nclass wug_count {}\n"),
        ("a.tsx", "const f = (a) => <p>{wu‸}</p>;\nconst wug_count = (b: number) => b;\n"),
        ("a.ts", "class A {\n  f() {\n    this.wu‸\n  }\n  private wug_count(): void {}\n}\n"),
    ],
)
def test_what_is_defined_later_is_offered(filename, text):
    assert offered(text, filename)[0] == "wug_count"


def test_what_a_later_function_keeps_to_itself_is_not_offered():
    later = "\n\ndef g(wug_a):\n    def wug_b(): pass\n\nclass A:\n    def wug_c(self): pass\n# def wug_d():\n"
    assert offered("def f(a):\n    return wug_‸" + later) == []


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.py", "def f(wugs):\n    return len(wugs)\n\ndef g(rows):\n    return len("),
        ("a.js", "function f(wugs) {\n  return size(wugs);\n}\nfunction g(rows) {\n  return size("),
    ],
)
def test_another_functions_parameter_is_ranked_down(filename, text):
    names = offered(text, filename, top=10**6)
    assert names[0] == "rows"
    assert names.index("wugs") > 3
    lines = (text + "wugs").split("\n")
    (only,) = complete_text(text + "wugs", len(lines), len(lines[-1]) + 1, filename)
    assert only.text == "wugs"
    assert only.probability <= 0.05


@pytest.mark.parametrize(
    ("filename", "text", "expected"),
    [
        (
            "a.py",
            "def f(a, *b: T, c=d):\n  e, (g, h) = i = j\n  for k in l:\n    with m as n: pass\n‸",
            "a b c e g h i k n",
        ),
        ("a.py", "def f(a):\n  def g(b):\n    c = 1\n  def h(d):\n    return (\n‸", "b c"),
        ("a.py", "x = [a for a in b]\ny = lambda c: c\nz = [‸ for d in b]", "a c"),
        ("a.py", "def f(a, id, b):\n  global c\n  c = 1\ndef g():\n  print(a)\n  ‸\nb = 1", ""),
        ("a.py", "class A:\n  size = 1\n  def f(self):\n    ‸", "size f"),
        ("a.py", "def f(a): pass\ndef g(b, ‸", ""),
        ("a.js", "function f({a, k: [b]}, c = d) { const e = 1, {g} = h; }\n‸", "a b c e g"),
        (
            "a.js",
            "function f(a) {\nif (a) { let b; var c; }\nfor (const d of a) { d }\na.map(e => e, (g) => ‸",
            "b d e",
        ),
        ("a.js", "try { f(a => a) } catch (b) {}\nfor (let c of d) for (let e of c) { ‸", "a b"),
        ("a.ts", "class A { f(a: T): Map<K, V> { a } g(b?: T): { k: V } { ‸", "a f g"),
        ("a.ts", "function f(a) {}\nfunction g(b, ‸", ""),
    ],
)
def test_which_names_are_out_of_scope(filename, text, expected):
    before, _, after = text.partition("‸")
    cursor = cursor_after(before, language_of(filename), after)
    assert cursor.surroundings.out_of_scope == set(expected.split())


@pytest.mark.parametrize("filename", ["a.vue", "a.svelte"])
def test_only_the_scripts_of_a_component_are_completed(filename):
    text = "<p>it's {}</p>\n<script lang='ts'>function f(wugs: Wug[]) {{\n  return wu{}\n</script>"
    assert offered(text.format("", "‸"), filename)[0] == "wugs"
    assert offered(text.format("‸", ""), filename) == []


def test_an_editors_notebook_is_completed_with_no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    cells = [("python", "wugs = 1"), ("sql", "wu"), ("python", "!ls wu\nprint(wu"), ("markdown", "wu")]
    notebook = notebook_of_cells(cells)
    assert suggest(notebook, Place(2, 9, cell=3), 1, None)[0].text == "wugs"
    for place in (Place(1, 3, cell=2), Place(1, 7, cell=3), Place(1, 3, cell=4)):
        assert suggest(notebook, place, 1, None) == []


PIECES = st.sampled_from(
    [*"()[]{}:,=.;*\n a", "  ", "=>", "def ", "class ", "async ", "for ", "var ", "function ", "self."]
)


@given(*[st.lists(PIECES, max_size=15).map("".join)] * 2, st.sampled_from(["a.py", "a.ts"]))
def test_the_text_after_the_cursor_never_changes_what_the_network_reads(before, after, filename):
    language = language_of(filename)
    assert cursor_after(before, language, after).tokens == cursor_after(before, language).tokens


def test_a_rare_name_is_offered_from_however_far_back():
    assert offered("qzx_wug = 1\n" + "a = b + c\n" * CONTEXT + "qz") == ["qzx_wug"]


def test_every_name_is_an_identifier_and_the_probabilities_sum_to_one():
    suggestions = complete_text("“quoted” = 'secret_word'\nx = ", 2, 5, top=10**6)
    assert len(suggestions) > 5000
    assert all(s.text.isidentifier() and s.text not in ("secret_word", "class") for s in suggestions)
    assert sum(s.probability for s in suggestions) == pytest.approx(1)
    assert [s.probability for s in suggestions] == sorted((s.probability for s in suggestions), reverse=True)


def test_the_command(cli):
    write("a:b.py", LOOP)
    code, out, _ = cli("complete", "a:b.py:3:20", "--top", 3, "--output-format", "json")
    assert code == 0
    assert json.loads(out) == [suggestion._asdict() for suggestion in complete_file("a:b.py", 3, 20, top=3)]
    assert len(json.loads(out)) == 3
    text = cli("complete", "a:b.py:3:20").out
    assert text.startswith("invoices\t0.")
    assert cli("complete", "-:3:20", "--stdin-filename", "new.py", stdin=LOOP.encode()).out == text
    assert cli("complete", f"{write('empty.py', '')}:1:1").out


@pytest.mark.parametrize(
    "data",
    [
        ("# é\n" + LOOP).replace("\n", "\r\n").encode("utf-8-sig"),
        ("# é\n" + LOOP).replace("\n", "\r").encode(),
        ("# coding: latin-1\n" + LOOP.replace("= 0", "= 0  # é")).encode("latin-1"),
        ("# \f\u2028\n" + LOOP).encode(),
    ],
    ids=["windows", "old mac", "latin-1", "odd separators"],
)
def test_files_as_people_save_them(data):
    assert complete_file(write("a.py", data), 4, 20) == complete_text(LOOP, 3, 20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.py:4:1"], "line 4 is outside the file"),
        (["a.py:0:1"], "line 0 is outside"),
        (["a.py:1:22"], "column 22 is outside line 1"),
        (["a.py:1:-1"], "column -1 is outside"),
        (["a.py:3"], "expected FILE:LINE:COLUMN"),
        (["b.py:1:1"], "cannot read b.py"),
        (["a.txt:1:1"], "supported language"),
        (["wide.py:1:1"], "UTF-16"),
        (["huge.py:1:1"], "limit of 5 MB"),
        (["-:1:1"], "--stdin-filename"),
        (["a.py:1:1", "--model", bundled("python")], "it is a detector"),
    ],
)
def test_bad_input_is_a_one_line_error(cli, arguments, message):
    for name, data in {
        "a.py": LOOP,
        "a.txt": LOOP,
        "wide.py": LOOP.encode("utf-16"),
        "huge.py": "a\n" * 2_500_001,
    }.items():
        write(name, data)
    code, out, err = cli("complete", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


@given(st.text(max_size=30), st.integers(0, 3), st.integers(0, 9), st.sampled_from(["a.py", "a.tsx"]))
def test_any_text_and_position_gives_names_or_a_clear_error(text, line, column, filename):
    try:
        suggestions = complete_text(LOOP[:8] + text, line, column, filename)
    except VarmisuseError as error:
        assert "outside" in str(error)  # noqa: PT017
    else:
        assert all(0 <= s.probability <= 1 and s.text.isprintable() for s in suggestions)


def test_it_needs_no_torch():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "complete", f"{write('a.py', LOOP)}:3:20"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("invoices")
    assert "torch" not in done.stderr
