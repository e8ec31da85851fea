"""Wide slots: attributes, outer names and assignment targets."""

from functools import cache

import numpy as np
import pytest
import torch
from helpers import STDLIB

from varmisuse.detect.network.batch import Batch, Purpose
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.findings.edits import new_text
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.syntax.tree.units import BUILTIN, HAS_NAMESAKE, ONCE, UNDEFINED, UNREAD, Use
from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.corpus.injection import inject_copy, inject_into_file
from varmisuse.training.detector.network import Detector

PYTHON = """\
import os
from limits import LONGEST, SHORTEST

MARGIN = 4
PADDING = 2


class Box:
    def __init__(self, width, height):
        self.width = width
        self.height = height
        self.colour = None

    def fit(self, other):
        wide, tall = self.width + MARGIN, self.height + PADDING
        if other.width > LONGEST:
            wide = other.width
        if other.height < SHORTEST or os.path.exists(other.label):
            tall = other.height
            tall += MARGIN
        self.colour = other.inner.colour
        return wide, tall, dict(width=wide)

    def grow(self):
        return self.width * MARGIN
"""
JAVASCRIPT = """\
import { LONGEST, SHORTEST } from "./limits";
let opened = 0, closed = 0;

export class Box {
  #depth = 0;
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }
  fit({ inner }, other) {
    let wide = this.width + LONGEST, tall = this.height + this.#depth;
    const shrink = () => { wide = other.width; tall = inner?.height; opened = closed; };
    if (other.height < SHORTEST) closed = opened + 1;
    this.#depth += Math.max(other.width, SHORTEST);
    return { wide, tall, shrink };
  }
}
it("grows", () => { const box = new Box(1, 2); expect(box.width).toBe(box.height); });
"""
SMALL = DetectorSettings(slots="names", embedding=8, dynamic=8, main=8, query=8, match=8, hidden=8)


@cache
def network():
    torch.manual_seed(0)
    return Detector(SMALL, Vocabulary(["identifier", "attribute", "member_expression", "left"], ["width"]))


def scores_at(source, name, offset, purpose=Purpose.TRAINING):
    """Return each candidate's logit at the slot that starts at an offset, or None if there is no slot."""
    parsed = parse(source.decode(), language_of(name))
    offset -= source.startswith(b"#", offset - 1)
    for unit in wide_units(parsed):
        if offset not in unit.offsets:
            continue
        batch = Batch([unit], network().vocabulary.lookup(parsed.strings), purpose=purpose)
        for slot in np.flatnonzero(unit.offsets[batch.slots] == offset):
            with torch.no_grad():
                logits, _ = network()({key: torch.tensor(array) for key, array in network_inputs(batch, SMALL).items()})
            pairs = np.flatnonzero(batch.slot == slot)
            names = [parsed.strings[number] for number in batch.variable_name[batch.candidate[pairs]]]
            return dict(zip(names, logits[pairs].tolist(), strict=True))
    return None


def slots_of(source, name):
    parsed = parse(source.decode(), language_of(name))
    for unit in wide_units(parsed):
        batch = Batch([unit], network().vocabulary.lookup(parsed.strings))
        for node in batch.slots.tolist():
            offset = int(unit.offsets[node])
            sort = Use(batch.full_use[node]).name + ("" if batch.is_local[batch.variable[node]] else " wider")
            offset += source.startswith(b"#", offset)  # a private name is known without its mark
            yield offset, parsed.strings[batch.name[node]], offset in parsed.shorthands, sort


@pytest.mark.parametrize(
    ("name", "text", "step"),
    [("a.py", PYTHON, 1), ("a.js", JAVASCRIPT, 1), ("a.py", (STDLIB / "sched.py").read_text(), 3)],
    ids=["python", "javascript", "sched"],
)
def test_no_input_gives_away_the_name_at_a_slot(name, text, step):
    source = text.encode()
    random = np.random.default_rng(0)
    sorts = set()
    for offset, written, is_shorthand, sort in list(slots_of(source, name))[::step]:
        before = scores_at(source, name, offset)
        for other in random.permutation(sorted(before.keys() - {written}))[:2]:
            replacement = new_text(written, other, is_shorthand=is_shorthand).encode()
            edited = source[:offset] + replacement + source[offset + len(written) :]
            after = scores_at(edited, name, offset + len(replacement) - len(other))
            # In Python, a target that names a captured or an outer variable makes a new local.
            # And an outer name that is called is no slot.
            may_vanish = sort == "TARGET" or source.startswith(b"(", offset + len(written))
            if after is not None or not may_vanish:
                assert after == pytest.approx(before, abs=1e-5), (offset, written, other)
                sorts.add(sort)
    assert sorts >= {"READ", "READ wider", "ATTRIBUTE_READ wider"}
    assert step > 1 or sorts >= {"TARGET", "ATTRIBUTE_WRITE"}


def candidates(text, name, marker, purpose=Purpose.SCAN):
    before, _, after = marker.partition("|")
    return set(scores_at(text.encode(), name, text.index(before + after) + len(before), purpose) or ())


def test_an_attribute_competes_with_its_owners_others():
    assert candidates(PYTHON, "a.py", "self.|width * MARGIN") == {"width", "height", "colour"}


