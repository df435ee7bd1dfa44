"""The person's actions. Each is written down, done, and then put before the oracle."""

import json
import random
import shlex
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

from walk import project
from walk.invariants import OWN_BRANCHES, Exercise, Meddling, Oracle, is_work
from walk.toolkit import Kill
from walk.world import World

STARTING = ("begin", "seal", "restart")
LOOKING = ("verify", "diff")


class Person:
    def __init__(self, seed, folder, toolkit, checks):
        self.random, self.toolkit = random.Random(seed), toolkit
        self.world = World(folder, rewritten=self.chance(0.5))
        self.oracle = Oracle(self.world, checks)
        self.log, self.counts = [], Counter()
        self.now = self.world.look()
        self.status = {"lesson": None, "paused": [], "branch": None}  # as last shown
        self.exercises = {}  # by branch, oldest first
        self.stashed = False
        self.sizes = {}  # each verb's effects and seconds, when it ran to its end

    def chance(self, probability):
        return self.random.random() < probability

    def token(self):
        return f"{self.random.getrandbits(48):012x}"

    @property
    def exercise(self):
        return self.exercises.get(self.status["branch"])

    @property
    def is_on_it(self):
        return self.now.position == self.status["branch"]

    def edited(self, path):
        """The file as their editor has it, with one more line."""
        return self.now.files.get(path, b"") + f"# {self.token()}\n".encode()

    def write(self, files):
        for path, text in files.items():
            self.log.append(f"write {path}: {text!r}" if text else f"delete {path}")
        self.world.write(files)
        self.oracle.wrote(files)
        for branch, exercise in self.exercises.items():
            if branch != self.now.position:  # its change time no longer tells where it was made
                exercise.own -= self.now.untracked.intersection(files) - exercise.seen
        self._their_own(self.world.look_at_files(self.now), spares_untracked=False)

    def git(self, *args):
        """Git may refuse, as it would anyone. Returns what it printed if so."""
        self.log.append(f"git {shlex.join(args)}")
        done = self.world.git(*args, check=False)
        refusal = done.returncode and (done.stderr + done.stdout or "failed")
        self.log[-1] += f"  -> {refusal.strip().splitlines()[0][:100]}" if refusal else ""
        self._their_own(self.world.look(), spares_untracked=True)
        if args[0] == "commit" and not refusal:
            self.oracle.commits.add(self.world.git("rev-parse", "HEAD").stdout.strip())
        return refusal

    @contextmanager
    def rearranging(self, what):
        """For a change to the worktrees, or to which one they are in. Then they ask the status."""
        self.log.append(what)
        before = self.now
        yield
        self.now = self.world.look()
        self.oracle.after_their_own(before, self.now, spares_untracked=False)
        before, shown = self.now, self._call(["status"], kill=False).data
        self.status, self.now = {key: shown.get(key) for key in self.status}, self.world.look()
        self.oracle.after_command(before, self.now, Meddling(), shown.get("message", ""))

    def hook(self, session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.world.root)}
        call = self.toolkit.call(self.world, ["rolling-hook"], json.dumps({**payload, **fields}))
        self.log.append(f"hook {session} {event} {fields}  -> {str(call.data)[:100]}")
        self.oracle.forbid("crashed", call.crash)
        return call.data

    def rolling(self, *args, kill=False, meddle=None, by_reference=False):
        """Run a verb, and recover if it is killed. Returns its JSON, which a killed one lacks.

        `meddle` is a context in which the verb runs, and which fills in a `Meddling`.
        """
        self.world.parks |= "--park" in args
        verb, before, was, exercise = args[0], self.now, self.status, self.exercise
        on_it, meddling = exercise if self.is_on_it else None, Meddling()
        if meddle:
            with meddle(self, meddling):
                call = self._call(args, kill=False)
        else:
            call = self._call(args, kill)
        if call.killed:
            self._after_kill(verb, meddling)
        said = call.data.get("message", "")
        moved = self.world.position(self.world.root) != before.position
        if call.killed or (verb not in LOOKING and (moved or call.data["ok"])):
            shown = call.data if verb == "status" else {}
            shown = shown or self._call(["status"], kill=False, quiet=not call.killed).data
            self.status = {key: shown.get(key, was[key]) for key in was}
            said += shown.get("message", "")
        after = self.now = self.world.look()

        self.oracle.after_command(before, after, meddling, said)
        self.counts["parkings"] += len(after.parked.keys() - before.parked.keys())
        if args[0] == "ticket" and call.data.get("ok") and not on_it and not self.oracle.moved:
            self.oracle.require("marked", before.in_git == after.in_git, "a ref")
        if on_it or before.position not in self.exercises:
            self.oracle.ownership(before, after, on_it, meddling)
        if "own_tests" in call.data:
            self.counts["tickets checked"] += 1
            if call.data["passed"]:
                self.oracle.a_tickets_pass(before, after, meddling)
        elif call.data.get("passed"):
            self.counts["passes"] += 1
            self.oracle.a_pass(before, after, exercise, meddling, by_reference=by_reference)
        if on_it and ("files" in call.data or call.data.get("passed")):
            on_it.seen = set(on_it.own)
        if on_it and "files" in call.data:
            self.oracle.diff(after, on_it, call.data["files"])
        if not meddling.switched and (on_it or not (exercise or before.position in self.exercises)):
            self._require_in_step(before, on_it)
        self._follow(args, before, was, meddling)
        return call.data

    def _call(self, args, kill, quiet=False):
        effects, seconds = self.sizes.get(args[0], (60, 0.05))
        share, timed = self.random.random(), self.chance(0.3)
        how = Kill(after=share * seconds + 0.001) if timed else Kill(1 + int(share * effects))
        call = self.toolkit.call(self.world, ["rolling", *args, "--json"], kill=kill and how)
        if not call.killed:
            self.sizes[args[0]] = max((effects, seconds), (call.effects, call.seconds))
        self.counts["kills"] += call.killed
        if not quiet:
            said = " ".join(call.data.get("message", "").split())[:300]
            self.log.append(f"rolling {shlex.join(args)}  -> {how if call.killed else said}")
        self.oracle.forbid("crashed", call.crash)
        return call

    def _after_kill(self, verb, meddling):
        """Before the recovery, they may save a file or switch, and the recovery may be killed."""
        if self.chance(0.2):
            path = self.random.choice([project.TAX, project.TAX_TEST, "README", "today.txt"])
            meddling.saved = {path: self.edited(path)}
            self.log.append(f"save {path}")
            self.world.write(meddling.saved)
        elif self.chance(0.15) and verb == "verify" and self.is_on_it:
            self.log.append("git switch main")
            if not self.world.git("switch", "main", check=False).returncode:
                meddling.switched = "main"
        if self.chance(0.3):
            self._call(["status"], kill=True)

    def _require_in_step(self, before, left):
        """HEAD and the toolkit's state agreed before the command, so they must now."""
        if self.status["branch"]:
            agree = self.is_on_it
        elif left:
            agree = self.oracle.is_home(self.now, left)
        else:
            agree = self.now.position == before.position
        self.oracle.require("astray", agree, f"{self.now.position}, with {self.status}")

    def _follow(self, args, before, was, meddling):
        """Note an exercise that has begun, or a new home."""
        verb, branch, now = args[0], self.status["branch"], self.now
        if verb in STARTING and branch and branch != was["branch"]:
            self.counts["exercises"] += 1
            self.exercises.pop(branch, None)  # a draft's name can come round again
            homes = {before.position, meddling.switched} - {None}
            self.exercises[branch] = self._begun(
                args, before, homes, self.exercises.get(was["branch"])
            )
        elif self.exercise and self.is_on_it and before.position != now.position:
            if before.position in OWN_BRANCHES:
                self.exercise.homes = set()
            self.exercise.homes = self.exercise.homes | {before.position}
            if self.exercise.worktree != self._worktree():  # a file of the same name is another
                self.exercise.own, self.exercise.worktree = set(), self._worktree()
        if self.exercise and self.is_on_it and before.position != now.position:
            for home in self.exercise.homes:
                self.exercise.left_from.add(
                    self.world.git("rev-parse", home, check=False).stdout[:40]
                )
        self._sort_files(before, theirs=False)

    def _begun(self, args, before, homes, earlier):
        branch, start = self.status["branch"], self.now
        if args[0] == "begin":
            key, value = ("levy", "7") if "levy" in args else ("tax", "21")
            reference = {project.source(key): project.with_setting(start.files, key, value)}
            key, found = None if "--seam" in args else key, before.untracked
            return Exercise(
                branch, start, homes, key, value, reference, self._worktree(), found, set(found)
            )
        again = replace(earlier, branch=branch, start=start, own=set(), seen=set(), merged=False)
        again.untracked_files, again.others = set(earlier.untracked_files), set(earlier.others)
        if args[0] == "seal":
            again.key, again.value = "fee", project.setting(before.files, "fee")[0]
            paths = (before.files.keys() | start.files.keys()) - {project.FEE_TEST}
            again.reference = {
                path: before.files.get(path)
                for path in sorted(filter(is_work, paths))
                if before.files.get(path) != start.files.get(path)
                # A test file with no test in it is no part of a solution.
                if not (path.endswith("_test.sh") and before.files.get(path, b"").startswith(b"#"))
            }
        return again

    def _their_own(self, after, *, spares_untracked):
        before, self.now = self.now, after
        self.oracle.after_their_own(before, after, spares_untracked=spares_untracked)
        self._sort_files(before, theirs=True)

    def _sort_files(self, before, *, theirs):
        now = self.now
        for exercise in self.exercises.values():
            if exercise.worktree != self._worktree():
                continue
            if theirs and before.position == now.position == exercise.branch:
                made = now.untracked - before.files.keys() - exercise.others
                exercise.own |= set(filter(is_work, made))
            exercise.own &= now.files.keys()
            exercise.seen &= exercise.own
            exercise.untracked_files &= now.untracked
            exercise.others |= now.untracked - exercise.own

    def _worktree(self):
        return "" if self.world.root == self.world.clone else self.world.root.name
