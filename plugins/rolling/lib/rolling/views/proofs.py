"""What came of proving exercises."""

from collections.abc import Iterable
from typing import Any

from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.size import Size
from rolling.maps.model import Task
from rolling.text import as_code, clip, joined, listing, quoted
from rolling.tutor.begin import Beginning, Change, Wanted

AGAIN = "Not finished yet, and the tree is as it was. Run the same command again to go on."
Proofs = list[tuple[Task, Proof]]


def nothing_proved(result: Beginning, wanted: Wanted, operations: list[str]) -> str:
    failures = result.failures
    if failures and failures[0][1].command_fails:
        head = "could-not-run: no exercise was begun, and the clone is as it was."
        return joined(head, failures[0][1].reason, _put_back(operations))
    if wanted.change:
        other = "other" if wanted.change is Change.ANOTHER else wanted.change
        head = f"This lesson has no {other} exercise that could be proven. Any under way goes on."
        return joined(head, *reasons(failures), _put_back(operations))
    if failures:
        head = "No exercise could be proven"
    elif wanted.review is not None:
        head = "No change to this lesson's code or its region's was soon repaired"
    else:
        head = "This lesson points to no code with a commit to redo or a tested function"
    advice = "`rolling begin --seam` drafts one in today's code, or close at the walkthrough."
    if any(proof.verdict in (Verdict.COULD_NOT_RUN, Verdict.TIMED_OUT) for _, proof in failures):
        advice = "If the environment is at fault, the setup lesson is the place to put it right."
    ports = [
        f"`rolling begin --port {commit}` has the drafter put that commit's bug back."
        for commit in result.portable[:1]
    ]
    head += ", and the clone is as it was."
    return joined(head, *reasons(failures), _put_back(operations), *ports, advice)


def passed_over(failures: Proofs) -> list[str]:
    """An author's task is worth more than what took its place, and its cause may be mendable."""
    tasks = reasons([(task, proof) for task, proof in failures if task.file][:3])
    return ["For the tutor: these tasks of the author's could not be proven.", *tasks] * bool(tasks)


def reasons(failures: Proofs) -> list[str]:
    room = 6000 // max(4, len(failures))
    return [f"{task.slug}: {p.verdict}. {clip(p.reason, room)}" for task, p in failures]


def data(task: Task, proof: Proof) -> dict[str, Any]:
    where = {"lesson": task.lesson, "task": task.slug, "fix": proof.fix, "scope": proof.scope}
    how = {"verdict": proof.verdict, "start": proof.start, "usable": proof.usable}
    basis = {"tests": proof.deciding, "checks": [check.line for check in proof.checks]}
    rest = {"held": list(proof.held), "reason": proof.reason, "names": proof.names}
    amount = {"rebuild": task.rebuild, "size": Size.of(proof.lines), "lines": proof.lines}
    return {**where, **how, **basis, **rest, **amount, "texts": proof.texts}


def report(proofs: Proofs, total: int, bare: dict[str, int], operations: list[str]) -> str:
    """`bare` has each lesson with no exercise, and how many it tried."""
    rows = [(task.lesson or "-", task.slug, proof.verdict, proof.start) for task, proof in proofs]
    failed = [(task, proof) for task, proof in proofs if not proof.usable]
    causes: dict[str, list[str]] = {}
    for task, proof in failed:
        causes.setdefault(proof.reason, []).append(task.slug)
    room = max(200, 12_000 // max(1, len(causes)))
    names = [
        f"{task.slug} needs these {what} in its brief: {listing(needed, 30)}."
        for task, proof in proofs
        for what, needed in (("names", proof.names), ("texts", [*map(repr, proof.texts)]))
        if proof.usable and needed
    ]
    why = [
        (s, f"none of its {n} holds" if n else "it lists no task or fix") for s, n in bare.items()
    ]
    summary = f"{len(proofs) - len(failed)} of {total} usable."
    if len(proofs) < total:
        summary += f" {total - len(proofs)} still to prove: run this again to go on."
    return joined(
        _table(("Lesson", "Task", "Verdict", "Start"), rows),
        "\n".join(names),
        *(f"{listing(slugs)}:\n{quoted(clip(reason, room))}" for reason, slugs in causes.items()),
        _table(("Lessons with no exercise", "Why"), why),
        "For these, `rolling begin` tries mined commits and functions." * bool(why),
        _put_back(operations),
        summary,
    )


def _put_back(operations: list[str]) -> str:
    ran = as_code(dict.fromkeys(operations))
    return ran and f"Proofs ran {ran} on other code. Run that again to suit today's."


def _table(heads: tuple[str, ...], body: Iterable[tuple[str, ...]]) -> str:
    rows = [heads, *body]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines) if rows[1:] else ""
