"""A proof, against one run of the slow test file that it rests on."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from evals import PLUGIN
from evals.benchmarks.common import Row, interleaved

_SLOW_TESTS = "import time\nimport unittest\n\nimport calc\n\n\nclass Test(unittest.TestCase):\n"
_SLOW_TESTS += "".join(f"    def test_{n}(self):\n        time.sleep(0.1)\n\n" for n in range(50))
_NEW_CASE = "    def test_new(self):\n        time.sleep(0.1)\n        assert calc.RIGHT\n"
_MAP = "---\nname: Slow\ncommands:\n  test: python3 -m unittest\n---\n## Regions\n- **core**: all\n"
_LESSON = "---\ntitle: All\nregion: core\ndepth: working\n---\n## Rubric\nIt is right.\n"
_COMMITS = [
    {".rolling/map.md": _MAP, ".rolling/lessons/all.md": _LESSON},
    {"calc.py": "RIGHT = False\n", "test_calc.py": _SLOW_TESTS},
    {"calc.py": "RIGHT = True\n", "test_calc.py": _SLOW_TESTS + _NEW_CASE},
]


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "slow")
        (root / ".rolling/lessons").mkdir(parents=True)
        env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": folder}

        def run(*command: str) -> None:
            subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)

        run("git", "init")
        for files in _COMMITS:
            for path, text in files.items():
                (root / path).write_text(text)
            run("git", "add", "-A")
            run("git", "-c", "user.name=B", "-c", "user.email=b@example.com", "commit", "-m", "m")
        prove = (str(PLUGIN / "bin" / "rolling-map"), "prove", "--fix", "HEAD", "--again")
        tests = ("python3", "-B", "-m", "unittest", "test_calc")
        took = interleaved({"proof": lambda: run(*prove), "run": lambda: run(*tests)}, rounds=3)
    baseline = f"one run of its 51 tests, {took['run']:.2f} s"
    return [Row("A proof on a `today` start", took["proof"] / took["run"], 2.5, "times", baseline)]
