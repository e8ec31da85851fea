"""A position as users know it."""

from typing import NamedTuple


class Place(NamedTuple):
    """Lines and columns count from 1, in characters. In a notebook they count within the cell, also from 1."""

    line: int
    column: int
    cell: int | None = None
