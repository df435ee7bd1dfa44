"""Follows the person's files and commits, and judges what each action did to them.

It reads git and the files alone, and never the toolkit's state.
"""

import json
from dataclasses import dataclass, field

from walk import project, saves
from walk.checks import Fault
from walk.project import is_beside, is_work
from walk.world import Picture, blob_id

OWN_BRANCHES = ("main", "side")


@dataclass
class Exercise:
    """What the person saw of an exercise."""

    branch: str
    start: Picture
    homes: set
    key: "str | None"  # the setting to get right. A draft has none yet
    value: str
    reference: dict
    worktree: str
    untracked_files: set  # untracked before it began, and ever since
    others: set  # every path that has been untracked without being its own
    own: set = field(default_factory=set)  # made on its branch, and in the tree ever since
    seen: set = field(default_factory=set)  # of its own, those that a diff or a pass was about
    left_from: set = field(default_factory=set)  # the commits that its homes were at
    merged: bool = False  # other history has come into its branch

    def is_solved_in(self, files):
        """Return whether these hold the reference. A typed answer has a remark after it."""
        return project.setting(files, self.key) == [self.value]


class Oracle:
    def __init__(self, world, checks, counts):
        self.world, self.checks, self.counts = world, checks, counts
        self.versions = {}  # the blob of each text that they wrote and still have, to its path
        self.commits = set()
        self.secrets = set()  # the blobs of a secret that a command has found untracked
        self.staged_secrets = set()  # those of a secret that they gave to git themselves
        self.moved = set()  # by parking, in the last command
        self.parkings = {}  # by ref: the picture that it was parked from, and the paths that left

    def require(self, check, holds, detail=""):
        if check in self.checks and not holds:
            raise Fault(check, detail)

    def forbid(self, check, found):
        self.require(check, not found, found)

    def wrote(self, files):
        self.versions.update({blob_id(text): path for path, text in files.items() if text})

    def after_their_own(self, before, after, *, spares_untracked):
        """Note what the person overwrites, amends or removes, which is theirs to give up.

        But of untracked files, everyday git destroys only those that the project ignores.
        """
        gone = before.held - after.held
        for picture in (before, after):
            if project.SECRET in picture.files:
                self.staged_secrets |= {blob_id(picture.files[project.SECRET])} & after.in_git
        if spares_untracked:
            spared = before.untracked.difference(project.IGNORED)
            self.forbid(
                "destroyed", [path for path in spared if blob_id(before.files[path]) in gone]
            )
        self._give_up(gone)
        self._require_held(after, "")

    def after_an_amend(self, now):
        """Give up what they replaced, though a start that they never touched has a copy."""
        self._give_up(self.world.only_in_starts() - now.on_disk)

    def after_command(self, command, said):
        self.forbid("locked", self.world.locks())
        self.moved = self._parking(command, said)
        saves.judge(self, command)
        self._follow_meddling(command)
        self._require_held(command.after, said)
        self._require_secret_untouched(command)
        excused = self.moved | _written_meanwhile(command)
        expected, after = command.expected, command.after
        foreign = {path for path in after.files if _is_foreign(path, expected, after)}
        self.forbid("leaked", foreign - excused)
        if after.position == expected.position:
            differing = project.differing(expected.files, after.files)
            differing |= expected.executable ^ after.executable
            self.forbid("marked", differing - excused)
            self.forbid("marked", _restaged(command) - self.moved)
        else:
            status = ("--no-optional-locks", "status", "--porcelain", "--no-renames", "-uno", "-z")
            dirty = {row[3:] for row in self.world.git(*status).stdout.split("\0")[:-1]}
            dirty.update(filter(is_beside, after.untracked - expected.files.keys()))
            if after.files.get(project.SECRET) == expected.files.get(project.SECRET):
                dirty.discard(project.SECRET)
            self.forbid("halfway", dirty - excused - {project.MAP_DRAFT})

    def note_staged_and_set_aside(self, command, exercise, said):
        """Let the kept folder have one thing: a version of home's file that only the index held.

        They have overwritten or deleted that save, and no commit of the exercise may take it in.
        """
        before = command.before
        for path in exercise.others.intersection(before.index).difference(exercise.start.index):
            staged = before.staged(path)
            is_replaced = path not in before.files or blob_id(before.files[path]) != staged
            is_named = path in said or not command.reply  # a killed command says nothing
            if is_replaced and is_named and staged in map(blob_id, self.world.shelved()):
                self._give_up({staged} - command.after.held)

    def _follow_meddling(self, command):
        """Take a file that they saved, which has been judged by its lines, as their version."""
        before, files = command.before, command.after.files
        for path in command.saved:
            if path in before.files:
                self._give_up({blob_id(before.files[path])} - before.in_git)
            self.wrote({path: files.get(path), **saves.beside(files, path)})
        if command.commit:
            self._give_up(command.unstaged - command.after.held)
            self.commits.add(command.commit)

    def _require_secret_untouched(self, command):
        """Require an untracked secret to stay theirs, even on a branch that tracks its name."""
        text = command.before.files.get(project.SECRET)
        if project.SECRET in command.before.untracked:
            self.require("exposed", command.after.files.get(project.SECRET) == text, "it is gone")
            self.secrets.add(blob_id(text))
        if text and blob_id(text) in self.secrets - self.staged_secrets:
            if command.commit and command.after.staged(project.SECRET) == blob_id(text):
                self.staged_secrets.add(blob_id(text))
            elif self.world.has_loose_object(blob_id(text)):
                self.forbid("exposed", self.world.objects("--all") & {blob_id(text)})

    def _parking(self, command, said):
        """Return the paths that were parked or put back by this command."""
        before, after = command.before, command.after
        parked = after.parked.keys() - before.parked.keys()
        returned = before.parked.keys() - after.parked.keys()
        moved = set()
        for ref in parked:
            listed = json.loads(self.world.git("log", "-1", "--format=%b", ref).stdout)["files"]
            # What was saved meanwhile, or came back from another parking, is in no picture.
            unseen = set(listed) if returned or command.used_git else command.saved
            self.parkings[ref] = before, set(listed), self.world.root, unseen
            moved.update(listed)
        for ref in returned:
            was, paths, _, unseen = self.parkings[ref]
            moved.update(paths)
            if len(returned) == 1 and not parked and self.world.head_commit() == before.parked[ref]:
                known = paths - unseen - _written_meanwhile(command)
                self.forbid("altered", [p for p in known if _state(was, p) != _state(after, p)])
        for ref in after.parked if said else ():
            was, _, root, _ = self.parkings[ref]
            at_home = (after.position, self.world.root) == (was.position, root)
            self.forbid("withheld", at_home and ref not in said and ref)
        return moved

    def ownership(self, command, exercise):
        """`exercise` is the one whose branch the command began on, if any."""
        before, after = command.expected, command.after
        staying = before.untracked
        if exercise:
            staying &= {*exercise.untracked_files, *project.IGNORED, project.MAP_DRAFT}
        staying -= {*command.saved, *self.moved}
        taken = [path for path in staying if after.files.get(path) != before.files[path]]
        if exercise and after.position != before.position and not command.switched:
            tips = [f"--branches={exercise.branch}*"]
            if exercise.key is None:
                tips.append("--glob=refs/rolling")
            kept = self.world.objects(*tips)
            new = kept - before.in_git
            taken += [path for path in staying if blob_id(before.files[path]) in new]
            work = filter(is_work, exercise.own | exercise.start.index.keys() & before.files.keys())
            work = {path for path in work if before.files[path] != exercise.start.files.get(path)}
            work -= command.saved
            self.forbid("disowned", [p for p in work if blob_id(before.files[p]) not in kept])
            # A ref of the toolkit's own is no place for work, staged or not.
            had = {*map(blob_id, before.files.values()), *(x[1] for x in before.index.values())}
            hidden = (had & self.versions.keys()) - after.held - kept
            self.forbid("lost", [self.versions[blob] for blob in hidden])
        self.forbid("taken", taken)

    def diff(self, now, exercise, listed):
        edited = {
            p for p in exercise.start.index if now.files.get(p) != exercise.start.files.get(p)
        }
        edited = set() if exercise.merged else edited  # what history brought in is left out
        # One that they deleted and wrote again may be just as it began.
        own = {p for p in exercise.own if now.files.get(p) != exercise.start.files.get(p)}
        self.forbid("disowned", set(filter(is_work, own | edited)).difference(listed))
        others = now.untracked & {*exercise.untracked_files, *project.IGNORED}
        self.forbid("taken", others.intersection(listed))

    def is_home(self, now, exercise):
        """Where another worktree has taken the home branch, the commit that they left will do."""
        taken = exercise.homes.intersection(map(self.world.position, self.world.roots))
        return now.position in exercise.homes or bool(taken and now.position in exercise.left_from)

    def _give_up(self, ids):
        self.commits -= ids
        for gone in ids & self.versions.keys():
            del self.versions[gone]

    def _require_held(self, now, said):
        missing = {*self.versions, *self.commits} - now.held
        if missing:
            missing -= self.world.objects("--glob=refs/rolling")
        named = [commit for commit in missing & self.commits if commit[:7] in said]
        self.forbid("orphaned", (missing & self.commits).difference(named))
        unnamed = missing - self.world.objects(*named) if named else missing
        lost = unnamed & self.versions.keys()
        if lost:
            shelved = lost.intersection(map(blob_id, self.world.shelved()))
            self.forbid("shelved", [self.versions[blob] for blob in shelved])
            self.forbid("lost", [self.versions[blob] for blob in lost])
        self._give_up(missing)


def _state(picture, path):
    return picture.files.get(path), path in picture.executable, picture.index.get(path)


def _restaged(command):
    """Return the paths whose index entry is not the person's doing."""
    indexes = [command.expected.index]
    if command.may_park:  # what was parked while they used git comes back as it was staged
        indexes.append(command.before.index)
    after = command.after.index
    paths = {*command.expected.index, *after}
    return {path for path in paths if after.get(path) not in [one.get(path) for one in indexes]}


def _written_meanwhile(command):
    """Return the paths that `saves` judges, with any version that had cause to go beside one."""
    paths = set(command.saved)
    may_be_carried = command.may_park or command.after.position != command.expected.position
    for save in command.saves:
        if save.found != save.own or may_be_carried:
            paths.update(saves.beside(command.after.files, save.path))
    if command.after.files.get(project.GENERATED) in command.generated:
        paths.add(project.GENERATED)
    return paths


def _is_foreign(path, expected, after):
    """Return whether a file holds neither what they had nor what git put there."""
    text = after.files[path]
    is_known = text == expected.files.get(path) or blob_id(text) == after.staged(path)
    return not (is_known or is_beside(path))
