"""Words the test commands that are too risky to run, for a draft and for a ticket."""

from rolling.languages.project import Guess

GIVE_ONE = "Give one that is safe with `rolling draft --test COMMAND`."


def not_run(withheld: list[Guess], advice: str) -> list[str]:
    """Say why the project's own test commands are not used, and how to give another."""
    lines = [
        f"`{guess.shell}`, from {guess.origin}, is not run, since {guess.withheld}."
        for guess in withheld
    ]
    if lines:
        lines.append(f"No other is guessed, as it could run the tests on real data. {advice}")
    return lines
