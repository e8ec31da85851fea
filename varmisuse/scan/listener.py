"""How a scan tells its caller what is going on."""


class Listener:
    """Hears nothing. The command and the editor server have their own."""

    def progress(self, stage: str, done: float, total: float) -> None:
        """Take note of how far a stage has come."""

    def note(self, line: str) -> None:
        """Take a line that a person should see, such as that a download has begun."""
