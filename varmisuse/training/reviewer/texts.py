"""The reviewer's corpus on disk. It reads source text, which the other models' shards do not keep.

Each file is stored with its sites, so that no training step has to parse.
"""

import shutil
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from varmisuse.errors import VarmisuseError

_LISTING = "texts.json"


class Part(IntEnum):
    """The part that a name plays where it stands."""

    UNJUDGED = 0  # a scan never doubts it
    LOCAL = 1  # the read of a function's variable
    OUTER = 2  # any other read
    ATTRIBUTE = 3
    TARGET = 4


SITE = np.dtype(
    [
        ("start", "<i4"),  # in its file, in bytes
        ("stop", "<i4"),
        ("function", "<i4"),  # where the innermost unit around it starts
        ("decoy", "<i4"),  # a site whose name the other models' injection would put here, or -1
        ("part", "u1"),
    ]
)


class TextEntry(msgspec.Struct, frozen=True):
    """What a shard lists about one file."""

    path: str
    size: int  # in bytes
    sites: int
    lines: int
    digest: str  # of its text
    held_out: bool
    repairs: dict[int, str] = {}  # if it has a real bug: the right name for each wrong site


class StoredText(NamedTuple):
    """One file."""

    entry: TextEntry
    source: bytes
    sites: NDArray[np.void]  # SITE

    def name(self, site: int) -> str:
        """Return the name that a site shows."""
        return self.source[self.sites["start"][site] : self.sites["stop"][site]].decode(errors="replace")


class _Listing(msgspec.Struct):
    version: Literal[1]
    files: list[TextEntry]


def text_folder(corpus: Path, group: str) -> Path:
    """Return where a corpus keeps the text shards of one group: a family of languages, or the fixes."""
    return corpus / "text" / group


def has_texts(corpus: Path) -> bool:
    """Return whether a folder is a corpus with text shards."""
    return any(text_folder(corpus, "").glob(f"*/*/{_LISTING}"))


def write_texts(folder: Path, texts: Sequence[StoredText]) -> None:
    """Write a shard. It appears whole or not at all."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    np.save(partial / "source.npy", np.frombuffer(b"".join(text.source for text in texts), np.uint8))
    np.save(partial / "sites.npy", np.frombuffer(b"".join(text.sites.tobytes() for text in texts), SITE))
    (partial / _LISTING).write_bytes(msgspec.json.encode(_Listing(1, [text.entry for text in texts])))
    partial.rename(folder)


class TextShard:
    """One source's files. Its arrays are mapped only while a file is read, since there may be thousands of shards."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.entries = msgspec.json.decode((folder / _LISTING).read_bytes(), type=_Listing).files
            self._source_ends = np.cumsum([entry.size for entry in self.entries])
            self._site_ends = np.cumsum([entry.sites for entry in self.entries])
            if self.entries:
                self.text(len(self.entries) - 1)
        except (OSError, ValueError, EOFError, msgspec.MsgspecError) as error:
            raise VarmisuseError(f"the shard {folder} is damaged; delete it and build again ({error})") from error

    def text(self, number: int) -> StoredText:
        """Read one file."""
        entry = self.entries[number]
        source_end, site_end = self._source_ends[number], self._site_ends[number]
        source = np.load(self.folder / "source.npy", mmap_mode="r")[source_end - entry.size : source_end]
        sites = np.load(self.folder / "sites.npy", mmap_mode="r")[site_end - entry.sites : site_end]
        return StoredText(entry, source.tobytes(), np.array(sites))


def open_texts(corpus: Path, group: str) -> list[TextShard]:
    """Return a corpus's text shards of one group, without the empty ones."""
    listings = text_folder(corpus, group).glob(f"[!.]*/{_LISTING}")
    shards = [TextShard(path.parent) for path in sorted(listings)]
    return [shard for shard in shards if shard.entries]
