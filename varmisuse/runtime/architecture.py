"""The choices that fix a network's shape."""

from dataclasses import dataclass

from varmisuse.errors import VarmisuseError

_CHOICES = {
    "encoder": ("layered", "paper"),
    "objective": ("slots", "pointer", "copy", "next-value"),
    "input": ("prefix", "tree"),
    "memory": ("none", "attention", "pointer"),
    "pointer_loss": ("vocabulary", "pointer", "minimum", "random"),
}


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
    # The slots and copy objectives'
    query: int = 384
    match: int = 128
    hidden: int = 64
    # The next-value objective's
    input: str = "prefix"
    memory: str = "pointer"
    pointer_loss: str = "vocabulary"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise VarmisuseError(f"{name.replace('_', '-')} must be {' or '.join(choices)}, not {value!r}")
        is_paper = self.encoder == "paper"
        for is_wrong, message in (
            ((self.static or self.anonymized) and not is_paper, "static and anonymized need encoder paper"),
            (self.anonymized and self.objective == "slots", "anonymized needs objective pointer: slots read names"),
            (self.objective == "next-value" and not is_paper, "objective next-value needs encoder paper"),
            (self.objective == "copy" and is_paper, "objective copy needs encoder layered"),
            (self.input == "tree" and self.objective != "next-value", "input tree needs objective next-value"),
        ):
            if is_wrong:
                raise VarmisuseError(message)

    @property
    def completes(self) -> bool:
        """Return whether the network suggests names, as opposed to finding bugs."""
        return self.objective in ("copy", "next-value")

    @property
    def view(self) -> str:
        """Return which of `syntax.views` the network reads."""
        return self.input if self.completes else "functions"
