"""The old name, kept until tests/test_training.py stops importing it."""

from varmisuse.training.ranker.samples import Sample

Suspects = Sample
