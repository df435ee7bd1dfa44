"""The one error type that reaches a person."""


class Refusal(Exception):
    """A request cannot be carried out. `cause` says why, and `advice` says what to do instead."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}\n{advice}" if advice else cause)
        self.cause = cause
        self.advice = advice
