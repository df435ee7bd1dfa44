"""Take one lesson of the sample through the real toolkit, printing each step."""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from evals import PLUGIN
from evals.sample import build, solve

NOTE = "Rounding stays in one place, shop/billing/tax.py:20. No test was added for the half cent."


class Demo:
    def __init__(self, folder: Path) -> None:
        self.shop = build(folder / "shop")
        identity = folder / "gitconfig"
        identity.write_text("[user]\nname = Learner\nemail = learner@example.com\n")
        # Nothing of the person's: their progress, their git settings or their session.
        self.env = {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "HOME": os.path.expanduser("~"),
            "CLAUDE_CONFIG_DIR": str(folder / "config"),
            "GIT_CONFIG_GLOBAL": str(identity),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def rolling(self, line: str, expect: int = 0, text: str = "") -> None:
        print(f"$ rolling {line}" + (f" <<'EOF'\n{text}\nEOF" if text else ""), flush=True)
        argv = [str(PLUGIN / "bin" / "rolling"), *shlex.split(line)]
        code = subprocess.run(argv, cwd=self.shop, env=self.env, input=text.encode()).returncode
        if code != expect:
            sys.exit(f"The demo stopped: `rolling {line}` exited with {code}, not {expect}.")

    def lesson(self) -> None:
        step("A learner picks a destination, and the toolkit ranks the lessons on the way")
        self.rolling(
            "profile --course 'Billing engineer' --knows sql --background 'Ten years of Go'"
        )
        self.rolling("route")
        step("They ask for the lesson on tax. In Claude Code, the tutor walks them through it")
        self.rolling("open invoice-tax")
        step("They take the exercise: a real fix is undone on a new branch, and proven solvable")
        self.rolling("begin")
        step("The held test fails")
        self.rolling("verify", expect=1)
        step(f"They edit {', '.join(solve(self.shop, 'half-cent'))}")
        self.rolling("diff")
        step("The held test passes")
        self.rolling("verify")
        step("Feedback is recorded, the work is kept, and they are back where they began")
        self.rolling("note", text=NOTE)
        self.rolling("close")
        self.rolling("status")


def step(words: str) -> None:
    print(f"\n# {words}.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m evals.demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="new or empty (default: temporary)")
    folder = (parser.parse_args().folder or Path(tempfile.mkdtemp(prefix="rolling-"))).resolve()
    try:
        if folder.exists() and any(folder.iterdir()):
            sys.exit(f"{folder} is not empty. Name a new folder, or none.")
        demo = Demo(folder)
    except OSError as error:
        sys.exit(f"Could not build the sample: {error}")
    print(f"# Built a small shop, with its history and a map, in {demo.shop}")
    demo.lesson()
    step("To take a lesson yourself, with a fresh profile, run this and type /rolling:start")
    print(f"cd {shlex.quote(str(demo.shop))} && claude --plugin-dir {shlex.quote(str(PLUGIN))}")


if __name__ == "__main__":
    main()
