"""The folder in which a run keeps its state, and the move of its result into place."""

import json
import shutil
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.runtime import folder as layout

_MODEL_FILES = {layout.DESCRIPTION, layout.GRAPH, layout.WEIGHTS, layout.VOCABULARY, layout.RANKER, layout.CARD, "logs"}


class Workspace:
    """`OUTPUT.work`, beside the output. Nothing is ever deleted that a run did not write."""

    def __init__(self, output: Path, overwrite: bool) -> None:
        self.output, self.overwrite = output.resolve(), overwrite
        self.folder = self.output.with_name(f"{self.output.name}.work")
        self._check_output()

    def open(self, identity: object) -> Path:
        """Return the folder, new or as an interrupted run with the same identity left it."""
        record, wanted = self.folder / "run.json", json.dumps(identity).encode()
        if self.folder.exists() and any(self.folder.glob("[!.]*")):
            if not record.is_file():
                raise VarmisuseError(f"{self.folder} is in the way; move it, or choose another --output")
            if not (self.folder / "checkpoint.npz").exists():
                shutil.rmtree(self.folder)  # no training is lost, and the sources may have grown since
            elif record.read_bytes() != wanted:
                raise VarmisuseError(
                    f"{self.folder} holds a run with other sources or settings; delete it to start anew"
                )
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(record) as file:
            file.write(wanted)
        return self.folder

    def publish(self, model: Path) -> None:
        """Put a finished model in the output's place, and clear the rest away."""
        self._check_output()
        if self.output.exists():
            shutil.rmtree(self.folder / "replaced", ignore_errors=True)
            self.output.rename(self.folder / "replaced")
        model.rename(self.output)
        shutil.rmtree(self.folder)

    def _check_output(self) -> None:
        if not self.output.exists():
            return
        names = {path.name for path in self.output.iterdir()} if self.output.is_dir() else None
        if names is None or (names and (layout.DESCRIPTION not in names or names - _MODEL_FILES)):
            raise VarmisuseError(f"{self.output} exists and holds more than a model; choose another --output")
        if names and not self.overwrite:
            raise VarmisuseError(f"{self.output} already holds a model; pass --overwrite to replace it")
