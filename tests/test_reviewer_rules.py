"""What becomes of the reviewer's opinions. It is scripted to believe in a right text, and reads a wrong one."""

import re

import pytest
from reviewer_helpers import Store, tiny_reviewer, trust

from varmisuse.detect.detection import Detection
from varmisuse.detect.reviewer.api import Job, load_reviewer
from varmisuse.detect.reviewer.confidence import LEAST_READ, THRESHOLDS, confidence_from
from varmisuse.detect.reviewer.folder import Starts
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse

MARK = re.compile(r"«(.*?)\|(.*?)»")


@pytest.fixture
def review(tmp_path, monkeypatch):
    """Review a text in which `«wrong|right»` marks each name that the reviewer doubts."""
    reviewer = load_reviewer(*tiny_reviewer(tmp_path), 1, print)

    def call(name, marked, suspects=(), full=True):
        wrong = parse(MARK.sub(r"\1", marked), language_of(name))
        trust(monkeypatch, MARK.sub(r"\2", marked), name)
        (detections,) = reviewer.review([Job(wrong, suspects, full)], Store(), lambda done, total: None)
        for detection in detections:
            assert wrong.source.startswith(detection.found.encode(), detection.offset)
            assert wrong.source.startswith(detection.suggested.encode(), detection.definition)
        return detections

    return call


def suspect(marked, before, found, suggested, confidence, level):
    text = MARK.sub(r"\1", marked)
    offset = text.index(before + found) + len(before)
    return Detection("variable-misuse", offset, found, suggested, confidence, level, text.index(suggested))


SILENT = {
    "called method": ("a.py", "def f(a):\n    a.pop()\n    return a.«get|pop»()\n"),
    "called function": ("a.py", "def g(): ...\ndef h(): ...\ndef f():\n    return «g|h»()\n"),
    "keyword": ("a.py", "def f(a, b):\n    return g(«a|b»=1)\n"),
    "object key": ("a.js", "function f(a, b) { return {«a|b»: 1}; }\n"),
    "import": ("a.py", "b = 1\nfrom m import «a|b»\n"),
    "annotation": ("a.py", "import m\nA = B = m\ndef f(x) -> «A|B»:\n    y: x.«p|q» = x.q\n"),
    "parameter list": ("a.py", "A = B = 1\ndef f(«p|q», r=«A|B»):\n    return q\n"),
    "library member": ("a.py", "import os\ndef f():\n    return os.sep, 1\nx = os.«name|sep»\n"),
    "required library's member": ("a.js", "const m = require('m');\nf(m.Types);\ng(m.«Schema|Types»);\n"),
    "tag": ("a.jsx", "function f(ui) { g(ui.B); return <ui.«A|B» />; }\n"),
    "declaration": ("a.js", "function f(b) { const «a|b» = 1; }\n"),
    "class field": ("a.py", "class C:\n    b = 1\n    «a|b» = 2\n"),
    "another function's local": ("a.py", "def g(b): ...\ndef f(a):\n    return «a|b»\n"),
    "ended block's local": ("a.js", "function f(a) { { let b = 1; } return «a|b»; }\n"),
    "attribute for a variable": ("a.py", "def f(a):\n    a.b = 1\n    return «a|b»\n"),
    "variable for an attribute": ("a.py", "def f(a, c):\n    return a.«b|c»\n"),
    "another object's attribute": ("a.py", "class C:\n  def f(self, o):\n    o.y = 1\n    return self.«x|y»\n"),
    "target that would shadow": ("a.py", "b = 0\ndef f(a):\n    «a|b» = 1\n"),
    "target that is a function": ("a.js", "function b() {}\nlet a;\n«a|b» = 1;\n"),
    "target that is a builtin": ("a.py", "def f():\n    «a|id» = 1\n    return id\n"),
    "broken function": ("a.py", "def f(a, b):\n    x = = 1\n    return «a|b»\n"),
}


@pytest.mark.parametrize(("name", "marked"), SILENT.values(), ids=SILENT)
def test_noise_and_repairs_that_do_not_resolve_are_left_out(review, name, marked):
    assert review(name, marked) == []


