"""The bundled detectors' features, ranker inputs and scores, against stored arrays.

After a change that is meant to alter them, run this file as a script to store new ones.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from varmisuse.detect.network.feature_names import pair_feature_names
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.detect.ranker.evidence import evidence
from varmisuse.detect.ranker.names import input_names
from varmisuse.detect.suspects import suspect_pairs
from varmisuse.runtime.folder import bundled
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse

INPUTS = sorted((Path(__file__).parent / "reference" / "detectors").glob("*.txt"))
# Processors add up the network's sums in different orders.
TOLERANCE = 2e-3

each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)


def model_for(path):
    return Model.load(bundled(language_of(path.stem).family))


def feature_names(path):
    return pair_feature_names(is_wide=model_for(path).description.settings.is_wide)


def ranker_names(path):
    return model_for(path).description.ranker_inputs


@cache
def computed(path):
    language = language_of(path.stem)
    model = model_for(path)
    parsed = parse(path.read_text("utf-8"), language)
    [(_, scores)] = model.score_units(model.units_of(parsed), parsed.strings)
    pairs = suspect_pairs(scores)
    ranker_inputs = evidence(scores, pairs, parsed.strings)
    detections = detect(parsed, model)
    return {
        "features": scores.features,
        "logits": scores.logits,
        "suspects": pairs,
        "ranker_inputs": ranker_inputs[:, model.ranker.columns],
        "ranker_logits": model.ranker(ranker_inputs),
        "offsets": [detection.offset for detection in detections],
        "definitions": [detection.definition for detection in detections],
        "confidences": [detection.confidence for detection in detections],
    }


@cache
def stored(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        return dict(arrays)


def differing(names, rows, expected_rows):
    assert rows.shape == expected_rows.shape
    is_close = np.isclose(rows, expected_rows, rtol=0, atol=TOLERANCE).all(axis=1)
    return [name for name, close in zip(names, is_close, strict=True) if not close]


@each_input
def test_pair_features(path):
    assert differing(feature_names(path), computed(path)["features"], stored(path)["features"]) == []


@each_input
def test_ranker_inputs(path):
    assert differing(ranker_names(path), computed(path)["ranker_inputs"].T, stored(path)["ranker_inputs"].T) == []


@each_input
@pytest.mark.parametrize("name", ["logits", "suspects", "ranker_logits", "offsets", "definitions", "confidences"])
def test_scores_and_detections(path, name):
    np.testing.assert_allclose(computed(path)[name], stored(path)[name], rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize(("array", "names_of"), [("features", feature_names), ("ranker_inputs", ranker_names)])
def test_zeroing_any_input_would_be_noticed(array, names_of):
    unnoticed = {name for path in INPUTS for name in names_of(path)}
    for path in INPUTS:
        rows = stored(path)[array] if array == "features" else stored(path)[array].T
        unnoticed.difference_update(differing(names_of(path), np.zeros_like(rows), rows))
    assert unnoticed == set()


def test_the_ranker_heeds_every_input():
    """Zeroing an input on its way into the ranker moves some stored logit, too."""
    unheeded = {name for path in INPUTS for name in ranker_names(path)}
    for path in INPUTS:
        ranker = model_for(path).ranker
        whole = np.zeros((len(stored(path)["suspects"]), len(input_names(64))), np.float32)
        whole[:, ranker.columns] = stored(path)["ranker_inputs"]
        for column, name in zip(ranker.columns, ranker_names(path), strict=True):
            inputs = whole.copy()
            inputs[:, column] = 0
            if np.abs(ranker(inputs) - stored(path)["ranker_logits"]).max() > TOLERANCE:
                unheeded.discard(name)
    assert unheeded == set()


def test_names_are_distinct():
    assert len(set(input_names(64))) == len(input_names(64))


if __name__ == "__main__":
    for source in INPUTS:
        np.savez_compressed(source.with_suffix(".npz"), **computed(source))
