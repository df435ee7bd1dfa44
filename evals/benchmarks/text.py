"""How much of the plugin's text one write lesson puts before the model, from `next` to `close`.

`python -m evals.benchmarks.text CLONE LESSON` counts it in a clean clone that has a map.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from evals import PLUGIN, sample
from evals.benchmarks.common import Row

_PROMPTS = 3  # that the learner types besides commands, each of which brings the reminder


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        size = sum(loaded(sample.build(Path(folder, "shop")), "invoice-tax").values())
    return [Row("Text of one write lesson, in the sample", size / 1000, 16, "KB")]


def loaded(root: Path, lesson: str) -> dict[str, int]:
    """Return the bytes of each part. The exercise is solved with home's own files."""
    with tempfile.TemporaryDirectory() as state:

        def run(*words: str) -> str:
            environment = {**os.environ, "ROLLING_HOME": state}
            done = subprocess.run(words, cwd=root, env=environment, capture_output=True, check=True)
            return done.stdout.decode()

        def rolling(*words: str) -> str:
            return run(str(PLUGIN / "bin/rolling"), *words)

        def skill(name: str) -> str:
            body = (PLUGIN / "skills" / name / "SKILL.md").read_text("utf-8").split("---\n", 2)[2]
            return body + rolling("context", name)

        home = run("git", "rev-parse", "HEAD").strip()
        lessons = json.loads(rolling("lessons", "--json"))["lessons"]
        region = next(entry["region"] for entry in lessons if entry["slug"] == lesson)
        rolling("profile", "--region", f"{region}=deep", "--background", "Ten years of back ends.")
        parts = {"next": skill("next"), "open": rolling("open", lesson), "lesson": skill("lesson")}
        parts |= {"task": skill("task"), "begin": rolling("begin")}
        branch = run("git", "branch", "--show-current").strip()
        sheet = json.loads(next(Path(state).rglob("sheet.json")).read_bytes())
        run("git", "restore", "--source", home, ".")
        parts |= {"reminders": sheet["card"] * _PROMPTS, "done": skill("done")}
        parts["close"] = rolling("close")
        run("git", "branch", "-D", branch)
    if "The checks pass." not in parts["done"]:
        raise AssertionError("the lesson did not end in a pass")
    return {name: len(text.encode()) for name, text in parts.items()}


if __name__ == "__main__":
    sizes = loaded(Path(sys.argv[1]), sys.argv[2])
    print(json.dumps({**sizes, "total": sum(sizes.values())}))
