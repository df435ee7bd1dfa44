"""One command of the toolkit's, and all that happened between its start and its reply.

The walk stops each run of the tests just before it ends. It notes the tree that was tested, does
the test command's build, and lets the person meddle.
"""

from dataclasses import dataclass, replace

from walk import project
from walk.world import blob_id


@dataclass
class Run:
    tests: list  # the test files that it ran
    files: dict
    swapped: bool  # the tree was not the person's own
    generated: "bytes | None" = None  # what it wrote to the generated file


@dataclass
class Save:
    path: str
    own: "bytes | None"  # the person's version just before
    found: "bytes | None"  # what was on disk just before, which may be a stand-in
    text: bytes
    line: bytes  # the line that the edit adds
    reloaded: bool  # the edit was made to what was on disk, and not to their own version
    clashes: bool  # it replaces a line that the stand-in and their version do not share
    during_run: bool


class Command:
    def __init__(self, world, log, args, before, *, may_park):
        self.world, self.log, self.verb = world, log, args[0]
        self.before = before
        # Parking takes their work out of the tree, so their version of a file is then unknown.
        self.may_park = may_park
        self.expected = before  # as it would be by the person's own actions alone
        self.meddler = None
        self.runs, self.saves = [], []
        self.switched = None  # the branch that they switched to
        self.commit = None  # the commit that they made
        self.unstaged = set()  # the staged blobs that their commit replaced
        self.head_moved_in_run = False
        self.stand_ins_taken = []
        self.in_run = False
        self.left_by_kill = None  # the files as a kill left them
        self.reply, self.after = {}, None

    @property
    def saved(self):
        return {save.path for save in self.saves}

    @property
    def generated(self):
        return [run.generated for run in self.runs if run.generated]

    @property
    def used_git(self):
        return bool(self.switched or self.commit)

    @property
    def is_restless(self):
        return bool(self.meddler and self.meddler.is_restless)

    def at_run(self, tests):
        files = self.world.files()
        differing = project.differing(files, self.expected.files) - {project.GENERATED}
        swapped = not all(map(project.is_beside, differing))
        self.runs.append(Run(tests, files, swapped))
        if self.world.has_build_folder():
            self.world.build(files)
        if self.meddler:
            self.in_run = True
            self.meddler.at_run(self)
            self.in_run = False

    def between_runs(self):
        self.meddler.between_runs(self)

    def save(self, path, line, *, reloads, replaces=None):
        """Add a line to a file, in place of any line that begins with the word `replaces`.

        An editor that `reloads` edits what is on disk. Any other edits the person's own version.
        """
        own, found = self.expected.files.get(path), self.world.read(path)
        reloaded = reloads and found is not None
        text = project.with_line(found if reloaded else own, line, replaces)
        if text == found:
            self.world.write({path: text})
            return
        clashes = project.lines_of(own, replaces) != project.lines_of(found, replaces)
        clashes = clashes or (reloaded and own is None)
        self.saves.append(Save(path, own, found, text, line, reloaded, clashes, self.in_run))
        self.log.append(f"{self._moment()}, save {path}: {found!r} becomes {text!r}")
        self.world.write({path: text})
        files = {**self.expected.files, path: project.with_line(own, line, replaces)}
        self.expected = replace(self.expected, files=files)

    def generate(self, text):
        self.runs[-1].generated = text
        self.log.append(f"{self._moment()}, the command writes {project.GENERATED}")
        self.world.write({project.GENERATED: text})

    def git_commit(self):
        if self.before.under_way or not self._git("commit", "-qam", "Hurry", "--allow-empty"):
            return
        self.commit = self.world.head_commit()
        self.head_moved_in_run = self.in_run
        now = self.world.look()
        changed = self.world.git("diff", "--name-only", "--no-renames", "-z", "HEAD^", "HEAD")
        for path in changed.stdout.split("\0")[:-1]:
            if now.staged(path) not in (self._own_blob(path), self.before.staged(path)):
                self.stand_ins_taken.append(path)
        for path in self.before.index:
            if now.staged(path) == self._own_blob(path) != self.before.staged(path):
                self.unstaged.add(self.before.staged(path))
        position = self.expected.position
        if now.detached:
            position = now.position
        self.expected = replace(self.expected, index=now.index, position=position)

    def git_stash(self):
        """Try to stash a tree that is swapped in, which git must refuse."""
        if self.runs[-1].swapped and not self.may_park and self._git("stash"):
            self.stand_ins_taken.append("a stash")

    def git_switch(self, *args):
        was = self.world.files()
        if not self._git("switch", "-q", *args):
            return
        self.switched, self.head_moved_in_run = args[-1], self.in_run
        now, files = self.world.look(), dict(self.expected.files)
        for path in project.differing(was, now.files):
            files.pop(path, None)
            if path in now.files:
                files[path] = now.files[path]
        self.expected = replace(self.expected, files=files, index=now.index, position=now.position)

    def _own_blob(self, path):
        text = self.expected.files.get(path)
        return None if text is None else blob_id(text)

    def _git(self, *args):
        refused = self.world.git(*args, check=False).returncode
        outcome = "refused" if refused else "done"
        self.log.append(f"{self._moment()}, git {' '.join(args)}  -> {outcome}")
        return not refused

    def _moment(self):
        if self.left_by_kill is not None:
            return "after the kill"
        return f"{'in' if self.in_run else 'after'} run {len(self.runs)}"
