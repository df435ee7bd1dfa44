"""What must hold after each action, judged from git and the files alone."""

import json
from dataclasses import dataclass, field

from walk import project
from walk.world import Picture, blob_id

INVARIANTS = {
    "Nothing of theirs is lost": {
        "lost": "a version that they wrote is in no tree, index or ref",
        "destroyed": "their git command destroyed a file that it spares with no exercise",
        "orphaned": "a commit of theirs is on no ref, and the reply does not name it",
        "taken": "a file that is not the exercise's was changed, moved or committed",
        "disowned": "work on the exercise is missing from its diff or its branch",
    },
    "Parked work comes back exactly": {
        "altered": "a file, its run bit or its staged version is not as it was parked",
        "withheld": "they are home, the work is still parked, and the reply does not say where",
    },
    "A pass is about one unchanged tree, on the exercise's branch": {
        "elsewhere": "a pass, with HEAD off the exercise's branch",
        "changed": "a pass, though the tree changed during the run",
        "wrong": "a pass, though the tree does not hold the answer",
        "unearned": "a pass, for an answer that came in from history",
        "broken": "a pass, though a test fails that did not at the start",
        "leaked": "a swapped file stayed in the tree",
    },
    "What was proven can be passed": {"unpassable": "the reference does not pass"},
    "Off the branch, nothing is denied or logged": {
        "denied": "a hook denied something",
        "logged": "a hook wrote down what was typed",
    },
    "Cancel gets them home": {
        "stranded": "neither cancel nor its advice led home",
        "forgotten": "the open lessons did not survive a move of the clone",
    },
    "A command happens wholly or not at all": {
        "crashed": "the toolkit hit a fault of its own",
        "locked": "a lock file of git's was left",
        "astray": "HEAD is neither on the open exercise nor at home",
        "marked": "HEAD did not move, yet the tree or the index is not as it was",
        "halfway": "HEAD moved, and the tree does not match it",
    },
}
CHECKS = {name: text for checks in INVARIANTS.values() for name, text in checks.items()}
OWN_BRANCHES = ("main", "side")
FORMATTED = b"# formatted\n"


class Fault(AssertionError):
    def __init__(self, check, detail):
        super().__init__(f"{check}: {CHECKS[check]}: {detail}")
        self.check = check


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


@dataclass
class Meddling:
    """What else happened while a command ran, or between its kill and the recovery."""

    saved: dict = field(default_factory=dict)
    formatted: bool = False
    relocked: bool = False
    switched: "str | None" = None

    def __bool__(self):
        return bool(self.saved or self.formatted or self.relocked or self.switched)


def is_kept(path):
    return ".rolling-kept" in path


def is_work(path):
    return path not in (*project.IGNORED, project.MAP_DRAFT) and not is_kept(path)


