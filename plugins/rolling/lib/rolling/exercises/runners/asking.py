"""Asking each runner to run everything afresh and to name each result.

The environment is used wherever it can be, since it passes through any wrapper.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rolling.exercises.runners.wrappers import Launch

_INSIDE = Path(__file__).with_name("inside")  # code that is loaded into the runners


def shell(launch: Launch, text: str) -> str:
    """A command that sets PYTHONPATH itself would otherwise leave the toolkit's code out."""
    if launch.runner != "unittest":
        return text
    return re.sub(r"\bPYTHONPATH=(?!~)", 'PYTHONPATH="$ROLLING_INSIDE":', text)


def environment(launch: Launch, report: Path) -> dict[str, str]:
    if launch.runner == "pytest":
        flags = [f"--junitxml={report}", "--maxfail=0", "--continue-on-collection-errors"]
        return {
            **_added("PYTEST_ADDOPTS", shlex.join([*flags, "-o", "junit_family=xunit1"])),
            # Moves the cache, which --lf replays. `-o cache_dir` is an error where it is off.
            "TOX_ENV_DIR": str(report.parent),
        }
    if launch.runner == "unittest":
        return {
            **_added("PYTHONPATH", str(_INSIDE), os.pathsep),
            "ROLLING_INSIDE": str(_INSIDE),
            "ROLLING_UNITTEST": str(report),
        }
    if launch.runner in ("jest", "vitest"):
        preload = json.dumps(str(_INSIDE / "preload.cjs"), ensure_ascii=False)
        return {
            **_added("NODE_OPTIONS", f"--require {preload}"),
            "ROLLING_FLAGS": json.dumps({launch.runner: _json_flags(launch, report)}),
        }
    if launch.runner == "node:test":
        return _added("NODE_OPTIONS", " ".join(_node_flags(launch)))
    if launch.runner == "go":
        # Not -json, which would also change what a `go list` in the same command prints.
        own, verbose = _go_settings()
        return {"GOFLAGS": f"{own} {verbose} -count=1".strip()}
    return {}


def arguments(root: Path, launch: Launch, words: Sequence[str], report: Path) -> list[str]:
    """The words, and the flags that no variable can carry or that the command overrides."""
    words = [_literal(launch, w) if os.path.isfile(root / launch.folder / w) else w for w in words]
    given = [*launch.words, *words]
    if not (launch.reached and launch.seen):
        return words
    if launch.runner == "pytest" and "--" not in given:
        return [*words, "--maxfail=0", f"--junitxml={report}"]
    if launch.runner == "unittest" and "unittest" in given:
        return [*words, "-v"]
    if launch.runner in ("jest", "vitest") and any("NODE_OPTIONS=" in word for word in given):
        return [*words, *_json_flags(launch, report)]
    if launch.runner == "go":
        words += ["-failfast=false"] * ("-failfast" in given)
        if "-v" in given and "-json" not in given:
            words.append(_go_settings()[1])
    if launch.runner == "cargo":
        if "--" not in launch.words and "--no-fail-fast" not in given:
            words = ["--no-fail-fast", *words]
        if {"-q", "--quiet"} & set(given):
            words += ["--format=pretty"] if "--" in given else ["--", "--format=pretty"]
    return words


def _literal(launch: Launch, path: str) -> str:
    """A path, for runners that would take it for a pattern."""
    if launch.runner == "jest":
        return re.sub(r"[][(){}+*?^$|]", r"\\\g<0>", path)
    if launch.runner == "node:test" and re.search(r"[][*?(]", path) and _node_globs():
        return re.sub(r"[][*?(]", r"[\g<0>]", path)
    return path


def _go_settings() -> tuple[str, str]:
    """The person's own flags, and the one that has Go mark its own lines, as it can since 1.20."""
    said = subprocess.run(
        "go env GOVERSION GOFLAGS",
        shell=True,
        capture_output=True,
        text=True,
        env={**os.environ, "GOTOOLCHAIN": "local"},
    ).stdout
    version, _, flags = said.partition("\n")
    marks = re.match(r"go1\.[2-9]\d", version)
    return flags.strip() or os.environ.get("GOFLAGS", ""), "-test.v=test2json" if marks else "-v"


def _node_globs() -> bool:
    version = subprocess.run("node --version", shell=True, capture_output=True).stdout
    return not re.match(rb"v(1\d|20)\.", version)


def _json_flags(launch: Launch, report: Path) -> list[str]:
    if launch.runner == "jest":
        return ["--json", f"--outputFile={report}"]
    return ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]


def _node_flags(launch: Launch) -> list[str]:
    """Node wants as many destinations as reporters, counting the command's own."""
    own = [word.split("=")[0] for word in launch.words]
    reporters = [(_INSIDE / "reporter.cjs").as_uri()] + ["spec"] * ("--test-reporter" not in own)
    destinations = 1 if "--test-reporter-destination" in own else 2
    return [f"--test-reporter={name}" for name in reporters] + [
        "--test-reporter-destination=stdout"
    ] * destinations


def _added(name: str, value: str, separator: str = " ") -> dict[str, str]:
    return {name: separator.join(filter(None, [os.environ.get(name), value]))}
