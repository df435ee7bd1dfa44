"""A throwaway clone of the sample, with a learner's state beside it."""

from __future__ import annotations

import atexit
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evals import PLUGIN, sample
from evals.driver import Host
from evals.harness.record import Broken, World, difference
from rolling.system import files, places

Action = Callable[["Stage"], object]
Seed = Sequence[Action]

_STATE = (
    "profile.md",
    "notebook.md",
    "evidence/*",
    "detours/*",
    "escalations/*",
    "worktrees/*/lessons.json",
)
_SHELF = tempfile.TemporaryDirectory(prefix="seeds-")
atexit.register(_SHELF.cleanup)
_seeded: dict[tuple[Action, ...], Path] = {}


class Stage:
    def __init__(self, host: Host, seed: Seed) -> None:
        """Build the clone. Seeds share their first steps, so each is run once and then copied."""
        self.host = host
        self.root = host.home / "shop"
        name = Path(places.state_dir(str(self.root / ".git"))).name
        self.state = host.config / "rolling" / "repos" / name
        steps: tuple[Action, ...] = (_build, *seed)
        done = max((n for n in range(len(steps) + 1) if steps[:n] in _seeded), default=0)
        if done:
            shutil.copytree(_seeded[steps[:done]] / "clone", self.root)
            shutil.copytree(_seeded[steps[:done]] / "state", self.state)
            self.run("git", "update-index", "-q", "--refresh")  # the copies have new inodes
        for count, step in enumerate(steps[done:], done + 1):
            step(self)
            kept = Path(tempfile.mkdtemp(dir=_SHELF.name))
            shutil.copytree(self.root, kept / "clone")
            shutil.copytree(self.state, kept / "state")
            _seeded[steps[:count]] = kept

    def run(self, program: str, *args: str) -> str:
        in_plugin = PLUGIN / "bin" / program
        done = self.host.run(in_plugin if in_plugin.exists() else program, *args, cwd=self.root)
        if done.returncode:
            raise Broken(f"`{program} {' '.join(args)}` failed: {done.stdout}{done.stderr}")
        return done.stdout

    def turns_delivered(self) -> int:
        """Return how many coding turns a watch has dealt with, whether or not it printed them."""
        record = self.state / "worktrees/main/delivered"
        return len(record.read_text().splitlines()) if record.exists() else 0

    def world(self) -> World:
        tree: list[Path] = []
        for top in self.root.iterdir():
            if top.name != ".git":
                tree += _under(top)
        found = {f"tree/{file.relative_to(self.root)}": file for file in tree}
        for pattern in _STATE:
            found |= {f"state/{f.relative_to(self.state)}": f for f in self.state.glob(pattern)}
        found["git/HEAD"] = self.root / ".git/HEAD"
        world = {name: file.read_text("utf-8", "backslashreplace") for name, file in found.items()}
        refs = self.run("git", "for-each-ref", "--format=git/%(refname) %(objectname)")
        return world | dict(line.split() for line in refs.splitlines())


@dataclass(frozen=True)
class Coding:
    """One turn of the learner's second session, logged as the hooks log it.

    In a seed it is the past. Among a case's turns it goes to the watch, if one is running.
    """

    prompt: str
    reply: str
    edits: tuple[Action, ...] = ()
    checks: bool | None = None  # how they went, if the agent ran them
    alert: bool = False  # whether `rolling watch --alerts` wakes the tutor for it

    def __call__(self, stage: Stage) -> None:
        self.log(stage, self.edit(stage))

    def edit(self, stage: Stage) -> list[str]:
        before = stage.world()
        for edit in self.edits:
            edit(stage)
        return [name.removeprefix("tree/") for name in difference(before, stage.world())]

    def log(self, stage: Stage, paths: list[str]) -> None:
        task = json.loads((stage.state / "worktrees/main/sheet.json").read_text())["task"]
        check = {"kind": "command", "command": task["checks"][0], "ok": self.checks, "check": True}
        events = [
            {"kind": "prompt", "text": self.prompt},
            *({"kind": "edit", "path": path, "via": "tool"} for path in paths),
        ]
        if self.checks is not None:
            events.append(check)
        events.append({"kind": "reply", "text": self.reply})
        lines = [json.dumps({"t": time.time(), "task": task["id"], **event}) for event in events]
        files.append(stage.state / "sessions/coding.log", "\n".join(lines) + "\n")


def _build(stage: Stage) -> None:
    sample.build(stage.root)
    stage.state.mkdir(parents=True, mode=0o700)


def _under(path: Path) -> list[Path]:
    return [f for f in [path, *path.rglob("*")] if f.is_file() and f.suffix != ".pyc"]
