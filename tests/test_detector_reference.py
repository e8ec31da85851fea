"""The bundled detectors' features, ranker inputs and scores, against arrays that release 0.2.0 computed.

After a change that is meant to alter them, run this file as a script to store new ones.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from varmisuse.detect.network.feature_names import PAIR_FEATURE_NAMES
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import detect
from varmisuse.detect.ranker.evidence import evidence
from varmisuse.detect.ranker.names import input_names
from varmisuse.detect.suspects import suspect_pairs
from varmisuse.runtime.folder import bundled
from varmisuse.syntax.languages import language_by_name
from varmisuse.syntax.parse import parse

INPUTS = sorted((Path(__file__).parent / "reference" / "detectors").glob("*.txt"))
INPUT_NAMES = input_names(64)
# Processors add up the network's sums in different orders.
TOLERANCE = 2e-3

each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)


@cache
def computed(path):
    language = language_by_name(path.stem)
    model = Model.load(bundled(language.family))
    parsed = parse(path.read_text("utf-8"), language)
    [(_, scores)] = model.score_units(parsed.units, parsed.strings)
    pairs = suspect_pairs(scores)
    ranker_inputs = evidence(scores, pairs, parsed.strings)
    detections = detect(parsed, model)
    return {
        "features": scores.features,
        "logits": scores.logits,
        "suspects": pairs,
        "ranker_inputs": ranker_inputs,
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
    assert differing(PAIR_FEATURE_NAMES, computed(path)["features"], stored(path)["features"]) == []


@each_input
def test_ranker_inputs(path):
    assert differing(INPUT_NAMES, computed(path)["ranker_inputs"].T, stored(path)["ranker_inputs"].T) == []


@each_input
@pytest.mark.parametrize("name", ["logits", "suspects", "ranker_logits", "offsets", "definitions", "confidences"])
def test_scores_and_detections(path, name):
    np.testing.assert_allclose(computed(path)[name], stored(path)[name], rtol=0, atol=TOLERANCE)


def test_zeroing_any_pair_feature_would_be_noticed():
    features = np.hstack([stored(path)["features"] for path in INPUTS])
    assert differing(PAIR_FEATURE_NAMES, np.zeros_like(features), features) == list(PAIR_FEATURE_NAMES)


def test_zeroing_any_ranker_input_would_be_noticed():
    inputs = np.vstack([stored(path)["ranker_inputs"] for path in INPUTS]).T
    assert differing(INPUT_NAMES, np.zeros_like(inputs), inputs) == list(INPUT_NAMES)


def test_the_ranker_heeds_every_input():
    """Zeroing an input on its way into the ranker moves some stored logit, too."""
    unheeded = set(INPUT_NAMES)
    for path in INPUTS:
        ranker = Model.load(bundled(language_by_name(path.stem).family)).ranker
        for column, name in enumerate(INPUT_NAMES):
            inputs = stored(path)["ranker_inputs"].copy()
            inputs[:, column] = 0
            if np.abs(ranker(inputs) - stored(path)["ranker_logits"]).max() > TOLERANCE:
                unheeded.discard(name)
    assert unheeded == set()


def test_names_are_distinct():
    assert len(set(INPUT_NAMES)) == len(INPUT_NAMES)


if __name__ == "__main__":
    for source in INPUTS:
        np.savez_compressed(source.with_suffix(".npz"), **computed(source))
