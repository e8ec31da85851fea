"""A narrow network teaches the wide one that was made from it."""

from pathlib import Path

import numpy as np
import torch
from helpers import STDLIB

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.model import Model
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.syntax.tree.units import Use
from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.detector.job import load_detector
from varmisuse.training.detector.teacher import TEACHER_SHARE, Teacher, narrowed
from varmisuse.training.hardware import Hardware

NARROW = Path(__file__).parent / "released" / "model-2"
PARSED = parse((STDLIB / "sched.py").read_text(), language_of("a.py"))


def test_a_narrowed_unit_is_the_narrow_one():
    wide_by_span = {unit.span: unit for unit in wide_units(PARSED)}
    assert len(PARSED.units) > 5
    for unit in PARSED.units:
        made = narrowed(wide_by_span[unit.span])
        for field in ("name", "variable", "use"):
            assert made.nodes[field].tolist() == unit.nodes[field].tolist()
        reads = unit.nodes["use"] == Use.READ
        assert made.visible[made.nodes["scope"][reads]].tolist() == unit.visible[unit.nodes["scope"][reads]].tolist()


def test_only_reads_of_locals_are_taught():
    model = Model(NARROW)
    words = model.vocabulary.lookup(PARSED.strings)
    units = wide_units(PARSED)
    batch = Batch(units, words)
    hardware = Hardware(torch.device("cpu"), bfloat16=False, rank=0, processes=1)
    shares = Teacher(load_detector(NARROW), hardware).shares(batch, units)

    np.testing.assert_allclose(np.bincount(batch.slot, shares), 1, atol=1e-5)
    is_local_read = (batch.full_use[batch.slots] == Use.READ) & batch.is_local[batch.variable[batch.slots]]
    of_written = shares[batch.written]
    assert (of_written[~is_local_read] == 1).all()
    assert (shares[~batch.is_local[batch.candidate] & ~batch.written] == 0).all()

    narrow = model.score(Batch([narrowed(unit) for unit in units], words))
    believed = np.exp(narrow.log_probability[narrow.written])
    taught = of_written[np.isin(batch.slots, narrow.batch.slots)]
    np.testing.assert_allclose(taught, 1 - TEACHER_SHARE + TEACHER_SHARE * believed, atol=1e-4)
