"""Proves a whole map for its author: its exercises, and what its lessons claim."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rolling.authoring import claims, flow_proofs
from rolling.authoring.claims import TestedClaim
from rolling.authoring.flow_proofs import ProvenFlow
from rolling.errors import Refusal
from rolling.exercises import activities, spoilers
from rolling.exercises.proof import FailedProof, Proof, ProofResult, Verdict
from rolling.exercises.proving.prover import DestructiveSetupRequired, Prover, task_of
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Task
from rolling.text import nearest

Proofs = list[tuple[Task, ProofResult]]


class Pruned(NamedTuple):
    lesson: str
    removed: list[str]
    added: list[str]


@dataclass(frozen=True)
class Leak:
    """A piece of a map's text that gives away a task's answer."""

    task: Task
    place: str  # where in the map it is, such as "its brief"
    text: str


@dataclass
class MapProof:
    """The tasks and lessons to prove, and the results so far."""

    tasks: list[Task]
    lessons: list[Lesson]  # none where the tasks were asked for by name
    shard: slice  # of the exercises, and of the lessons
    exercises: list[list[Task]]  # this shard's exercises, each with all the tasks that name it
    proofs: Proofs = field(default_factory=list)
    claims: list[TestedClaim] = field(default_factory=list)
    flows: list[ProvenFlow] = field(default_factory=list)
    failed_checks: list[tuple[str, str]] = field(default_factory=list)  # (lesson's slug, reason)
    reused: int = 0  # proofs from an earlier call
    pruned: list[Pruned] = field(default_factory=list)
    unfinished: bool = True

    @classmethod
    def plan(
        cls, repo: Codebase, map_: Map, asked: list[Task], lessons: list[Lesson], shard: slice
    ) -> MapProof:
        tasks = list(asked)
        for lesson in lessons:
            tasks += tasks_of(repo, map_, lesson)
        return cls(tasks, lessons, shard, grouped(repo, tasks)[shard])

    def prove(self, prover: Prover, report: Callable[[str], None]) -> None:
        """Prove this shard. Results are stored as they come, in case the time runs out."""
        for count, group in enumerate(self.exercises, 1):
            self.proofs += [(task, proof_of(prover, task)) for task in group]
            task, proof = self.proofs[-1]
            if group[0] in prover.reused:
                self.reused += 1
            report(f"[{count}/{len(self.exercises)}] {task.slug}: {proof.verdict}")
        for lesson in self.lessons[self.shard]:
            self.claims += claims.tested(prover.check_runner, prover.map, lesson)
            if lesson.flow:
                self.flows.append(flow_proofs.proven(prover, lesson))
            faults = claims.setup_faults(prover.check_runner, prover.map, lesson)
            self.failed_checks += [(lesson.slug, fault) for fault in faults]

    @property
    def ok(self) -> bool:
        """Say whether the map passes."""
        # A lesson's `fixes` are only candidates, but a written or named task must be proven.
        asked_by_name = not self.lessons
        required_task_failed = any(task.file or asked_by_name for task in self.failed)
        if self.unfinished or required_task_failed or any(claim.fault for claim in self.claims):
            return False
        if not all(flow.holds for flow in self.flows):
            return False
        if not self.tasks:
            return bool(self.claims) or any(flow.was_run for flow in self.flows)
        if self.usable or any(pruned.added for pruned in self.pruned):
            return True
        # One shard of several may happen to have no provable task.
        return bool(self.shard.step > 1)

    @property
    def failed(self) -> list[Task]:
        return [task for task, proof in self.proofs if isinstance(proof, FailedProof)]

    @property
    def tried(self) -> list[list[Task]]:
        proven = [task for task, _ in self.proofs]
        return [group for group in self.exercises if group[-1] in proven]

    @property
    def usable(self) -> int:
        """Count the exercises that were tried, and for which no task failed."""
        failed = self.failed
        count = 0
        for group in self.tried:
            if not any(task in failed for task in group):
                count += 1
        return count

    def without_exercise(self) -> dict[str, int]:
        """Count the tasks of each lesson that needs an exercise and whose tasks all failed."""
        if self.unfinished:
            return {}
        failed = self.failed
        given_new_fixes = {pruned.lesson for pruned in self.pruned if pruned.added}
        task_counts = {}
        for lesson in self.lessons:
            if not needs_exercise(lesson) or lesson.slug in given_new_fixes:
                continue
            tasks = [task for task in self.tasks if task.lesson == lesson.slug]
            if all(task in failed for task in tasks):
                task_counts[lesson.slug] = len(tasks)
        return task_counts


def tasks_of(repo: Codebase, map_: Map, lesson: Lesson) -> list[Task]:
    """Return a lesson's tasks, then the commits in its `fixes` that are not among them."""
    written = map_.tasks_of(lesson.slug)
    from_fixes = [task_of(repo, lesson.slug, fix) for fix in lesson.fixes]
    tasks = []
    for group in grouped(repo, written + from_fixes):
        tasks += [task for task in group if task.file or task is group[0]]
    return tasks


def subject(repo: Codebase, task: Task) -> str:
    """Return a key that is the same for two tasks that are one exercise."""
    # Reviewing a commit and redoing it are different exercises.
    if task.fix and activities.of(task.rung).changes_code:
        commit = repo.commit_of(task.fix)
        if commit:
            return commit
    return task.rebuild or task.slug


def grouped(repo: Codebase, tasks: list[Task]) -> list[list[Task]]:
    """Group the tasks that are one exercise."""
    groups: dict[str, list[Task]] = {}
    for task in tasks:
        groups.setdefault(subject(repo, task), []).append(task)
    return list(groups.values())


def task_called(map_: Map, slug: str) -> Task:
    if slug not in map_.tasks:
        cause = f"The map has no task `{slug}`.{nearest(slug, map_.tasks)}"
        raise Refusal(cause, "Give the name of its file, without `.md`.")
    return map_.tasks[slug]


def proof_of(prover: Prover, task: Task) -> ProofResult:
    try:
        return prover.prove(task)
    except DestructiveSetupRequired as refusal:
        return FailedProof(Verdict.COULD_NOT_RUN, "today", str(refusal), task.fix)


def needs_exercise(lesson: Lesson) -> bool:
    return lesson.exercise and not lesson.check


def leaks(repo: Codebase, map_: Map, proofs: Proofs) -> Iterator[Leak]:
    """Yield each place where the map's text gives an answer away."""
    for task, proof in proofs:
        if not isinstance(proof, Proof) or task.lesson not in map_.lessons:
            continue
        lesson = map_.lessons[task.lesson]
        answer = spoilers.of_answer(repo, proof)
        places = (
            ("its brief", task.brief, spoilers.of_brief(repo, proof)),
            ("its lesson", f"{lesson.account}\n{lesson.rubric}", answer),
            ("the list of mistakes", map_.mistakes, answer),
        )
        for place, text, secrets in places:
            leaked = [secret for secret in secrets if secret in text]
            if leaked:
                yield Leak(task, place, leaked[0])
