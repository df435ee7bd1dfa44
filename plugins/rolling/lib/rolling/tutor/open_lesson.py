"""A lesson on the stack, and what hooks are told of it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rolling.exercises.assignment import Assignment
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Check, Proof
from rolling.exercises.running import checks
from rolling.git.refs import HEADS
from rolling.languages import running
from rolling.learner import hook_state
from rolling.maps.model import Hints, Lesson, Map, Mode
from rolling.records import Record
from rolling.tickets.model import Ticket

_REMINDER_BYTES = 1024
_REMINDER_CHECKS_BYTES = 300
_LONGEST_TYPED = 400  # A longer command is too long for a person to type.
HINTS = {
    Hints.ON_REQUEST: "Give hints when asked, and not before.",
    Hints.OFFER: "Offer a hint when the learner seems stuck.",
}


@dataclass
class OpenLesson(Record):
    """An open or paused lesson. It stores enough to be ended even if the map breaks."""

    slug: str
    title: str
    mode: Mode = field(metadata={"read": Mode})
    hints: Hints = field(metadata={"read": Hints})
    paused: bool = False
    detour_of: str | None = None  # the lesson to go back to
    work: Exercise | Ticket | None = None  # stored as `exercise` or as `ticket`
    verified: str = ""  # the tree on which the checks last ran
    passed: bool | None = None  # None until the checks have run
    passed_over: list[str] = field(default_factory=list)  # exercises exchanged for another
    checks: list[str] = field(default_factory=list)  # the lesson's own, as they are typed
    assisted: bool = False  # the learner has had the tutor write the change
    unaided: str = ""  # the last tree that passed before any help
    planned: str = ""  # the commit or function that the walkthrough was told to keep for later

    @classmethod
    def of(cls, lesson: Lesson, map_: Map, detour_of: str | None = None) -> OpenLesson:
        """Return a lesson as it is when it has just been opened."""
        lines = [checks.line_of(map_, call) for call in lesson.check]
        return cls(
            lesson.slug, lesson.title, lesson.mode, map_.hints, detour_of=detour_of, checks=lines
        )

    @classmethod
    def load(cls, data: dict[str, Any]) -> OpenLesson:
        work: Exercise | Ticket | None = None
        if data.get("exercise"):
            work = Exercise.load(data["exercise"])
        elif data.get("ticket"):
            work = Ticket.load(data["ticket"])
        return replace(super().load(data), work=work)

    def dump(self) -> dict[str, Any]:
        data = super().dump()
        work = data.pop("work")
        data["exercise"] = work if self.exercise else None
        data["ticket"] = work if self.ticket else None
        return data

    def start(self, exercise: Exercise) -> None:
        """Begin an exercise, and reset the results of the previous one."""
        self.work = exercise
        self.passed = None
        self.assisted = False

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
        """The proof of the exercise under way, if there is one and it is no draft."""
        return self.exercise.proof if self.exercise else None

    @property
    def progress(self) -> str:
        """How far the lesson has got, in a few words."""
        if self.exercise and self.exercise.drafting:
            return "an exercise is being drafted"
        if self.ticket:
            stage = "ticket under way"
        elif self.exercise:
            stage = "exercise under way"
        else:
            stage = "no exercise begun"
        if self.passed is not None:
            result = "passed" if self.passed else "did not pass"
            return f"{stage}; checks {result} when last run"
        if self.proof and self.proof.checks:
            return f"{stage}; checks not run yet"
        return stage

    def for_hooks(self, root: Path) -> dict[str, Any]:
        """Return the data that `hook_state` reads."""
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
        """Return the lines that hooks give the tutor, so that it keeps the lesson in mind."""
        mode = self.mode
        commands = self.checks
        if self.exercise:
            mode = self.exercise.mode
            commands = visible_checks(root, self.exercise)
        lines = [
            "Rolling Start: you are the tutor. Only the toolkit's output shows a pass.",
            "If the rolling:lesson skill is not in your context, load it before you answer.",
            'For "where was I?" or "what has changed?", `rolling status` alone is enough.',
            f"Lesson: {self.slug}. Mode: {mode}. Progress: {self.progress}. {HINTS[self.hints]}",
        ]
        if commands:
            lines.append(f"Checks: {_truncate('; '.join(commands), _REMINDER_CHECKS_BYTES)}.")
        # The title comes last, so that it is the first thing to be cut.
        lines.append(f"About: {self.title}")
        return _truncate("\n".join(lines), _REMINDER_BYTES)


def visible_checks(root: Path, exercise: Exercise) -> list[str]:
    """Return the commands that a learner can be given. A held test's path stays hidden."""
    proof = exercise.proof
    if not proof:
        return []
    visible = [check for check in proof.checks if proof.shown or not check.held]
    if exercise.hides_place:
        visible = [check for check in visible if not check.words]
    lines = []
    for check in visible:
        lines.append(_quickest_line(root, check))
    visible_shells = {check.shell for check in visible}
    for check in proof.checks:
        if check.shell not in visible_shells:
            # Use a plain word as the placeholder at first, since `<tests>` would get shell quotes.
            words = ["TESTS"] if check.words else []
            line = running.as_typed(root, check.command, words)
            takes_tests = running.is_command(line)
            lines.append(line.replace("TESTS", "<tests>") if takes_tests else check.shell)
    return list(dict.fromkeys(lines))


def _quickest_line(root: Path, check: Check) -> str:
    """Return the command for a check's tests, or else for their files, that is short to type."""
    for words in (check.words, checks.whole(check).words):
        line = running.as_typed(root, check.command, words)
        if len(line) <= _LONGEST_TYPED:
            return line
    return check.shell


def _branch_for_hooks(exercise: Exercise | None) -> dict[str, Any]:
    """Return what hooks are told of an exercise's branch. A ticket has no such branch."""
    if not exercise:
        return {"drafting": False, "return_ref": None, "return_commit": "", "fix": None}
    home_ref = exercise.home_ref
    return {
        "drafting": exercise.drafting,
        "return_ref": home_ref.removeprefix(HEADS) if home_ref else None,
        "return_commit": exercise.home_commit,
        "fix": exercise.basis.fix,
    }


def _truncate(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= most_bytes:
        return text
    return data[: most_bytes - len("...")].decode(errors="ignore") + "..."
