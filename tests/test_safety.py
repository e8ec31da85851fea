"""Which edits are withheld, and why."""

import pytest
from marked import marked

from varmisuse.findings.safety import Safety


def objection(suffix, snippet):
    parsed, offsets, _, new = marked(suffix, snippet)
    return (
        Safety(parsed).swap_objection(*offsets) if len(offsets) == 2 else Safety(parsed).objection(offsets[0], new[0])
    )


ALLOWED = [
    ("py", "def f(a, b):\n return «a→b»"),
    ("py", "def f(a):\n if a: b = 1\n elif a > 1: b = 2\n else: return\n return «a→b»"),
    ("py", "def f(a):\n try: b = g()\n except E: raise\n return «a→b»"),
    ("py", "def f(a):\n try: b = g()\n except E: sys.exit(1)\n return «a→b»"),
    ("py", "def f(a):\n try: g()\n except E as b: h(«a→b»)"),
    ("py", "def f(a):\n with open(a) as c: b = c.read()\n return «a→b»"),
    ("py", "def f(a):\n while True:\n  b = g()\n  if b: break\n return «a→b»"),
    ("py", "def f(a):\n for b in a:\n  if b: break\n else: return\n return «a→b»"),
    ("py", "def f(a):\n for b in a:\n  g(«a→b»)\n  del b"),
    ("py", "def f(a):\n if a: b = 1\n g(b)\n return «a→b»"),
    ("py", "def f(a):\n if a and (b := g()): return «a→b»"),
    ("py", "def f(a):\n return [«a→b» for c in a if (b := g(c))]"),
    ("py", "def f(a):\n return «a→LIMIT»\nLIMIT = 1\nf(2)"),
    ("py", "def f(a):\n return «a→len»"),
    ("py", "def f(a, b):\n «a→b» = 1\n return a, b"),
    ("py", "b = 0\ndef f(a):\n global b\n «a→b» += 1"),
    ("py", "def f():\n «a», «b» = g()\n return a, b"),
    ("py", "class C:\n def __init__(self):\n  self.a = self.b = 1\n def f(self):\n  self.«a→b» = self.a"),
    ("py", "def f(:\n ((\ndef g(a, b):\n return «a→b» + a"),
    ("js", "function f(a) { let b; if (a) b = 1; return «a→b»; }"),
    ("js", "function f(a) { let b; if (a) b = {}; return «a→b»?.c; }"),
    ("js", "function f(a) { return «a→b»(); function b() {} }"),
    ("js", "function f(a) { const b = setTimeout(() => clear(«a→b»)); }"),
    ("js", "function f(a) { const g = () => «a→b»; const b = 1; return g(); }"),
    ("js", "module.exports = {f};\nfunction f(a) { return «a→B»; }\nconst B = 1;"),
    ("js", "function f(a, b = 1, c = «a→b») {}"),
    ("js", "function f(a) { const {b, c = «a→b»} = a; }"),
    ("js", "function f(a) { let b; switch (a) { case 1: b = {}; break; default: b = []; } return «a→b».c; }"),
    ("js", "function f(a) { let b = 0; «a→b»++; }"),
    ("js", "function f() { const [«a», «b»] = g(); return a - b; }"),
    ("js", "class C { #a; #b; f() { return this.«#a→#b»; } }"),
    ("ts", "class C { constructor(private a: T, private b: T) { this.«a→b».c(); } }"),
]

