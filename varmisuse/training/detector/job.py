"""Training a detector."""

from pathlib import Path

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.detector import DetectorDescription, DetectorSettings
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.levels import LEVELS
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.tree.units import ENCODING_VERSION
from varmisuse.training.card import has_improved, results_text
from varmisuse.training.checkpoint import Progress
from varmisuse.training.detector.calibration import calibrate
from varmisuse.training.detector.examples import pointer_example, slots_example
from varmisuse.training.detector.network import Detector
from varmisuse.training.detector.teacher import Teacher
from varmisuse.training.export import load_weights, network_parts, write_model
from varmisuse.training.unit_job import UnitJob

_PACKED_LENGTH = 200  # the layered encoder packs units of up to so many nodes together without padding


def load_detector(folder: Path) -> Detector:
    """Rebuild the torch module of a model that a scan accepts."""
    model = Model.load(folder)
    network = Detector(model.description.settings, model.vocabulary)
    load_weights(network, model)
    return network


def uncalibrated(language: str, settings: DetectorSettings) -> DetectorDescription:
    """Describe a detector that has no ranker, and whose levels are yet to be set."""
    thresholds = dict.fromkeys(LEVELS, 0.5)
    return DetectorDescription(language=language, encoding=ENCODING_VERSION, settings=settings, thresholds=thresholds)


class DetectorJob(UnitJob[DetectorSettings]):
    """After the loop come the ranker, if the recipe names fixes, and the thresholds."""

    settings_type = DetectorSettings
    unit_noun = "functions"
    fewest_units = 50
    teacher: Teacher | None = None  # of a network that is being widened

    @property
    def command(self) -> str:
        return "scan"

    @property
    def mixed_length(self) -> int:
        return _PACKED_LENGTH if self.settings.encoder == "layered" else 0

    @property
    def _widens(self) -> bool:
        """Return whether the recipe asks for wide slots, which a model that is adapted may not have yet."""
        asked = self.run.plan.recipe.network
        return isinstance(asked, DetectorSettings) and asked.is_wide

    def bundled(self, language: str) -> Path:
        return layout.bundled(language)

    def view(self, settings: DetectorSettings) -> str:
        return "names" if self._widens else settings.view

    def knows_values(self, settings: DetectorSettings) -> bool:
        return settings.encoder == "paper"

    def new_network(self, settings: DetectorSettings, vocabulary: Vocabulary) -> Detector:
        return Detector(settings, vocabulary)

    def adaptable(self, base: Path) -> Detector:
        network = load_detector(base)
        if self._widens and not network.settings.is_wide:
            return self._widened(network)
        keeps_ranker = Model.load(base).ranker is not None and not self.run.fixes
        if keeps_ranker:
            # The ranker reads the hidden vector, whose units must keep their meaning.
            network.objective.requires_grad_(False)
        return network

    def _widened(self, narrow: Detector) -> Detector:
        asked = self.run.plan.recipe.network
        assert isinstance(asked, DetectorSettings)
        wide = narrow.widened(asked)
        # The pieces were learned from more code. With them free, a second pass learns functions by heart.
        wide.get_parameter("encoder.piece_table").requires_grad_(False)
        self.teacher = Teacher(narrow, self.run.hardware)
        return wide

    def example(self, batch: Index, random: np.random.Generator) -> Inputs:
        if self.settings.objective == "slots":
            is_held_out = self.data.is_held_out[batch[0]]
            return slots_example(self.data, batch, self.settings, None if is_held_out else self.teacher)
        return pointer_example(self.data, batch, self.settings, random)

    def finish(self, folder: Path, progress: Progress) -> str:
        self.run.tell("Setting thresholds on held-out code.")
        description = uncalibrated(self.language, self.settings)
        inherited = {}
        base = self.base
        if base and layout.read_as(base, DetectorDescription).settings != self.settings:
            base = None  # it was widened, so its ranker and its figures say nothing of this network
        if base:
            description = layout.read_as(base, DetectorDescription)
            inherited = layout.read_parts(base, description)
        write_model(folder, description, inherited | network_parts(self.network))

        calibration = calibrate(folder, self.shards, self.run.fixes, self.run.plan.repos, base)
        notes = [calibration.note]
        worse = calibration.worse()
        if worse and has_improved(progress):
            notes.append(f"Worse than before: {'; '.join(worse)}.")
        results = results_text(progress, calibration.before if base else None, calibration.after, notes)
        card = self.card(self.settings.objective, "A finding is a guess from one function's code.")
        card.write(folder, progress, results)
        return results