def test_an_outer_name_competes_with_its_siblings_and_the_locals():
    assert candidates(PYTHON, "a.py", "* |MARGIN") >= {"self", "MARGIN", "PADDING"}


def test_a_target_competes_with_what_is_written_elsewhere():
    assert candidates(PYTHON, "a.py", "|wide = other") >= {"self", "other", "wide", "tall"}
    assert candidates(JAVASCRIPT, "a.js", "|closed = opened") >= {"opened", "closed", "wide"}
    assert "LONGEST" not in candidates(JAVASCRIPT, "a.js", "|closed = opened")


@pytest.mark.parametrize("marker", ["path.|exists", "|dict(", "other.|label"])
def test_called_names_and_names_that_stand_once_are_no_slots(marker):
    assert candidates(PYTHON, "a.py", marker) == set()


@pytest.mark.parametrize(
    ("old", "new", "repair"),
    [
        ("other.width > LONGEST", "|neighbour.width > LONGEST", "other"),  # nothing defines it
        ("= other.width", "= other.|widths", "width"),  # it is spelled like another
        ("tall = other.height", "|high = other.height", "tall"),  # nothing reads it
    ],
)
def test_a_name_that_stands_once_is_a_slot_of_a_scan_if_it_is_odd(old, new, repair):
    text = PYTHON.replace(old, new.replace("|", ""))
    assert repair in candidates(text, "a.py", new)
    assert candidates(text, "a.py", new, Purpose.TRAINING) == set()


def traits(text, marker):
    before, _, after = marker.partition("|")
    offset = text.index(before + after) + len(before)
    for unit in wide_units(parse(text, language_of("a.py"), ask_judge=False)):
        for node in unit.nodes[(unit.offsets == offset) & (unit.nodes["use"] > 0)]:
            return int(unit.visible[node["scope"], node["variable"]]) & ~0xFF
    raise AssertionError(marker)


STRAY = "def area(box):\n    return box.width * tall, len\n"


@pytest.mark.parametrize(
    ("text", "marker", "expected"),
    [
        (PYTHON, "* |MARGIN", 0),
        (PYTHON, "other.|label", UNDEFINED | ONCE),
        (PYTHON, "self.|width * MARGIN", 0),
        (PYTHON.replace("other.inner.colour", "0"), "self.|colour = None", UNREAD),
        (PYTHON + STRAY, "* |tall, len", UNDEFINED | HAS_NAMESAKE),
        (PYTHON + STRAY, "tall, |len", BUILTIN),
        (STRAY, "* |tall", UNDEFINED),
        ("from sizes import *\n" + STRAY, "* |tall,", 0),
        (STRAY + "def set_up():\n    global tall\n    tall = 1\n", "* |tall", 0),
        (STRAY + "tall = (\n", "* |tall", 0),
    ],
)
def test_what_the_whole_file_says_of_a_name(text, marker, expected):
    assert traits(text, marker) == expected


def test_a_name_that_a_magic_mentions_may_be_defined_by_it():
    def is_any_undefined(used_outside):
        (unit,) = wide_units(parse("result = 1\nprint(out, result)\n", language_of("a.py"), used_outside=used_outside))
        return bool((unit.visible & UNDEFINED).any())

    assert is_any_undefined(set())
    assert not is_any_undefined({"out"})


def test_a_pairs_score_does_not_depend_on_which_others_are_scored():
    offset = PYTHON.index("MARGIN\n        self.colour")
    in_training = scores_at(PYTHON.encode(), "a.py", offset)
    in_scan = scores_at(PYTHON.encode(), "a.py", offset, Purpose.SCAN)
    shared = in_training.keys() & in_scan.keys()
    assert len(shared) > 4
    assert {name: in_scan[name] for name in shared} == pytest.approx({name: in_training[name] for name in shared})


def test_a_tests_callback_is_named_after_its_callee():
    parsed = parse(JAVASCRIPT, language_of("a.js"))
    assert parsed.strings[wide_units(parsed)[-1].nodes["name"][0]] == "it"


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("read", {"self", "other", "width", "height", "wide", "tall"}),
        ("outer", {"MARGIN", "PADDING", "LONGEST", "SHORTEST", "os"}),
        ("attribute", {"width", "height", "colour", "inner", "label", "path"}),
        ("store", {"self", "other", "wide", "tall"}),
        ("swap", {"wide", "tall"}),
    ],
)
def test_inject_makes_every_kind(kind, names):
    for seed in range(5):
        data, changes = inject_into_file("a.py", PYTHON.encode(), seed, kind)
        assert len(changes) == 1 + (kind == "swap")
        assert {name for change in changes for name in (change.old, change.new)} <= names
        line, column, old, new = changes[0]
        assert PYTHON.splitlines()[line - 1][column - 1 :].startswith(old)
        assert data.decode().splitlines()[line - 1][column - 1 :].startswith(new)
        compile(data, "a.py", "exec")


def test_a_copied_line_keeps_one_name_of_its_original():
    parsed = parse("function same(a, b) { return a.size === b.size; }", language_of("a.js"))
    unit, bug = inject_copy(wide_units(parsed)[-1], np.random.default_rng(0))
    assert [parsed.strings[unit.variables["name"][each]] for each in (bug.wrong, bug.right)] == ["a", "b"]
