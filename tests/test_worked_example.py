"""The worked example in docs/architecture.md says what the code computes."""

import re

import numpy as np
from helpers import ROOT

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.feature_names import PAIR_FEATURE_NAMES
from varmisuse.detect.network.features import pair_features
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.runtime.folder import bundled
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.tree.units import Use

PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
SOURCE = re.search(r"## A worked example.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]
PARSED = parse(SOURCE, PYTHON)
SUSPECT_NODE = 20
FEATURES = ("no_reads_before", "previous_in_same_statement", "is_parameter")


def as_table(rows):
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in rows)


def example_batch():
    words = Model.load(bundled("python")).vocabulary.lookup(PARSED.strings)
    return Batch(PARSED.units, words)


def test_the_nodes():
    [unit] = PARSED.units
    rows = []
    for number, node in enumerate(unit.nodes):
        texts = [PARSED.strings[node[field]] for field in ("type", "role", "name")]
        variable = [node["variable"], Use(node["use"]).name.lower()] if node["use"] else ["", ""]
        rows.append([number, *texts, node["parent"], node["end"], *variable])
    assert as_table(rows) in PAGE


def test_the_slots():
    batch = example_batch()
    assert f"`slots` is `{batch.slots.tolist()}`" in PAGE
    assert f"{len(batch.slot)} pairs" in PAGE
    assert f"[{len(PAIR_FEATURE_NAMES)}, {len(batch.slot)}]" in PAGE


def test_the_pairs_of_one_slot():
    batch = example_batch()
    features = dict(zip(PAIR_FEATURE_NAMES, pair_features(batch, is_wide=False), strict=True))
    rows = []
    for pair in np.flatnonzero(batch.slots[batch.slot] == SUSPECT_NODE):
        candidate = batch.candidate[pair]
        name = PARSED.strings[batch.variable_name[candidate]]
        facts = [int(features[feature][pair]) for feature in FEATURES]
        rows.append([pair, f"{candidate}, {name}", int(batch.written[pair]), batch.back[pair], *facts])
    assert as_table(rows) in PAGE


def test_the_detection():
    [detection] = [each for each in detect(PARSED, Model.load(bundled("python"))) if each.level]
    assert detection.offset == PARSED.units[0].offsets[SUSPECT_NODE]
    line, column = PARSED.position(detection.offset)
    assert f"at line {line}, column {column}: `{detection.found}` for `{detection.suggested}`" in PAGE
