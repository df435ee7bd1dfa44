"""Trying what lessons say of the code: on the project's named tests, or on a throwaway one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rolling.authoring.draft.commands import installs
from rolling.errors import Refusal
from rolling.exercises.proof import Check, NoProof
from rolling.exercises.running import checks, judge
from rolling.exercises.running.check_runner import CheckRunner
from rolling.git import trees
from rolling.languages import Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command, Run
from rolling.maps import bounds
from rolling.maps.claims import Claim, claims
from rolling.maps.model import Lesson, Map
from rolling.shell.scripts import Scripts, read_project_file
from rolling.text import nearest, short, telling_line


@dataclass
class TestedClaim:
    lesson: str
    claim: Claim
    fault: str  # empty if it holds


def fault_of(repo: Codebase, claim: Claim) -> str:
    """Why the test cannot be found by reading. Cases that a runner makes up are not looked for."""
    if reason := bounds.escape_reason(repo.root, claim.path):
        return f"`{claim.path}` {reason}."
    if not os.path.isfile(repo.root / claim.path):
        return f"`{claim.path}` is not in the repository. Give a test's path from its root."
    if repo.kinds.of(claim.path) is not Kind.TEST and not repo.kinds.may_have_tests(claim.path):
        return f"`{claim.path}` is not a test file, so nothing tests this claim."
    text = " ".join(read_project_file(repo.root, claim.path).replace("\\", "").split())
    for part in claim.parts[: 1 if "/" in claim.name and " " not in claim.name else None]:
        if not re.search(rf"(?<!\w){re.escape(part.partition('[')[0].strip())}(?!\w)", text):
            known = set(re.findall(r"\w*[tT]est\w+", text))
            return f"`{claim.path}` has no test `{claim.name}`.{nearest(part, known)}"
    return ""


def tested(check_runner: CheckRunner, map_: Map, lesson: Lesson) -> Iterator[TestedClaim]:
    """A file is run once, however many claims name it."""
    repo, text = check_runner.repo, "\n\n".join([lesson.account, lesson.rubric, lesson.for_tutor])
    for claim in claims(text):
        if not (fault := fault_of(repo, claim)):
            file: trees.Files = dict(trees.entries(repo, "HEAD", [claim.path]))
            fault = _judge(claim, _runs(check_runner, map_, repo.head(), file))
        yield TestedClaim(lesson.slug, claim, fault)


def probe(check_runner: CheckRunner, map_: Map, path: str, text: str) -> list[Run]:
    """Run a test file that is in the tree for that run alone."""
    repo = check_runner.repo
    if reason := bounds.escape_reason(repo.root, path):
        raise Refusal(f"`{path}` {reason}.", "Give a path from the repository's root.")
    if os.path.lexists(repo.root / path):
        raise Refusal(f"{path} exists, and was left alone.", "Give the probe a new name.")
    file: trees.Files = {path: trees.store(repo, text.encode())}
    if not (runs := _runs(check_runner, map_, trees.edited(repo, repo.head(), file), file)):
        advice = "Name it like the project's own tests, and put it beside them."
        raise Refusal(f"No command of the map runs {path} as a test.", advice)
    return runs


def run_command(check_runner: CheckRunner, map_: Map, key: str) -> Run:
    commands = checks.commands_of(map_)
    if key not in commands:
        why = "is destructive" if key in map_.commands else "is not one of the map's `commands`"
        raise Refusal(f"`{key}` {why}, so it was not run.{nearest(key, commands)}")
    return _run_whole(check_runner, commands[key], Check.of(commands[key]))


def setup_faults(check_runner: CheckRunner, map_: Map, lesson: Lesson) -> Iterator[str]:
    """Why the lesson's `check` would not pass for a learner whose clone is like this one."""
    for call in lesson.check:
        try:
            check = checks.from_call(check_runner.repo, map_, call, ["HEAD"], {})
            run = _run_whole(check_runner, checks.commands_of(map_)[call.key], check)
        except Refusal as refusal:
            yield refusal.cause
            continue
        if run.timed_out:
            yield f"`{run.line}` was stopped at its time limit."
        elif not judge.is_clean(run):
            why = run.failures[0].message if run.failures else run.output
            yield f"`{run.line}` failed: {telling_line(why)}"


def _run_whole(check_runner: CheckRunner, command: Command, check: Check) -> Run:
    """A test runner is trusted as it is in a proof, where it is told not to install."""
    root = check_runner.repo.root
    if not running.detect(root, command) and installs(Scripts(root), command.shell):
        raise Refusal(
            f"`{command.shell}` may install something, which cannot be undone, so it was not run.",
            "Run it by hand, or have the map call the tool itself.",
        )
    return _run(check_runner, check_runner.repo.head(), check)


def _runs(check_runner: CheckRunner, map_: Map, tree: str, file: trees.Files) -> list[Run]:
    found = checks.for_tests(check_runner.repo, checks.commands_of(map_), file)
    return [_run(check_runner, tree, one) for one in found if not checks.destroys(map_, one.line)]


def _run(check_runner: CheckRunner, tree: str, check: Check) -> Run:
    try:
        with check_runner.swapping_trees(check_runner.repo.head(), committed=True):
            return check_runner.run(tree, check)
    except NoProof as failure:
        raise Refusal(failure.reason) from None


def _judge(claim: Claim, runs: list[Run]) -> str:
    if not runs:
        return "No command of the map runs that file, as it is committed."
    for run in runs:
        for test in filter(claim.is_about, run.failed):
            return f"It fails: {telling_line(run.failed[test].message)}"
    if any(claim.is_about(test) for run in runs for test in run.passed):
        return ""
    run = runs[0]
    if any(map(claim.is_about, run.skipped)):
        return "It is skipped here."
    if run.timed_out:
        return f"`{run.line}` was stopped at its time limit."
    if run.errors:
        return f"`{run.line}` failed: {telling_line(run.errors[0].message)}"
    example = next((f" One that did is `{short(test, 200)}`." for test in run.passed), "")
    return f"No test of that name ran under `{run.line}`.{example}"
