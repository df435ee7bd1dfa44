"""Proving a whole map for its author: its exercises, and what its lessons claim."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rolling.authoring import claims
from rolling.authoring.claims import TestedClaim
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


@dataclass
class MapProof:
    """What is to be proven, and what has come of it so far."""

    tasks: list[Task]
    lessons: list[Lesson]  # none where the tasks were asked for by name
    shard: slice  # of the exercises, and of the lessons
    groups: list[list[Task]]  # this shard's exercises, each with all the tasks that name it
    proofs: Proofs = field(default_factory=list)
    claims: list[TestedClaim] = field(default_factory=list)
    setups: list[tuple[str, str]] = field(default_factory=list)  # lessons, and their checks' faults
    reused: int = 0  # proofs from an earlier call
    pruned: list[Pruned] = field(default_factory=list)
    unfinished: bool = True

    @classmethod
    def plan(
        cls, repo: Codebase, map_: Map, asked: list[Task], lessons: list[Lesson], shard: slice
    ) -> MapProof:
        tasks = asked + [task for lesson in lessons for task in tasks_of(repo, map_, lesson)]
        return cls(tasks, lessons, shard, grouped(repo, tasks)[shard])

    def prove(self, prover: Prover, report: Callable[[str], None]) -> None:
        """What is found stays, should the time run out."""
        for count, group in enumerate(self.groups, 1):
            self.proofs += [(task, proof_of(prover, task)) for task in group]
            task, proof = self.proofs[-1]
            self.reused += group[0] in prover.reused
            report(f"[{count}/{len(self.groups)}] {task.slug}: {proof.verdict}")
        for lesson in self.lessons[self.shard]:
            self.claims += claims.tested(prover.check_runner, prover.map, lesson)
            faults = claims.setup_faults(prover.check_runner, prover.map, lesson)
            self.setups += [(lesson.slug, fault) for fault in faults]

    @property
    def ok(self) -> bool:
        """`fixes` are only candidates. A task that was written or asked for must hold."""
        broken = any(task.file or not self.lessons for task in self.failed)
        if self.unfinished or broken or any(claim.fault for claim in self.claims):
            return False
        if not self.tasks:
            return bool(self.claims)
        # One shard among several may have had nothing that holds.
        return bool(self.usable or self.shard.step > 1 or any(one.added for one in self.pruned))

    @property
    def failed(self) -> list[Task]:
        return [task for task, proof in self.proofs if isinstance(proof, FailedProof)]

    @property
    def tried(self) -> list[list[Task]]:
        proven = [task for task, _ in self.proofs]
        return [group for group in self.groups if group[-1] in proven]

    @property
    def usable(self) -> int:
        failed = self.failed
        return sum(not any(task in failed for task in group) for group in self.tried)

    def without_exercise(self) -> dict[str, int]:
        """With how many tasks each has. A lesson with a task that was not tried is not judged."""
        bare, failed = {}, self.failed
        mended = {one.lesson for one in self.pruned if one.added}
        for lesson in filter(needs_exercise, [] if self.unfinished else self.lessons):
            own = [task for task in self.tasks if task.lesson == lesson.slug]
            if lesson.slug not in mended and all(task in failed for task in own):
                bare[lesson.slug] = len(own)
        return bare


def tasks_of(repo: Codebase, map_: Map, lesson: Lesson) -> list[Task]:
    """Its tasks, then the commits in its `fixes` that are not among them."""
    tasks = map_.tasks_of(lesson.slug) + [task_of(repo, lesson.slug, fix) for fix in lesson.fixes]
    groups = grouped(repo, tasks)
    return [task for group in groups for task in group if task.file or task is group[0]]


def subject(repo: Codebase, task: Task) -> str:
    """The same for two tasks that are one exercise. Reviewing a commit is not redoing it."""
    commit = task.fix and activities.of(task.rung).changes_code and repo.commit_of(task.fix)
    return commit or task.rebuild or task.slug


def grouped(repo: Codebase, tasks: list[Task]) -> list[list[Task]]:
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


def leaks(repo: Codebase, map_: Map, proofs: Proofs) -> Iterator[tuple[Task, str, str]]:
    """Each text of the map that gives a task's answer away: the task, the text, and what it has."""
    for task, proof in proofs:
        if not (isinstance(proof, Proof) and task.lesson in map_.lessons):
            continue
        lesson, answer = map_.lessons[task.lesson], spoilers.of_answer(repo, proof)
        for where, text, hidden in (
            ("its brief", task.brief, spoilers.of_brief(repo, proof)),
            ("its lesson", f"{lesson.account}\n{lesson.rubric}", answer),
            ("the list of mistakes", map_.mistakes, answer),
        ):
            yield from [(task, where, secret) for secret in hidden if secret in text][:1]
