"""`begin` and `diff` on large repositories, against what git itself takes there."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evals import PLUGIN
from evals.benchmarks.common import Row, interleaved, seconds

_ROUNDS = 5
# The check is one grep, so that nearly all of the time is the toolkit's. That is counted too.
_MAP = {
    ".rolling/map.md": "---\nname: Big\ncommands:\n  test: sh tests/check.sh\n---\n"
    "## Regions\n- **core**: all of it\n",
    ".rolling/lessons/one.md": "---\ntitle: One\nregion: core\ndepth: working\n---\nAll.\n"
    "## Rubric\nIt works.\n",
    ".rolling/tasks/one.md": "---\nlesson: one\nfix: fix\nheld: tests/check.sh\n"
    "held-verify: test\n---\n## Brief\nIt is wrong.\n",
}


def measure() -> list[Row]:
    rows = []
    for size in (5_000, 50_000):
        with tempfile.TemporaryDirectory() as folder:
            rows += _measure(_Big(Path(folder), size))
    return rows


class _Big:
    def __init__(self, folder: Path, size: int) -> None:
        self.root = folder / "big"
        self.size = size
        self.peak = 0
        self.env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        self.env |= {"HOME": str(folder), "ROLLING_HOME": str(folder / "state")}
        (folder / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = b@example.com\n")
        self.root.mkdir()
        self.git("init", "-q", "-b", "main")
        many = {f"src/{n // 2500}/{n // 50}/m{n}.py": f"value = {n}\n" for n in range(size)}
        later = {path: text + "more = 1\n" for path, text in list(many.items())[::100]}
        commits = [
            _commit({**many, "calc.py": "wrong\n", "tests/check.sh": "true\n"}),
            _commit({"calc.py": "right\n", "tests/check.sh": "grep -q right calc.py\n"}),
            _commit({**later, **_MAP}),
        ]
        self.git("fast-import", "--quiet", stdin="".join(commits))
        self.git("tag", "fix", "main^")
        self.git("restore", "--staged", "--worktree", ".")
        time.sleep(1.1)  # git rereads every file that is as new as its index
        self.git("update-index", "--refresh")

    def git(self, *args: str, stdin: str = "") -> None:
        subprocess.run(
            ["git", *args], cwd=self.root, env=self.env, input=stdin.encode(), check=True,
            capture_output=True,
        )  # fmt: skip

    def rolling(self, *args: str) -> None:
        quiet = subprocess.DEVNULL
        command = [str(PLUGIN / "bin" / "rolling"), *args]
        process = subprocess.Popen(command, cwd=self.root, env=self.env, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"`rolling {' '.join(args)}` failed")
        bytes_per_unit = 1 if sys.platform == "darwin" else 1024
        self.peak = max(self.peak, usage.ru_maxrss * bytes_per_unit)


def _measure(big: _Big) -> list[Row]:
    begins, gits = [], []
    for _ in range(_ROUNDS):
        big.git("commit", "--allow-empty", "-m", "So that no proof is reused")
        big.rolling("open", "one")
        begins.append(seconds(lambda: big.rolling("begin")))
        big.git("branch", "-f", "start")  # the exercise's own goes, as it is empty
        big.rolling("cancel")
        gits.append(seconds(lambda: big.git("status")))
        gits[-1] += seconds(lambda: big.git("switch", "start"))
        big.git("switch", "main")
    big.rolling("open", "one")
    big.rolling("begin")
    (big.root / "calc.py").write_text("mine\n")
    (big.root / "new.py").write_text("mine\n")
    took = interleaved({"diff": lambda: big.rolling("diff"), "git": lambda: big.git("status")})
    begin = statistics.median(begins)
    git = statistics.median(gits)
    files = f"{big.size:,} files"
    pair = f"{begin / git:.1f} times `git status` plus `git switch` ({git:.2f} s)"
    alone = f"{took['diff'] / took['git']:.1f} times `git status` ({took['git']:.2f} s)"
    return [
        Row(f"`begin`, {files}", begin, max(1, 8 * git), "s", pair),
        Row(f"`diff`, {files}", took["diff"], max(0.3, 3 * took["git"]), "s", alone),
        Row(f"Peak memory of any one process, {files}", big.peak / 1e6, 150, "MB"),
    ]


def _commit(files: dict[str, str]) -> str:
    head = "commit refs/heads/main\ncommitter Benchmark <b@example.com> 0 +0000\ndata 2\nm\n"
    return head + "".join(
        f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()
    )
