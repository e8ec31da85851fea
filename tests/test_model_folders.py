"""A model folder that cannot work is refused. It never passes for one that found nothing."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from helpers import ROOT, write

from varmisuse.detect.network.model import Model
from varmisuse.detect.ranker.names import fitted_names
from varmisuse.runtime.folder import ModelError, bundled, kind_of, read_description

RELEASED = ROOT / "tests" / "released"
SCAN = ("scan", "a.py", "--model", "mine")
COMPLETE = ("complete", "a.py:5:26", "--model", "mine")


def copy_of(name, *, migrated=True):
    write("a.py")
    shutil.copytree(RELEASED / name, "mine")
    if migrated:
        write("mine/model.json", read_description(Path("mine")).to_json())


def stored():
    return json.loads(Path("mine/model.json").read_text())


def describe(**changes):
    write("mine/model.json", json.dumps(stored() | changes))


def change_weights(file, name, value, where=0):
    with np.load(f"mine/{file}") as old:
        arrays = dict(old)
    arrays[name].flat[where] = value
    np.savez(f"mine/{file}", **arrays)
    describe(checksums=stored()["checksums"] | {file: crc32(Path("mine", file).read_bytes())})


def assert_refused(result, message):
    assert (result.code, result.out) == (2, "")
    assert "cannot use the model in" in result.err
    assert message in result.err


def levels(high, medium, low):
    return {"thresholds": {"high": high, "medium": medium, "low": low}}


@pytest.mark.parametrize("migrated", [False, True], ids=["version 2", "version 3"])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (levels(1.5, 0.2, 0.1), "under 1"),
        (levels(1, 1, 1), "under 1"),
        (levels(0.5, 0.2, -0.1), "at least 0"),
        (levels(math.nan, 0.2, 0.1), "under 1"),
        (levels(0.2, 0.5, 0.1), "must not rise"),
        (levels("0.5", 0.2, 0.1), "Expected `float`"),
        ({"thresholds": {"high": 0.5}}, "thresholds must name high, medium, low"),
        ({"confidence_offset": 50}, "confidence_offset"),
        ({"confidence_offset": -1e9}, "confidence_offset"),
        ({"confidence_offset": math.nan}, "confidence_offset"),
        ({"confidence_offset": 25} | levels(0.9999, 0.2, 0.1), "no suspect reaches"),
        ({"no_bug_offset": math.inf}, "no_bug_offset"),
        ({"language": "Python"}, "language must be python or javascript"),
        ({"checksums": {}}, "checksums must name"),
        ({"confidence_ofset": 1}, "unknown field"),
        ({"version": 4}, "upgrade varmisuse"),
    ],
    ids=str,
)
def test_an_impossible_description(cli, changes, message, migrated):
    copy_of("model-2", migrated=migrated)
    describe(**changes)
    assert_refused(cli(*SCAN), message)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"version": 3}', '{"version": 2}', '{"version": 3, "kind": []}'])
def test_a_description_that_is_none(cli, text):
    copy_of("model-2")
    write("mine/model.json", text)
    assert_refused(cli(*SCAN), "model.json is damaged")


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize(
    ("model", "command", "file", "name"),
    [
        ("model-2", SCAN, "weights.npz", "encoder.piece_table"),
        ("model-2", SCAN, "ranker.npz", "first"),
        ("completion-2", COMPLETE, "weights.npz", "value_table"),
    ],
    ids=["detector", "ranker", "completion"],
)
def test_one_weight_that_is_not_finite(cli, model, command, file, name, value):
    copy_of(model)
    assert cli(*command).code != 2
    change_weights(file, name, value, where=-1)
    assert_refused(cli(*command), f"{file} holds NaN or infinite weights, in {name}")


@pytest.mark.parametrize(("name", "value"), [("scale", 0), ("offset", -1000)])
def test_a_ranker_that_cannot_rank(cli, name, value):
    copy_of("model-2")
    change_weights("ranker.npz", name, value)
    assert_refused(cli(*SCAN), f"{name} in ranker.npz")


@pytest.mark.parametrize(("model", "command"), [("model-2", SCAN), ("completion-2", COMPLETE)])
def test_scores_that_come_out_nan(cli, model, command):
    import onnx

    copy_of(model)
    graph = onnx.load("mine/graph.onnx", load_external_data=False)
    output = graph.graph.output[0]
    graph.graph.node.append(onnx.helper.make_node("Sub", [output.name, output.name], ["zero"]))
    graph.graph.node.append(onnx.helper.make_node("Div", ["zero", "zero"], ["nan"]))
    output.name = "nan"
    data = write("mine/graph.onnx", graph.SerializeToString()).read_bytes()
    describe(checksums=stored()["checksums"] | {"graph.onnx": crc32(data)})
    assert_refused(cli(*command), "scores come out NaN")


@pytest.mark.parametrize(("model", "command"), [("model-2", SCAN), ("completion-2", COMPLETE)])
def test_another_encoding(cli, model, command):
    copy_of(model)
    describe(encoding=99)
    assert_refused(cli(*command), "it reads encoding 99")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda names: [names[1], names[0], *names[2:]], "out of order"),
        (lambda names: [*names, "phase_of_moon"], "phase_of_moon"),
        (lambda names: names[:-1], "have names"),
        (lambda names: [], "checksums must name"),
    ],
    ids=["reordered", "unknown", "too few", "none"],
)
def test_a_ranker_that_reads_other_inputs(cli, change, message):
    copy_of("model-2")
    describe(ranker_inputs=change(stored()["ranker_inputs"]))
    assert_refused(cli(*SCAN), message)


def test_a_damaged_model_is_not_adapted(cli):
    copy_of("model-2")
    change_weights("ranker.npz", "bias", math.nan)
    assert_refused(cli("train", RELEASED / "corpus-1", "--from", "mine", "--output", "new"), "NaN")


@pytest.mark.parametrize("family", ["python", "javascript"])
def test_the_bundled_folders_are_in_todays_format(family):
    for folder in (bundled(family), bundled(family, completes=True)):
        assert (folder / "model.json").read_text() == read_description(folder).to_json()
    model = Model(bundled(family))
    assert model.description.ranker_inputs == fitted_names(64)


def test_kinds_are_told_apart():
    folders = [RELEASED / "model-1", RELEASED / "completion-2", bundled("python"), bundled("reviewer")]
    assert [kind_of(folder) for folder in folders] == ["detector", "completion", "detector", "reviewer"]
    with pytest.raises(ModelError, match="it is a reviewer, not a completion model"):
        read_description(bundled("reviewer"), completes=True)


def test_calibration_cannot_write_an_offset_that_is_refused():
    description = read_description(bundled("python"))
    moved = description.with_levels(1000, description.thresholds)
    moved.check()
    assert moved.confidence_offset > description.confidence_offset


def test_reading_a_description_imports_nothing_heavy():
    code = f"""\
import sys
from pathlib import Path
from varmisuse.runtime import folder
old = Path({str(RELEASED / "model-2")!r})
folder.kind_of(old)
print("msgspec" in sys.modules)
folder.read_description(old)
print("numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "False"]
