"""Explains why `begin` could not prove any exercise."""

from rolling.exercises.proof import FailedProof
from rolling.maps.model import Task
from rolling.text import as_code, clip, joined, listing
from rolling.tutor.begin_request import BeginRequest, BeginResult, Exchange, Pick

AGAIN = "Not finished yet, and the tree is as it was. Run the same command again to go on."
Failures = list[tuple[Task, FailedProof]]
_MOST_PASSED_OVER = 3
_ROOM_FOR_REASONS = 6000
_MOST_REASON_LENGTH = 1500


def nothing_proved(result: BeginResult, request: BeginRequest, operations: list[str]) -> str:
    """Explain why no exercise was begun, and what to try next."""
    failures = result.failures
    if failures:
        _, first_failure = failures[0]
        if first_failure.command_fails:
            headline = "could-not-run: no exercise was begun, and the clone is as it was."
            return joined(headline, first_failure.reason, rerun_advice(operations))
    if request.exchange:
        kind = "other" if request.exchange is Exchange.ANOTHER else request.exchange
        headline = (
            f"This lesson has no {kind} exercise that could be proven. "
            "The current exercise, if there is one, is unchanged."
        )
        return joined(headline, *reasons(failures), rerun_advice(operations))

    if failures:
        cause = "No exercise could be proven"
    elif request.pick is Pick.REVIEW:
        cause = "There is no commit to review, since none in this region was soon repaired"
    else:
        cause = "This lesson points to no code with a commit to redo or a tested function"
    parts = [f"{cause}, and the clone is as it was.", *reasons(failures), rerun_advice(operations)]
    if result.tasks_to_port:
        commit = result.tasks_to_port[0]
        parts.append(f"`rolling begin --port {commit}` has the drafter put that commit's bug back.")
    if any(proof.blames_the_machine for _, proof in failures):
        advice = "If the environment is at fault, the setup lesson is the place to put it right."
    else:
        advice = "`rolling begin --seam` drafts a new one, and `rolling close` ends without one."
    return joined(*parts, advice)


def passed_over(failures: Failures) -> list[str]:
    """Report the author's tasks that failed, which need fixing even though another was begun."""
    authored = [(task, proof) for task, proof in failures if task.file]
    if not authored:
        return []
    heading = "For the tutor: these tasks of the author's could not be proven."
    return [heading, *reasons(authored[:_MOST_PASSED_OVER])]


def reasons(failures: Failures) -> list[str]:
    """Return each failure's verdict and reason, cut so that they all fit in a reply."""
    if not failures:
        return []
    slugs_by_cause: dict[tuple[str, str], list[str]] = {}
    for task, proof in failures:
        slugs_by_cause.setdefault((proof.verdict, proof.reason), []).append(task.slug)
    room = min(_MOST_REASON_LENGTH, _ROOM_FOR_REASONS // len(slugs_by_cause))
    lines = []
    for (verdict, reason), slugs in slugs_by_cause.items():
        lines.append(f"{listing(slugs)}: {verdict}. {clip(reason, room)}")
    return lines


def rerun_advice(operations: list[str]) -> str:
    """Advise running again any operations that proofs ran on other code."""
    if not operations:
        return ""
    commands = as_code(dict.fromkeys(operations))
    return f"Proofs ran {commands} on another version of the code. Run that again for today's."
