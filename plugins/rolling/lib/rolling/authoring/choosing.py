"""Finding lessons exercises that hold, and writing them into the map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from rolling.authoring.amend import amending, require_editable
from rolling.authoring.draft.lessons import no_exercise
from rolling.authoring.proving import Proofs, Pruned, needs_exercise, proof_of, subject, tasks_of
from rolling.errors import Refusal
from rolling.exercises.lesson_code import LessonCode
from rolling.exercises.prover import Prover
from rolling.maps import frontmatter
from rolling.maps.lessons import GUESSED, is_guessed
from rolling.maps.model import Lesson, Mode, Rung, Task
from rolling.system import files
from rolling.text import counted, unique

_MOST_MISSES = 6  # for one lesson


@dataclass
class Chooser:
    prover: Prover
    failures: Proofs = field(default_factory=list)

    def __post_init__(self) -> None:
        self.repo, self.map = self.prover.repo, self.prover.map
        require_editable(self.map)
        self._taken = {subject(self.repo, task) for task in self.map.tasks.values()}

    def give_task(self, lesson: Lesson) -> None:
        """To a lesson with none. A drafted lesson loses its other `fixes`, which have no brief."""
        if not needs_exercise(lesson) or self.map.tasks_of(lesson.slug):
            return
        before, own = len(self.failures), tasks_of(self.repo, self.map, lesson)
        task = next(self._holding(chain(own, self._mined(lesson))), None)
        missed = [proof for _, proof in self.failures[before:]]
        if task:
            self._write(lesson, task)
        elif missed and all(proof.blames_the_machine for proof in missed):
            return
        if is_guessed(lesson):
            with amending(lesson.file) as text:
                for fix in lesson.fixes:
                    text.drop_item("fixes", fix)
                for key, value in {} if task else no_exercise(_why_none(len(missed))).items():
                    text.add_key(key, str(value))

    def prune(self, lessons: list[Lesson], proofs: Proofs) -> Iterator[Pruned]:
        """Replace the `fixes` that the code has moved on from."""
        if self.repo.is_shallow() or self.repo.refetch_command("HEAD"):
            raise Refusal(
                "This clone lacks some history, so a sound commit could be taken for a dead one.",
                "Prune in a whole clone.",
            )
        for lesson in self.map.lessons.values():
            self._taken |= {subject(self.repo, t) for t in tasks_of(self.repo, self.map, lesson)}
        dead = {t.fix for t, p in proofs if not (t.file or p.usable or p.blames_the_machine)}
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
            if (proof := proof_of(self.prover, task)).usable:
                yield task
            else:
                self.failures.append((task, proof))
                misses += 1

    def _write(self, lesson: Lesson, task: Task) -> None:
        folder, direct = self.map.folder / "tasks", lesson.mode is Mode.DIRECT
        slug = unique(lesson.slug, {*self.map.tasks, *(file.stem for file in folder.glob("*"))})
        head = {"lesson": lesson.slug}
        head |= {"fix": task.fix[:12]} if task.fix else {"rebuild": task.rebuild or ""}
        head |= {"rung": Rung.CREATE} if task.rebuild and not direct else {}
        body = f"## {'Situation' if direct else 'Brief'}\n"
        files.write(folder / f"{slug}.md", frontmatter.render(head, body, GUESSED), mode=None)


def _why_none(tried: int) -> str:
    if not tried:
        return "This code has no tested commit or function that another lesson has not taken."
    return f"None of {counted(tried, 'candidate')} from its commits and functions could be proven."