FOUND = {
    "local": ("a.py", "def f(a, b):\n    return «a|b»\n", "variable-misuse"),
    "after non-ASCII": ("a.py", "def f(é, ü):\n    '注释'\n    return «é|ü»\n", "variable-misuse"),
    "module-level": ("a.py", "A = B = 1\ndef f():\n    return «A|B»\n", "variable-misuse"),
    "template": ("a.ts", "function f(a: T, b: T) { return `${«a|b»}`; }\n", "variable-misuse"),
    "attribute read": ("a.py", "def f(p):\n    g(p.y)\n    return p.«x|y»\n", "attribute-misuse"),
    "attribute written": ("a.js", "class C { #y; #x; f() { this.«#x|#y» = 1; } }\n", "attribute-misuse"),
    "class's own field": ("a.py", "class C:\n  y = 1\n  def f(self):\n    return self.«x|y»\n", "attribute-misuse"),
    "target": ("a.py", "def f(a, b):\n    «a|b» = 1\n", "wrong-target"),
    "unpacked target": ("a.py", "def f(a, b):\n    c, «a|b» = g()\n", "wrong-target"),
    "global target": ("a.py", "b = 0\ndef f(a):\n    global b\n    «a|b» += 1\n", "wrong-target"),
    "loop's target": ("a.py", "def f(a, b):\n    for «a|b» in g():\n        h(b)\n", "wrong-target"),
    "target for an unbound name": ("a.py", "def f():\n    with g() as «a|b»:\n        h(b)\n", "wrong-target"),
    "incremented": ("a.js", "function f(a, b) { «a|b»++; }\n", "wrong-target"),
    "one name twice": ("a.py", "def f(a, b):\n    return g(b, «a|b»)\n", "variable-misuse"),
    "swapped arguments": ("a.py", "def f(a, b):\n    return g(«a|b», «b|a»)\n", "swapped-names"),
    "swapped attributes": ("a.js", "function f(p) { return [p.«y|x»,\n p.«x|y»]; }\n", "swapped-names"),
}


@pytest.mark.parametrize(("name", "marked", "rule"), FOUND.values(), ids=FOUND)
def test_each_kind_of_slip_is_one_detection(review, name, marked, rule):
    (detection,) = review(name, marked)
    assert (detection.rule, detection.level) == (rule, "high")
    assert (detection.found, detection.suggested) == MARK.search(marked).groups()
    assert (detection.second_offset is not None) == (rule == "swapped-names")


@pytest.mark.parametrize("full", [False, True])
def test_a_suspect_that_is_half_of_a_swap_becomes_the_whole(review, full):
    marked = "def f(a, b):\n    return g(«a|b», «b|a»)\n"
    (swap,) = review("a.py", marked, [suspect(marked, "g(a, ", "b", "a", 0.4, "medium")], full)
    assert (swap.rule, swap.found, swap.second_offset - swap.offset) == ("swapped-names", "a", 3)


def test_rereading_raises_true_suspects_and_lowers_false_ones_but_not_below_the_unread(review):
    marked = "def f(a, b):\n    return «a|b»\ndef g(c, d):\n    return c\ndef h(e, i):\n    return e\n"
    suspects = [
        suspect(marked, "return ", "a", "b", 0.1, "low"),
        suspect(marked, "return ", "c", "d", 0.9, "high"),
        suspect(marked, "return ", "e", "i", 0.05, None),
    ]
    true, false, unread = review("a.py", marked, suspects, full=False)
    assert (true.level, false.level, unread.level) == ("high", None, None)
    assert false.confidence > unread.confidence > 0


def test_review_raises_no_doubt_of_its_own(review):
    assert review("a.py", "def f(a, b):\n    return «a|b»\n", full=False) == []


def test_rivals_in_one_function_give_one_detection_and_in_two_give_two(review):
    assert len(review("a.py", "def f(a, b):\n    g(«a|b»)\n    h(«b|a»)\n")) == 1
    assert len(review("a.py", "def f(a, b):\n    g(«a|b»)\ndef h(a, b):\n    g(«a|b»)\n")) == 2


def test_confidence_rises_with_the_score_and_meets_each_threshold():
    starts = Starts(high=3, medium=2, low=-4)
    confidences = [confidence_from(score, starts) for score in range(-20, 12)]
    assert confidences == sorted(set(confidences))
    assert confidences[0] > LEAST_READ
    for level, start in starts.by_level().items():
        assert confidence_from(start, starts) == pytest.approx(THRESHOLDS.by_level()[level])
