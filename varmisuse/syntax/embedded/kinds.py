"""What a file's name says about its content. Discovery and cached scans import this, so it imports no parser."""

import os
from functools import lru_cache

LARGEST_SOURCE = 5_000_000  # bytes
LARGEST_NOTEBOOK = 200_000_000  # bytes, with its outputs; its code is held to LARGEST_SOURCE

NOTEBOOK_SUFFIX = ".ipynb"
COMPONENT_SUFFIXES = (".vue", ".svelte")
SOURCE_SUFFIXES = (".py", ".pyw", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx")
SUFFIXES = (*SOURCE_SUFFIXES, NOTEBOOK_SUFFIX, *COMPONENT_SUFFIXES)


@lru_cache(100)  # it is asked a dozen times for each file
def suffix_of(path: str) -> str:
    """Return a file's suffix in lower case, with its dot."""
    return os.path.splitext(path)[1].lower()


def is_notebook(path: str) -> bool:
    """Return whether a file is named as a Jupyter notebook."""
    return suffix_of(path) == NOTEBOOK_SUFFIX


def is_component(path: str) -> bool:
    """Return whether a file is named as a Vue or Svelte component."""
    return suffix_of(path) in COMPONENT_SUFFIXES


def has_supported_suffix(path: str) -> bool:
    """Return whether a file is named as one that holds code we read. A script may also show that by its shebang."""
    return suffix_of(path) in SUFFIXES


def size_limit(path: str) -> int:
    """Return the most bytes that a file of this name may have."""
    return LARGEST_NOTEBOOK if is_notebook(path) else LARGEST_SOURCE
