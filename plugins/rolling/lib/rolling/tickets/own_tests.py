"""Whether a test that the learner wrote fails without their change."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import islice

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running import related
from rolling.exercises.running.judge import ids, with_known_ids
from rolling.exercises.verifying.baseline import Baseline
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.results import FailureKind, Run
from rolling.records import StrEnum

_STAY = (Kind.TEST, Kind.SUPPORT)


class OwnVerdict(StrEnum):
    PROVEN = "proven"
    PASSES_ALREADY = "passes-already"
    NONE = "none"
    NOT_RUN = "not-run"


@dataclass
class OwnTests:
    verdict: OwnVerdict
    deciding: list[str] = field(default_factory=list)
    by_names: bool = False  # they fail only for want of a name that the change brings


def judge(baseline: Baseline) -> OwnTests:
    """Takes the learner's change out of the tree for some runs."""
    check_runner, work = baseline.check_runner, baseline.work
    repo = check_runner.repo
    own = {path: c for path, c in related.own_tests(repo, work).items() if c.new}
    if not own:
        return OwnTests(OwnVerdict.NONE)
    # Their tests keep today's setup, which may be all that keeps them off real data.
    setup = baseline.setup.among(baseline.tested_changes)
    reverted = {}
    for path, change in baseline.tested_changes.items():
        if repo.kinds.of(path) not in _STAY and path not in setup:
            reverted[path] = change
    found = OwnTests(OwnVerdict.NOT_RUN)
    if not (without := baseline.without(reverted)):
        return found
    shared: trees.Files = {p: c.new for p, c in own.items() if p in reverted and c.old}
    without = inline.put_into(repo, without, shared, list(shared))
    texts = {path: [trees.text(repo, side) for side in change] for path, change in own.items()}
    for check in related.RelatedTests(repo, baseline.plan, work).checks(list(own)):
        green = check_runner.run(work.tree, check)
        if green.timed_out or _is_unable(green):
            continue
        red = check_runner.run(without, check) if without != work.tree else green
        if _is_unable(red):
            continue
        theirs = (test for test in reversed(_turned(red, green)) if _is_theirs(texts, test))
        turned = list(islice(theirs, 3))
        if turned and (again := _turned(check_runner.run(without, check, again=1), green)):
            turned = [test for test in turned if test in again]
            if turned and (green.named or not _failed_before(baseline, check, own)):
                kinds = {failure.kind for failure in red.failures}
                return OwnTests(
                    OwnVerdict.PROVEN, turned, bool(kinds) and FailureKind.BEHAVIOUR not in kinds
                )
        found = OwnTests(OwnVerdict.PASSES_ALREADY)
    return found


def _is_unable(run: Run) -> bool:
    return bool(run.failures) and all(f.kind is FailureKind.ENVIRONMENT for f in run.failures)


def _turned(red: Run, green: Run) -> list[str]:
    """What passes with the change, and not without. With exit codes alone, the command does."""
    if not green.named:
        return [green.line] * bool(not green.code and (red.code or red.timed_out))
    red = with_known_ids(red, ids(green))
    unloaded = bool(red.errors or red.timed_out or (red.code and not red.named))
    return [t for t in green.passed if t in red.failed or (unloaded and t not in red.passed)]


def _is_theirs(texts: dict[str, list[str]], test: str) -> bool:
    """Not if it is in one of these files just as it was before. A red test may be anyone's."""
    for path, sides in texts.items():
        old, new = (languages.source_of(path, text, [test]) for text in sides)
        if new:
            return old.split() != new.split()
    return True


def _failed_before(baseline: Baseline, check: Check, own: dict[str, trees.Change]) -> bool:
    """Where no test is named, an old one in the same file may be what fails."""
    if not all(change.old for change in own.values()):
        return False
    run = baseline.run_at_start(check)
    return run is None or bool(run.code)
