"""Why `begin` found no exercise that holds."""

from rolling.exercises.proof import FailedProof
from rolling.maps.model import Task
from rolling.text import as_code, clip, joined
from rolling.tutor.begin import BeginRequest, BeginResult, Exchange, Pick

AGAIN = "Not finished yet, and the tree is as it was. Run the same command again to go on."
Failures = list[tuple[Task, FailedProof]]


def nothing_proved(result: BeginResult, wanted: BeginRequest, operations: list[str]) -> str:
    failures = result.failures
    if failures and failures[0][1].command_fails:
        head = "could-not-run: no exercise was begun, and the clone is as it was."
        return joined(head, failures[0][1].reason, rerun_advice(operations))
    if wanted.exchange:
        other = "other" if wanted.exchange is Exchange.ANOTHER else wanted.exchange
        head = f"This lesson has no {other} exercise that could be proven. Any under way goes on."
        return joined(head, *reasons(failures), rerun_advice(operations))
    if failures:
        head = "No exercise could be proven"
    elif wanted.pick is Pick.REVIEW:
        head = "No change to this lesson's code or its region's was soon repaired"
    else:
        head = "This lesson points to no code with a commit to redo or a tested function"
    advice = "`rolling begin --seam` drafts one in today's code, or close at the walkthrough."
    if any(proof.blames_the_machine for _, proof in failures):
        advice = "If the environment is at fault, the setup lesson is the place to put it right."
    ports = [
        f"`rolling begin --port {commit}` has the drafter put that commit's bug back."
        for commit in result.portable[:1]
    ]
    head += ", and the clone is as it was."
    return joined(head, *reasons(failures), rerun_advice(operations), *ports, advice)


def passed_over(failures: Failures) -> list[str]:
    """An author's task is worth more than what took its place, and its cause may be mendable."""
    tasks = reasons([(task, proof) for task, proof in failures if task.file][:3])
    return ["For the tutor: these tasks of the author's could not be proven.", *tasks] * bool(tasks)


def reasons(failures: Failures) -> list[str]:
    room = 6000 // max(4, len(failures))
    return [f"{task.slug}: {p.verdict}. {clip(p.reason, room)}" for task, p in failures]


def rerun_advice(operations: list[str]) -> str:
    ran = as_code(dict.fromkeys(operations))
    return ran and f"Proofs ran {ran} on other code. Run that again to suit today's."
