"""What makes the bundled detectors fast: eight bits, a first glance, and batches that files share."""

import numpy as np
import pytest
import torch
from helpers import JAVASCRIPT, PYTHON, STDLIB
from msgspec.structs import replace

from varmisuse.detect.network import inputs
from varmisuse.detect.network.batch import Batch, Purpose
from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import Reading, detect, detect_all
from varmisuse.detect.suspects import suspect_pairs
from varmisuse.runtime.folder import WEIGHTS, bundled
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.training.detector.job import load_detector, uncalibrated
from varmisuse.training.detector.network import Detector
from varmisuse.training.export import network_parts, write_model

MODEL = Model.load(bundled("python"))
FTPLIB = parse((STDLIB / "ftplib.py").read_text(), language_of("a.py"))


def scores_of(model, purpose):
    return model.score(Batch(model.units_of(FTPLIB), model.vocabulary.lookup(FTPLIB.strings), purpose=purpose))


def test_eight_bits_change_the_scores_little(tmp_path):
    rounded = load_detector(bundled("python"))
    exact = Detector(replace(rounded.settings, eight_bits=False), rounded.vocabulary)
    exact.load_state_dict(rounded.state_dict())
    write_model(tmp_path, uncalibrated("python", exact.settings), network_parts(exact))
    ours, theirs = (scores_of(model, Purpose.TRAINING) for model in (MODEL, Model(tmp_path)))
    assert 0 < np.abs(ours.log_probability - theirs.log_probability).mean() < 0.1
    assert (bundled("python") / WEIGHTS).stat().st_size < 0.7 * (tmp_path / WEIGHTS).stat().st_size


def test_rounded_weights_come_back_as_they_were_stored(tmp_path):
    network = load_detector(bundled("python"))
    write_model(tmp_path, uncalibrated("python", network.settings), network_parts(network))
    torch.testing.assert_close(load_detector(tmp_path).state_dict(), network.state_dict(), rtol=0, atol=2e-3)


def test_a_small_network_exports_in_eight_bits(tmp_path):
    settings = replace(MODEL.description.settings, embedding=8, dynamic=8, main=8)
    network = Detector(settings, MODEL.vocabulary)
    write_model(tmp_path, uncalibrated("python", settings), network_parts(network))
    scores = scores_of(Model(tmp_path), Purpose.TRAINING)
    arrays = inputs.network_inputs(scores.batch, settings)
    logits, *_ = network({name: torch.tensor(array) for name, array in arrays.items()})
    np.testing.assert_allclose(scores.logits, logits.detach(), atol=0.02)


def test_a_glance_spares_most_pairs_and_keeps_the_strong_suspects(monkeypatch):
    glanced = scores_of(MODEL, Purpose.SCAN)
    monkeypatch.setattr(inputs, "GLANCE_MARGIN", np.inf)
    whole = scores_of(MODEL, Purpose.SCAN)
    assert len(glanced.chosen) < 0.25 * len(glanced.logits)
    assert len(whole.chosen) == len(whole.logits)
    np.testing.assert_allclose(glanced.logits[glanced.chosen], whole.logits[glanced.chosen], atol=1e-4)

    suspects = suspect_pairs(whole)
    strong = suspects[whole.log_odds[suspects] > 3]
    assert len(strong) > 5
    assert np.isin(strong, glanced.chosen).mean() > 0.9
    kept = np.intersect1d(strong, glanced.chosen)
    np.testing.assert_allclose(glanced.hidden_of(kept), whole.hidden[kept], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("a.py", ["", PYTHON, "def f(a, b): return a", FTPLIB.source.decode(), (STDLIB / "sched.py").read_text()]),
        (
            "a.js",
            [
                "",
                JAVASCRIPT,
                "class A { f(a) { this.x = this.y; this.y = a.x + this.y; } }",
                "const f = (a, b) => a.x === a.x;",
                JAVASCRIPT * 40,
            ],
        ),
    ],
    ids=["python", "javascript"],
)
def test_a_files_detections_are_the_same_in_any_company(name, texts):
    language = language_of(name)
    model = Model.load(bundled(language.family))
    files = [parse(text, language) for text in texts]
    together = detect_all([Reading(parsed, model.units_of(parsed)) for parsed in files], model)
    assert together == [detect(parsed, model) for parsed in files]
    assert together[1]
