"""Brief each of a clone's newest tested commits at its parent, and compare with what it changed.

This works in a temporary clone with no map, and runs none of the project's commands. It exits 1
if a figure is under its aim.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals import PLUGIN
from evals.accuracy.score import Share
from evals.briefings import past
from rolling.git.history import Commit
from rolling.git.repo import Repo
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.recording.reach import Reach
from rolling.recording.store import Recording

_LISTED = 5


@dataclass(frozen=True)
class Comparison:
    """What the briefings of one commit said, beside what the commit did."""

    commit: Commit
    found_a_path: bool
    touched_tests: list[str]  # those that its parent already had
    missed_tests: list[str]
    near_precedents: list[bool]  # for each precedent, whether it shares a source file with it

    def __str__(self) -> str:
        path = "found" if self.found_a_path else "missed"
        listed = len(self.touched_tests) - len(self.missed_tests)
        result = f"path {path}, tests {listed} of {len(self.touched_tests)}"
        return f"{self.commit.id[:10]} {result}: {self.commit.subject}"


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    comparisons = []
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "clone").resolve()
        _git(Path.cwd(), "clone", "-q", "--shared", str(args.clone), str(root))
        history = CodeHistory(Codebase(Repo.find(root)))
        tested = [commit for commit in history.commits if _is_tested(history, commit)]
        for commit in tested[args.skip : args.skip + args.commits]:
            _git(root, "checkout", "-q", "--detach", f"{commit.id}^")
            os.environ["ROLLING_HOME"] = str(Path(folder, commit.id))
            repo = Codebase(Repo.find(root))
            if args.recording:
                reach = Reach(repo, None)
                past.copy_known(Recording(args.recording), reach.recording, reach.working)
            comparisons.append(_compare(repo, args.program.resolve(), commit))
            print(comparisons[-1], flush=True)
    figures = shares(comparisons)
    print(*figures, sep="\n")
    near: list[bool] = []
    for each in comparisons:
        near += each.near_precedents
    print(f"Precedents that share a source file with the commit: {sum(near)} of {len(near)}")
    return 0 if all(share.ok for share in figures) else 1


def shares(comparisons: list[Comparison]) -> list[Share]:
    """Return the two figures that have an aim."""
    found = sum(each.found_a_path for each in comparisons)
    touched = sum(len(each.touched_tests) for each in comparisons)
    missed = sum(len(each.missed_tests) for each in comparisons)
    return [
        Share("Commits with a changed file among the paths", found, len(comparisons), 0.7),
        Share("Touched test files that were listed", touched - missed, touched, 0.85),
    ]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m evals.briefings", description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=15, help="how many to brief")
    parser.add_argument("--skip", type=int, default=0, help="how many newer ones to pass over")
    parser.add_argument("--recording", type=Path, help="the folder of a recording of the clone")
    parser.add_argument(
        "--program", type=Path, default=PLUGIN / "bin" / "rolling", help="the `rolling` to measure"
    )
    return parser


def _is_tested(history: CodeHistory, commit: Commit) -> bool:
    has_test = Kind.TEST in map(history.kinds.of, commit.paths)
    return has_test and any(map(history.kinds.is_product, commit.paths))


def _compare(repo: Codebase, program: Path, commit: Commit) -> Comparison:
    """Brief a commit from its subject alone, and then with its first source file too."""
    sources = list(filter(repo.kinds.is_product, commit.paths))
    alone = _ticket(repo, program, f"--title={commit.subject}")
    with_path = _ticket(repo, program, f"--path={sources[0]}")
    existing = set(repo.files()).intersection(commit.paths)
    tests = sorted(path for path in existing if repo.kinds.of(path) is Kind.TEST)
    near = []
    for precedent in alone["precedents"]:
        changed = repo.fields(
            "diff-tree", "-r", "-z", "--name-only", "--no-commit-id", precedent["commit"]
        )
        near.append(not set(sources).isdisjoint(changed))
    return Comparison(
        commit=commit,
        found_a_path=not existing.isdisjoint(alone.get("paths", [])[:_LISTED]),
        touched_tests=tests,
        missed_tests=[path for path in tests if path not in with_path["tests"][:_LISTED]],
        near_precedents=near,
    )


def _ticket(repo: Codebase, program: Path, option: str) -> Any:
    command = [str(program), "ticket", "--json", option]
    done = subprocess.run(command, cwd=repo.root, input=b"", capture_output=True, check=True)
    return json.loads(done.stdout)


def _git(folder: Path, *words: str) -> None:
    subprocess.run(["git", *words], cwd=folder, check=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
