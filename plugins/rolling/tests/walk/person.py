"""The person's actions. Each is written down, done, and then put before the oracle."""

import json
import random
import shlex
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

from walk import project, verdicts
from walk.command import Command
from walk.invariants import OWN_BRANCHES, Exercise, Oracle
from walk.moves import meddling
from walk.project import is_work
from walk.toolkit import Kill
from walk.world import World

STARTING = ("begin", "seal", "restart")
LOOKING = ("verify", "trace", "diff")


class Person:
    def __init__(self, seed, folder, toolkit, checks, counts=None):
        self.random, self.toolkit = random.Random(seed), toolkit
        self.world = World(folder, rewritten=self.chance(0.5), records=seed % 2 == 1)
        self.log, self.counts = [], Counter() if counts is None else counts
        self.oracle = Oracle(self.world, checks, self.counts)
        self.now = self.world.look()
        self.status = {"lesson": None, "paused": [], "branch": None}  # as last shown
        self.exercises = {}  # by branch, oldest first
        self.tickets = {}  # by lesson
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
    def ticket(self):
        return self.tickets.get(self.status["lesson"])

    @property
    def is_on_it(self):
        return self.now.position == self.status["branch"]

    def edited(self, path):
        """Return the file as their editor has it, with one more line."""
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
            self._committed()
        return refusal

    def build(self):
        self.log.append(f"build into {project.BUILD}")
        self.world.build(self.now.files)
        self.now = self.world.look_at_files(self.now)

    @contextmanager
    def rearranging(self, what):
        """For a change to the worktrees, or to which one they are in. Then they ask the status."""
        self.log.append(what)
        before = self.now
        yield
        self.now = self.world.look()
        self.oracle.after_their_own(before, self.now, spares_untracked=False)
        command = self._command(["status"])
        shown = self._call(["status"]).data
        self.status = {key: shown.get(key) for key in self.status}
        self.now = command.after = self.world.look()
        self.oracle.after_command(command, shown.get("message", ""))

    def hook(self, session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.world.root)}
        call = self.toolkit.call(self.world, ["rolling-hook"], json.dumps({**payload, **fields}))
        self.log.append(f"hook {session} {event} {fields}  -> {str(call.data)[:100]}")
        self.oracle.forbid("crashed", call.crash)
        return call.data

    def rolling(self, *args, kill=False, meddler=None, by_reference=False):
        """Run a verb, and recover if it is killed. Returns its JSON, which a killed one lacks."""
        self.world.parks |= "--park" in args
        before, was, exercise, ticket = self.now, self.status, self.exercise, self.ticket
        on_it = exercise if self.is_on_it else None
        command = self._command(args)
        command.meddler = meddler
        call = self._call(args, kill, command)
        command.reply = call.data
        if call.killed:
            command.left_by_kill = self.world.files()
            meddling.after_kill(self, command)
            if self.chance(0.3):
                self._call(["status"], kill=True)
        said = call.data.get("message", "") + self._ask_status(command, call)
        after = self.now = command.after = self.world.look()

        if on_it:
            self.oracle.note_staged_and_set_aside(command, on_it, said)
        self.oracle.after_command(command, said)
        self.counts["traced runs"] += len(command.runs) if command.verb == "trace" else 0
        self.counts["parkings"] += len(after.parked.keys() - before.parked.keys())
        self.counts["saves"] += len(command.saves)
        if args[0] == "ticket" and call.data.get("ok") and not on_it and not self.oracle.moved:
            self.oracle.require("marked", before.in_git == after.in_git, "a ref")
        if on_it or before.position not in self.exercises:
            self.oracle.ownership(command, on_it)
        self._judge(command, call, on_it, exercise, ticket, by_reference)
        lists_work = "files" in call.data and command.verb != "trace"
        if on_it and (lists_work or call.data.get("passed")):
            on_it.seen = set(on_it.own)
        if on_it and lists_work:
            self.oracle.diff(after, on_it, call.data["files"])
        if not command.switched and (on_it or not (exercise or before.position in self.exercises)):
            self._require_in_step(command.expected, on_it)
        self._follow(args, command, was)
        return call.data

    def _judge(self, command, call, on_it, exercise, ticket, by_reference):
        """Put each verdict that the command gave before the oracle."""
        verdicts.judge_voiding(self.oracle, command)
        if on_it and on_it.key:
            verdicts.judge_secrecy(self.oracle, command, on_it)
        if command.verb in ("verify", "trace"):
            verdicts.judge_build(self.oracle, command)
        if command.verb == "verify" and ticket:
            verdicts.judge_ticket(self.oracle, command, ticket)
        elif call.data.get("passed"):
            self.counts["passes"] += 1
            verdicts.judge_pass(self.oracle, command, exercise, by_reference=by_reference)

    def _command(self, args):
        may_return = bool(self.now.parked) and not (self.is_on_it and args[0] in LOOKING)
        return Command(
            self.world, self.log, args, self.now, may_park=may_return or "--park" in args
        )

    def _ask_status(self, command, call):
        """Ask the status if the command may have changed it, and return what that said."""
        moved = self.world.position(self.world.root) != command.before.position
        if not call.killed and (command.verb in LOOKING or not (moved or call.data["ok"])):
            return ""
        shown = call.data if command.verb == "status" else {}
        shown = shown or self._call(["status"], quiet=not call.killed).data
        self.status = {key: shown.get(key, value) for key, value in self.status.items()}
        return shown.get("message", "")

    def _call(self, args, kill=False, command=None, quiet=False):
        effects, seconds = self.sizes.get(args[0], (60, 0.05))
        share, timed = self.random.random(), self.chance(0.3)
        how = Kill(after=share * seconds + 0.001) if timed else Kill(1 + int(share * effects))
        argv = ["rolling", *args, "--json"]
        call = self.toolkit.call(self.world, argv, kill=kill and how, command=command)
        if not call.killed:
            self.sizes[args[0]] = max((effects, seconds), (call.effects, call.seconds))
        self.counts["kills"] += call.killed
        if not quiet:
            said = " ".join(call.data.get("message", "").split())[:300]
            self.log.append(f"rolling {shlex.join(args)}  -> {how if call.killed else said}")
        self.oracle.forbid("crashed", call.crash)
        return call

    def _require_in_step(self, before, left):
        """HEAD and the toolkit's state agreed before the command, so they must now."""
        if self.status["branch"]:
            agree = self.is_on_it
        elif left:
            agree = self.oracle.is_home(self.now, left)
        else:
            agree = self.now.position == before.position
        self.oracle.require("astray", agree, f"{self.now.position}, with {self.status}")

    def _committed(self):
        commit, *parents = self.world.git("rev-parse", "HEAD", "HEAD^@").stdout.split()
        self.oracle.commits.add(commit)
        for ticket in self.tickets.values():
            if parents == [ticket.tip] and self.now.position == ticket.position:
                ticket.tip = commit

    def _follow(self, args, command, was):
        """Note a ticket or an exercise that has begun, or a new home."""
        verb, branch, before, now = args[0], self.status["branch"], command.before, self.now
        if verb == "ticket" and self.status["lesson"] != was["lesson"] and self.status["lesson"]:
            base, tip = self.world.files_at("HEAD"), self.world.head_commit()
            ticket = verdicts.Ticket(base, now.untracked, now.position, tip)
            self.tickets[self.status["lesson"]] = ticket
        if verb in STARTING and branch and branch != was["branch"]:
            self.counts["exercises"] += 1
            self.exercises.pop(branch, None)  # a draft's name can come round again
            homes = {before.position, command.expected.position}
            self.exercises[branch] = self._begun(
                args, before, homes, self.exercises.get(was["branch"])
            )
            if verb != "restart" and self.exercise.key:
                verdicts.judge_build_for_answer(self.oracle, command, self.exercise)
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
                if not (project.is_test(path) and before.files.get(path, b"").startswith(b"#"))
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
