"""Every edit that is allowed is made and really run: where the program ran to its end before, it must do so after."""

import json
import random
import re
import shutil
import subprocess
import warnings
from contextlib import nullcontext, suppress
from itertools import combinations

import pytest
from programs import NAMES, Writer

from varmisuse.findings.safety import Safety
from varmisuse.syntax.languages import BY_LOWERCASE_NAME
from varmisuse.syntax.parse import parse

PROGRAMS = 300
COURSES = [[random.Random(course * 100 + step).random() < 0.5 for step in range(23)] for course in range(12)]
MOST_FLIPS = 200

NODE_RUNNER = """
const [texts, courses, mostFlips] = JSON.parse(require("fs").readFileSync(0, "utf8"));
class Failure {}
function works(program, course) {
  let flips = 0;
  const flip = () => {
    if (++flips > mostFlips) throw new RangeError();
    return course[flips % course.length];
  };
  const risky = () => { if (flip()) throw new Failure(); };
  const only = (error) => { if (!(error instanceof Failure)) throw error; };
  try {
    program(flip, () => ({}), () => (flip() ? [{}, {}] : []), risky, only);
    return true;
  } catch (error) {
    return error instanceof Failure;
  }
}
console.log(JSON.stringify(texts.map((text) => {
  let program;
  try {
    program = new Function("flip", "make", "items", "risky", "only", `"use strict"; ${text}`);
  } catch {
    return courses.map(() => false);
  }
  return courses.map((course) => works(program, course));
})));
"""


class Failure(Exception):
    """What the programs raise on purpose."""


class Value:
    def __add__(self, other):
        return self

    __radd__ = __add__


def python_works(program, course):
    flips = iter((course * MOST_FLIPS)[:MOST_FLIPS])

    def risky():
        if next(flips):
            raise Failure

    helpers = {
        "flip": flips.__next__,
        "make": lambda *_: Value(),
        "items": lambda *_: [Value(), Value()] if next(flips) else [],
        "risky": risky,
    }
    try:
        exec(program, {**helpers, "Failure": Failure, "suppress": suppress, "nullcontext": nullcontext})
    except (NameError, StopIteration, RecursionError):
        return False
    except (Failure, TypeError, AttributeError):  # a wrong type is beyond what an edit's names can tell
        pass
    return True


def run_python(texts):
    results = []
    for text in texts:
        try:
            with warnings.catch_warnings(action="ignore"):
                program = compile(text, "program", "exec")
        except SyntaxError:
            results.append([False] * len(COURSES))
        else:
            results.append([python_works(program, course) for course in COURSES])
    return results


def run_javascript(texts):
    request = json.dumps([texts, COURSES, MOST_FLIPS])
    return json.loads(subprocess.run(["node", "-e", NODE_RUNNER], input=request, text=True, capture_output=True).stdout)


def edited(text, edits):
    for offset, name in edits.items():
        text = text[:offset] + name + text[offset + len(name) :]
    return text


def allowed_versions(text, language, chance):
    """Yield the program with each allowed edit, with each allowed swap, and with several edits at once."""
    parsed = parse(text, BY_LOWERCASE_NAME[language], ask_judge=False)
    places = {match.start(): match[0] for match in re.finditer(r"\bv[abc]\b", text)}
    safety = Safety(parsed)
    for offset, old in places.items():
        for new in NAMES:
            if new != old and not safety.objection(offset, new):
                yield edited(text, {offset: new})
    for first, second in combinations(places, 2):
        is_swap = places[first] != places[second] and "\n" not in text[first:second]
        if is_swap and not safety.swap_objection(first, second):
            yield edited(text, {first: places[second], second: places[first]})
    for _ in range(5):
        planned = {offset: chance.choice(NAMES) for offset in places if chance.random() < 0.3}
        planned = {offset: new for offset, new in planned.items() if new != places[offset]}
        together = Safety(parsed, planned)
        yield edited(text, {offset: new for offset, new in planned.items() if not together.objection(offset, new)})


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_no_allowed_edit_makes_a_working_program_crash(language):
    if language == "javascript" and not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    run = run_python if language == "python" else run_javascript
    texts = [Writer(seed, language).program() for seed in range(PROGRAMS)]
    working = [(text, before) for text, before in zip(texts, run(texts), strict=True) if any(before)]
    chance = random.Random(0)
    cases = [(text, before, new) for text, before in working for new in allowed_versions(text, language, chance)]
    crashes = []
    for (text, before, new), after in zip(cases, run([new for _, _, new in cases]), strict=True):
        if any(worked and not works for worked, works in zip(before, after, strict=True)):
            crashes.append((text, new))
    assert len([new for text, _, new in cases if new != text]) > PROGRAMS // 2
    assert sorted(crashes, key=lambda pair: len(pair[0]))[:3] == []
