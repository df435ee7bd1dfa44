"""The checks that a ticket's review did not run, though the project or its map has them."""

from __future__ import annotations

from rolling.exercises.running.judge import Outcome, Role
from rolling.exercises.verifying.plan import CheckPlan
from rolling.languages.checkers import finding
from rolling.languages.codebase import Codebase
from rolling.languages.tracked import TrackedProject


def outcomes(repo: Codebase, plan: CheckPlan, judged: list[Outcome]) -> list[Outcome]:
    """Return an outcome for each check that is not among those `judged`, with the reason."""
    project = TrackedProject(repo.root, repo.kinds, repo.files(repo.head()))
    shells = [plan.commands[key].shell for key in plan.also_verify if key in plan.commands]
    notes = {check.shell: check.sentence("it") for check in finding.unrun(project, shells)}
    lines_run = [outcome.command for outcome in judged]
    for key, command in plan.commands.items():
        is_test = command.runner or "test" in key
        is_judged = any(line.startswith(command.shell) for line in lines_run)
        if not is_test and not is_judged and key not in plan.also_verify:
            notes.setdefault(command.shell, "It is not among the map's `also-verify`.")
    return [Outcome.skipped(Role.ALSO, shell, note) for shell, note in notes.items()]
