"""Choosing the models that a file is checked with."""

from collections.abc import Sequence
from pathlib import Path

from varmisuse.digests import digest_of
from varmisuse.runtime.folder import ModelError, bundled, read_description, read_parts
from varmisuse.scan.outcome import Models
from varmisuse.syntax.languages import FAMILIES


def choose_models(folders: Sequence[Path]) -> Models:
    """Return the user's models, checked now, and the bundled ones for the rest."""
    detectors = {family: bundled(family) for family in FAMILIES}
    for folder in folders:
        description = read_description(folder, completes=False)
        read_parts(folder, description)
        if description.language not in FAMILIES:
            raise ModelError(folder, f"it is for an unknown language, {description.language!r}")
        detectors[description.language] = folder.absolute()
    return Models(tuple(detectors.items()))


def detectors_stamp(models: Models) -> str:
    """Return a digest that changes with any of the detectors. A description holds the checksums of the rest."""
    descriptions = [read_description(folder).to_json() for _, folder in models.detectors]
    return digest_of("".join(descriptions).encode())
