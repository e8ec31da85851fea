"""The ranker and the thresholds, which are made after the network is trained."""

import numpy as np
import pytest

from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.ranker.names import input_names
from varmisuse.detect.suspects import Suspects
from varmisuse.training.detector.thresholds import WarningCurve
from varmisuse.training.ranker import fit
from varmisuse.training.ranker.samples import Sample


def sample(name, evidence, is_fix, lines=0):
    """Each suspect is alone in its unit, so none has a rival."""
    count = len(evidence)
    zeros = np.zeros(count, np.int64)
    suspects = Suspects(np.arange(count), zeros, zeros, zeros + 1, evidence[:, 0], evidence)
    return Sample(name, suspects, is_fix, lines)


@pytest.fixture
def short_training(monkeypatch):
    monkeypatch.setattr(fit, "ROUNDS", 2)
    monkeypatch.setattr(fit, "STEPS", 40)


def test_the_ranker_learns_what_marks_a_fix_and_is_scored_out_of_fold(short_training):
    random = np.random.default_rng(0)
    is_fix = np.arange(200) < 20
    samples = []
    for number in range(20):
        evidence = random.normal(size=(200, len(input_names(1)))).astype(np.float32)
        evidence[is_fix, 2] += 8
        samples.append(sample(f"repo{number}", evidence, is_fix))
    arrays, logits = fit.train_ranker(samples, hidden_size=1)
    assert np.mean([is_fix[np.argsort(-own)[:20]] for own in logits]) > 0.85
    of_ensemble = Ranker(arrays)(samples[0].suspects.evidence)
    assert np.corrcoef(of_ensemble, logits[0])[0, 1] > 0.9
    assert not np.allclose(of_ensemble, logits[0], atol=0.01)


@pytest.mark.parametrize("lines", [1_000_000, 40_000], ids=["measured", "extrapolated"])
def test_thresholds_give_the_wanted_rate(lines):
    # One suspect in 100 lines, with a tail such that e^-t of them pass t.
    count = lines // 100
    logits = -np.log((np.arange(count, dtype=np.float32) + 0.5) / count)
    curve = WarningCurve([sample("a", logits[:, None], np.zeros(count, bool), lines)], [logits])
    assert curve.logit(5) == pytest.approx(np.log(1000 / 5), abs=0.15)
