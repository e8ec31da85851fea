"""Measuring a model folder, through the same runtime as a scan. Nothing here needs torch."""
