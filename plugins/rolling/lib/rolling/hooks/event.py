"""One call from Claude Code, with the state that the rules read.

An exercise is active while its lesson is not paused and the worktree is on its branch. Its mode is
"write" if the learner writes the change, and "direct" if they direct a coding agent. That agent
works in a coding session, which is any session but the tutor's, and is guarded and logged.
"""

import os

from rolling.hooks.clone import Clone
from rolling.hooks.fast_json import Data, dumps, read_json
from rolling.learner import hook_state
from rolling.learner.hook_state import ExerciseState, HookState
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.shell.invocation import ShellCommand

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
# Typing one of these does not make a session the tutor.
NON_TUTORING_SKILLS = ("status", "escalate", "trace")


class Event:
    """What Claude Code sent, which session sent it, and the lesson that is open."""

    def __init__(self, payload: Data, clone: Clone, map_facts: Data) -> None:
        self.payload = payload
        self.clone = clone
        self.map = map_facts
        self.name: str = payload["hook_event_name"]
        self.session: str = os.path.basename(payload["session_id"])
        self.cwd: str = payload["cwd"]
        self.tool: str = payload.get("tool_name", "")
        self.input: Data = payload.get("tool_input", {})
        self.shell: str = self.input.get("command", "") if self.tool in _SHELL_TOOLS else ""
        self._commands: list[ShellCommand] | None = None

        # Notes are per-session data that rules keep from one event to the next.
        self.notes: Data = read_json(self.notes_file(self.session), {})
        # `faults` lists why guards may not be working. `questions` are joined into one permission
        # prompt.
        self.faults: list[str] = [fault for fault in (clone.fault, map_facts.get("fault")) if fault]
        self.questions: list[str] = []
        self.rule_failed = False

        self.lesson = self._read_lesson(clone.folder)  # It may be paused.
        exercise = self.unpaused_exercise()
        self.off_branch = exercise is not None and not clone.is_on(exercise.branch)
        # A lesson with a direct exercise in another worktree. It counts here too if this worktree
        # was made from that exercise.
        self.lesson_elsewhere = None if exercise else self._direct_lesson_elsewhere()
        if self.lesson_elsewhere and self._began_from(self.lesson_elsewhere.exercise):
            self.lesson = self.lesson_elsewhere
            exercise = self.lesson.exercise
        # The mode is empty if no exercise is active.
        self.mode = exercise.mode if exercise and not self.off_branch else ""

        self.is_tutor = clone.tutor() == self.session
        self.is_author = bool(self.notes.get("author"))
        self.is_coding_session = (
            self.mode == "direct" and not self.is_tutor
        )  # It is a coding session.
        # The drafter is the tutor's subagent. It writes an exercise without the learner seeing it.
        is_drafting = self.is_tutor and bool(self.mode) and self.exercise.drafting
        self.is_drafter = is_drafting and payload.get("agent_type") == "rolling:drafter"

    def _read_lesson(self, folder: str) -> "HookState | None":
        path = f"{folder}/{hook_state.FILE}"
        existed = os.path.exists(path)
        try:
            return HookState(read_json(path, {}))
        except (LookupError, TypeError):
            if existed and os.path.exists(path):  # If it is gone, the lesson closed just now.
                self.faults.append(f"{path} is damaged, or from another version")
            return None

    def _direct_lesson_elsewhere(self) -> "HookState | None":
        for folder in self.clone.other_folders():
            lesson = self._read_lesson(folder)
            if not lesson or lesson.paused or not lesson.exercise:
                continue
            if lesson.exercise.mode == "direct" and os.path.isdir(lesson.root):
                return lesson
        return None

    def _began_from(self, exercise: "ExerciseState | None") -> bool:
        """Say whether this worktree's history has the commit that the exercise starts from.

        A ticket has no commit of its own, so nothing shows that a worktree is for one.
        """
        if not exercise or exercise.is_ticket or not exercise.base:
            return False
        sources = [self.clone.git_dir + "/HEAD", self.clone.git_dir + "/logs/HEAD", exercise.id]
        began = self.clone.cached(
            "began", sources, lambda: self.clone.repo().is_ancestor(exercise.base, "HEAD")
        )
        return bool(began)

    @property
    def exercise(self) -> ExerciseState:
        """The lesson's exercise. It exists whenever `mode` is set or `off_branch` is true."""
        assert self.lesson and self.lesson.exercise
        return self.lesson.exercise

    def any_exercise(self) -> "ExerciseState | None":
        """Return the lesson's exercise if there is one, even while the lesson is paused."""
        return self.lesson.exercise if self.lesson else None

    def unpaused_exercise(self) -> "ExerciseState | None":
        """Return the lesson's exercise if there is one, unless the lesson is paused."""
        return self.lesson.exercise if self.lesson and not self.lesson.paused else None

    def notes_file(self, session: str) -> str:
        """Return where a session's notes are kept."""
        return f"{self.clone.folder}/notes/{session}.json"

    def note(self, **changes: object) -> None:
        """Remember something about this session."""
        if any(self.notes.get(key) != value for key, value in changes.items()):
            self.notes.update(changes)
            files.write(self.notes_file(self.session), dumps(self.notes))

    def commands(self) -> "list[ShellCommand]":
        """Return the simple commands that this call would run."""
        if self._commands is None:
            from rolling.shell.commands import commands

            self._commands = commands(self.shell, os.path.realpath(self.cwd))
        return self._commands

    def calls(self, *verbs: str, program: str = "rolling") -> list[list[str]]:
        """Return the arguments of each call of `program` that has one of these verbs."""
        return [
            command.words
            for command in self.commands()
            if command.name == program and command.verb() in verbs
        ]

    def file(self) -> str:
        """Return the absolute path that a file tool was given, or the session's folder if none."""
        given = self.input
        path = given.get("file_path") or given.get("notebook_path") or given.get("path") or ""
        return os.path.join(self.cwd, os.path.expanduser(path))

    def edited(self) -> "str | None":
        """Return `file()` as git names it once links are followed, or None outside the tree."""
        return self.clone.relative(self.clone.real(self.file()))

    def ask(self, *lines: str) -> None:
        """Add lines to the permission prompt that the user will be shown."""
        self.questions += [_escape_unprintable(line) for line in lines]

    def may_allow(self) -> bool:
        """Say whether the call may skip the permission prompt: no rule has asked or failed."""
        return not self.questions and not self.rule_failed

    def output(self, **fields: str) -> Data:
        """Return an answer with fields that are specific to this kind of event."""
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}

    def decide(self, decision: str, reason: str) -> Data:
        """Return the answer to a tool call. The decision is "allow", "ask" or "deny"."""
        return self.output(permissionDecision=decision, permissionDecisionReason=reason)


def option_values(words: list[str], option: str) -> list[str]:
    """Return the values given to an option, as `--name=value` or as `--name value`."""
    attached = [word.partition("=")[2] for word in words if word.startswith(option + "=")]
    separate = [value for word, value in zip(words, words[1:]) if word == option]
    return attached + separate


def _escape_unprintable(line: str) -> str:
    """Escape control characters, which could hide part of a command from the user asked."""
    shown = []
    for char in line:
        shown.append(char if char.isprintable() else ascii(char).strip("'"))
    return "".join(shown)
