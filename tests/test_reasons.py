"""The facts that argue for a finding. What must not be said matters most."""

import pytest
from marked import marked

from varmisuse.findings.reasons import Reasons
from varmisuse.findings.rules import SWAPPED_NAMES, VARIABLE_MISUSE


def facts(suffix, snippet, **options):
    """Return each sentence with the code that it marks."""
    parsed, offsets, old, new = marked(suffix, snippet, **options)
    reasons = Reasons(parsed, lambda offset: f"line {parsed.line_at(offset)}")
    if len(offsets) == 2:
        found = reasons.of(SWAPPED_NAMES, offsets[0], old[0], old[1], offsets[1])
    else:
        found = reasons.of(VARIABLE_MISUSE, offsets[0], old[0], new[0], None)
    assert len(found) <= 3
    return {fact.text: [parsed.source[start:end].decode() for start, end in fact.spans] for fact in found}


UNTRUE = [
    *[
        ("py", f"def f(a, b):\n {read}\n return «a→b»", "never read")
        for read in [
            "g(lambda: b)",
            "g(f'{a:{b}}')",
            "f'{b}'",
            "b += 1",
            "g(**locals())",
            "g(vars())",
            "eval(a)",
            "c: b = 1",
            "c: 'list[b]' = 1",
            "a.query('x > @b')",
            "class C: b = b",
            "def g(b=b): pass",
            "match a:\n  case b.c: pass",
        ]
    ],
    *[
        ("tsx", f"function f(a, B) {{ {read}; return «a→B»; }}", "never read")
        for read in ["g({B})", "g(`${B}`)", "g(<B/>)", "g(<B.C></B.C>)", "let c: typeof B", "B++", "g(arguments)"]
    ],
    ("py", "class C:\n def f(b, a):\n  super().f(«a→b»)", "never read"),
    ("py", "__all__ = ['b']\na = b = 1\nprint(«a→b»)", "never read"),
    ("py", "a = b = 1\nprint(«a→b», a)\ndef f(:\n ((b", "never read"),
    ("js", "const a = 1, b = 2; f(«a→b»); export {b};", "never read"),
    ("js", "export const a = 1, b = 2; f(«a→b»);", "never read"),
    ("ts", "class C { constructor(a, private b) { f(«a→b»); } }", "never read"),
    ("js", "class C { f() { this.b = 1; const {b} = this; return this.«a→b»; } }", "never read"),
    ("py", "class C:\n def f(self):\n  self.b = 1\n  return getattr(self, 'b'), self.«a→b»", "never read"),
    ("py", "def f(a, b):\n while a:\n  g(b)\n  b = 1\n  h(«a→b»)", "never read"),
    ("py", "def f(a, b):\n g = lambda: b\n b = 1\n return g(«a→b»)", "never read"),
    ("py", "def f(a, b):\n if a:\n  for c in a: pass\n else:\n  g(«c→b», b)", "has ended"),
    ("py", "def f(a, b):\n for c in a: pass\n c = 1\n g(«c→b», b)", "has ended"),
    ("py", "def f(a, b):\n for c in a:\n  if c: g(«d→b», b)\n  d = 1", "no value"),
    ("py", "def f(a, b):\n return a * «a→b», b", "both sides"),
    ("py", "def g(a, b): pass\ndef f(a, b, g):\n g(1, «a→b», b)", "parameter"),
    ("py", "def g(a, b): pass\ndef f(a, b):\n g(*b, «a→b»)", "parameter"),
    ("py", "@wrap\ndef g(a, b): pass\ndef f(a, b):\n g(b, «a→b»)", "parameter"),
    ("py", "def f(a, b):\n # c = a + a.x\n d = b + «a→b».x", "shape"),
    ("py", "def f(a, b):\n b = a.items\n b.append(1)\n return «a→b»", "only added"),
]

