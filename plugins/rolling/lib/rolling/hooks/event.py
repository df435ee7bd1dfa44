"""One call from Claude Code, with the state that the rules read."""

import os

from rolling.hooks.clone import Clone
from rolling.hooks.fast_json import Data, dumps, read_json
from rolling.learner import hook_state
from rolling.learner.hook_state import ExerciseState, HookState
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.shell.commands import ShellCommand

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SHELLS = ("Bash", "Monitor", "PowerShell")
VISITING = ("status", "escalate")  # skills that can be typed without becoming the tutor


class Event:
    def __init__(self, payload: Data, clone: Clone, map_facts: Data) -> None:
        self.payload, self.clone, self.map = payload, clone, map_facts
        self.name: str = payload["hook_event_name"]
        self.session: str = os.path.basename(payload["session_id"])
        self.cwd: str = payload["cwd"]
        self.tool: str = payload.get("tool_name", "")
        self.input: Data = payload.get("tool_input", {})
        self.shell: str = self.input.get("command", "") if self.tool in SHELLS else ""
        self.notes: Data = read_json(self.notes_file(self.session), {})
        self.faults: list[str] = list(filter(None, [clone.fault, map_facts.get("fault")]))
        self.questions: list[str] = []
        self.unchecked = False  # a rule failed, so nothing is allowed unasked
        self._commands: list[ShellCommand] | None = None

        self.state = self._state(clone.folder)
        exercise = self.state.exercise if self.state and not self.state.paused else None
        self.off_branch = exercise is not None and not clone.is_on(exercise.branch)
        self.elsewhere = None if exercise else self._direct_elsewhere()  # in another worktree
        if (other := self.elsewhere) and other.exercise and self._began_from(other.exercise):
            self.state, exercise = other, other.exercise
        self.mode = exercise.mode if exercise and not self.off_branch else ""  # none is in force
        self.is_tutor = clone.tutor() == self.session
        self.is_author = bool(self.notes.get("author"))
        self.watched = self.mode == "direct" and not self.is_tutor
        drafting = self.is_tutor and bool(self.mode) and self.exercise.drafting
        self.is_drafter = drafting and payload.get("agent_type") == "rolling:drafter"

    def _direct_elsewhere(self) -> "HookState | None":
        for folder in self.clone.other_folders():
            state = self._state(folder)
            direct = (
                state and not state.paused and state.exercise and state.exercise.mode == "direct"
            )
            if state and direct and os.path.isdir(state.root):
                return state
        return None

    def _began_from(self, exercise: ExerciseState) -> bool:
        """Only an exercise has a commit of its own, which shows what a worktree is for."""
        if exercise.is_ticket or not exercise.base:
            return False
        sources = [self.clone.git_dir + "/HEAD", self.clone.git_dir + "/logs/HEAD", exercise.id]
        began = self.clone.cached(
            "began", sources, lambda: self.clone.repo().is_ancestor(exercise.base, "HEAD")
        )
        return bool(began)

    def _state(self, folder: str) -> "HookState | None":
        path = f"{folder}/{hook_state.FILE}"
        existed = os.path.exists(path)
        try:
            return HookState(read_json(path, {}))
        except (LookupError, TypeError):
            if existed and os.path.exists(path):  # or else the lesson closed just now
                self.faults.append(f"{path} is damaged, or from another version")
            return None

    @property
    def exercise(self) -> ExerciseState:
        """There is one whenever there is a `mode`."""
        assert self.state and self.state.exercise
        return self.state.exercise

    def notes_file(self, session: str) -> str:
        return f"{self.clone.folder}/notes/{session}.json"

    def note(self, **changes: object) -> None:
        """Remember something about this session."""
        if any(self.notes.get(key) != value for key, value in changes.items()):
            self.notes.update(changes)
            files.write(self.notes_file(self.session), dumps(self.notes))

    def commands(self) -> "list[ShellCommand]":
        """The simple commands that this call would run."""
        if self._commands is None:
            from rolling.shell.commands import commands

            self._commands = commands(self.shell, os.path.realpath(self.cwd))
        return self._commands

    def calls(self, *verbs: str, program: str = "rolling") -> list[list[str]]:
        """The words of each call of the program with one of these verbs."""
        ours = (command for command in self.commands() if command.name == program)
        return [command.words for command in ours if {*command.operands()[:1]} & {*verbs}]

    @staticmethod
    def values(words: list[str], flag: str) -> list[str]:
        joined = [word.partition("=")[2] for word in words if word.startswith(flag + "=")]
        return joined + [value for word, value in zip(words, words[1:]) if word == flag]

    def file(self) -> str:
        """The path that a file tool was given."""
        given = self.input.get("file_path") or self.input.get("notebook_path") or ""
        return os.path.join(self.cwd, os.path.expanduser(given or self.input.get("path") or ""))

    def edited(self) -> "str | None":
        """That file as git names it, once links are followed. None if it is outside the tree."""
        return self.clone.relative(self.clone.real(self.file()))

    def ask(self, *lines: str) -> None:
        """A control character could hide part of a command from the person who is asked."""
        for line in lines:
            self.questions.append("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))

    def output(self, **fields: str) -> Data:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}

    def decide(self, decision: str, reason: str) -> Data:
        return self.output(permissionDecision=decision, permissionDecisionReason=reason)
