"""Loading a reviewer, and reviewing files with it. Importing this module imports nothing heavy."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Generator, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from varmisuse.detect.detection import Detection
from varmisuse.detect.reviewer.folder import bundled_folder, read_description
from varmisuse.detect.reviewer.jobs import Job, WindowStore
from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from varmisuse.detect.reviewer.network import Network
    from varmisuse.detect.reviewer.schedule import Rounds

__all__ = ["Job", "Reviewer", "WindowStore", "load_reviewer"]

_EXTRA = ("tokenizers", "safetensors", "huggingface_hub")
_INSTALL = "run `pip install '.[review]'` in a clone of varmisuse"

_loaded: dict[tuple[bytes, Path, Path | None], Network] = {}  # the last one, by its description and its two folders


class Reviewer:
    """A loaded reviewer."""

    def __init__(self, network: Network, threads: int) -> None:
        self.network = network
        self.threads = max(threads, 1)
        code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
        deciding = network.description.to_json() + network.digest.encode() + code
        self.stamp = hashlib.sha256(deciding).hexdigest()  # changes whenever a result may

    def review(
        self, jobs: Iterable[Job], store: WindowStore, on_window: Callable[[int, int], None]
    ) -> Generator[list[Detection], None, None]:
        """Yield the detections that replace each job's, in the jobs' order.

        Jobs are taken only as fast as the threads need windows. `on_window(done, total)` tells of the job whose result
        comes next; its total grows as doubts arise. Close the iterator to stop the threads early.
        """
        from varmisuse.detect.reviewer.schedule import Schedule

        schedule: Schedule[list[Detection]] = Schedule(self.network, self.threads, store)
        return schedule.run(map(self._rounds, jobs), on_window)

    def _rounds(self, job: Job) -> Rounds[list[Detection]]:
        from varmisuse.detect.reviewer.review import review_file

        description = self.network.description
        family = job.parsed.language.family
        if family not in description.calibration:
            raise VarmisuseError(f"this reviewer has no levels for {job.parsed.language.name}")
        return review_file(job, self.network.lexer, description.sizes.window, description.calibration[family])


def load_reviewer(folder: Path | None, base: Path | None, threads: int, on_note: Callable[[str], None]) -> Reviewer:
    """Load the reviewer in `folder`, or the bundled one, over the base in `base`, or from the hub.

    The weights are loaded once for each process. `on_note` hears of a download, and of anything else worth a line.
    """
    _require_extra()
    from varmisuse.detect.reviewer.network import load_network

    folder = folder or bundled_folder()
    key = (read_description(folder).to_json(), folder, base)
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = load_network(folder, base, on_note)
    return Reviewer(_loaded[key], threads)


def _require_extra() -> None:
    for module in _EXTRA:
        if find_spec(module) is None:
            raise VarmisuseError(f"the reviewer needs the `review` extra, and {module} is missing; {_INSTALL}")
    try:
        import safetensors  # noqa: F401
        from tokenizers import CompiledTokenizer  # noqa: F401  (since 1.0)
    except ImportError as error:
        raise VarmisuseError(
            f"the reviewer needs the `review` extra, with tokenizers 1.0 or later; {_INSTALL}"
        ) from error
