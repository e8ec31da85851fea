"""Telling by its path that code is not a project's own work, for a scan, a corpus and the benchmark."""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Filter:
    """Regular expressions for paths with `/`, set apart by white space."""

    folders: str = ""  # each matches the whole name of a folder, at any depth
    files: str = ""  # each is searched for in the path
    ignores_case: bool = False

    def covers(self, path: str) -> bool:
        """Return whether a relative path is left out. A folder's path ends with `/`."""
        return self._pattern.search(path) is not None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = self.files.split()
        if self.folders:
            names = "|".join(self.folders.split())
            choices.append(f"(^|/)({names})/")
        return re.compile("|".join(choices), re.IGNORECASE if self.ignores_case else re.NOFLAG)


# A scan leaves out only what it is sure of, since it would miss the bugs there.
TOOLS = Filter(
    folders=r"""
        \.(git|hg|svn|bzr) \.(venv|tox|nox|eggs|direnv|pixi) \.(mypy_|ruff_|pytest_)?cache \.ipynb_checkpoints
        \.(next|nuxt|svelte-kit|turbo|angular) __pycache__ __MACOSX
    """,
    files=r"^\.[#_][^/]*$",  # the locks of Emacs, and the resource forks of macOS
)
INSTALLED = Filter(folders=r"node_modules bower_components jspm_packages \.yarn (site|dist)-packages __pypackages__")
VENDORED = Filter(folders="_?vendor third_party")
GENERATED = Filter(folders="__generated__", files=r"\.bundle\.js$ _pb2(_grpc)?\.py$")
MINIFIED = Filter(files=r"\.min\.m?js$")
DECLARATIONS = Filter(files=r"\.d\.[cm]?ts$")
DISTRIBUTED = Filter(folders="dist")
# People give these names to their own code too.
PERHAPS_BUILT = Filter(folders="_?build coverage htmlcov")
PERHAPS_ENVIRONMENT = Filter(folders="venv")
PERHAPS_MINIFIED = Filter(files=r"-min\.js$")

# A corpus can spare good code more easily than it can hold one library a hundred times.
NOT_FOR_TRAINING = Filter(
    folders=r"""
        \.[^/]+ _*vendor(ed|s)? (third|3rd)[_-]?party _?extern(als?)? node_modules bower_components site-packages
        venv dist build deps compiled _*generated_* _*fixtures?_* __snapshots__ baselines test_?data flow-typed
    """,
    files=r"""
        [.-](min|bundle|d|umd|generated)\.[cm]?[jt]s$ _pb2 (^|/)(jquery|bootstrap|underscore|lodash|d3)[\w.-]*\.js$
    """,
    ignores_case=True,
)

# This is part of the benchmark's definition: a change to it changes every published figure.
NOT_MATURE = Filter(
    folders="_?vendor(ed)? third_?party extern(al)? node_modules dist build libs?/ext fixtures? samples data",
    files=r"\.(min|bundle|d)\.[jt]s$ _pb2 \.(pyw|mts|cts)$",
    ignores_case=True,
)
