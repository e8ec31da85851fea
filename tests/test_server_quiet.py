"""Remembering the quiet units changes no result."""

import random
import re

import pytest
from helpers import FIXED_PYTHON, PYTHON, ROOT

from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.runtime.folder import bundled
from varmisuse.server.quiet import QuietUnits, is_wanted
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse


@pytest.mark.parametrize(("name", "least"), [("services.py", None), ("store.ts", 0.001)])
def test_after_any_edit_the_detections_are_those_of_a_fresh_reading(name, least):
    language = language_of(name)
    model = Model.load(bundled(language.family))
    text = (ROOT / "tests/reference/detectors" / f"{name}.txt").read_text()
    chance = random.Random(0)
    quiet = QuietUnits()
    total = 0
    for _ in range(15):
        words = list(re.finditer(r"(?<=[(.,] )\w+|(?<=[(.])[a-z]\w+", text))
        index = chance.randrange(1, len(words))
        text = text[: words[index].start()] + words[index - 1][0] + text[words[index].end() :]
        parsed = parse(text, language, ask_judge=False)
        fresh = [each for each in detect(parsed, model) if is_wanted(each, least)]
        found = quiet.detect(parsed, model, least)
        assert [(each.offset, each.suggested) for each in found] == [(each.offset, each.suggested) for each in fresh]
        assert [each.confidence for each in found] == pytest.approx([each.confidence for each in fresh], abs=1e-3)
        total += len(fresh)
    assert total > 0


def test_the_network_reads_only_what_is_new_or_has_a_finding(monkeypatch):
    model = Model.load(bundled("python"))
    quiet = QuietUnits()
    sound = FIXED_PYTHON.replace("overlap", "sound")
    quiet.detect(parse(sound + PYTHON, language_of("a.py")), model, None)

    titles = []
    score_units = Model.score_units

    def spy(self, units, *arguments, **options):
        titles.extend(unit.title for unit in units)
        return score_units(self, units, *arguments, **options)

    monkeypatch.setattr(Model, "score_units", spy)
    moved = parse("def new(low, high):\n    return high - low\n" + sound + PYTHON, language_of("a.py"))
    assert [each.suggested for each in quiet.detect(moved, model, None)] == ["second_end"]
    assert set(titles) - {""} == {"new", "overlap"}
