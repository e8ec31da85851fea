"""The one exception that users are meant to see."""


class VarmisuseError(Exception):
    """A problem that the user can put right. Its message is one line that names the cause."""
