"""The folder in which a run keeps its state, and the move of its result into place."""

import json
import shutil
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.runtime import folder as layout
from varmisuse.training.checkpoint import LATEST

LOGS = "logs"


class Workspace:
    """`OUTPUT.work`, beside the output. Nothing is ever deleted that a run did not write."""

    def __init__(self, output: Path, overwrite: bool) -> None:
        self.output = output.resolve()
        self.overwrite = overwrite
        self.folder = self.output.with_name(f"{self.output.name}.work")
        self._check_output()

    def open(self, identity: object) -> None:
        """Make the folder, unless an interrupted run with the same identity has left it."""
        record = self.folder / "run.json"
        wanted = json.dumps(identity).encode()
        if self.folder.exists() and any(self.folder.glob("[!.]*")):
            if not record.is_file():
                raise VarmisuseError(f"{self.folder} is in the way; move it, or choose another --output")
            if not (self.folder / LATEST).exists():
                shutil.rmtree(self.folder)  # no training is lost, and the sources may have grown since
            elif record.read_bytes() != wanted:
                raise VarmisuseError(
                    f"{self.folder} holds a run with other sources or settings; delete it to start anew"
                )
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(record) as file:
            file.write(wanted)

    def publish(self, model: Path) -> None:
        """Put a finished model in the output's place, and clear the rest away."""
        self._check_output()
        if self.output.exists():
            replaced = self.folder / "replaced"
            shutil.rmtree(replaced, ignore_errors=True)
            self.output.rename(replaced)
        model.rename(self.output)
        shutil.rmtree(self.folder)

    def _check_output(self) -> None:
        if not self.output.exists():
            return
        if self.output.is_dir() and not any(self.output.iterdir()):
            return
        if not _holds_only_a_model(self.output):
            raise VarmisuseError(f"{self.output} exists and holds more than a model; choose another --output")
        if not self.overwrite:
            raise VarmisuseError(f"{self.output} already holds a model; pass --overwrite to replace it")


def _holds_only_a_model(folder: Path) -> bool:
    """Every kind of model lists its files among its checksums."""
    try:
        listed = json.loads((folder / layout.DESCRIPTION).read_bytes())["checksums"]
        own = {layout.DESCRIPTION, layout.CARD, LOGS, *listed}
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return all(path.name in own for path in folder.iterdir())
