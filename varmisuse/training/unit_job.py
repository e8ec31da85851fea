"""What the training of a detector and of a completion model share: both read units from shards."""

import json
from abc import abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import nn

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.runtime import folder as layout
from varmisuse.runtime.kinds.common import EncoderSettings
from varmisuse.runtime.lanes import Index
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import HASHED_PIECES, Vocabulary
from varmisuse.syntax.languages import FAMILIES
from varmisuse.training.card import Card
from varmisuse.training.corpus.gather import gather
from varmisuse.training.counting import build_vocabulary
from varmisuse.training.data import Dataset
from varmisuse.training.job import Job, Run
from varmisuse.training.kinds import is_bundled
from varmisuse.training.loop import Loss
from varmisuse.training.networks.base import Network

S = TypeVar("S", bound=EncoderSettings)
_HELD_OUT_BATCHES, _HELD_OUT_BATCH_NODES = 20, 8000
_NODES_PER_THREAD = 4000  # of a batch; with less, threads spend their time meeting after each step of an LSTM
_SMALLEST_FOR_BFLOAT16 = 128  # the paper encoder's main LSTM; in smaller steps, converting costs more than it saves


class UnitJob(Job, Generic[S]):
    """A subclass says how its networks are made, and what they should answer."""

    network: Network
    settings_type: type[S]
    unit_noun: str  # what a unit is, in the plural
    fewest_units: int

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        plan, recipe = run.plan, run.plan.recipe
        self.schedule = recipe.training
        language, settings = self._starting_point()
        run.tell("Encoding the sources.")
        self.language, self.shards = gather(
            plan.sources,
            language,
            run.work / "corpus",
            repos=plan.repos,
            jobs=plan.jobs,
            fixes=run.fixes,
            snapshots=recipe.snapshots,
            view=self.view(settings),
        )
        self.base: Path | None = None  # the model that is adapted
        if plan.start:
            self.base = self.bundled(self.language) if is_bundled(plan.start) else Path(plan.start)
            self.network = self.adaptable(self.base)
        else:
            self.network = self.new_network(settings, self._vocabulary(settings))
        assert isinstance(self.network.settings, self.settings_type)
        self.settings: S = self.network.settings
        self.data = Dataset(self.shards, self.network.vocabulary, run.work, self.schedule)
        self._check_amount()
        if self.settings.encoder == "layered":
            run.hardware.limit_threads(self.schedule.batch_nodes // _NODES_PER_THREAD)

    @abstractmethod
    def bundled(self, language: str) -> Path:
        """Return the folder of this kind's bundled model."""

    @abstractmethod
    def view(self, settings: S) -> str:
        """Return which of `syntax.views` a network reads."""

    @abstractmethod
    def knows_values(self, settings: S) -> bool:
        """Return whether a network's vocabulary has whole values."""

    @abstractmethod
    def new_network(self, settings: S, vocabulary: Vocabulary) -> Network:
        """Return a network with random weights."""

    @abstractmethod
    def adaptable(self, base: Path) -> Network:
        """Return a model's network, ready to be trained on."""

    @abstractmethod
    def example(self, batch: Index, random: np.random.Generator) -> Inputs:
        """Return a batch's inputs, with what the loss needs. `target` has a row for each prediction."""

    @property
    def mixed_length(self) -> int:
        """Return the length up to which units are not sorted into batches by length."""
        return 0

    @property
    def epoch_nodes(self) -> int:
        return self.nodes(self.data.training)

    def nodes(self, batch: Index) -> int:
        return int(self.data.lengths[batch].sum())

    def training_batches(self, random: np.random.Generator) -> list[Index]:
        return self.data.epoch(self.data.training, self.schedule.batch_nodes, random, self.mixed_length)

    def held_out_batches(self) -> list[Index]:
        random = np.random.default_rng(0)
        batches = self.data.epoch(self.data.held_out, _HELD_OUT_BATCH_NODES, random, self.mixed_length)
        return batches[:_HELD_OUT_BATCHES]

    def loss(self, network: nn.Module, batch: Index, random: np.random.Generator, *, is_training: bool) -> Loss:
        hardware = self.run.hardware
        is_layered = self.settings.encoder == "layered"
        arrays = self.example(batch, random)
        if is_layered and is_training:
            _hide_pieces(arrays["pieces"], self.schedule.name_dropout, random)
        inputs = {name: torch.tensor(array, device=hardware.device) for name, array in arrays.items()}
        with hardware.autocast(pays=is_layered or self.settings.main >= _SMALLEST_FOR_BFLOAT16):
            outputs = network(inputs)
        return Loss(self.network.loss(inputs, outputs), predictions=len(inputs["target"]))

    def card(self, objective: str, limit: str) -> Card:
        """Return the model's card. `limit` says what an answer is a guess from."""
        parameters = sum(parameter.numel() for parameter in self.network.parameters())
        nodes_by_shard = [int(shard.index["nodes"][~shard.index["held_out"]].sum()) for shard in self.shards]
        held_out = nodes_by_shard.count(0)
        trained = len(self.shards) - held_out
        return Card(
            title=f"A varmisuse model for {self.language}",
            command=self.command,
            network=f"`{self.settings.encoder}` encoder, `{objective}` objective, {parameters:,} parameters",
            start="Adapted from another model" if self.base else "Random weights",
            data=f"{sum(nodes_by_shard):,} nodes from {trained} sources; {held_out} more were held out whole",
            limits=f"{limit} The model knows nothing of types or of other files.\n"
            "`vocabulary.json` holds words from the code that it was first trained on.",
        )

    def _starting_point(self) -> tuple[str | None, S]:
        """Return the language, unless the sources are to decide it, and settings that say how to encode them."""
        start, recipe = self.run.plan.start, self.run.plan.recipe
        language = recipe.language or None
        settings = recipe.network
        if start and is_bundled(start):
            settings = layout.read_description(self.bundled(language or FAMILIES[0])).settings
        elif start:
            own = layout.read_description(Path(start))
            if language not in (None, own.language):
                raise VarmisuseError(f"the model in {start} is for {own.language}, not {language}")
            language, settings = own.language, own.settings
        assert isinstance(settings, self.settings_type)
        return language, settings

    def _vocabulary(self, settings: S) -> Vocabulary:
        """It is stored, so that a resumed run has the same one even if the sources have grown."""
        path = self.run.work / layout.VOCABULARY
        if not path.exists():
            vocabulary = build_vocabulary(self.shards, settings, with_values=self.knows_values(settings))
            with replacing(path) as file:
                file.write(json.dumps(vocabulary.to_json()).encode())
        return Vocabulary(**json.loads(path.read_bytes()))

    def _check_amount(self) -> None:
        training, held_out = len(self.data.training), len(self.data.held_out)
        if training < self.fewest_units or not held_out:
            raise VarmisuseError(
                f"too little {self.language} code: {training} distinct {self.unit_noun} to train on and "
                f"{held_out} to hold out, where {self.fewest_units} and 1, in different files, are the least"
            )
        self.run.tell(f"Training on {training:,} {self.language} {self.unit_noun}, and holding out {held_out:,}.")


def _hide_pieces(pieces: Index, share: float, random: np.random.Generator) -> None:
    """Let some pieces pass for unknown ones, in place, so that the network cannot learn a function by its names."""
    is_hidden = (pieces > 0) & (random.random(pieces.shape) < share)
    shift = random.integers(HASHED_PIECES)
    pieces[is_hidden] = 1 + (pieces[is_hidden] + shift) % HASHED_PIECES
