"""`rolling-map check` and `rolling route` on large maps: under a second, and linear."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from evals import PLUGIN
from evals.benchmarks.common import Row, interleaved

SMALL, LARGE, REGIONS, COMMITS = 500, 2000, 10, 10
DEPTHS = ("orientation", "working", "deep")
COMMANDS = {"check": ("rolling-map", "check"), "route": ("rolling", "route")}


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        actions = {}
        for size in (SMALL, LARGE):
            run = _clone(Path(scratch, str(size)), size)
            for name, (program, verb) in COMMANDS.items():
                actions[f"{name} {size}"] = run(str(PLUGIN / "bin" / program), verb)
        times = interleaved(actions, rounds=5)
    rows = []
    for name, words in COMMANDS.items():
        small = times[f"{name} {SMALL}"]
        large = times[f"{name} {LARGE}"]
        what = " ".join(words)
        rows.append(Row(f"`{what}`, {SMALL} lessons", small, 1, "s"))
        baseline = f"{SMALL} lessons, {small:.2f} s"
        rows.append(
            Row(f"`{what}`, {LARGE} lessons", large / small, LARGE / SMALL, "times", baseline)
        )
    return rows


def _clone(root: Path, size: int) -> Callable[..., Callable[[], str]]:
    """Make a repository with a file for each lesson, and code that changed after the map."""
    root.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": f"{root}-home", "GIT_CONFIG_NOSYSTEM": "1"}

    def run(*words: str) -> Callable[[], str]:
        return lambda: subprocess.check_output(words, cwd=root, env=env, text=True)

    def commit(files: dict[str, str]) -> str:
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        run("git", "add", "-A")()
        run("git", "-c", "user.name=Author", "-c", "user.email=a@example.com", "commit", "-qm.")()
        return run("git", "rev-parse", "HEAD")().strip()

    run("git", "init", "-q", "-b", "main")()
    fix = commit({_path(n): _code(n, 60) for n in range(size)})
    lessons = {f".rolling/lessons/part-{n}.md": _lesson(n, fix) for n in range(size)}
    commit({".rolling/map.md": _overview(), **lessons})
    for step in range(COMMITS):
        commit({_path(n): _code(n, 63) for n in range(step, size, 2 * COMMITS)})
    run(str(PLUGIN / "bin/rolling"), "profile", "--course", "Everything")()
    return run


def _path(n: int) -> str:
    return f"src/area{n % REGIONS}/part_{n}.py"


def _code(n: int, lines: int) -> str:
    return f"def part_{n}():\n" + "".join(f"    step_{line} = {line}\n" for line in range(lines))


def _overview() -> str:
    regions = "".join(f"- **area{n}**: in `src/area{n}/`.\n" for n in range(REGIONS))
    course = "".join(f"{n + 1}. area{n}, deep\n" for n in range(REGIONS))
    head = "---\nname: Large\ncommands:\n  test: pytest\n---\n"
    return f"{head}## Regions\n{regions}## Suggested courses\n### Everything\n{course}"


def _lesson(n: int, fix: str) -> str:
    requires = ", ".join(f"part-{earlier}" for earlier in (n - 1, n // 2) if n)
    prose = "An account runs to a few paragraphs, wrapped at about the width of this line.\n" * 5
    return (
        f"---\ntitle: Part {n}\nregion: area{n % REGIONS}\ndepth: {DEPTHS[n % 3]}\n"
        f"requires: [{requires}]\nassumes: [topic-{n % 7}]\nfixes: [{fix[:12]}]\n---\n"
        f"`{_path(n)}#part_{n}` builds on `part_{n // 2}.py:40` and [[part-{n // 2}]].\n"
        f"{prose}\n{prose}\n## Rubric\n- The change stays in `src/area{n % REGIONS}/`.\n"
    )