TRUE = [
    ("py", "def f(a, b):\n assert b, «a→b»", "this line tests `b`, but its message never uses it", ["b"]),
    (
        "py",
        "def f(layer):\n new_layer = g()\n h(new_layer)\n return «layer→new_layer»",
        "line 2 sets `new_layer`, and the code from there to here uses it, and not `layer`",
        ["new_layer"],
    ),
    ("py", "def f(a, b):\n return «a→b», a.b, g(b=1), 'b'  # b", "`b` is never read", ["b"]),
    ("py", "def f(:\n ((\ndef g(é, ü):\n return é + «é→ü»", "`ü` is never read", ["ü"]),
    ("js", "const B = 1;\nfunction f(a) { return «a→B»; }", "`B` is never read in this file", ["B"]),
    ("js", "class C { f() { this.b = 1; return this.«a→b»; } }", "`.b` is set, but never read in this file", ["b"]),
    ("py", "def f(a, b):\n b = g(b)\n return «a→b»", "the value that line 2 gives `b` is never read", ["b"]),
    (
        "py",
        "def f(a):\n b = []\n b.append(a)\n return «a→b»",
        "`b` is only added to, and nothing uses what it holds",
        ["b"],
    ),
    (
        "py",
        "def f(a):\n for c in a: g(c)\n for d in a: g(«c→d»)",
        "`c` is the variable of a loop that has ended",
        ["c"],
    ),
    ("js", "for (var i = 0; i < n; i++) f(i);\ng(«i→n»);", "`i` is the variable of a loop that has ended", ["i"]),
    ("js", "for (let j = 0; «i→j» < n; j++) f(j);", "the loop steps `j`, but its test does not use it", ["j++"]),
    ("js", "const f = (a, b) => a.id === «a→b».id;", "both sides of `===` are the same", ["a.id", "a.id"]),
    ("py", "def f(a, b):\n return a if b else «a→b»", "both branches are the same", ["a", "a"]),
    ("py", "def f(a, b):\n return a or b.c or «a→b»", "`a` stands twice in this chain of `or`", ["a"]),
    ("py", "def f(a, b):\n return g(x=a, y=«a→b»)", "`a` is passed twice in this call", ["a"]),
    ("py", "def f(width, height):\n g(height=«width→height»)", "the parameter is named `height`", ["height"]),
    ("ts", "function g(x: T, height = 1) {}\ng(1, «width→height»);", "the parameter is named `height`", ["height"]),
    ("py", "class C:\n def g(self, b): pass\n def f(self, a, b): self.g(«a→b»)", "the parameter is named `b`", ["b"]),
    ("js", "f({height: this.«width→height»});", "the key is named `height`", ["height"]),
    (
        "py",
        "a = width * width\nb = height * «width→height»",
        "line 1 has the same shape, with `width` throughout",
        ["a = width * width"],
    ),
    (
        "js",
        "f(p.x1 - q.x2);\nf(p.y1 - q.«x2→y2»);",
        "line 1 has the same shape, with `x` throughout",
        ["f(p.x1 - q.x2);"],
    ),
    ("py", "def f(a, b):\n if b: g(«a→b»)", "this line tests `b`, but the code that it guards never uses it", ["b"]),
    ("py", "def f(a, b):\n if «a→b»: g(b)", "the code that this test guards has `b`, and not `a`", ["b"]),
    ("py", "def f(a, b):\n if a is None: g(«a→b»)", "this runs only after `a is None` was found true", ["a is None"]),
    ("py", "def f(a):\n b = g(«b→a»)", "`b` has no value yet: it is first set on this line", ["b"]),
    ("py", "def f(b): pass\ndef g(a): return «b→a»", "the `b` of line 1 is out of scope here", ["b"]),
    (
        "py",
        "def f(b):\n a = 1\n «a→b» = 2\n return a, b",
        "line 2 also sets `a`, and nothing in between reads it",
        ["a"],
    ),
    ("py", "def f(a):\n b = 0\n «a→b» += 1\n return a, b", "`b` is only ever set to `0`, on line 2", ["b"]),
    ("py", "def g(w, h): pass\ng(«h», «w»)", "the parameter that takes `h` is named `w`", ["w"]),
    ("py", "def f(w, h):\n return g(0, «h», «w»)", "line 1 lists `w` before `h`", ["w, h"]),
]


@pytest.mark.parametrize(("suffix", "snippet", "claim"), UNTRUE)
def test_what_may_be_untrue_is_not_said(suffix, snippet, claim):
    assert [text for text in facts(suffix, snippet) if claim in text] == []


@pytest.mark.parametrize(("suffix", "snippet", "text", "places"), TRUE)
def test_a_fact_marks_its_places(suffix, snippet, text, places):
    assert (text, places) in facts(suffix, snippet).items()


def test_where_no_fact_holds_none_is_given():
    assert facts("py", "def f(a, b):\n g(b, a)\n return «a→b»") == {}


def test_a_name_that_a_template_uses_is_read():
    snippet = "const a = 1, b = 2;\nf(«a→b»);"
    assert "`b` is never read in this file" in facts("js", snippet)
    assert not [text for text in facts("js", snippet, used_outside=frozenset("b")) if "never read" in text]


def test_deep_code_gets_no_fact_and_no_error():
    assert facts("py", "def f(a, b):\n return «a→b»" + " + a" * 3000) == {}
