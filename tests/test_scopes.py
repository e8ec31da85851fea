"""Which variable each name means, and which ones could replace it."""

import pytest

from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.syntax.tree.units import Use


def candidates(source, suffix):
    """Return the variables in scope at the read marked `§`, or None if it is not a read of a checked variable."""
    offset = len(source.partition("§")[0].encode())
    parsed = parse(source.replace("§", ""), language_of(f"a.{suffix}"))
    assert parsed.error is None
    for unit in parsed.units:
        for node in unit.nodes[(unit.offsets == offset) & (unit.nodes["use"] == Use.READ)]:
            return " ".join(sorted(parsed.strings[n] for n in unit.variables["name"][unit.visible[node["scope"]]]))
    return None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("x = 1\ndef f(a, b): return a, §x", None, id="module variable in a function"),
        pytest.param("def f(a, b):\n global x\n x = a\n return §x", None, id="global"),
        pytest.param("def f(a, b): return b.§a", None, id="attribute"),
        pytest.param("def f(a, b): return g(§a=b)", None, id="keyword"),
        pytest.param("def f(a, b):\n §a += b", None, id="augmented assignment binds"),
        pytest.param("def f(a, b):\n class C:\n  a = b\n  c = §a", None, id="class variable"),
        pytest.param("import os\ndef g(): pass\nx = y = 1\nprint(§x)", "x y", id="module level"),
        pytest.param("def f(a):\n def g(b): return §b\n c = 1", "a b c g", id="closure"),
        pytest.param("def f(a, b):\n def g(c=§a): pass", "a b g", id="default is outside"),
        pytest.param("def f(a, b): return [x for x in §a]", "a b", id="first iterable is outside"),
        pytest.param("def f(a): return [y for x in a for y in §x]", "a x y", id="second iterable is inside"),
        pytest.param("def f(a):\n [(n := x) for x in a]\n return §n", "a n", id="walrus leaves a comprehension"),
        pytest.param("def f(a, b):\n class C:\n  b = 1\n  c = §a", "C a", id="class body hides a name"),
        pytest.param("def f(a):\n class C:\n  a = 1\n  def m(s): return §a", "C a s", id="method skips its class"),
        pytest.param("def f(a):\n def g(b):\n  global a\n  return §b, g", "b g", id="global hides a closure"),
        pytest.param("def f(a):\n def g():\n  nonlocal a\n  a = §a", "a g", id="nonlocal"),
        pytest.param("def f():\n import a.b, c as d\n from e import g\n return §a", "a d g", id="local imports"),
        pytest.param("def f(a):\n with a as (b, c), a as a.d: §b", "a b c", id="with"),
        pytest.param("def f(a):\n try: pass\n except E, e: print §e", "a e", id="python 2"),
        pytest.param(
            "def f(a):\n match a:\n  case P(x, k=[*r]) | {'k': Q.z, **m} as w: §x", "a m r w x", id="patterns"
        ),
        pytest.param("def f(a, b): return f'{a:{§b}}'", "a b", id="f-string"),
    ],
)
def test_python(source, expected):
    assert candidates(source, "py") == expected


@pytest.mark.parametrize("suffix", ["js", "ts", "tsx"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("function f(a, b) { { let c = a; } return §c; }", None, id="let ends with its block"),
        pytest.param("function f(a, b) { c = a; return §c; }", None, id="assignment declares nothing"),
        pytest.param("function f(a, b) { §a = b; }", None, id="write"),
        pytest.param("function f(a, b) { return {§a: b}; }", None, id="key"),
        pytest.param("function f(a) { g(§c); { var c; function h() {} } }", "a c", id="var is hoisted"),
        pytest.param("function f(a) { for (const b of a) {} for (var c in a) {} §a; }", "a c", id="loops"),
        pytest.param("function f({a, b: c = 1, ...d}, [e], ...g) { §a; }", "a c d e g", id="destructuring"),
        pytest.param("function f(a, b) { const {[§a]: c} = b; }", "a b c", id="computed key"),
        pytest.param("function f(a, b) { return {§a}; }", "a b", id="shorthand"),
        pytest.param("function f(a) { try {} catch (e) { §e; } }", "a e", id="catch"),
        pytest.param("function f(a, b) { g(function h() {}, class K {}); §a++; }", "a b", id="named expressions"),
        pytest.param("const f = a => b => `${§a}`;", "a b", id="arrows"),
        pytest.param("function f(a) { switch (a) { case 1: let b; default: §b; } }", "a b", id="switch"),
    ],
)
def test_javascript(source, expected, suffix):
    assert candidates(source, suffix) == expected


def test_a_function_cut_out_of_a_wrapper_keeps_its_captured_variables():
    filler = "".join(f"function g{i}() {{ {'h(1, 2, 3);' * 20} }}\n" for i in range(30))
    source = (
        f"(function () {{ var far; {filler} var near; function f(a) {{ {'h(a);' * 20} return far + §near; }} }})();"
    )
    assert {"a", "far", "near"} <= set(candidates(source, "js").split())


def test_every_read_of_a_very_long_function_is_kept():
    source = "def f(v0):\n" + "".join(f"    v{i + 1} = g(v{i})\n" for i in range(10_000))
    units = parse(source, language_of("a.py")).units
    assert sum((unit.nodes["use"] == Use.READ).sum() for unit in units) == 10_000
