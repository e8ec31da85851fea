"""Valid code passes with all its reads, and broken code is reported with what it left out."""

import re
import subprocess
import sys

import pytest
from helpers import JAVASCRIPT, PYTHON

from varmisuse.syntax.languages import language_of
from varmisuse.syntax.mending import search
from varmisuse.syntax.mending.patches import Reading
from varmisuse.syntax.parse import ANONYMOUS, MODULE_LEVEL, parse, verdicts
from varmisuse.syntax.python import judge
from varmisuse.syntax.table import Mode


def parsed_as(suffix, text, **options):
    return parse(text, language_of(f"a.{suffix}"), **options)


def reads(parsed):
    outline = parsed.outline
    return {outline.offsets[node] for node, (_, mode) in outline.occurrences.items() if mode is Mode.READ}


def assert_read_in_full(suffix, marked):
    """Each `§` stands before a read, and there are no others. The tree itself must be sound, without a judge."""
    pieces = marked.split("§")
    expected = {len("".join(pieces[:count]).encode()) for count in range(1, len(pieces))}
    parsed = parsed_as(suffix, "".join(pieces) + "\n", thorough=False)
    assert parsed.error is None
    assert reads(parsed) == expected


VALID_TYPESCRIPT = [
    # Imports and exports
    'export { type } from "./kinds"; §go();',
    'export { type as as, type type as type, type as } from "./kinds"; §go();',
    'export type * as kinds from "./kinds"; §go();',
    'export import Lib = require("lib");',
    'import defer * as lazy from "m"; §go();',
    'export * from "./a.json" with { type: "json" };\n§go();',
    # Types
    '§load<typeof import("m")>(§path);',
    "§load<Pick<typeof import('m'), 'a' | 'b'>>(§path);",
    'class A extends §B<typeof import("m")> { m() { §go(); } }',
    'let all: import("m").Row<Key>[] = §rows;',
    "type Pair = [number: number, string?: string, ...any: any[]]; §go();",
    "function f(...args: [symbol: string, new: B]) { return §args; }",
    "type Callback = (any) => void;",
    "type A = T extends [infer U extends string ? 1 : 2] ? U : never;",
    "interface I { a: string\n <T>(a: T): void\n in: string\n }",
    "interface I<in out T, out U> { abstract?: T }",
    "function fence<C>(c: C): `\\`\\`${C}\\n`;",
    "const Box = §styled.div<{ f: () => A[] }>`color: ${§color}`; §get<B>?.(§key);",
    "§f<<T>(a: T) => void>(§g);",
    # Keywords as names
    "let as: string | null = §a;\n§as.trim();",
    "class A { constructor(public as: string) { §go(§as); } }",
    "let abstract = 1; §abstract++;",
    "if (§a < §unique || §b > §c) §go();",
    "while (§a < §infer) §go(§keyof);",
    "async function f() { await §using(§hook, async () => { §go(); }); }",
    "var await = 1; §go(§await);",
    "class A { a = §y\n in_stock = §z }",
    "class A { abstract: boolean; abstract() { §go(); } accessor = §y; }",
    # Newer syntax
    "abstract class A { protected abstract override readonly data: Partial<Data>; m() { §go(); } }",
    "class A { static accessor #size = §size; static [key: number]: any }",
    "for (using file of §files) §go(§file);",
    "for (await using file of §files) §go(§file);",
    "x = §String.raw`C:\\users\\xavier ${§name}`;",
    "x = §a ?.5 : §b;",
    "x = `${§a}\0${§b}` + '\0';",
    "§ok(§speed < -0.02, 'it falls');\n§ok(§height > 0, 'it stays');",
]
VALID_JSX = [
    "<p>Dates & times: {§a & §b}</p>;",
    "<p>R&D && Q&A &amp; &#123; &nbsp &; {§a && §b} &</p>;",
    """<a href="/?day=1&floor=2&x" b='&' c="a & b" d="&#">{§a}</a>;""",
    '<p>a -&gt; b » c {">"} {§a > §b} & from -> to</p>;',
    "<p>é & 漢 {§a}</p>;",
]
VALID_FLOW = ["type A = { a: ?() => void, ... }; §go();", "const m: Module<> = §make();", "import typeof A from 'a';"]
VALID_PYTHON = [
    "§type(§x).a = §b",
    "if §x: §type (§x).a: int = §b",
    "a = 1; §type(§x)[§k] = §b",
    "§type[§k] = §b",
    "type Rows[T = int, *Ts = *tuple[int]] = list[T]\n§go()",
    "class A[T: (int, str) = int](§B): x = §y",
    "lazy from a import b\nlazy = §b",
    'x = t"{§a!r:>{§b}} {§c=}"',
    'x = f"{§a["k"]} {f"{§b}"}"',
    'x = f"{§a:=10} {§b:=^{§c}}", {d:=§e}',
    'f"{§a}"',
    'x = b"\\N{a} \\u" + §a',
    "try: §a\nexcept §A, §B: §c",
    "x = §a[*(§b), §c], *[§d]",
    "*(a, b), c = §d",
    'x = 1, *"ten"\ny = §a',
    "def f():\n    x = (§a +\n# why\n§b)",
    "def f():\n    @§a\n# why\n    def g(): §b",
]


