"""Why a file or folder is not checked."""

from typing import Literal, NamedTuple

SkipKind = Literal["generated", "minified", "vendored", "excluded", "ignored", "environment", "unsupported"]
# Source that nobody asked to have left out, so a scan says how much of it there was.
COUNTED_KINDS: tuple[SkipKind, ...] = ("generated", "minified", "vendored")


class Skip(NamedTuple):
    """The cause of leaving something out."""

    kind: SkipKind
    reason: str  # a clause that can follow "not checked: "
    is_folder: bool = False  # it stands for all that a folder holds
    is_named: bool = False  # by the user
