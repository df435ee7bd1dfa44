"""Finding lessons exercises that hold, and writing them into the map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rolling.authoring.draft.lessons import no_exercise
from rolling.authoring.proving import Proofs, Pruned, needs_exercise, proof_of, subject, tasks_of
from rolling.errors import Refusal
from rolling.exercises.candidates.lesson_code import LessonCode
from rolling.exercises.proof import FailedProof, Proof, ProofResult
from rolling.exercises.proving.prover import Prover
from rolling.git import kept
from rolling.maps import frontmatter
from rolling.maps.amend import amending, require_editable
from rolling.maps.lessons import GUESSED, is_guessed
from rolling.maps.model import Lesson, Mode, Rung, Task
from rolling.system import files
from rolling.text import counted, unique

_MOST_MISSES = 6  # for one lesson


class Assigned(NamedTuple):
    proof: ProofResult
    file: Path | None  # the new task's, if the proof is usable
    replaced: list[str]


@dataclass
class Chooser:
    prover: Prover
    failures: list[tuple[Task, FailedProof]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.repo, self.map = self.prover.repo, self.prover.map
        require_editable(self.map)
        self._taken = {subject(self.repo, task) for task in self.map.tasks.values()}

    def give_task(self, lesson: Lesson) -> None:
        """To a lesson with none."""
        if not needs_exercise(lesson) or self.map.tasks_of(lesson.slug):
            return
        before, own = len(self.failures), tasks_of(self.repo, self.map, lesson)
        task = next(self._holding(chain(own, self._mined(lesson))), None)
        missed = [proof for _, proof in self.failures[before:]]
        if task:
            self._write(lesson, task)
        elif missed and all(proof.blames_the_machine for proof in missed):
            return
        self._settle(lesson, "" if task else _why_none(len(missed)))

    def assign(self, lesson: Lesson, task: Task) -> Assigned:
        """The lesson's drafted tasks make way, but none that someone has written a brief for."""
        drafted = [one for one in self.map.tasks_of(lesson.slug) if _is_drafted(one)]
        for other in self.map.tasks.values():
            if other not in drafted and subject(self.repo, other) == subject(self.repo, task):
                raise Refusal(
                    f"The task `{other.slug}` of `{other.lesson}` is that exercise already.",
                    "To move it, change the `lesson` key in its file.",
                )
        proof = proof_of(self.prover, task)
        if isinstance(proof, FailedProof):
            return Assigned(proof, None, [])
        for file in (one.file for one in drafted if one.file):
            kept.keep(self.repo, file)
            file.unlink()
        self._settle(lesson)
        return Assigned(proof, self._write(lesson, task, drafted), [one.slug for one in drafted])

    def prune(self, lessons: list[Lesson], proofs: Proofs) -> Iterator[Pruned]:
        """Replace the `fixes` that the code has moved on from."""
        if self.repo.is_shallow() or self.repo.refetch_command("HEAD"):
            raise Refusal(
                "This clone lacks some history, so a sound commit could be taken for a dead one.",
                "Prune in a whole clone.",
            )
        for lesson in self.map.lessons.values():
            self._taken |= {subject(self.repo, t) for t in tasks_of(self.repo, self.map, lesson)}
        dead = set()
        for task, proof in proofs:
            if isinstance(proof, FailedProof) and not proof.blames_the_machine and not task.file:
                dead.add(task.fix)
        for lesson in lessons:
            listed = [one.text for one in lesson.mentions if one.key == "fixes"]
            if removed := [fix for fix in listed if (self.repo.commit_of(fix) or fix) in dead]:
                commits = (task for task in self._mined(lesson) if task.fix)
                added = [(t.fix or "")[:12] for t in islice(self._holding(commits), len(removed))]
                with amending(lesson.file) as text:
                    for fix in removed:
                        text.drop_item("fixes", fix)
                    text.add_under_key("fixes", [f"- {fix}" for fix in added])
                yield Pruned(lesson.slug, removed, added)

    def _mined(self, lesson: Lesson) -> Iterator[Task]:
        code = LessonCode(self.repo, self.map, lesson)
        yield from map(code.task, code.options(2 * _MOST_MISSES))

    def _holding(self, tasks: Iterable[Task]) -> Iterator[Task]:
        """Commits get only half of the tries, since a function is likelier to hold."""
        misses = 0
        for task in tasks:
            name = subject(self.repo, task)
            if name in self._taken or misses >= _MOST_MISSES // (2 if task.fix else 1):
                continue
            self._taken.add(name)
            proof = proof_of(self.prover, task)
            if isinstance(proof, Proof):
                yield task
            else:
                self.failures.append((task, proof))
                misses += 1

    def _settle(self, lesson: Lesson, why_none: str = "") -> None:
        """A drafted lesson loses its `fixes`, which have no brief."""
        if is_guessed(lesson):
            with amending(lesson.file) as text:
                for fix in lesson.fixes:
                    text.drop_item("fixes", fix)
                for key, value in no_exercise(why_none).items() if why_none else ():
                    text.add_key(key, str(value))

    def _write(self, lesson: Lesson, task: Task, gone: Iterable[Task] = ()) -> Path:
        folder, direct = self.map.folder / "tasks", lesson.mode is Mode.DIRECT
        taken = self.map.tasks.keys() - {one.slug for one in gone}
        slug = unique(lesson.slug, {*taken, *(file.stem for file in folder.glob("*"))})
        head = {"lesson": lesson.slug}
        head |= {"fix": task.fix[:12]} if task.fix else {"rebuild": task.rebuild or ""}
        head |= {"rung": Rung.CREATE} if task.rebuild and not direct else {}
        body = f"## {'Situation' if direct else 'Brief'}\n"
        files.write(folder / f"{slug}.md", frontmatter.render(head, body, GUESSED), mode=None)
        return folder / f"{slug}.md"


def _is_drafted(task: Task) -> bool:
    return bool(task.file and not task.brief and GUESSED.encode() in task.file.read_bytes())


def _why_none(tried: int) -> str:
    if not tried:
        return "This code has no tested commit or function that another lesson has not taken."
    return f"None of {counted(tried, 'candidate')} from its commits and functions could be proven."
