"""What a map holds, once read."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from rolling.records import StrEnum


class Depth(StrEnum):
    """How far into a region a lesson goes, shallowest first."""

    ORIENTATION = "orientation"
    WORKING = "working"
    DEEP = "deep"


class Mode(StrEnum):
    """Whether the learner writes the code, or directs a coding agent."""

    WRITE = "write"
    DIRECT = "direct"


class Hints(StrEnum):
    """Whether the tutor waits to be asked for a hint."""

    ON_REQUEST = "on-request"
    OFFER = "offer"


class Rung(StrEnum):
    """A task's level. `RUNGS` gives those of each mode, easiest first."""

    USE = "use"
    MODIFY = "modify"
    DEBUG = "debug"
    CREATE = "create"
    COMPARE = "compare"
    ARTICULATE = "articulate"
    STEER = "steer"
    REVIEW = "review"
    ARCHITECT = "architect"

    @property
    def mode(self) -> Mode:
        return Mode.WRITE if self in RUNGS[Mode.WRITE] else Mode.DIRECT


class Source(StrEnum):
    """Where a clone's map was found, in the order of looking."""

    ENV = "env"
    REPOSITORY = "repository"
    PLUGIN = "plugin"
    PERSONAL = "personal"


DEPTHS = tuple(Depth)
RUNGS = {
    Mode.WRITE: (Rung.USE, Rung.MODIFY, Rung.DEBUG, Rung.CREATE, Rung.COMPARE),
    Mode.DIRECT: (Rung.ARTICULATE, Rung.STEER, Rung.REVIEW, Rung.ARCHITECT),
}


@dataclass(frozen=True)
class Problem:
    """A fault in a file. An error makes the map unusable and a warning does not."""

    file: Path
    line: int
    message: str
    error: bool = True
    strict: bool = False  # a warning that does not stop a learner, but fails `rolling-map check`

    @property
    def level(self) -> str:
        return "error" if self.error else "warning"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.level}: {self.message}"


@dataclass(frozen=True)
class Call:
    """A key of the map's `commands`, and the arguments to pass to that command."""

    key: str
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mention:
    """A path or a commit named in frontmatter. It can be validated only against a clone."""

    key: str  # the frontmatter key, or "word" for a path in a command's arguments
    text: str
    line: int
    root: str = ""  # the folder that a command's argument is relative to


@dataclass
class Course:
    """A route through the map that its author suggests."""

    name: str
    regions: dict[str, str]  # region to depth, in the course's order
    openers: list[str]  # the lessons to take first
    prose: str


@dataclass
class Lesson:
    """What one file in `lessons/` teaches, and where its exercises come from."""

    slug: str
    file: Path
    title: str
    region: str
    depth: Depth
    mode: Mode  # the map's, unless the lesson overrides it
    requires: list[str] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    fixes: list[str] = field(default_factory=list)
    check: list[Call] = field(default_factory=list)
    flow: str = ""  # a test that demonstrates the lesson, as `rolling trace --test` accepts it
    # The functions that this test calls, as PATH#SYMBOL and in call order, each with its depth.
    steps: dict[str, int] = field(default_factory=dict)
    shown: bool = False  # `test: shown`
    exercise: bool = True  # false for `exercise: none`
    no_exercise_because: str = ""
    account: str = ""  # the main text, which is all that is under no known heading
    rubric: str = ""
    talk_through: str = ""
    for_tutor: str = ""  # with any "Task source" paragraph; never shown to a learner
    mentions: list[Mention] = field(default_factory=list, compare=False)


@dataclass
class Task:
    """A lesson's recipe for one exercise."""

    slug: str
    lesson: str
    file: Path | None = None  # None for a task that is only a commit or a function
    mode: Mode | None = None
    fix: str | None = None
    rebuild: str | None = None  # a function, as PATH#SYMBOL
    hunt: str | None = None  # the function in which to make a bug. No task file has this key
    rung: Rung | None = None
    starter: Path | None = None  # a folder inside the map
    scope: list[str] = field(default_factory=list)
    scaffold: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    reference_setup: list[str] = field(default_factory=list)
    verify: list[Call] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    held_verify: list[Call] = field(default_factory=list)
    expect_fail: list[Call] = field(default_factory=list)  # each is in verify or held_verify
    brief: str = ""  # `## Brief` or `## Situation`
    source: str = ""  # never shown to a learner
    mentions: list[Mention] = field(default_factory=list, compare=False)


@dataclass
class Map:
    """All that an author has written about a repository, and the problems found in it."""

    folder: Path
    name: str
    mode: Mode = Mode.WRITE
    hints: Hints = Hints.ON_REQUEST
    commands: dict[str, str] = field(default_factory=dict)
    operations: dict[str, str] = field(default_factory=dict)
    destructive: list[str] = field(default_factory=list)  # keys of `operations`
    also_verify: list[str] = field(default_factory=list)  # keys of `commands`
    runners: dict[str, str] = field(default_factory=dict)  # command key to a runner's name
    roots: dict[str, str] = field(default_factory=dict)  # command key to a directory
    # Patterns of test files, which override the default detection.
    tests: list[str] = field(default_factory=list)
    generated: list[str] = field(default_factory=list)  # patterns of what the commands rewrite
    never_run: list[str] | None = None  # patterns of tests not to run, or None to guess them
    timeout: int | None = None  # the seconds that one run may take
    workers: int | None = None  # the processes for a large run
    intro: str = ""
    regions: dict[str, str] = field(default_factory=dict)  # name to description
    courses: list[Course] = field(default_factory=list)
    environment: str = ""
    corpus: str = ""
    mistakes: str = ""
    lessons: dict[str, Lesson] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # messages for the user from finding the map
    mentions: list[Mention] = field(default_factory=list, compare=False)
    source: Source | None = None  # None until the map is resolved for a clone

    @property
    def destructive_shells(self) -> list[str]:
        """The shell commands of the destructive operations."""
        return [self.operations[key] for key in self.destructive]

    @property
    def also_verify_shells(self) -> list[str]:
        return [self.commands[key] for key in self.also_verify]

    def runnable(self) -> list[str]:
        """Return all that a lesson may run: the commands, and the operations that tasks name."""
        named: set[str] = set()
        for task in self.tasks.values():
            named.update(task.setup, task.reference_setup)
        operations = [shell for key, shell in self.operations.items() if key in named]
        return [*self.commands.values(), *operations]

    def tasks_of(self, lesson: str) -> list[Task]:
        return [task for task in self.tasks.values() if task.lesson == lesson]
