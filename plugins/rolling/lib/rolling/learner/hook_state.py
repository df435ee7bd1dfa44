"""What commands write down for hooks, which have no time to run git or read the map.

Hooks import this, so it imports nothing: `dataclasses` would cost more than a whole hook.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    _Self = TypeVar("_Self", bound="_Record")

FILE = "sheet.json"  # in the worktree's state folder
_FORMAT = 1


def _stored_as(key: str) -> "Any":
    return key


class _Record:
    """On the class, a field's value is its key in the file. Every field must be given."""

    def __init__(self, **fields: object) -> None:
        for name in type(self).__annotations__:
            setattr(self, name, fields[name])

    @classmethod
    def load(cls: "type[_Self]", data: "dict[str, Any]") -> "_Self":
        """Data of another shape raises a LookupError or a TypeError."""
        return cls(**{name: data[getattr(cls, name)] for name in cls.__annotations__})

    def dump(self) -> "dict[str, Any]":
        return {getattr(type(self), name): value for name, value in vars(self).items()}


class ExerciseState(_Record):
    id: str = _stored_as("id")
    mode: str = _stored_as("mode")
    drafting: bool = _stored_as("drafting")
    branch: str = _stored_as("branch")
    scope: list[str] = _stored_as("scope")
    scaffold: list[str] = _stored_as("scaffold")
    held: list[str] = _stored_as("held")
    home_branch: "str | None" = _stored_as("return_ref")
    home_commit: str = _stored_as("return_commit")
    fix: "str | None" = _stored_as("fix")
    checks: list[str] = _stored_as("checks")
    commands: dict[str, str] = _stored_as("commands")  # all the shell that was agreed at the start


class HookState(_Record):
    """The lesson on top of the stack."""

    lesson: str = _stored_as("lesson")
    title: str = _stored_as("title")
    paused: bool = _stored_as("paused")
    reminder: str = _stored_as("card")
    exercise: "ExerciseState | None" = _stored_as("task")

    @classmethod
    def load(cls, data: "dict[str, Any]") -> "HookState":
        if data["format"] != _FORMAT:
            raise LookupError("format")
        state = super().load(data)
        state.exercise = data["task"] and ExerciseState.load(data["task"])
        return state

    def dump(self) -> "dict[str, Any]":
        return {"format": _FORMAT, **super().dump(), "task": self.exercise and self.exercise.dump()}
