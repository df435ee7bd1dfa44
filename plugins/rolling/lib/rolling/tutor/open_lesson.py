"""A lesson on the stack, and what hooks are told of it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rolling.exercises.model import Exercise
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
    def task(self) -> Exercise | None:
        """The work under way, on an exercise's branch or on the learner's own."""
        return self.ticket.as_exercise() if self.ticket else self.exercise

    @property
    def progress(self) -> str:
        if self.exercise and self.exercise.drafting:
            return "an exercise is being drafted"
        stage = "exercise under way" if self.exercise else "no exercise begun"
        stage = "ticket under way" if self.ticket else stage
        if self.passed is None:
            unrun = self.exercise and self.exercise.proof.checks
            return f"{stage}; checks not run yet" if unrun else stage
        return f"{stage}; checks {'passed' if self.passed else 'did not pass'} when last run"

    def for_hooks(self, root: Path) -> dict[str, Any]:
        """What `hook_state` reads."""
        task, more = self.task, {"ticket": bool(self.ticket), "assisted": self.assisted}
        return {
            "format": hook_state.FORMAT,
            "lesson": self.slug,
            "title": self.title,
            "paused": self.paused,
            "card": self._reminder(root),
            "root": str(root),
            "task": task and {**_for_hooks(task), **more},
        }

    def _reminder(self, root: Path) -> str:
        """The title comes last, so that it is the first thing to be cut."""
        mode = self.exercise.mode if self.exercise else self.mode
        commands = visible_checks(root, self.exercise) if self.exercise else self.checks
        lines = [
            "Rolling Start: you are the tutor. Only the toolkit's output shows a pass.",
            "If the rolling:lesson skill is not in your context, load it before you answer.",
            f"Lesson: {self.slug}. Mode: {mode}. Progress: {self.progress}. {HINTS[self.hints]}",
            *[f"Checks: {_cut('; '.join(commands), 300)}."] * bool(commands),
            f"About: {self.title}",
        ]
        return _cut("\n".join(lines), _REMINDER_BYTES)


def visible_checks(root: Path, exercise: Exercise) -> list[str]:
    """Return the commands that a learner can be given. A held test's path stays hidden."""
    checks = exercise.proof.checks
    known = [check for check in checks if exercise.proof.shown or not check.held]
    lines = []
    for check in known:
        line = running.as_typed(root, check.command, check.words)
        lines.append(line if len(line) <= _LONGEST else check.shell)
    for check in checks:
        if check.shell not in {each.shell for each in known}:
            line = running.as_typed(root, check.command, ["TESTS"] if check.words else [])
            lines.append(line.replace("TESTS", "<tests>"))
    return list(dict.fromkeys(lines))


def _for_hooks(exercise: Exercise) -> dict[str, Any]:
    commands = {key: command.shell for key, command in exercise.commands.items()}
    return {
        "id": exercise.id,
        "mode": exercise.mode,
        "drafting": exercise.drafting,
        "branch": exercise.branch,
        "scope": exercise.proof.scope,
        "scaffold": exercise.proof.scaffold,
        "held": exercise.proof.held_files,
        "return_ref": exercise.home_ref and exercise.home_ref.removeprefix(HEADS),
        "return_commit": exercise.home_commit,
        "base": exercise.base,
        "fix": exercise.proof.fix,
        "checks": list(commands.values()),
        "commands": {**exercise.operations, **commands},
    }


def _cut(text: str, size: int) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= size else data[: size - 3].decode(errors="ignore") + "..."
