"""A corpus on disk: a shard for each source, read through memory maps."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import FAMILIES
from varmisuse.syntax.tree.units import ENCODING_VERSION, NODE, VARIABLE, Unit

CORPUS_VERSION = 1
# Where each unit's rows start and how many it has.
INDEX = np.dtype(
    [
        ("node", "<i8"),
        ("nodes", "<i4"),
        ("variable", "<i8"),
        ("variables", "<i4"),
        ("visible", "<i8"),
        ("scopes", "<i4"),
        ("fingerprint", "<u8"),
        ("held_out", "?"),
    ]
)


@dataclass(frozen=True)
class Entry:
    """A unit on its way into a shard. Its strings are already the shard's."""

    unit: Unit
    fingerprint: int
    held_out: bool


def write_shard(folder: Path, entries: Sequence[Entry], strings: Sequence[str], about: dict[str, Any]) -> None:
    """Write a shard. It appears whole or not at all."""
    units = [entry.unit for entry in entries]
    index = np.zeros(len(units), INDEX)
    index["nodes"] = [len(unit.nodes) for unit in units]
    index["variables"] = [len(unit.variables) for unit in units]
    index["scopes"] = [len(unit.visible) for unit in units]
    index["fingerprint"] = [entry.fingerprint for entry in entries]
    index["held_out"] = [entry.held_out for entry in entries]
    sizes = {"node": index["nodes"], "variable": index["variables"], "visible": index["variables"] * index["scopes"]}
    for start, size in sizes.items():
        index[start] = np.cumsum(size) - size
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    np.save(partial / "index.npy", index)
    np.save(partial / "nodes.npy", np.frombuffer(b"".join(unit.nodes.tobytes() for unit in units), NODE))
    np.save(partial / "variables.npy", np.frombuffer(b"".join(unit.variables.tobytes() for unit in units), VARIABLE))
    np.save(partial / "visible.npy", np.frombuffer(b"".join(unit.visible.tobytes() for unit in units), np.bool_))
    (partial / "strings.json").write_text(json.dumps(strings))
    (partial / "shard.json").write_text(json.dumps({"version": CORPUS_VERSION, "encoding": ENCODING_VERSION, **about}))
    partial.rename(folder)


class Shard:
    """One source's units."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.about: dict[str, Any] = json.loads((folder / "shard.json").read_text())
            if (self.about["version"], self.about["encoding"]) != (CORPUS_VERSION, ENCODING_VERSION):
                raise VarmisuseError(f"{folder} was built by another version of varmisuse; build the corpus again")
            self.index: NDArray[np.void] = np.load(folder / "index.npy")
            self.nodes, self.variables, self.visible = (
                np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ("nodes", "variables", "visible")
            )
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise VarmisuseError(f"the shard {folder} is damaged; delete it and build again ({error})") from error

    def strings(self) -> list[str]:
        """Read the table of strings. It is not kept, being the largest part that cannot be mapped."""
        return list(json.loads((self.folder / "strings.json").read_text()))

    def unit(self, number: int | np.integer) -> Unit:
        """Return one unit, as views of the files."""
        node, nodes, variable, variables, visible, scopes, _, _ = self.index[number].item()
        return Unit(
            self.nodes[node : node + nodes],
            self.variables[variable : variable + variables],
            self.visible[visible : visible + scopes * variables].reshape(scopes, variables),
        )


def shard_folder(corpus: Path, family: str, view: str) -> Path:
    """Return where a corpus keeps its shards for one family of languages and one view."""
    return corpus / (family if view == "functions" else f"{family}-{view}")


def open_shards(corpus: Path, family: str, view: str = "functions") -> list[Shard]:
    """Return those shards."""
    shards = (Shard(path.parent) for path in sorted(shard_folder(corpus, family, view).glob("[!.]*/shard.json")))
    return [shard for shard in shards if len(shard.index)]


def distinct_units(shards: Sequence[Shard]) -> list[NDArray[np.bool_]]:
    """Choose one of each group of near-duplicates, by shard, and never a held-out one whose twin is trained on."""
    index = np.concatenate([shard.index for shard in shards])
    order = np.argsort(index["held_out"], kind="stable")
    chosen = np.zeros(len(index), np.bool_)
    chosen[order[np.unique(index["fingerprint"][order], return_index=True)[1]]] = True
    return np.split(chosen, np.cumsum([len(shard.index) for shard in shards])[:-1])


def is_corpus(folder: Path) -> bool:
    """Return whether a folder is a built corpus."""
    return any(any(folder.glob(f"{family}*/*/shard.json")) for family in FAMILIES)
