"""Where training code comes from: folders, git URLs and manifests."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from varmisuse.errors import VarmisuseError
from varmisuse.git import git
from varmisuse.training.corpus.manifests import PinnedRepository, read_rows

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
            depth = () if history else ("--depth", "1")
            wanted = [f"{self.commit}:refs/heads/fetched", *set(commits)]
            git(clone, "init", "--quiet", "--bare")
            git(clone, "fetch", "--quiet", *depth, "--", self.url, *wanted)
            git(clone, "symbolic-ref", "HEAD", "refs/heads/fetched")
            yield clone


def pinned_source(row: PinnedRepository, repos: Path | None) -> Source:
    """Return the source that a manifest's row pins. A clone named `owner+name` under `repos` saves the download."""
    folder = _clone_of(row.repo, repos) if repos else None
    url = row.url or f"https://github.com/{row.repo}"
    return Source(row.repo, folder, url, row.commit, row.licence or "")


def resolve(arguments: Iterable[str], repos: Path | None) -> list[Source]:
    """Turn folders, git URLs and manifests into sources with distinct names."""
    sources: list[Source] = []
    for argument in arguments:
        path = Path(argument)
        if _URL.match(argument):
            sources.append(Source(_name_in_url(argument), url=argument, commit="HEAD"))
        elif path.is_dir():
            sources.append(Source(path.resolve().name, path))
        elif path.suffix == ".jsonl":
            sources += [pinned_source(row, repos) for row in read_rows(path, PinnedRepository)]
        else:
            raise VarmisuseError(f"{argument} is not a folder, a git URL or a .jsonl manifest")
    return _with_distinct_names(sources)


def _clone_of(name: str, repos: Path) -> Path:
    folder = repos / name.replace("/", "+")
    inner = folder / "repo"
    if (inner / "HEAD").is_file() or (inner / ".git" / "HEAD").is_file():
        return inner
    if not folder.is_dir():
        raise VarmisuseError(f"no clone of {name} under {repos}")
    return folder


def _name_in_url(url: str) -> str:
    """Return `owner/name`, without any user name or password."""
    parts = re.split(r"[/:]", url.rstrip("/").removesuffix(".git"))
    name = "/".join(parts[-2:])
    return name.rpartition("@")[2]


def _with_distinct_names(sources: Iterable[Source]) -> list[Source]:
    """Drop a source that was given twice, and number one that only shares its name."""
    by_name: dict[str, Source] = {}
    for source in dict.fromkeys(sources):
        name = f"{source.name}-{len(by_name)}" if source.name in by_name else source.name
        by_name[name] = replace(source, name=name)
    return list(by_name.values())
