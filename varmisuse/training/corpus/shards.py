"""A corpus on disk: a shard for each source, read through memory maps."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray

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


class About(TypedDict):
    """What `shard.json` says of a shard's source."""

    repo: str
    commit: str
    licence: str
    lines: int
    held_out_lines: int


class StoredUnit(NamedTuple):
    """A unit on its way into a shard. Its strings are already the shard's."""

    unit: Unit
    fingerprint: int
    held_out: bool


def write_shard(folder: Path, stored: Sequence[StoredUnit], strings: Sequence[str], about: About) -> None:
    """Write a shard. It appears whole or not at all."""
    units = [item.unit for item in stored]
    visible_type = units[0].visible.dtype if units else np.dtype(np.bool_)
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    np.save(partial / "index.npy", _index_of(stored))
    np.save(partial / "nodes.npy", _flattened([unit.nodes for unit in units], NODE))
    np.save(partial / "variables.npy", _flattened([unit.variables for unit in units], VARIABLE))
    np.save(partial / "visible.npy", _flattened([unit.visible for unit in units], visible_type))
    (partial / "strings.json").write_text(json.dumps(strings))
    (partial / "shard.json").write_text(json.dumps({"version": CORPUS_VERSION, "encoding": ENCODING_VERSION, **about}))
    partial.rename(folder)


def _index_of(stored: Sequence[StoredUnit]) -> NDArray[np.void]:
    index = np.zeros(len(stored), INDEX)
    index["nodes"] = [len(item.unit.nodes) for item in stored]
    index["variables"] = [len(item.unit.variables) for item in stored]
    index["scopes"] = [len(item.unit.visible) for item in stored]
    index["fingerprint"] = [item.fingerprint for item in stored]
    index["held_out"] = [item.held_out for item in stored]
    sizes = {"node": index["nodes"], "variable": index["variables"], "visible": index["variables"] * index["scopes"]}
    for start, size in sizes.items():
        index[start] = np.cumsum(size) - size
    return index


def _flattened(arrays: Sequence[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    """Join arrays end to end. For records this is many times as fast as `np.concatenate`."""
    return np.frombuffer(b"".join(array.tobytes() for array in arrays), dtype)


class Shard:
    """One source's units."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            fields = json.loads((folder / "shard.json").read_text())
            if (fields["version"], fields["encoding"]) != (CORPUS_VERSION, ENCODING_VERSION):
                raise VarmisuseError(f"{folder} was built by another version of varmisuse; build the corpus again")
            # Release 0.2.0 stored whatever a manifest gave as the licence.
            self.about = msgspec.convert(fields | {"licence": str(fields["licence"] or "")}, About)
            self.index: NDArray[np.void] = np.load(folder / "index.npy")
            self.nodes = self._mapped("nodes.npy")
            self.variables = self._mapped("variables.npy")
            self.visible = self._mapped("visible.npy")
        except (OSError, ValueError, KeyError, TypeError, EOFError, msgspec.ValidationError) as error:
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

    def _mapped(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self.folder / name, mmap_mode="r"))


def shard_folder(corpus: Path, family: str, view: str) -> Path:
    """Return where a corpus keeps its shards for one family of languages and one view."""
    return corpus / (family if view == "functions" else f"{family}-{view}")


def open_shards(corpus: Path, family: str, view: str = "functions") -> list[Shard]:
    """Return a corpus's shards for one family and view, without the empty ones."""
    descriptions = shard_folder(corpus, family, view).glob("[!.]*/shard.json")
    shards = [Shard(path.parent) for path in sorted(descriptions)]
    return [shard for shard in shards if len(shard.index)]


def distinct_units(shards: Sequence[Shard]) -> list[NDArray[np.bool_]]:
    """Choose one of each group of near-duplicates, by shard, and never a held-out one whose twin is trained on."""
    index = np.concatenate([shard.index for shard in shards])
    trained_first = np.argsort(index["held_out"], kind="stable")
    _, first_of_group = np.unique(index["fingerprint"][trained_first], return_index=True)
    chosen = np.zeros(len(index), np.bool_)
    chosen[trained_first[first_of_group]] = True
    shard_ends = np.cumsum([len(shard.index) for shard in shards])
    return np.split(chosen, shard_ends[:-1])


def is_corpus(folder: Path) -> bool:
    """Return whether a folder is a built corpus."""
    return any(any(folder.glob(f"{family}*/*/shard.json")) for family in FAMILIES)
