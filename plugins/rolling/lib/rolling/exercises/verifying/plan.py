"""The input of `verify`: which checks to run on the learner's work."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.exercises.model import Exercise
from rolling.exercises.proof import Check, Proof
from rolling.git.trees import Files
from rolling.languages.results import Command


@dataclass(frozen=True)
class CheckPlan:
    """How to check the work on an exercise, a ticket or a draft."""

    base: str  # the commit that the work is compared with
    commands: dict[str, Command]
    scope: list[str] = field(default_factory=list)
    also_verify: list[str] = field(default_factory=list)  # keys of `commands`
    # The command lines of the map's destructive operations.
    destructive: list[str] = field(default_factory=list)
    never_run: list[str] | None = None  # the map's `never-run` patterns
    changes_code: bool = True  # if not, the learner only gives an opinion, as in a review
    has_setup: bool = False  # operations were run to prepare for the work

    # Only a proven exercise has the rest. `Proof` explains each.
    checks: list[Check] = field(default_factory=list)
    held: Files = field(default_factory=dict)
    inline: list[str] = field(default_factory=list)
    reference: Files = field(default_factory=dict)
    deciding: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    function: str = ""
    calls: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    shown: bool = False
    without_history: bool = False

    @classmethod
    def of(cls, exercise: Exercise, proof: Proof) -> CheckPlan:
        """Return the plan for a proven exercise."""
        return cls(
            base=exercise.base,
            commands=exercise.commands,
            scope=proof.scope,
            also_verify=proof.also_verify,
            destructive=proof.destructive,
            never_run=proof.never_run,
            changes_code=exercise.activity.changes_code,
            has_setup=bool(exercise.operations),
            checks=proof.checks,
            held=proof.held,
            inline=proof.inline,
            reference=proof.reference,
            deciding=proof.deciding,
            outdated=proof.outdated,
            function=proof.function,
            calls=proof.calls,
            unchecked=proof.strength.unchecked,
            shown=proof.shown,
            without_history=proof.without_history,
        )