@pytest.mark.parametrize("suffix", ["ts", "tsx"])
@pytest.mark.parametrize("marked", VALID_TYPESCRIPT)
def test_valid_typescript(marked, suffix):
    assert_read_in_full(suffix, marked)


@pytest.mark.parametrize("suffix", ["js", "tsx"])
@pytest.mark.parametrize("marked", VALID_JSX + VALID_FLOW)
def test_valid_jsx_and_flow(marked, suffix):
    assert_read_in_full(suffix, marked)


@pytest.mark.parametrize("marked", VALID_PYTHON)
def test_valid_python(marked):
    assert_read_in_full("py", marked)


def test_many_different_gaps_in_one_function():
    statements = [line for line in VALID_TYPESCRIPT + VALID_JSX if not re.match("import|export", line)]
    assert_read_in_full("tsx", "function outer() {\n" + "\n".join(statements) + "\n}")


def test_a_patch_changes_no_name_and_no_operator():
    parsed = parsed_as("tsx", "function f(as: A, b) { let using: B; return <p>a & b {as & b && using}</p>; }")
    assert {"as", "using", "binary_expression &", "binary_expression &&"} <= set(parsed.strings)
    assert "binary_expression <" in parsed_as("ts", "ok(a < -1, 'falls');").strings


@pytest.mark.parametrize(
    "code",
    [
        "const x = ;",
        "go(a, b;",
        "go(a b);",
        "if (a & ) go();",
        "const x: number y;",
        "const x: { a: go.on(y), b: z + 1 };",
        "const x = <p>a & b {c +}</p>;",
        "const x = <p>a & b;",
        "function f(a): { go(a); return a; }",
        "class A { m(): { return a + b; } }",
        "async function f(a: A) { await .go(); }",
        "interface A { a: string\nfunction f() { go(); }",
        "interface A { a: ; }",
        'import { a, b from "m";',
        'export from "m";',
        'import { a b } from "m";',
        "let as = ;",
        "go<typeof import('m')>(a b);",
    ],
)
@pytest.mark.parametrize("suffix", ["js", "tsx"])
def test_broken_code_is_still_reported(code, suffix):
    assert parsed_as(suffix, f"{code}\n{JAVASCRIPT}").error is not None


def test_a_gap_is_mended_beside_a_real_error():
    sound = "function sound(a: [number: number], b) {\n  return <p>& {a + b}</p>;\n}\n"
    parsed = parsed_as("tsx", "function broken(a) {\n  return a +;\n}\n" + sound)
    assert [unit.title for unit in parsed.units] == ["sound"]
    assert parsed.left_out == ["broken", MODULE_LEVEL]


