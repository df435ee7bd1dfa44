"""The commands that the user has agreed to run, each with what it expanded to at the time.

Hooks import this on every shell call, so it imports `rolling.shell` lazily.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FILE = "agreed.json"  # in the clone's state folder
RECORDED = "Any of the suite may be run, to record what it calls. That stays on this machine."
_MOST_PATTERNS_SHOWN = 20


def entry(root: str, shell: str) -> str:
    """Return what is stored for a command: its text, and a digest of any scripts that it runs."""
    from pathlib import Path

    from rolling.shell.expansion import expand

    digest = expand(Path(root), shell).digest()
    return f"{shell}\n{digest}" if digest else shell


def missing(
    root: str, shells: "Iterable[str]", entries: "Iterable[str]", at_home: bool
) -> list[str]:
    """Return the commands that are new, or whose scripts have changed since they were agreed to.

    An exercise's branch may have old versions of the scripts, so away from home only the command's
    text is compared.
    """
    agreed = set(entries)
    unagreed = []
    for shell in dict.fromkeys(shells):
        if shell not in agreed or (at_home and entry(root, shell) not in agreed):
            unagreed.append(shell)
    return unagreed


def described(root: str, shell: str, destructive: "Iterable[str]" = ()) -> list[str]:
    """Return the lines that show a command to the user."""
    from pathlib import Path

    from rolling.shell.expansion import expand

    if shell in destructive:
        return [f"  {shell}  (destructive: never run for you)"]
    lines = [f"  {shell}"]
    for line in expand(Path(root), shell).lines():
        lines.append(f"      {line}")
    return lines


def never_run_sentence(patterns: "list[str] | None") -> str:
    """Return a sentence about the map's `never-run`."""
    if patterns is None:
        return "Tests in folders and files with names such as `e2e` or `integration` are never run."
    if not patterns:
        return "No tests are left out: the map's `never-run` is empty."
    listed = ", ".join(patterns[:_MOST_PATTERNS_SHOWN])
    if len(patterns) > _MOST_PATTERNS_SHOWN:
        listed += f" and {len(patterns) - _MOST_PATTERNS_SHOWN} more"
    return f"These tests are never run (the map's `never-run`): {listed}."