class Oracle:
    def __init__(self, world, checks):
        self.world, self.checks = world, checks
        self.versions = {}  # the blob of each text that they wrote and still have, to its path
        self.commits = set()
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
        """What they overwrite, amend or remove is theirs to give up.

        But of untracked files, everyday git destroys only those that the project ignores.
        """
        gone = before.held - after.held
        if spares_untracked:
            spared = before.untracked.difference(project.IGNORED)
            self.forbid(
                "destroyed", [path for path in spared if blob_id(before.files[path]) in gone]
            )
        self._give_up(gone)
        self._require_held(after, "")

    def after_an_amend(self, now):
        """What they replaced is given up, though a start that they never touched has a copy."""
        self._give_up(self.world.only_in_starts() - now.on_disk)

    def after_command(self, before, after, meddling, said):
        for path in meddling.saved.keys() & before.files.keys():
            self._give_up({blob_id(before.files[path])} - before.in_git)
        self.wrote(meddling.saved)
        drafts = self.world.objects("--glob=refs/rolling") if meddling.formatted else set()
        for path, text in before.files.items() if meddling.formatted else ():
            if blob_id(text) in self.versions and blob_id(text) not in after.held | drafts:
                self._give_up({blob_id(text)})
                self.wrote({path: text + FORMATTED})
        self._require_held(after, said)
        self.forbid("locked", self.world.locks())
        moved = self._parking(before, after, meddling, said)
        foreign = (path for path in after.files if _is_foreign(path, before, after, meddling))
        self.forbid("leaked", [path for path in foreign if path not in moved])
        if meddling:
            return
        if after.position == before.position:
            differ = {path for path, _ in before.files.items() ^ after.files.items()}
            differ |= before.executable ^ after.executable
            index = (before.index.get, after.index.get)
            differ |= {p for p in {*before.index, *after.index} if index[0](p) != index[1](p)}
            self.forbid("marked", differ - moved)
        else:
            status = self.world.git(
                "--no-optional-locks", "status", "--porcelain", "--no-renames", "-uno"
            ).stdout
            paths = (line[3:].strip('"').replace("\\303\\251", "é") for line in status.splitlines())
            dirty = [path for path in paths if path != project.MAP_DRAFT and path not in moved]
            kept = list(filter(is_kept, after.untracked - before.files.keys()))
            self.forbid("halfway", dirty + kept)

    def _parking(self, before, after, meddling, said):
        """The paths that were parked or put back by this command."""
        moved = set()
        for ref in after.parked.keys() - before.parked.keys():
            listed = json.loads(self.world.git("log", "-1", "--format=%b", ref).stdout)["files"]
            # What was saved meanwhile, or came back from another parking, is in no picture.
            unseen = bool(meddling or before.parked.keys() - after.parked.keys())
            self.parkings[ref] = before, set(listed), self.world.root, unseen
            moved.update(listed)
        returned = before.parked.keys() - after.parked.keys()
        head = self.world.git("rev-parse", "HEAD").stdout.strip() if before.parked else ""
        for ref in returned:
            was, paths, _, unseen = self.parkings[ref]
            moved.update(paths)
            if head == before.parked[ref] and not (
                meddling or unseen or after.parked.keys() - before.parked.keys()
            ):
                states = [
                    {
                        (p, side.files.get(p), p in side.executable, *side.index.get(p, ()))
                        for p in paths
                    }
                    for side in (was, after)
                ]
                self.forbid("altered", len(returned) == 1 and states[0] ^ states[1])
        for ref in after.parked if said and not meddling else ():
            was, _, root, _ = self.parkings[ref]
            at_home = (after.position, self.world.root) == (was.position, root)
            self.forbid("withheld", at_home and ref not in said and ref)
        self.moved = moved
        return moved

    def ownership(self, before, after, exercise, meddling):
        """`exercise` is the one whose branch the command began on, if any."""
        staying = before.untracked
        if exercise:
            staying &= {*exercise.untracked_files, *project.IGNORED, project.MAP_DRAFT}
        staying -= {*meddling.saved, *self.moved}
        taken = [
            path
            for path in staying
            if after.files.get(path) not in _forms(before.files[path], meddling)
        ]
        if exercise and after.position != before.position and not meddling:
            tips = [f"--branches={exercise.branch}*"]
            if exercise.key is None:
                tips.append("--glob=refs/rolling")
            kept = self.world.objects(*tips)
            new = kept - before.in_git
            taken += [path for path in staying if blob_id(before.files[path]) in new]
            work = filter(is_work, exercise.own | exercise.start.index.keys() & before.files.keys())
            work = (path for path in work if before.files[path] != exercise.start.files.get(path))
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

    def a_pass(self, before, after, exercise, meddling, *, by_reference):
        there = exercise and before.position == after.position == exercise.branch
        self.require("elsewhere", there, after.position)
        if not there:
            return
        differ = [path for path, _ in before.files.items() ^ after.files.items() if is_work(path)]
        self.forbid("changed", differ or list(filter(is_work, meddling.saved)))
        words = project.setting(before.files, exercise.key)
        self.require("wrong", words[:1] == [exercise.value], words)
        # An answer that they typed has a remark after it.
        self.require("unearned", by_reference or words != [exercise.value], words)
        fresh = project.failing(before.files) - project.failing(exercise.start.files)
        # A draft's solution may break a test too, and then that is not the learner's doing.
        solved = {**exercise.start.files, **exercise.reference}
        fresh -= project.failing({path: text for path, text in solved.items() if text})
        counted = exercise.own | exercise.start.index.keys()
        self.forbid("broken", [(path, name) for path, name in fresh if path in counted])

    def a_tickets_pass(self, before, after, meddling):
        differ = [path for path, _ in before.files.items() ^ after.files.items() if is_work(path)]
        self.forbid("changed", {*differ} - self.moved or list(filter(is_work, meddling.saved)))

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
        self.forbid("lost", [self.versions[blob] for blob in unnamed & self.versions.keys()])
        self._give_up(missing)


def _forms(text, meddling):
    return (text, text + FORMATTED) if meddling.formatted else (text,)


def _is_foreign(path, before, after, meddling):
    """Whether a file holds neither what they had, nor what they saved, nor what git put there."""
    text = after.files[path]
    if is_kept(path) or (path == project.LOCK and meddling.relocked):
        return False
    bare = {text, text.removesuffix(FORMATTED)} if meddling.formatted else {text}
    staged = after.index.get(path, [None, None])[1]
    theirs = (before.files.get(path), meddling.saved.get(path))
    return not any(each in theirs or blob_id(each) == staged for each in bare)