@pytest.mark.parametrize(
    ("suffix", "code", "titles"),
    [
        ("py", "class A:\n    def f(self):\n        return 1 +* 2 2\n", ["A.f"]),
        ("py", "def first(a:\n    pass\n\ndef second(b):\n    return [b\n", ["first", "second"]),
        ("py", "x = = 1\n", []),
        ("js", "go(function () { return 1 +; });\n", [ANONYMOUS]),
        ("js", "const named = (a) => { return a +; };\n", ["named"]),
    ],
)
def test_what_is_left_out_is_named(suffix, code, titles):
    sound = PYTHON if suffix == "py" else JAVASCRIPT
    parsed = parsed_as(suffix, code + sound, ask_judge=False)
    assert parsed.left_out == [*titles, MODULE_LEVEL]
    assert all(end <= len(code) for _, end in parsed.left_out_spans[:-1])
    assert len(parsed.units) == 1


def test_a_comment_stays_one_where_it_was_blanked():
    for suffix, text in [
        ("py", "if a:\n  x = (a +\n# here\nb)\ny = 'here'"),
        ("ts", "let a: [any: 1 /* here */]; 'here'"),
    ]:
        parsed = parsed_as(suffix, text)
        assert parsed.error is None
        assert parsed.is_comment(text.index("here"))
        assert not parsed.is_comment(text.rindex("here"))


# The judge


@pytest.fixture
def processes(monkeypatch):
    started = []
    run = subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: started.append(args) or run(*args, **options))
    return started


def test_many_texts_take_one_process(processes):
    newer = "def f[T = int](a: A[B](c)): pass"  # too new for Python 3.12, and its annotation defeats the grammar
    results = verdicts(["x = (", "x = 1", newer, "x = \0(", "def"], language_of("a.py"))
    assert [verdict.error is None for verdict in results] == [False, True, True, False, False]
    assert all(verdict.is_final for verdict in results)
    assert len(processes) == 1


def test_no_process_starts_for_what_this_interpreter_accepts_or_when_told(processes):
    assert parsed_as("py", "x: A[B](c) = d\n").error is None
    assert not parsed_as("py", "x = (\n", ask_judge=False).is_final
    assert not processes


@pytest.mark.parametrize("program", ["import os; os._exit(9)", "import time; time.sleep(60)"])
def test_a_judge_that_dies_or_hangs_gives_no_verdict(monkeypatch, program):
    monkeypatch.setattr(judge, "_LIBCST_PROGRAM", program)
    monkeypatch.setattr(judge, "_SECONDS_TO_START", 0.3)
    parsed = parsed_as("py", "x = (\n")
    assert parsed.error is not None
    assert not parsed.is_final


def test_a_judge_that_cannot_start_gives_no_verdict(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert not parsed_as("py", "x = (\n").is_final


# Cost, counted in what the parser is given


@pytest.mark.parametrize(
    ("suffix", "marked"),
    [
        ("py", "def f(a):\n    §a\n" + "    # it's\n\n" * 20_000 + "    return §a"),
        ("js", "§a\n" + "// it`s\n/* so */\n" * 20_000 + "+ §b"),
        ("py", "§a \\\n" + "\\\n" * 20_000 + "+ §b"),
    ],
    ids=["python", "javascript", "backslashes"],
)
def test_a_long_run_of_comments_is_one_for_the_parser(suffix, marked):
    assert_read_in_full(suffix, marked)
    assert parsed_as(suffix, marked.replace("§", "")).reading.tree.root_node.descendant_count < 30


@pytest.mark.parametrize(
    ("suffix", "marked"),
    [
        ("py", 'x = f"""\n' + "# {§a}\n" * 200 + '# """ + §b'),
        ("js", "x = `\n" + "// ${§a}\n" * 200 + "// ` + §b"),
        ("js", "\n/* one */\n" + "§go();\n" * 200 + "/* two */\n/* three */"),
    ],
    ids=["string", "template", "code between"],
)
def test_what_only_looks_like_a_run_of_comments_is_read(suffix, marked):
    assert_read_in_full(suffix, marked)


def test_the_number_of_parses_does_not_grow_with_the_gaps(monkeypatch):
    parses = []
    patched = Reading.patched
    monkeypatch.setattr(Reading, "patched", lambda self, patches: parses.append(1) or patched(self, patches))
    code = "".join(f"function f{number}(a: [number: A{number}]) {{ return a; }}\n" for number in range(300))
    assert parsed_as("ts", code).error is None
    assert len(parses) < search.MOST_ROUNDS
