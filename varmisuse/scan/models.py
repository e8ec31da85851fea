"""Choosing the models that a file is checked with."""

from collections.abc import Sequence
from pathlib import Path

from varmisuse.digests import digest_of
from varmisuse.runtime.folder import (
    DESCRIPTION,
    REVIEWER,
    bundled,
    kind_of,
    read_as,
    read_description,
    read_file,
    read_parts,
)
from varmisuse.scan.outcome import Models
from varmisuse.syntax.languages import FAMILIES


def choose_models(folders: Sequence[Path]) -> Models:
    """Return the user's models, checked now, and the bundled ones for the rest."""
    detectors = {family: bundled(family) for family in FAMILIES}
    reviewer = None
    for folder in folders:
        if kind_of(folder) == REVIEWER:
            reviewer = folder.absolute()
            continue
        description = read_description(folder, completes=False)
        read_parts(folder, description)
        detectors[description.language] = folder.absolute()
    return Models(tuple(detectors.items()), reviewer)


def has_narrow_detector(models: Models) -> bool:
    """Return whether one of the detectors checks only reads of locals, as those of earlier releases do."""
    from varmisuse.runtime.kinds.detector import DetectorDescription

    return not all(read_as(folder, DetectorDescription).settings.is_wide for _, folder in models.detectors)


def detectors_stamp(models: Models) -> str:
    """Return a digest that changes with any of the detectors. A description holds the checksums of the rest."""
    descriptions = [read_file(folder, DESCRIPTION) for _, folder in models.detectors]
    return digest_of(b"".join(descriptions))