WITHHELD = [
    ("py", "def f(a):\n g(«a→b»)\n b = 1", "no value yet"),
    ("py", "def f(a):\n b = «a→b» + 1", "no value yet"),
    ("py", "def f(a):\n b: int\n return «a→b»", "no value yet"),
    ("py", "def f(a):\n for b in a: pass\n return «a→b»", "no value yet"),
    ("py", "def f(a):\n try: b = g()\n finally: h(«a→b»)", "no value yet"),
    ("py", "def f(a):\n with suppress(E): b = g()\n return «a→b»", "no value yet"),
    ("py", "def q():\n try: yield\n except E: pass\ndef f(a):\n with q(): b = g()\n return «a→b»", "no value yet"),
    ("py", "def f(a):\n return [c for c in a for d in «a→b» for b in c]", "no value yet"),
    ("py", "def f(a):\n c = sorted(a, key=lambda d: «a→b»)\n b = 1", "no value yet"),
    ("py", "def f(a):\n return «a→LIMIT»\nf(2)\nLIMIT = 1", "no value yet"),
    ("py", "if TYPE_CHECKING:\n import b\ndef f(a):\n return «a→b»", "no value yet"),
    ("py", "def f(a, b):\n del b\n return «a→b»", "after `del`"),
    ("py", "def f(a, b):\n for c in a:\n  g(«a→b»)\n  del b", "value"),
    ("py", "def f(a):\n b = None\n try: g()\n except E as b: pass\n return «a→b»", "`except`"),
    ("py", "def f(a):\n c = [b for b in a]\n return «a→b»", "not defined"),
    ("py", "class C:\n b = 1\n def f(self, a):\n  return «a→b»", "not defined"),
    ("py", "def f(a, c=«a→b»):\n b = 1", "not defined"),
    ("py", "__b = 1\nclass C:\n def f(self, a):\n  return «a→__b»", "private"),
    ("py", "b = 1\ndef f(a):\n g(«a→b»)\n global b", "before its `global`"),
    ("py", "b = 0\ndef f(a):\n g(b)\n «a→b» = 1", "new local"),
    ("py", "def f(a):\n import b\n «a→b» = 1", "an import"),
    ("py", "def f(b):\n «a→b» = 1\n return a", "`a` may be left"),
    ("py", "def f(b):\n for «a→b» in g(): h(a)", "`a` may be left"),
    ("py", "b = 0\n«a→b» = 1", "`a` may be left"),
    ("py", "def f(a, b):\n del «a→b»\n return b", "deleted"),
    ("py", "def f(«a→b», b): pass", "parameter"),
    ("py", "def f(a):\n «b» = g(«a»)\n return b", "value"),
    ("py", "class C:\n def __init__(self):\n  self.a = 1\n  self.b = self.«a→b»", "no value yet"),
    ("py", "class C:\n def __init__(self):\n  self.b = 1\n  self.«a→b» = 2", "`a` may be left"),
    ("py", "class C:\n @property\n def b(self): pass\n def f(self):\n  self.«a→b» = 2", "cannot be assigned"),
    ("py", "class B:\n __b = 1\nclass C(B):\n def f(self):\n  return self.«a→__b»", "private"),
    ("py", "def f(:\n ((\ndef g(a, c):\n h(«a→b», c)\n b = 1", "no value yet"),
    ("js", "function f(a) { const b = 0; «a→b» += 1; }", "a constant"),
    ("js", "function f(a) { const b = 0; --«a→b»; }", "a constant"),
    ("js", "function f(a) { const b = 0; ({c: [«a→b» = 1]} = g()); }", "a constant"),
    ("js", "function f(a) { const b = 0; ({«a→b»} = g()); }", "a constant"),
    ("js", "function f(a) { for (const b of g()) for («a→b» in b); }", "a constant"),
    ("ts", "function f(a) { const b = 0; («a→b» as any) ||= 1; }", "a constant"),
    ("js", "import * as b from 'b'; let a; «a→b» = 1;", "an import"),
    ("js", "class B {}; let a; «a→B» = 1;", "a class"),
    ("ts", "enum B {}; let a; «a→B» = 1;", "an enum"),
    ("ts", "import type {B} from 'b'; f(«a→B»);", "only as a type"),
    ("js", "function f(a) { g(«a→b»); let b = 1; }", "before its declaration"),
    ("js", "function f(a) { const b = «a→b» + 1; }", "before its declaration"),
    ("js", "function f(a) { for (const b of «a→b»); }", "before its declaration"),
    ("js", "function f(a, c = «a→b», b) {}", "before its declaration"),
    ("js", "function f(a) { switch (a) { case 1: const b = 1; break; case 2: g(«a→b»); } }", "before its declaration"),
    ("js", "function f(a) { const b = a.map((c) => «a→b»); }", "before its declaration"),
    ("js", "function f(a) { g(); const b = 1; function g() { return «a→b»; } }", "before its declaration"),
    ("js", "function f(a) { class B extends «a→B» {} }", "before its declaration"),
    ("js", "function f(a) { «a→b» = 1; let b; }", "before its declaration"),
    ("js", "function f(a) { g(«a→b»); var b = 1; }", "no value yet"),
    ("js", "function f(a) { let b; if (a) b = {}; return «a→b».c; }", "no value yet"),
    ("js", "function f(a) { { let b = 1; } return «a→b»; }", "not declared"),
    ("js", "function f(b) { let a; «a→b» = {}; return a.c; }", "`a` may be left"),
    ("js", "function f() { let b = 1; let «a→b» = 2; }", "already declared"),
    ("js", "function f() { var b = 1; var «a→b» = 2; return a; }", "undeclared"),
    ("js", "class B { #b; } class C { #a; f() { return this.«#a→#b»; } }", "private"),
    ("js", "class C { get b() {} f() { this.«a→b» = 1; } }", "cannot be assigned"),
    ("ts", "class C { readonly b = 1; f() { this.«a→b» = 1; } }", "cannot be assigned"),
    ("js", "class C { constructor() { this.a = []; this.«a→b».push(1); this.b = []; } }", "no value yet"),
]


@pytest.mark.parametrize(("suffix", "snippet"), ALLOWED)
def test_an_edit_that_cannot_crash_is_allowed(suffix, snippet):
    assert objection(suffix, snippet) is None


@pytest.mark.parametrize(("suffix", "snippet", "reason"), WITHHELD)
def test_an_edit_that_could_crash_is_withheld(suffix, snippet, reason):
    assert reason in (objection(suffix, snippet) or "allowed")


def test_two_edits_may_not_each_rely_on_the_other_s_assignment():
    parsed, offsets, _, _ = marked("py", "def f(b):\n «a» = 1\n «a» = 2\n return a")
    assert [Safety(parsed).objection(offset, "b") for offset in offsets] == [None, None]
    together = Safety(parsed, dict.fromkeys(offsets, "b"))
    assert all(together.objection(offset, "b") for offset in offsets)


@pytest.mark.parametrize(
    ("suffix", "snippet"),
    [
        ("py", "def f(a, b):\n return «a→b»" + " + a" * 3000),
        ("js", "function f(a) { let b; " + "if (a) " * 150 + "b = {}; return «a→b».c; }"),
        ("js", "function f(a) { let b; " + "if (a) b = {}; else " * 2000 + "b = []; return «a→b».c; }"),
        ("js", "function f(a) { let b; " + "while (true) { " * 90 + "if (a) b = {}; break; }" * 90 + "«a→b».c; }"),
    ],
    ids=["sum", "if", "else-if", "loops"],
)
def test_deep_code_gets_an_objection_and_no_error(suffix, snippet):
    assert objection(suffix, snippet)
