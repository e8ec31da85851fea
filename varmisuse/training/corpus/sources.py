"""Where training code comes from: folders, git URLs and manifests."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from varmisuse.errors import VarmisuseError
from varmisuse.git import git
from varmisuse.syntax.languages import language_by_name
from varmisuse.syntax.source import decode, is_machine_made, is_source
from varmisuse.syntax.table import Language
from varmisuse.training.corpus.objects import blob_reader

LARGEST_FILE = 400_000
_NOT_OWN_CODE = re.compile(
    r"(^|/)(\.[^/]+|_*vendor(ed|s)?|(third|3rd)[_-]?party|_?extern(als?)?|node_modules|bower_components|site-packages"
    r"|venv|dist|build|deps|compiled|_*generated_*|_*fixtures?_*|__snapshots__|baselines|test_?data|flow-typed)/"
    r"|[.-](min|bundle|d|umd|generated)\.[cm]?[jt]s$|_pb2|(^|/)(jquery|bootstrap|underscore|lodash|d3)[\w.-]*\.js$",
    re.IGNORECASE,
)
_URL = re.compile(r"\w[\w+]*://|[\w.-]+@[\w.-]+:")


@dataclass(frozen=True)
class Source:
    """One repository or folder."""

    name: str
    folder: Path | None = None  # read as it is on disk, unless there is a commit
    url: str = ""
    commit: str = ""
    licence: str = ""

    @contextmanager
    def fetched(self, commits: Iterable[str] = (), *, history: bool = False) -> Iterator[Path]:
        """Yield the folder. Where there is none, download its commit, and any others, into a temporary one."""
        if self.folder:
            yield self.folder
            return
        with TemporaryDirectory(prefix="varmisuse-") as temporary:
            clone = Path(temporary)
            git(clone, "init", "--quiet", "--bare")
            depth = () if history else ("--depth", "1")
            others = [checked_commit(commit) for commit in set(commits)]
            git(clone, "fetch", "--quiet", *depth, "--", self.url, f"{self.commit}:refs/heads/fetched", *others)
            git(clone, "symbolic-ref", "HEAD", "refs/heads/fetched")
            yield clone


def checked_commit(commit: object) -> str:
    """Refuse anything but a hash, which git cannot mistake for an option."""
    if not isinstance(commit, str) or not re.fullmatch(r"[0-9a-f]{7,64}", commit):
        raise VarmisuseError(f"not a commit hash: {commit!r}")
    return commit


def read_rows(path: Path, *required: str) -> list[dict[str, Any]]:
    """Read a file of JSON objects, one to a line."""
    try:
        rows = [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    except (OSError, ValueError) as error:
        raise VarmisuseError(f"cannot read {path}: {error}") from error
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or not row.keys() >= set(required):
            raise VarmisuseError(f"{path}: row {number} must be an object with {', '.join(required)}")
    return rows


def from_row(row: dict[str, Any], repos: Path | None) -> Source:
    """Return the source that a manifest's row pins. A clone named `owner+name` under `repos` saves the download."""
    name, commit = str(row["repo"]), checked_commit(row["commit"])
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)*", name):
        raise VarmisuseError(f"not a repository's name: {name!r}")
    folder = None
    if repos:
        folder = repos / name.replace("/", "+")
        if any((folder / "repo" / head).is_file() for head in ("HEAD", ".git/HEAD")):
            folder /= "repo"
        if not folder.is_dir():
            raise VarmisuseError(f"no clone of {name} under {repos}")
    return Source(name, folder, row.get("url", f"https://github.com/{name}"), commit, row.get("licence", ""))


def resolve(arguments: Iterable[str], repos: Path | None) -> list[Source]:
    """Turn folders, git URLs and manifests into sources with distinct names."""
    sources: list[Source] = []
    for argument in arguments:
        path = Path(argument)
        if _URL.match(argument):
            name = "/".join(re.split(r"[/:]", argument.rstrip("/").removesuffix(".git"))[-2:]).rpartition("@")[2]
            sources.append(Source(name, url=argument, commit="HEAD"))
        elif path.is_dir():
            sources.append(Source(path.resolve().name, path))
        elif path.suffix == ".jsonl":
            sources += [from_row(row, repos) for row in read_rows(path, "repo", "commit")]
        else:
            raise VarmisuseError(f"{argument} is not a folder, a git URL or a .jsonl manifest")
    named: dict[str, Source] = {}
    for source in dict.fromkeys(sources):
        name = f"{source.name}-{len(named)}" if source.name in named else source.name
        named[name] = Source(name, source.folder, source.url, source.commit, source.licence)
    return list(named.values())


def own_language(path: str, family: str | None) -> Language | None:
    """Return a file's language, if it is of the family (or any) and the path does not mark it as vendored or built."""
    language = language_by_name(path)
    return language if language and family in (None, language.family) and not _NOT_OWN_CODE.search(path) else None


def own_files(
    source: Source, folder: Path, family: str, snapshots: int = 1, wanted: Callable[[str], bool] = lambda path: True
) -> Iterator[tuple[str, str, Language]]:
    """Yield the path, text and language of code that people wrote, in a fixed pseudo-random order.

    Further `snapshots` are spread evenly over the commit's history, and come after it.
    """

    def is_wanted(path: str) -> bool:
        return own_language(path, family) is not None and wanted(path)

    commits = [source.commit]
    if source.commit and snapshots > 1:
        history = git(folder, "rev-list", "--first-parent", source.commit).decode().split()
        commits = [history[len(history) * snapshot // snapshots] for snapshot in range(snapshots)]
    for path, data in committed_files(folder, commits, is_wanted) if source.commit else _on_disk(folder, is_wanted):
        language = language_by_name(path)
        if language and 0 < len(data) <= LARGEST_FILE and is_source(data):
            try:
                text = decode(data, language)
            except VarmisuseError:
                continue
            if len(text) < 150 * (text.count("\n") + 1) and not is_machine_made(text):
                yield path, text, language


def _shuffled(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: hashlib.sha256(os.fsencode(path)).digest())


def committed_files(clone: Path, commits: list[str], wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Yield each version of each wanted file, commit by commit, in a fixed pseudo-random order."""
    seen = set()
    with blob_reader(clone) as read:
        for commit in commits:
            entries = (entry.partition("\t") for entry in os.fsdecode(git(clone, "ls-tree", "-rz", commit)).split("\0"))
            blobs = {path: about.split()[2] for about, _, path in entries if about.startswith("100")}
            for path in filter(wanted, _shuffled(blobs)):
                if (path, blobs[path]) not in seen:
                    seen.add((path, blobs[path]))
                    yield path, read(blobs[path])


def _on_disk(folder: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    paths = []
    for root, folders, names in os.walk(folder):
        inside = Path(root).relative_to(folder)
        folders[:] = [name for name in folders if not _NOT_OWN_CODE.search(f"{name}/")]
        paths += [(inside / name).as_posix() for name in names]
    for path in filter(wanted, _shuffled(paths)):
        if (folder / path).is_file():
            yield path, (folder / path).read_bytes()
