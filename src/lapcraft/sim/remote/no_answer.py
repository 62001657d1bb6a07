"""The one way in which asking a service fails."""


class NoAnswer(Exception):
    """The message says why, and never holds the key."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """Of the reply, if one came."""
