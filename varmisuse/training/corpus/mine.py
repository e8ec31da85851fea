"""The old home of `Fix`, kept until its users import it from `fixes`."""

from varmisuse.training.corpus.fixes import Fix, read_fixes

__all__ = ["Fix", "read_fixes"]
