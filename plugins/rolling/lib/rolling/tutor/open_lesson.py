"""A lesson on the stack, and what hooks are told of it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rolling.exercises.assignment import Assignment
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Proof
from rolling.exercises.running import checks
from rolling.git.refs import HEADS
from rolling.languages import running
from rolling.learner import hook_state
from rolling.maps.model import Hints, Lesson, Map, Mode
from rolling.records import Record
from rolling.tickets.model import Ticket

_REMINDER_BYTES = 1024
_LONGEST = 400  # a longer list of tests is no command for a person to type
HINTS = {
    Hints.ON_REQUEST: "Give hints when asked, and not before.",
    Hints.OFFER: "Offer a hint when the learner seems stuck.",
}


@dataclass
class OpenLesson(Record):
    """It holds enough to be put away even if the map breaks."""

    slug: str
    title: str
    mode: Mode = field(metadata={"read": Mode})
    hints: Hints = field(metadata={"read": Hints})
    paused: bool = False
    detour_of: str | None = None  # the lesson to go back to
    work: Exercise | Ticket | None = None  # stored as `exercise` or as `ticket`
    verified: str = ""  # the tree on which the checks last ran
    passed: bool | None = None
    passed_over: list[str] = field(
        default_factory=list
    )  # exercises that were exchanged for another
    checks: list[str] = field(default_factory=list)  # the lesson's own, as they are typed
    assisted: bool = False  # the learner has had the tutor write the change
    unaided: str = ""  # the last tree that passed before any help

    @classmethod
    def of(cls, lesson: Lesson, map_: Map, detour_of: str | None = None) -> OpenLesson:
        own = [checks.line_of(map_, call) for call in lesson.check]
        return cls(
            lesson.slug, lesson.title, lesson.mode, map_.hints, detour_of=detour_of, checks=own
        )

    @classmethod
    def load(cls, data: dict[str, Any]) -> OpenLesson:
        exercise, ticket = data.get("exercise"), data.get("ticket")
        work = Exercise.load(exercise) if exercise else Ticket.load(ticket) if ticket else None
        return replace(super().load(data), work=work)

    def dump(self) -> dict[str, Any]:
        data = super().dump()
        work = data.pop("work")
        return {**data, "exercise": self.exercise and work, "ticket": self.ticket and work}

    @property
    def exercise(self) -> Exercise | None:
        return self.work if isinstance(self.work, Exercise) else None

    @property
    def ticket(self) -> Ticket | None:
        return self.work if isinstance(self.work, Ticket) else None

    @property
    def assignment(self) -> Assignment | None:
        """The work under way, on an exercise's branch or on the learner's own."""
        return self.work.assignment if self.work else None

    @property
    def proof(self) -> Proof | None:
        """Return the proof of the exercise under way, if there is one and it is no draft."""
        return self.exercise.proof if self.exercise else None

    @property
    def progress(self) -> str:
        if self.exercise and self.exercise.drafting:
            return "an exercise is being drafted"
        stage = "exercise under way" if self.exercise else "no exercise begun"
        stage = "ticket under way" if self.ticket else stage
        if self.passed is None:
            unrun = self.proof and self.proof.checks
            return f"{stage}; checks not run yet" if unrun else stage
        return f"{stage}; checks {'passed' if self.passed else 'did not pass'} when last run"

    def for_hooks(self, root: Path) -> dict[str, Any]:
        """What `hook_state` reads."""
        return {
            "format": hook_state.FORMAT,
            "lesson": self.slug,
            "title": self.title,
            "paused": self.paused,
            "card": self._reminder(root),
            "root": str(root),
            "task": self._task_for_hooks(),
        }

    def _task_for_hooks(self) -> dict[str, Any] | None:
        assignment = self.assignment
        if not assignment:
            return None
        commands = {key: command.shell for key, command in assignment.commands.items()}
        return {
            "id": assignment.id,
            "mode": assignment.mode,
            "branch": assignment.branch,
            "base": assignment.base,
            "scope": assignment.scope,
            "checks": list(commands.values()),
            "commands": {**assignment.operations, **commands},
            "ticket": bool(self.ticket),
            "assisted": self.assisted,
            "scaffold": self.proof.scaffold if self.proof else [],
            "held": self.proof.held_files if self.proof else [],
            **_branch_for_hooks(self.exercise),
        }

    def _reminder(self, root: Path) -> str:
        """The title comes last, so that it is the first thing to be cut."""
        mode = self.exercise.mode if self.exercise else self.mode
        commands = self.checks
        if self.exercise:
            commands = visible_checks(root, self.proof) if self.proof else []
        lines = [
            "Rolling Start: you are the tutor. Only the toolkit's output shows a pass.",
            "If the rolling:lesson skill is not in your context, load it before you answer.",
            f"Lesson: {self.slug}. Mode: {mode}. Progress: {self.progress}. {HINTS[self.hints]}",
            *[f"Checks: {_cut('; '.join(commands), 300)}."] * bool(commands),
            f"About: {self.title}",
        ]
        return _cut("\n".join(lines), _REMINDER_BYTES)


def visible_checks(root: Path, proof: Proof) -> list[str]:
    """Return the commands that a learner can be given. A held test's path stays hidden."""
    checks = proof.checks
    known = [check for check in checks if proof.shown or not check.held]
    lines = []
    for check in known:
        line = running.as_typed(root, check.command, check.words)
        lines.append(line if len(line) <= _LONGEST else check.shell)
    for check in checks:
        if check.shell not in {each.shell for each in known}:
            line = running.as_typed(root, check.command, ["TESTS"] if check.words else [])
            lines.append(line.replace("TESTS", "<tests>"))
    return list(dict.fromkeys(lines))


def _branch_for_hooks(exercise: Exercise | None) -> dict[str, Any]:
    """Return what hooks are told of an exercise's branch. A ticket has no such branch."""
    if not exercise:
        return {"drafting": False, "return_ref": None, "return_commit": "", "fix": None}
    return {
        "drafting": exercise.drafting,
        "return_ref": exercise.home_ref and exercise.home_ref.removeprefix(HEADS),
        "return_commit": exercise.home_commit,
        "fix": exercise.basis.fix,
    }


def _cut(text: str, size: int) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= size else data[: size - 3].decode(errors="ignore") + "..."
