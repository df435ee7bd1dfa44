"""A person who edits and runs commands at random, while the toolkit is killed at random.

`python3 chaos.py KILLS` runs more of it than the test suite does.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "lib"))

from support import Clone
from tiny import TEST, branch_of, contents, history

from rolling.commands import tutor
from rolling.exercises import bench

STEPS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "subprocess.Popen"}
WORK = ["calc.py", TEST, "README", "old/gone.txt", "new é.txt", "deep/[id]/t.txt", "today.txt"]
CHECK = f"! grep -q three {TEST} || ! grep -q + calc.py"
IGNORED = ".env\nnode_modules\n"
BYSTANDERS = [".env", "notes.txt", "node_modules/a.js", ".rolling/draft.txt"]


def rolling(clone, *args, at_step=None, after=None):
    """Run a command in a fork, and kill it at a step, or with its git after some seconds.

    Returns whether it was killed, how many steps it took and how long.
    """
    began, (reader, writer) = time.monotonic(), os.pipe()
    if not (pid := os.fork()):
        os.setsid()
        os.chdir(clone.root)
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.argv, bench._BEGAN, steps = ["rolling", *args], began, [0]

        def step(event, details):
            if event in STEPS and not (event == "open" and details[1] in ("r", "rb")):
                steps[0] += 1
                if steps[0] == at_step:
                    os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(step)
        if after:
            threading.Timer(after, os.killpg, (0, signal.SIGKILL)).start()
        try:
            tutor.main()
            os.write(writer, b"%d" % steps[0])
        finally:
            os._exit(0)
    os.close(writer)
    killed = os.WIFSIGNALED(os.waitpid(pid, 0)[1])
    with open(reader) as stream:
        taken = stream.read()
    assert killed or taken, f"`rolling {' '.join(args)}` crashed"
    return killed, int(taken or 0), time.monotonic() - began


class Person:
    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.written = set()  # every text that the person wrote and has not overwritten
        self.sizes = {}  # each command's steps and seconds, when last it ran to its end
        self.kills = 0
        chance = self.chance
        clone = history(
            Clone.init(folder / "clone"),
            before={"old/gone.txt": "old\n", "check.sh": CHECK},
            later={"old/gone.txt": None, "today.txt": "new\n", ".gitignore": IGNORED},
            start="then" if chance(0.5) else "today",
            command="sh check.sh",
            task=f"held: {TEST}\nheld-verify: test",
        )
        if chance(0.3):
            clone.git("worktree", "add", "-q", "-b", "side", folder / "linked")
            clone = Clone(folder / "linked")
        if chance(0.3):
            clone.git("switch", "-q", "--detach")
        if chance(0.3):
            clone.git("pack-refs", "--all")
        self.clone, self.home = clone, branch_of(clone)
        self.bystanders = {path: self.write(path) for path in BYSTANDERS if chance(0.7)}

    def chance(self, probability):
        return self.random.random() < probability

    def write(self, path):
        text = f"# {self.random.getrandbits(64):x}\n".encode()
        self.erase(path)
        self.clone.write({path: text})
        self.written.add(text)
        return text

    def erase(self, path):
        file = self.clone.root / path
        if file.is_file():
            if file.read_bytes() not in self.in_git("--no-walk"):
                self.written.discard(file.read_bytes())
            file.unlink()

    def in_git(self, *options):
        objects = self.clone.git(
            "rev-list", "--objects", "--no-object-names", "--indexed-objects", "HEAD", *options
        )
        batch = subprocess.run(
            ["git", "cat-file", "--batch"],
            cwd=self.clone.root,
            input=objects.encode(),
            capture_output=True,
        )
        return batch.stdout

    def edit(self):
        for path in self.random.sample(WORK, self.random.randrange(4)):
            if self.chance(0.2):
                self.erase(path)
                continue
            if self.chance(0.3) and not self.clone.git(
                "diff", "--cached", "--name-only", "--", path
            ):
                self.write(path)
                self.clone.git("--literal-pathspecs", "add", path)
            self.write(path)

    def turn(self):
        clone = self.clone
        if branch_of(clone).startswith("rolling/"):
            self.edit()
            command = self.random.choice(
                ["verify", "verify", "diff", "pause", "close", "cancel", "restart"]
            )
        else:
            rolling(clone, "open", "doubling") if self.chance(0.6) else None
            command = "begin" if clone.data("status")["lesson"] else "resume"
            if branch_of(clone).startswith("rolling/"):
                return
        before = branch_of(clone), contents(clone), clone.git("ls-files", "-s")
        killed = self.run_perhaps_killed(command)
        meddled = killed and self.chance(0.2) and self.write(self.random.choice(WORK))
        if killed and self.chance(0.3):
            self.run_perhaps_killed("status", 30)
        status = clone.data("status")
        self.check(status, before, meddled)

    def run_perhaps_killed(self, command, guess=150):
        steps, seconds = self.sizes.get(command, (guess, 0.3))
        how = {"at_step": self.random.randint(1, steps)} if self.chance(0.7) else {}
        how = how or {"after": self.random.random() * seconds + 0.001}
        killed, *size = rolling(self.clone, command, **(how if self.chance(0.8) else {}))
        if not killed:
            self.sizes[command] = max(self.sizes.get(command, size), size)
        self.kills += killed
        return killed

    def check(self, status, before, meddled):
        clone, now = self.clone, contents(self.clone)
        everywhere = self.in_git("--branches") + b"".join(text for text, _ in now.values())
        assert not [text for text in self.written if text not in everywhere], "bytes were lost"
        assert {path: now[path][0] for path in self.bystanders} == self.bystanders
        git_dirs = clone.git("rev-parse", "--git-dir", "--git-common-dir").split("\n")
        assert not [lock for d in git_dirs for lock in (clone.root / d).glob("*.lock")]
        assert branch_of(clone) == (status["branch"] or self.home), "the state and HEAD disagree"
        if meddled:
            self.tidy(now)
        elif branch_of(clone) == before[0]:
            assert (now, clone.git("ls-files", "-s")) == before[1:], "not as it was"
        else:
            assert clone.git("status", "--porcelain", "-uno") == "", "a half-switched tree"
            assert not [path for path in now if "rolling-kept" in path]

    def tidy(self, now):
        """Having checked that nothing was lost, deal with the leftovers as a person would."""
        for path in now:
            if "rolling-kept" in path:
                self.erase(path)
        if not branch_of(self.clone).startswith("rolling/"):
            for path in WORK:
                self.erase(path)
            self.clone.git("restore", ".")


def run(seed, folder, turns):
    person = Person(seed, folder)
    for _ in range(turns):
        person.turn()
    return person.kills


if __name__ == "__main__":
    kills, seed = 0, int(sys.argv[2]) if sys.argv[2:] else 1000
    while kills < int(sys.argv[1]):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, ".gitconfig").write_text("[user]\nname = Learner\nemail = l@example.com\n")
            os.environ.update(HOME=folder, ROLLING_HOME=f"{folder}/state", ROLLING_DEBUG="1")
            print(f"seed {seed}, {kills} kills so far", flush=True)
            kills += run(seed, Path(folder), turns=25)
        seed += 1
    print(f"{kills} kills lost nothing")
