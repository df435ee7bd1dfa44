"""The one error type that reaches a person."""


class Refusal(Exception):
    """Something that cannot be done: the cause, and the way out."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}\n{advice}" if advice else cause)
        self.cause = cause
        self.advice = advice
