"""What changes the clone while the toolkit runs."""

import random

from walk import project
from walk.project import DOCUMENT, FEE, LOCK, REFUND, TAX, TAX_TEST
from walk.world import blob_id


class Meddler:
    """A meddler acts just before a run of the tests ends, and may act between runs too."""

    is_restless = False  # whether the toolkit also stops for it before starting any process

    def __init__(self, person):
        # Its own generator keeps a seed's later moves the same, however often it is called.
        self.token = person.token()
        self.random = random.Random(self.token)
        self.first_run = self.random.choice([1, 1, 2, 3])
        self.reloads = self.random.random() < 0.5

    def at_run(self, command):
        if len(command.runs) == self.first_run:
            self.act(command)

    def between_runs(self, command):
        pass

    def act(self, command):
        raise NotImplementedError


class EditorSaves(Meddler):
    def act(self, command):
        path = self.random.choice([TAX, TAX, TAX_TEST, REFUND, FEE, DOCUMENT])
        if path == TAX and self.random.random() < 0.5:
            line = f"tax 22 {self.token}".encode()
            command.save(path, line, reloads=self.reloads, replaces=b"tax")
        else:
            command.save(path, f"# {self.token}".encode(), reloads=self.reloads)


class AutosaveInCode(Meddler):
    """From one run on, an editor saves a new line in every run, and often between them."""

    is_restless = True
    paths = (TAX, TAX_TEST, FEE)

    def __init__(self, person):
        super().__init__(person)
        self.path = self.random.choice(self.paths)

    def at_run(self, command):
        if len(command.runs) >= self.first_run:
            self.act(command)

    def between_runs(self, command):
        if command.saves and self.random.random() < 0.2:
            self.act(command)

    def act(self, command):
        line = f"# {self.token} {len(command.saves)}".encode()
        command.save(self.path, line, reloads=self.reloads)


class AutosaveInDocument(AutosaveInCode):
    paths = (DOCUMENT,)


class SameBytesAgain(Meddler):
    def at_run(self, command):
        files = command.runs[-1].files
        command.world.write({path: files[path] for path in (TAX, TAX_TEST, LOCK) if path in files})


class FormatterRuns(Meddler):
    def at_run(self, command):
        line, files = b"# formatted", command.runs[-1].files
        for path in (TAX, TAX_TEST, FEE):
            if path in files and line not in files[path]:
                command.save(path, line, reloads=True)


class CommandRewrites(Meddler):
    """The test command rewrites a tracked file that the map does not list as generated."""

    def at_run(self, command):
        command.save(LOCK, f"resolved {self.token}".encode(), reloads=True, replaces=b"resolved")


class CommandGenerates(Meddler):
    """The test command writes a listed file, whose text depends on the source that it saw."""

    def at_run(self, command):
        if project.GENERATED in command.before.index:
            sources = repr([command.runs[-1].files.get(path) for path in project.SOURCES])
            command.generate(f"routes {self.token} {blob_id(sources.encode())}\n".encode())


class TheyCommit(Meddler):
    def act(self, command):
        command.git_stash()
        command.git_commit()


class TheySwitch(Meddler):
    def act(self, command):
        before = command.before
        if not before.detached and before.position != "main" and self.random.random() < 0.6:
            command.git_switch("main")
        else:
            command.git_switch("-c", f"idea-{self.token[:4]}")


HARMLESS = [AutosaveInDocument, SameBytesAgain, CommandGenerates]
KINDS = [
    *HARMLESS,
    EditorSaves,
    AutosaveInCode,
    FormatterRuns,
    CommandRewrites,
    TheyCommit,
    TheySwitch,
]


def after_kill(person, command):
    """Before the recovery, they may save a file, commit or switch."""
    is_in_place = person.world.position(person.world.root) == command.before.position
    if person.chance(0.2):
        path = person.random.choice([TAX, TAX_TEST, DOCUMENT, "today.txt"])
        command.save(path, f"# {person.token()}".encode(), reloads=person.chance(0.3))
    elif person.chance(0.15) and command.verb == "verify" and person.is_on_it:
        command.git_switch("main")
    elif person.chance(0.2) and command.verb in ("begin", "verify") and is_in_place:
        command.git_commit()
