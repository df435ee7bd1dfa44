"""Tests what lessons say of the code, with the project's named tests or with a throwaway one."""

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
from rolling.languages.results import Command, Run, without_case
from rolling.maps import bounds
from rolling.maps.claims import Claim, claims
from rolling.maps.model import Lesson, Map
from rolling.shell.scripts import Scripts, read_project_file
from rolling.text import error_line, nearest, short

_TEST_NAME = re.compile(r"\w*[tT]est\w+")


@dataclass
class TestedClaim:
    lesson: str
    claim: Claim
    fault: str  # empty if the claim's test passed


def fault_of(repo: Codebase, claim: Claim) -> str:
    """Return why a claim's test cannot be found by reading its file, or "" if it can."""
    reason = bounds.escape_reason(repo.root, claim.path)
    if reason:
        return f"`{claim.path}` {reason}."
    if not os.path.isfile(repo.root / claim.path):
        return f"`{claim.path}` is not in the repository. Give a test's path from its root."
    if repo.kinds.of(claim.path) is not Kind.TEST and not repo.kinds.may_have_tests(claim.path):
        return f"`{claim.path}` is not a test file, so nothing tests this claim."
    unescaped = read_project_file(repo.root, claim.path).replace("\\", "")
    text = " ".join(unescaped.split())
    # The runner generates the suffix of `TestSum/empty` or `test_sum[0]`, so do not search for it.
    is_subtest = "/" in claim.name and " " not in claim.name
    parts = claim.parts[:1] if is_subtest else claim.parts
    for part in parts:
        name = without_case(part).strip()
        if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            suggestion = nearest(part, set(_TEST_NAME.findall(text)))
            return f"`{claim.path}` has no test `{claim.name}`.{suggestion}"
    return ""


def tested(check_runner: CheckRunner, map_: Map, lesson: Lesson) -> Iterator[TestedClaim]:
    """Run the test of each claim in a lesson. A file runs once, however many claims name it."""
    repo = check_runner.repo
    text = "\n\n".join([lesson.account, lesson.rubric, lesson.for_tutor])
    for claim in claims(text):
        fault = fault_of(repo, claim)
        if not fault:
            file: trees.Files = dict(trees.entries(repo, "HEAD", [claim.path]))
            runs = _run_test_file(check_runner, map_, repo.head(), file)
            fault = _fault_in_runs(claim, runs)
        yield TestedClaim(lesson.slug, claim, fault)


def probe(check_runner: CheckRunner, map_: Map, path: str, text: str) -> list[Run]:
    """Run a probe: a temporary test file that is in the tree for that run only."""
    repo = check_runner.repo
    reason = bounds.escape_reason(repo.root, path)
    if reason:
        raise Refusal(f"`{path}` {reason}.", "Give a path from the repository's root.")
    if os.path.lexists(repo.root / path):
        raise Refusal(f"{path} exists, and was left alone.", "Give the probe a new name.")
    file: trees.Files = {path: trees.store(repo, text.encode())}
    tree = trees.edited(repo, repo.head(), file)
    runs = _run_test_file(check_runner, map_, tree, file)
    if not runs:
        advice = "Name it like the project's own tests, and put it beside them."
        raise Refusal(f"No command of the map runs {path} as a test.", advice)
    return runs


def run_command(check_runner: CheckRunner, map_: Map, key: str) -> Run:
    """Run one of the map's commands on the committed code."""
    commands = checks.commands_of(map_)
    if key not in commands:
        why = "is destructive" if key in map_.commands else "is not one of the map's `commands`"
        raise Refusal(f"`{key}` {why}, so it was not run.{nearest(key, commands)}")
    return _run_unless_it_installs(check_runner, commands[key], Check.of(commands[key]))


def setup_faults(check_runner: CheckRunner, map_: Map, lesson: Lesson) -> Iterator[str]:
    """Yield each reason that the lesson's `check` would fail in a clone like this one."""
    for call in lesson.check:
        try:
            check = checks.from_call(check_runner.repo, map_, call, ["HEAD"], {})
            run = _run_unless_it_installs(check_runner, checks.commands_of(map_)[call.key], check)
        except Refusal as refusal:
            yield refusal.cause
            continue
        if run.timed_out:
            yield f"`{run.line}` was stopped at its time limit."
        elif not judge.is_clean(run):
            why = run.failures[0].message if run.failures else run.output
            yield f"`{run.line}` failed: {error_line(why)}"


def _run_unless_it_installs(check_runner: CheckRunner, command: Command, check: Check) -> Run:
    """Run a check on HEAD. A known test runner is trusted, since it is told not to install."""
    root = check_runner.repo.root
    if not running.detect(root, command) and installs(Scripts(root), command.shell):
        raise Refusal(
            f"`{command.shell}` may install something, which cannot be undone, so it was not run.",
            "Run it by hand, or have the map call the tool itself.",
        )
    return _run(check_runner, check_runner.repo.head(), check)


def _run_test_file(check_runner: CheckRunner, map_: Map, tree: str, file: trees.Files) -> list[Run]:
    file_checks = checks.for_tests(check_runner.repo, checks.commands_of(map_), file)
    return [
        _run(check_runner, tree, check)
        for check in file_checks
        if not checks.destroys(map_, check.line)
    ]


def _run(check_runner: CheckRunner, tree: str, check: Check) -> Run:
    try:
        with check_runner.swapping_trees(check_runner.repo.head(), committed=True):
            return check_runner.run(tree, check)
    except NoProof as failure:
        raise Refusal(failure.reason) from None


def _fault_in_runs(claim: Claim, runs: list[Run]) -> str:
    """Return why the runs do not show the claim's test passing, or "" if they do."""
    if not runs:
        return "No command of the map runs that file, as it is committed."
    for run in runs:
        for test, failure in run.failed.items():
            if claim.is_about(test):
                return f"It fails: {error_line(failure.message)}"
    for run in runs:
        if any(claim.is_about(test) for test in run.passed):
            return ""
    return _why_not_run(claim, runs[0])


def _why_not_run(claim: Claim, run: Run) -> str:
    if any(claim.is_about(test) for test in run.skipped):
        return "It is skipped here."
    if run.timed_out:
        return f"`{run.line}` was stopped at its time limit."
    if run.errors:
        return f"`{run.line}` failed: {error_line(run.errors[0].message)}"
    message = f"No test of that name ran under `{run.line}`."
    if run.passed:
        example = next(iter(run.passed))
        message += f" One that did is `{short(example, 200)}`."
    return message
