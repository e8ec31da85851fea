"""Finding the base model: in a folder that the user names, in the hub's cache, or on the hub."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from varmisuse.detect.reviewer.folder import Base, BaseFile
from varmisuse.errors import VarmisuseError

_MAIN_BRANCH = "main"  # some mirrors serve nothing else


def check_sizes(base: Base, folder: Path) -> None:
    """Refuse a folder that plainly does not hold the base, without reading it."""
    for name, expected in base.files.items():
        try:
            size = (folder / name).stat().st_size
        except OSError as error:
            raise _wrong_folder(base, folder, f"{name}: {error.strerror}") from error
        if size != expected.size:
            raise _wrong_folder(base, folder, f"{name} has {size:,} bytes, not {expected.size:,}")


def locate_base(base: Base, folder: Path | None, on_note: Callable[[str], None]) -> dict[str, Path]:
    """Return the path of each of the base's files, by name, having checked its content."""
    if folder is None:
        return {name: _from_hub(base, name, on_note) for name in base.files}
    check_sizes(base, folder)
    for name, expected in base.files.items():
        if not _is_intact(folder / name, expected):
            raise _wrong_folder(base, folder, f"{name} has the wrong checksum")
    return {name: folder / name for name in base.files}


def _wrong_folder(base: Base, folder: Path, reason: str) -> VarmisuseError:
    return VarmisuseError(f"{folder} does not hold the reviewer's base, {base.name} at {base.commit[:10]}: {reason}")


def _is_intact(path: Path, expected: BaseFile) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == expected.sha256
    except OSError as error:
        raise VarmisuseError(f"cannot read the reviewer's base, {path}: {error.strerror}") from error


def _from_hub(base: Base, name: str, on_note: Callable[[str], None]) -> Path:
    """Return a file from the hub's cache. Download it if it is not there, or is damaged."""
    from huggingface_hub import try_to_load_from_cache

    expected = base.files[name]
    has_damaged_copy = False
    for revision in (base.commit, _MAIN_BRANCH):
        with _one_line_errors(base):
            cached = try_to_load_from_cache(base.name, name, revision=revision)
        if not isinstance(cached, str):
            continue
        if _is_intact(Path(cached), expected):
            return Path(cached)
        has_damaged_copy = True
        if revision == base.commit:
            with suppress(OSError):
                Path(cached).unlink()  # the client would keep this link even after a new download

    on_note(f"downloading {name} of {base.name} ({expected.size / 1e6:,.0f} MB), which is needed only once")
    with _one_line_errors(base):
        path = _download(base, name, again=has_damaged_copy)
    if not _is_intact(path, expected):
        raise VarmisuseError(f"the downloaded {name} of {base.name} has the wrong checksum; run again to download anew")
    return path


def _download(base: Base, name: str, *, again: bool) -> Path:
    """Ask for the pinned commit, and for the main branch if the hub answers that it does not have that."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(base.name, name, revision=base.commit, force_download=again))
    except Exception as error:
        if not any(_is_refusal(cause) for cause in _causes(error)):
            raise
    return Path(hf_hub_download(base.name, name, revision=_MAIN_BRANCH, force_download=again))


def _is_refusal(error: BaseException) -> bool:
    from huggingface_hub.errors import FileMetadataError, HfHubHTTPError

    return isinstance(error, HfHubHTTPError | FileMetadataError)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error, then what caused it, and so on."""
    while error:
        yield error
        error = error.__cause__


@contextmanager
def _one_line_errors(base: Base) -> Iterator[None]:
    """Replace the hub client's errors, and its log of each retry, with one line."""
    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:  # the client lets through those of its HTTP and storage libraries
        *_, root = _causes(error)
        reason = str(root).strip().partition("\n")[0][:200].rstrip(".") or type(root).__name__
        advice = "check the network and run again, or name a folder that holds it with --reviewer-base"
        raise VarmisuseError(f"cannot download the reviewer's base, {base.name} ({reason}); {advice}") from error
    finally:
        log.setLevel(level)
