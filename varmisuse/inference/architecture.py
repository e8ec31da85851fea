"""The choices that fix a network's shape."""

from dataclasses import dataclass

from varmisuse.errors import VarmisuseError


@dataclass(frozen=True)
class Architecture:
    """Stored in the model folder, and the `[network]` table of a recipe. docs/training.md explains each field."""

    encoder: str = "layered"
    objective: str = "slots"
    embedding: int = 96
    dynamic: int = 96
    main: int = 128
    # The layered encoder's
    pieces: int = 16_000
    # The paper encoder's
    values: int = 50_000
    static: bool = False
    anonymized: bool = False
    # The slots objective's
    query: int = 384
    match: int = 128
    hidden: int = 64

    def __post_init__(self) -> None:
        for is_wrong, message in (
            (self.encoder not in ("layered", "paper"), f"encoder must be layered or paper, not {self.encoder!r}"),
            (self.objective not in ("slots", "pointer"), f"objective must be slots or pointer, not {self.objective!r}"),
            ((self.static or self.anonymized) and self.encoder != "paper", "static and anonymized need encoder paper"),
            (self.anonymized and self.objective != "pointer", "anonymized needs objective pointer: slots read names"),
        ):
            if is_wrong:
                raise VarmisuseError(message)
