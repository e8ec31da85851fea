"""The choices that fix a network's shape."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """Stored in the model folder, and the `[network]` table of a recipe."""

    encoder: str = "layered"
    objective: str = "slots"
    embedding: int = 96
    dynamic: int = 96
    main: int = 128
    pieces: int = 16_000  # the most that the vocabulary holds
    query: int = 384
    match: int = 128
    hidden: int = 64
