"""Training a completion model."""

from pathlib import Path

import numpy as np

from varmisuse.complete.network.model import Completer
from varmisuse.complete.network.sequences import Sequences, SlotChoice
from varmisuse.errors import VarmisuseError
from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.completion import CompletionDescription, CompletionSettings
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.tree.units import ENCODING_VERSION
from varmisuse.training.card import results_text
from varmisuse.training.checkpoint import Progress
from varmisuse.training.completion.copying import CopyNetwork
from varmisuse.training.completion.examples import copy_example, next_value_example
from varmisuse.training.completion.network import CompletionNetwork
from varmisuse.training.completion.next_value import NextValueNetwork
from varmisuse.training.export import load_weights, network_parts, write_model
from varmisuse.training.job import Run
from varmisuse.training.unit_job import UnitJob


def new_completion_network(settings: CompletionSettings, vocabulary: Vocabulary) -> CompletionNetwork:
    """Return a network with random weights."""
    network_class = CopyNetwork if settings.objective == "copy" else NextValueNetwork
    return network_class(settings, vocabulary)


class CompletionJob(UnitJob[CompletionSettings]):
    """Nothing follows the loop but the export."""

    settings_type = CompletionSettings
    unit_noun = "files"
    fewest_units = 5

    def __init__(self, run: Run) -> None:
        if run.fixes or run.plan.recipe.training.paper_filters:
            raise VarmisuseError("fixes and paper-filters are for detectors, and this is a completion model")
        super().__init__(run)

    @property
    def command(self) -> str:
        return "complete" if self.settings.input == "prefix" else "evaluate completion"

    def bundled(self, language: str) -> Path:
        return layout.bundled(language, completes=True)

    def view(self, settings: CompletionSettings) -> str:
        return settings.input

    def knows_values(self, settings: CompletionSettings) -> bool:
        return True

    def new_network(self, settings: CompletionSettings, vocabulary: Vocabulary) -> CompletionNetwork:
        return new_completion_network(settings, vocabulary)

    def adaptable(self, base: Path) -> CompletionNetwork:
        model = Completer.load(base)
        network = new_completion_network(model.description.settings, model.vocabulary)
        load_weights(network, model)
        return network

    def example(self, batch: Index, random: np.random.Generator) -> Inputs:
        slots: SlotChoice = "nodes" if self.settings.input == "tree" else "names"
        sequences = Sequences(self.data.units(batch), self.data.words, self.data.first_words(batch), slots)
        if self.settings.objective == "copy":
            return copy_example(sequences, self.settings, self.network.vocabulary)
        return next_value_example(sequences, self.settings, self.network.vocabulary, random)

    def finish(self, folder: Path, progress: Progress) -> str:
        description = CompletionDescription(language=self.language, encoding=ENCODING_VERSION, settings=self.settings)
        write_model(folder, description, network_parts(self.network))
        results = results_text(progress, before={} if self.base else None, after={}, notes=[])
        card = self.card(self.settings.objective, "A suggestion is a guess from the text before the cursor.")
        card.write(folder, progress, results)
        return results
